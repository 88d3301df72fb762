"""Offsets, sizes and strides, each an integer or a value, as slicing ops hold them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from conversion import (
    Shape,
    Value,
    constant_int,
)

Index = int | Value
"""A size or position that is known now, or at run time."""


def mix(static: Shape, dynamic: Iterable[Value]) -> tuple[Index, ...]:
    """The list that an op keeps as an attribute and, for each None in that, an operand."""
    values = iter(dynamic)
    return tuple([next(values) if size is None else size for size in static])


def static_part(indices: Sequence[Index]) -> Shape:
    """The integers among `indices`, with None for each value."""
    return tuple([index if isinstance(index, int) else None for index in indices])


def dynamic_part(indices: Sequence[Index]) -> list[Value]:
    """The values among `indices`."""
    return [index for index in indices if not isinstance(index, int)]


class Window(NamedTuple):
    """A box of elements, perhaps with gaps."""

    offsets: tuple[Index, ...]
    sizes: tuple[Index, ...]
    strides: tuple[Index, ...]

    @staticmethod
    def box(offsets: Sequence[Index], sizes: Sequence[Index]) -> "Window":
        """A window without gaps."""
        return Window(tuple(offsets), tuple(sizes), (1,) * len(sizes))

    def without_idle_strides(self) -> "Window":
        """The same window, with a stride of 1 wherever the size is 1.

        MLIR tells by their strides which of such dimensions a view drops, and fails on others.
        """
        if 1 not in self.sizes:
            return self
        pairs = zip(self.sizes, self.strides, strict=True)
        return self._replace(strides=tuple(1 if size == 1 else stride for size, stride in pairs))

    @property
    def may_repeat(self) -> bool:
        """Whether a stride of 0 may make several positions one element."""
        pairs = zip(self.sizes, self.strides, strict=True)
        steps = (stride for size, stride in pairs if size not in (0, 1))
        return not all(step if isinstance(step, int) else constant_int(step) for step in steps)


def dropped_dimensions(sizes: Shape, shape: Shape) -> list[int] | None:
    """Which unit sizes a rank-reducing slice leaves out to get `shape`; None if it cannot."""
    dropped: list[int] = []
    for dimension, size in enumerate(sizes):
        kept = dimension - len(dropped)
        if kept >= len(shape) or shape[kept] != size:
            if size != 1:
                return None
            dropped.append(dimension)
    return dropped if len(sizes) - len(dropped) == len(shape) else None
