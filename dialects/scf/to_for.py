"""Lowers the parallel loops to nests of `scf.for`, which run their iterations in order."""

from collections.abc import Sequence

from conversion import (
    ConversionTarget,
    Op,
    Pass,
    RewritePatternSet,
    Rewriter,
    rewrite_pattern,
)
from dialects.common.lowering import apply_lowering, has_tensors, inline_body, require_no_tensors
from dialects.common.windows import Index, mix
from dialects.scf.builder import LoopBuilder, Range, Values
from dialects.scf.parallel import ForallOp, ParallelOp


class ScfForallToFor(Pass, name="scf-forall-to-for"):
    """Turn each `scf.forall` on buffers into a nest of `scf.for`."""

    def run(self, root: Op) -> None:
        apply_lowering(root, populate_scf_forall_to_for_patterns, _configure_legality)


def populate_scf_forall_to_for_patterns(patterns: RewritePatternSet) -> None:
    """Adds the pattern for `scf.forall`."""
    patterns.add(lower_forall)


def _configure_legality(target: ConversionTarget) -> None:
    """A loop with `shared_outs` is left for bufferization."""
    target.add_dynamically_legal_op(ForallOp, has_tensors)


@rewrite_pattern
def lower_forall(op: ForallOp, rewriter: Rewriter) -> None:
    require_no_tensors(op)
    build = LoopBuilder(rewriter)
    lower = mix(op.static_lower_bounds, op.lower_bounds)
    upper = mix(op.static_upper_bounds, op.upper_bounds)
    ranges = list(map(Range, lower, upper, mix(op.static_steps, op.steps)))
    build.for_each(ranges, lambda point: inline_body(rewriter, op.body.entry, build.values(point)))
    rewriter.erase_op(op)


@rewrite_pattern
def lower_parallel(op: ParallelOp, rewriter: Rewriter) -> None:
    """The loops carry a total for each reduction, whose region is inlined at the body's end."""
    build, reduce = LoopBuilder(rewriter), op.body.entry.terminator

    def iteration(point: Sequence[Index], totals: Values) -> Values:
        rewriter.inline_block(op.body.entry, build.values(point))
        rows = zip(reduce.regions, totals, reduce.operands, strict=True)
        combined = [inline_body(rewriter, region.entry, pair)[0] for region, *pair in rows]
        rewriter.erase_op(reduce)
        return combined

    ranges = list(map(Range, op.lower_bounds, op.upper_bounds, op.steps))
    rewriter.replace_op(op, build.nest(ranges, op.inits, iteration))
