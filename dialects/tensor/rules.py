"""The longer rules of the tensor ops' verifiers."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING

from conversion import INDEX, Op, Region, TensorType, add_sizes, check_types
from dialects.common.checks import check_body, check_dimensions, check_dynamic, check_same_element

if TYPE_CHECKING:
    from dialects.tensor.ops import ConcatOp, PadOp


def check_element_body(op: Op, body: Region, tensor: TensorType) -> None:
    """Checks a region that computes an element from its indices."""
    check_body(op, body, [INDEX] * tensor.rank)
    check_types(op, "yields", body.entry.terminator.operands, [tensor.element], "holds")


def check_pad(op: PadOp) -> None:
    """Checks the widths of the border against the source and the result."""
    source, result, low, high = op.source.type, op.result.type, op.static_low, op.static_high
    ranks = {len(low), len(high), source.rank, result.rank}
    op.require(len(ranks) == 1, "needs a low and a high width for each dimension")
    check_dynamic(op, "low widths", low, op.low)
    check_dynamic(op, "high widths", high, op.high)
    check_same_element(op, source, result)
    for dimension, given in enumerate(result.shape):
        size = add_sizes(source.shape[dimension], add_sizes(low[dimension], high[dimension]))
        if size not in (None, given):
            raise op.error(f"expects dimension {dimension} of {result} to be {size}")


def check_concat(op: ConcatOp) -> None:
    """Checks that the inputs line up, and add up to the result."""
    inputs, result = [value.type for value in op.inputs], op.result.type
    op.require(inputs, "needs at least one input")
    op.require(all(each.rank == result.rank for each in inputs), "needs tensors of one rank")
    check_dimensions(op, "dim", [op.dim], result.rank)
    for each in inputs:
        check_same_element(op, each, result)
    for dimension, given in enumerate(result.shape):
        sizes = [each.shape[dimension] for each in inputs]
        if dimension == op.dim:
            sizes = [reduce(add_sizes, sizes)]
        if len({*sizes, given} - {None}) > 1:
            raise op.error(f"has sizes that disagree in dimension {dimension}")
