"""The dialects and passes that can be named, and the plugins that supply them."""

from __future__ import annotations

import importlib
import sys
from _thread import RLock
from collections.abc import Sequence
from os import PathLike, fspath
from os.path import dirname, join
from typing import TYPE_CHECKING, NamedTuple

from conversion.ir.builtin import BUILTIN
from conversion.ir.core import Op
from conversion.ir.diagnostics import Diagnostic, IRError, check_argument
from conversion.ir.dialect import Dialect
from conversion.support.generics import TypeVar
from conversion.support.lazy import load

if TYPE_CHECKING:
    from conversion.passes.base import Pass
    from conversion.releases.table import Spellings

_X = TypeVar("_X")

ENTRY_POINT_GROUP = "conversion.plugins"
_BUILT_IN = "dialects:PLUGIN"


class Lazy(NamedTuple):
    """A dialect or pass that is imported from `path`, a `module:name`, when it is first named."""

    name: str
    path: str
    topic: str = ""
    """For a pass, the heading under which `--help` lists it."""


def _loaded(found: _X | Lazy) -> _X:
    thing: _X = load(found.path) if isinstance(found, Lazy) else found
    return thing


class Plugin:
    """Dialects and passes to offer. `spellings` is the path of a table of older syntax."""

    def __init__(
        self,
        *,
        dialects: Sequence[Dialect | Lazy] = (),
        passes: Sequence[type[Pass] | Lazy] = (),
        spellings: str = "",
    ) -> None:
        for pass_ in passes:
            if not pass_.name:
                raise TypeError(f'{pass_!r} needs a name, as in class X(Pass, name="x")')
        for dialect in dialects:
            if (
                not isinstance(dialect, Lazy)
                and check_argument("a plugin's dialect", dialect, Dialect).strangers
            ):
                problem = f"the dialect '{dialect.name}' lists '{dialect.strangers[0]}'"
                raise ValueError(f"{problem}, whose name must start with '{dialect.name}.'")
        self.dialects, self.passes, self.spellings = dialects, passes, spellings


class PluginError(IRError):
    """A plugin could not be loaded."""


class Registry:
    """Finds things by name. Installed plugins are looked for only when a name is unknown."""

    def __init__(self) -> None:
        self._dialects: dict[str, Dialect | Lazy] = {}
        self._passes: dict[str, type[Pass] | Lazy] = {}
        self._spellings: list[str] = []
        self._discovered = False
        self._lock = RLock()

    def _start(self) -> None:
        with self._lock:
            if not self._dialects:
                self._dialects[BUILTIN.name] = BUILTIN
                self.add(load(_BUILT_IN))

    def add(self, plugin: Plugin, replaces: bool = True) -> None:
        """Registers what `plugin` offers; if it `replaces`, also under names that are taken."""
        self._start()
        self._dialects |= {
            d.name: d for d in plugin.dialects if replaces or d.name not in self._dialects
        }
        self._passes |= {p.name: p for p in plugin.passes if replaces or p.name not in self._passes}
        self._spellings += [plugin.spellings] if plugin.spellings else []

    def discover(self) -> None:
        """Loads the plugins that installed packages declare."""
        with self._lock:
            if not self._discovered:
                from importlib.metadata import entry_points

                self._discovered = True
                for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda e: e.name):
                    # This may happen at any moment, so it must change no name's meaning.
                    self.add(_import_plugin(entry.value), replaces=False)

    def dialect(self, name: str) -> Dialect | None:
        """The dialect called `name`."""
        self._start()
        if name not in self._dialects:
            self.discover()
        return _loaded(self._dialects.get(name))

    def known_dialect(self, name: str) -> Dialect | None:
        """Like `dialect`, but it looks for no installed plugin."""
        self._start()
        return _loaded(self._dialects.get(name))

    def op(self, name: str) -> type[Op] | None:
        """The class of the op called `name`."""
        dialect = self.dialect(name.partition(".")[0])
        return None if dialect is None else dialect.ops.get(name)

    def pass_(self, name: str) -> type[Pass] | None:
        """The class of the pass called `name`."""
        self._start()
        if name not in self._passes:
            self.discover()
        return _loaded(self._passes.get(name))

    def is_built_in(self, dialect: str) -> bool:
        """Whether `dialect` comes with the library. This looks for no plugin."""
        return dialect == BUILTIN.name or any(d.name == dialect for d in load(_BUILT_IN).dialects)

    def dialect_names(self) -> list[str]:
        """Every dialect, of installed plugins too."""
        self._start()
        self.discover()
        return sorted(self._dialects)

    def pass_names(self) -> list[str]:
        """Every pass, of installed plugins too."""
        self._start()
        self.discover()
        return sorted(self._passes)

    def passes_by_topic(self) -> dict[str, list[str]]:
        """Every pass, in the order of registration. The topic may be empty."""
        self._start()
        self.discover()
        topics: dict[str, list[str]] = {}
        for name, found in self._passes.items():
            topics.setdefault(found.topic if isinstance(found, Lazy) else "", []).append(name)
        return topics

    def plugin_passes(self) -> list[type[Pass]]:
        """The passes of the plugins that are loaded so far, without the built-in ones."""
        added = (found for found in self._passes.values() if found not in load(_BUILT_IN).passes)
        return [_loaded(found) for found in added]

    @property
    def spellings(self) -> Spellings:
        """All plugins' tables of older syntax, which text of the newest release never loads."""
        self._start()
        with self._lock:
            table: Spellings = load(self._spellings[0])
            for path in self._spellings[1:]:
                table.include(load(path))
        return table

    def may_have_spellings(self, dialect: str) -> bool:
        """Whether a table may hold older names in `dialect`. This loads none."""
        return dialect == "std" or self.is_built_in(dialect) or len(self._spellings) > 1


REGISTRY = Registry()


def load_plugin(plugin: Plugin | str | PathLike[str]) -> None:
    """Registers a `Plugin`: the object itself, or the `PLUGIN` of a Python file or module.

    `module:NAME` picks another name than `PLUGIN`.
    """
    REGISTRY.add(plugin if isinstance(plugin, Plugin) else _import_plugin(fspath(plugin)))


def _import_plugin(where: str) -> Plugin:
    is_file = where.endswith(".py")
    module, _, name = (where, "", "") if is_file else where.partition(":")
    try:
        namespace = _run_file(where) if is_file else vars(importlib.import_module(module))
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
        message = f"cannot load the plugin '{where}': {problem}"
        raise PluginError(message, notes=_last_frames(error)) from error
    found = namespace.get(name or "PLUGIN")
    if not isinstance(found, Plugin):
        help = "define PLUGIN = Plugin(dialects=[...], passes=[...]) in it"
        if module in sys.stdlib_module_names:
            help = f"that is a module of Python's own; name your file, as in {module}.py"
        raise PluginError(f"'{where}' has no {name or 'PLUGIN'}", help=help)
    return found


def _last_frames(error: Exception) -> list[Diagnostic]:
    """Where an import went wrong, without the frames of the machinery."""
    from traceback import extract_tb

    machinery = join(dirname(__file__), ""), dirname(importlib.__file__), "<frozen"
    frames = (f for f in extract_tb(error.__traceback__) if not f.filename.startswith(machinery))
    return [Diagnostic("note", f"at {f.filename}:{f.lineno}: {f.line}") for f in frames]


def _run_file(path: str) -> dict[str, object]:
    from importlib.util import module_from_spec, spec_from_file_location

    spec = spec_from_file_location(f"conversion_plugin_{len(sys.modules)}", path)
    assert spec is not None and spec.loader is not None  # it ends in .py
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return vars(module)
