"""The text of a constant as cells: one for each element, all of one width, in row-major order.

Cells can be moved without reading them, so every bit of every number is kept.
"""

import math
from collections.abc import Sequence

from conversion.ir.attributes import FloatAttr, IntegerAttr
from conversion.ir.base import Type
from conversion.ir.elements import DenseElementsAttr, ElementsAttr, scalar_literal, storage_bits
from conversion.ir.floats import from_bits, to_bits
from conversion.ir.types import ComplexType, width_of

Number = tuple[IntegerAttr | FloatAttr, ...]
"""One element: a number, or the real and the imaginary part."""

HEX_PREFIX = len('"0x')
BLOB_PREFIX = HEX_PREFIX + 8
"""A blob opens with its alignment, in four bytes."""

_CHUNK = 1 << 18
_LIST_CELL_WIDTHS = (8, 16, 24, 32, 48, 64, 128, 256)


class NoCells(Exception):
    """The text, or a number that is to join it, does not fit in cells."""


class Cells:
    """Reads and writes one kind of literal."""

    width: int
    """The bytes of a cell. It is final once the literal has been read."""

    def read(self, literal: str, count: int) -> bytearray:
        """The cells of a literal of `count` elements."""
        raise NotImplementedError

    def write(self, cells: bytearray, shape: Sequence[int]) -> str:
        """The literal with these cells, which it uses up."""
        raise NotImplementedError

    def spell(self, number: Number) -> str:
        """The text of one cell."""
        raise NotImplementedError


class HexCells(Cells):
    """A string of hex digits, with whole bytes for each element. A cell is those digits."""

    def __init__(self, element: Type, prefix: str = '"0x') -> None:
        self.width = 2 * -(-(storage_bits(element) or 0) // 8)
        self._prefix = prefix

    def read(self, literal: str, count: int) -> bytearray:
        start, end = len(self._prefix), len(literal) - 1
        if end - start != count * self.width or not literal.isascii():
            raise NoCells
        cells = bytearray()
        for at in range(start, end, _CHUNK):  # one slice of it all would be another whole copy
            cells += literal[at : min(at + _CHUNK, end)].encode()
        return cells

    def write(self, cells: bytearray, shape: Sequence[int]) -> str:
        cells[:0] = self._prefix.encode()
        cells += b'"'
        return cells.decode()

    def spell(self, number: Number) -> str:
        size = self.width // 2 // len(number)
        return "".join(_bits(part).to_bytes(size, "little").hex().upper() for part in number)


class BitCells(Cells):
    """A string of hex digits with eight elements in a byte, low bit first. A cell is 0 or 1."""

    width = 1

    def read(self, literal: str, count: int) -> bytearray:
        packed = bytes.fromhex(literal[HEX_PREFIX:-1])
        if len(packed) != -(-count // 8):
            raise NoCells
        return bytearray(f"{int.from_bytes(packed, 'little'):0{count}b}"[:~count:-1], "ascii")

    def write(self, cells: bytearray, shape: Sequence[int]) -> str:
        cells.reverse()
        packed = int(cells, 2).to_bytes(-(-len(cells) // 8), "little")
        return f'"0x{packed.hex().upper()}"'

    def spell(self, number: Number) -> str:
        return str(_bits(number[0]))


class ListCells(Cells):
    """Nested lists. A cell is an element's literal, then blanks.

    The blanks leave room for what will stand before the next element, at most `]], [[`.
    """

    def __init__(self, element: Type, rank: int = 0, numbers: Sequence[Number] = ()) -> None:
        """`rank` is that of the literal to write, and `numbers` must fit in the cells too."""
        self._element_end = b")" if isinstance(element, ComplexType) else b""
        self._room = 2 * rank
        self.width = max((len(self.spell(number)) for number in numbers), default=0) + self._room

    def read(self, literal: str, count: int) -> bytearray:
        text = literal.encode(errors="replace").translate(None, b"[] \t\r\n") + b","
        end = self._element_end
        text = text.replace(end + b",", end + b" " * (self._room - 1) + b"\t")
        for width in _LIST_CELL_WIDTHS:
            if width >= self.width and width * count >= len(text):
                cells = text.expandtabs(width)
                if len(cells) == width * count:  # no element ran over into a second cell
                    self.width = width
                    del text
                    return bytearray(cells)
        raise NoCells

    def write(self, cells: bytearray, shape: Sequence[int]) -> str:
        rank, count, width = len(shape), len(cells) // self.width, self.width
        if not rank:
            return cells.decode().rstrip()

        def mark(column: int, sign: bytes, every: int) -> None:
            """Puts `sign` in a column of the room, in the last cell of each group of cells."""
            cells[every * width - self._room + column :: every * width] = sign * (count // every)

        mark(rank - 1, b",", 1)
        mark(rank, b"_", 1)  # the one blank that is kept
        for depth in range(1, rank):
            mark(depth - 1, b"]", math.prod(shape[-depth:]))
            mark(rank + depth, b"[", math.prod(shape[-depth:]))
        cells[-self._room :] = b"]" * rank
        cells[:0] = b"[" * rank
        text = cells.translate(bytes.maketrans(b"_", b" "), b" ")
        cells.clear()
        return text.decode()

    def spell(self, number: Number) -> str:
        parts = [
            part.literal if isinstance(part, FloatAttr) else scalar_literal(part.value, part.type)
            for part in number
        ]
        return f"({','.join(parts)})" if self._element_end else parts[0]


def is_splat_of(splat: ElementsAttr, number: Number) -> bool:
    """Whether every element is known to have the bits of `number`."""
    if not isinstance(splat, DenseElementsAttr) or not splat.is_splat:
        return False
    element = splat.type.element
    if not splat.is_hex:
        return splat.literal == ListCells(element).spell(number)
    digits = splat.literal[HEX_PREFIX:-1].upper()
    if storage_bits(element) == 1:
        return (digits == "FF") == bool(number[0].value)
    try:
        return digits == HexCells(element).spell(number)
    except NoCells:
        return False


def _bits(number: IntegerAttr | FloatAttr) -> int:
    if isinstance(number, IntegerAttr):
        return number.value % (1 << width_of(number.type))
    bits, type_ = to_bits(number.literal, number.type), number.type
    is_stated = number.literal.startswith("0x")
    if is_stated or (not bits >> type_.width and from_bits(bits, type_) == number.value):
        return bits
    raise NoCells  # the number is out of range
