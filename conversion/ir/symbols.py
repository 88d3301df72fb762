"""Looking ops up by name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from conversion.ir.attributes import DictAttr, OpaqueAttr, StringAttr, SymbolRefAttr
from conversion.ir.core import Op
from conversion.ir.nesting import walk_nested
from conversion.ir.traits import SymbolTableOp
from conversion.ir.types import OpaqueType

VISIBILITIES = ("public", "private", "nested")
_SYMBOL_IN_TEXT = r'@(?:"([^"]*)"|([\w$.-]+))'


class FunctionConstant(Op):
    """Its result is the function that its `value` attribute names."""

    @property
    def function_name(self) -> str:
        """The function's symbol."""
        reference = self.attributes["value"]
        assert isinstance(reference, SymbolRefAttr)
        return reference.name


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


def check_visibility(op: Op, visibility: str | None) -> None:
    """Checks the `sym_visibility` of a symbol."""
    if visibility not in (None, *VISIBILITIES):
        raise op.error(f"visibility must be one of {', '.join(VISIBILITIES)}")


def symbol_name(op: Op) -> str | None:
    """The `sym_name` of any op that has one."""
    name = op.attributes.get("sym_name")
    return name.value if isinstance(name, StringAttr) else None


def named_ops(owner: Op) -> Iterator[tuple[str, Op]]:
    """The ops directly inside `owner` that have a `sym_name`."""
    for region in owner.regions:
        for block in region.blocks:
            for op in block:
                if (name := symbol_name(op)) is not None:
                    yield name, op


class Symbols:
    """The symbol tables of a program, each read when it is first needed."""

    def __init__(self) -> None:
        self._tables: dict[Op, SymbolTable] = {}
        self._references: dict[DictAttr, list[SymbolRefAttr]] = {}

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

    def resolve(self, user: Op, reference: SymbolRefAttr) -> list[Op]:
        """The op that each part of `@outer::@inner` means at `user`, as far as they exist."""
        found: list[Op] = []
        scope = user.parent_op or user
        for name in reference.name, *reference.nested:
            symbol = self.lookup(scope, name)
            if symbol is None:
                break
            found.append(scope := symbol)
            if not isinstance(symbol, SymbolTableOp):
                break
        return found

    def named_by(self, user: Op) -> list[Op]:
        """The symbols that the attributes of `user` refer to, at any depth."""
        references = self._references.get(user.attributes)
        if references is None:
            references = self._references[user.attributes] = list(_references_in(user.attributes))
        return [symbol for reference in references for symbol in self.resolve(user, reference)]


def _references_in(attributes: DictAttr) -> Iterator[SymbolRefAttr]:
    """In the text of an unknown attribute, whatever looks like a reference counts as one."""
    for item in walk_nested(attributes):
        if isinstance(item, SymbolRefAttr):
            yield item
        elif isinstance(item, OpaqueAttr | OpaqueType):
            for path in re.finditer(f"{_SYMBOL_IN_TEXT}(?:::{_SYMBOL_IN_TEXT})*", item.text):
                first, *nested = map("".join, re.findall(_SYMBOL_IN_TEXT, path[0]))
                yield SymbolRefAttr(first, tuple(nested))


def symbol_users(symbol: Op) -> list[Op]:
    """The ops that refer to `symbol`. This walks the whole program."""
    *_, top = symbol.ancestors()
    symbols = Symbols()
    return [op for op in top.walk() if symbol in symbols.named_by(op)]
