"""Numbers that say which of two ops, or two blocks, comes first. They are spread out with gaps."""

from __future__ import annotations

from bisect import bisect_left
from operator import attrgetter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conversion.ir.core.blocks import Block
    from conversion.ir.core.ops import Op

_SPACING = 1 << 20
_order_of = attrgetter("_order")


def _spread(low: int | None, high: int | None, count: int) -> range | None:
    """`count` numbers between two others, or None if they would be too close together."""
    if low is None:
        low = (high or 0) - (count + 1) * _SPACING
    step = _SPACING if high is None else (high - low) // (count + 1)
    is_loose = step >= min(count, _SPACING)
    return range(low + step, low + (count + 1) * step, step) if is_loose else None


def number_around(op: Op) -> None:
    """Spreads numbers over a run of ops around `op`, widening the run until they fit loosely."""
    first = last = op
    count = 1
    reach = 0
    while True:
        budget = reach
        while first.previous is not None and (first.previous._order is None or budget > 0):
            first, count, budget = first.previous, count + 1, budget - 1
        budget = reach
        while last.next is not None and (last.next._order is None or budget > 0):
            last, count, budget = last.next, count + 1, budget - 1
        low = None if first.previous is None else first.previous._order
        high = None if last.next is None else last.next._order
        if numbers := _spread(low, high, count):
            break
        reach = count
    current: Op | None = first
    for number in numbers:
        assert current is not None
        current._order = number
        current = current.next


def number_blocks(blocks: list[Block], start: int, stop: int) -> None:
    """Like `number_around`, for `blocks[start:stop]`."""
    while start < stop:
        count = stop - start
        low = blocks[start - 1]._order if start else None
        high = blocks[stop]._order if stop < len(blocks) else None
        if numbers := _spread(low, high, count):
            for block, number in zip(blocks[start:stop], numbers, strict=True):
                block._order = number
            return
        start, stop = max(start - count, 0), min(stop + count, len(blocks))


def index_of(block: Block, blocks: list[Block]) -> int:
    """`blocks.index(block)` by bisection. The blocks of a new region are numbered on the way."""
    index = bisect_left(blocks, block._order, key=_order_of)
    if index < len(blocks) and blocks[index] is block:
        return index
    number_blocks(blocks, 0, len(blocks))
    return blocks.index(block)
