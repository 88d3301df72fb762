"""How NumPy holds each element type.

`i1` is a bool. Any other integer is the next NumPy integer that is wide enough, signed unless the
type says otherwise.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from conversion.interpret.faults import CannotRun
from conversion.ir.base import Type
from conversion.ir.types import (
    F32,
    F64,
    I1,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    VectorType,
    byte_size,
    width_of,
)

Array = NDArray[Any]  # Any: the element type is the program's, and known only as it runs
DType = np.dtype[Any]  # Any: as in `Array`
NumberType = IntegerType | IndexType | FloatType | ComplexType

ElementReader = Callable[[Array, Type], Array]
"""A way to see stored elements of some type, such as `signed`."""


def _dtype_name(element: Type) -> str:
    if isinstance(element, IntegerType | IndexType) and width_of(element) <= 64:
        prefix = "u" if _is_unsigned(element) else ""
        return "bool" if element is I1 else f"{prefix}int{8 * (byte_size(element) or 1)}"
    if isinstance(element, FloatType) and element.width <= 64:
        name = element.name.replace("f", "float", 1)
        return re.sub("E.*", lambda variant: f"_{variant[0].lower()}", name)
    if isinstance(element, ComplexType) and element.element in (F32, F64):
        return f"complex{2 * width_of(element.element)}"
    return ""


@cache
def dtype_of(element: Type) -> DType:
    """The NumPy type of an element. That of a vector adds dimensions to any array made of it."""
    if isinstance(element, VectorType):
        return np.dtype((dtype_of(element.element), tuple(size or 0 for size in element.shape)))
    name = _dtype_name(element)
    kind = getattr(ml_dtypes, name, None) or getattr(np, name.replace("bool", "bool_"), None)
    if kind is None:
        raise CannotRun(f"NumPy cannot hold elements of type {element}")
    dtype: DType = np.dtype(kind)
    return dtype


def _is_unsigned(element: Type) -> bool:
    return isinstance(element, IntegerType) and element.signedness == "u"


def _extended(values: Array, width: int) -> Array:
    """The low `width` bits of each integer, extended as the array's own type would."""
    spare = 8 * values.itemsize - width
    return values << spare >> spare if spare else values


def cast_elements(values: Array, element: Type) -> Array:
    """Any numbers as elements of that type: integers wrap, and floats are rounded."""
    if element is I1:
        return values if values.dtype == bool else (values.astype(np.int64) & 1).astype(bool)
    dtype = dtype_of(element).base
    values = values if values.dtype == dtype else values.astype(dtype)
    return _extended(values, element.width) if isinstance(element, IntegerType) else values


def as_stored(values: Array, element: Type) -> Array:
    """The elements as they are stored."""
    return values


def as_signed(values: Array, element: Type) -> Array:
    """Signless integers in two's complement, in which `true` is -1."""
    return -values.astype(np.int8) if element is I1 else values


def as_unsigned(values: Array, element: Type) -> Array:
    """Signless integers without a sign."""
    return _extended(values.astype(f"u{values.itemsize}"), width_of(element))


def as_double(values: Array, element: Type) -> Array:
    """Numbers in double precision, so that a function of them is rounded only once."""
    return values.astype(np.complex128 if isinstance(element, ComplexType) else np.float64)


def make_complex(real: Array, imaginary: Array) -> Array:
    """Pairs the parts. `real + 1j * imaginary` would turn an infinite part into NaN."""
    values = np.empty(np.broadcast_shapes(real.shape, imaginary.shape), np.complex128)
    values.real, values.imag = real, imaginary
    return values
