"""Casts from and to small float formats, as arithmetic on their bits."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from conversion import (
    BF16,
    F32,
    FLOAT_FORMATS,
    I8,
    I16,
    I32,
    IntegerType,
    MatchFailure,
    Op,
    RewritePattern,
    Rewriter,
    Type,
    Value,
    element_of,
    width_of,
    with_element,
)
from dialects.arith import ops
from dialects.arith.builder import ArithBuilder
from dialects.common.lowering import has_tensors

E8M0 = FLOAT_FORMATS["f8E8M0FNU"].type
_E2M1 = FLOAT_FORMATS["f4E2M1FN"].type
_I4 = IntegerType(4)

_F32_FRACTION_BITS = 23
_E2M1_MAGNITUDES = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)
"""What the three low bits stand for."""
_E2M1_SIGN = 8

_Expansion = Callable[[ArithBuilder, Value], Value]


def resize_float(build: ArithBuilder, value: Value, element: Type) -> Value:
    """`value` as a wider or a narrower float."""
    is_wider = width_of(element) > width_of(element_of(value.type))
    return build.cast(ops.ExtFOp if is_wider else ops.TruncFOp, value, element)


def _bits(build: ArithBuilder, value: Value) -> Value:
    return build.cast(ops.BitcastOp, value, IntegerType(width_of(element_of(value.type))))


def _as_top_of_f32(build: ArithBuilder, bits: Value, shift: int) -> Value:
    shifted = build.binary(ops.ShLIOp, build.cast(ops.ExtUIOp, bits, I32), shift)
    return build.cast(ops.BitcastOp, shifted, F32)


def _from_bf16(build: ArithBuilder, value: Value) -> Value:
    return _as_top_of_f32(build, _bits(build, value), 16)


def _to_bf16(build: ArithBuilder, value: Value) -> Value:
    """Adding just under half a unit, and the last bit that stays, rounds ties to even."""
    bits = _bits(build, value)
    is_odd = build.binary(ops.AndIOp, build.binary(ops.ShRUIOp, bits, 16), 1)
    rounded = build.binary(ops.AddIOp, bits, build.binary(ops.AddIOp, is_odd, 0x7FFF))
    top = build.cast(ops.TruncIOp, build.binary(ops.ShRUIOp, rounded, 16), I16)
    is_nan = build.compare("uno", value, value)
    return build.cast(ops.BitcastOp, build.select(is_nan, 0x7FC0, top), BF16)


def _from_e8m0(build: ArithBuilder, value: Value) -> Value:
    """The bits are the exponent of an `f32`, but for the lowest and the highest."""
    bits = _bits(build, value)
    power = _as_top_of_f32(build, bits, _F32_FRACTION_BITS)
    for special, meaning in (0, 2.0**-127), (0xFF, math.nan):
        power = build.select(build.compare("eq", bits, special), meaning, power)
    return power


def _to_e8m0(build: ArithBuilder, value: Value) -> Value:
    """Keeps the exponent, and so rounds toward zero, as MLIR's expansion does."""
    bits = _bits(build, resize_float(build, value, F32))
    exponent = build.cast(ops.TruncIOp, build.binary(ops.ShRUIOp, bits, _F32_FRACTION_BITS), I8)
    return build.cast(ops.BitcastOp, exponent, E8M0)


def _from_e2m1(build: ArithBuilder, value: Value) -> Value:
    bits = _bits(build, value)
    code = build.binary(ops.AndIOp, bits, _E2M1_SIGN - 1)
    magnitude = build.constant(0, with_element(value.type, F32))
    for candidate, meaning in enumerate(_E2M1_MAGNITUDES[1:], 1):
        magnitude = build.select(build.compare("eq", code, candidate), meaning, magnitude)
    negated = build.emit(ops.NegFOp(magnitude))
    return build.select(build.compare("slt", bits, 0), negated, magnitude)


def _to_e2m1(build: ArithBuilder, value: Value) -> Value:
    """Finds the last midpoint that the magnitude passes. A tie goes to the even code."""
    if width_of(element_of(value.type)) < 32:
        value = resize_float(build, value, F32)
    is_negative = build.compare("slt", _bits(build, value), 0)
    magnitude = build.select(is_negative, build.emit(ops.NegFOp(value)), value)
    code = build.constant(0, with_element(value.type, _I4))
    for candidate, neighbours in enumerate(pairwise(_E2M1_MAGNITUDES), 1):
        passes = build.compare("ogt" if candidate % 2 else "oge", magnitude, sum(neighbours) / 2)
        code = build.select(passes, candidate, code)
    signed = build.select(is_negative, build.binary(ops.OrIOp, code, _E2M1_SIGN), code)
    return build.cast(ops.BitcastOp, signed, _E2M1)


_TO_F32: dict[Type, _Expansion] = {BF16: _from_bf16, E8M0: _from_e8m0, _E2M1: _from_e2m1}
_FROM_WIDER: dict[Type, _Expansion] = {BF16: _to_bf16, E8M0: _to_e8m0, _E2M1: _to_e2m1}


class ExpandSmallFloatCast(RewritePattern[ops.ExtFOp | ops.TruncFOp]):
    """Expands the casts of some formats, which are given by name."""

    formats: Sequence[str]

    is_recursive = True  # from one small format to another, the way leads through f32

    def expansion(self, op: Op) -> _Expansion | None:
        """What expands a cast, or None if it stays."""
        narrow, wide = sorted(
            (element_of(v.type) for v in (*op.operands, *op.results)), key=width_of
        )
        if str(narrow) not in self.formats or has_tensors(op):
            return None
        if isinstance(op, ops.ExtFOp):
            return _TO_F32.get(narrow)
        would_round_twice = narrow is BF16 and wide is not F32
        is_default_rounding = "roundingmode" not in op.attributes
        return _FROM_WIDER.get(narrow) if is_default_rounding and not would_round_twice else None

    def match_and_rewrite(self, op: ops.ExtFOp | ops.TruncFOp, rewriter: Rewriter) -> None:
        expansion = self.expansion(op)
        if expansion is None:
            raise MatchFailure(f"it is no plain cast of {' or '.join(self.formats)}")
        build = ArithBuilder(rewriter)
        converted = expansion(build, op.input)
        rewriter.replace_op(op, resize_float(build, converted, element_of(op.result.type)))
