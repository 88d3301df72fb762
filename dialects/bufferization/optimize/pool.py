"""Buffer reuse: buffers with disjoint live ranges share allocations, without raising the peak.

Each block goes through these steps, inner blocks first:

1. The allocations that were hoisted out of its loops become temporaries of this block.
2. With `prefer=memory`, its temporaries are packed into arenas (see `arenas`).
3. The temporaries are assigned to slots, each of which becomes one allocation (see `slots`).
4. In a loop body, as many slots are hoisted as can stay allocated without raising the peak.
"""

from bisect import bisect_left
from collections.abc import Sequence

from conversion import (
    Block,
    ChoiceLike,
    Dominance,
    FunctionLike,
    LoopLike,
    Op,
    Rewriter,
    get_analysis,
)
from conversion.analysis import BufferUses, runs_concurrently
from dialects.bufferization.attributes import is_marked_manual
from dialects.bufferization.interface.builder.buffers import BufferBuilder
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.optimize.allocations import may_be_thread_shared
from dialects.bufferization.optimize.arenas import pack_block
from dialects.bufferization.optimize.demand import (
    BlockDemand,
    MemoryDemand,
    Peak,
    Temporary,
    bytes_without,
)
from dialects.bufferization.optimize.hoisting import can_hoist, hoist_allocation
from dialects.bufferization.optimize.packing import add_buffer_argument, can_be_packed
from dialects.bufferization.optimize.sizes import NEGLIGIBLE, NO_BYTES, Bytes
from dialects.bufferization.optimize.slots import (
    Slot,
    fewest_slots,
    merge_allocations,
    peak_with_slots,
    reuse_class,
    slots_within_peak,
)
from dialects.memref.ops import AllocOp


def pool_buffers(uses: BufferUses, peaks: dict[Op, Peak], arena_alignment: int = 0) -> None:
    """Pools the buffers of one function. It reads callees' peaks in `peaks`, and adds its own.

    With an `arena_alignment` they are packed first, and callers pass the arena in if they can.
    """
    demand, function, calls = MemoryDemand(uses, peaks), uses.order.root, uses.callees.calls
    pool, peak = _Pool(demand, arena_alignment), demand.peak
    for block in (block for region in function.regions for block in region.blocks):
        pool.run(block, NO_BYTES, is_in_loop=False)
    if arena_alignment and isinstance(function, FunctionLike) and _may_take_arena(function, uses):
        arena = pool.whole_block_arena(function.regions[0].entry)
        # The pool may have put a result in it since it was found to be local.
        if arena and get_analysis(BufferUses, function, uses.callees).of(arena.buffer).is_local:
            op = arena.alloc
            argument = add_buffer_argument(function, op.result.type, op.alignment, calls)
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
        self.classes = {
            each: reuse_class(each.alloc, each.extent)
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
        """Pools `block`, which may use `budget` bytes. Returns the slots hoisted out of it."""
        demand = self.demand.blocks.get(block)
        if demand is None:
            return []
        limit = tuple(map(max, demand.peak.certain, budget))
        may_hoist = is_in_loop and _runs_sequentially(block)
        demand = self._with_hoisted(demand, limit, is_in_loop)
        if self.arena_alignment:
            demand = self.packed[block] = self._with_arenas(demand, limit, may_hoist)
        slots, to_hoist = self._assign(demand, budget, may_hoist)
        hoisted = []
        for slot in slots:
            if slot in to_hoist:
                hoisted.append(self._allocate_before_parent(slot))
            else:
                self._allocate_in_block(slot)
        return hoisted

    def _with_hoisted(self, demand: BlockDemand, limit: Bytes, is_in_loop: bool) -> BlockDemand:
        """Pools the inner blocks, and adds the slots hoisted out of them to `demand`."""
        temporaries, inner = list(demand.temporaries), dict(demand.inner)
        for op, peak in demand.inner.items():
            budget = demand.budget_inside(op, limit)
            repeats = isinstance(op, LoopLike) or (is_in_loop and isinstance(op, ChoiceLike))
            for block in (block for region in op.regions for block in region.blocks):
                hoisted = self.run(block, budget, repeats)
                temporaries += hoisted
                budget, peak = bytes_without(budget, hoisted), peak.without(hoisted)
            inner[op] = peak
        if len(temporaries) == len(demand.temporaries):
            return demand
        return BlockDemand(temporaries, inner, self.order)

    def _with_arenas(self, demand: BlockDemand, limit: Bytes, may_hoist: bool) -> BlockDemand:
        """Packs the block. Tiny buffers in a loop stay out: they can always be hoisted alone."""
        temporaries = dict.fromkeys(demand.temporaries)
        least = NEGLIGIBLE if may_hoist else 0
        candidates = [
            each for each in temporaries if each in self.classes and each.bytes[-1] > least
        ]
        for arena, members in pack_block(demand, candidates, limit, self.arena_alignment):
            for member in members:
                del temporaries[member]
            temporaries[arena] = None
            self.classes[arena] = reuse_class(arena.alloc, arena.extent)
        return BlockDemand(list(temporaries), demand.inner, self.order)

    def _assign(
        self, demand: BlockDemand, budget: Bytes, may_hoist: bool
    ) -> tuple[list[Slot], set[Slot]]:
        """The slots of a block, and those of them to hoist."""
        classes = {each: self.classes[each] for each in demand.temporaries if each in self.classes}
        if may_hoist:
            slots = fewest_slots(demand, classes)
            to_hoist = self._slots_to_hoist(slots, demand, budget)
            if len(to_hoist) == sum(slot.is_local for slot in slots):
                return slots, to_hoist
        slots = slots_within_peak(demand, classes)
        return slots, self._slots_to_hoist(slots, demand, budget) if may_hoist else set()

    def _slots_to_hoist(
        self, slots: Sequence[Slot], demand: BlockDemand, budget: Bytes
    ) -> set[Slot]:
        """The tiny slots, and as many others as fit the budget if allocated for the whole loop."""
        movable = sorted(filter(self._can_hoist, slots), key=lambda slot: slot.bytes[-1])
        tiny = sum(slot.bytes[-1] <= NEGLIGIBLE for slot in movable)
        allowance = sum(slot.bytes[-1] for slot in movable[:tiny])

        def exceeds_budget(count: int) -> bool:
            hoisted = set(movable[:count])
            return any(
                peak_with_slots(slots, hoisted, demand, scenario) > budget[scenario] + allowance
                for scenario in demand.scenarios
            )

        if len(movable) == tiny or not exceeds_budget(len(movable)):
            return set(movable)
        others = bisect_left(range(tiny + 1, len(movable)), True, key=exceeds_budget)
        return set(movable[: tiny + others])

    def _can_hoist(self, slot: Slot) -> bool:
        op = slot.earliest.alloc
        parent = op.parent_op
        assert parent is not None
        return (
            slot.is_local and not may_be_thread_shared(op) and can_hoist(op, parent, self.dominance)
        )

    def _allocate_in_block(self, slot: Slot) -> None:
        """Allocates the slot right before its first use."""
        op, user = slot.earliest.alloc, slot.earliest.first_user
        if user is not op and user is not op.next:
            self.rewriter.before(user).move(op)
        merge_allocations(slot, self.build, self.rewriter)

    def _allocate_before_parent(self, slot: Slot) -> Temporary:
        """Allocates the slot before the enclosing op, as a temporary of that op's block."""
        parent = slot.earliest.alloc.parent_op
        assert parent is not None
        hoist_allocation(slot.earliest.alloc, parent, self.rewriter, self.dominance)
        base = merge_allocations(slot, self.build, self.rewriter)
        extent = self.demand.extents.of(base.result)  # it may be 0 now, if the loop does not run
        first, last = self.order.start[parent], self.order.finish(parent)
        hoisted = Temporary(base.result, extent, parent, first, last, True)
        self.classes[hoisted] = reuse_class(base, extent)
        return hoisted

    def whole_block_arena(self, block: Block) -> Temporary | None:
        """The block's only packable buffer, if it can live through the block within the peak."""
        demand = self.packed.get(block)
        if demand is None:
            return None
        own = [each for each in demand.temporaries if each in self.classes and each.is_local]
        own = [each for each in own if can_be_packed(each.alloc)]
        if len(own) != 1 or not own[0].alloc.is_live:
            return None
        slots, peak = [Slot(None, own[0])], demand.peak.certain
        fits = all(peak_with_slots(slots, slots, demand, s) <= peak[s] for s in demand.scenarios)
        return own[0] if fits else None


def _runs_sequentially(block: Block) -> bool:
    """Whether the block is the only one in its region, and never runs concurrently with itself."""
    parent, region = block.parent_op, block.parent
    assert parent is not None and region is not None
    return len(region.blocks) == 1 and not runs_concurrently(parent)
