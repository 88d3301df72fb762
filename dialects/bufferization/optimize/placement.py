"""Moving allocations out of regions and onto the stack, and frees up to the last use."""

from collections.abc import Callable, Collection

from conversion import (
    Block,
    ChoiceLike,
    ConstantLike,
    Dominance,
    FunctionLike,
    LoopLike,
    Op,
    Region,
    Rewriter,
    Value,
)
from dialects.arith.ops import MaxSIOp
from dialects.bufferization.inplace.paths import Graph
from dialects.bufferization.interface.builder.indices import IndexBuilder
from dialects.bufferization.optimize.accesses import Accesses
from dialects.bufferization.optimize.packing import local_allocations
from dialects.memref.ops import AllocaOp, AllocaScopeOp, AllocOp, DeallocOp, DimOp


def hoist_allocations(accesses: Accesses, out_of: tuple[type[Op], ...] = (LoopLike,)) -> None:
    """Moves each buffer that doesn't escape out of such ops, as far as its sizes are known.

    It never leaves a parallel loop, whose iterations each need their own.
    """
    rewriter, dominance = Rewriter(), Dominance()
    for op in local_allocations(accesses, lambda op: isinstance(op.parent_op, out_of)):
        frees = accesses.of(op.result).frees
        outermost: Op = op
        sizes = [size for size in op.operands if not isinstance(size.owner, ConstantLike)]
        while isinstance(parent := outermost.parent_op, out_of):
            if isinstance(parent, AllocaScopeOp):
                break
            if not all(dominance.is_available(size, parent) for size in sizes):
                break
            outermost = parent
        if outermost is op:
            continue
        rewriter.before(outermost)
        for size in op.operands:
            if isinstance(size.owner, Op) and not dominance.is_available(size, outermost):
                rewriter.move(size.owner)
        if sizes:
            clamped = [_at_least_zero(size, rewriter) for size in op.dynamic_sizes]
            rewriter.set_operands(op, [*clamped, *op.symbols])
        rewriter.move(op)
        for free in frees:
            rewriter.erase_op(free)
        if frees:
            rewriter.at(outermost).after(outermost).insert(DeallocOp(op.result))


def _at_least_zero(size: Value, rewriter: Rewriter) -> Value:
    """A size may be negative where the program would not have come to the allocation."""
    if isinstance(size.owner, DimOp | ConstantLike):
        return size
    return IndexBuilder(rewriter).binary(MaxSIOp, size, 0)


def promote_to_stack(accesses: Accesses, is_small: Callable[[AllocOp], bool]) -> None:
    """Puts small buffers that don't escape on the stack, unless that would grow it in a loop."""
    rewriter = Rewriter()
    cycles: dict[Region, Collection[Block]] = {}

    def runs_once(op: Op) -> bool:
        region, parent = op.block.parent, op.parent_op
        assert region is not None
        if len(region.blocks) > 1:
            if region not in cycles:
                cycles[region] = Graph(region, accesses.timeline, {}).loop_of
            if op.block in cycles[region]:
                return False
        if isinstance(parent, FunctionLike | AllocaScopeOp):
            return True
        return isinstance(parent, ChoiceLike) and runs_once(parent)

    for op in local_allocations(accesses, is_small):
        if runs_once(op):
            for free in accesses.of(op.result).frees:
                rewriter.erase_op(free)
            rewriter.at(op).replace_op(
                op, AllocaOp.create(op.operands, [op.result.type], op.attributes)
            )


def free_early(accesses: Accesses) -> None:
    """Moves each free that stands in its allocation's block to just after the last use."""
    rewriter = Rewriter()
    for op in local_allocations(accesses):
        usage = accesses.of(op.result)
        if len(usage.frees) == 1 and (free := usage.frees[0]).parent is op.parent:
            views = (view.owner for view in usage.views if isinstance(view.owner, Op))
            users = [
                user.ancestor_in(op.block) for user in (*usage.users, *views) if user is not free
            ]
            if None not in users:
                last = max(filter(None, users), key=accesses.timeline.start.__getitem__)
                rewriter.after(last).move(free)
