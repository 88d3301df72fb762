"""Asynchronous work. It takes effect at once, and any access that could tell is a data race."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from conversion.interpret.heap import Allocation, Heap
from conversion.interpret.races import Access, ParallelLoop, PendingAccess
from conversion.ir.origins import Origin
from conversion.support.graphs import post_order


class Task:
    """Work that starts after its `dependencies`, and whose accesses are pending until `wait`."""

    def __init__(self, dependencies: Sequence[Task] = ()) -> None:
        self._dependencies = dependencies
        self._pending: list[tuple[Allocation, PendingAccess]] = []

    def _unfinished(self) -> list[Task]:
        return post_order([self], lambda task: task._dependencies)

    @contextmanager
    def running(self, heap: Heap, origin: Origin) -> Iterator[None]:
        """A `with` block that does the work. It may access what the dependencies do."""
        earlier = self._unfinished()
        for allocation, pending in (pair for task in earlier for pair in task._pending):
            allocation.pending.remove(pending)
        heap.loops.append(recorder := ParallelLoop(heap.next_address))
        yield
        heap.loops.pop()
        accesses = list(recorder.accesses())
        # Atomics may be a lock, which orders the task with others in a way that no token shows.
        if all(access is not Access.ATOMIC for _, access, _ in accesses):
            self._pending += (
                (allocation, PendingAccess(allocation.size, positions, access, origin))
                for allocation, access, positions in accesses
            )
        for allocation, pending in (pair for task in earlier for pair in task._pending):
            allocation.pending.append(pending)

    def wait(self) -> None:
        """Ends the accesses of the task, and of all that it depends on."""
        for task in self._unfinished():
            for allocation, pending in task._pending:
                if pending in allocation.pending:  # a running task may have set it aside
                    allocation.pending.remove(pending)
            task._pending, task._dependencies = [], ()
