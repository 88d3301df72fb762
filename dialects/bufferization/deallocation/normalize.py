"""Rewrites that leave deallocation fewer kinds of op to understand."""

from conversion import Block, BranchLike, Op, ReducingLoop, Rewriter, get_analysis
from conversion.analysis import Escape, escape_as, index_ops, is_buffer
from dialects.bufferization import ops
from dialects.bufferization.deallocation.lowering import expand_realloc, lower_dealloc
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.memref.ops import ReallocOp


def normalize(root: Op, options: BufferizationOptions) -> None:
    """Lowers `realloc` and `bufferization.dealloc`, and makes room for ownership flags.

    A flag needs a loop that carries values, and a branch that is `BranchLike`. So a parallel loop
    that reduces buffers becomes sequential, and the edges of an unknown branch are split.
    """
    rewriter = Rewriter()
    branches = [op for op in get_analysis(Op.walk, root) if op.successors]
    for op in index_ops(root).find(ReallocOp, ops.DeallocOp, ReducingLoop):
        if isinstance(op, ReallocOp):
            expand_realloc(op, rewriter, options)
        elif isinstance(op, ops.DeallocOp):
            lower_dealloc(op, options)
        elif isinstance(op, ReducingLoop):
            is_needed = any(escape_as(result.type) > Escape.INTEGER for result in op.results)
            if is_needed:
                op.make_sequential(rewriter.at(op))
    for op in branches:
        if not isinstance(op, BranchLike):
            for index, target in enumerate(op.successors):
                if any(map(is_buffer, target.arguments)):
                    split_edge(op, index, rewriter.at(op))


def split_edge(branch: Op, index: int, rewriter: Rewriter) -> Block:
    """Puts a block on one edge of any branch, which passes on the successor's arguments."""
    from dialects.cf.ops import BranchOp

    successors, region = list(branch.successors), branch.block.parent
    assert region is not None
    block = rewriter.create_block(region, [value.type for value in successors[index].arguments])
    rewriter.insert(BranchOp(successors[index], block.arguments))
    successors[index] = block
    rewriter.set_successors(branch, successors)
    return block
