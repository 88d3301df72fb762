"""Rounding a result once, although it is computed in a wider type.

Rounding to nearest twice can go wrong: the first step may land on a tie that the exact result is
not on. So the first step rounds to odd, setting the last bit whenever it is inexact. With two bits
to spare, the second step then gives what a single one would.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Array = NDArray[Any]  # Any: floats or integers of any width


def _to_odd(nearest: _Array, error: _Array) -> _Array:
    """Of the two floats around `nearest + error`, the one whose last bit is set."""
    nearest = np.asarray(nearest)
    is_even = nearest.view(f"i{nearest.itemsize}") & 1 == 0
    neighbour = np.nextafter(nearest, np.copysign(np.inf, error).astype(nearest.dtype))
    return np.where(is_even & (abs(error) > 0), neighbour, nearest)


def _sum_to_odd(a: _Array, b: _Array) -> _Array:
    """The sum of two doubles. Knuth's two-sum gives its exact error."""
    total = a + b
    b_rounded = total - a
    return _to_odd(total, (a - (total - b_rounded)) + (b - b_rounded))


def single_to_odd(values: _Array) -> _Array:
    """Real numbers in single precision, ready to be rounded to a narrower float."""
    if values.dtype.kind in "iu" and values.itemsize == 8:
        low = values & values.dtype.type(0xFFFFFFFF)
        values = _sum_to_odd((values - low).astype(np.float64), low.astype(np.float64))
    values = values.astype(np.float64)
    nearest = values.astype(np.float32)
    return _to_odd(nearest, values - nearest)


def _fused_doubles(a: float, b: float, c: float) -> float:
    if not (a and b and math.isfinite(a) and math.isfinite(b)):
        return a * b + c  # the product is exact
    if not math.isfinite(c):
        return c
    (an, ad), (bn, bd), (cn, cd) = a.as_integer_ratio(), b.as_integer_ratio(), c.as_integer_ratio()
    numerator = an * bn * cd + cn * ad * bd
    try:
        return numerator / (ad * bd * cd)  # Python rounds a quotient of integers correctly
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf


_fused_arrays = np.frompyfunc(_fused_doubles, 3, 1)


def fused_multiply_add(a: _Array, b: _Array, c: _Array) -> _Array:
    """`a * b + c` as doubles. Cast to the operands' type, that is the exact result rounded once."""
    if a.dtype == np.float64:
        return np.asarray(_fused_arrays(a, b, c), np.float64)
    exact_product = a.astype(np.float64) * b.astype(np.float64)
    return _sum_to_odd(exact_product, c.astype(np.float64))
