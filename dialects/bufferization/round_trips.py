"""Dropping `to_tensor(to_buffer(t))` and `to_buffer(to_tensor(m))`.

Both ops mean a copy, so a round trip goes only where no write or free could show the difference.
"""

from bisect import bisect_right, insort
from collections.abc import Iterable

from conversion import (
    FOREVER,
    Block,
    CallGraph,
    FunctionLike,
    IsolatedFromAbove,
    Op,
    Rewriter,
    Sweep,
    Timeline,
    Value,
)
from dialects.bufferization.ops import ToBufferOp, ToTensorOp
from dialects.bufferization.usage import Memory, base_of, is_allocation
from dialects.memref.ops import AllocaOp, GetGlobalOp


class FoldRoundTrips(Sweep):
    """Analyses each function once, for all its round trips."""

    def apply(self, op: Op, rewriter: Rewriter) -> None:
        ops = op.walk()
        trips = [inner for inner in ops if _is_round_trip(inner)]
        if not trips:
            return
        memory = Memory(CallGraph(op, ops))
        for scope in dict.fromkeys(trip.enclosing(IsolatedFromAbove) or op for trip in trips):
            history, mark = _History(scope, memory), len(rewriter.journal)
            for trip in history.timeline.start:
                if isinstance(trip, ToTensorOp) and (tensor := history.same_tensor(trip)):
                    rewriter.replace_op(trip, [tensor])
            if len(rewriter.journal) > mark:
                continue  # the next sweep sees which buffers are still needed
            for trip in history.timeline.start:
                if isinstance(trip, ToBufferOp) and (buffer := history.same_buffer(trip)):
                    history.share(trip, buffer)
                    rewriter.replace_op(trip, [buffer])


def _is_round_trip(op: Op) -> bool:
    if not isinstance(op, ToTensorOp | ToBufferOp):
        return False
    first = op.operands[0].owner
    return isinstance(first, ToTensorOp | ToBufferOp) and first.operands[0].type is op.result.type


def _lends(op: Op) -> bool:
    """Whether `op` lets a later bufferization overwrite its operand."""
    return isinstance(op, ToTensorOp) and op.writable


def _any_within(moments: list[int], after: int, until: int) -> bool:
    index = bisect_right(moments, after)
    return index < len(moments) and moments[index] <= until


class _Life:
    """When one buffer, with its views, is changed and until when it is needed."""

    def __init__(self, base: Value, timeline: Timeline, memory: Memory) -> None:
        usage, definition = memory.usage(base), base.owner
        self.is_returned, self.is_freed = bool(usage.returns), bool(usage.frees)
        self.is_shared = not is_allocation(base) or usage.is_kept or usage.is_renamed
        """Whether an op may reach the memory under another name."""
        changes = [*usage.writes, *usage.frees, *filter(_lends, usage.users)]
        if isinstance(timeline.root, FunctionLike) and memory.calls.is_used(timeline.root):
            changes += usage.returns  # a caller in the module may write what it gets
        self.changes = _moments(changes, timeline)
        self.until = FOREVER
        if not self.is_shared and isinstance(definition, Op):
            uses = set(usage.users).difference(usage.frees)
            self.until = max((timeline.last_moment(use, definition) for use in uses), default=0)
        self.is_shared &= not memory.is_constant(base)


def _moments(ops: Iterable[Op], timeline: Timeline) -> list[int]:
    return sorted(timeline.start[op] for op in ops)


class _History:
    """What happens to the buffers of one function."""

    def __init__(self, scope: Op, memory: Memory) -> None:
        self.timeline, self._memory = Timeline(scope), memory
        ops = self.timeline.start
        changes = (op for op in ops if _lends(op) or memory.changes_shared(op))
        self._shared_changes = _moments(changes, self.timeline)
        self._lives: dict[Value, _Life] = {}

    def _life(self, buffer: Value) -> _Life:
        base = base_of(buffer)
        if base not in self._lives:
            self._lives[base] = _Life(base, self.timeline, self._memory)
        return self._lives[base]

    def _is_changed(self, life: _Life, after: int, until: int) -> bool:
        lists = [life.changes, self._shared_changes] if life.is_shared else [life.changes]
        return any(_any_within(moments, after, until) for moments in lists)

    def same_tensor(self, trip: ToTensorOp) -> Value | None:
        """The tensor that the round trip began with, if the buffer is not written on the way."""
        if not _is_round_trip(trip) or not isinstance(first := trip.buffer.owner, ToBufferOp):
            return None
        until = self.timeline.last_moment(trip, first) - 1
        is_written = self._is_changed(self._life(first.result), self.timeline.start[first], until)
        return first.tensor if first.read_only or not is_written else None

    def same_buffer(self, trip: ToBufferOp) -> Value | None:
        """The buffer that the round trip began with, if neither changes while the other is used."""
        if not _is_round_trip(trip) or not isinstance(first := trip.tensor.owner, ToTensorOp):
            return None
        original, copy = self._life(first.buffer), self._life(trip.result)
        outlives_function = copy.is_returned or copy.is_shared
        if copy.is_freed or (outlives_function and _may_be_on_stack(base_of(first.buffer))):
            return None
        if first.writable and len(first.result.users) > 1:
            return None
        # A copy that gets another name may still be used when a loop comes round again.
        body = self.timeline.root.regions[0].blocks
        since = 0 if copy.is_shared and body != [trip.block] else self.timeline.start[first]
        last_copied = self.timeline.last_moment(trip, first)
        if self._is_changed(original, since, max(copy.until, last_copied)):
            return None
        needed = 0 if first.restrict and first.writable else original.until
        is_written = self._is_changed(copy, since, max(needed, last_copied))
        return first.buffer if trip.read_only or not is_written else None

    def share(self, trip: ToBufferOp, buffer: Value) -> None:
        """Notes that the uses of the copy become those of `buffer`."""
        base = base_of(buffer)
        original, copy = self._life(base), self._life(trip.result)
        for moment in copy.changes:
            insort(self._shared_changes if original.is_shared else original.changes, moment)
        if original.until != FOREVER and isinstance(base.owner, Op):
            repeats_until = self.timeline.last_moment(trip, base.owner)
            original.until = max(original.until, copy.until, repeats_until)
        original.is_shared |= copy.is_shared


def _may_be_on_stack(base: Value) -> bool:
    maker = base.owner
    if isinstance(maker, Block):
        is_entry = maker.parent is not None and maker is maker.parent.entry
        return not (is_entry and isinstance(maker.parent_op, FunctionLike))
    return isinstance(maker, AllocaOp) or not (
        is_allocation(base) or isinstance(maker, GetGlobalOp)
    )
