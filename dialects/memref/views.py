"""The ops that give another view of the same memory."""

from collections.abc import Sequence

from conversion import (
    INDEX,
    AffineMap,
    AnyMemRef,
    Attr,
    Effect,
    IndexType,
    MemRefType,
    Operand,
    Operands,
    OpState,
    Parser,
    Printer,
    Result,
    Results,
    Shape,
    Value,
    ViewLike,
    attr,
    cacheable,
    check_types,
    constant_int,
    operand,
    parse_affine_map,
    spell_affine_map,
)
from dialects.common.directives import FUNCTIONAL_TYPES, SOURCE_TO_RESULT
from dialects.common.reshapes import OUTPUT_SHAPE, REASSOCIATION, RESHAPE_TYPES
from dialects.common.windowed import WINDOW_FORMAT, Windowed
from dialects.memref import rules
from dialects.memref.view_types import Reassociation


class _Cast(ViewLike, effects=Effect.NONE, format=f"$source {SOURCE_TO_RESULT}"):
    source: Operand[AnyMemRef]
    result: Result[AnyMemRef]

    def fold(self) -> Sequence[Value] | None:
        return [self.source] if self.source.type is self.result.type else None


class CastOp(_Cast, name="memref.cast"):
    """The same buffer, with more or less known of its shape and layout."""

    result_name = "cast"

    def verify_signature(self) -> None:
        rules.check_cast(self)


class MemorySpaceCastOp(_Cast, name="memref.memory_space_cast"):
    """The same buffer, as seen from another memory space."""

    result_name = "memspacecast"

    def verify_signature(self) -> None:
        rules.check_memory_space_cast(self)


class SubViewOp(
    ViewLike,
    Windowed,
    name="memref.subview",
    effects=Effect.NONE,
    format=f"$source `` {WINDOW_FORMAT} {SOURCE_TO_RESULT}",
):
    """A window of a buffer. Dimensions of size 1 may be left out."""

    result_name = "subview"

    source: Operand[MemRefType]
    offsets: Operands[IndexType]
    sizes: Operands[IndexType]
    strides: Operands[IndexType]
    static_offsets: Attr[Shape]
    static_sizes: Attr[Shape]
    static_strides: Attr[Shape]
    result: Result[MemRefType]

    def verify_signature(self) -> None:
        rules.check_subview(self)


class ReinterpretCastOp(
    ViewLike,
    Windowed,
    name="memref.reinterpret_cast",
    effects=Effect.NONE,
    format="$source `to` `offset` `` `:` mixed($offsets, $static_offsets) `` `,`"
    " `sizes` `` `:` mixed($sizes, $static_sizes) `` `,`"
    f" `strides` `` `:` mixed($strides, $static_strides) {SOURCE_TO_RESULT}",
):
    """The same memory with a new offset, counted from its start, and new sizes and strides."""

    result_name = "reinterpret_cast"

    source: Operand[AnyMemRef]
    offsets: Operands[IndexType]
    sizes: Operands[IndexType]
    strides: Operands[IndexType]
    static_offsets: Attr[Shape]
    static_sizes: Attr[Shape]
    static_strides: Attr[Shape]
    result: Result[MemRefType]

    def verify_signature(self) -> None:
        rules.check_reinterpret_cast(self)


class CollapseShapeOp(
    ViewLike,
    name="memref.collapse_shape",
    effects=Effect.NONE,
    format=f"$source $reassociation {RESHAPE_TYPES}",
):
    """A view in which each group of dimensions is one."""

    result_name = "collapse_shape"

    source: Operand[MemRefType]
    reassociation: Attr[Reassociation] = attr(codec=REASSOCIATION)
    result: Result[MemRefType]

    def verify_signature(self) -> None:
        rules.check_collapse(self)


class ExpandShapeOp(
    ViewLike,
    name="memref.expand_shape",
    effects=Effect.NONE,
    format=f"$source $reassociation {OUTPUT_SHAPE} {RESHAPE_TYPES}",
):
    """A view in which each dimension is split into a group."""

    result_name = "expand_shape"

    source: Operand[MemRefType]
    reassociation: Attr[Reassociation] = attr(codec=REASSOCIATION)
    output_shape: Operands[IndexType]
    static_output_shape: Attr[Shape]
    result: Result[MemRefType]

    def verify_signature(self) -> None:
        rules.check_expand(self)


class ReshapeOp(
    ViewLike,
    name="memref.reshape",
    format=f"$source `(` $shape `)` {FUNCTIONAL_TYPES}",
):
    """A view of a contiguous buffer, with the sizes that another buffer holds."""

    result_name = "reshape"

    source: Operand[AnyMemRef]
    shape: Operand[MemRefType] = operand(effects=Effect.READ)
    result: Result[AnyMemRef]

    def verify_signature(self) -> None:
        rules.check_contiguous_reshape(self)


class TransposeOp(
    ViewLike,
    name="memref.transpose",
    effects=Effect.NONE,
    format=f"$source custom<map>($permutation) {SOURCE_TO_RESULT}",
):
    """A view with the dimensions in another order."""

    result_name = "transpose"

    source: Operand[MemRefType]
    permutation: Attr[AffineMap]
    result: Result[MemRefType]

    @classmethod
    def parse_map(cls, parser: Parser, state: OpState) -> None:
        state.set_attribute("permutation", parse_affine_map(parser))

    @cacheable
    def print_map(self, printer: Printer) -> str:
        return f" {spell_affine_map(self.permutation)}"

    def verify_signature(self) -> None:
        rules.check_transpose(self)


class ViewOp(
    ViewLike,
    name="memref.view",
    effects=Effect.NONE,
    format=f"$source `[` $byte_shift `]` `` `[` $sizes `]` {SOURCE_TO_RESULT}",
):
    """A contiguous buffer of any type, at an offset in a buffer of bytes."""

    result_name = "view"

    source: Operand[MemRefType]
    byte_shift: Operand[IndexType]
    sizes: Operands[IndexType]
    result: Result[MemRefType]

    @property
    def shifts_address(self) -> bool:
        return constant_int(self.byte_shift) != 0

    def verify_signature(self) -> None:
        rules.check_view(self)


class ExtractStridedMetadataOp(
    ViewLike,
    name="memref.extract_strided_metadata",
    effects=Effect.NONE,
    format="$source `:` type($source) `->` type(results) attr-dict",
):
    """The start of a buffer's memory, and its offset, sizes and strides."""

    source: Operand[MemRefType]
    base_buffer: Result[MemRefType]
    layout: Results[IndexType]
    """The offset, then the sizes, then the strides."""

    @staticmethod
    def of(source: Value[MemRefType]) -> "ExtractStridedMetadataOp":
        """The op on `source`, with the result types that follow from it."""
        base = MemRefType((), source.type.element, None, source.type.memory_space)
        return ExtractStridedMetadataOp(source, base, [INDEX] * (1 + 2 * source.type.rank))

    def verify_signature(self) -> None:
        self.require(self.source.type.strided, "needs a strided buffer")
        wanted = [value.type for value in self.of(self.source).results]
        check_types(self, "returns", self.results, wanted, "its buffer has")
