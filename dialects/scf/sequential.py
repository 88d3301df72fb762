"""Turns a parallel loop with reductions into a nest of `scf.for`."""

from conversion import INDEX, Block, Region, Rewriter
from dialects.scf import ops


def make_sequential(op: ops.ParallelOp, rewriter: Rewriter) -> None:
    """Replaces `op` by loops that carry the reduced values."""
    types, carried = [value.type for value in op.results], op.inits
    loops: list[ops.ForOp] = []
    for bounds in zip(op.lower_bounds, op.upper_bounds, op.steps, strict=True):
        body = Block([INDEX, *types])
        loops.append(rewriter.insert(ops.ForOp(*bounds, carried, types, Region(body))))
        if len(loops) > 1:
            rewriter.insert(ops.YieldOp(loops[-1].results))
        carried = body.arguments[1:]
        rewriter.at_end(body)
    reduction = op.body.entry.terminator
    rewriter.inline_block(op.body.entry, [loop.body.entry.arguments[0] for loop in loops])
    combined = []
    for region, so_far, value in zip(reduction.regions, carried, reduction.operands, strict=True):
        end = region.entry.terminator
        rewriter.before(reduction).inline_block(region.entry, [so_far, value])
        combined.append(end.operands[0])
        rewriter.erase_op(end)
    rewriter.replace_op(reduction, ops.YieldOp(combined))
    rewriter.replace_op(op, loops[0])
