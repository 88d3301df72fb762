"""Folding scalar arithmetic on constants, and operations that change nothing."""

import math
import operator
from collections.abc import Callable

from conversion import (
    BF16,
    F16,
    F32,
    F64,
    I1,
    FloatAttr,
    FloatType,
    IntegerAttr,
    Op,
    RewritePatternSet,
    Rewriter,
    Value,
    constant_int,
    rewrite_pattern,
    width_of,
)
from dialects.arith import ops

_Binary = Callable[[int, int], int]


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _ceiling(a: int, b: int) -> int:
    return -(-a // b)


# fmt: off
_SIGNED: dict[type[Op], _Binary] = {
    ops.AddIOp: operator.add, ops.SubIOp: operator.sub, ops.MulIOp: operator.mul,
    ops.AndIOp: operator.and_, ops.OrIOp: operator.or_, ops.XOrIOp: operator.xor,
    ops.ShLIOp: operator.lshift, ops.ShRSIOp: operator.rshift, ops.MaxSIOp: max, ops.MinSIOp: min,
    ops.DivSIOp: _quotient, ops.CeilDivSIOp: _ceiling, ops.FloorDivSIOp: operator.floordiv,
    ops.RemSIOp: lambda a, b: a - b * _quotient(a, b),
}
_UNSIGNED: dict[type[Op], _Binary] = {
    ops.DivUIOp: operator.floordiv, ops.CeilDivUIOp: _ceiling, ops.RemUIOp: operator.mod,
    ops.ShRUIOp: operator.rshift, ops.MaxUIOp: max, ops.MinUIOp: min,
}
_FLOATING: dict[type[Op], Callable[..., float]] = {
    ops.AddFOp: operator.add, ops.SubFOp: operator.sub, ops.MulFOp: operator.mul,
    ops.DivFOp: operator.truediv, ops.NegFOp: operator.neg, ops.ExtFOp: float,
}
_NEUTRAL: dict[type[Op], int] = {
    ops.AddIOp: 0, ops.SubIOp: 0, ops.OrIOp: 0, ops.XOrIOp: 0, ops.ShLIOp: 0, ops.ShRSIOp: 0,
    ops.ShRUIOp: 0, ops.MulIOp: 1, ops.DivSIOp: 1, ops.DivUIOp: 1, ops.CeilDivSIOp: 1,
    ops.CeilDivUIOp: 1, ops.FloorDivSIOp: 1, ops.AndIOp: -1,
}
# fmt: on
_COMMUTATIVE = (ops.AddIOp, ops.MulIOp, ops.AndIOp, ops.OrIOp, ops.XOrIOp)
_IDEMPOTENT = (ops.AndIOp, ops.OrIOp, ops.MaxSIOp, ops.MinSIOp, ops.MaxUIOp, ops.MinUIOp)
_SHIFTS = (ops.ShLIOp, ops.ShRSIOp, ops.ShRUIOp)
_EXACT_IN_PYTHON = (F16, BF16, F32, F64)


def _integer(value: Value, is_signed: bool = True) -> int | None:
    known = constant_int(value)
    if known is None:
        return None
    modulus = 1 << width_of(value.type)
    lowest = -(modulus // 2) if is_signed else 0
    return (known - lowest) % modulus + lowest


def _float(value: Value) -> float | None:
    if isinstance(value.owner, ops.ConstantOp) and value.type in _EXACT_IN_PYTHON:
        number = value.owner.value
        return number.value if isinstance(number, FloatAttr) else None
    return None


def _become(op: Op, number: int, rewriter: Rewriter) -> None:
    rewriter.replace_op(op, ops.ConstantOp(IntegerAttr.wrapping(number, op.results[0].type)))


@rewrite_pattern
def fold_integers(op: ops.IntegerBinaryOp, rewriter: Rewriter) -> None:
    is_signed = type(op) in _SIGNED
    compute = (_SIGNED if is_signed else _UNSIGNED).get(type(op))
    a, b = _integer(op.lhs, is_signed), _integer(op.rhs, is_signed)
    if compute is None or a is None or b is None:
        return
    if isinstance(op, _SHIFTS) and not 0 <= b < width_of(op.result.type):
        return
    try:
        number = compute(a, b)
    except ZeroDivisionError:
        return
    _become(op, number, rewriter)


@rewrite_pattern
def fold_identities(op: ops.IntegerBinaryOp, rewriter: Rewriter) -> None:
    lhs, rhs = op.operands
    if isinstance(op, _COMMUTATIVE) and constant_int(lhs) is not None:
        lhs, rhs = rhs, lhs
    known = _integer(rhs)
    is_neutral = known is not None and known == _NEUTRAL.get(type(op))
    if is_neutral or (lhs is rhs and isinstance(op, _IDEMPOTENT)):
        rewriter.replace_op(op, [lhs])
    elif known == 0 and isinstance(op, ops.MulIOp | ops.AndIOp):
        rewriter.replace_op(op, [rhs])


@rewrite_pattern
def fold_comparison(op: ops.CmpIOp, rewriter: Rewriter) -> None:
    is_signed = op.predicate.startswith("s")
    a, b = (0, 0) if op.lhs is op.rhs else (_integer(v, is_signed) for v in op.operands)
    if a is not None and b is not None and op.result.type is I1:
        _become(op, getattr(operator, op.predicate[-2:])(a, b), rewriter)


@rewrite_pattern
def fold_integer_cast(
    op: ops.ExtSIOp | ops.ExtUIOp | ops.TruncIOp | ops.IndexCastOp | ops.IndexCastUIOp,
    rewriter: Rewriter,
) -> None:
    known = _integer(op.input, not isinstance(op, ops.ExtUIOp | ops.IndexCastUIOp))
    inner = op.input.owner
    if known is not None:
        _become(op, known, rewriter)
    elif isinstance(inner, ops.ExtSIOp | ops.ExtUIOp | ops.IndexCastOp | ops.IndexCastUIOp):
        is_scalar = not hasattr(op.result.type, "element")
        loses_nothing = is_scalar and width_of(op.input.type) >= width_of(op.result.type)
        if inner.input.type is op.result.type and loses_nothing:
            rewriter.replace_op(op, [inner.input])


@rewrite_pattern
def fold_floats(op: ops.FloatBinaryOp | ops.NegFOp | ops.ExtFOp, rewriter: Rewriter) -> None:
    """Leaves infinities, NaNs and division by zero to the target."""
    compute, numbers, type_ = _FLOATING.get(type(op)), [*map(_float, op.operands)], op.result.type
    if compute is None or not isinstance(type_, FloatType) or type_ not in _EXACT_IN_PYTHON:
        return
    if None not in numbers and (numbers[-1] or not isinstance(op, ops.DivFOp)):
        number = compute(*numbers)
        if math.isfinite(number):
            rewriter.replace_op(op, ops.ConstantOp(FloatAttr.of(number, type_)))


def populate(patterns: RewritePatternSet) -> None:
    """Adds the dialect's canonicalizations."""
    patterns.add(fold_integers, fold_identities, fold_comparison, fold_integer_cast, fold_floats)
