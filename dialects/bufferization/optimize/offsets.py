"""Offsets for buffers with known lifetimes: the best of a few greedy placements."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from operator import add
from typing import NamedTuple

from conversion.analysis import FOREVER

_MOST_NEIGHBOURS = 200
"""A buffer that lives beside more than these goes on top of them, unsearched."""


class Request(NamedTuple):
    """A size that is needed from one position up to and including another."""

    size: int
    first: int
    last: int


class _Shelf:
    """Byte ranges, and the highest end among them."""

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
    lowest, floor = FOREVER, _most_needed(requests)
    for key in _ORDERS:
        offsets = _place(requests, key)
        top = max(map(add, offsets, (request.size for request in requests)), default=0)
        best, lowest = (offsets, top) if top < lowest else (best, lowest)
        if lowest <= floor + floor // 100:
            break
    return best


def _most_needed(requests: Sequence[Request]) -> int:
    changes = [
        change for size, first, last in requests for change in ((first, size), (last + 1, -size))
    ]
    return max(accumulate(size for _, size in sorted(changes)), default=0)


def _place(requests: Sequence[Request], key: Callable[[Request], tuple[int, int]]) -> list[int]:
    """Puts each request in turn into the lowest gap that fits.

    Time is a segment tree. Two lifetimes meet if one covers the other's start, so a node lists the
    buffers that cover all of it, and those that start within it.
    """
    starts = sorted({request.first for request in requests})
    leaves = {start: index + len(starts) for index, start in enumerate(starts)}
    covering: dict[int, _Shelf] = {}
    starting: dict[int, _Shelf] = {}
    offsets = [0] * len(requests)
    for index in sorted(range(len(requests)), key=lambda i: key(requests[i])):
        size, first, last = requests[index]
        leaf = leaves[first]
        spanned = list(_nodes(leaf, bisect_right(starts, last) + len(starts)))
        above = [leaf >> level for level in range(leaf.bit_length())]
        shelves = [
            *filter(None, map(covering.get, above)),
            *filter(None, map(starting.get, spanned)),
        ]
        offset = offsets[index] = _lowest_gap(shelves, size)
        taken = offset, offset + size
        for index_of, nodes in (covering, spanned), (starting, above):
            for node in nodes:
                shelf = index_of.get(node) or index_of.setdefault(node, _Shelf())
                if len(shelf.taken) <= _MOST_NEIGHBOURS:
                    shelf.taken.append(taken)
                if shelf.top < taken[1]:
                    shelf.top = taken[1]
    return offsets


def _nodes(low: int, high: int) -> Iterator[int]:
    """The fewest nodes that cover the leaves from `low` up to but not including `high`."""
    while low < high:
        if low & 1:
            yield low
        if high & 1:
            yield high - 1
        low, high = (low + 1) >> 1, high >> 1


def _lowest_gap(shelves: Sequence[_Shelf], size: int) -> int:
    if sum(len(shelf.taken) for shelf in shelves) > _MOST_NEIGHBOURS:
        return max(shelf.top for shelf in shelves)
    offset = 0
    for start, end in sorted({taken for shelf in shelves for taken in shelf.taken}):
        if start - offset >= size:
            break
        offset = max(offset, end)
    return offset
