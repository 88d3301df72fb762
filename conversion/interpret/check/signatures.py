"""Telling what became of each argument and result when a pass changed a signature."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from conversion.interpret.encodings import Encoding, encodings, paths
from conversion.interpret.type_meanings import held_type, part_slices, part_types
from conversion.ir.base import Type
from conversion.ir.types import I1, I8, AnyMemRef, AnyTensor, FunctionType, MemRefType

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
    workspace: MemRefType | None = None
    """The type of a new argument after the old ones, which is only room for temporaries."""


class _Cursor(NamedTuple):
    """How many of the new arguments and results are accounted for."""

    arguments: int
    results: int


def correspondences(
    old: FunctionType, new: FunctionType, donated: Collection[int] = ()
) -> Iterator[Correspondence]:
    """The ways to read `new` as `old`, likeliest first.

    Order is kept. A shaped result may have become an argument after the others, or be gone, and
    `i1` results may have been added at the end. The `donated` results are likely to be gone.
    """
    yield from _readings(old, new, donated, None)
    for type_ in new.inputs[len(old.inputs) : len(old.inputs) + 1]:
        if isinstance(type_, MemRefType) and type_.element is I8 and type_.count is not None:
            yield from _readings(old, new, donated, type_)


def _readings(
    old: FunctionType, new: FunctionType, donated: Collection[int], workspace: MemRefType | None
) -> Iterator[Correspondence]:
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
        if position == len(old.inputs):
            yield None, at._replace(arguments=at.arguments + (workspace is not None))
            return
        if not first_possible_output <= at.arguments <= len(new.inputs):
            return
        index = position - len(old.inputs) - 1
        type_ = old.results[index]
        if index in donated:
            yield None, at
        yield from places(type_, at, is_argument=False)
        yield from places(type_, at, is_argument=True)
        if index not in donated and isinstance(held_type(type_), AnyTensor | AnyMemRef):
            yield None, at

    def is_complete(at: _Cursor) -> bool:
        return at.arguments == len(new.inputs) and set(new.results[at.results :]) <= {I1}

    found = paths(len(old.inputs) + 1 + len(old.results), _Cursor(0, 0), steps, is_complete)
    for path, _ in islice(found, _MOST_GUESSES):
        arguments = [place for place in path[: len(old.inputs)] if place is not None]
        yield Correspondence(arguments, path[len(old.inputs) + 1 :], workspace)
