"""The rules that reshapes of tensors and of buffers share."""

from conversion.ir.builtin import predates
from conversion.ir.core import Op
from conversion.ir.layouts import Shape, product
from conversion.ir.types import AnyMemRef, AnyTensor, ShapedType
from dialects.checks import check_same_element

Reassociation = tuple[tuple[int, ...], ...]
"""For each dimension of the narrower type, the dimensions of the wider that make it up."""


def check_groups(op: Op, groups: Reassociation, narrow: ShapedType, wide: ShapedType) -> None:
    """Checks that the groups split the dimensions of `narrow` into those of `wide`."""
    check_same_element(op, narrow, wide)
    if len(groups) != narrow.rank:
        raise op.error(f"needs one group for each dimension of {narrow}")
    if not groups:
        op.require(set(wide.shape) <= {1}, "goes to or from rank 0 only with sizes of 1")
        return
    if not all(groups) or [d for group in groups for d in group] != list(range(wide.rank)):
        raise op.error(f"expects its groups to list the dimensions of {wide} in order")
    for size, group in zip(narrow.shape, groups, strict=True):
        if size != product(wide.shape[d] for d in group):
            raise op.error(f"cannot group the sizes of {wide} into those of {narrow}")
