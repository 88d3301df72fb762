"""Hoisting the ops that compute a value, so that it is defined earlier in its block."""

from collections.abc import Iterable

from conversion import Op, Value, is_pure
from dialects.memref.ops import AllocOp

_LONGEST_CHAIN = 32
"""A value that depends on a longer chain of ops is not hoisted."""


def ops_to_hoist(values: Iterable[Value], before: Op) -> list[Op] | None:
    """The ops to move above `before`, in order, so that `values` dominate it; None if they cannot.

    The values must be visible at some later op of the same block.
    """
    hoisted: list[Op] = []

    def can_hoist(value: Value, depth: int) -> bool:
        op = value.owner
        if not isinstance(op, Op) or op.parent is not before.parent:
            return True
        if op in hoisted or op.is_before(before):
            return True
        if op is before or not depth or not _is_movable(op):
            return False
        if not all(can_hoist(operand, depth - 1) for operand in op.operands):
            return False
        hoisted.append(op)
        return True

    return hoisted if all(can_hoist(value, _LONGEST_CHAIN) for value in values) else None


def _is_movable(op: Op) -> bool:
    return isinstance(op, AllocOp) or (is_pure(op) and op.is_speculatable)
