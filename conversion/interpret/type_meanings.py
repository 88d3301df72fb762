"""How the interpreter holds the values of a plugin's types, and how a pass maps values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple, ParamSpec

from conversion.interpret.meanings import load_meanings
from conversion.ir.base import Type
from conversion.ir.types import TupleType, element_of, with_element
from conversion.support.generics import TypeVar

if TYPE_CHECKING:
    from numpy.random import Generator
    from numpy.typing import NDArray

    Arrays = NDArray[Any] | Sequence[NDArray[Any]]  # Any: the element types are the program's

_T = TypeVar("_T", bound=Type)
_R = TypeVar("_R")
_P = ParamSpec("_P")


class TypeMeaning(NamedTuple):
    """What the values of a type are."""

    held_as: Type
    """A number, vector, tensor or memref type, another type with a meaning, or a tuple of those.

    The fields of a tuple are the value's parts. Any other value is its own only part.
    """
    sample: Callable[[Generator, tuple[int, ...]], Arrays] | None = None
    """Makes random valid values that fill a shape, as an array for each part."""


class ValueMapping(NamedTuple):
    """What a pass turns the values of a type into."""

    types: Sequence[Type]
    """The types that one value becomes."""
    split: Callable[..., Arrays]
    """From an array for each part of the old value, to one for each part of the new values."""
    merge: Callable[..., Arrays]
    """The other way."""


_Rules = list[tuple[type[Type], Callable[[Any], _R | None]]]  # Any: a type of the class beside it

_MEANINGS: _Rules[TypeMeaning] = []
_MAPPINGS: _Rules[ValueMapping] = []
_CLEAR_CACHES: list[Callable[[], None]] = []


def cache_by_type(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Caches a function of types until another rule is registered."""
    cached = cache(function)
    _CLEAR_CACHES.append(cached.cache_clear)
    return cached  # type: ignore[return-value]  # typeshed forgets the parameters


def _registrar(
    rules: _Rules[_R], kind: type[_T]
) -> Callable[[Callable[[_T], _R | None]], Callable[[_T], _R | None]]:
    def register(rule: Callable[[_T], _R | None]) -> Callable[[_T], _R | None]:
        rules.insert(0, (kind, rule))
        for clear in _CLEAR_CACHES:
            clear()
        return rule

    return register


def type_meaning(
    kind: type[_T],
) -> Callable[[Callable[[_T], TypeMeaning | None]], Callable[[_T], TypeMeaning | None]]:
    """Makes the decorated function give the meaning of each type of a class, or None to pass."""
    return _registrar(_MEANINGS, kind)


def value_mapping(
    kind: type[_T],
) -> Callable[[Callable[[_T], ValueMapping | None]], Callable[[_T], ValueMapping | None]]:
    """Makes the decorated function say what a pass makes of each type of a class, or None to pass.

    The mapping applies wherever a signature or an unrealized cast has its types in place of that
    type, also as the elements of vectors, tensors and memrefs.
    """
    return _registrar(_MAPPINGS, kind)


def _answers(rules: _Rules[_R], type_: Type) -> Iterator[_R]:
    load_meanings(type_.mnemonic)
    found = (rule(type_) for kind, rule in rules if isinstance(type_, kind))
    return (answer for answer in found if answer is not None)


@cache_by_type
def meaning_of_type(type_: Type) -> TypeMeaning | None:
    """The newest meaning that is registered for a type."""
    return next(_answers(_MEANINGS, type_), None)


@cache_by_type
def mappings_of(type_: Type) -> list[ValueMapping]:
    """The mappings that are registered for a type, newest first."""
    return list(_answers(_MAPPINGS, type_))


@cache_by_type
def held_type(type_: Type) -> Type:
    """The type, with each type in it that has a meaning replaced by what it is held as."""
    if known := meaning_of_type(type_):
        return held_type(known.held_as)
    if isinstance(type_, TupleType):
        return TupleType(tuple(map(held_type, type_.elements)))
    element = element_of(type_)
    return type_ if element is type_ else with_element(type_, held_type(element))


def part_types(types: Iterable[Type]) -> list[Type]:
    """The builtin type of each part of some values."""
    parts = []
    for type_ in map(held_type, types):
        parts += part_types(type_.elements) if isinstance(type_, TupleType) else [type_]
    return parts


def part_slices(types: Iterable[Type]) -> list[slice]:
    """For each of some values, where its parts are among those of all."""
    ends = list(accumulate((len(part_types([type_])) for type_ in types), initial=0))
    return list(map(slice, ends, ends[1:]))


def part_names(noun: str, types: Iterable[Type]) -> list[str]:
    """What a message calls each part of some values, such as "part 1 of result 0"."""
    counts = enumerate(parts.stop - parts.start for parts in part_slices(types))
    return [
        f"part {part} of {noun} {position}" if count > 1 else f"{noun} {position}"
        for position, count in counts
        for part in range(count)
    ]


def to_parts(values: Iterable[object]) -> list[object]:
    """What some values hold, with each tuple replaced by its parts."""
    return [part for v in values for part in (to_parts(v) if type(v) is tuple else [v])]


def from_parts(parts: Iterator[object], types: Iterable[Type]) -> list[object]:
    """Undoes `to_parts`."""
    return [
        tuple(from_parts(parts, type_.elements)) if isinstance(type_, TupleType) else next(parts)
        for type_ in map(held_type, types)
    ]
