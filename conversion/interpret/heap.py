"""Blocks of memory, and their lives: who made them, who may write them, and who freed them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum

import numpy as np

from conversion.interpret.faults import Fault, FaultKind
from conversion.interpret.numbers import Array
from conversion.ir.diagnostics import Diagnostic, pluralize
from conversion.ir.locations import Origin
from conversion.support.generics import TypeVar

_X = TypeVar("_X")

_ALIGNMENT = 64


class Storage(Enum):
    """Where memory comes from, in the words of a message."""

    HEAP = "a heap buffer"
    STACK = "a stack buffer"
    GLOBAL = "a global"
    ARGUMENT = "an argument"
    TENSOR = "the buffer of a tensor"


class Allocation:
    """A block of bytes. Its address is never used again."""

    def __init__(self, heap: Heap, size: int, storage: Storage, origin: Origin) -> None:
        self.heap, self.size, self.storage, self.origin = heap, size, storage, origin
        self.address = heap.next_address
        self.bytes = np.zeros(size, np.uint8)
        self.written = np.zeros(size, np.uint8)
        """Zero for each byte that is undefined."""
        self.is_read_only = False
        self.freed_at: Origin | None = None

    def fault(self, kind: FaultKind, detail: str) -> Fault:
        """A fault about this memory, with notes on where it came and went."""
        notes = [Diagnostic("note", "the memory comes from here", self.origin)]
        if self.freed_at is not None:
            event = "its scope ended" if self.storage is Storage.STACK else "it was freed"
            notes.append(Diagnostic("note", f"{event} here", self.freed_at))
        return Fault(kind, detail, notes=notes)

    def check_live(self, access: str) -> None:
        """Raises a fault if the memory is gone. `access` is as in "read"."""
        if self.freed_at is not None:
            problem = f"{self.storage.value} is {access} after the end of its life"
            raise self.fault(FaultKind.USE_AFTER_FREE, problem)

    def free(self, origin: Origin) -> None:
        """Ends the life of the memory, as `memref.dealloc` does."""
        if self.storage not in (Storage.HEAP, Storage.TENSOR):
            raise self.fault(FaultKind.BAD_FREE, f"{self.storage.value} must not be freed")
        if self.freed_at is not None:
            raise self.fault(FaultKind.DOUBLE_FREE, f"{self.storage.value} is freed again")
        self.freed_at = origin
        self.heap.live.pop(self, None)


class ParallelLoop:
    """Which iteration wrote each byte of the memory that is older than the loop."""

    def __init__(self, first_own_address: int) -> None:
        self.first_own_address = first_own_address
        self.iteration = 0
        """Counts from 1, so that 0 can mean that nobody wrote a byte."""
        self._writers: dict[Allocation, Array] = {}

    def writers(self, allocation: Allocation) -> Array:
        """For each byte, the iteration that wrote it."""
        if allocation not in self._writers:
            self._writers[allocation] = np.zeros(allocation.size, np.int32)
        return self._writers[allocation]


class Heap:
    """All the memory of one run."""

    def __init__(self) -> None:
        self.next_address = 1 << 16
        self.live: dict[Allocation, None] = {}
        """The heap buffers that are yet to be freed, as an ordered set."""
        self.loops: list[ParallelLoop] = []
        self._stack: list[Allocation] = []

    def allocate(self, size: int, storage: Storage, origin: Origin) -> Allocation:
        """New bytes, all undefined."""
        allocation = Allocation(self, size, storage, origin)
        self.next_address += (size // _ALIGNMENT + 1) * _ALIGNMENT
        if storage is Storage.HEAP:
            self.live[allocation] = None
        elif storage is Storage.STACK:
            self._stack.append(allocation)
        return allocation

    @contextmanager
    def stack_scope(self, origin: Origin) -> Iterator[None]:
        """A `with` block at whose end the stack buffers made in it die."""
        depth = len(self._stack)
        yield
        while len(self._stack) > depth:
            self._stack.pop().freed_at = origin

    def in_parallel(self, iterations: Iterable[_X]) -> Iterator[_X]:
        """Yields the iterations of a loop, no two of which may write the same element."""
        loop = ParallelLoop(self.next_address)
        self.loops.append(loop)
        for iteration in iterations:
            loop.iteration += 1
            yield iteration
        self.loops.pop()

    def leak(self) -> Fault | None:
        """The fault of ending the run now, if any heap buffer is still live."""
        if not self.live:
            return None
        first, *others = self.live
        problem = f"this buffer of {pluralize(first.size, 'byte')} is never freed"
        if others:
            problem += f", nor are {len(others)} more"
        return Fault(FaultKind.LEAK, problem, first.origin)
