"""Telling what became of each argument and result when a pass changed a signature."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from conversion.interpret.encodings import Encoding, encodings, paths
from conversion.interpret.type_meanings import held_type, part_slices, part_types
from conversion.ir.base import Type
from conversion.ir.types import I1, AnyMemRef, AnyTensor, FunctionType

_MOST_GUESSES = 32


class Place(NamedTuple):
    """Where an old value is now: some parts of the new function's arguments, or of its results."""

    is_argument: bool
    parts: slice
    encoding: Encoding


class Correspondence(NamedTuple):
    """The place of each old argument and result. A result may have been dropped."""

    arguments: list[Place]
    results: list[Place | None]


class _Cursor(NamedTuple):
    """How many of the new arguments and results are accounted for."""

    arguments: int
    results: int


def correspondences(old: FunctionType, new: FunctionType) -> Iterator[Correspondence]:
    """The ways to read `new` as `old`, likeliest first.

    Order is kept. A shaped result may have become an argument after the others, or be gone, and
    `i1` results may have been added at the end.
    """
    slices = {True: part_slices(new.inputs), False: part_slices(new.results)}
    by_value = (n for n, t in enumerate(new.inputs, 1) if not isinstance(held_type(t), AnyMemRef))
    first_possible_output = max(by_value, default=0)

    def places(type_: Type, at: _Cursor, is_argument: bool) -> Iterator[tuple[Place, _Cursor]]:
        start, types = (at.arguments, new.inputs) if is_argument else (at.results, new.results)
        first = slices[is_argument][start - 1].stop if start else 0
        for encoding in encodings(type_, types[start:]):
            end, parts = start + len(encoding.types), len(part_types(encoding.types))
            after = _Cursor(end, at.results) if is_argument else _Cursor(at.arguments, end)
            yield Place(is_argument, slice(first, first + parts), encoding), after

    def steps(position: int, at: _Cursor) -> Iterator[tuple[Place | None, _Cursor]]:
        if position < len(old.inputs):
            yield from places(old.inputs[position], at, is_argument=True)
            return
        if at.arguments < first_possible_output:
            return
        type_ = old.results[position - len(old.inputs)]
        yield from places(type_, at, is_argument=False)
        yield from places(type_, at, is_argument=True)
        if isinstance(held_type(type_), AnyTensor | AnyMemRef):
            yield None, at

    def is_complete(at: _Cursor) -> bool:
        return at.arguments == len(new.inputs) and set(new.results[at.results :]) <= {I1}

    found = paths(len(old.inputs) + len(old.results), _Cursor(0, 0), steps, is_complete)
    for path, _ in islice(found, _MOST_GUESSES):
        arguments = [place for place in path[: len(old.inputs)] if place is not None]
        yield Correspondence(arguments, path[len(old.inputs) :])
