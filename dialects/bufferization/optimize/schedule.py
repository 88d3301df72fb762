"""Reorders the ops of a block to lower its peak, in the manner of XLA's memory scheduler.

The ops are emitted in their original order, with two exceptions:

- An op that makes a temporary from buffers that are live anyway, such as the transpose of a weight,
  is deferred until another op needs it.
- If a temporary's next use is far away, as a gradient's is, its users and their predecessors are
  emitted at once, provided that this frees at least as much as it allocates.

Dependences: an op stays after those that define its operands, after the last write of what it
reads, and after the reads of what it writes. All memory that is not local counts as one buffer. No
op moves above one with unknown effects, which may be a check that guards it. The new order is used
only if its peak is lower.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate
from operator import le

from conversion import Block, BufferLike, Effect, Op, Rewriter, Value, ViewLike
from conversion.analysis import (
    FOREVER,
    BufferUses,
    buffer_effects,
    ends_block,
    is_allocation,
    passes_on,
)
from dialects.bufferization.optimize.demand import BlockDemand, MemoryDemand, Peak, Temporary
from dialects.bufferization.optimize.sizes import Bytes
from dialects.memref.ops import AllocOp

_FAR = 12
"""A use that is more than this many ops away may be emitted early. It is less in short blocks."""

_LARGEST_EARLY_GROUP = 48
_LONGEST_DEFERRED_CHAIN = 3
"""The longest chain of dependent ops that may be deferred."""

_KNOWN_EFFECTS = (Effect.NONE, Effect.ALLOCATE)
_READ_AT_MOST = (Effect.READ, Effect.NONE)
_SHARED = "all memory that is not local"


def schedule_for_memory(uses: BufferUses, peaks: Mapping[Op, Peak]) -> None:
    """Reorders each block of one function that can gain by it."""
    demand, plans = MemoryDemand(uses, peaks), []
    for block, needs in demand.blocks.items():
        if _has_idle_memory_at_peak(needs, uses) and ends_block(block.terminator):
            graph = _DependenceGraph(block, needs, uses)
            order = _Scheduler(graph).run()
            before, after = graph.peak(range(len(graph.ops))), graph.peak(order)
            if after != before and all(map(le, after, before)):
                plans.append((block, [graph.ops[index] for index in order]))
    rewriter = Rewriter()
    for block, ops in plans:
        rewriter.at_start(block)
        for op in ops:
            rewriter.move(op)


def _has_idle_memory_at_peak(needs: BlockDemand, uses: BufferUses) -> bool:
    """Whether a live temporary is unused by the op that reaches the peak and by the next one.

    The second op matters because a new buffer is often only filled by the first.
    """
    totals, order = needs.needed(needs.scenarios[-1]), uses.order
    position = needs.steps[totals.index(max(totals))]
    live = (each for each in needs.temporaries if each.first <= position <= each.last)
    all_users = [uses.of(each.buffer).users for each in live]
    later = (
        order.start[users[index]]
        for users in all_users
        for index in order.between(users, position + 1, FOREVER)[:1]
    )
    following = min(later, default=position)
    return any(not order.between(users, position, following) for users in all_users)


class _DependenceGraph:
    """The dependence graph of a block's ops, by index, and the temporaries that each accesses."""

    def __init__(self, block: Block, needs: BlockDemand, uses: BufferUses) -> None:
        self.ops, self.needs, self._uses = list(block), needs, uses
        self.predecessors: list[set[int]] = []
        self.touched: list[list[Temporary]] = []
        self.users: dict[Temporary, list[int]] = {each: [] for each in needs.temporaries}
        self.inputs: list[list[object]] = []
        """The memory that each op reads and does not write."""
        self.has_unknown_effects: list[bool] = []
        self._temporaries: dict[object, Temporary] = {
            each.buffer: each for each in needs.temporaries
        }
        self._indices: dict[object, int] = {op: index for index, op in enumerate(self.ops)}
        self._locations: dict[Value, Sequence[object]] = {}
        self._last_write: dict[object, int] = {}
        self._reads: dict[object, list[int]] = {}
        self._last_unknown: set[int] = set()
        for index, op in enumerate(self.ops):
            self._add(index, op)

    def _add(self, index: int, op: Op) -> None:
        inside = op.walk()
        follows = set(self._last_unknown)
        for inner in inside:
            for value in inner.operands:
                if (definer := self._indices.get(value.owner)) is not None:
                    follows.add(definer)
        read, written, has_unknown_effects = self._accesses(
            inside if op in self._uses.order.end else [op]
        )
        accessed = read + written
        for memory in accessed:
            if memory in self._last_write:
                follows.add(self._last_write[memory])
        for memory in written:
            follows.update(self._reads.pop(memory, ()))
            self._last_write[memory] = index
        for memory in read:
            self._reads.setdefault(memory, []).append(index)
        if not isinstance(op, AllocOp):
            accessed += op.results
        touched: list[Temporary] = []
        for memory in accessed:
            temporary = self._temporaries.get(memory)
            if temporary is not None and index not in self.users[temporary][-1:]:
                self.users[temporary].append(index)
                touched.append(temporary)
        self._last_unknown = {index} if has_unknown_effects else self._last_unknown
        self.predecessors.append(follows)
        self.touched.append(touched)
        self.inputs.append([memory for memory in read if memory not in written])
        self.has_unknown_effects.append(has_unknown_effects)

    def _accesses(self, ops: list[Op]) -> tuple[list[object], list[object], bool]:
        """What the ops read and write, and whether they may do more than that."""
        read: list[object] = []
        written: list[object] = []
        has_unknown_effects = False
        for op in ops:
            if isinstance(op, ViewLike) and not op.declaration.declares_effects:
                continue
            has_unknown_effects |= op.effects not in _KNOWN_EFFECTS
            if not op.operands:
                continue
            effects, is_forwarded = buffer_effects(op), passes_on(op)
            for index, value in enumerate(op.operands):
                if isinstance(value.type, BufferLike):
                    if value not in self._locations:
                        self._locations[value] = self._memory(self._uses.base(value))
                    is_read = effects[index] in _READ_AT_MOST and not is_forwarded
                    (read if is_read else written).extend(self._locations[value])
        if has_unknown_effects:
            written.append(_SHARED)
        return read, written, has_unknown_effects

    def _memory(self, base: Value) -> Sequence[object]:
        """The memory locations that an access to `base` may touch."""
        uses = self._uses
        if is_allocation(base):
            return (base, _SHARED) if uses.of(base).escapes or uses.of(base).captures else (base,)
        if uses.is_constant(base):
            return ()
        return (base,) if uses.is_exclusive(base) else (base, _SHARED)

    def peak(self, order: Iterable[int]) -> Bytes:
        """The most bytes in use at once, if the ops run in that order."""
        times = {index: time for time, index in enumerate(order)}
        peaks = []
        for scenario in self.needs.scenarios:
            changes = [0] * (len(times) + 1)
            for temporary, users in self.users.items():
                own = [times[user] for user in users] or [0]
                changes[min(own)] += temporary.bytes[scenario]
                changes[max(own) + 1 if self.is_freed(temporary) else -1] -= temporary.bytes[
                    scenario
                ]
            totals = list(accumulate(changes))
            for op, peak in self.needs.inner.items():
                totals[times[self._indices[op]]] += peak.possible[scenario]
            peaks.append(max(totals))
        return tuple(peaks)

    def is_freed(self, temporary: Temporary) -> bool:
        """Whether it dies at its last user, rather than with the block."""
        return temporary.last < self._uses.order.start[self.ops[-1]]


class _Scheduler:
    def __init__(self, graph: _DependenceGraph) -> None:
        self.graph = graph
        self.order: dict[int, None] = {}
        self._deferred: dict[int, int] = {}
        """For each deferred op, the length of the chain of deferred ops that ends in it."""
        self._far = min(_FAR, len(graph.ops) // _FAR)
        self._started: set[Temporary] = set()
        self._used_far_ahead: list[Temporary] = []

    def run(self) -> list[int]:
        """The indices of the ops, in their new order."""
        last = len(self.graph.ops) - 1
        for index in range(last):
            if index not in self.order and not self._try_defer(index):
                self._emit(self._with_predecessors([index]), index)
                while self._used_far_ahead:
                    self._emit(self._early_group(self._used_far_ahead.pop()), index)
        self._emit([index for index in range(last) if index not in self.order], last)
        return [*self.order, last]

    def _try_defer(self, index: int) -> bool:
        graph, op = self.graph, self.graph.ops[index]
        before = [self._deferred[p] for p in graph.predecessors[index] if p not in self.order]
        if not graph.touched[index]:
            is_deferred = isinstance(op, AllocOp) or (bool(before) and isinstance(op, ViewLike))
        else:
            inputs = [memory for memory in graph.inputs[index] if memory is not _SHARED]
            is_cheap = len(inputs) <= 1 or len(graph.touched[index]) == 1
            needs_no_temporary = (
                self._started.isdisjoint(graph.touched[index])
                and not graph.has_unknown_effects[index]
            )
            is_used_later = any(graph.users[each][-1] > index for each in graph.touched[index])
            is_deferred = (
                is_cheap
                and needs_no_temporary
                and is_used_later
                and max(before, default=0) < _LONGEST_DEFERRED_CHAIN
            )
        if is_deferred:
            self._deferred[index] = max(before, default=0) + bool(graph.touched[index])
        return is_deferred

    def _with_predecessors(
        self, indices: Iterable[int], known: set[int] | None = None, most: int = FOREVER
    ) -> list[int]:
        """The ops and their predecessors that are not yet emitted; cut short after `most`."""
        found, seen = [], known if known is not None else set()
        pending = list(indices)
        while pending and len(seen) <= most:
            if (index := pending.pop()) not in seen and index not in self.order:
                seen.add(index)
                found.append(index)
                pending += self.graph.predecessors[index]
        return sorted(found)

    def _emit(self, indices: Sequence[int], now: int) -> None:
        graph = self.graph
        self.order.update(dict.fromkeys(indices))
        for temporary in dict.fromkeys(each for index in indices for each in graph.touched[index]):
            self._started.add(temporary)
            users = graph.users[temporary]
            if len(users) <= _LARGEST_EARLY_GROUP and graph.is_freed(temporary):
                following = next((user for user in users if user not in self.order), now)
                self._used_far_ahead += [temporary] * (following > now + self._far)

    def _early_group(self, temporary: Temporary) -> list[int]:
        """Ops that end the live range of `temporary`, and allocate no more than they free."""
        graph, group = self.graph, set[int]()
        to_end = [temporary]
        for ending in to_end:
            added = self._with_predecessors(graph.users[ending], group, _LARGEST_EARLY_GROUP)
            if len(group) > _LARGEST_EARLY_GROUP or any(
                graph.has_unknown_effects[i] or i == len(graph.ops) - 1 for i in added
            ):
                break
            touched = dict.fromkeys(
                each for index in sorted(group) for each in graph.touched[index]
            )
            left = [each for each in touched if not self._ends_within(each, group)]
            growth = sum(each.bytes[-1] for each in left if each not in self._started)
            if growth <= sum(
                each.bytes[-1] for each in touched if each in self._started and each not in left
            ):
                return sorted(group)
            to_end += (
                each
                for each in left
                if each not in to_end and each not in self._started and graph.is_freed(each)
            )
        return []

    def _ends_within(self, temporary: Temporary, group: Collection[int]) -> bool:
        users = reversed(self.graph.users[temporary])
        return self.graph.is_freed(temporary) and all(
            user in group or user in self.order for user in users
        )
