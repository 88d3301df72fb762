"""Running DMA transfers.

The elements are copied at the start. No program can tell, since until the wait it is a data race
to read the target, or to write or free the source, the target or the tag.
"""

from collections import deque
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from conversion import IntegerAttr, Op, Value
from conversion.interpret import (
    Access,
    Array,
    Buffer,
    Fault,
    FaultKind,
    Interpreter,
    PendingAccess,
    check_in_bounds,
)


class Place(NamedTuple):
    """One element of a memref."""

    memref: Value
    indices: Sequence[Array]

    @property
    def memory_space(self) -> int:
        """The number of the memref's memory space; 0 if it has none."""
        space = getattr(self.memref.type, "memory_space", None)
        return space.value if isinstance(space, IntegerAttr) else 0

    def chunks(self, run: Interpreter, count: int, size: int, stride: int) -> Buffer:
        """`count` runs of `size` elements that follow each other in memory, starting here."""
        buffer = run.buffer(self.memref)
        if not count * size:
            return buffer.view([count, size], None, buffer.offset)
        indices = map(int, check_in_bounds(buffer.shape, self.indices))
        offset = buffer.offset + sum(map(mul, indices, buffer.strides))
        chunks = buffer.view([count, size], [stride, 1], offset)
        inner, outer = chunks.byte_range, buffer.byte_range
        if inner.start < outer.start or inner.stop > outer.stop:
            problem = f"a transfer of {count * size} elements leaves the sizes {list(buffer.shape)}"
            raise Fault(FaultKind.OUT_OF_BOUNDS, problem)
        return chunks

    def element(self, run: Interpreter) -> Buffer:
        """A view of this element alone."""
        return self.chunks(run, 1, 1, 1)


class _Transfer(NamedTuple):
    length: int
    accesses: list[tuple[Buffer, PendingAccess]]


def _pending_on(tag: Buffer, run: Interpreter) -> deque[_Transfer]:
    """The transfers that were started with a tag element, oldest first."""
    return run.kept((_Transfer, tag.allocation, tag.byte_range), deque)


def start_transfer(
    op: Op,
    run: Interpreter,
    source: Place,
    target: Place,
    tag: Place,
    length: int,
    striding: Sequence[int],
) -> None:
    """Starts to copy `length` elements. `striding` is empty, or a stride and a chunk's length.

    The stride applies in the memory space with the lower number; between equals, to the source.
    """
    stride, size = striding or (1, 1)
    if size <= 0 or length % size:
        raise Fault(FaultKind.SHAPE, f"{length} elements cannot be moved in chunks of {size}")
    strided = target if target.memory_space < source.memory_space else source
    read, written = (
        place.chunks(run, length // size, size, stride if place is strided else size)
        for place in (source, target)
    )
    written.copy_from(read)
    signal = tag.element(run)
    uses = (read, Access.READ), (written, Access.WRITE), (signal, Access.READ)
    accesses = [(buffer, buffer.begin_access(access, op.origin)) for buffer, access in uses]
    _pending_on(signal, run).append(_Transfer(length, accesses))


def wait_for_transfers(run: Interpreter, tag: Place, length: int) -> None:
    """Ends the oldest transfer with that tag, and further ones until `length` elements arrived."""
    signal = tag.element(run)
    signal.allocation.check_live("waited on")
    pending = _pending_on(signal, run)
    while True:
        if not pending:
            raise Fault(FaultKind.ASSERTION, "the op waits for a transfer that was never started")
        transfer = pending.popleft()
        for buffer, access in transfer.accesses:
            buffer.end_access(access)
        length -= transfer.length
        if length <= 0:
            return
