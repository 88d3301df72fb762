"""How a converted program spreads one value over values of other types."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from conversion.interpret.data import Data
from conversion.interpret.faults import CannotRun
from conversion.interpret.numbers import Array, NumberType, cast_elements, make_complex, scalar_type
from conversion.interpret.type_meanings import (
    ValueMapping,
    cache_by_type,
    mappings_of,
    meaning_of_type,
    part_types,
    value_mapping,
)
from conversion.ir.base import Type
from conversion.ir.diagnostics import pluralize
from conversion.ir.types import (
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    ShapedType,
    TupleType,
    compatible_shapes,
    element_of,
    with_element,
)
from conversion.support.generics import TypeVar

_Step = TypeVar("_Step")
_State = TypeVar("_State", bound=Hashable)

_Convert = Callable[[Sequence[Data]], list[Data]]
_FAMILIES = (IntegerType | IndexType, FloatType, ComplexType)


class Encoding(NamedTuple):
    """One way in which values of `types` stand for an old value."""

    types: Sequence[Type]
    split: _Convert
    """From the parts of the old value to those of the new ones."""
    merge: _Convert
    is_mapped: bool
    """Whether a `ValueMapping` is involved. If not, each part keeps its numbers."""


@value_mapping(ComplexType)
def _real_and_imaginary(type_: ComplexType) -> ValueMapping:
    return ValueMapping([type_.element] * 2, lambda z: (z.real, z.imag), make_complex)


def encodings(old: Type, new: Sequence[Type], outer: Sequence[Type] = ()) -> Iterator[Encoding]:
    """The ways in which the first few of the `new` types can stand for `old`, likeliest first.

    A type that is unchanged is not mapped, and a mapping that fits rules out a plain change of
    container or width. Mappings compose, since several passes may have run; `outer` are the types
    that were mapped on the way to `old`, and none is mapped twice.
    """
    is_kept = bool(new) and element_of(new[0]) is element_of(old)
    stages = [_mapped(old, new, outer), _unwrapped(old, new, outer)]
    stages.insert(0 if is_kept else 2, _plain(old, new))
    settled: set[int] = set()
    for stage in stages:
        lengths = set()
        for encoding in stage:
            if len(encoding.types) not in settled:
                lengths.add(len(encoding.types))
                yield encoding
        settled |= lengths


@cache_by_type
def encoding_as(old: Type, new: tuple[Type, ...]) -> Encoding | None:
    """The likeliest way in which all of the `new` types stand for `old`."""
    return next((each for each in encodings(old, new) if len(each.types) == len(new)), None)


def _plain(old: Type, new: Sequence[Type]) -> Iterator[Encoding]:
    """The same numbers in one value, perhaps of another container or width."""
    have, want = part_types([old]), part_types(new[:1])
    if new and len(have) == len(want) and all(map(_can_hold, want, have)):
        yield Encoding(new[:1], partial(_cast, want), partial(_cast, have), is_mapped=False)


def _can_hold(new: Type, old: Type) -> bool:
    scalars = scalar_type(new), scalar_type(old)
    return (
        any(all(isinstance(scalar, family) for scalar in scalars) for family in _FAMILIES)
        and isinstance(new, NumberType) == isinstance(old, NumberType)
        and compatible_shapes(*(_filled(type_, element_of(type_)) for type_ in (new, old)))
    )


def _filled(container: Type, element: Type) -> Type:
    """A container of such elements. Dimensions that they have themselves become its last."""
    if isinstance(container, ShapedType) and isinstance(element, ShapedType):
        return container.replace(shape=container.shape + element.shape, element=element.element)
    return with_element(container, element)


def _cast(types: Sequence[Type], parts: Sequence[Data]) -> list[Data]:
    pairs = zip(parts, types, strict=True)
    return [Data(cast_elements(part.values, type_), part.undefined) for part, type_ in pairs]


def _unwrapped(old: Type, new: Sequence[Type], outer: Sequence[Type]) -> Iterator[Encoding]:
    """The encodings of what a type is held as; for a tuple, those of its fields in turn."""
    if isinstance(old, TupleType):
        yield from _in_turn(old.elements, new, outer)
    elif known := meaning_of_type(element_of(old)):
        yield from encodings(with_element(old, known.held_as), new, outer)


def _mapped(old: Type, new: Sequence[Type], outer: Sequence[Type]) -> Iterator[Encoding]:
    """The encodings that start with a mapping of the type itself, or of its elements."""
    if old in outer:
        return
    for subject in dict.fromkeys([old, element_of(old)]):
        for mapping in mappings_of(subject):
            types = [type_ if subject is old else _filled(old, type_) for type_ in mapping.types]
            rank = 0 if subject is old else getattr(old, "rank", None)
            split = partial(_apply, mapping.split, part_types(types), rank)
            merge = partial(_apply, mapping.merge, part_types([old]), rank)
            for rest in _in_turn(types, new, [*outer, old]):
                yield Encoding(rest.types, _then(split, rest.split), _then(rest.merge, merge), True)


def _then(first: _Convert, second: _Convert) -> _Convert:
    return lambda parts: second(first(parts))


def _apply(
    function: Callable[..., Array | Sequence[Array]],
    types: Sequence[Type],
    rank: int | None,
    parts: Sequence[Data],
) -> list[Data]:
    """Maps each element of the first `rank` dimensions. It is undefined if any part of it is."""
    results = as_parts(function(*(part.values for part in parts)), types)
    if all(part.undefined is None for part in parts):
        return results
    rank = min(len(each.shape) for each in (*parts, *results)) if rank is None else rank
    masks = [part.mask().any(tuple(range(rank, len(part.shape)))) for part in parts]
    undefined = np.asarray(np.any(masks, axis=0))
    # Transposed, the leading dimensions are those that broadcasting lines up.
    return [Data(each.values, np.broadcast_to(undefined.T, each.shape[::-1]).T) for each in results]


def as_parts(arrays: Array | Sequence[Array], types: Sequence[Type]) -> list[Data]:
    """What a plugin's function returned, as parts of those types."""
    given = arrays if isinstance(arrays, list | tuple) else [arrays]
    if len(given) != len(types):
        wanted = f"{pluralize(len(types), 'array')} ({', '.join(map(str, types))})"
        raise CannotRun(f"a mapping or a sample must give {wanted}, but gave {len(given)}")
    return list(map(Data.of, given, types))


def _in_turn(old: Sequence[Type], new: Sequence[Type], outer: Sequence[Type]) -> Iterator[Encoding]:
    """The encodings of several values, one after the other."""

    def steps(position: int, start: int) -> Iterator[tuple[Encoding, int]]:
        found = encodings(old[position], new[start:], outer)
        return ((encoding, start + len(encoding.types)) for encoding in found)

    old_counts = [len(part_types([type_])) for type_ in old]
    for path, end in paths(len(old), 0, steps):
        new_counts = [len(part_types(encoding.types)) for encoding in path]
        split = partial(_piecewise, [encoding.split for encoding in path], old_counts)
        merge = partial(_piecewise, [encoding.merge for encoding in path], new_counts)
        yield Encoding(new[:end], split, merge, any(encoding.is_mapped for encoding in path))


def _piecewise(
    functions: Sequence[_Convert], counts: Sequence[int], parts: Sequence[Data]
) -> list[Data]:
    remaining = iter(parts)
    pairs = zip(functions, counts, strict=True)
    return [part for convert, count in pairs for part in convert(list(islice(remaining, count)))]


def paths(
    length: int,
    start: _State,
    steps: Callable[[int, _State], Iterable[tuple[_Step, _State]]],
    is_goal: Callable[[_State], bool] = lambda state: True,
) -> Iterator[tuple[list[_Step], _State]]:
    """Each sequence of `length` steps that reaches a goal, with that goal.

    `steps` gives the choices at a position and in a state, each with the next state. The search is
    depth-first, and remembers dead ends, so that it takes polynomial time to fail.
    """
    dead_ends: set[tuple[int, _State]] = set()
    path: list[_Step] = []
    found = 0

    def choices(position: int, state: _State) -> Iterator[tuple[_Step, _State]]:
        found_before = found
        if (position, state) not in dead_ends:
            yield from steps(position, state)
        if found == found_before:
            dead_ends.add((position, state))

    if not length and is_goal(start):
        yield [], start
    stack = [choices(0, start)] if length else []
    while stack:
        if (choice := next(stack[-1], None)) is None:
            stack.pop()
            continue
        step, state = choice
        path[len(stack) - 1 :] = [step]
        if len(path) < length:
            stack.append(choices(len(path), state))
        elif is_goal(state):
            found += 1
            yield list(path), state
