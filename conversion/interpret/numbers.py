"""How NumPy holds each element type.

`i1` is a bool. Any other integer is the next NumPy integer that is wide enough, signed unless the
type says otherwise.
"""

import re
from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from conversion.interpret.faults import CannotRun
from conversion.interpret.rounding import single_to_odd
from conversion.interpret.type_meanings import cache_by_type, held_type
from conversion.ir.base import Type
from conversion.ir.types import (
    F32,
    F64,
    I1,
    AnyMemRef,
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    VectorType,
    byte_size,
    element_of,
    width_of,
)

Array = NDArray[Any]  # Any: the element type is the program's, and known only as it runs
DType = np.dtype[Any]  # Any: as in `Array`
NumberType = IntegerType | IndexType | FloatType | ComplexType

ElementReader = Callable[[Array, Type], Array]
"""A way to see stored elements of some type, such as `as_signed`."""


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


@cache_by_type
def dtype_of(element: Type) -> DType:
    """The NumPy type of an element. That of a vector adds dimensions to any array made of it."""
    element = held_type(element)
    if isinstance(element, VectorType):
        return np.dtype((dtype_of(element.element), lanes_of(element)))
    name = "int64" if isinstance(element, AnyMemRef) else _dtype_name(element)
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


@cache_by_type
def scalar_type(type_: Type) -> Type:
    """The type of the numbers that a value holds, also as the lanes of its elements."""
    element = element_of(held_type(type_))
    return element.element if isinstance(element, VectorType) else element


def holds_numbers(type_: Type) -> bool:
    """Whether the type is a number, a vector of numbers, or a tensor or memref of either."""
    return isinstance(scalar_type(type_), NumberType)


@cache_by_type
def lanes_of(element: Type) -> tuple[int, ...]:
    """The dimensions that one element adds to an array: those of a vector, and otherwise none."""
    held = held_type(element)
    return tuple(size or 0 for size in held.shape) if isinstance(held, VectorType) else ()


def cast_elements(values: Array, type_: Type) -> Array:
    """Any numbers as those that the type holds: integers wrap, and floats are rounded once."""
    element = scalar_type(type_)
    if element is I1:
        return values if values.dtype == bool else (values.astype(np.int64) & 1).astype(bool)
    dtype = dtype_of(element)
    if values.dtype != dtype:
        # ml_dtypes converts to its floats by way of single precision.
        rounds_twice = isinstance(element, FloatType) and element.variant
        values = (single_to_odd(values) if rounds_twice else values).astype(dtype)
    return _extended(values, element.width) if isinstance(element, IntegerType) else values


def as_stored(values: Array, element: Type) -> Array:
    """The elements as they are stored."""
    return values


def as_signed(values: Array, element: Type) -> Array:
    """Integers in two's complement, in which `true` is -1."""
    if element is I1:
        return -values.astype(np.int8)
    if _is_unsigned(element):
        return _extended(values.astype(f"i{values.itemsize}"), width_of(element))
    return values


def as_unsigned(values: Array, element: Type) -> Array:
    """The bits of integers as numbers without a sign."""
    return _extended(values.astype(f"u{values.itemsize}"), width_of(element))


def as_double(values: Array, element: Type) -> Array:
    """Numbers in double precision, for functions that are less exact in a narrower type."""
    return values.astype(np.complex128 if isinstance(element, ComplexType) else np.float64)


def make_complex(real: Array, imaginary: Array) -> Array:
    """Pairs the parts. `real + 1j * imaginary` would turn an infinite part into NaN."""
    values = np.empty(np.broadcast_shapes(real.shape, imaginary.shape), np.complex128)
    values.real, values.imag = real, imaginary
    return values
