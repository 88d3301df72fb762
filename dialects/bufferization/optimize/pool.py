"""Lets buffers take turns in a few separate allocations, without raising the peak.

Each block is swept from its end to its start, so that a result, which cannot be larger than its
type says, is met before the temporaries that may use it first. A buffer takes an idle *slot* that
is large enough, or else a new one. An idle slot is given up at the first step with no room for it.
The slots of a loop's body move before the loop, as far as there is room for them throughout.

What must hold of the buffers of one slot: their live ranges are apart, so that no op sees two of
them; all but the last are local; they have one element type and memory space, and a row-major
layout or the very same type. If other threads see them, a barrier lies between any two.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from itertools import accumulate
from math import gcd

from conversion import Block, ChoiceLike, Dominance, FunctionLike, LoopLike, Op, Rewriter
from conversion.analysis import BufferUses, runs_concurrently
from dialects.arith.ops import DivUIOp
from dialects.bufferization.attributes import is_marked_manual
from dialects.bufferization.interface.builder.buffers import BufferBuilder
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.optimize.allocations import may_be_thread_shared
from dialects.bufferization.optimize.arenas import pack_block
from dialects.bufferization.optimize.demand import BlockDemand, MemoryDemand, Peak, Temporary, less
from dialects.bufferization.optimize.hoisting import can_leave, move_out
from dialects.bufferization.optimize.packing import can_be_packed, take_from_callers
from dialects.bufferization.optimize.sizes import NEGLIGIBLE, NO_BYTES, Bytes, Extent
from dialects.memref.indices import have_same_sizes, index_key
from dialects.memref.ops import AllocOp
from dialects.memref.view_types import is_row_major

_MOST_IDLE = 64
_MOST_WASTE = 8
"""A buffer takes no slot that is more than so many times as large."""

_LONGEST_SEARCH = 256
"""A buffer that lives for more steps than this takes only a slot of its own size."""


class _Slot:
    __slots__ = ("bytes", "capacity", "is_local", "kind", "members")

    def __init__(self, kind: object, last: Temporary) -> None:
        self.kind, self.is_local = kind, last.is_local
        self.capacity, self.bytes = last.extent.coefficient, last.bytes
        self.members = [last]
        """Last first."""

    def add(self, earlier: Temporary) -> None:
        self.members.append(earlier)
        if earlier.extent.coefficient > self.capacity:
            self.capacity, self.bytes = earlier.extent.coefficient, earlier.bytes


class _Room:
    """The bytes that each step has to spare in one scenario, and how many are spent."""

    def __init__(self, scenario: int, spare: list[int]) -> None:
        self.scenario, self.spare = scenario, spare
        self.idle = self.wasted = 0


class _Sweep:
    """Assigns the buffers of one block. Without `rooms`, all slots are held throughout."""

    def __init__(
        self, demand: BlockDemand, kinds: Mapping[Temporary, object], rooms: Sequence[_Room]
    ) -> None:
        self.demand, self.kinds, self.rooms = demand, kinds, rooms
        self.slots: list[_Slot] = []
        self._idle: list[_Slot] = []
        self._to_come = Counter((kind, each.extent.coefficient) for each, kind in kinds.items())
        ending: dict[int, list[Temporary]] = {}
        for temporary in kinds:
            ending.setdefault(demand.step_at(temporary.last), []).append(temporary)
        starting: dict[int, list[_Slot]] = {}
        for step in reversed(range(len(demand.steps))):
            for temporary in sorted(ending.get(step, ()), key=lambda each: -each.bytes[-1]):
                first = demand.step_at(temporary.first)
                starting.setdefault(first, []).append(self._take(temporary, first, step))
            while self._idle and self._is_overfull(step):
                self._wake(max(self._idle, key=self._uselessness))
            for slot in starting.pop(step, ()):
                self._rest(slot)

    def _is_overfull(self, step: int) -> bool:
        is_tight = any(room.idle + room.wasted > room.spare[step] for room in self.rooms)
        return is_tight or len(self._idle) > _MOST_IDLE

    def _uselessness(self, slot: _Slot) -> tuple[bool, int]:
        return not self._to_come[slot.kind, slot.capacity], slot.bytes[-1]

    def _take(self, temporary: Temporary, first: int, last: int) -> _Slot:
        kind = self.kinds[temporary]
        self._to_come[kind, temporary.extent.coefficient] -= 1
        slot = self._best_idle(temporary, kind, first, last) if temporary.is_local else None
        if slot is None:
            self.slots.append(slot := _Slot(kind, temporary))
            return slot
        self._wake(slot)
        slot.add(temporary)
        for room in self.rooms:
            room.wasted += slot.bytes[room.scenario] - temporary.bytes[room.scenario]
        return slot

    def _best_idle(self, temporary: Temporary, kind: object, first: int, last: int) -> _Slot | None:
        needed = temporary.extent.coefficient
        alike = [slot for slot in reversed(self._idle) if slot.kind == kind]
        best = min((slot for slot in alike if slot.capacity >= needed), key=_capacity, default=None)
        if not self.rooms:
            return best or max(
                (slot for slot in alike if slot.is_local), key=_capacity, default=None
            )
        if best is None or best.capacity == needed:
            return best
        if best.capacity > _MOST_WASTE * needed or last - first > _LONGEST_SEARCH:
            return None
        for room in self.rooms:
            waste = best.bytes[room.scenario] - temporary.bytes[room.scenario]
            if room.wasted + waste > min(room.spare[first : last + 1]):
                return None
        return best

    def _wake(self, slot: _Slot) -> None:
        self._idle.remove(slot)
        for room in self.rooms:
            room.idle -= slot.bytes[room.scenario]

    def _rest(self, slot: _Slot) -> None:
        self._idle.append(slot)
        for room in self.rooms:
            room.idle += slot.bytes[room.scenario]
            room.wasted -= slot.bytes[room.scenario] - slot.members[-1].bytes[room.scenario]


def _capacity(slot: _Slot) -> int:
    return slot.capacity


def pool_buffers(uses: BufferUses, peaks: dict[Op, Peak], arena_alignment: int = 0) -> None:
    """Pools the buffers of one function, and adds its peak to those of its callees in `peaks`.

    With an `arena_alignment`, they are packed first, and callers provide the arena if they can.
    """
    demand, function, calls = MemoryDemand(uses, peaks), uses.order.root, uses.callees.calls
    pool, peak = _Pool(demand, arena_alignment), demand.peak
    for block in (block for region in function.regions for block in region.blocks):
        pool.run(block, NO_BYTES, is_in_loop=False)
    if arena_alignment and isinstance(function, FunctionLike) and _may_take_arena(function, uses):
        for arena in pool.held_throughout(function.regions[0].entry):
            op = arena.alloc
            argument = take_from_callers(function, op.result.type, op.alignment, calls)
            Rewriter().replace_op(op, argument)
            peak = Peak(*(less(size, [arena]) for size in peak))
    if function not in calls.recursive:
        peaks[function] = peak


def _may_take_arena(function: FunctionLike, uses: BufferUses) -> bool:
    calls = uses.callees.calls
    is_fixed = function.is_public or function in calls.referenced or function in calls.recursive
    return bool(calls.calls[function]) and not is_fixed and uses.callees.returns_only_new(function)


class _Pool:
    def __init__(self, demand: MemoryDemand, arena_alignment: int) -> None:
        self.demand, self.order, self.arena_alignment = demand, demand.order, arena_alignment
        self.packed: dict[Block, BlockDemand] = {}
        self.rewriter, self.dominance = Rewriter(), Dominance()
        self.build = BufferBuilder(self.rewriter, BufferizationOptions())
        self.kinds: dict[Temporary, object] = {}
        """Equal for the temporaries that may share a slot."""
        for block in demand.blocks.values():
            for temporary in block.temporaries:
                if (kind := self._kind(temporary)) is not None:
                    self.kinds[temporary] = kind

    def _kind(self, temporary: Temporary) -> object:
        op = temporary.buffer.owner
        if (
            not isinstance(op, AllocOp)
            or is_marked_manual(op.result)
            or not temporary.extent.coefficient
        ):
            return None
        if (found := self.demand.uses.of(op.result)).frees or found.captures:
            return None
        return _kind_of(op, temporary.extent)

    def run(self, block: Block, budget: Bytes, is_in_loop: bool) -> list[Temporary]:
        """Pools `block`, which may hold `budget` bytes. Returns the slots that have left it."""
        demand = self.demand.blocks.get(block)
        if demand is None:
            return []
        limit = tuple(map(max, demand.peak.certain, budget))
        demand = self._with_hoisted(demand, limit, is_in_loop)
        if self.arena_alignment:
            demand = self.packed[block] = self._with_arenas(demand, limit)
        kinds = {each: self.kinds[each] for each in demand.temporaries if each in self.kinds}
        parent = block.parent_op
        may_leave = is_in_loop and parent is not None and not runs_concurrently(parent)
        may_leave = may_leave and block.parent is not None and len(block.parent.blocks) == 1
        slots = _Sweep(demand, kinds, ()).slots if may_leave else []
        leaving = self._leaving(slots, demand, budget)
        if not slots or len(leaving) < sum(slot.is_local for slot in slots):
            rooms = [
                _Room(s, [demand.peak.certain[s] - n for n in demand.needed(s)])
                for s in demand.scenarios
            ]
            slots = _Sweep(demand, kinds, rooms).slots
            leaving = self._leaving(slots, demand, budget) if may_leave else set()
        hoisted = [self._build(slot, parent if slot in leaving else None) for slot in slots]
        return [temporary for temporary in hoisted if temporary is not None]

    def _with_hoisted(self, demand: BlockDemand, limit: Bytes, is_in_loop: bool) -> BlockDemand:
        """Pools the inner blocks. What leaves them becomes a temporary of this one."""
        temporaries, inner = list(demand.temporaries), dict(demand.inner)
        for op, peak in demand.inner.items():
            step = demand.step_at(self.order.start[op])
            live = [profile[step] for profile in demand.live]
            budget = tuple(
                max(size - live[min(s, len(live) - 1)], 0) for s, size in enumerate(limit)
            )
            repeats = isinstance(op, LoopLike) or (is_in_loop and isinstance(op, ChoiceLike))
            for block in (block for region in op.regions for block in region.blocks):
                hoisted = self.run(block, budget, repeats)
                temporaries += hoisted
                budget, peak = less(budget, hoisted), Peak(*(less(size, hoisted) for size in peak))
            inner[op] = peak
        return (
            BlockDemand(temporaries, inner, self.order)
            if len(temporaries) > len(demand.temporaries)
            else demand
        )

    def _with_arenas(self, demand: BlockDemand, limit: Bytes) -> BlockDemand:
        temporaries = dict.fromkeys(demand.temporaries)
        candidates = [each for each in temporaries if each in self.kinds]
        for arena, members in pack_block(demand, candidates, limit, self.arena_alignment):
            for member in members:
                del temporaries[member]
            temporaries[arena] = None
            self.kinds[arena] = _kind_of(arena.alloc, arena.extent)
        return BlockDemand(list(temporaries), demand.inner, self.order)

    def held_throughout(self, block: Block) -> list[Temporary]:
        """The block's only packable buffer, if holding it all the time keeps the peak."""
        demand = self.packed.get(block)
        own = [each for each in demand.temporaries if each in self.kinds] if demand else []
        own = [each for each in own if each.is_local and can_be_packed(each.alloc)]
        if demand is None or len(own) != 1 or not own[0].alloc.is_live:
            return []
        slot = _Slot(None, own[0])
        fits = (
            max(_held([slot], [slot], demand, s)) <= demand.peak.certain[s]
            for s in demand.scenarios
        )
        return own if all(fits) else []

    def _leaving(self, slots: Sequence[_Slot], demand: BlockDemand, budget: Bytes) -> set[_Slot]:
        """The slots that can be held for the whole block within the budget."""
        movable = sorted(filter(self._can_leave, slots), key=lambda slot: slot.bytes[-1])
        tiny = sum(slot.bytes[-1] <= NEGLIGIBLE for slot in movable)
        allowance = sum(slot.bytes[-1] for slot in movable[:tiny])

        def overfills(count: int) -> bool:
            throughout = set(movable[:count])
            return any(
                max(_held(slots, throughout, demand, s)) > budget[s] + allowance
                for s in demand.scenarios
            )

        if len(movable) == tiny or not overfills(len(movable)):
            return set(movable)
        return set(
            movable[: tiny + bisect_left(range(tiny + 1, len(movable)), True, key=overfills)]
        )

    def _can_leave(self, slot: _Slot) -> bool:
        op = slot.members[-1].alloc
        parent = op.parent_op
        assert parent is not None
        return (
            slot.is_local and not may_be_thread_shared(op) and can_leave(op, parent, self.dominance)
        )

    def _build(self, slot: _Slot, leaves: Op | None) -> Temporary | None:
        """Makes one allocation of a slot. If that `leaves` an op, returns it as a temporary."""
        rewriter, earliest = self.rewriter, slot.members[-1]
        first = earliest.alloc
        if leaves is not None:
            move_out(first, leaves, rewriter, self.dominance)
        elif first.next is not earliest.first_user and first is not earliest.first_user:
            rewriter.before(earliest.first_user).move(first)
        base = self._allocate(slot, first)
        for member in slot.members:
            op = member.alloc
            if op is not base:
                rewriter.at(op).before(member.first_user)
                is_same = (
                    op.result.type is base.result.type
                    and member.extent.coefficient == slot.capacity
                    and (len(op.dynamic_sizes) <= 1 or have_same_sizes(op.result, base.result))
                )
                view = (
                    base.result
                    if is_same
                    else self.build.reinterpret(base.result, op.result.type, op.dynamic_sizes)
                )
                rewriter.replace_op(op, [view])
        if leaves is None:
            return None
        extent = self.demand.extents.of(base.result)  # it may be 0 now, if the loop does not run
        hoisted = Temporary(
            base.result, extent, leaves, self.order.start[leaves], self.order.finish(leaves), True
        )
        self.kinds[hoisted] = _kind_of(base, extent)
        return hoisted

    def _allocate(self, slot: _Slot, first: AllocOp) -> AllocOp:
        """The slot's allocation, where that of its `first` buffer stands."""
        if len(slot.members) == 1:
            return first
        largest = next(each for each in slot.members if each.extent.coefficient == slot.capacity)
        alignment = max(member.alloc.alignment or 0 for member in slot.members) or None
        own = slot.members[-1].extent.coefficient
        if own == slot.capacity and (
            first.dynamic_sizes or largest.buffer.type is first.result.type
        ):
            if first.alignment != alignment:
                self.rewriter.modify(first, alignment=alignment)
            return first
        build, type_ = self.build, largest.buffer.type
        self.rewriter.at(largest.alloc).before(first)
        if not largest.extent.symbols and type_.count is not None:
            return self.rewriter.insert(AllocOp(type_, alignment))
        count = reduce(build.multiply, [1, *build.sizes(first.result)])
        common = gcd(own, slot.capacity)
        count = build.multiply(count, slot.capacity // common)
        count = count if own == common else build.binary(DivUIOp, count, own // common)
        return self.rewriter.insert(
            AllocOp(type_.replace(shape=(None,)), alignment, [build.value(count)])
        )


def _kind_of(op: AllocOp, extent: Extent) -> object:
    type_ = op.result.type
    if not is_row_major(type_) or len(op.attributes.keys() - op.declaration.inherent):
        return type_, op.attributes, *map(index_key, op.operands)
    return type_.element, type_.memory_space, extent.symbols


def _held(
    slots: Sequence[_Slot], throughout: Collection[_Slot], demand: BlockDemand, scenario: int
) -> list[int]:
    """For each step, the bytes that are allocated, if some of the slots are held throughout."""
    pooled = demand.profile((member for slot in slots for member in slot.members), scenario)
    changes = [0] * (len(demand.steps) + 1)
    for slot in slots:
        is_whole = slot in throughout
        changes[0 if is_whole else demand.step_at(slot.members[-1].first)] += slot.bytes[scenario]
        changes[-1 if is_whole else demand.step_at(slot.members[0].last) + 1] -= slot.bytes[
            scenario
        ]
    rows = zip(demand.needed(scenario), pooled, accumulate(changes), strict=False)
    return [needed - own + held for needed, own, held in rows]
