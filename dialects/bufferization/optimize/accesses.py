"""The accesses to each allocation in the order of time, kept up to date as buffers are merged."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property

from conversion import CallGraph, Op, Timeline, Value, ViewLike, transaction
from dialects.bufferization.usage import Memory, Usage, is_allocation


class Accesses:
    """Answers, for one function, what happens to a buffer between two moments."""

    def __init__(self, timeline: Timeline, memory: Memory) -> None:
        self.timeline, self.memory = timeline, memory
        self._sorted: set[Usage] = set()

    def of(self, base: Value) -> Usage:
        """The usage of `base`, with its users and writes in order, and no views among them."""
        usage = self.memory.usage(base)
        if usage not in self._sorted:
            self._sorted.add(usage)
            start = self.timeline.start
            users = (
                op
                for op in usage.users
                if op in start and (op.declaration.declares_effects or not isinstance(op, ViewLike))
            )
            usage.users = sorted(users, key=start.__getitem__)
            usage.writes.sort(key=start.__getitem__)
        return usage

    def merge(self, base: Value, gone: Usage) -> None:
        """Notes that what used another buffer now uses `base`."""
        usage = self.memory.usage(base)
        usage.users += gone.users
        usage.writes += gone.writes
        self._sorted.discard(usage)

    def between(self, ops: Sequence[Op], first: int, last: int) -> Sequence[Op]:
        """Those of the sorted `ops` that start from moment `first` up to `last`."""
        key = self.timeline.start.__getitem__
        return ops[bisect_left(ops, first, key=key) : bisect_right(ops, last, key=key)]

    def span(self, allocation: Op) -> tuple[int, int]:
        """The first and the last moment at which the allocation's contents matter."""
        timeline, users = self.timeline, self.of(allocation.results[0]).users
        first = users[0].ancestor_in(allocation.block) if users else None
        start = timeline.start[first or allocation]
        return start, timeline.last_moment(users[-1], allocation) if users else start

    def changes_of(self, base: Value) -> Sequence[Op]:
        """The ops that may write or free the memory of `base`, in order."""
        if self.is_local(base):
            usage = self.of(base)
            return usage.users if usage.frees else usage.writes
        is_older = base.owner is self.timeline.root.regions[0].entry
        return self._outside_changes if is_older else self._shared_changes

    @cached_property
    def _shared_changes(self) -> list[Op]:
        return list(filter(self.memory.changes_shared, self.timeline.start))

    @cached_property
    def _outside_changes(self) -> list[Op]:
        return [op for op in self.timeline.start if self.memory.changes_shared(op, is_allocation)]

    def is_local(self, base: Value) -> bool:
        """Whether `base` is an allocation all of whose users are known."""
        return is_allocation(base) and not self.of(base).escapes


def transform_functions(calls: CallGraph, *steps: Callable[[Accesses], None]) -> None:
    """Runs the steps on each function that has a body. Each step sees it as the last left it."""
    memory = Memory(calls)
    with transaction() as journal:
        for function in (f for f in calls.calls if not f.is_declaration):
            accesses, mark = None, len(journal)
            for step in steps:
                if accesses is None or len(journal) > mark:
                    memory.forget_usages()
                    del accesses  # before the next are collected, which take as much memory
                    accesses, mark = Accesses(Timeline(function), memory), len(journal)
                step(accesses)
