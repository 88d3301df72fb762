"""The ops that move one row between a buffer and a vector."""

from collections.abc import Sequence

from conversion import (
    NO_ATTRIBUTES,
    DictAttr,
    IntegerAttr,
    MatchFailure,
    MemRefType,
    Value,
    VectorType,
    byte_size,
    expect,
    width_of,
)
from dialects import llvm
from dialects.vector import memory
from dialects.vector.ops import GatherOp, ScatterOp
from dialects.vector.to_llvm.pattern import Replacement

_Contiguous = memory.LoadOp | memory.StoreOp | memory.MaskedRead | memory.MaskedWrite
_Access = _Contiguous | GatherOp | ScatterOp


def _first_lane(op: _Access, indices: Sequence[Value], adaptor: llvm.LLVMAdaptor) -> Value:
    adaptor.type_of(op.base)  # it refuses a tensor
    return adaptor.descriptor(expect(op.base, MemRefType)).address(adaptor.indices(indices))


def _address(op: _Contiguous, adaptor: llvm.LLVMAdaptor) -> Value:
    return _first_lane(op, op.indices, adaptor)


def _addresses(op: GatherOp | ScatterOp, adaptor: llvm.LLVMAdaptor) -> Value:
    """A vector of the address of each lane."""
    llvm.require_one_row(op.indices.type)
    first, steps = _first_lane(op, op.offsets, adaptor), adaptor[op.indices]
    lanes = llvm.GEPOp.of(first, [steps], adaptor.type_of(op.base.type.element))
    return adaptor.build.emit(lanes)


def _alignment(op: _Access, adaptor: llvm.LLVMAdaptor) -> int:
    """A row may start at any element."""
    return op.alignment or llvm.scalar_alignment(adaptor.type_of(op.base.type.element))


def load(op: memory.LoadOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    address, type_, alignment = (
        _address(op, adaptor),
        adaptor.type_of(op.result),
        _alignment(op, adaptor),
    )
    return llvm.LoadOp(address, type_, alignment=alignment, nontemporal=bool(op.nontemporal))


def store(op: memory.StoreOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    address, row, alignment = _address(op, adaptor), adaptor[op.vector], _alignment(op, adaptor)
    return llvm.StoreOp(row, address, alignment=alignment, nontemporal=bool(op.nontemporal))


def masked_read(op: memory.MaskedLoadOp | GatherOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    kind, address = (
        (llvm.GatherOp, _addresses(op, adaptor))
        if isinstance(op, GatherOp)
        else (llvm.MaskedLoadOp, _address(op, adaptor))
    )
    mask, otherwise = adaptor[op.mask], adaptor[op.pass_thru]
    return kind(address, mask, otherwise, _alignment(op, adaptor), otherwise.type)


def masked_write(op: memory.MaskedStoreOp | ScatterOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    kind, address = (
        (llvm.ScatterOp, _addresses(op, adaptor))
        if isinstance(op, ScatterOp)
        else (llvm.MaskedStoreOp, _address(op, adaptor))
    )
    return kind(adaptor[op.vector], address, adaptor[op.mask], _alignment(op, adaptor))


def _aligned(op: _Access, adaptor: llvm.LLVMAdaptor) -> DictAttr:
    """The attributes of the pointer of an `expandload` or a `compressstore`."""
    element = adaptor.type_of(op.base.type.element)
    layout = expect(op.base, MemRefType).type.strided
    if (
        width_of(element) != 8 * (byte_size(element) or 0)
        or not layout
        or layout.strides[-1:] != (1,)
    ):
        raise MatchFailure(f"the elements of {op.base.type} do not lie as those of a vector do")
    return DictAttr({"llvm.align": IntegerAttr(_alignment(op, adaptor))})


def expand_load(op: memory.ExpandLoadOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    llvm.require_one_row(op.mask.type)
    attributes = _aligned(op, adaptor), NO_ATTRIBUTES, NO_ATTRIBUTES
    return llvm.ExpandLoadOp(
        _address(op, adaptor), adaptor[op.mask], adaptor[op.pass_thru], attributes
    )


def compress_store(op: memory.CompressStoreOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    llvm.require_one_row(op.mask.type)
    attributes = NO_ATTRIBUTES, _aligned(op, adaptor), NO_ATTRIBUTES
    return llvm.CompressStoreOp(
        adaptor[op.vector], _address(op, adaptor), adaptor[op.mask], attributes
    )


def type_cast(op: memory.TypeCastOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    build, source, type_ = adaptor.build, adaptor.descriptor(op.source), op.result.type
    if isinstance(type_.element, VectorType) != isinstance(source.type.element, VectorType):
        _require_no_padding(*sorted((type_, source.type), key=lambda buffer: buffer.rank))
    sizes = [size or 0 for size in type_.shape]
    fields = [
        source.allocated(),
        source.aligned(),
        0,
        *sizes,
        *llvm.contiguous_strides(build, sizes),
    ]
    return llvm.pack_descriptor(build, adaptor.type_of(op.result), fields)


def _require_no_padding(of_vectors: MemRefType, of_scalars: MemRefType) -> None:
    """LLVM pads a row to a power of two, and packs lanes that do not fill their bytes."""
    lanes, lane = of_scalars.shape[-1:] or (1,), of_scalars.element
    is_padded = (lanes[0] or 0).bit_count() != 1 and of_scalars.count != lanes[0]
    if is_padded or width_of(lane) != 8 * (byte_size(lane) or 0):
        raise MatchFailure(f"in LLVM, the lanes of {of_vectors} do not lie as in {of_scalars}")


LOWERINGS = load, store, masked_read, masked_write, expand_load, compress_store, type_cast
