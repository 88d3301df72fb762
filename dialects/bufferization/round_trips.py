"""Dropping `to_tensor(to_buffer(t))` and `to_buffer(to_tensor(m))`.

Both ops mean a copy, so a round trip goes only where no write or free could show the difference.
"""

from collections.abc import Sequence

from conversion import IsolatedFromAbove, MemoryResource, Op, Rewriter, Sweep, Value, get_analysis
from conversion.analysis import (
    FOREVER,
    BufferUses,
    CalleeEffects,
    CallGraph,
    is_allocation,
    resource_of,
)
from dialects.bufferization.early_tensors import sink_early_tensors
from dialects.bufferization.ops import ToBufferOp, ToTensorOp


class FoldRoundTrips(Sweep):
    """Analyses each function once, for all its round trips."""

    def apply(self, op: Op, rewriter: Rewriter) -> None:
        mark = len(rewriter.journal)
        sink_early_tensors(op, rewriter)
        trips = [inner for inner in get_analysis(Op.walk, op) if _is_round_trip(inner)]
        if not trips or len(rewriter.journal) > mark:
            return
        callees = CalleeEffects(get_analysis(CallGraph, op))
        by_scope: dict[Op, list[Op]] = {}
        for trip in trips:
            by_scope.setdefault(trip.enclosing(IsolatedFromAbove) or op, []).append(trip)
        for scope, inside in by_scope.items():
            uses = BufferUses(scope, callees)
            # Tensors go first: the next sweep sees which buffers are then still needed.
            folded = [
                t for t in inside if isinstance(t, ToTensorOp) and _can_fold_to_tensor(t, uses)
            ]
            for trip in folded or _foldable_to_buffers(inside, uses):
                first = trip.operands[0].owner
                assert isinstance(first, Op)
                rewriter.replace_op(trip, first.operands)


def _is_round_trip(op: Op) -> bool:
    if not isinstance(op, ToTensorOp | ToBufferOp):
        return False
    first = op.operands[0].owner
    return isinstance(first, ToTensorOp | ToBufferOp) and first.operands[0].type is op.result.type


def _can_fold_to_tensor(trip: ToTensorOp, uses: BufferUses) -> bool:
    """Whether the buffer is not written between the two ops."""
    first, order = trip.buffer.owner, uses.order
    assert isinstance(first, ToBufferOp)
    until = order.last_position(trip, first)
    return first.read_only or not uses.clobber(
        first.result, order.start[first], until, ignored=[trip]
    )


def _foldable_to_buffers(trips: Sequence[Op], uses: BufferUses) -> list[Op]:
    """The `to_buffer` ops that can be replaced by their original buffers, all at once.

    A fold moves the uses of a copy to its original, which the analysis then no longer describes. So
    a copy that is written is folded only if no other fold involves the same memory.
    """
    found: list[Op] = []
    read, written, copies = set[object](), set[object](), set[Value]()
    for trip in trips:
        first = trip.operands[0].owner
        if isinstance(trip, ToBufferOp) and isinstance(first, ToTensorOp):
            base = uses.base(first.buffer)
            memory = base if uses.is_local(base) or _has_only_tensor_aliases(base, uses) else None
            is_written = not trip.read_only and _may_be_written(trip.result, uses)
            is_independent = memory not in written and not (is_written and memory in read)
            if (
                is_independent
                and base not in copies
                and _can_fold_to_buffer(trip, first, is_written, uses)
            ):
                found.append(trip)
                copies.add(trip.result)
                (written if is_written else read).add(memory)
    return found


def _has_only_tensor_aliases(base: Value, uses: BufferUses) -> bool:
    """Whether `base` is an allocation that nothing captures but `to_tensor`."""
    found = uses.of(base)
    others = (op for op in (*found.escapes, *found.captures) if not isinstance(op, ToTensorOp))
    return is_allocation(base) and not any(others)


def _may_be_written(buffer: Value, uses: BufferUses) -> bool:
    """A caller in the module may write what it gets."""
    found = uses.of(buffer)
    has_callers = uses.callees.calls.is_used(uses.order.root)
    return bool(found.writes or found.escapes or (found.returns and has_callers))


def _needed_until(base: Value, uses: BufferUses) -> int:
    found = uses.of(base)
    if not _has_only_tensor_aliases(base, uses) or found.escapes:
        return FOREVER
    return max([uses.live_range(base)[1], *map(uses.order.finish, found.returns)])


def _can_fold_to_buffer(
    trip: ToBufferOp, first: ToTensorOp, is_written: bool, uses: BufferUses
) -> bool:
    """Whether neither the original nor the copy changes while the other is needed."""
    order, base, copy = uses.order, uses.base(first.buffer), uses.of(trip.result)
    if copy.frees or (first.writable and len(first.result.users) > 1):
        return False
    if (copy.returns or copy.escapes or copy.captures) and _may_be_on_stack(base, uses):
        return False
    # A copy that escapes may still be in use in the next iteration of a loop.
    is_once = order.root.regions[0].blocks == [trip.block]
    since = 0 if copy.escapes and not is_once else order.start[first]
    last_copied = order.last_position(trip, first)
    until = FOREVER if copy.captures else max(_needed_until(trip.result, uses), last_copied)
    if uses.clobber(base, since, until, ignored=[first]):
        return False
    if copy.returns and uses.of(base).returns and uses.callees.calls.is_used(order.root):
        return uses.is_constant(base) and not is_written
    is_given_away = first.restrict and first.writable
    needed = max(0 if is_given_away else _needed_until(base, uses), last_copied)
    is_returned = bool(copy.returns) and needed == FOREVER
    return not is_written or not (
        is_returned or uses.clobber(trip.result, since, needed) or uses.is_constant(base)
    )


def _may_be_on_stack(base: Value, uses: BufferUses) -> bool:
    return not uses.is_argument(base) and resource_of(base) in (None, MemoryResource.STACK)
