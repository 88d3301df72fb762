"""The bytes of a constant, as a little-endian target holds them in memory.

Weights come in pieces, straight from their text, so that no list of their numbers is ever made.
"""

import re
from array import array
from collections.abc import Iterator

from conversion import (
    F32,
    F64,
    ComplexType,
    DenseElementsAttr,
    DenseResourceAttr,
    ElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    IRError,
    SparseElementsAttr,
    TensorType,
    Type,
    to_bits,
    width_of,
)

_PIECE = 1 << 20
_HEX_PREFIX = len('"0x')
_BLOB_PREFIX = _HEX_PREFIX + 8
"""A blob opens with its alignment, in four bytes."""
_NO_PUNCTUATION = str.maketrans("[](),", "     ")
_ARRAY_CODES: dict[Type, str] = {F32: "f", F64: "d"}


def bits_of(number: IntegerAttr | FloatAttr) -> int:
    """The bits of a number, as an integer without a sign."""
    if isinstance(number, FloatAttr):
        return to_bits(number.literal, number.type)
    return number.value % (1 << width_of(number.type))


def scalar_count(elements: ElementsAttr) -> int:
    """How many numbers a constant has. A complex one counts as two."""
    return (elements.type.count or 0) * _parts(elements)[1]


def _parts(elements: ElementsAttr) -> tuple[Type, int]:
    element = elements.type.element
    return (element.element, 2) if isinstance(element, ComplexType) else (element, 1)


def splat_bytes(elements: ElementsAttr, size: int) -> bytes | None:
    """The one element that a constant has everywhere, with `size` bytes for each number."""
    if not isinstance(elements, DenseElementsAttr) or elements.literal.startswith("["):
        return None
    is_short = len(elements.literal) <= 4 * size + len('"0x"')
    if elements.is_hex and not is_short:
        return None
    data = b"".join(_stored(elements, size))
    return data if len(data) == size * _parts(elements)[1] else None


def element_bytes(elements: ElementsAttr, size: int) -> Iterator[bytes]:
    """All elements in row-major order, with `size` bytes for each number."""
    count = elements.type.count or 0
    try:
        if (splat := splat_bytes(elements, size)) is None:
            yield from _stored(elements, size)
        else:
            yield from (splat * min(_PIECE, count - done) for done in range(0, count, _PIECE))
    except ValueError:  # the parser does not read the numbers of weights
        raise IRError(
            f"a constant of type {elements.type} holds something that is no number"
        ) from None


def _stored(elements: ElementsAttr, size: int) -> Iterator[bytes]:
    part, _ = _parts(elements)
    is_as_in_memory = 8 * size == width_of(part)
    if isinstance(elements, SparseElementsAttr):
        return _from_sparse(elements, size)
    if isinstance(elements, DenseResourceAttr):
        if (blob := elements.resource.data) is None:
            raise IRError(f"the file does not hold the resource '{elements.resource.name}'")
        return (
            _from_hex(blob, _BLOB_PREFIX)
            if is_as_in_memory
            else _stored(elements.dense() or elements, size)
        )
    assert isinstance(elements, DenseElementsAttr)
    if not elements.is_hex:
        return _from_list(elements.literal, part, size)
    if is_as_in_memory:
        return _from_hex(elements.literal, _HEX_PREFIX)
    as_integers = elements.type.replace(
        element=IntegerType(width_of(part)), shape=(scalar_count(elements),)
    )
    return iter([_integer_bytes(elements.replace(type=as_integers), size)])


def _from_hex(text: str, start: int) -> Iterator[bytes]:
    end = len(text) - 1
    return (bytes.fromhex(text[at : min(at + _PIECE, end)]) for at in range(start, end, _PIECE))


def _from_list(literal: str, part: Type, size: int) -> Iterator[bytes]:
    for piece in re.finditer(rf"[\s\S]{{1,{_PIECE}}}[^,]*", literal):
        text = piece[0].translate(_NO_PUNCTUATION)
        if part in _ARRAY_CODES and "x" not in text:
            yield array(_ARRAY_CODES[part], map(float, text.split())).tobytes()
        elif isinstance(part, FloatType):
            yield b"".join(to_bits(word, part).to_bytes(size, "little") for word in text.split())
        else:
            yield _integer_bytes(DenseElementsAttr(TensorType((None,), part), text), size)


def _integer_bytes(elements: DenseElementsAttr, size: int) -> bytes:
    limit = 1 << min(width_of(elements.type.element), 8 * size)
    numbers = elements.stored_values()
    return b"".join((int(number.real) % limit).to_bytes(size, "little") for number in numbers)


def _from_sparse(elements: SparseElementsAttr, size: int) -> Iterator[bytes]:
    shape, width = elements.type.shape, size * _parts(elements)[1]
    data = bytearray(width * (elements.type.count or 0))
    values, indices = (
        b"".join(element_bytes(elements.values, size)),
        iter(elements.indices.integers()),
    )
    for start in range(0, len(values), width):
        position = 0
        for extent in shape:
            position = position * (extent or 0) + next(indices)
        data[position * width : (position + 1) * width] = values[start : start + width]
    yield bytes(data)
