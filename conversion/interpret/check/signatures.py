"""Telling what became of each argument and result when a pass changed a signature."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from conversion.interpret.casts import can_stand_for
from conversion.ir.base import Type
from conversion.ir.types import I1, AnyMemRef, AnyTensor, ComplexType, FunctionType, element_of

_MOST_GUESSES = 32


class Place(NamedTuple):
    """Some arguments or some results of the new function."""

    is_argument: bool
    span: slice


class Correspondence(NamedTuple):
    """For each old argument and result, where it is now. A result may have been dropped."""

    arguments: list[slice]
    results: list[Place | None]


def _spans(new: Sequence[Type], start: int, old: Type) -> list[slice]:
    """The runs of types from `start` on that can stand for `old`."""
    ends = range(start + 1, min(start + 2, len(new)) + 1)
    return [slice(start, end) for end in ends if can_stand_for(new[start:end], old)]


def correspondences(old: FunctionType, new: FunctionType) -> list[Correspondence]:
    """The ways to read `new` as `old`, likeliest first.

    Order is kept. A shaped result may have become an argument after the others, or be gone, and
    `i1` results may have been added at the end.
    """
    arguments = [slice(0, 0)]
    for type_ in old.inputs:
        spans = _spans(new.inputs, arguments[-1].stop, type_)
        if not spans:
            return []
        arguments += spans
    if not all(isinstance(type_, AnyMemRef) for type_ in new.inputs[arguments[-1].stop :]):
        return []
    found = _result_places(old.results, new, arguments[-1].stop, 0)
    return [Correspondence(arguments[1:], places) for places in islice(found, _MOST_GUESSES)]


def _result_places(
    old: Sequence[Type], new: FunctionType, next_argument: int, next_result: int
) -> Iterator[list[Place | None]]:
    unexplained = len(new.inputs) - next_argument
    unexplained += sum(type_ is not I1 for type_ in new.results[next_result:])
    if unexplained > sum(1 + isinstance(element_of(type_), ComplexType) for type_ in old):
        return
    if not old:
        yield []
        return
    choices: list[tuple[Place | None, int, int]] = []
    for span in _spans(new.results, next_result, old[0]):
        choices.append((Place(False, span), next_argument, span.stop))
    for span in _spans(new.inputs, next_argument, old[0]):
        choices.append((Place(True, span), span.stop, next_result))
    if isinstance(old[0], AnyTensor | AnyMemRef):
        choices.append((None, next_argument, next_result))
    for place, argument, result in choices:
        for rest in _result_places(old[1:], new, argument, result):
            yield [place, *rest]
