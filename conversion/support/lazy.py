"""Importing on first use, which keeps start-up short."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from conversion.support.generics import Generic, TypeVar

_X = TypeVar("_X")


def load(path: str) -> Any:  # Any: the caller knows what the path names
    """Returns the object at `module:name`."""
    module, _, name = path.partition(":")
    return getattr(import_module(module), name)


def deferred(path: str) -> Callable[..., Any]:  # Any: as in `load`
    """Returns a function that calls the one at `module:name`."""
    return lambda *args, **kwargs: load(path)(*args, **kwargs)


def export_lazily(package: str, *, optional: str = "") -> None:
    """Gives a package the names that its `__init__.pyi` imports, each loaded on first use.

    Those from the module `optional` need an extra, and so `import *` leaves them out.
    """
    namespace = vars(sys.modules[package])
    stub = namespace["__loader__"].get_data(namespace["__file__"] + "i").decode()
    homes: dict[str, str] = {}
    for statement in f"\n{stub}".split("\nfrom ")[1:]:
        module, _, *words = statement.replace(",", " ").split()
        homes |= {words[at - 1]: module for at, word in enumerate(words) if word == "as"}

    def find(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return namespace.setdefault(name, getattr(import_module(homes[name]), name))

    namespace["__all__"] = [name for name, module in homes.items() if module != optional]
    namespace["__getattr__"] = find
    namespace["__dir__"] = lambda: sorted({*namespace, *namespace["__all__"]})


class Memoizing:
    """The base of a class with `memoized` properties: it gives even a compiled one a `__dict__`."""


class memoized(Generic[_X]):
    """`functools.cached_property`, which mypyc would silently compile without the cache."""

    def __init__(self, compute: Callable[[Any], _X]) -> None:  # Any: the class that has it
        self._compute = compute

    def __get__(self, instance: Memoizing, owner: object = None) -> _X:
        if instance is None:
            return self
        value = self._compute(instance)
        setattr(instance, self._compute.__name__, value)
        return value
