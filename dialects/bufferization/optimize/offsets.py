"""Offsets for buffers with known lifetimes: the best of a few greedy placements."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from operator import add
from typing import NamedTuple

from conversion.analysis import FOREVER

_MOST_INTERFERING = 200
"""A buffer that interferes with more than this many goes above them, with no search for a gap."""


class Request(NamedTuple):
    """A number of bytes and its live range, which includes both ends."""

    size: int
    first: int
    last: int


class _Occupied:
    """The byte ranges that are taken at one node of the segment tree, and the highest end."""

    def __init__(self) -> None:
        self.taken: list[tuple[int, int]] = []
        self.top = 0


_ORDERS: list[Callable[[Request], tuple[int, int]]] = [
    lambda request: (-request.size, request.first),
    lambda request: (request.first - request.last, -request.size),
    lambda request: (request.size * (request.first - request.last - 1), request.first),
]
"""The largest first, the longest lived first, and the product of both."""


def assign_offsets(requests: Sequence[Request]) -> list[int]:
    """An offset for each request, such that no two overlap while both are needed."""
    best: list[int] = []
    lowest, lower_bound = FOREVER, _peak(requests)
    for key in _ORDERS:
        offsets = _place(requests, key)
        top = max(map(add, offsets, (request.size for request in requests)), default=0)
        best, lowest = (offsets, top) if top < lowest else (best, lowest)
        if lowest <= lower_bound + lower_bound // 100:
            break
    return best


def _peak(requests: Sequence[Request]) -> int:
    changes = [
        change for size, first, last in requests for change in ((first, size), (last + 1, -size))
    ]
    return max(accumulate(size for _, size in sorted(changes)), default=0)


def _place(requests: Sequence[Request], key: Callable[[Request], tuple[int, int]]) -> list[int]:
    """Puts each request in turn into the lowest gap that fits.

    A segment tree over the start positions finds the buffers that interfere. Two live ranges
    overlap if one covers the start of the other, so each node lists the buffers that cover all of
    its positions, and those that start at one of them.
    """
    starts = sorted({request.first for request in requests})
    leaves = {start: index + len(starts) for index, start in enumerate(starts)}
    covering: dict[int, _Occupied] = {}
    starting: dict[int, _Occupied] = {}
    offsets = [0] * len(requests)
    for index in sorted(range(len(requests)), key=lambda i: key(requests[i])):
        size, first, last = requests[index]
        leaf = leaves[first]
        spanned = list(_nodes(leaf, bisect_right(starts, last) + len(starts)))
        above = [leaf >> level for level in range(leaf.bit_length())]
        interfering = [
            *filter(None, map(covering.get, above)),
            *filter(None, map(starting.get, spanned)),
        ]
        offset = offsets[index] = _lowest_gap(interfering, size)
        taken = offset, offset + size
        for index_of, nodes in (covering, spanned), (starting, above):
            for node in nodes:
                occupied = index_of.get(node) or index_of.setdefault(node, _Occupied())
                if len(occupied.taken) <= _MOST_INTERFERING:
                    occupied.taken.append(taken)
                if occupied.top < taken[1]:
                    occupied.top = taken[1]
    return offsets


def _nodes(low: int, high: int) -> Iterator[int]:
    """The fewest nodes that cover the leaves from `low` up to but not including `high`."""
    while low < high:
        if low & 1:
            yield low
        if high & 1:
            yield high - 1
        low, high = (low + 1) >> 1, high >> 1


def _lowest_gap(interfering: Sequence[_Occupied], size: int) -> int:
    if sum(len(occupied.taken) for occupied in interfering) > _MOST_INTERFERING:
        return max(occupied.top for occupied in interfering)
    offset = 0
    for start, end in sorted({taken for occupied in interfering for taken in occupied.taken}):
        if start - offset >= size:
            break
        offset = max(offset, end)
    return offset
