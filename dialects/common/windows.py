"""Offsets, sizes and strides, each an integer or a value, as slicing ops hold them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from conversion import (
    SEGMENTS,
    Op,
    Shape,
    ShapedType,
    SizesCodec,
    Type,
    Value,
    add_sizes,
    constant_int,
    multiply_sizes,
    predates,
    segment_sizes,
)
from conversion.support import Self
from dialects.common.checks import check_dynamic, check_same_element

Index = int | Value
"""A size or position that is known now, or at run time."""

WINDOW_FORMAT = (
    "mixed($offsets, $static_offsets) mixed($sizes, $static_sizes) mixed($strides, $static_strides)"
)
_STATIC_KEYS = ("static_offsets", "static_sizes", "static_strides")
_FIRST_RELEASE_WITH_BOUNDS = 21
_FIRST_RELEASE_WITH_EXACT_SIZES = 14
_MIXED = SizesCodec(dynamic=True)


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


class Windowed(Op):
    """An op whose last operands and `static_*` attributes are a window."""

    @classmethod
    def of(cls, operands: Sequence[Value], window: Window, *result_types: Type) -> Self:
        """Builds the op from its other operands and a window."""
        dynamic = [dynamic_part(part) for part in window]
        encoded = (_MIXED.encode(static_part(part)) for part in window)
        attributes = dict(zip(_STATIC_KEYS, encoded, strict=True))
        attributes[SEGMENTS] = segment_sizes((*[1] * len(operands), *map(len, dynamic)))
        offsets, sizes, strides = dynamic
        return cls.create([*operands, *offsets, *sizes, *strides], result_types, attributes)

    @property
    def static_window(self) -> list[Shape]:
        """The offsets, sizes and strides, with None for each that an operand gives."""
        return [_MIXED.decode(self.attributes[key]) for key in _STATIC_KEYS]

    @property
    def window(self) -> Window:
        """The offsets, sizes and strides."""
        values = iter(self.operands[len(self.declaration.operands) - 3 :])
        return Window(*[mix(part, values) for part in self.static_window])

    def check_lists(self, offsets: int, rank: int) -> None:
        """Checks how many offsets there are, and how many sizes and strides."""
        groups = self.declaration.groups(self, "operand", self.operands)[-3:]
        lists = zip(Window._fields, self.static_window, groups, (offsets, rank, rank), strict=True)
        for what, static, dynamic, wanted in lists:
            if len(static) != wanted:
                raise self.error(f"needs {wanted} in its list of {what}, but has {len(static)}")
            check_dynamic(self, what, static, dynamic)
            if what != "strides" and any(n is not None and n < 0 for n in static):
                raise self.error(f"expects {what} that are not negative")

    def check_window(self, whole: ShapedType, part: ShapedType) -> None:
        """Checks that the window lies within `whole`, and has the sizes of `part`."""
        self.check_lists(whole.rank, whole.rank)
        check_same_element(self, whole, part)
        offsets, sizes, strides = self.static_window
        is_shaped_so = dropped_dimensions(sizes, part.shape) is not None
        if not is_shaped_so and not predates(self, _FIRST_RELEASE_WITH_EXACT_SIZES):
            listed = ", ".join("?" if size is None else str(size) for size in sizes)
            raise self.error(f"has the sizes [{listed}], which are not those of {part}")
        for dimension, extent in enumerate(whole.shape):
            first = offsets[dimension]
            last = add_sizes(
                first, multiply_sizes(add_sizes(sizes[dimension], -1), strides[dimension])
            )
            reach = max(first or 0, last or 0)
            is_outside = first is not None and extent is not None and reach >= extent
            if is_outside and not predates(self, _FIRST_RELEASE_WITH_BOUNDS):
                raise self.error(f"reaches index {reach} of dimension {dimension}, outside {whole}")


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
