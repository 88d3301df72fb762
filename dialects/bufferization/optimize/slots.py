"""Assigns the buffers of one block to *slots*: allocations in which they take turns.

The block is swept from its end to its start, so that a result, which cannot be larger than its type
says, is met before the temporaries that may use it first. A buffer takes an idle slot, which may
have to grow, or else a new one. An idle slot is given up at the first step with no room for it.

What must hold of the buffers of one slot: their live ranges are apart, so that no op sees two of
them; all but the last are local; and they are of one kind (see `kind_of`). If other threads see
them, a barrier lies between any two.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from itertools import accumulate
from math import gcd

from conversion import Rewriter
from dialects.arith.ops import DivUIOp
from dialects.bufferization.interface.builder.buffers import BufferBuilder
from dialects.bufferization.optimize.allocations import has_plain_layout
from dialects.bufferization.optimize.demand import BlockDemand, Temporary
from dialects.bufferization.optimize.sizes import Extent
from dialects.memref.indices import have_same_sizes, index_key
from dialects.memref.ops import AllocOp

_MOST_IDLE = 64
_MOST_WASTE = 8
"""A buffer takes no slot that is more than so many times as large."""

_LONGEST_SEARCH = 256
"""A slot is never larger than its buffer for more steps than this."""


def kind_of(op: AllocOp, extent: Extent) -> object:
    """A key that is equal for buffers whose sizes can be compared, and that may share memory."""
    type_ = op.result.type
    if not has_plain_layout(type_) or len(op.attributes.keys() - op.declaration.inherent):
        return type_, op.attributes, *map(index_key, op.operands)
    return type_.element, type_.memory_space, extent.symbols


class Slot:
    """Buffers that share one allocation."""

    __slots__ = ("bytes", "capacity", "is_local", "kind", "members")

    def __init__(self, kind: object, last: Temporary) -> None:
        self.kind, self.is_local = kind, last.is_local
        self.capacity, self.bytes = last.extent.coefficient, last.bytes
        self.members = [last]
        """Last first."""

    @property
    def earliest(self) -> Temporary:
        """The buffer that has the first turn."""
        return self.members[-1]

    def add(self, earlier: Temporary) -> None:
        """Gives a buffer the turn before all others."""
        self.members.append(earlier)
        if earlier.extent.coefficient > self.capacity:
            self.capacity, self.bytes = earlier.extent.coefficient, earlier.bytes


def fewest_slots(demand: BlockDemand, kinds: Mapping[Temporary, object]) -> list[Slot]:
    """The slots for a block throughout which all of them will be held."""
    return _Sweep(demand, kinds, ()).run()


def slots_within_peak(demand: BlockDemand, kinds: Mapping[Temporary, object]) -> list[Slot]:
    """Slots that keep the block's peak, if each is held from its first use to its last."""
    rooms = [
        _Room(scenario, [demand.peak.certain[scenario] - n for n in demand.needed(scenario)])
        for scenario in demand.scenarios
    ]
    return _Sweep(demand, kinds, rooms).run()


def held_bytes(
    slots: Sequence[Slot], throughout: Collection[Slot], demand: BlockDemand, scenario: int
) -> int:
    """The peak of the block, if some of the slots are held throughout it."""
    pooled = demand.profile((member for slot in slots for member in slot.members), scenario)
    changes = [0] * (len(demand.steps) + 1)
    for slot in slots:
        first, end = demand.step_at(slot.earliest.first), demand.step_at(slot.members[0].last) + 1
        changes[0 if slot in throughout else first] += slot.bytes[scenario]
        changes[-1 if slot in throughout else end] -= slot.bytes[scenario]
    rows = zip(demand.needed(scenario), pooled, accumulate(changes), strict=False)
    return max(needed - own + held for needed, own, held in rows)


class _Room:
    """The bytes that each step has to spare in one scenario, and how many are spent."""

    def __init__(self, scenario: int, spare: list[int]) -> None:
        self.scenario, self.spare = scenario, spare
        """For the steps that the sweep has passed, `spare` is what they have left."""
        self.idle = self.wasted = 0
        """At the current step: the idle slots, and the unused ends of the others."""


class _Sweep:
    """Without `rooms`, memory is no concern."""

    def __init__(
        self, demand: BlockDemand, kinds: Mapping[Temporary, object], rooms: Sequence[_Room]
    ) -> None:
        self.demand, self.kinds, self.rooms = demand, kinds, rooms
        self._slots: list[Slot] = []
        self._idle: list[Slot] = []
        self._to_come = Counter((kind, each.extent.coefficient) for each, kind in kinds.items())

    def run(self) -> list[Slot]:
        demand = self.demand
        ending: dict[int, list[Temporary]] = {}
        for temporary in self.kinds:
            ending.setdefault(demand.step_at(temporary.last), []).append(temporary)
        starting: dict[int, list[Slot]] = {}
        for step in reversed(range(len(demand.steps))):
            for temporary in sorted(ending.get(step, ()), key=lambda each: -each.bytes[-1]):
                first = demand.step_at(temporary.first)
                starting.setdefault(first, []).append(self._take(temporary, first, step))
            while self._idle and self._is_overfull(step):
                self._wake(max(self._idle, key=self._uselessness))
            for room in self.rooms:
                room.spare[step] -= room.idle + room.wasted
            for slot in starting.pop(step, ()):
                self._rest(slot)
        return self._slots

    def _is_overfull(self, step: int) -> bool:
        is_tight = any(room.idle + room.wasted > room.spare[step] for room in self.rooms)
        return is_tight or len(self._idle) > _MOST_IDLE

    def _uselessness(self, slot: Slot) -> tuple[bool, int]:
        return not self._to_come[slot.kind, slot.capacity], slot.bytes[-1]

    def _take(self, temporary: Temporary, first: int, last: int) -> Slot:
        kind = self.kinds[temporary]
        self._to_come[kind, temporary.extent.coefficient] -= 1
        alike = [slot for slot in reversed(self._idle) if slot.kind == kind and temporary.is_local]
        slot = self._fitting(alike, temporary, first, last) or self._grown(alike, temporary, last)
        if slot is None:
            self._slots.append(slot := Slot(kind, temporary))
            return slot
        self._wake(slot)
        slot.add(temporary)
        for room in self.rooms:
            room.wasted += slot.bytes[room.scenario] - temporary.bytes[room.scenario]
        return slot

    def _fitting(
        self, idle: Sequence[Slot], temporary: Temporary, first: int, last: int
    ) -> Slot | None:
        """The smallest slot that is large enough, if there is room for its unused end."""
        needed = temporary.extent.coefficient
        best = min((slot for slot in idle if slot.capacity >= needed), key=_capacity, default=None)
        if best is None or best.capacity == needed or not self.rooms:
            return best
        if best.capacity > _MOST_WASTE * needed or last - first > _LONGEST_SEARCH:
            return None
        for room in self.rooms:
            waste = best.bytes[room.scenario] - temporary.bytes[room.scenario]
            if room.wasted + waste > min(room.spare[first : last + 1]):
                return None
        return best

    def _grown(self, idle: Sequence[Slot], temporary: Temporary, last: int) -> Slot | None:
        """The largest slot that is too small, if its later steps have room for it to grow."""
        needed = temporary.extent.coefficient
        smaller = (slot for slot in idle if slot.capacity < needed and slot.is_local)
        best = max(smaller, key=_capacity, default=None)
        if best is None or not self.rooms:
            return best
        later = slice(last + 1, self.demand.step_at(best.members[0].last) + 1)
        if later.stop - later.start > _LONGEST_SEARCH or self._to_come[best.kind, best.capacity]:
            return None
        growths = [temporary.bytes[r.scenario] - best.bytes[r.scenario] for r in self.rooms]
        pairs = list(zip(self.rooms, growths, strict=True))
        if any(growth > min(room.spare[later]) for room, growth in pairs):
            return None
        for room, growth in pairs:
            room.spare[later] = [spare - growth for spare in room.spare[later]]
        return best

    def _wake(self, slot: Slot) -> None:
        self._idle.remove(slot)
        for room in self.rooms:
            room.idle -= slot.bytes[room.scenario]

    def _rest(self, slot: Slot) -> None:
        self._idle.append(slot)
        for room in self.rooms:
            room.idle += slot.bytes[room.scenario]
            room.wasted -= slot.bytes[room.scenario] - slot.earliest.bytes[room.scenario]


def _capacity(slot: Slot) -> int:
    return slot.capacity


def merge_allocations(slot: Slot, build: BufferBuilder, rewriter: Rewriter) -> AllocOp:
    """Makes one allocation of a slot, where that of its earliest buffer stands."""
    base = _allocate(slot, build, rewriter)
    for member in slot.members:
        op = member.alloc
        if op is base:
            continue
        rewriter.at(op).before(member.first_user)
        is_whole = (
            op.result.type is base.result.type
            and member.extent.coefficient == slot.capacity
            and (len(op.dynamic_sizes) <= 1 or have_same_sizes(op.result, base.result))
        )
        if is_whole:
            rewriter.replace_op(op, base)
        else:
            rewriter.replace_op(
                op, [build.reinterpret(base.result, op.result.type, op.dynamic_sizes)]
            )
    return base


def _allocate(slot: Slot, build: BufferBuilder, rewriter: Rewriter) -> AllocOp:
    first = slot.earliest.alloc
    if len(slot.members) == 1:
        return first
    largest = next(each for each in slot.members if each.extent.coefficient == slot.capacity)
    alignment = max(member.alloc.alignment or 0 for member in slot.members) or None
    own, type_ = slot.earliest.extent.coefficient, largest.buffer.type
    if own == slot.capacity and (first.dynamic_sizes or type_ is first.result.type):
        if first.alignment != alignment:
            rewriter.modify(first, alignment=alignment)
        return first
    rewriter.at(largest.alloc).before(first)
    if not largest.extent.symbols and type_.count is not None:
        return rewriter.insert(AllocOp(type_, alignment))
    # Only the first buffer's sizes are known here, and the capacity is a fixed multiple of those.
    common = gcd(own, slot.capacity)
    count = reduce(build.multiply, [1, *build.sizes(first.result), slot.capacity // common])
    count = count if own == common else build.binary(DivUIOp, count, own // common)
    return rewriter.insert(AllocOp(type_.replace(shape=(None,)), alignment, [build.value(count)]))
