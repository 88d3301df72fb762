"""What each op does when it runs."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from conversion.ir.core import Op
from conversion.registry import REGISTRY
from conversion.support.generics import TypeVar

if TYPE_CHECKING:
    from conversion.interpret.interpreter import Interpreter

_Op = TypeVar("_Op", bound=Op)
_R = TypeVar("_R")
_Function = Callable[[_Op, "Interpreter"], object]
_F = TypeVar("_F", bound=_Function[Any])  # Any: the function says what its ops have in common


class Meaning(NamedTuple):
    """A function that runs ops of one kind."""

    function: _Function[Any]  # Any: the class that it was registered for
    lanewise: bool


_MEANINGS: dict[type[Op] | str, Meaning] = {}
_FOUND: dict[type[Op], Meaning] = {}
"""What `meaning_of` has found since the last registration."""


@overload
def meaning(
    kind: type[_Op], /, *, lanewise: bool = False
) -> Callable[[Callable[[_Op, Interpreter], _R]], Callable[[_Op, Interpreter], _R]]: ...
@overload
def meaning(*names: str, lanewise: bool = False) -> Callable[[_F], _F]: ...
@overload
def meaning(
    a: type[Op], b: type[Op], /, *more: type[Op], lanewise: bool = False
) -> Callable[[_F], _F]: ...
def meaning(*kinds: type[Op] | str, lanewise: bool = False) -> Callable[[_F], _F]:
    """Makes the decorated function run ops of some classes or names, or calls of an `@external`.

    It takes the op and the `Interpreter`, and returns the result, or a list or tuple of several.
    A branch returns the position of the successor to go to. `lanewise` promises that arrays may
    stand in for scalar operands, so that one call does the work of a whole loop nest.
    """

    def register(function: _F) -> _F:
        _MEANINGS.update(dict.fromkeys(kinds, Meaning(function, lanewise)))
        _FOUND.clear()
        return function

    return register


def load_meanings(name: str) -> None:
    """Imports the meanings of the dialect that an op's or a type's name belongs to."""
    dialect = REGISTRY.dialect(name.partition(".")[0]) if name else None
    if dialect and dialect.interpret:
        import_module(dialect.interpret)


def meaning_of(kind: type[Op] | str) -> Meaning | None:
    """What is registered for a name, or for a class: under its name, itself or its nearest base."""
    if isinstance(kind, str):
        return _MEANINGS.get(kind)
    if kind not in _FOUND:
        load_meanings(kind.name)
        keys: list[type[Op] | str] = [kind.name, *kind.__mro__]
        if known := next(filter(None, map(_MEANINGS.get, keys)), None):
            _FOUND[kind] = known
    return _FOUND.get(kind)


def same_meaning(kind: type[Op] | str, like: type[Op]) -> None:
    """Makes ops run as those of the class `like` do, whose fields they must have."""
    known = meaning_of(like)
    assert known is not None
    _MEANINGS[kind] = known
    _FOUND.clear()
