"""Loading and storing vectors whose lanes lie side by side in a buffer."""

from collections.abc import Sized

from conversion import (
    Attr,
    Effect,
    IndexType,
    MemRefType,
    Op,
    Operand,
    Operands,
    Result,
    StridedLayout,
    VectorType,
    ViewLike,
    attr,
    element_of,
    operand,
    result,
)
from dialects.common.checks import check_alignment, check_indices, check_same_element, check_type
from dialects.common.directives import SOURCE_TO_RESULT
from dialects.common.later_rules import LaterRule
from dialects.vector.shapes import MASK, NOT_RANK_0, axes

_PLACE = "$base `[` $indices `]`"


class _Access(Op):
    alignment: Attr[int | None] = attr(default=None, kw_only=True)

    def _check_place(self, base: MemRefType, indices: Sized) -> None:
        check_alignment(self, self.alignment)
        check_indices(self, base, indices)


class _PlainAccess(_Access):
    nontemporal: Attr[bool | None] = attr(default=None, kw_only=True)

    def _check(self, base: MemRefType, indices: Sized, vector: VectorType) -> None:
        self._check_place(base, indices)
        if vector.scalable or vector.count != 1:
            is_dense = base.strided is not None and base.strided.strides[-1:] in ((), (1,))
            self.require(is_dense, "needs a buffer whose last dimension has a stride of 1")
        if isinstance(base.element, VectorType):
            check_type(self, "the vector", vector, base.element)
        else:
            check_same_element(self, base, vector)
            self.require(vector.rank <= base.rank, "has a vector of higher rank than its buffer")


class LoadOp(
    _PlainAccess, name="vector.load", format=f"{_PLACE} attr-dict `:` type($base) `,` type($result)"
):
    """Reads a vector."""

    base: Operand[MemRefType] = operand(effects=Effect.READ)
    indices: Operands[IndexType]
    result: Result[VectorType]

    def verify_signature(self) -> None:
        self._check(self.base.type, self.indices, self.result.type)


class StoreOp(
    _PlainAccess,
    name="vector.store",
    format=f"$vector `,` {_PLACE} attr-dict `:` type($base) `,` type($vector)",
):
    """Writes a vector."""

    vector: Operand[VectorType]
    base: Operand[MemRefType] = operand(effects=Effect.WRITE)
    indices: Operands[IndexType]

    def verify_signature(self) -> None:
        self._check(self.base.type, self.indices, self.vector.type)


class _MaskedAccess(_Access):
    is_packed = False

    def _check(self, base: MemRefType, indices: Sized, mask: VectorType, data: VectorType) -> None:
        self._check_place(base, indices)
        check_same_element(self, base, data)
        compared = 1 if self.is_packed else None
        fits = mask.shape[:compared] == data.shape[:compared]
        self.require(fits, "needs a mask in the shape of its vector")
        FIXED_PACKING.check(self)


def _packs_scalable_lanes(op: _MaskedAccess) -> bool:
    vectors = (value.type for value in op.operands if isinstance(value.type, VectorType))
    return op.is_packed and bool(next(vectors).scalable)


FIXED_PACKING = LaterRule(20, "needs a mask of fixed length", _packs_scalable_lanes)


class MaskedRead(
    _MaskedAccess,
    format=f"{_PLACE} `,` $mask `,` $pass_thru attr-dict"
    " `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)",
):
    """Reads the lanes that the mask selects; the others come from `pass_thru`."""

    base: Operand[MemRefType] = operand(effects=Effect.READ)
    indices: Operands[IndexType]
    mask: Operand[VectorType] = operand(where=MASK)
    pass_thru: Operand[VectorType] = operand(where=NOT_RANK_0)
    result: Result[VectorType] = result(like="pass_thru")

    def verify_signature(self) -> None:
        self._check(self.base.type, self.indices, self.mask.type, self.result.type)


class MaskedWrite(
    _MaskedAccess,
    format=f"{_PLACE} `,` $mask `,` $vector attr-dict"
    " `:` type($base) `,` type($mask) `,` type($vector)",
):
    """Writes the lanes that the mask selects."""

    base: Operand[MemRefType] = operand(effects=Effect.WRITE)
    indices: Operands[IndexType]
    mask: Operand[VectorType] = operand(where=MASK)
    vector: Operand[VectorType] = operand(where=NOT_RANK_0)

    def verify_signature(self) -> None:
        self._check(self.base.type, self.indices, self.mask.type, self.vector.type)


class MaskedLoadOp(MaskedRead, name="vector.maskedload"):
    """Reads each selected lane from its own place."""


class MaskedStoreOp(MaskedWrite, name="vector.maskedstore"):
    """Writes each selected lane to its own place."""


class ExpandLoadOp(MaskedRead, name="vector.expandload"):
    """Reads the selected lanes from consecutive places."""

    is_packed = True


class CompressStoreOp(MaskedWrite, name="vector.compressstore"):
    """Writes the selected lanes to consecutive places."""

    is_packed = True


class TypeCastOp(
    ViewLike, name="vector.type_cast", effects=Effect.NONE, format=f"$source {SOURCE_TO_RESULT}"
):
    """A view of a contiguous buffer in which its last dimensions are vectors."""

    source: Operand[MemRefType]
    result: Result[MemRefType]

    def verify_signature(self) -> None:
        def lanes(buffer: MemRefType) -> tuple[object, ...]:
            inner = [axis.size for axis in axes(buffer.element)]
            return *buffer.shape, *inner, element_of(buffer.element), buffer.memory_space

        source, target = self.source.type, self.result.type
        is_dense = source.strided is StridedLayout.contiguous(source.shape) and not target.layout
        self.require(is_dense and source.count is not None, "needs contiguous, static buffers")
        if lanes(source) != lanes(target):
            raise self.error(f"cannot view {source} as {target}")
