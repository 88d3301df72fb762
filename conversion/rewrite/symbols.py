"""Adding and renaming symbols, with edits that can be undone."""

from functools import partial

from conversion.ir.attributes import StringAttr, SymbolRefAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.core import Op
from conversion.ir.nesting import map_children
from conversion.ir.symbols import Symbols, SymbolTable, symbol_name, symbol_users
from conversion.rewrite.rewriter import Rewriter


def insert_symbol(op: Op, table: SymbolTable, rewriter: Rewriter) -> str:
    """Puts a new op at the start of a symbol table, renamed if need be; returns its name."""
    name = table.fresh_name(_name_of(op))
    op.attributes = op.attributes.updated({"sym_name": StringAttr(name)})
    with rewriter.excursion():
        table[name] = rewriter.at_start(table.owner.regions[0].entry).insert(op)
    return name


def rename_symbol(op: Op, name: str, rewriter: Rewriter) -> None:
    """Gives `op` a name that is free in its table, and updates each `SymbolRefAttr` to it."""
    old, symbols = _name_of(op), Symbols()
    if name != old and name in symbols.table(op.parent_op or op):
        raise ValueError(f"there is a symbol named '{name}' already")

    def renamed(item: Type | Attribute, user: Op) -> Type | Attribute:
        if not isinstance(item, SymbolRefAttr):
            return map_children(item, lambda child: renamed(child, user))
        path, found = [item.name, *item.nested], symbols.resolve(user, item)
        if op in found:
            path[found.index(op)] = name
        return SymbolRefAttr(path[0], tuple(path[1:]))

    for user in symbol_users(op):
        rewriter.set_attributes(user, map_children(user.attributes, partial(renamed, user=user)))
    rewriter.set_attributes(op, {"sym_name": StringAttr(name)})


def _name_of(op: Op) -> str:
    if (name := symbol_name(op)) is None:
        raise ValueError(f"'{op.name}' has no sym_name")
    return name
