"""The syntax and rules that reshapes of tensors and of buffers share."""

from collections.abc import Sized

from conversion import (
    ArrayCodec,
    IntegerCodec,
    Op,
    Shape,
    ShapedType,
    TensorType,
    Type,
    is_integral,
    product_of_sizes,
)
from dialects.common.checks import check_dynamic, check_same_element

Reassociation = tuple[tuple[int, ...], ...]
"""For each dimension of the narrower type, the dimensions of the wider that make it up."""

REASSOCIATION = ArrayCodec(ArrayCodec(IntegerCodec()))
OUTPUT_SHAPE = "`output_shape` mixed($output_shape, $static_output_shape)"
RESHAPE_TYPES = "attr-dict `:` type($source) `into` type($result)"


def check_groups(op: Op, groups: Reassociation, narrow: ShapedType, wide: ShapedType) -> None:
    """Checks that the groups split the dimensions of `narrow` into those of `wide`."""
    check_same_element(op, narrow, wide)
    if len(groups) != narrow.rank:
        raise op.error(f"needs one group for each dimension of {narrow}")
    if not groups:
        allowed = {1, None} if isinstance(wide, TensorType) else {1}
        op.require(set(wide.shape) <= allowed, "goes to or from rank 0 only with sizes of 1")
        return
    if not all(groups) or [d for group in groups for d in group] != list(range(wide.rank)):
        raise op.error(f"expects its groups to list the dimensions of {wide} in order")
    for size, group in zip(narrow.shape, groups, strict=True):
        if size != product_of_sizes(wide.shape[d] for d in group):
            raise op.error(f"cannot group the sizes of {wide} into those of {narrow}")


def check_output_shape(op: Op, static: Shape, dynamic: Sized, wide: ShapedType) -> None:
    """Checks the sizes that an expansion lists."""
    check_dynamic(op, "output_shape", static, dynamic)
    agree = all(size in (None, given) for given, size in zip(static, wide.shape, strict=False))
    if len(static) != wide.rank or not agree:
        raise op.error(f"expects its output_shape to list the sizes of {wide}")


def check_reshape(op: Op, source: Type, shape: ShapedType, result: Type) -> None:
    """Checks a reshape whose sizes are the elements of an operand of type `shape`."""
    check_same_element(op, source, result)
    is_row = shape.rank == 1 and is_integral(shape.element)
    op.require(is_row, "expects its shape to be one dimension of integers")
    if isinstance(result, ShapedType) and shape.shape != (result.rank,):
        raise op.error(f"needs a shape of as many sizes as {result} has")
