"""The elements of a constant in another order.

A relayout is planned first, as steps on the row-major list of elements, and carried out only for
the result that is wanted. A reshape is no step at all, and transposes in a row become one, so
different ways to the same order are mostly the same object.
"""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from conversion.ir.base import Attribute
from conversion.ir.element_cells import (
    BLOB_PREFIX,
    BitCells,
    Cells,
    HexCells,
    ListCells,
    NoCells,
    Number,
    is_splat_of,
)
from conversion.ir.elements import (
    DenseElementsAttr,
    DenseResourceAttr,
    ElementsAttr,
    Resource,
    storage_bits,
)
from conversion.ir.strided_copy import Axis, copy_strided

_Loop = tuple[int, int]
"""A size, and the stride in the elements that are read."""


class _Permute(NamedTuple):
    """Lists the elements in the order in which a loop nest reads them."""

    loops: tuple[_Loop, ...]


class _Resize(NamedTuple):
    """Pads or cuts each dimension at its end."""

    old: tuple[int, ...]
    new: tuple[int, ...]
    padding: Number


_Step = _Permute | _Resize


class ElementsRelayout:
    """A plan to rearrange the elements of an attribute.

    The plans that grow from one `of(attribute)` by equal steps are the same object.
    """

    def __init__(
        self,
        elements: DenseElementsAttr | DenseResourceAttr,
        last: "tuple[ElementsRelayout, _Step] | None" = None,
    ) -> None:
        self.elements = elements
        """The attribute that is rearranged."""
        self._last = last
        """The last step, and the plan up to it."""
        self._next: dict[_Step, ElementsRelayout] = {}

    @staticmethod
    def of(attribute: Attribute | None) -> "ElementsRelayout | None":
        """The plan that changes nothing; None unless the file holds dense numbers for it."""
        if not isinstance(attribute, DenseElementsAttr | DenseResourceAttr):
            return None
        is_left_out = isinstance(attribute, DenseResourceAttr) and attribute.resource.data is None
        if is_left_out or not attribute.type.count or not storage_bits(attribute.type.element):
            return None
        return ElementsRelayout(attribute)

    @property
    def is_of_splat(self) -> bool:
        """Whether one value stands for all elements of the attribute."""
        return isinstance(self.elements, DenseElementsAttr) and self.elements.is_splat

    @property
    def is_splat(self) -> bool:
        """Whether that also holds for the result."""
        return self._last is None and self.is_of_splat

    def transposed(self, shape: Sequence[int], permutation: Sequence[int]) -> "ElementsRelayout":
        """This, viewed in `shape`; then dimension `permutation[i]` becomes dimension `i`.

        Dimensions of size 1 may be left out of the permutation.
        """
        if self.is_splat:
            return self
        start, dimensions = self, [[loop] for loop in zip(shape, _strides(shape), strict=True)]
        previous, step = self._last or (self, None)
        if isinstance(step, _Permute) and (split := _split(step.loops, shape)):
            start, dimensions = previous, split
        loops = _joined([loop for dimension in permutation for loop in dimensions[dimension]])
        return start._then(_Permute(loops)) if len(loops) > 1 else start

    def resized(
        self, shape: Sequence[int], new_shape: Sequence[int], padding: Number = ()
    ) -> "ElementsRelayout":
        """This, viewed in `shape`, and then padded or cut at the end of each dimension."""
        step = _Resize(tuple(shape), tuple(new_shape), padding)
        stays_splat = self.is_splat and (not padding or is_splat_of(self.elements, padding))
        return self if stays_splat or step.old == step.new else self._then(step)

    def _then(self, step: _Step) -> "ElementsRelayout":
        return self._next.setdefault(step, ElementsRelayout(self.elements, (self, step)))

    def attribute(self, shape: Sequence[int], blob_name: str = "") -> ElementsAttr | None:
        """Carries out the plan, or returns None if the text or the padding does not allow it.

        The result is spelled as the original is. A new blob has that name, and the old alignment.
        """
        elements, type_ = self.elements, self.elements.type.replace(shape=tuple(shape))
        is_list = isinstance(elements, DenseElementsAttr) and elements.literal.startswith("[")
        if self._last is None and not is_list:
            return elements.replace(type=type_)
        try:
            if isinstance(elements, DenseElementsAttr):
                spelling = self._spelling(elements, len(shape))
                return DenseElementsAttr(type_, self._rearranged(elements.literal, spelling, shape))
            blob = elements.resource.data or ""
            blob = self._rearranged(blob, HexCells(type_.element, blob[:BLOB_PREFIX]), shape)
            return DenseResourceAttr(type_, Resource(blob_name, blob))
        except NoCells:
            return None

    def _steps(self) -> list[_Step]:
        steps, plan = [], self
        while plan._last is not None:
            plan, step = plan._last
            steps.append(step)
        return steps[::-1]

    def _spelling(self, elements: DenseElementsAttr, rank: int) -> Cells:
        element = elements.type.element
        if elements.is_hex:
            return BitCells() if storage_bits(element) == 1 else HexCells(element)
        resizes = (step for step in self._steps() if isinstance(step, _Resize))
        return ListCells(element, rank, [step.padding for step in resizes if step.padding])

    def _rearranged(self, literal: str, spelling: Cells, shape: Sequence[int]) -> str:
        steps = self._steps()
        if self.is_of_splat:
            assert isinstance(steps[0], _Resize)  # nothing else changes a splat
            cells = spelling.read(literal, 1) * prod(steps[0].old)
        else:
            cells = spelling.read(literal, self.elements.type.count or 0)
        for step in steps:
            cells = _apply(step, cells, spelling)
        return spelling.write(cells, shape)


def _apply(step: _Step, cells: bytearray, spelling: Cells) -> bytearray:
    if isinstance(step, _Permute):
        sizes, reads = [size for size, _ in step.loops], [stride for _, stride in step.loops]
        writes, result = _strides(sizes), bytearray(len(cells))
    else:
        sizes = list(map(min, step.old, step.new))
        reads, writes = _strides(step.old), _strides(step.new)
        padding = spelling.spell(step.padding) if step.padding else ""
        result = bytearray(padding.ljust(spelling.width), "ascii") * prod(step.new)
    copy_strided(cells, result, list(map(Axis, sizes, reads, writes)), spelling.width)
    return result


def _strides(shape: Sequence[int]) -> list[int]:
    return [prod(shape[dimension + 1 :]) for dimension in range(len(shape))]


def _joined(loops: Sequence[_Loop]) -> tuple[_Loop, ...]:
    """The same nest with the fewest loops."""
    joined: list[_Loop] = []
    for size, stride in loops:
        if joined and joined[-1][1] == size * stride:
            joined[-1] = joined[-1][0] * size, stride
        elif size > 1:
            joined.append((size, stride))
    return tuple(joined)


def _split(loops: Sequence[_Loop], shape: Sequence[int]) -> list[list[_Loop]] | None:
    """For each dimension, the loops that run over it; None if they cannot be cut to fit."""
    pending, dimensions = list(reversed(loops)), []
    for wanted in shape:
        taken = []
        while wanted > 1:
            size, stride = pending.pop()
            if wanted % size and size % wanted:
                return None
            if size > wanted:
                pending.append((size // wanted, stride))
                size, stride = wanted, stride * (size // wanted)
            taken.append((size, stride))
            wanted //= size
        dimensions.append(taken)
    return dimensions
