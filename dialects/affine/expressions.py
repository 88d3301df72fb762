"""Builds the `arith` ops that compute affine expressions. What is constant is folded."""

from collections.abc import Sequence
from functools import reduce

from conversion import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSum,
    AffineSymbol,
    Value,
)
from dialects.arith.ops import DivSIOp, MulIOp, RemSIOp, SubIOp
from dialects.common.windows import Index
from dialects.scf.builder import LoopBuilder


def expand_map(build: LoopBuilder, function: AffineMap, operands: Sequence[Index]) -> list[Index]:
    """The results of a map, given its dimensions and then its symbols."""
    return [expand(build, result, operands, function.dims) for result in function.results]


def expand(build: LoopBuilder, expr: AffineExpr, operands: Sequence[Index], dims: int) -> Index:
    """The value of an expression. The symbols follow the first `dims` operands."""
    if isinstance(expr, AffineDim):
        return operands[expr.position]
    if isinstance(expr, AffineSymbol):
        return operands[dims + expr.position]
    if isinstance(expr, AffineConstant):
        return expr.value
    if isinstance(expr, AffineSum):
        return reduce(build.add, (expand(build, term, operands, dims) for term in expr.terms))
    assert isinstance(expr, AffineBinary)
    lhs, rhs = (expand(build, side, operands, dims) for side in (expr.lhs, expr.rhs))
    return _OPERATORS[expr.operator](build, lhs, rhs)


def multiply(build: LoopBuilder, a: Index, b: Index) -> Index:
    """`a * b`. Affine arithmetic does not overflow, and LLVM's loop analysis gains from knowing."""
    if (isinstance(a, int) and isinstance(b, int)) or a in (0, 1) or b in (0, 1):
        return build.multiply(a, b)
    return build.arith.emit(MulIOp(build.value(a), build.value(b), "nsw"))


def floor_divide(build: LoopBuilder, a: Index, b: Index) -> Index:
    """`a floordiv b`, for a positive `b`. For a negative `a`, that is `~(~a / b)`."""
    if isinstance(a, int) and isinstance(b, int) and b:
        return a // b
    if b == 1:
        return a
    is_negative = build.compare("slt", a, 0)

    def complement_if_negative(value: Value) -> Value:
        return build.arith.select(is_negative, build.binary(SubIOp, -1, value), value)

    return complement_if_negative(build.binary(DivSIOp, complement_if_negative(build.value(a)), b))


def ceil_divide(build: LoopBuilder, a: Index, b: Index) -> Index:
    """`a ceildiv b`, for a positive `b`."""
    return a if b == 1 else build.add(floor_divide(build, build.subtract(a, 1), b), 1)


def modulo(build: LoopBuilder, a: Index, b: Index) -> Index:
    """`a mod b`, which is not negative, for a positive `b`."""
    if isinstance(a, int) and isinstance(b, int) and b:
        return a % b
    remainder = build.binary(RemSIOp, a, b)
    wrapped = build.value(build.add(remainder, b))
    return build.arith.select(build.compare("slt", remainder, 0), wrapped, remainder)


def delinearize(build: LoopBuilder, linear: Index, basis: Sequence[Index]) -> list[Index]:
    """The digits of `linear`, most significant first. The first has no entry in `basis`."""
    digits = [linear]
    for size in reversed(basis):
        digits[:1] = floor_divide(build, digits[0], size), modulo(build, digits[0], size)
    return digits


_OPERATORS = {"*": multiply, "floordiv": floor_divide, "ceildiv": ceil_divide, "mod": modulo}
