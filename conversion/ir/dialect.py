"""A named group of ops, types and attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from conversion.ir.base import Attribute, Type
from conversion.ir.core import Op
from conversion.ir.diagnostics import describe

if TYPE_CHECKING:
    from conversion.rewrite.patterns import RewritePatternSet


class Dialect:
    """Ops, types and attributes under one name.

    `on_demand` names modules with more of its ops, which are imported when one is asked for.
    `canonicalize` adds the patterns that `--canonicalize` applies to the dialect's ops.
    `materialize_constant` makes the op for a constant that an op folds to, or returns None.
    `interpret` names the module that gives them their meanings; only running one imports it.
    `bufferize` names the pass that bufferizes them.
    `verify_attribute` checks each attribute with the dialect's prefix, on an op of any dialect.
    What it does not declare is kept as unregistered; if it is `partial`, that needs no flag.
    """

    def __init__(
        self,
        name: str,
        *,
        ops: Sequence[type[Op]] = (),
        on_demand: Sequence[str] = (),
        types: Sequence[type[Type]] = (),
        attributes: Sequence[type[Attribute]] = (),
        canonicalize: Callable[[RewritePatternSet], None] | None = None,
        materialize_constant: Callable[[Attribute, Type], Op | None] | None = None,
        interpret: str = "",
        bufferize: str = "",
        verify_attribute: Callable[[Op, str, Attribute], None] | None = None,
        partial: bool = False,
    ) -> None:
        for role, kinds, base in (
            ("ops", ops, Op),
            ("types", types, Type),
            ("attributes", attributes, Attribute),
        ):
            for kind in kinds:
                if not (isinstance(kind, type) and issubclass(kind, base)):
                    wanted = f"subclasses of {base.__name__}, but one is {describe(kind)}"
                    raise TypeError(f"the {role} of the dialect '{name}' must be {wanted}")
        self.name = name
        self.ops: Mapping[str, type[Op]] = _OpTable(name, ops, on_demand)
        self.types = {kind.mnemonic: kind for kind in types}
        self.attributes = {kind.mnemonic: kind for kind in attributes}
        names = (*(op.name or op.__name__ for op in ops), *self.types, *self.attributes)
        self.strangers = [each for each in names if not each.startswith(f"{name}.")]
        """What it lists under another prefix. Such a dialect can serve a target, but no parser."""
        self.canonicalize = canonicalize
        self.materialize_constant = materialize_constant
        self.interpret = interpret
        self.bufferize = bufferize
        self.verify_attribute = verify_attribute
        self.is_partial = partial

    def __repr__(self) -> str:
        return f"<dialect {self.name}>"


class _OpTable(Mapping[str, type[Op]]):
    def __init__(self, dialect: str, ops: Sequence[type[Op]], modules: Sequence[str]) -> None:
        self._dialect, self._modules = dialect, modules
        self._loaded = {op.name: op for op in ops}

    def _all(self) -> dict[str, type[Op]]:
        for module in self._modules:
            found = ops_in(vars(import_module(module)), self._dialect)
            self._loaded = self._loaded | {op.name: op for op in found}
        self._modules = ()
        return self._loaded

    def __getitem__(self, name: str) -> type[Op]:
        may_load = name not in self._loaded and name.startswith(f"{self._dialect}.")
        return (self._all() if may_load else self._loaded)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())


def ops_in(namespace: Mapping[str, object], dialect: str) -> list[type[Op]]:
    """The op classes of `dialect` among a module's `globals()`."""
    prefix = f"{dialect}."
    return [
        kind
        for kind in namespace.values()
        if isinstance(kind, type) and issubclass(kind, Op) and kind.name.startswith(prefix)
    ]
