"""Finding data races, although the program runs on one thread.

A parallel loop runs its iterations in order, and records for each byte the first iteration that
accessed it in each way. An access races if an earlier iteration made a conflicting one. An
asynchronous op takes effect at once, and its accesses stay pending until it is waited for.

As in LLVM, it is harmless to copy elements that another thread writes, as long as the copies are
not used. So a copy into an iteration's own memory counts as a read only once it is read itself.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import TYPE_CHECKING

import numpy as np

from conversion.interpret.faults import FaultKind
from conversion.interpret.numbers import Array
from conversion.ir.origins import Origin

if TYPE_CHECKING:
    from conversion.interpret.heap import Allocation

_NOT_COPIED = -1
_NEVER = np.iinfo(np.int32).max


class Access(Enum):
    """What an op does to memory, as a verb for messages."""

    READ = "reads"
    WRITE = "writes"
    ATOMIC = "atomically updates"
    FREE = "frees"

    def conflicts_with(self, other: Access) -> bool:
        """Whether two accesses of one byte must not happen at the same time."""
        return self is not other or self in (Access.WRITE, Access.FREE)


class ParallelLoop:
    """The accesses that the iterations of one loop have made to memory that they share."""

    def __init__(self, first_private_address: int) -> None:
        self.first_private_address = first_private_address
        """Memory from here on was allocated by one of the iterations."""
        self.iteration = 0
        self.copies: dict[Allocation, CopiedBytes] = {}
        """What this iteration has copied from shared memory into each allocation of its own."""
        self._first: dict[Allocation, dict[Access, Array]] = {}
        """For each byte and kind of access, the first iteration that made it."""

    def advance(self) -> None:
        """Goes on to the next iteration."""
        self.iteration += 1
        self.copies.clear()

    def synchronize(self) -> None:
        """Orders all accesses so far before those that follow, as taking a lock does."""
        self._first.clear()

    def accesses(self) -> Iterator[tuple[Allocation, Access, Array]]:
        """The bytes of shared memory that were accessed, in each way."""
        for allocation, accesses in self._first.items():
            for access, first in accesses.items():
                yield allocation, access, np.flatnonzero(first != _NEVER)

    def record(self, allocation: Allocation, positions: Array, access: Access) -> None:
        """Notes an access to some bytes of shared memory, and raises a fault if it is a race."""
        accesses, now = self._first.setdefault(allocation, {}), self.iteration
        for earlier, first in accesses.items():
            if access.conflicts_with(earlier):
                other = int(first[positions].min(initial=now))
                if other < now:
                    raise allocation.fault(FaultKind.RACE, _describe(other, earlier, now, access))
        if access not in accesses:
            accesses[access] = np.full(allocation.size, _NEVER, np.int32)
        first = accesses[access]
        first[positions] = np.minimum(first[positions], now)


class CopiedBytes:
    """For each byte of an allocation, the byte of shared memory that it is a copy of."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._origins: dict[Allocation, Array] = {}

    def add(self, positions: Array, source: Allocation, source_positions: Array) -> None:
        """Notes a copy."""
        if source not in self._origins:
            self._origins[source] = np.full(self._size, _NOT_COPIED)
        self._origins[source][positions] = source_positions

    def remove(self, positions: Array) -> None:
        """Notes that some bytes are overwritten."""
        for origins in self._origins.values():
            origins[positions] = _NOT_COPIED

    def sources(self, positions: Array) -> Iterator[tuple[Allocation, Array]]:
        """The shared bytes that reading these bytes reads."""
        for source, origins in self._origins.items():
            found = origins[positions]
            yield source, found[found != _NOT_COPIED]


def _describe(first: int, earlier: Access, second: int, later: Access) -> str:
    if earlier is later:
        return f"iterations {first} and {second} of a parallel loop write one element"
    return (
        f"iteration {second} of a parallel loop {later.value} an element"
        f" that iteration {first} {earlier.value}"
    )


class PendingAccess:
    """An access by an asynchronous op that nobody has waited for yet."""

    def __init__(self, size: int, positions: Array, access: Access, origin: Origin) -> None:
        self.access, self.origin = access, origin
        self._covers = np.zeros(size, bool)
        self._covers[positions] = True

    def races_with(self, positions: Array, access: Access) -> bool:
        """Whether another access to some bytes of the same allocation must wait for this one."""
        return access.conflicts_with(self.access) and bool(self._covers[positions].any())
