"""Running products and reductions of vectors. Lanes are combined in order, first to last."""

from collections.abc import Sequence

import numpy as np

from conversion import FloatType, Op, Type, Value, element_of
from conversion.interpret import (
    Data,
    Interpreter,
    as_signed,
    cast_elements,
    fused_multiply_add,
    meaning,
    same_meaning,
)
from dialects.arith.interpret import combine, neutral
from dialects.math.ops import FmaOp
from dialects.vector import arithmetic
from dialects.vector.interpret.masks import mask_around

same_meaning(arithmetic.FMAOp, FmaOp)


def _reduced(
    op: Op, run: Interpreter, kind: str, terms: Data, order: Sequence[int], total: Data
) -> Data:
    """Combines `terms` into `total`. In `order`, the dimensions that `total` lacks come first."""
    element = element_of(op.results[0].type)
    if (mask := mask_around(op)) is not None:
        terms = run.data(mask).chosen(terms, neutral(kind, element))
    rows = terms.transposed(order).moved(lambda array: array.reshape(-1, *total.shape))
    for row in range(rows.shape[0]):
        total = combine(kind, total, rows.read((row,)), element)
    return total


def _reductions_first(rank: int, kept: Sequence[int]) -> list[int]:
    return [*(d for d in range(rank) if d not in kept), *kept]


@meaning(arithmetic.ReductionOp)
def _reduction(op: arithmetic.ReductionOp, run: Interpreter) -> Data:
    terms = run.data(op.vector)
    total = neutral(op.kind, op.result.type) if op.acc is None else run.data(op.acc)
    return _reduced(op, run, op.kind, terms, range(len(terms.shape)), total)


@meaning(arithmetic.MultiDimReductionOp)
def _multi_reduction(op: arithmetic.MultiDimReductionOp, run: Interpreter) -> Data:
    rank = op.source.type.rank
    order = _reductions_first(rank, [d for d in range(rank) if d not in op.reduction_dims])
    return _reduced(op, run, op.kind, run.data(op.source), order, run.data(op.acc))


def _widened(value: Value, element: Type, run: Interpreter) -> Data:
    data = run.data(value)
    return Data(
        cast_elements(as_signed(data.values, element_of(value.type)), element), data.undefined
    )


@meaning(arithmetic.ContractionOp)
def _contract(op: arithmetic.ContractionOp, run: Interpreter) -> Data:
    element = element_of(op.result.type)
    *used, kept = (run.sizes(map_.positions) for map_ in op.indexing_maps)
    factors = [_widened(value, element, run) for value in (op.lhs, op.rhs)]
    extents = dict(zip(used[0] + used[1], factors[0].shape + factors[1].shape, strict=True))
    grid = np.indices([extents[loop] for loop in sorted(extents)], sparse=True)
    lhs, rhs = (f.read(tuple(grid[d] for d in dims)) for f, dims in zip(factors, used, strict=True))
    terms = combine("mul", lhs, rhs, element)
    return _reduced(op, run, op.kind, terms, _reductions_first(len(grid), kept), run.data(op.acc))


@meaning(arithmetic.OuterProductOp)
def _outer_product(op: arithmetic.OuterProductOp, run: Interpreter) -> Data:
    lhs, rhs = run.data(op.lhs), run.data(op.rhs)
    lhs, element = lhs.read((..., None)) if rhs.shape else lhs, op.result.type.element
    if op.acc is None:
        return combine("mul", lhs, rhs, element)
    acc = run.data(op.acc)
    if op.kind == "add" and isinstance(element, FloatType):
        fused = fused_multiply_add(lhs.values, rhs.values, acc.values)
        total = Data.computed(cast_elements(fused, element), lhs, rhs, acc)
    else:
        total = combine(op.kind, acc, combine("mul", lhs, rhs, element), element)
    mask = mask_around(op)
    return total if mask is None else run.data(mask).chosen(total, acc)


@meaning(arithmetic.ScanOp)
def _scan(op: arithmetic.ScanOp, run: Interpreter) -> list[Data]:
    source, axis = run.data(op.source), op.reduction_dim
    rows = [source.read((*[slice(None)] * axis, i)) for i in range(source.shape[axis])]
    totals = [rows[0] if op.inclusive else run.data(op.initial_value)]
    for row in rows[1:] if op.inclusive else rows[:-1]:
        totals.append(combine(op.kind, totals[-1], row, op.source.type.element))
    return [Data.joined(lambda arrays: np.stack(arrays, axis), totals), totals[-1]]
