"""Lets buffers take turns in a few separate allocations, without raising the peak.

Each block goes through these steps, inner blocks first:

1. The slots that have left its loops become temporaries of its own.
2. If memory is preferred to time, its temporaries are packed (see `arenas`).
3. They are assigned to slots (see `slots`).
4. In a loop, the slots move before it, as far as there is room for them throughout.
"""

from bisect import bisect_left
from collections.abc import Sequence

from conversion import Block, ChoiceLike, Dominance, FunctionLike, LoopLike, Op, Rewriter
from conversion.analysis import BufferUses, runs_concurrently
from dialects.bufferization.attributes import is_marked_manual
from dialects.bufferization.interface.builder.buffers import BufferBuilder
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.optimize.allocations import may_be_thread_shared
from dialects.bufferization.optimize.arenas import pack_block
from dialects.bufferization.optimize.demand import BlockDemand, MemoryDemand, Peak, Temporary, less
from dialects.bufferization.optimize.hoisting import can_leave, move_out
from dialects.bufferization.optimize.packing import can_be_packed, take_from_callers
from dialects.bufferization.optimize.sizes import NEGLIGIBLE, NO_BYTES, Bytes
from dialects.bufferization.optimize.slots import (
    Slot,
    fewest_slots,
    held_bytes,
    kind_of,
    merge_allocations,
    slots_within_peak,
)
from dialects.memref.ops import AllocOp


def pool_buffers(uses: BufferUses, peaks: dict[Op, Peak], arena_alignment: int = 0) -> None:
    """Pools the buffers of one function, and adds its peak to those of its callees in `peaks`.

    With an `arena_alignment`, they are packed first, and callers provide the arena if they can.
    """
    demand, function, calls = MemoryDemand(uses, peaks), uses.order.root, uses.callees.calls
    pool, peak = _Pool(demand, arena_alignment), demand.peak
    for block in (block for region in function.regions for block in region.blocks):
        pool.run(block, NO_BYTES, is_in_loop=False)
    if arena_alignment and isinstance(function, FunctionLike) and _may_take_arena(function, uses):
        arena = pool.held_throughout(function.regions[0].entry)
        if arena is not None:
            op = arena.alloc
            argument = take_from_callers(function, op.result.type, op.alignment, calls)
            Rewriter().replace_op(op, argument)
            peak = peak.without([arena])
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
        self.kinds = {
            each: kind_of(each.alloc, each.extent)
            for block in demand.blocks.values()
            for each in block.temporaries
            if self._may_share(each)
        }

    def _may_share(self, temporary: Temporary) -> bool:
        buffer = temporary.buffer
        if not isinstance(buffer.owner, AllocOp) or is_marked_manual(buffer):
            return False
        found = self.demand.uses.of(buffer)
        return temporary.extent.coefficient > 0 and not (found.frees or found.captures)

    def run(self, block: Block, budget: Bytes, is_in_loop: bool) -> list[Temporary]:
        """Pools `block`, which may hold `budget` bytes. Returns the slots that have left it."""
        demand = self.demand.blocks.get(block)
        if demand is None:
            return []
        limit = tuple(map(max, demand.peak.certain, budget))
        may_leave = is_in_loop and _runs_in_turn(block)
        demand = self._with_hoisted(demand, limit, is_in_loop)
        if self.arena_alignment:
            demand = self.packed[block] = self._with_arenas(demand, limit, may_leave)
        slots, leaving = self._assign(demand, budget, may_leave)
        hoisted = []
        for slot in slots:
            if slot in leaving:
                hoisted.append(self._build_outside(slot))
            else:
                self._build_inside(slot)
        return hoisted

    def _with_hoisted(self, demand: BlockDemand, limit: Bytes, is_in_loop: bool) -> BlockDemand:
        """Pools the inner blocks. What leaves them becomes a temporary of this one."""
        temporaries, inner = list(demand.temporaries), dict(demand.inner)
        for op, peak in demand.inner.items():
            budget = demand.room_inside(op, limit)
            repeats = isinstance(op, LoopLike) or (is_in_loop and isinstance(op, ChoiceLike))
            for block in (block for region in op.regions for block in region.blocks):
                hoisted = self.run(block, budget, repeats)
                temporaries += hoisted
                budget, peak = less(budget, hoisted), peak.without(hoisted)
            inner[op] = peak
        if len(temporaries) == len(demand.temporaries):
            return demand
        return BlockDemand(temporaries, inner, self.order)

    def _with_arenas(self, demand: BlockDemand, limit: Bytes, may_leave: bool) -> BlockDemand:
        """A tiny buffer can always leave its loop, while its arena might not."""
        temporaries = dict.fromkeys(demand.temporaries)
        least = NEGLIGIBLE if may_leave else 0
        candidates = [each for each in temporaries if each in self.kinds and each.bytes[-1] > least]
        for arena, members in pack_block(demand, candidates, limit, self.arena_alignment):
            for member in members:
                del temporaries[member]
            temporaries[arena] = None
            self.kinds[arena] = kind_of(arena.alloc, arena.extent)
        return BlockDemand(list(temporaries), demand.inner, self.order)

    def _assign(
        self, demand: BlockDemand, budget: Bytes, may_leave: bool
    ) -> tuple[list[Slot], set[Slot]]:
        """The slots of a block, and those of them that leave it."""
        kinds = {each: self.kinds[each] for each in demand.temporaries if each in self.kinds}
        if may_leave:
            slots = fewest_slots(demand, kinds)
            leaving = self._leaving(slots, demand, budget)
            if len(leaving) == sum(slot.is_local for slot in slots):
                return slots, leaving
        slots = slots_within_peak(demand, kinds)
        return slots, self._leaving(slots, demand, budget) if may_leave else set()

    def _leaving(self, slots: Sequence[Slot], demand: BlockDemand, budget: Bytes) -> set[Slot]:
        """The tiny slots, and as many others as can be held throughout within the budget."""
        movable = sorted(filter(self._can_leave, slots), key=lambda slot: slot.bytes[-1])
        tiny = sum(slot.bytes[-1] <= NEGLIGIBLE for slot in movable)
        allowance = sum(slot.bytes[-1] for slot in movable[:tiny])

        def overfills(count: int) -> bool:
            throughout = set(movable[:count])
            return any(
                held_bytes(slots, throughout, demand, scenario) > budget[scenario] + allowance
                for scenario in demand.scenarios
            )

        if len(movable) == tiny or not overfills(len(movable)):
            return set(movable)
        others = bisect_left(range(tiny + 1, len(movable)), True, key=overfills)
        return set(movable[: tiny + others])

    def _can_leave(self, slot: Slot) -> bool:
        op = slot.earliest.alloc
        parent = op.parent_op
        assert parent is not None
        return (
            slot.is_local and not may_be_thread_shared(op) and can_leave(op, parent, self.dominance)
        )

    def _build_inside(self, slot: Slot) -> None:
        """Allocates the slot right before its first use."""
        op, user = slot.earliest.alloc, slot.earliest.first_user
        if user is not op and user is not op.next:
            self.rewriter.before(user).move(op)
        merge_allocations(slot, self.build, self.rewriter)

    def _build_outside(self, slot: Slot) -> Temporary:
        """Allocates the slot before the op around it, and returns it as a temporary there."""
        parent = slot.earliest.alloc.parent_op
        assert parent is not None
        move_out(slot.earliest.alloc, parent, self.rewriter, self.dominance)
        base = merge_allocations(slot, self.build, self.rewriter)
        extent = self.demand.extents.of(base.result)  # it may be 0 now, if the loop does not run
        first, last = self.order.start[parent], self.order.finish(parent)
        hoisted = Temporary(base.result, extent, parent, first, last, True)
        self.kinds[hoisted] = kind_of(base, extent)
        return hoisted

    def held_throughout(self, block: Block) -> Temporary | None:
        """The block's only packable buffer, if holding it all the time keeps the peak."""
        demand = self.packed.get(block)
        if demand is None:
            return None
        own = [each for each in demand.temporaries if each in self.kinds and each.is_local]
        own = [each for each in own if can_be_packed(each.alloc)]
        if len(own) != 1 or not own[0].alloc.is_live:
            return None
        slots, peak = [Slot(None, own[0])], demand.peak.certain
        fits = all(held_bytes(slots, slots, demand, s) <= peak[s] for s in demand.scenarios)
        return own[0] if fits else None


def _runs_in_turn(block: Block) -> bool:
    """Whether the block is all of its region, and only one run of it is under way at a time."""
    parent, region = block.parent_op, block.parent
    assert parent is not None and region is not None
    return len(region.blocks) == 1 and not runs_concurrently(parent)
