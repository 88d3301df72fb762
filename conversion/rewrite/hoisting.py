"""Moving ops out of loops and branches, so that `ScopedOperands` stay valid."""

from collections.abc import Callable, Iterable

from conversion.ir.builtin import UnregisteredOp
from conversion.ir.core import Op, Value, home_of
from conversion.ir.interfaces import is_pure
from conversion.ir.scoping import AffineScope, ScopeCache, ScopedOperands
from conversion.ir.traits import IsolatedFromAbove
from conversion.rewrite.rewriter import Rewriter
from conversion.support.graphs import post_order


def is_top_level(op: Op) -> bool:
    """Whether `op` is directly inside an affine scope, or inside nothing."""
    parent = op.parent_op
    return parent is None or isinstance(parent, IsolatedFromAbove | AffineScope)


def invalid_operands(ops: Iterable[Op]) -> list[Value]:
    """The scoped operands of `ops` that are not known to be valid."""
    cache: ScopeCache = {}
    scoped = (op for op in ops if isinstance(op, ScopedOperands))
    return [value for op in scoped for value in op.invalid_operands(cache)]


def nested_definitions(values: Iterable[Value]) -> list[Op]:
    """The ops below the top level that `values` are computed by, definitions first."""

    def nested(values: Iterable[Value]) -> list[Op]:
        owners = (value.owner for value in values)
        return [op for op in owners if isinstance(op, Op) and not is_top_level(op)]

    return post_order(nested(values), lambda op: nested(op.operands))


def is_hoistable(op: Op) -> bool:
    """Whether `op` may run earlier, and on more paths, without changing the program."""
    return is_pure(op) and op.is_speculatable and not op.depends_on_parent


def hoist(
    values: Iterable[Value], rewriter: Rewriter, may_move: Callable[[Op], bool] = is_hoistable
) -> None:
    """Moves the ops that compute `values` as near to the top level as their operands allow."""
    with rewriter.excursion():
        for op in filter(may_move, nested_definitions(values)):
            anchor = op
            while (parent := _parent_to_leave(op, anchor)) is not None:
                anchor = parent
            if anchor is not op:
                rewriter.before(anchor).move(op)


def _parent_to_leave(op: Op, anchor: Op) -> Op | None:
    """The op around `anchor`, if `op` can move from just before `anchor` to just before that."""
    parent = anchor.parent_op
    if parent is None or parent.parent is None or is_top_level(anchor):
        return None
    if isinstance(parent, UnregisteredOp) and not op.operands:
        return None  # only an operand from outside proves that it is not isolated
    homes = filter(None, (home_of(value) for inner in op.walk() for value in inner.operands))
    return None if any(home.parent_op is parent for home in homes) else parent
