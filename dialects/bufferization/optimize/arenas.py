"""Packs the buffers of a block into as few arenas as its peak allows.

An arena is held from its first buffer's first use to the last use of all. If that would raise the
peak at some step, as beside a result or a call, the arena is cut there. The buffers that live at
that step stay on their own, and those before and after it are tried again.
"""

from bisect import bisect_right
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

_DEEPEST_CUT = 32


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
    for group in spaces.values():
        for members, layout in _cut(group, demand.steps, spare, alignment, _DEEPEST_CUT):
            yield _build(members, layout), members


def _cut(
    members: Sequence[Temporary], steps: list[int], spare: list[int], alignment: int, depth: int
) -> Iterator[tuple[Sequence[Temporary], ArenaLayout]]:
    if len(members) < 2 or not depth:
        return
    first = bisect_right(steps, min(each.first for each in members)) - 1
    own_steps = steps[first : bisect_right(steps, max(each.last for each in members))]
    changes = [0] * (len(own_steps) + 1)
    for each in members:
        size = -(-each.bytes[0] // alignment) * alignment
        changes[bisect_right(own_steps, each.first) - 1] += size
        changes[bisect_right(own_steps, each.last)] -= size
    live = list(accumulate(changes[:-1]))

    most = max(live)
    overfull = [step for step, used in enumerate(live) if most - used > spare[first + step]]
    if not overfull:
        ranges = {each.alloc: (each.first, each.last) for each in members}
        layout = ArenaLayout(ranges, alignment, members[0].buffer.type.memory_space)
        if layout.size <= most + most // _MOST_GAPS:
            yield members, layout
            return
        overfull = [step for step, used in enumerate(live) if used == most]
    position = own_steps[min(overfull, key=lambda step: abs(2 * step - len(live)))]
    before = [each for each in members if each.last < position]
    after = [each for each in members if each.first > position]
    for part in before, after:
        yield from _cut(part, steps, spare, alignment, depth - 1)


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
