"""Assigns the buffers of one block to *slots*: allocations that several buffers use in sequence.

This is a linear scan, run backward: a returned buffer cannot be larger than its type says, so it
must get its slot before the temporaries that precede it. Each buffer takes an idle slot, which may
have to grow, or else a new one. An idle slot is evicted at the first step where keeping it
allocated would raise the peak.

Invariant: the buffers of one slot have disjoint live ranges, so no op sees two of them. All but the
last are local, and all have the same `reuse_class`. If other threads see them, a barrier separates
any two.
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
"""A buffer does not reuse a slot that is more than this many times its size."""

_LONGEST_SEARCH = 256
"""The most steps over which the slack is checked, when a slot and a buffer differ in size."""


def reuse_class(op: AllocOp, extent: Extent) -> object:
    """A key that is equal for buffers whose sizes can be compared, and that may share memory."""
    type_ = op.result.type
    if not has_plain_layout(type_) or len(op.attributes.keys() - op.declaration.inherent):
        return type_, op.attributes, *map(index_key, op.operands)
    return type_.element, type_.memory_space, extent.symbols


class Slot:
    """Buffers that share one allocation."""

    __slots__ = ("bytes", "capacity", "is_local", "members", "reuse_class")

    def __init__(self, reuse_class: object, last: Temporary) -> None:
        self.reuse_class, self.is_local = reuse_class, last.is_local
        self.capacity, self.bytes = last.extent.coefficient, last.bytes
        self.members = [last]
        """In reverse program order."""

    @property
    def earliest(self) -> Temporary:
        """The buffer that uses the slot first."""
        return self.members[-1]

    def add(self, earlier: Temporary) -> None:
        """Adds a buffer that dies before all the present members are first used."""
        self.members.append(earlier)
        if earlier.extent.coefficient > self.capacity:
            self.capacity, self.bytes = earlier.extent.coefficient, earlier.bytes


def fewest_slots(demand: BlockDemand, classes: Mapping[Temporary, object]) -> list[Slot]:
    """As few slots as possible, for a loop body out of which all of them will be hoisted."""
    return _LinearScan(demand, classes, ()).run()


def slots_within_peak(demand: BlockDemand, classes: Mapping[Temporary, object]) -> list[Slot]:
    """Slots that do not raise the block's peak, if each lives from its first use to its last."""
    slacks = [
        _Slack(scenario, [demand.peak.certain[scenario] - n for n in demand.needed(scenario)])
        for scenario in demand.scenarios
    ]
    return _LinearScan(demand, classes, slacks).run()


def peak_with_slots(
    slots: Sequence[Slot], hoisted: Collection[Slot], demand: BlockDemand, scenario: int
) -> int:
    """The peak of the block with these slots, of which the `hoisted` are live at every step."""
    pooled = demand.profile((member for slot in slots for member in slot.members), scenario)
    changes = [0] * (len(demand.steps) + 1)
    for slot in slots:
        first, end = demand.step_at(slot.earliest.first), demand.step_at(slot.members[0].last) + 1
        changes[0 if slot in hoisted else first] += slot.bytes[scenario]
        changes[-1 if slot in hoisted else end] -= slot.bytes[scenario]
    rows = zip(demand.needed(scenario), pooled, accumulate(changes), strict=False)
    return max(needed - own + held for needed, own, held in rows)


class _Slack:
    """How far each step is below the peak in one scenario, and how much of that slots use up."""

    def __init__(self, scenario: int, spare: list[int]) -> None:
        self.scenario, self.spare = scenario, spare
        """Bytes per step. For a step that the scan has passed, what the slots have left of them."""
        self.idle = self.wasted = 0
        """At the current step, the bytes of idle slots, and the unused bytes of occupied ones."""


class _LinearScan:
    """The backward linear scan. With no `slacks`, it ignores the peak."""

    def __init__(
        self, demand: BlockDemand, classes: Mapping[Temporary, object], slacks: Sequence[_Slack]
    ) -> None:
        self.demand, self.classes, self.slacks = demand, classes, slacks
        self._slots: list[Slot] = []
        self._idle: list[Slot] = []
        self._unassigned = Counter((key, each.extent.coefficient) for each, key in classes.items())

    def run(self) -> list[Slot]:
        demand = self.demand
        ending: dict[int, list[Temporary]] = {}
        for temporary in self.classes:
            ending.setdefault(demand.step_at(temporary.last), []).append(temporary)
        starting: dict[int, list[Slot]] = {}
        for step in reversed(range(len(demand.steps))):
            for temporary in sorted(ending.get(step, ()), key=lambda each: -each.bytes[-1]):
                first = demand.step_at(temporary.first)
                starting.setdefault(first, []).append(self._assign(temporary, first, step))
            while self._idle and self._must_evict(step):
                self._remove_idle(max(self._idle, key=self._eviction_priority))
            for slack in self.slacks:
                slack.spare[step] -= slack.idle + slack.wasted
            for slot in starting.pop(step, ()):
                self._add_idle(slot)
        return self._slots

    def _must_evict(self, step: int) -> bool:
        raises_peak = any(slack.idle + slack.wasted > slack.spare[step] for slack in self.slacks)
        return raises_peak or len(self._idle) > _MOST_IDLE

    def _eviction_priority(self, slot: Slot) -> tuple[bool, int]:
        """Slots that no remaining buffer fits exactly are evicted first, and then the largest."""
        return not self._unassigned[slot.reuse_class, slot.capacity], slot.bytes[-1]

    def _assign(self, temporary: Temporary, first: int, last: int) -> Slot:
        key = self.classes[temporary]
        self._unassigned[key, temporary.extent.coefficient] -= 1
        compatible = [
            slot for slot in reversed(self._idle) if slot.reuse_class == key and temporary.is_local
        ]
        slot = self._best_fit(compatible, temporary, first, last) or self._best_to_grow(
            compatible, temporary, last
        )
        if slot is None:
            self._slots.append(slot := Slot(key, temporary))
            return slot
        self._remove_idle(slot)
        slot.add(temporary)
        for slack in self.slacks:
            slack.wasted += slot.bytes[slack.scenario] - temporary.bytes[slack.scenario]
        return slot

    def _best_fit(
        self, idle: Sequence[Slot], temporary: Temporary, first: int, last: int
    ) -> Slot | None:
        """The smallest slot that is large enough, unless its unused bytes would raise the peak."""
        needed = temporary.extent.coefficient
        best = min((slot for slot in idle if slot.capacity >= needed), key=_capacity, default=None)
        if best is None or best.capacity == needed or not self.slacks:
            return best
        if best.capacity > _MOST_WASTE * needed or last - first > _LONGEST_SEARCH:
            return None
        for slack in self.slacks:
            waste = best.bytes[slack.scenario] - temporary.bytes[slack.scenario]
            if slack.wasted + waste > min(slack.spare[first : last + 1]):
                return None
        return best

    def _best_to_grow(self, idle: Sequence[Slot], temporary: Temporary, last: int) -> Slot | None:
        """The largest slot that is too small, unless growing it would raise the peak later on."""
        needed = temporary.extent.coefficient
        smaller = (slot for slot in idle if slot.capacity < needed and slot.is_local)
        best = max(smaller, key=_capacity, default=None)
        if best is None or not self.slacks:
            return best
        later = slice(last + 1, self.demand.step_at(best.members[0].last) + 1)
        if (
            later.stop - later.start > _LONGEST_SEARCH
            or self._unassigned[best.reuse_class, best.capacity]
        ):
            return None
        growths = [temporary.bytes[s.scenario] - best.bytes[s.scenario] for s in self.slacks]
        pairs = list(zip(self.slacks, growths, strict=True))
        if any(growth > min(slack.spare[later]) for slack, growth in pairs):
            return None
        for slack, growth in pairs:
            slack.spare[later] = [spare - growth for spare in slack.spare[later]]
        return best

    def _remove_idle(self, slot: Slot) -> None:
        self._idle.remove(slot)
        for slack in self.slacks:
            slack.idle -= slot.bytes[slack.scenario]

    def _add_idle(self, slot: Slot) -> None:
        self._idle.append(slot)
        for slack in self.slacks:
            slack.idle += slot.bytes[slack.scenario]
            slack.wasted -= slot.bytes[slack.scenario] - slot.earliest.bytes[slack.scenario]


def _capacity(slot: Slot) -> int:
    return slot.capacity


def merge_allocations(slot: Slot, build: BufferBuilder, rewriter: Rewriter) -> AllocOp:
    """Replaces the allocations of a slot's buffers by one, at the place of the earliest."""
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
