"""What it does to the peak of a block if some of its buffers move into others.

A *guest* that lies in a *host* makes the host live from the guest's first use. That costs memory
where the host is the larger and something else is large in between.
"""

from bisect import bisect_left
from collections.abc import Mapping

from conversion import Block, MemRefType, Op, Value, expect
from conversion.analysis import BufferUses
from dialects.bufferization.optimize.demand import BlockDemand, MemoryDemand, Peak, Temporary
from dialects.memref.ops import AllocOp

_SLIGHTLY_LARGER = 2
"""A host of less than so many times its guest's size, as a pad is, is always worth the copy."""

_TOLERANCE = 32
"""So is a host of less than one part in so many of the function's largest buffer."""


def raising_the_peak(
    hosts: Mapping[Value, Value], uses: BufferUses, peaks: Mapping[Op, Peak]
) -> set[Value]:
    """The guests that should stay out. `hosts` has each buffer before those that move into it."""
    blocks: dict[Block, dict[Value, Value]] = {}
    for guest, host in hosts.items():
        if isinstance(host.owner, AllocOp) and host.block is guest.block:
            blocks.setdefault(guest.block, {})[guest] = host
    if not blocks:
        return set()
    largest = max(op.result.type.count or 0 for op in uses.order.start if isinstance(op, AllocOp))
    doubtful = {
        guest
        for own in blocks.values()
        for guest, host in own.items()
        if _may_cost(guest, host, largest // _TOLERANCE)
    }
    refused: set[Value] = set()
    for block, demand in MemoryDemand(uses, peaks).blocks.items() if doubtful else ():
        if block in blocks:
            refused.update(doubtful.intersection(_costly(blocks[block], demand)))
    return refused


def _may_cost(guest: Value, host: Value, negligible: int) -> bool:
    small, large = (expect(buffer, MemRefType).type.count for buffer in (guest, host))
    return small is None or large is None or large >= max(_SLIGHTLY_LARGER * small, negligible)


def _costly(hosts: Mapping[Value, Value], demand: BlockDemand) -> list[Value]:
    """The guests that would bring their hosts to a position with no room for them."""
    temporaries: dict[Value, Temporary] = {each.buffer: each for each in demand.temporaries}
    overfull = _overfull_positions(hosts, temporaries, demand)
    return [
        guest
        for guest, host in hosts.items()
        if bisect_left(overfull, temporaries[guest].first)
        < bisect_left(overfull, temporaries[host].first)
    ]


def _overfull_positions(
    hosts: Mapping[Value, Value], temporaries: Mapping[Value, Temporary], demand: BlockDemand
) -> list[int]:
    """Where more than the peak would be needed, if all guests moved in."""
    ranges = {buffer: (t.first, t.last) for buffer, t in temporaries.items() if buffer not in hosts}
    outermost: dict[Value, Value] = {}
    for guest, host in hosts.items():
        whole = outermost[guest] = outermost.get(host, host)
        first, last = ranges[whole]
        ranges[whole] = min(first, temporaries[guest].first), max(last, temporaries[guest].last)
    merged = [temporaries[buffer].living(first, last) for buffer, (first, last) in ranges.items()]
    after = BlockDemand(merged, demand.inner, demand.order)
    return sorted(
        position
        for scenario in after.scenarios
        for position, needed in zip(after.steps, after.needed(scenario), strict=True)
        if needed > demand.peak.possible[scenario]
    )
