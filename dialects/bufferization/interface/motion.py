"""Computing a value earlier than the program does."""

from collections.abc import Iterable

from conversion import Op, Value, is_pure
from dialects.memref.ops import AllocOp

_LONGEST_CHAIN = 32


def ops_to_hoist(values: Iterable[Value], before: Op) -> list[Op] | None:
    """The ops to move before another, in order, for the values to exist there; None if they can't.

    The values must be visible at some later op of the same block.
    """
    hoisted: list[Op] = []

    def can_have(value: Value, depth: int) -> bool:
        op = value.owner
        if not isinstance(op, Op) or op.parent is not before.parent:
            return True
        if op in hoisted or op.is_before(before):
            return True
        if op is before or not depth or not _is_movable(op):
            return False
        if not all(can_have(operand, depth - 1) for operand in op.operands):
            return False
        hoisted.append(op)
        return True

    return hoisted if all(can_have(value, _LONGEST_CHAIN) for value in values) else None


def _is_movable(op: Op) -> bool:
    return isinstance(op, AllocOp) or (is_pure(op) and op.is_speculatable)
