"""Moving allocations onto the stack, and frees up to the last use. Both need a local buffer."""

from collections.abc import Callable
from functools import cache

from conversion import AllocationScope, FunctionLike, Op, Rewriter
from conversion.analysis import BufferUses, ControlFlowGraph, may_repeat
from dialects.bufferization.optimize.allocations import local_allocations, may_be_thread_shared
from dialects.memref.ops import AllocaOp, AllocOp


def promote_to_stack(uses: BufferUses, is_small: Callable[[AllocOp], bool]) -> None:
    """Puts small buffers on the stack, unless they are in a loop, where the stack would grow."""
    rewriter, graph_of = Rewriter(), cache(ControlFlowGraph)

    def runs_once(op: Op) -> bool:
        scopes = (
            outer for outer in op.ancestors() if isinstance(outer, FunctionLike | AllocationScope)
        )
        scope = next(scopes, None)
        return scope is not None and not may_repeat(op, scope.regions[0].entry, graph_of)

    small = [op for op in local_allocations(uses) if is_small(op) and runs_once(op)]
    for op, frees in [(op, uses.of(op.result).frees) for op in small]:
        for free in frees:
            rewriter.erase_op(free)
        rewriter.at(op).replace_op(
            op, AllocaOp.create(op.operands, [op.result.type], op.attributes)
        )


def free_early(uses: BufferUses) -> None:
    """Moves each free that is in its allocation's block to just after the last use."""
    moves = []
    for op in local_allocations(uses):
        found = uses.of(op.result)
        if len(found.frees) == 1 and (free := found.frees[0]).parent is op.parent:
            views = (view.owner for view in found.views if isinstance(view.owner, Op))
            users = [
                user.ancestor_in(op.block) for user in (*found.users, *views) if user is not free
            ]
            if None not in users and not may_be_thread_shared(op):
                moves.append((free, max(filter(None, users), key=uses.order.start.__getitem__)))
    rewriter = Rewriter()
    for free, last in moves:
        rewriter.after(last).move(free)
