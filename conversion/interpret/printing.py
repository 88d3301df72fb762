"""Numbers as text, in the formats of MLIR's runner utilities."""

import math

from conversion.interpret.numbers import Array, scalar_type
from conversion.interpret.type_meanings import held_type
from conversion.ir.base import Type
from conversion.ir.types import INDEX, ComplexType, FloatType

PUNCTUATION_TEXT = {"newline": "\n", "comma": ", ", "open": "( ", "close": " )"}


def _float(number: float) -> str:
    return "-nan" if math.isnan(number) and math.copysign(1, number) < 0 else f"{number:g}"


def number_text(number: Array, element: Type) -> str:
    """One element."""
    if isinstance(element, ComplexType):
        return f"({_float(float(number.real))},{_float(float(number.imag))})"
    if isinstance(element, FloatType):
        return _float(float(number))
    return str(int(number) % (1 << 64) if element is INDEX else int(number))


def vector_text(values: Array, type_: Type) -> str:
    """A value of that type as `( ( 1, 2 ), ( 3, 4 ) )`, or a scalar as a number alone."""

    def nested(part: Array) -> str:
        return f"( {', '.join(map(nested, part))} )" if part.ndim else number_text(part, element)

    element = scalar_type(type_)
    return nested(values if element is held_type(type_) or values.ndim else values.reshape(1))
