"""Looking ops up by name."""

from __future__ import annotations

from collections.abc import Iterator

from conversion.ir.attributes import StringAttr
from conversion.ir.core import Op
from conversion.ir.traits import SymbolTableOp


class SymbolTable(dict[str, Op]):
    """The named ops directly inside one op."""

    def __init__(self, owner: Op) -> None:
        self.owner = owner
        self._suffixes: dict[str, int] = {}
        for name, op in named_ops(owner):
            self.setdefault(name, op)

    def fresh_name(self, stem: str) -> str:
        """`stem`, with a number after it if it is taken."""
        name = stem
        while name in self:
            self._suffixes[stem] = suffix = self._suffixes.get(stem, -1) + 1
            name = f"{stem}_{suffix}"
        return name


def named_ops(owner: Op) -> Iterator[tuple[str, Op]]:
    """The ops directly inside `owner` that have a `sym_name`."""
    for region in owner.regions:
        for block in region.blocks:
            for op in block:
                if isinstance(name := op.attributes.get("sym_name"), StringAttr):
                    yield name.value, op


class Symbols:
    """The symbol tables of a program, each read when it is first needed."""

    def __init__(self) -> None:
        self._tables: dict[Op, SymbolTable] = {}

    def table(self, user: Op) -> SymbolTable:
        """The table in which `user` looks names up."""
        owner = user
        while not isinstance(owner, SymbolTableOp) and (parent := owner.parent_op) is not None:
            owner = parent
        if owner not in self._tables:
            self._tables[owner] = SymbolTable(owner)
        return self._tables[owner]

    def lookup(self, user: Op, name: str) -> Op | None:
        """The op that `@name` means at `user`."""
        return self.table(user).get(name)
