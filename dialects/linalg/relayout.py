"""Cutting a tensor's dimensions into tiles, and joining them again."""

from conversion.ir.base import Type
from conversion.ir.core import Op
from conversion.ir.fields import (
    Attr,
    Effect,
    Operand,
    Operands,
    OptionalOperand,
    Result,
    attr,
    same_type_as,
)
from conversion.ir.layouts import Shape
from conversion.ir.types import IndexType, TensorType

_TILING = (
    "(`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos"
    " `inner_tiles` `=` mixed($inner_tiles, $static_inner_tiles) `into` $dest attr-dict"
    " `:` type($source) `->` type($dest)"
)


class PackOp(
    Op,
    name="linalg.pack",
    effects=Effect.NONE,
    format=f"$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? {_TILING}",
):
    """Cuts dimensions into tiles, which become the innermost dimensions."""

    result_name = "pack"

    source: Operand[TensorType]
    dest: Operand[TensorType]
    padding_value: OptionalOperand[Type]
    inner_dims_pos: Attr[tuple[int, ...]]
    inner_tiles: Operands[IndexType]
    static_inner_tiles: Attr[Shape]
    result: Result[TensorType] = same_type_as("dest")
    outer_dims_perm: Attr[tuple[int, ...] | None] = attr(default=None)


class UnPackOp(Op, name="linalg.unpack", effects=Effect.NONE, format=f"$source {_TILING}"):
    """Undoes a `pack`."""

    result_name = "unpack"

    source: Operand[TensorType]
    dest: Operand[TensorType]
    inner_dims_pos: Attr[tuple[int, ...]]
    inner_tiles: Operands[IndexType]
    static_inner_tiles: Attr[Shape]
    result: Result[TensorType] = same_type_as("dest")
    outer_dims_perm: Attr[tuple[int, ...] | None] = attr(default=None)
