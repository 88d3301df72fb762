"""Puts the ops of a subgraph in an order in which they can run, as accesses of buffers need."""

from conversion import IRError, Op, Rewriter
from conversion.analysis import values_used_in
from conversion.support import post_order
from dialects.ml_program import ops


def make_sequential(subgraph: ops.SubgraphOp, rewriter: Rewriter) -> None:
    """Replaces the subgraph by an `ml_program.func`."""
    for block in subgraph.body.blocks:
        end, placed = block.terminator, set[Op]()
        for op in post_order(list(block), _producers):
            if not placed.issuperset(_producers(op)):
                message = f"'{op.name}' depends on its own result, so it cannot be bufferized"
                raise IRError(message, op.origin)
            placed.add(op)
            if op is not end:
                rewriter.before(end).move(op)
        rewriter.at(end).replace_op(end, ops.ReturnOp(end.operands))
    body = rewriter.take_region(subgraph.body)
    rewriter.at(subgraph).replace_op(
        subgraph, ops.FuncOp.create((), (), subgraph.attributes, [body])
    )


def _producers(op: Op) -> list[Op]:
    used = (*op.operands, *values_used_in(op))
    return [value.owner for value in used if isinstance(value.owner, Op)]
