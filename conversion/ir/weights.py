"""Checking long literals at close to the speed of copying them, without reading their numbers."""

from collections.abc import Iterator, Sequence

_STEP = 1 << 20
_NUMBERS_AND_SPACE = b"0123456789abcdefABCDEFx.+-" + b"true" + b"false" + b" \t\r\n"


def _pieces(text: str, start: int, end: int) -> Iterator[str]:
    return (text[at : min(at + _STEP, end)] for at in range(start, end, _STEP))


def hex_size(literal: str) -> int | None:
    """How many bytes the string `"0x..."` spells, or None if it is not all pairs of digits."""
    start, end = len('"0x'), len(literal) - 1
    try:
        size = sum(len(bytes.fromhex(piece)) for piece in _pieces(literal, start, end))
    except ValueError:
        return None
    return size if literal.startswith('"0x') and 2 * size == end - start else None


def has_shape(literal: str, shape: Sequence[int], is_complex: bool) -> bool:
    """Whether the brackets and commas are those of `shape`, with only numerals between them."""
    expected = b"(,)" if is_complex else b""
    for size in reversed(shape):
        if size * (len(expected) + 1) > len(literal):
            return False
        expected = b"[%b%b]" % ((expected + b",") * (size - 1), expected if size else b"")
    offset = 0
    for piece in _pieces(literal, 0, len(literal)):
        found = piece.encode(errors="replace").translate(None, _NUMBERS_AND_SPACE)
        if not expected.startswith(found, offset):
            return False
        offset += len(found)
    return offset == len(expected)
