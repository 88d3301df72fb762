"""Attributes that hold the elements of a tensor or vector.

Their literals stay text until someone asks for the values, so weights cost no more than a copy.
"""

import re
from collections.abc import Iterable, Sequence, Sized
from operator import index
from typing import TYPE_CHECKING, Any, SupportsFloat, SupportsIndex

from conversion.ir.attributes import FloatAttr, IntegerAttr, fits, wrap
from conversion.ir.base import Attribute, Type
from conversion.ir.diagnostics import IRError, describe, pluralize
from conversion.ir.floats import from_bits, literal_value, to_literal
from conversion.ir.types import (
    I1,
    INDEX,
    ComplexType,
    FloatType,
    IntegerType,
    ShapedType,
    TensorType,
    VectorType,
)
from conversion.ir.weights import hex_size
from conversion.support.lazy import load
from conversion.support.limits import MAX_LISTED_SPLAT

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Scalar = int | float | complex

ELIDED = "__elided__"
"""The name of the resource that stands for elements that were left out."""
ELIDED_BYTES = "0xDEADBEEF"
"""What stood for them before there were resources."""

SCALAR_LITERAL = r'"(?:[^"\\]|\\.)*"|[^\s,()\[\]]+'


class ElementsAttr(Attribute):
    """The contents of a tensor or vector of static shape."""

    type: ShapedType


class DenseElementsAttr(ElementsAttr):
    """`dense<literal>`: nested lists, one value for all elements, or a string of hex digits."""

    literal: str

    @staticmethod
    def of(type_: ShapedType, values: Sequence[Scalar]) -> "DenseElementsAttr":
        """The attribute with `values` in row-major order, or with one value everywhere."""
        check_holds_elements(type_)
        if not isinstance(values, Sized) or len(values) not in (1, type_.count):
            given = pluralize(len(values), "value") if isinstance(values, Sized) else repr(values)
            problem = f"{type_} takes a flat list of 1 or {type_.count} values, but got {given}"
            raise ValueError(f"{problem}; from_array takes nested ones")
        literals = [_checked_literal(value, type_.element) for value in values]
        return DenseElementsAttr(type_, nest(literals, type_))

    @staticmethod
    def from_array(array: "ArrayLike", type_: ShapedType | None = None) -> "DenseElementsAttr":
        """The elements of a NumPy array; by default, as the tensor of its shape and dtype."""
        attribute: DenseElementsAttr = load("conversion.ir.arrays:from_array")(array, type_)
        return attribute

    def to_array(self) -> "NDArray[Any]":  # Any: the dtype follows from the type
        """The elements as a NumPy array."""
        array: NDArray[Any] = load("conversion.ir.arrays:to_array")(self)
        return array

    @property
    def is_hex(self) -> bool:
        """Whether the literal holds the elements' bytes."""
        return self.literal.startswith('"0x') and is_numeric(self.type.element)

    @property
    def is_splat(self) -> bool:
        """Whether the literal is one value, which stands for all elements."""
        if not self.is_hex:
            return self.literal[:1] not in "["
        bits = storage_bits(self.type.element) or 0
        is_one_element = len(self.literal) == len('"0x"') + max(bits // 4, 2)
        return is_one_element and (bits > 1 or self.literal.lower() in ('"0x00"', '"0xff"'))

    def stored_values(self) -> list[Scalar]:
        """The elements in row-major order, or only one if the literal is a splat."""
        element = self.type.element
        part = element.element if isinstance(element, ComplexType) else element
        if self.is_hex:
            parts = _unpack(bytes.fromhex(self.literal[3:-1]), part, self.type.count or 0)
        else:
            parts = [scalar_value(text, part) for text in re.findall(SCALAR_LITERAL, self.literal)]
        if part is element:
            return list(parts)
        return [complex(*pair) for pair in zip(parts[::2], parts[1::2], strict=True)]

    def values(self) -> list[Scalar]:
        """Every element, in row-major order."""
        stored = self.stored_values()
        count = self.type.count or 0
        if len(stored) == 1 and count > MAX_LISTED_SPLAT:
            raise IRError(f"a splat is listed only up to the limit of {MAX_LISTED_SPLAT} elements")
        return stored * count if len(stored) == 1 else stored

    def integers(self) -> list[int]:
        """`values()`, where the elements are integers."""
        return [value for value in self.values() if isinstance(value, int)]


class SparseElementsAttr(ElementsAttr):
    """`sparse<indices, values>`: zero but for the listed elements."""

    indices: DenseElementsAttr
    values: DenseElementsAttr


class Resource:
    """A named blob at the end of a file. `data` is its quoted text, or None if it is left out."""

    def __init__(self, name: str, data: str | None = None) -> None:
        self.name = name
        self.data = data


class DenseResourceAttr(ElementsAttr):
    """`dense_resource<name>`: elements kept in a blob."""

    resource: Resource

    def dense(self) -> DenseElementsAttr | None:
        """The same elements inline, if the file holds the blob."""
        data = self.resource.data
        alignment_end = len('"0x') + 8
        if data is None:
            return None
        literal = '"0x' + data[alignment_end:]
        if not is_hex_of(self.type, literal):
            name = self.resource.name
            raise IRError(f"the resource '{name}' does not hold the elements of {self.type}")
        return DenseElementsAttr(self.type, literal)


def is_numeric(element: Type) -> bool:
    """Whether elements of this type are numbers; all others are written as strings."""
    return storage_bits(element) is not None


def storage_bits(element: Type) -> int | None:
    """The bits that one element takes in a hexadecimal literal."""
    if isinstance(element, ComplexType):
        return 2 * max(storage_bits(element.element) or 0, 8)
    if isinstance(element, IntegerType | FloatType):
        return 1 if element.width == 1 else -(-element.width // 8) * 8
    return 64 if element is INDEX else None


def is_hex_of(type_: ShapedType, literal: str) -> bool:
    """Whether the string has the bytes of every element of `type_`, or of one for them all."""
    bits, count = storage_bits(type_.element) or 0, type_.count or 0
    one, packed = -(-bits // 8), -(-bits * count // 8)
    return hex_size(literal) in (one, packed, one * count)


def scalar_value(literal: str, element: Type) -> int | float:
    """What one element's literal means."""
    try:
        if isinstance(element, FloatType):
            return literal_value(literal, element)
        if literal in ("true", "false"):
            return int(literal == "true")
        return wrap(int(literal, 16 if "x" in literal else 10), element)
    except ValueError:  # among weights, whose numbers the parser does not read
        raise IRError(f"a constant holds '{literal[:40]}', which is no {element}") from None


def scalar_literal(value: int | float, element: Type) -> str:
    """The literal of one element."""
    if isinstance(element, FloatType):
        return to_literal(value, element)
    return ("true" if value else "false") if element is I1 else str(wrap(int(value), element))


def check_holds_elements(type_: object) -> None:
    """Raises a `TypeError` unless an `ElementsAttr` may have that type."""
    if not isinstance(type_, TensorType | VectorType) or type_.count is None:
        raise TypeError(f"elements need a tensor or vector of static shape, not {describe(type_)}")


def number_attribute(number: object, type_: Type) -> IntegerAttr | FloatAttr:
    """The number as a `type_`. A float is rounded, but an integer must be whole and fit."""
    if isinstance(type_, FloatType):
        return FloatAttr.of(_as_float(number, type_), type_)
    return IntegerAttr.wrapping(_as_integer(number, type_), type_)


def _as_float(number: object, type_: Type) -> float:
    if not isinstance(number, (float, int, SupportsFloat)) or isinstance(number, complex):
        raise TypeError(f"a constant of type {type_} needs a float, but got {describe(number)}")
    return float(number)


def _as_integer(number: object, type_: Type) -> int:
    if type_ is not INDEX and not isinstance(type_, IntegerType):
        raise TypeError(f"a number needs an integer, index or float type, not {describe(type_)}")
    if isinstance(number, (int, SupportsIndex)):  # a protocol is slow to test for
        whole = index(number)
    elif isinstance(number, SupportsFloat) and float(number).is_integer():
        whole = int(float(number))
    else:
        raise TypeError(f"a constant of type {type_} needs an int, but got {describe(number)}")
    if not fits(whole, type_):
        raise ValueError(f"{whole} does not fit in {type_}")
    return whole


def _checked_literal(value: Scalar, element: Type) -> str:
    if isinstance(element, ComplexType):
        return (
            f"({','.join(_checked_literal(x, element.element) for x in (value.real, value.imag))})"
        )
    as_number = _as_float if isinstance(element, FloatType) else _as_integer
    return scalar_literal(as_number(value, element), element)


def nest(literals: Iterable[str], type_: ShapedType) -> str:
    """Row-major literals as nested lists, or as one literal if they are all the same."""
    rows = list(literals)
    if len(set(rows)) <= 1:
        return "".join(rows[:1])
    for size in reversed(type_.shape):
        step = size or 1
        rows = [f"[{', '.join(rows[i : i + step])}]" for i in range(0, len(rows), step)]
    return rows[0]


def _unpack(data: bytes, element: Type, count: int) -> list[int | float]:
    if storage_bits(element) == 1:
        one = wrap(1, element)
        if len(data) == count:
            return [one if byte else 0 for byte in data]
        if len(data) == 1 and count > 8:
            return [one * (data[0] & 1)]
        return [one * (data[i // 8] >> (i % 8) & 1) for i in range(count)]
    size = (storage_bits(element) or 8) // 8
    words = (int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size))
    if isinstance(element, FloatType):
        return [from_bits(word, element) for word in words]
    return [wrap(word, element) for word in words]
