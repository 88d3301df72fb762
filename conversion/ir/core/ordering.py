"""Numbers that say which of two ops in a block comes first, given out only when asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conversion.ir.core.ops import Op

_SPACING = 1 << 20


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
        if low is None:
            low = (high or 0) - (count + 1) * _SPACING
        step = _SPACING if high is None else (high - low) // (count + 1)
        if step >= min(count, _SPACING):
            break
        reach = count
    current: Op | None = first
    for position in range(1, count + 1):
        assert current is not None
        current._order = low + position * step
        current = current.next
