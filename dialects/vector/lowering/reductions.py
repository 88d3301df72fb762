"""Lowers products, reductions and scans.

Each is a loop nest, unrolled, with one loop along the lanes of a row. If the result keeps that
loop, whole rows are combined; if not, each row goes through a `vector.reduction`. Either way the
terms of an element are combined first to last, so floats round as in a plain loop.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Literal

from conversion import (
    FloatType,
    IntegerType,
    MatchFailure,
    Type,
    Value,
    VectorType,
    element_of,
    expect,
    width_of,
)
from dialects.arith import ops as arith
from dialects.arith.builder import ArithBuilder, BinaryKind
from dialects.arith.reductions import combiner, neutral_element
from dialects.vector import arithmetic as vector
from dialects.vector.lowering.pattern import Lowering, lowering
from dialects.vector.lowering.rows import (
    Position,
    RowBuilder,
    Rows,
    positions,
    row_positions,
)
from dialects.vector.ops import MaskOp
from dialects.vector.shapes import Axis, axes, vector_of

Strategy = Literal["inner-parallel", "inner-reduction"]
Product = vector.ContractionOp | vector.OuterProductOp

_Point = Sequence[int]


def _combiner(kind: str, type_: Type) -> BinaryKind:
    found = combiner(kind, type_)
    if found is None:
        raise MatchFailure(f"'{kind}' does not apply to {element_of(type_)}")
    return found


def without_masked_lanes(build: ArithBuilder, kind: str, terms: Value, mask: Value) -> Value:
    """`terms`, with what a reduction of that kind ignores in the lanes that the mask leaves out."""
    neutral = neutral_element(_combiner(kind, terms.type), terms.type)
    return build.select(mask, terms, build.constant(neutral, terms.type))


class _Nest:
    """The loops of an op, and the one of them that runs along the lanes."""

    def __init__(
        self, build: RowBuilder, loops: Sequence[Axis], kept: Sequence[int], strategy: Strategy
    ) -> None:
        """`kept` has the loop of each dimension of the result."""
        self.build, self.loops, self.kept = build, loops, kept
        self.reduced = [loop for loop in range(len(loops)) if loop not in kept]
        scalable = [loop for loop, axis in enumerate(loops) if axis.scalable]
        if len(scalable) > 1:
            raise MatchFailure("only one of its dimensions may be scalable")
        has_wide_rows = kept and loops[kept[-1]].size > 1 and strategy == "inner-parallel"
        self.along = (scalable or (kept if has_wide_rows else self.reduced) or kept)[-1]

    def row(self, operand: Value, loops: Sequence[int | None], point: _Point) -> Value:
        """The row at a point of an operand whose dimensions are indexed by `loops`."""
        type_ = vector_of([self.loops[self.along]], element_of(operand.type))
        return self.build.line(self.build.split(operand), loops, point, self.along, type_)

    def point(self, loops: Sequence[int], indices: Sequence[int]) -> _Point:
        """The point with these indices in these loops, and 0 in the others."""
        known = dict(zip(loops, indices, strict=True))
        return [known.get(loop, 0) for loop in range(len(self.loops))]

    def reduce(
        self, kind: str, terms: Callable[[_Point], Value], acc: Value, may_fuse: bool = False
    ) -> Value:
        """Combines the row of terms at each point into `acc`."""
        build, is_parallel = self.build, self.along in self.kept
        outer = [loop for loop in self.kept if loop != self.along]
        steps = [loop for loop in self.reduced if loop != self.along]
        combine = _combiner(kind, acc.type)

        def initial(at: Position) -> Value:
            if is_parallel:
                return build.split(acc)[at]
            return build.extract(acc, at) if self.kept else acc

        def combined(total: Value, row: Value) -> Value:
            if not is_parallel:
                return build.arith.emit(vector.ReductionOp(kind, expect(row, VectorType), total))
            return _binary(build, combine, total, row, may_fuse)

        totals = {at: initial(at) for at in positions(self.loops[loop] for loop in outer)}
        # The reduction loops are outermost, so that consecutive ops do not wait for each other.
        for step in positions(self.loops[loop] for loop in steps):
            for at, total in totals.items():
                totals[at] = combined(total, terms(self.point([*outer, *steps], at + step)))
        if not isinstance(acc.type, VectorType) or not self.kept:
            return totals[()]
        rows = (Rows if is_parallel else build.from_scalars)(acc.type, totals.__getitem__)
        return build.join(rows)


def _binary(build: RowBuilder, kind: BinaryKind, a: Value, b: Value, may_fuse: bool) -> Value:
    """`contract` lets LLVM fuse a product and a sum where the hardware has an instruction."""
    if may_fuse and issubclass(kind, arith.MulFOp | arith.AddFOp):
        return build.arith.emit(kind(a, b, "contract"))
    return build.arith.binary(kind, a, b)


def multi_reduction_lowering(strategy: Strategy) -> Lowering:
    """The pattern whose rows run along a dimension that stays, or along one that is reduced."""

    @lowering()
    def lower_multi_reduction(op: vector.MultiDimReductionOp, build: RowBuilder) -> Value:
        loops = range(op.source.type.rank)
        kept = [loop for loop in loops if loop not in op.reduction_dims]
        nest = _Nest(build, axes(op.source.type), kept, strategy)
        return nest.reduce(op.kind, lambda point: nest.row(op.source, loops, point), op.acc)

    return lower_multi_reduction


@lowering(when=lambda op: op.vector.type.rank == 0)
def lower_0d_reduction(op: vector.ReductionOp, build: RowBuilder) -> Value:
    lane, kind = build.extract(op.vector, ()), _combiner(op.kind, op.result.type)
    return build.arith.binary(kind, op.acc, lane) if op.acc else lane


@lowering()
def lower_product(op: Product, build: RowBuilder) -> Value:
    return _product(op, None, build)


@lowering(when=lambda op: isinstance(op.body.entry.first, Product))
def lower_masked_product(op: MaskOp, build: RowBuilder) -> Value:
    product = op.body.entry.first
    assert isinstance(product, Product)
    result = _product(product, op.mask, build)
    return build.arith.select(op.mask, result, op.passthru) if op.passthru else result


def _product(op: Product, mask: Value | None, build: RowBuilder) -> Value:
    """An outer product is a contraction that reduces no loop."""
    loops, type_ = axes(op.mask_type()), op.result.type
    lhs, rhs = (_promoted(build, factor, element_of(type_)) for factor in (op.lhs, op.rhs))
    left: Sequence[int | None]
    right: Sequence[int | None]
    if isinstance(op, vector.ContractionOp):
        left, right, result = (indexing.positions for indexing in op.indexing_maps)
        kept = [loop or 0 for loop in result]
    else:
        left, right, kept = [0], [len(loops) - 1], list(range(len(loops)))
        rhs = rhs if isinstance(rhs.type, VectorType) else build.splat(rhs, op.lhs.type)
    nest, multiply = _Nest(build, loops, kept, "inner-parallel"), _combiner("mul", type_)

    def terms(point: _Point) -> Value:
        factors = nest.row(lhs, left, point), nest.row(rhs, right, point)
        products = _binary(build, multiply, *factors, may_fuse=True)
        if mask is None or op.acc is None:
            return products
        selected = nest.row(mask, range(len(loops)), point)
        return without_masked_lanes(build.arith, op.kind, products, selected)

    def fused(at: Position) -> Value:
        """An outer product of floats promises to round the product and the sum once."""
        assert op.acc is not None
        point, acc = (*at, 0), build.split(op.acc)[at]
        rows = nest.row(lhs, left, point), nest.row(rhs, right, point), acc
        total = build.arith.emit(vector.FMAOp(*(expect(row, VectorType) for row in rows)))
        return build.arith.select(nest.row(mask, kept, point), total, acc) if mask else total

    if op.acc is None:
        return build.join(Rows(expect(op.result, VectorType).type, lambda at: terms((*at, 0))))
    if isinstance(op, vector.OuterProductOp) and combiner(op.kind, type_) is arith.AddFOp:
        return build.join(Rows(op.result.type, fused))
    return nest.reduce(op.kind, terms, op.acc, may_fuse=True)


def _promoted(build: RowBuilder, factor: Value, element: Type) -> Value:
    """A factor with the accumulator's element type. Integers count as signed."""
    given = element_of(factor.type)
    if given is element:
        return factor
    if isinstance(element, FloatType) and isinstance(given, IntegerType):
        return build.arith.cast(arith.SIToFPOp, factor, element)
    if type(given) is not type(element) or width_of(given) >= width_of(element):
        raise MatchFailure(f"it cannot widen {given} to {element}")
    is_float = isinstance(element, FloatType)
    return build.arith.cast(arith.ExtFOp if is_float else arith.ExtSIOp, factor, element)


@lowering()
def lower_scan(op: vector.ScanOp, build: RowBuilder) -> Sequence[Value]:
    """Steps through the slices across the scanned dimension, and keeps each total."""
    source, d, type_ = build.split(op.source), op.reduction_dim, op.initial_value.type
    scanned, combine = axes(source.type)[d], _combiner(op.kind, type_)
    if scanned.scalable:
        raise MatchFailure("it scans along a scalable dimension")

    def slice_at(i: int) -> Rows:
        rank = type_.rank
        return build.from_lanes(type_, lambda at: source.lane([*at[:d], i, *at[d:rank]]))

    def combined(total: Rows, part: Rows) -> Rows:
        rows = {at: build.arith.binary(combine, total[at], part[at]) for at in row_positions(type_)}
        return Rows(type_, rows.__getitem__)

    slices = list(map(slice_at, range(scanned.size)))
    terms = slices if op.inclusive else [build.split(op.initial_value), *slices[:-1]]
    totals = list(accumulate(terms, combined))
    result = build.from_lanes(source.type, lambda at: totals[at[d]].lane(at[:d] + at[d + 1 :]))
    return build.join(result), build.join(totals[-1])


LOWERINGS = lower_0d_reduction, lower_product, lower_masked_product, lower_scan
