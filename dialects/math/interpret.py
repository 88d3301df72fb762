"""Running functions of numbers. Those that round are computed in double precision."""

import math
from collections.abc import Callable

import numpy as np

from conversion import FLOAT_FORMATS, FloatType, Op, element_of, width_of
from conversion.interpret import (
    Array,
    Data,
    ElementwiseFunction,
    Interpreter,
    apply_elementwise,
    as_double,
    as_signed,
    as_stored,
    as_unsigned,
    elementwise_meanings,
    fused_multiply_add,
    meaning,
)

_IN_NUMPY = """
    cbrt ceil copysign cos cosh exp exp2 expm1 floor log log10 log1p log2 sin sinh sqrt tan tanh
    trunc
"""
_INVERSES = "cos cosh sin sinh tan tanh tan2"


def _round_away(values: Array) -> Array:
    whole = np.trunc(values)
    return np.where(abs(values - whole) >= 0.5, whole + np.sign(values), whole)


def _integer_power(base: Array, exponent: Array) -> Array:
    """With a negative exponent, only the powers of 1 and -1 are not rounded to zero."""
    is_negative = exponent < 0
    power = base ** np.where(is_negative, exponent & 1, exponent)
    return np.where(is_negative & (abs(base) != 1), 0, power)


_IN_DOUBLE: dict[str, ElementwiseFunction] = {
    **{name: getattr(np, name) for name in _IN_NUMPY.split()},
    **{f"a{name}": getattr(np, f"arc{name}") for name in _INVERSES.split()},
    "erf": np.vectorize(math.erf, [float]),
    "erfc": np.vectorize(math.erfc, [float]),
    "fpowi": np.power,
    "powf": np.power,
    "round": _round_away,
    "roundeven": np.rint,
}
_IN_OWN_TYPE: dict[str, ElementwiseFunction] = {
    "absf": np.abs,
    "clampf": lambda values, low, high: np.maximum(np.minimum(values, high), low),
    "fma": fused_multiply_add,
    "isfinite": np.isfinite,
    "isinf": np.isinf,
    "isnan": np.isnan,
    "rsqrt": lambda values: np.reciprocal(np.sqrt(values)),
}
_BIT_COUNTS: dict[str, Callable[[int, int], int]] = {
    "math.ctlz": lambda bits, width: width - bits.bit_length(),
    "math.cttz": lambda bits, width: (bits & -bits).bit_length() - 1 if bits else width,
    "math.ctpop": lambda bits, width: bits.bit_count(),
}

elementwise_meanings("math", as_double, _IN_DOUBLE)
elementwise_meanings("math", as_stored, _IN_OWN_TYPE)
elementwise_meanings("math", as_signed, {"absi": np.abs, "ipowi": _integer_power})


@meaning(*_BIT_COUNTS, lanewise=True)
def _count_bits(op: Op, run: Interpreter) -> Data:
    count, width = _BIT_COUNTS[op.name], width_of(element_of(op.results[0].type))
    return apply_elementwise(
        op, run, np.vectorize(lambda bits: count(int(bits), width), [int]), as_unsigned
    )


@meaning("math.isnormal", lanewise=True)
def _is_normal(op: Op, run: Interpreter) -> Data:
    element = element_of(op.operands[0].type)
    assert isinstance(element, FloatType)
    smallest = 2.0 ** (1 - FLOAT_FORMATS[element.name].bias)
    return apply_elementwise(
        op, run, lambda values: np.isfinite(values) & (abs(values) >= smallest), as_double
    )


@meaning("math.sincos", lanewise=True)
def _sincos(op: Op, run: Interpreter) -> list[Data]:
    return [apply_elementwise(op, run, function, as_double) for function in (np.sin, np.cos)]
