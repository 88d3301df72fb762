"""Packs the buffers of a block into as few arenas as its peak allows.

An arena is held from its first buffer's first use to the last use of all. If that would raise the
peak at some step, as beside a result or a call, it gives way:

- If leaving out one buffer at each of its fullest steps makes it small enough, those stay out. They
  are of one size and apart in time, so the pool can give them one slot, which may be the result's.
- Otherwise it is cut at that step. The buffers that live there stay out, and those before and after
  it are tried again.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from conversion import Rewriter
from dialects.bufferization.optimize.demand import BlockDemand, Temporary
from dialects.bufferization.optimize.packing import ArenaLayout, can_be_packed
from dialects.bufferization.optimize.sizes import Bytes, Extent

_TOLERANCE = 32
"""An arena may raise the peak by one part in so many where it is not full."""

_MOST_GAPS = 6
"""An arena is cut too if its gaps add more than one part in so many to its size."""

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
        crowded = [step for step, n in excess.items() if n > 0]
        if not crowded:
            ranges = {each.alloc: (each.first, each.last) for each in members}
            layout = ArenaLayout(ranges, self.alignment, members[0].buffer.type.memory_space)
            if layout.size <= most + most // _MOST_GAPS:
                yield members, layout
                return
            crowded = [step for step, n in used.items() if n == most]
        elif left_out := self._one_at_each_fullest_step(members, used, max(excess.values())):
            yield from self.arenas([each for each in members if each not in left_out], tries - 1)
            return
        middle = (min(used) + max(used)) / 2
        cut = self.demand.steps[min(crowded, key=lambda step: abs(step - middle))]
        yield from self.arenas([each for each in members if each.last < cut], tries - 1)
        yield from self.arenas([each for each in members if each.first > cut], tries - 1)

    def _size(self, member: Temporary) -> int:
        return -(-member.bytes[0] // self.alignment) * self.alignment

    def _steps(self, member: Temporary) -> range:
        return range(self.demand.step_at(member.first), self.demand.step_at(member.last) + 1)

    def _used(self, members: Sequence[Temporary]) -> dict[int, int]:
        """For each step of their arena's life, the bytes of the members that are live."""
        changes = Counter[int]()
        for each in members:
            steps, size = self._steps(each), self._size(each)
            changes[steps.start] += size
            changes[steps.stop] -= size
        life = range(min(changes), max(changes))
        return dict(zip(life, accumulate(changes[step] for step in life), strict=True))

    def _one_at_each_fullest_step(
        self, members: Sequence[Temporary], used: dict[int, int], excess: int
    ) -> set[Temporary]:
        """Members without which the arena is `excess` bytes smaller; none if there are no such."""
        size = min((n for n in map(self._size, members) if n >= excess), default=None)
        lives = {each: self._steps(each) for each in members if self._size(each) == size}
        pending = sorted(lives, key=lambda each: -lives[each].start)
        chosen, free_from, allowed = set[Temporary](), 0, max(used.values()) - excess
        for step in (step for step, n in used.items() if n > allowed):
            if step < free_from:
                continue
            started = []
            while pending and lives[pending[-1]].start <= step:
                started.append(pending.pop())
            live = [each for each in started if step in lives[each]]
            live = [each for each in live if lives[each].start >= free_from]
            if not live:
                return set()
            chosen.add(longest := max(live, key=lambda each: lives[each].stop))
            free_from = lives[longest].stop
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
