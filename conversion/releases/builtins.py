"""Which builtin types and attributes each release had, and how it stored them."""

from collections.abc import Iterator

from conversion.ir.affine import AffineExpr
from conversion.ir.attributes import ArrayAttr, DenseArrayAttr, DictAttr, DistinctAttr, IntegerAttr
from conversion.ir.base import Attribute, Parametric
from conversion.ir.elements import DenseElementsAttr, DenseResourceAttr, ElementsAttr
from conversion.ir.file_info import FIRST_RELEASE_WITH_RESOURCES, OLDEST_RELEASE
from conversion.ir.layouts import StridedLayout
from conversion.ir.types import I1, FloatType, MemRefType, TensorType, VectorType
from conversion.ir.weights import hex_size

_FLOATS = {
    13: "f80 f128",
    16: "f8E5M2 f8E4M3FN",
    17: "f8E5M2FNUZ f8E4M3FNUZ f8E4M3B11FNUZ tf32",
    19: "f8E4M3",
    20: "f8E3M4 f8E8M0FNU f6E2M3FN f6E3M2FN f4E2M1FN",
}
_LAST_RELEASE_WITH_ONE_BYTE_SPLATS = 13
_WITHOUT_ZERO_STRIDES = range(12, 20)


def _first_release(item: Parametric) -> int:
    if isinstance(item, FloatType):
        return next((r for r, names in _FLOATS.items() if item.name in names.split()), 0)
    if isinstance(item, VectorType) and (item.scalable or not item.shape):
        return 14 if item.scalable in ((), (item.rank - 1,)) else 17
    if isinstance(item, TensorType) and item.encoding is not None:
        return 13
    if isinstance(item, MemRefType) and not isinstance(item.memory_space, IntegerAttr | None):
        return 13
    if isinstance(item, StridedLayout) and 0 in item.strides:
        return _WITHOUT_ZERO_STRIDES.stop
    if isinstance(item, DenseArrayAttr):
        return 16
    return 17 if isinstance(item, DistinctAttr) else OLDEST_RELEASE


def _parts(item: Parametric) -> Iterator[Parametric]:
    for part in item.values() if isinstance(item, DictAttr) else item.field_values().values():
        for each in part if isinstance(part, tuple) else (part,):
            if isinstance(each, Parametric) and not isinstance(each, AffineExpr):
                yield each


class Availability:
    """Looks at each distinct type and attribute once."""

    def __init__(self, release: int) -> None:
        self._release = release
        self._seen: set[Parametric] = set()

    def missing(self, item: Parametric) -> Parametric | None:
        """A part of `item` that the release did not have."""
        if item in self._seen:
            return None
        self._seen.add(item)
        if _first_release(item) > self._release:
            return item
        return next((found for found in map(self.missing, _parts(item)) if found is not None), None)


class BooleanLister:
    """Lists the `i1` elements whose bytes a release would misread. It looks at each attribute once.

    A resource has a byte for each, and a hexadecimal literal a bit. Up to 13, a literal of one
    byte was a splat.
    """

    def __init__(self, read_as: int, release: int) -> None:
        self._read_as, self._release = read_as, release
        self._done: dict[Attribute, Attribute] = {}

    def entries(self, attributes: DictAttr) -> DictAttr:
        """The attributes as the release must get them."""
        return DictAttr({key: self._attribute(item) for key, item in attributes.items()})

    def _attribute(self, item: Attribute) -> Attribute:
        if item not in self._done:
            listed = item
            if isinstance(item, DictAttr):
                listed = self.entries(item)
            elif isinstance(item, ArrayAttr):
                listed = ArrayAttr(tuple(map(self._attribute, item.elements)))
            elif isinstance(item, ElementsAttr) and item.type.element is I1:
                listed = self._elements(item)
            self._done[item] = listed
        return self._done[item]

    def _elements(self, item: ElementsAttr) -> ElementsAttr:
        if isinstance(item, DenseResourceAttr) and self._release < FIRST_RELEASE_WITH_RESOURCES:
            inline = item.dense()
            return DenseElementsAttr.of(item.type, inline.integers()) if inline else item
        if isinstance(item, DenseElementsAttr) and item.is_hex and hex_size(item.literal) == 1:
            if self._read_as <= _LAST_RELEASE_WITH_ONE_BYTE_SPLATS:
                return DenseElementsAttr.of(item.type, [int(item.literal[1:-1], 16) & 1])
            if self._release <= _LAST_RELEASE_WITH_ONE_BYTE_SPLATS:
                return DenseElementsAttr.of(item.type, item.integers())
        return item
