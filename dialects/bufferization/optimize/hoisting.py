"""Hoisting allocations out of loops and branches.

Preconditions: the buffer is local, no other thread sees it, its sizes dominate the enclosing op,
and that op runs one iteration at a time.

Hoisting is speculative: the program might never have reached the allocation, and the size may then
be garbage. So a large or dynamic allocation is not hoisted out of a branch. Out of a loop, a
dynamic one gets the size 0 if the loop does not run.
"""

from math import prod

from conversion import (
    AllocationScope,
    ChoiceLike,
    ConstantLike,
    Dominance,
    LoopLike,
    Op,
    Rewriter,
    Value,
    constant_int,
)
from conversion.analysis import BufferUses
from dialects.arith.ops import CmpIOp, SelectOp
from dialects.bufferization.optimize.allocations import local_allocations, may_be_thread_shared
from dialects.common.windows import mix
from dialects.memref.indices import IndexBuilder
from dialects.memref.ops import AllocOp, DeallocOp, DimOp
from dialects.memref.view_types import element_size

_LARGEST_OUT_OF_BRANCH = 1 << 20
_LARGEST_OUT_OF_LOOP = 1 << 26
"""In bytes, for a loop that may not run at all."""


def hoist_out_of_loops(uses: BufferUses) -> None:
    """Moves each local buffer out of the sequential loops around it."""
    _hoist(uses, LoopLike)


def hoist_out_of_branches(uses: BufferUses) -> None:
    """Moves each small local buffer out of the branches around it."""
    _hoist(uses, ChoiceLike)


def _hoist(uses: BufferUses, kind: type[Op]) -> None:
    rewriter, dominance = Rewriter(), Dominance()
    inside = (op for op in local_allocations(uses) if isinstance(op.parent_op, kind))
    for op, frees in [
        (op, uses.of(op.result).frees) for op in inside if not may_be_thread_shared(op)
    ]:
        outermost: Op = op
        while isinstance(parent := op.parent_op, kind) and can_hoist(op, parent, dominance):
            hoist_allocation(op, parent, rewriter, dominance)
            outermost = parent
        if frees and outermost is not op:
            for free in frees:
                rewriter.erase_op(free)
            rewriter.at(outermost).after(outermost).insert(DeallocOp(op.result))


def _computed_sizes(op: AllocOp) -> list[Value]:
    return [size for size in op.operands if not isinstance(size.owner, ConstantLike)]


def _always_runs(loop: LoopLike) -> bool:
    lower, upper = map(constant_int, loop.bounds) if loop.bounds else (None, None)
    return lower is not None and upper is not None and lower < upper


def can_hoist(op: AllocOp, parent: Op, dominance: Dominance) -> bool:
    """Whether the allocation can move before `parent`, the enclosing loop or branch."""
    sizes, type_ = _computed_sizes(op), op.result.type
    if isinstance(parent, AllocationScope) or not all(
        dominance.is_available(s, parent) for s in sizes
    ):
        return False
    known = [
        size if isinstance(size, int) else constant_int(size)
        for size in mix(type_.shape, op.dynamic_sizes)
    ]
    least = prod(size for size in known if size is not None) * element_size(type_.element)
    if not isinstance(parent, LoopLike):
        return not sizes and 0 <= least <= _LARGEST_OUT_OF_BRANCH
    if not sizes:
        return _always_runs(parent) or 0 <= least <= _LARGEST_OUT_OF_LOOP
    return parent.bounds is not None or all(isinstance(size.owner, DimOp) for size in sizes)


def hoist_allocation(op: AllocOp, parent: Op, rewriter: Rewriter, dominance: Dominance) -> None:
    """Moves the allocation before `parent`. `can_hoist` must hold."""
    rewriter.at(op).before(parent)
    for size in op.operands:
        if isinstance(size.owner, Op) and not dominance.is_available(size, parent):
            rewriter.move(size.owner)
    unbounded = [s for s in _computed_sizes(op) if not isinstance(s.owner, DimOp)]
    if unbounded and isinstance(parent, LoopLike) and parent.bounds and not _always_runs(parent):
        runs = rewriter.insert(CmpIOp("slt", *parent.bounds)).result
        zero = IndexBuilder(rewriter).value(0)
        guarded = {size: rewriter.insert(SelectOp(runs, size, zero)).result for size in unbounded}
        rewriter.set_operands(op, [*(guarded.get(s, s) for s in op.dynamic_sizes), *op.symbols])
    rewriter.move(op)
