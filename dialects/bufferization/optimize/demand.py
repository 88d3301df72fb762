"""Memory pressure: how much heap each block of a function needs, step by step.

A *step* is an op at which a buffer's live range starts, or which allocates inside itself, as a call
or a loop may. A buffer is live from its first use to its last, and so covers a range of steps.
Dynamic sizes are estimated in two *scenarios*, with small and with large values (see `sizes`).

A branch may not be taken, and a callee may be unknown, so a peak has a lower bound, `certain`, and
an upper bound, `possible`. An idle buffer may stay allocated only if it and the upper bound of that
step fit within the lower bound of the whole block.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from operator import sub
from typing import NamedTuple

from conversion import (
    BarrierLike,
    Block,
    CallLike,
    ChoiceLike,
    LoopLike,
    MemRefType,
    Op,
    SelectLike,
    Terminator,
    Value,
    expect,
)
from conversion.analysis import BufferUses, ProgramOrder, is_allocation, is_buffer
from conversion.support import Memoizing, memoized
from dialects.bufferization.optimize.allocations import may_be_thread_shared
from dialects.bufferization.optimize.sizes import NO_BYTES, Bytes, Extent, Extents
from dialects.memref.ops import AllocOp

_UNBOUNDED: Bytes = (1 << 62,) * len(NO_BYTES)


class Peak(NamedTuple):
    """The most bytes that are in use at once."""

    certain: Bytes = NO_BYTES
    possible: Bytes = NO_BYTES

    def without(self, temporaries: Sequence[Temporary]) -> Peak:
        """The peak after these, which are live at it, have moved to an outer block or a caller."""
        return Peak(
            bytes_without(self.certain, temporaries), bytes_without(self.possible, temporaries)
        )


class Temporary:
    """A buffer that an op of the block allocates, or gets from a callee or a region."""

    __slots__ = ("buffer", "bytes", "extent", "first", "first_user", "is_local", "last")

    def __init__(
        self,
        buffer: Value[MemRefType],
        extent: Extent,
        first_user: Op,
        first: int,
        last: int,
        is_local: bool,
    ) -> None:
        self.buffer, self.extent, self.bytes = buffer, extent, extent.bytes(buffer.type.element)
        self.first_user = first_user
        """The op of the block before which it must exist."""
        self.first, self.last = first, last
        """Its live range, in positions of the `ProgramOrder`."""
        self.is_local = is_local

    def with_live_range(self, first: int, last: int) -> Temporary:
        """The same buffer with another live range."""
        return Temporary(self.buffer, self.extent, self.first_user, first, last, self.is_local)

    @property
    def alloc(self) -> AllocOp:
        """Its `memref.alloc`. Only for a temporary that is the result of one."""
        op = self.buffer.owner
        assert isinstance(op, AllocOp)
        return op


class BlockDemand(Memoizing):
    """The temporaries of one block. `inner` has the peak of each call or op with regions."""

    def __init__(
        self, temporaries: list[Temporary], inner: dict[Op, Peak], order: ProgramOrder
    ) -> None:
        self.temporaries, self.inner, self.order = temporaries, inner, order
        self.steps = sorted({*(t.first for t in temporaries), *map(order.start.__getitem__, inner)})
        sizes = (*(t.bytes for t in temporaries), *(peak.possible for peak in inner.values()))
        self.scenarios = range(len(NO_BYTES) if any(size[0] != size[-1] for size in sizes) else 1)
        """The indices into `Bytes` to consider: only the first, if all sizes are static."""
        self.live = [self.profile(temporaries, scenario) for scenario in self.scenarios]
        """For each scenario and step, the bytes of the live temporaries."""

    def step_at(self, position: int) -> int:
        """The last step that starts no later than a position."""
        return bisect_right(self.steps, position) - 1

    def profile(self, temporaries: Iterable[Temporary], scenario: int) -> list[int]:
        """For each step, the bytes of those of `temporaries` that are live."""
        steps, changes = self.steps, [0] * (len(self.steps) + 1)
        for temporary in temporaries:
            size = temporary.bytes[scenario]
            changes[bisect_right(steps, temporary.first) - 1] += size
            changes[bisect_right(steps, temporary.last)] -= size
        return list(accumulate(changes[:-1]))

    def needed(self, scenario: int, is_certain: bool = False) -> list[int]:
        """For each step, the live bytes plus the peak inside the step's op."""
        totals = list(self.live[scenario if scenario in self.scenarios else 0])
        for op, peak in self.inner.items():
            totals[self.step_at(self.order.start[op])] += (
                peak.certain if is_certain else peak.possible
            )[scenario]
        return totals

    def budget_inside(self, op: Op, limit: Bytes) -> Bytes:
        """The bytes left for one of the `inner` ops, if the whole block may use `limit`."""
        step, last = self.step_at(self.order.start[op]), self.scenarios[-1]
        return tuple(max(size - self.live[min(s, last)][step], 0) for s, size in enumerate(limit))

    @memoized
    def peak(self) -> Peak:
        """The peak of the whole block."""
        certain, possible = (
            tuple(
                max(self.needed(scenario, is_certain), default=0)
                for scenario in range(len(NO_BYTES))
            )
            for is_certain in (True, False)
        )
        return Peak(certain, possible)


class MemoryDemand(Memoizing):
    """The demand of each block of one function that allocates. `callees` has callees' peaks."""

    def __init__(self, uses: BufferUses, callees: Mapping[Op, Peak]) -> None:
        self.uses, self.order, self._callees = uses, uses.order, callees
        self.extents = Extents()
        self.blocks: dict[Block, BlockDemand] = {}
        """Inner blocks come before those around them."""
        self.peak = self._peak_inside(self.order.root)

    def _peak_inside(self, op: Op) -> Peak:
        blocks = [block for region in op.regions for block in region.blocks]
        peaks = [self._add_block(block) for block in blocks]
        if not peaks:
            return Peak()
        is_certain = not isinstance(op, ChoiceLike) and len(blocks) == len(op.regions)
        certain, possible = (
            tuple(map(max, zip(*sizes, strict=True))) for sizes in zip(*peaks, strict=True)
        )
        return Peak(certain if is_certain else NO_BYTES, possible)

    def _add_block(self, block: Block) -> Peak:
        temporaries: list[Temporary] = []
        inner: dict[Op, Peak] = {}
        for op in block:
            if isinstance(op, AllocOp):
                temporaries.append(self._temporary(op.result, op))
            elif op in self.order.end or isinstance(op, CallLike):
                peak = self._peak_of_call(op) if isinstance(op, CallLike) else self._peak_inside(op)
                if peak.possible != NO_BYTES:
                    inner[op] = peak
                if op in inner or self._takes_over_buffers(op):
                    results = (r for r in op.results if isinstance(r.type, MemRefType))
                    temporaries += (self._temporary(expect(r, MemRefType), op) for r in results)
        if not temporaries and not inner:
            return Peak()
        demand = self.blocks[block] = BlockDemand(temporaries, inner, self.order)
        return demand.peak

    def _takes_over_buffers(self, op: Op) -> bool:
        carried = filter(is_buffer, op.initial_values if isinstance(op, LoopLike) else ())
        return any(is_allocation(self.uses.base(buffer)) for buffer in carried)

    def _peak_of_call(self, call: CallLike) -> Peak:
        callee = self.uses.callees.calls.callee(call)
        return (
            self._callees.get(callee, Peak(NO_BYTES, _UNBOUNDED))
            if callee
            else Peak(NO_BYTES, _UNBOUNDED)
        )

    def _temporary(self, buffer: Value[MemRefType], op: Op) -> Temporary:
        order, found, block = self.order, self.uses.of(buffer), op.block
        first_user = op
        if isinstance(op, AllocOp) and buffer.users:
            first_user = min(buffer.users, key=order.start.__getitem__).ancestor_in(block) or op
        last = max(self.uses.live_range(buffer)[1], order.finish(first_user))
        if found.captures or any(
            isinstance(escape, SelectLike | Terminator) for escape in found.escapes
        ):
            last = max(last, order.finish(block.terminator))
        if isinstance(op, AllocOp) and may_be_thread_shared(op):
            last = self._barrier_after(last, block)
        extent = self.extents.of(buffer)
        # Until a call or a loop has finished, its results are counted in its inner peak.
        first = order.start[first_user] if isinstance(op, AllocOp) else order.finish(op) + 1
        return Temporary(buffer, extent, first_user, first, last, found.is_local)

    def _barrier_after(self, position: int, block: Block) -> int:
        """The next barrier or the end of the block: until then, other threads may use a buffer."""
        barriers = self._barriers.get(block, [])
        index = bisect_right(barriers, position)
        return (
            barriers[index]
            if index < len(barriers)
            else max(position, self.order.finish(block.terminator))
        )

    @memoized
    def _barriers(self) -> dict[Block, list[int]]:
        barriers: dict[Block, list[int]] = {}
        for op, position in self.order.start.items():
            if isinstance(op, BarrierLike):
                barriers.setdefault(op.block, []).append(position)
        return barriers


def bytes_without(size: Bytes, temporaries: Iterable[Temporary]) -> Bytes:
    """`size` minus the bytes of the temporaries, and at least 0."""
    for temporary in temporaries:
        size = tuple(map(sub, size, temporary.bytes))
    return tuple(max(each, 0) for each in size)
