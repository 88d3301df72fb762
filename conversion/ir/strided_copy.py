"""Copying a strided box of bytes, with the loop over the elements left to `memoryview`.

One axis is copied by slice assignment, and Python loops over the others. That axis is cut into
blocks whose cache lines stay loaded until the neighbouring slices have used the rest of them.
"""

from collections.abc import Iterator, Sequence
from math import gcd
from typing import Literal, NamedTuple

_WORDS: dict[int, Literal["B", "H", "I", "Q"]] = {1: "B", 2: "H", 4: "I", 8: "Q"}
_BLOCK = 512
"""How many words a strided slice takes at most."""
_SLICE_COST = 50
"""Making a slice takes about as long as copying this many strided words."""


class Axis(NamedTuple):
    """A dimension of the box, and its stride on each side."""

    size: int
    read: int
    written: int

    @property
    def is_contiguous(self) -> bool:
        return self.read == self.written == 1


def copy_strided(source: bytearray, target: bytearray, axes: Sequence[Axis], width: int) -> None:
    """Copies a box of elements of `width` bytes. The strides count elements, and are positive."""
    *outer, run = _merged([*(Axis(n, r * width, w * width) for n, r, w in axes), Axis(width, 1, 1)])
    strides = [stride for axis in outer for stride in (axis.read, axis.written)]
    word = gcd(max(_WORDS), run.size, len(source), len(target), *strides)
    loops = [Axis(run.size // word, 1, 1), *(Axis(n, r // word, w // word) for n, r, w in outer)]
    size, read, written = sliced = min(loops, key=_cost_per_word)
    loops.remove(sliced)
    loops = [axis for axis in loops if axis.size > 1]
    loops.sort(key=lambda axis: min(axis.read, axis.written), reverse=True)
    old, new = memoryview(source).cast(_WORDS[word]), memoryview(target).cast(_WORDS[word])
    block = size if sliced.is_contiguous else _BLOCK
    for first in range(0, size, block):
        count = min(block, size - first)
        old_span, new_span = count * read, count * written
        for i, j in _offsets(loops, first * read, first * written):
            new[j : j + new_span : written] = old[i : i + old_span : read]


def _merged(axes: Sequence[Axis]) -> list[Axis]:
    """Joins the neighbours that are one axis on both sides. The last axis stays the last."""
    merged = [axes[-1]]
    for axis in reversed(axes[:-1]):
        size, read, written = merged[-1]
        if (axis.read, axis.written) == (size * read, size * written):
            merged[-1] = Axis(axis.size * size, read, written)
        elif axis.size > 1:
            merged.append(axis)
    return merged[::-1]


def _cost_per_word(axis: Axis) -> float:
    if axis.is_contiguous:
        return _SLICE_COST / axis.size
    may_miss_twice = axis.read > 1 and axis.written > 1
    return _SLICE_COST / min(axis.size, _BLOCK) + (1.5 if may_miss_twice else 1)


def _offsets(loops: Sequence[Axis], old: int, new: int) -> Iterator[tuple[int, int]]:
    """Where each iteration reads and writes. The last loop is the innermost."""
    if not loops:
        yield old, new
        return
    size, read, written = loops[-1]
    for i, j in _offsets(loops[:-1], old, new):
        reads, writes = range(i, i + size * read, read), range(j, j + size * written, written)
        yield from zip(reads, writes, strict=True)
