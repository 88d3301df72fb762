"""Which types a memref can hold."""

from conversion.ir.base import Type
from conversion.ir.types import FunctionType, NoneType, OpaqueType, TensorLike, TupleType

_MLIR_DIALECTS = """
    acc amdgpu amx arm_sme async emitc gpu irdl llvm ml_program mpi nvgpu omp pdl ptr quant shape
    shard smt sparse_tensor spirv tosa transform wasmssa xegpu
"""
"""The dialects of MLIR 22 that have types. Only `!ptr.ptr` has `MemRefElementTypeInterface`."""


def is_memref_element(type_: Type) -> bool:
    """Whether a memref can hold the type. One of a dialect that is not MLIR's own is trusted."""
    name = type_.text.partition("<")[0] if isinstance(type_, OpaqueType) else type_.mnemonic
    if name and name.partition(".")[0] in _MLIR_DIALECTS.split():
        return name == "ptr.ptr"
    return not isinstance(type_, (FunctionType, TupleType, NoneType, TensorLike))
