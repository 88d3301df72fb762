"""Lowers `vector.mask`, and the ops that make masks of several dimensions."""

from collections.abc import Sequence
from operator import lt

from conversion import (
    DenseElementsAttr,
    MatchFailure,
    Rewriter,
    Value,
    VectorType,
    bool_like,
    rewrite_pattern,
)
from dialects.arith.builder import ArithBuilder
from dialects.arith.ops import ConstantOp
from dialects.common.lowering import inline_body
from dialects.common.windows import Index
from dialects.vector.arithmetic import MultiDimReductionOp, ReductionOp
from dialects.vector.lanes import ConstantMaskOp, CreateMaskOp
from dialects.vector.lowering.pattern import lowering
from dialects.vector.lowering.reductions import without_masked_lanes
from dialects.vector.lowering.rows import Position, RowBuilder, Rows, positions, row_axes, row_type
from dialects.vector.ops import GatherOp, MaskOp, TransferReadOp, TransferWriteOp, YieldOp

_TakesMask = TransferReadOp | TransferWriteOp | GatherOp
_Reduction = ReductionOp | MultiDimReductionOp


def can_unmask(op: MaskOp) -> bool:
    """Whether the op inside can stand for itself. A masked product must be lowered as a whole."""
    return isinstance(op.body.entry.first, _TakesMask | _Reduction | YieldOp)


@rewrite_pattern
def lower_mask(op: MaskOp, rewriter: Rewriter) -> None:
    """An access takes the mask as an operand, and a reduction gets neutral elements."""
    build, masked = ArithBuilder(rewriter), op.body.entry.first
    if not can_unmask(op):
        raise MatchFailure("the op inside it has no form without the region")
    if isinstance(masked, _TakesMask):
        rewriter.modify(masked, mask=build.both(op.mask, masked.mask))
    elif isinstance(masked, _Reduction):
        terms = without_masked_lanes(build, masked.kind, masked.operands[0], op.mask)
        rewriter.set_operand(masked, 0, terms)
    results = list(inline_body(rewriter, op.body.entry, ()))
    if op.passthru is not None:
        if bool_like(op.passthru.type) is not op.mask.type:
            raise MatchFailure("its passthru does not have the shape of its mask")
        results[0] = build.select(op.mask, results[0], op.passthru)
    rewriter.replace_op(op, results)


@lowering(when=lambda op: op.result.type.rank != 1)
def lower_create_mask(op: CreateMaskOp, build: RowBuilder) -> Value:
    return _box(
        op.result.type,
        op.sizes[:-1],
        build.first_lanes(op.sizes[-1], row_type(op.result.type)),
        build,
    )


@lowering()
def lower_constant_mask(op: ConstantMaskOp, build: RowBuilder) -> Value:
    type_, sizes = op.result.type, op.sizes
    if type_.scalable:  # then a row is all set or all clear
        return _box(type_, sizes[:-1], build.arith.constant(sizes[-1] > 0, row_type(type_)), build)
    bits = [all(map(lt, at, sizes)) for at in positions(row_axes(type_))]
    return build.arith.emit(ConstantOp(DenseElementsAttr.of(type_, bits)))


def _box(type_: VectorType, sizes: Sequence[Index], row: Value, build: RowBuilder) -> Value:
    """The mask that has `row` within these sizes of its leading dimensions, and is clear beyond."""

    def row_at(at: Position) -> Value:
        is_inside = build.all_below(at, sizes)
        if is_inside is None:
            return row
        return build.arith.select(is_inside, row, build.arith.constant(0, row.type))

    return build.join(Rows(type_, row_at))


LOWERINGS = lower_create_mask, lower_constant_mask
