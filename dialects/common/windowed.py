"""The base of the ops that take a window."""

from collections.abc import Sequence

from conversion import (
    SEGMENTS,
    Op,
    Shape,
    ShapedType,
    SizesCodec,
    Type,
    Value,
    add_sizes,
    multiply_sizes,
    predates,
    segment_sizes,
)
from conversion.support import Self
from dialects.common.checks import check_dynamic, check_same_element
from dialects.common.windows import Window, dropped_dimensions, dynamic_part, mix, static_part

WINDOW_FORMAT = (
    "mixed($offsets, $static_offsets) mixed($sizes, $static_sizes) mixed($strides, $static_strides)"
)
_STATIC_KEYS = ("static_offsets", "static_sizes", "static_strides")
_FIRST_RELEASE_WITH_BOUNDS = 21
_FIRST_RELEASE_WITH_EXACT_SIZES = 14
_MIXED = SizesCodec(dynamic=True)


class ParallelInsertion(Op):
    """Stands in `scf.forall.in_parallel`, and writes a window of its second operand."""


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
