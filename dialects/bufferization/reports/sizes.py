"""The size of a buffer, as far as its type tells."""

from math import prod
from typing import NamedTuple

from conversion import ShapedType, Type, VectorType, byte_size, element_of, pluralize

_UNITS = ("KiB", "MiB", "GiB", "TiB")


class Size(NamedTuple):
    """A number of bytes. Unless it `is_exact`, each size that is not known counted as 1."""

    bytes: int
    is_exact: bool = True

    @staticmethod
    def of(type_: Type) -> "Size":
        """What the elements of a buffer take."""
        if (exact := byte_size(type_)) is not None:
            return Size(exact)
        shape, element = (type_.shape if isinstance(type_, ShapedType) else ()), element_of(type_)
        each = Size.of(element).bytes if isinstance(element, VectorType) else byte_size(element)
        return Size(prod(1 if size is None else size for size in shape) * (each or 1), False)

    def __str__(self) -> str:
        return in_units(self.bytes) if self.is_exact else f"a multiple of {in_units(self.bytes)}"


def in_units(size: int) -> str:
    """`16 bytes`, `1.5 MiB`."""
    power = min((size.bit_length() - 1) // 10, len(_UNITS))
    if power < 1:
        return pluralize(size, "byte")
    return f"{round(size / 1024**power, 2):g} {_UNITS[power - 1]}"
