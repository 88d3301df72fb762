"""LLVM IR's text for a module and its globals."""

from collections.abc import Iterator
from itertools import chain

from conversion import (
    ElementsAttr,
    IRError,
    Op,
    StringAttr,
    Type,
    VectorType,
    byte_size,
    quote,
    run_passes,
    width_of,
)
from dialects.llvm.control import LLVMFuncOp
from dialects.llvm.export.data import element_bytes, scalar_count, splat_bytes
from dialects.llvm.export.functions import (
    FunctionWriter,
    constant_text,
    linkage,
    locate,
    untranslatable,
)
from dialects.llvm.export.instructions import writer_of
from dialects.llvm.export.spelling import Spelling, scalar_of, symbol, words
from dialects.llvm.instructions import PureOp
from dialects.llvm.lowering.pipeline import bufferize_if_needed
from dialects.llvm.memory import GlobalOp
from dialects.llvm.types import LLVMArrayType

_MOST_LISTED = 256
"""A global of more numbers than this is taken as bytes."""
_DECLARING = "external", "extern_weak"
"""The linkages with which a global that has no value is defined elsewhere."""
_TARGET = {"llvm.data_layout": "datalayout", "llvm.target_triple": "triple"}


def translate_to_llvm_ir(module: Op, *, is_scalable: bool = True) -> str:
    """A module of the llvm dialect as the text of LLVM 22's IR.

    Unless `is_scalable`, `vscale` is 1, and so any processor can run scalable vectors.
    """
    return "".join(_pieces(module, is_scalable))


def emit_llvm(module: Op) -> list[str]:
    """`--emit-llvm`: bufferizes and lowers what needs it, and returns the text in pieces."""
    bufferize_if_needed(module)
    run_passes(module, "lower-to-llvm")
    return list(_pieces(module, is_scalable=True))


def _pieces(module: Op, is_scalable: bool) -> Iterator[str]:
    spelling = Spelling(is_scalable)
    functions = FunctionWriter(spelling)
    for key, word in _TARGET.items():
        if isinstance(value := module.attributes.get(key), StringAttr):
            yield f"target {word} = {quote(value.value)}\n"
    for op in module.regions[0].entry:
        try:
            if isinstance(op, GlobalOp):
                yield from _global(op, spelling)
            elif isinstance(op, LLVMFuncOp):
                yield "\n" * (not op.is_declaration) + functions.write(op)
            elif writer_of(type(op)) or isinstance(op, PureOp):
                raise IRError(f"'{op.name}' is outside a function, which LLVM IR does not allow")
            else:
                raise untranslatable(op)
        except IRError as error:
            raise locate(error, op) from None
    yield from chain(["\n"] if functions.declarations else [], functions.declarations.values())


class Weights:
    """The elements of a large global, as bytes."""

    def __init__(self, op: GlobalOp, elements: ElementsAttr, scalar_size: int) -> None:
        self.elements, self.scalar_size = elements, scalar_size
        self.size = scalar_count(elements) * scalar_size
        self.alignment = max(op.alignment or 1, scalar_size)

    @staticmethod
    def of(op: GlobalOp) -> "Weights | None":
        """Those of a global, if it has many and they lie in memory without gaps."""
        elements, scalar = op.value, scalar_of(op.global_type)
        if not isinstance(elements, ElementsAttr) or scalar_count(elements) <= _MOST_LISTED:
            return None
        if _has_vectors(op.global_type) or width_of(scalar) > 128:
            return None
        return Weights(op, elements, byte_size(scalar) or 1)

    @property
    def is_zero(self) -> bool:
        """Whether the text says at once that all bytes are zero."""
        splat = splat_bytes(self.elements, self.scalar_size)
        return splat is not None and not any(splat)

    def pieces(self) -> Iterator[bytes]:
        """The bytes, a few megabytes at a time."""
        return element_bytes(self.elements, self.scalar_size)


def _has_vectors(type_: Type) -> bool:
    return (
        _has_vectors(type_.element)
        if isinstance(type_, LLVMArrayType)
        else isinstance(type_, VectorType)
    )


def _global(op: GlobalOp, spelling: Spelling) -> Iterator[str]:
    is_defined = op.value is not None or op.initializer.blocks or op.linkage not in _DECLARING
    head = words(
        linkage(op) or (not is_defined and "external"),
        op.thread_local and "thread_local",
        op.unnamed_addr != "none" and op.unnamed_addr,
        op.addr_space and f"addrspace({op.addr_space})",
        "constant" if op.constant else "global",
    )
    yield f"{symbol(op.sym_name)} = {head} "
    alignment, weights = op.alignment, Weights.of(op)
    if weights is None or weights.is_zero:
        yield words(spelling.type(op.global_type), is_defined and _first_value(op, spelling))
    else:
        alignment = weights.alignment
        yield f'[{weights.size} x i8] c"'
        yield from ("\\" + piece.hex("\\") for piece in weights.pieces() if piece)
        yield '"'
    yield f", align {alignment}\n" if alignment else "\n"


def _first_value(op: GlobalOp, spelling: Spelling) -> str:
    if op.value is not None:
        return spelling.constant(op.value, op.global_type)
    if not op.initializer.blocks:
        return "undef"
    source = op.initializer.entry.terminator.operands[0].owner
    text = constant_text(source, spelling) if isinstance(source, Op) else None
    if text is None:
        raise IRError("only a global whose region returns a constant can be translated to LLVM IR")
    return text
