"""A named group of ops, types and attributes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from conversion.ir.base import Attribute, Type
from conversion.ir.core import Op

if TYPE_CHECKING:
    from conversion.rewrite.patterns import RewritePatternSet


class Dialect:
    """Ops, types and attributes under one name.

    `canonicalize` adds the patterns that `--canonicalize` applies to the dialect's ops.
    """

    def __init__(
        self,
        name: str,
        *,
        ops: Sequence[type[Op]] = (),
        types: Sequence[type[Type]] = (),
        attributes: Sequence[type[Attribute]] = (),
        canonicalize: Callable[[RewritePatternSet], None] | None = None,
    ) -> None:
        self.name = name
        self.ops = {op.name: op for op in ops}
        self.types = {kind.mnemonic: kind for kind in types}
        self.attributes = {kind.mnemonic: kind for kind in attributes}
        self.canonicalize = canonicalize

    def __repr__(self) -> str:
        return f"<dialect {self.name}>"


def ops_in(namespace: Mapping[str, object], dialect: str) -> list[type[Op]]:
    """The op classes of `dialect` among a module's `globals()`."""
    prefix = f"{dialect}."
    return [
        kind
        for kind in namespace.values()
        if isinstance(kind, type) and issubclass(kind, Op) and kind.name.startswith(prefix)
    ]
