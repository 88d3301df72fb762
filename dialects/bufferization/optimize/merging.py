"""The cost of copy forwarding: what it does to the peak of a block.

A source that is computed in its destination makes the destination live from the source's first use.
That raises the peak if the destination is the larger one, and another large buffer is live then.
"""

from bisect import bisect_left
from collections.abc import Mapping

from conversion import Block, MemRefType, Op, Value, expect
from conversion.analysis import BufferUses
from dialects.bufferization.optimize.demand import BlockDemand, MemoryDemand, Peak, Temporary
from dialects.memref.ops import AllocOp

_SLIGHTLY_LARGER = 2
"""A destination under this many times the size of its source, like a pad, is always accepted."""

_TOLERANCE = 32
"""So is a destination smaller than 1/32 of the function's largest buffer."""


def sources_that_raise_peak(
    destinations: Mapping[Value, Value], uses: BufferUses, peaks: Mapping[Op, Peak]
) -> set[Value]:
    """The sources not to forward. `destinations` maps each source, last copy first."""
    blocks: dict[Block, dict[Value, Value]] = {}
    for source, destination in destinations.items():
        if isinstance(destination.owner, AllocOp) and destination.block is source.block:
            blocks.setdefault(source.block, {})[source] = destination
    if not blocks:
        return set()
    largest = max(op.result.type.count or 0 for op in uses.order.ops.find(AllocOp))
    to_check = {
        source
        for own in blocks.values()
        for source, destination in own.items()
        if _may_cost(source, destination, largest // _TOLERANCE)
    }
    rejected: set[Value] = set()
    for block, demand in MemoryDemand(uses, peaks).blocks.items() if to_check else ():
        if block in blocks:
            rejected.update(to_check.intersection(_costly(blocks[block], demand)))
    return rejected


def _may_cost(source: Value, destination: Value, negligible: int) -> bool:
    small, large = (expect(buffer, MemRefType).type.count for buffer in (source, destination))
    return small is None or large is None or large >= max(_SLIGHTLY_LARGER * small, negligible)


def _costly(destinations: Mapping[Value, Value], demand: BlockDemand) -> list[Value]:
    """The sources that would make their destinations live at a position over the peak."""
    temporaries: dict[Value, Temporary] = {each.buffer: each for each in demand.temporaries}
    over_peak = _positions_over_peak(destinations, temporaries, demand)
    return [
        source
        for source, destination in destinations.items()
        if bisect_left(over_peak, temporaries[source].first)
        < bisect_left(over_peak, temporaries[destination].first)
    ]


def _positions_over_peak(
    destinations: Mapping[Value, Value], temporaries: Mapping[Value, Temporary], demand: BlockDemand
) -> list[int]:
    """The positions that would exceed the present peak if all sources were forwarded."""
    ranges = {
        buffer: (t.first, t.last) for buffer, t in temporaries.items() if buffer not in destinations
    }
    outermost: dict[Value, Value] = {}
    for source, destination in destinations.items():
        whole = outermost[source] = outermost.get(destination, destination)
        first, last = ranges[whole]
        ranges[whole] = min(first, temporaries[source].first), max(last, temporaries[source].last)
    merged = [
        temporaries[buffer].with_live_range(first, last) for buffer, (first, last) in ranges.items()
    ]
    after = BlockDemand(merged, demand.inner, demand.order)
    return sorted(
        position
        for scenario in after.scenarios
        for position, needed in zip(after.steps, after.needed(scenario), strict=True)
        if needed > demand.peak.possible[scenario]
    )
