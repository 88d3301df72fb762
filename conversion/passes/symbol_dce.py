"""Erases the symbols that nothing live refers to.

Public symbols and ops that are no symbols are live, and so is whatever a live op names. Symbols
that only name each other are dead. A transform script may be applied to any module, and matches
symbols by strings too, so it keeps every symbol whose name it holds.
"""

import re
from collections.abc import Callable, Iterator

from conversion.ir.attributes import StringAttr
from conversion.ir.builtin import VerbatimOp
from conversion.ir.core import Op
from conversion.ir.symbols import Symbols, symbol_name
from conversion.ir.traits import SymbolOp, SymbolTableOp
from conversion.passes.base import Pass
from conversion.rewrite.rewriter import Rewriter
from conversion.support.graphs import post_order


class SymbolDCE(Pass, name="symbol-dce"):
    """Erase private functions, globals and other symbols that are not used."""

    def run(self, root: Op) -> None:
        erase_dead_symbols(root, Rewriter())


def erase_dead_symbols(
    root: Op, rewriter: Rewriter, only: Callable[[Op], bool] = lambda _: True
) -> None:
    """Erases the dead symbols in `root`. Those that `only` refuses count as live."""
    symbols, sees_all_users = Symbols(), root.parent is None
    ops = root.walk()
    in_scripts = {name for op in ops if isinstance(op, VerbatimOp) for name in _names_in(op)}
    candidates = {
        op
        for op in ops[1:]
        if _is_discardable(op, sees_all_users) and symbol_name(op) not in in_scripts and only(op)
    }

    def needs(op: Op) -> Iterator[Op]:
        yield from symbols.named_by(op)
        inside = (inner for region in op.regions for block in region.blocks for inner in block)
        yield from (inner for inner in inside if inner not in candidates)

    dead = candidates.difference(post_order([root], needs))
    for op in ops:
        if op in dead and op.is_live:
            rewriter.erase_op(op)


def _names_in(script: VerbatimOp) -> list[str]:
    return ["".join(groups) for groups in re.findall(r'"([^"]*)"|@([\w$.-]+)', script.text)]


def _is_discardable(op: Op, sees_all_users: bool) -> bool:
    """An unregistered op with a name is kept, since it may be more than a symbol."""
    if not isinstance(op, SymbolOp | SymbolTableOp) or not isinstance(op.parent_op, SymbolTableOp):
        return False
    if symbol_name(op) is None or any(value.users for value in op.results):
        return False
    visibility = op.attributes.get("sym_visibility")
    if visibility is StringAttr("nested") and not sees_all_users:
        return False
    return not op.is_public if isinstance(op, SymbolOp) else visibility not in _PUBLIC


_PUBLIC = (None, StringAttr("public"))
