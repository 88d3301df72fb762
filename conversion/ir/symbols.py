"""Looking ops up by name.

An unregistered op is taken for a symbol table if it holds symbols as one does. Since it may be
none, a name that it lacks is looked up in the table around it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from conversion.ir.attributes import DictAttr, OpaqueAttr, StringAttr, SymbolRefAttr
from conversion.ir.base import Attribute
from conversion.ir.builtin import UnregisteredOp
from conversion.ir.core import Op
from conversion.ir.nesting import walk_nested
from conversion.ir.traits import SymbolOp, SymbolTableOp
from conversion.ir.types import OpaqueType

VISIBILITIES = ("public", "private", "nested")
_SYMBOL_IN_TEXT = r'@(?:"([^"]*)"|([\w$.-]+))'


class SymbolTable(dict[str, Op]):
    """The named ops directly inside one op."""

    def __init__(self, owner: Op) -> None:
        self.owner = owner
        self._suffixes: dict[str, int] = {}
        for op in _children(owner):
            if (name := _any_name(op)) is not None:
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
    if visibility is not None and visibility not in VISIBILITIES:
        raise op.error(f"visibility must be one of {', '.join(VISIBILITIES)}")


def symbol_name(op: Op) -> str | None:
    """The `sym_name` of any op that has one."""
    name = op.attributes.get("sym_name")
    return name.value if isinstance(name, StringAttr) else None


def named_ops(owner: Op) -> list[tuple[str, Op]]:
    """The ops directly inside `owner` that have a `sym_name`."""
    return [(name, op) for op in _children(owner) if (name := symbol_name(op)) is not None]


def _children(owner: Op) -> list[Op]:
    return [op for region in owner.regions for block in region.blocks for op in block.ops()]


def _inherent(op: Op, key: str) -> Attribute | None:
    """An attribute of `op`, which an unregistered op may have among its properties."""
    properties = op.attributes.get(UnregisteredOp.PROPERTIES)
    holder = properties if isinstance(properties, DictAttr) and key in properties else op.attributes
    return holder.get(key)


def _any_name(op: Op) -> str | None:
    name = _inherent(op, "sym_name")
    return name.value if isinstance(name, StringAttr) else None


def is_symbol_table(op: Op) -> bool:
    """Whether `op` is a symbol table, or an unregistered op that holds functions or globals."""
    if not isinstance(op, UnregisteredOp):
        return isinstance(op, SymbolTableOp)
    if len(op.regions) != 1 or len(op.regions[0].blocks) != 1:
        return False
    is_function = op.regions[0].entry.arguments or _inherent(op, "function_type")
    return any(
        isinstance(child, SymbolOp) or (not is_function and child.regions and _any_name(child))
        for child in _children(op)
    )


class Symbols:
    """The symbol tables of a program, each read when it is first needed."""

    def __init__(self) -> None:
        self._tables: dict[Op, SymbolTable] = {}
        self._references: dict[DictAttr, list[SymbolRefAttr]] = {}
        self._unknown_tables: dict[Op, bool] = {}

    def _is_table(self, op: Op) -> bool:
        if not isinstance(op, UnregisteredOp):
            return isinstance(op, SymbolTableOp)
        if op not in self._unknown_tables:
            self._unknown_tables[op] = is_symbol_table(op)
        return self._unknown_tables[op]

    def table(self, user: Op) -> SymbolTable:
        """The table in which `user` looks names up."""
        owner = user
        while not self._is_table(owner) and (parent := owner.parent_op) is not None:
            owner = parent
        if owner not in self._tables:
            self._tables[owner] = SymbolTable(owner)
        return self._tables[owner]

    def lookup(self, user: Op, name: str) -> Op | None:
        """The op that `@name` means at `user`."""
        table = self.table(user)
        while name not in table and isinstance(table.owner, UnregisteredOp):
            if (parent := table.owner.parent_op) is None:
                break
            table = self.table(parent)
        return table.get(name)

    def resolve(self, user: Op, reference: SymbolRefAttr) -> list[Op]:
        """The op that each part of `@outer::@inner` means at `user`, as far as they exist."""
        found: list[Op] = []
        scope = user.parent_op or user
        for name in reference.name, *reference.nested:
            symbol = self.table(scope).get(name) if found else self.lookup(scope, name)
            if symbol is None:
                break
            found.append(scope := symbol)
            if not self._is_table(symbol):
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
