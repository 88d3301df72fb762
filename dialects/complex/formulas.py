"""Complex arithmetic in terms of real arithmetic, for `a + bi` and `c + di`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from conversion import Builder, FloatAttr, FloatType, Op, Value, expect
from conversion.support import Record
from dialects.arith import ops as arith
from dialects.complex import ops
from dialects.math import ops as math


class Real(Record):
    """A value whose operators build ops."""

    value: Value
    builder: Builder
    fastmath: str

    def built(self, op: Op) -> Real:
        """Inserts `op`, and wraps its result."""
        return Real(self.builder.insert(op).results[0], self.builder, self.fastmath)

    def unary(self, kind: type[arith.FloatUnaryOp]) -> Real:
        """Any function of one float."""
        return self.built(kind(self.value, self.fastmath))

    def binary(self, kind: type[arith.FloatBinaryOp], other: Real) -> Real:
        """Any function of two floats."""
        return self.built(kind(self.value, other.value, self.fastmath))

    def compare(self, predicate: str, other: Real) -> Value:
        """An `i1`."""
        return self.built(arith.CmpFOp(predicate, self.value, other.value)).value

    def unless(self, condition: Value, other: Real) -> Real:
        """`other` if the condition holds, and else this."""
        return self.built(arith.SelectOp(condition, other.value, self.value))

    # fmt: off
    def __add__(self, other: Real) -> Real: return self.binary(arith.AddFOp, other)
    def __sub__(self, other: Real) -> Real: return self.binary(arith.SubFOp, other)
    def __mul__(self, other: Real) -> Real: return self.binary(arith.MulFOp, other)
    def __truediv__(self, other: Real) -> Real: return self.binary(arith.DivFOp, other)
    def __neg__(self) -> Real: return self.unary(arith.NegFOp)
    def __abs__(self) -> Real: return self.unary(math.AbsFOp)
    # fmt: on


def _divide(a: Real, b: Real, c: Real, d: Real) -> Sequence[Real]:
    """Smith's method, which squares no part, lest it overflow."""
    is_steep = abs(c).compare("olt", abs(d))
    # Multiplying both numbers by -i makes the real part of the divisor its larger one.
    a, b = a.unless(is_steep, b), b.unless(is_steep, -a)
    c, d = c.unless(is_steep, d), d.unless(is_steep, -c)
    slope = d / c
    scale = c + d * slope
    return (a + b * slope) / scale, (b - a * slope) / scale


def _modulus(a: Real, b: Real) -> Sequence[Real]:
    a, b = abs(a), abs(b)
    large, small = a.binary(arith.MaximumFOp, b), a.binary(arith.MinimumFOp, b)
    one = a.built(arith.ConstantOp(FloatAttr.of(1, expect(a.value, FloatType).type)))
    ratio = small / large
    modulus = large * (one + ratio * ratio).unary(math.SqrtOp)
    # The ratio is not a number if both parts are zero, or both infinite.
    return [modulus.unless(ratio.compare("uno", ratio), large)]


def _comparison(predicate: str, join: type[arith.IntegerBinaryOp]) -> Callable[..., Sequence[Real]]:
    return lambda a, b, c, d: [a.built(join(a.compare(predicate, c), b.compare(predicate, d)))]


FORMULAS: dict[type[Op], Callable[..., Sequence[Real]]] = {
    ops.CreateOp: lambda a, b: (a, b),
    ops.ReOp: lambda a, b: [a],
    ops.ImOp: lambda a, b: [b],
    ops.NegOp: lambda a, b: (-a, -b),
    ops.ConjOp: lambda a, b: (a, -b),
    ops.AddOp: lambda a, b, c, d: (a + c, b + d),
    ops.SubOp: lambda a, b, c, d: (a - c, b - d),
    ops.MulOp: lambda a, b, c, d: (a * c - b * d, a * d + b * c),
    ops.DivOp: _divide,
    ops.AbsOp: _modulus,
    ops.AngleOp: lambda a, b: [b.binary(math.Atan2Op, a)],
    ops.EqualOp: _comparison("oeq", arith.AndIOp),
    ops.NotEqualOp: _comparison("une", arith.OrIOp),
}
