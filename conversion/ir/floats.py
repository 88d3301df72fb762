"""The float formats, and their literals."""

import math
from typing import NamedTuple

from conversion.ir.types import FloatType


class FloatFormat(NamedTuple):
    """How the bits of a float are laid out."""

    type: FloatType
    exponent_bits: int
    fraction_bits: int
    bias: int
    specials: str
    """Which patterns are not finite: "ieee", "top" (all ones), "negative zero" or "none"."""


def _format(name: str, width: int, exponent: int, fraction: int, bias: int, specials: str) -> None:
    type_ = FloatType(width, "" if name == f"f{width}" else name)
    FLOAT_FORMATS[name] = FloatFormat(type_, exponent, fraction, bias, specials)


FLOAT_FORMATS: dict[str, FloatFormat] = {}
_format("f16", 16, 5, 10, 15, "ieee")
_format("bf16", 16, 8, 7, 127, "ieee")
_format("tf32", 19, 8, 10, 127, "ieee")
_format("f32", 32, 8, 23, 127, "ieee")
_format("f64", 64, 11, 52, 1023, "ieee")
_format("f80", 80, 15, 64, 16383, "ieee")
_format("f128", 128, 15, 112, 16383, "ieee")
_format("f8E5M2", 8, 5, 2, 15, "ieee")
_format("f8E4M3", 8, 4, 3, 7, "ieee")
_format("f8E3M4", 8, 3, 4, 3, "ieee")
_format("f8E4M3FN", 8, 4, 3, 7, "top")
_format("f8E8M0FNU", 8, 8, 0, 127, "top")
_format("f8E5M2FNUZ", 8, 5, 2, 16, "negative zero")
_format("f8E4M3FNUZ", 8, 4, 3, 8, "negative zero")
_format("f8E4M3B11FNUZ", 8, 4, 3, 11, "negative zero")
_format("f6E2M3FN", 6, 2, 3, 1, "none")
_format("f6E3M2FN", 6, 3, 2, 3, "none")
_format("f4E2M1FN", 4, 2, 1, 1, "none")

_SIGNIFICANT_DIGITS = {"f16": 5, "bf16": 4, "f32": 9, "f64": 17}


def from_bits(bits: int, type_: FloatType) -> float:
    """The value of a bit pattern, to the precision of a Python float."""
    _, exponent_bits, fraction_bits, bias, specials = FLOAT_FORMATS[type_.name]
    sign, magnitude = divmod(bits, 1 << (exponent_bits + fraction_bits))
    exponent, fraction = divmod(magnitude, 1 << fraction_bits)
    if type_.width == 80:  # its leading one is stored
        fraction = fraction * 2 % (1 << fraction_bits)
    top = exponent == (1 << exponent_bits) - 1
    is_all_ones = top and fraction == (1 << fraction_bits) - 1
    is_negative_zero = sign and not magnitude
    if specials == "ieee" and top:
        value = math.nan if fraction else math.inf
    elif (specials == "top" and is_all_ones) or (specials == "negative zero" and is_negative_zero):
        value = math.nan
    elif exponent - bias > 1023:
        value = math.inf
    elif exponent or not fraction_bits:
        value = math.ldexp(1 + fraction / (1 << fraction_bits), exponent - bias)
    else:
        value = math.ldexp(fraction, 1 - bias - fraction_bits)
    return -value if sign else value


def to_bits(literal: str, type_: FloatType) -> int:
    """The bit pattern of a literal. One out of a format's range gives bits that mean another."""
    if literal.startswith("0x"):
        return int(literal, 16)
    value = literal_value(literal, type_)
    if not math.isfinite(value):
        return int(_special_literal(value, type_), 16)
    _, exponent_bits, fraction_bits, bias, specials = FLOAT_FORMATS[type_.name]
    is_negative = math.copysign(1, value) < 0 and (value or specials != "negative zero")
    sign = bool(is_negative) << (exponent_bits + fraction_bits)
    if not value:
        return sign
    exponent = max(math.frexp(value)[1] - 1, bool(fraction_bits) - bias)
    stored_one = type_.width == 80
    significand = int(math.ldexp(abs(value), fraction_bits - stored_one - exponent))
    return sign + ((exponent + bias - 1 + stored_one) << fraction_bits) + significand


def round_to(value: float, type_: FloatType) -> float:
    """The nearest value of `type_`, ties to even."""
    _, exponent_bits, fraction_bits, bias, specials = FLOAT_FORMATS[type_.name]
    if type_.width >= 64 or not value or not math.isfinite(value):
        return value
    step = math.ldexp(1, max(math.frexp(value)[1] - 1, 1 - bias) - fraction_bits)
    steps = round(value / step)
    if specials == "ieee" and abs(steps) * step >= math.ldexp(1, (1 << exponent_bits) - 1 - bias):
        return math.copysign(math.inf, value)
    return math.copysign(steps * step, value)


def literal_value(literal: str, type_: FloatType) -> float:
    """What a decimal literal, or a hexadecimal bit pattern, means."""
    if literal.startswith("0x"):
        return from_bits(int(literal, 16), type_)
    return round_to(float(literal), type_)


def canonical_literal(literal: str, type_: FloatType) -> str:
    """The literal as MLIR prints it. Rare formats and NaNs keep their text, and so their bits."""
    value = literal_value(literal, type_)
    if type_.name not in _SIGNIFICANT_DIGITS or math.isnan(value):
        return literal
    return to_literal(value, type_)


def to_literal(value: float, type_: FloatType) -> str:
    """A literal that reads back as `value` rounded to `type_`."""
    value = round_to(value, type_)
    if not math.isfinite(value):
        return _special_literal(value, type_)
    short = f"{value:.5e}".replace("e", "0e")
    if round_to(float(short), type_) == value:
        return short
    digits = _SIGNIFICANT_DIGITS.get(type_.name, 17)
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    if -4 < int(exponent) < digits and "." in (plain := f"{value:.{digits}g}"):
        return plain
    return f"{mantissa.rstrip('0')}E{int(exponent):+d}".replace(".E", ".0E")


def _special_literal(value: float, type_: FloatType) -> str:
    _, exponent_bits, fraction_bits, _, specials = FLOAT_FORMATS[type_.name]
    magnitude_bits = exponent_bits + fraction_bits
    if specials == "ieee":
        bits = ((1 << exponent_bits) - 1) << fraction_bits
        stored_one = type_.width == 80
        bits |= stored_one << (fraction_bits - 1)
        bits |= math.isnan(value) << (fraction_bits - 1 - stored_one)
        bits |= (math.copysign(1, value) < 0) << magnitude_bits
    else:
        bits = 1 << magnitude_bits if specials == "negative zero" else (1 << magnitude_bits) - 1
    return f"0x{bits:0{-(-type_.width // 4)}X}"
