"""Packs the buffers of a block into as few arenas as possible without raising its peak.

An arena stays allocated from the first use of any of its buffers to the last. If that would raise
the peak at some step, say where a result or a callee needs memory too, there are two remedies:

- Shrink it, by leaving out one buffer at each of its fullest steps. Those buffers have one size and
  disjoint live ranges, so the pool can give them one slot, possibly that of the result.
- If that is not enough, split it at that step. The buffers that are live there stay out, and those
  before and after it are packed separately.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from conversion import Rewriter
from dialects.bufferization.optimize.demand import BlockDemand, Temporary
from dialects.bufferization.optimize.packing import ArenaLayout, can_be_packed
from dialects.bufferization.optimize.sizes import Bytes, Extent

_TOLERANCE = 32
"""An arena's unused bytes may raise the peak by 1/32."""

_MOST_FRAGMENTATION = 6
"""An arena is also split if fragmentation adds more than 1/6 to its size."""

_MOST_TRIES = 32


def pack_block(
    demand: BlockDemand, candidates: Sequence[Temporary], limit: Bytes, alignment: int
) -> Iterator[tuple[Temporary, Sequence[Temporary]]]:
    """Builds arenas for those of `candidates` that can share one. Yields each with its members."""
    spaces: dict[object, list[Temporary]] = {}
    for temporary in candidates:
        if temporary.is_local and can_be_packed(temporary.alloc):
            spaces.setdefault(temporary.buffer.type.memory_space, []).append(temporary)
    if not spaces:
        return
    columns = ([max(limit[s] - n, 0) for n in demand.needed(s)] for s in demand.scenarios)
    spare = [min(each) + limit[0] // _TOLERANCE for each in zip(*columns, strict=True)]
    packer = _Packer(demand, spare, alignment)
    for group in spaces.values():
        for members, layout in packer.arenas(group, _MOST_TRIES):
            yield _build(members, layout), members


class _Packer:
    """`spare` has, for each step, how many unused bytes an arena may hold there."""

    def __init__(self, demand: BlockDemand, spare: list[int], alignment: int) -> None:
        self.demand, self.spare, self.alignment = demand, spare, alignment

    def arenas(
        self, members: Sequence[Temporary], tries: int
    ) -> Iterator[tuple[Sequence[Temporary], ArenaLayout]]:
        if len(members) < 2 or not tries:
            return
        used = self._used(members)
        most = max(used.values())
        excess = {step: most - n - self.spare[step] for step, n in used.items()}
        over_peak = [step for step, n in excess.items() if n > 0]
        if not over_peak:
            ranges = {each.alloc: (each.first, each.last) for each in members}
            layout = ArenaLayout(ranges, self.alignment, members[0].buffer.type.memory_space)
            if layout.size <= most + most // _MOST_FRAGMENTATION:
                yield members, layout
                return
            over_peak = [step for step, n in used.items() if n == most]
        elif left_out := self._one_at_each_fullest_step(members, used, max(excess.values())):
            yield from self.arenas([each for each in members if each not in left_out], tries - 1)
            return
        middle = (min(used) + max(used)) / 2
        cut = self.demand.steps[min(over_peak, key=lambda step: abs(step - middle))]
        yield from self.arenas([each for each in members if each.last < cut], tries - 1)
        yield from self.arenas([each for each in members if each.first > cut], tries - 1)

    def _size(self, member: Temporary) -> int:
        return -(-member.bytes[0] // self.alignment) * self.alignment

    def _steps(self, member: Temporary) -> range:
        return range(self.demand.step_at(member.first), self.demand.step_at(member.last) + 1)

    def _used(self, members: Sequence[Temporary]) -> dict[int, int]:
        """For each step of their arena's lifetime, the bytes of the members that are live."""
        changes = Counter[int]()
        for each in members:
            steps, size = self._steps(each), self._size(each)
            changes[steps.start] += size
            changes[steps.stop] -= size
        lifetime = range(min(changes), max(changes))
        return dict(zip(lifetime, accumulate(changes[step] for step in lifetime), strict=True))

    def _one_at_each_fullest_step(
        self, members: Sequence[Temporary], used: dict[int, int], excess: int
    ) -> set[Temporary]:
        """Members to leave out so that the arena shrinks by `excess` bytes. Empty if none do."""
        size = min((n for n in map(self._size, members) if n >= excess), default=None)
        live_ranges = {each: self._steps(each) for each in members if self._size(each) == size}
        pending = sorted(live_ranges, key=lambda each: -live_ranges[each].start)
        chosen, free_from, allowed = set[Temporary](), 0, max(used.values()) - excess
        for step in (step for step, n in used.items() if n > allowed):
            if step < free_from:
                continue
            started = []
            while pending and live_ranges[pending[-1]].start <= step:
                started.append(pending.pop())
            live = [each for each in started if step in live_ranges[each]]
            live = [each for each in live if live_ranges[each].start >= free_from]
            if not live:
                return set()
            chosen.add(longest := max(live, key=lambda each: live_ranges[each].stop))
            free_from = live_ranges[longest].stop
        return chosen


def _build(members: Sequence[Temporary], layout: ArenaLayout) -> Temporary:
    rewriter, earliest = Rewriter(), min(members, key=lambda each: each.first)
    for each in members:  # next to its use, so that the arena can be allocated late
        if each.alloc is not each.first_user:
            rewriter.before(each.first_user).move(each.alloc)
    start = min((each.alloc for each in members), key=lambda op: op.order)
    arena = layout.allocate(rewriter.at(start))
    first_view = layout.replace_allocations(arena, rewriter)[start]
    last = max(each.last for each in members)
    return Temporary(arena, Extent(layout.size), first_view, earliest.first, last, True)
