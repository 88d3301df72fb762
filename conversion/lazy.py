"""Importing on first use, which keeps start-up short."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any


def load(path: str) -> Any:  # Any: the caller knows what the path names
    """Returns the object at `module:name`."""
    module, _, name = path.partition(":")
    return getattr(import_module(module), name)


def deferred(path: str) -> Callable[..., Any]:  # Any: as in `load`
    """Returns a function that calls the one at `module:name`."""
    return lambda *args, **kwargs: load(path)(*args, **kwargs)


def lazy_exports(package: str, *modules: str) -> Callable[[str], object]:
    """Returns a `__getattr__` that finds the names in `__all__` in the first module with them."""

    def find(name: str) -> object:
        namespace = vars(sys.modules[package])
        if name in namespace["__all__"]:
            for module in modules:
                names = vars(import_module(module, package))
                if name in names:
                    return namespace.setdefault(name, names[name])
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
