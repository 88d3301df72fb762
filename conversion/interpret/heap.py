"""Allocations: where each was made and freed, and who may access it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from functools import cached_property

import numpy as np

from conversion.interpret.faults import Fault, FaultKind
from conversion.interpret.numbers import Array
from conversion.interpret.races import Access, ParallelLoop, PendingAccess
from conversion.ir.diagnostics import Diagnostic, pluralize
from conversion.ir.origins import Origin
from conversion.support.generics import TypeVar

_X = TypeVar("_X")

DEFAULT_ALLOCATOR = "memref"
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
        self.defined = np.zeros(size, np.uint8)
        """1 for each byte that is defined, and 0 for the others."""
        self.allocator = DEFAULT_ALLOCATOR
        self.was_written = False
        self.is_behind_tensor = False
        self.is_read_only = False
        self.pending: list[PendingAccess] = []
        self.freed_at: Origin | None = None

    @cached_property
    def positions(self) -> Array:
        """The position of each byte."""
        return np.arange(self.size)

    def fault(self, kind: FaultKind, detail: str) -> Fault:
        """A fault about this memory, with notes on where it was allocated and freed."""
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

    def _is_shared_in(self, loop: ParallelLoop) -> bool:
        # A global is allocated at its first use, which may be inside the loop.
        return self.address < loop.first_private_address or self.storage is Storage.GLOBAL

    @property
    def is_shared(self) -> bool:
        """Whether a parallel loop is running, and its other iterations can access this memory."""
        return bool(self.heap.loops) and self._is_shared_in(self.heap.loops[-1])

    @property
    def may_race(self) -> bool:
        """Whether accesses must go through `check_races`."""
        loops = self.heap.loops
        return bool(self.pending or (loops and (self.is_shared or self in loops[-1].copies)))

    def check_races(self, positions: Array, access: Access) -> None:
        """Records an access to some bytes, and raises a fault if it is a data race."""
        for pending in self.pending:
            if pending.races_with(positions, access):
                problem = f"memory that a pending transfer {pending.access.value}"
                fault = self.fault(FaultKind.RACE, f"the program {access.value} {problem}")
                fault.note("the transfer started here", pending.origin)
                raise fault
        self._record(self.heap.loops, positions, access)

    def _record(self, loops: Sequence[ParallelLoop], positions: Array, access: Access) -> None:
        for depth, loop in enumerate(loops, 1):
            if self._is_shared_in(loop):
                loop.record(self, positions, access)
            elif copied := loop.copies.get(self):
                if access in (Access.READ, Access.ATOMIC):
                    for source, source_positions in copied.sources(positions):
                        source._record(loops[:depth], source_positions, Access.READ)
                else:
                    copied.remove(positions)

    def free(self, origin: Origin) -> None:
        """Frees the memory, as `memref.dealloc` does."""
        if self.storage not in (Storage.HEAP, Storage.TENSOR):
            raise self.fault(FaultKind.BAD_FREE, f"{self.storage.value} must not be freed")
        if self.freed_at is not None:
            raise self.fault(FaultKind.DOUBLE_FREE, f"{self.storage.value} is freed again")
        self._release(origin)
        self.heap.live.pop(self, None)

    def _release(self, origin: Origin) -> None:
        if self.may_race:
            self.check_races(self.positions, Access.FREE)
        self.freed_at = origin


class Heap:
    """All the memory of one run."""

    def __init__(self) -> None:
        self.next_address = 1 << 16
        self.live: dict[Allocation, None] = {}
        """The heap buffers that are yet to be freed, as an ordered set."""
        self.loops: list[ParallelLoop] = []
        """The parallel loops that are running, outermost first."""
        self.stored_buffers: list[object] = []
        """The buffers that were stored in others, which hold their positions here."""
        self.stack: list[Allocation] = []

    def allocate(self, size: int, storage: Storage, origin: Origin) -> Allocation:
        """New bytes, all undefined."""
        allocation = Allocation(self, size, storage, origin)
        self.next_address += (size // _ALIGNMENT + 1) * _ALIGNMENT
        if storage is Storage.HEAP:
            self.live[allocation] = None
        elif storage is Storage.STACK:
            self.stack.append(allocation)
        return allocation

    def align(self, alignment: int) -> None:
        """Makes the address of the next allocation a multiple of `alignment`."""
        self.next_address += -self.next_address % alignment

    @contextmanager
    def stack_scope(self, origin: Origin) -> Iterator[None]:
        """A `with` block at whose end the stack buffers made in it are freed."""
        depth = len(self.stack)
        yield
        while len(self.stack) > depth:
            self.stack.pop()._release(origin)

    def in_parallel(self, iterations: Iterable[_X]) -> Iterator[_X]:
        """Yields the iterations of a parallel loop, and checks them for data races."""
        loop = ParallelLoop(self.next_address)
        self.loops.append(loop)
        for iteration in iterations:
            yield iteration
            loop.advance()
        self.loops.pop()

    @contextmanager
    def critical_section(self) -> Iterator[None]:
        """A `with` block that the iterations of the innermost parallel loop run one at a time."""
        loop = self.loops.pop()
        yield
        self.loops.append(loop)

    def leak(self) -> Fault | None:
        """The fault of ending the run now, if any heap buffer is still live."""
        if not self.live:
            return None
        first, *others = self.live
        problem = f"this buffer of {pluralize(first.size, 'byte')} is never freed"
        if others:
            problem += f", nor are {len(others)} more"
        return Fault(FaultKind.LEAK, problem, first.origin)
