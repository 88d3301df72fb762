"""MLIR's runner utilities as callbacks into Python, so that no library of MLIR's is needed."""

import ctypes
import re
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from conversion import BF16, F16, F32, F64, I8, I16, I32, I64, INDEX, ComplexType, Type, VectorType
from conversion.interpret import PUNCTUATION_TEXT, dtype_of, number_text
from dialects.func.interpret import nested_text
from dialects.llvm.native.arrays import Descriptor, read_words
from dialects.llvm.native.engine import PROCESS
from dialects.llvm.types import POINTER, VOID, LLVMFunctionType

Write = Callable[[str], object]
Utility = tuple[LLVMFunctionType, Callable[..., object]]
"""A function, and the signature with which the program must declare it."""

_C_TYPES: dict[Type, Any] = {  # Any: ctypes has no name for its types' base
    VOID: None,
    I16: ctypes.c_uint16,
    I64: ctypes.c_int64,
    F32: ctypes.c_float,
    F64: ctypes.c_double,
    POINTER: ctypes.c_void_p,
}
_ELEMENTS: dict[str, Type] = {
    **{str(type_).upper(): type_ for type_ in (I8, I16, I32, I64, F16, BF16, F32, F64)},
    "Ind": INDEX,
    "C32": ComplexType(F32),
    "C64": ComplexType(F64),
    "Vector4x4xf32": VectorType((4, 4), F32),
}
_PRINT_MEMREF = rf"(_mlir_ciface_)?printMemref(Shape)?(?:(\d)d)?({'|'.join(_ELEMENTS)})"
_GENERIC_ALLOCATORS = {
    "_mlir_memref_to_llvm_alloc": "malloc",
    "_mlir_memref_to_llvm_aligned_alloc": "aligned_alloc",
    "_mlir_memref_to_llvm_free": "free",
}


def _takes(*inputs: Type, returns: Type = VOID) -> LLVMFunctionType:
    return LLVMFunctionType(returns, inputs)


def callback(signature: LLVMFunctionType, function: Callable[..., object]) -> Any:  # Any: as above
    """A Python function as one that compiled code can call, for as long as this is kept."""
    types = [_C_TYPES[type_] for type_ in (signature.result, *signature.inputs)]
    return ctypes.CFUNCTYPE(*types)(function)


def process_symbol(name: str) -> Any:  # Any: as above
    """The function of that name which the process has, or None."""
    return getattr(PROCESS, _GENERIC_ALLOCATORS.get(name, name), None)


def utility(name: str, write: Write) -> Utility | None:
    """The runner utility of that name, which prints with `write`."""
    if match := re.fullmatch(_PRINT_MEMREF, name):
        return _memref_printer(match, write)
    if (mark := name.removeprefix("print").lower()) in PUNCTUATION_TEXT:
        return _takes(), lambda: write(PUNCTUATION_TEXT[mark])

    def print_number(element: Type, passed_as: Type) -> Utility:
        def show(value: float) -> None:
            number = (
                np.asarray(value, np.uint16).view(dtype_of(element))
                if passed_as is I16
                else np.asarray(value)
            )
            write(number_text(number, element))

        return _takes(passed_as), show

    utilities: dict[str, Utility] = {
        "printI64": print_number(I64, I64),
        "printU64": print_number(INDEX, I64),
        "printF16": print_number(F16, I16),
        "printBF16": print_number(BF16, I16),
        "printF32": print_number(F32, F32),
        "printF64": print_number(F64, F64),
        "printString": (_takes(POINTER), lambda text: write(_read_string(text))),
        "printFlops": (_takes(F64), lambda n: print(f"{n / 1e9:f} GFLOPS", file=sys.stderr)),
        "rtclock": (_takes(returns=F64), time.time),
        "nanoTime": (_takes(returns=I64), time.perf_counter_ns),
        "_mlir_ciface_nanoTime": (_takes(returns=I64), time.perf_counter_ns),
        "memrefCopy": (_takes(I64, POINTER, POINTER), _copy),
    }
    return utilities.get(name)


def _read_string(address: int) -> str:
    return ctypes.string_at(address).decode(errors="surrogateescape")


def _copy(element_size: int, source: int, target: int) -> None:
    """mlir-opt calls this for a strided copy."""
    dtype = np.dtype(f"V{element_size}")
    old, new = (Descriptor.at(*read_words(each, 2)).array(dtype) for each in (source, target))
    new[...] = old


def _memref_printer(name: "re.Match[str]", write: Write) -> Utility:
    has_c_interface, only_shape, stated_rank, suffix = name.groups()
    element = _ELEMENTS[suffix]
    rank = 2 if isinstance(element, VectorType) else stated_rank and int(stated_rank)

    def show(memref: Descriptor) -> None:
        kind = "Unranked Memref" if rank is None else "Memref"
        text = f"{kind} base@ = {memref.aligned:#x} rank = {len(memref.sizes)}"
        text += f" offset = {memref.offset} sizes = {memref.sizes} strides = {memref.strides}"
        if not only_shape:
            data = nested_text(memref.array(dtype_of(element)), element, 1)
            text += f" data = \n{data if memref.sizes else f'[{data}]'}"
        write(f"{text}\n")

    if isinstance(rank, int):
        if has_c_interface:
            return _takes(POINTER), lambda address: show(Descriptor.at(rank, address))
        fields = POINTER, POINTER, *[I64] * (Descriptor.length(rank) - 2)
        return _takes(*fields), lambda *given: show(Descriptor([field or 0 for field in given]))
    if has_c_interface:
        return _takes(POINTER), lambda address: show(Descriptor.at(*read_words(address, 2)))
    return _takes(I64, POINTER), lambda *unranked: show(Descriptor.at(*unranked))
