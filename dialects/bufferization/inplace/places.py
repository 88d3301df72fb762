"""Which elements of a buffer a tensor occupies."""

from __future__ import annotations

from math import gcd

from conversion import Shape
from dialects.bufferization.interface.builder.indices import WindowKey

Box = tuple[tuple[int, int], ...]
"""The first and last position in each dimension."""


class Place:
    """A whole buffer, or a part or a reshaping of another place. Equal places are one object."""

    __slots__ = ("_parts", "base", "box", "depth", "parent", "root", "shape", "window")

    def __init__(self, parent: Place | None = None, window: WindowKey | None = None) -> None:
        self.parent, self.window = parent, window
        self.base = self
        """The same elements in the same order, before any reshaping."""
        self.shape: Shape | None = None
        self._parts: dict[object, Place] | None = None
        self.root: Place = self if parent is None else parent.root
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.box: Box | None = None
        """Bounds within the root, if the first window taken of that is constant."""
        if parent is not None:
            self.box = _bounds(window) if window and parent.parent is None else parent.box

    def _part(self, key: object, window: WindowKey | None = None) -> Place:
        if self._parts is None:
            self._parts = {}
        if key not in self._parts:
            self._parts[key] = Place(self, window)
        return self._parts[key]

    def windowed(self, window: WindowKey, shape: Shape) -> Place:
        """A window of the place, whose shape is `shape`."""
        offsets, sizes, strides = window
        if sizes == shape and set(offsets) <= {0} and set(strides) <= {1}:
            return self
        return self._part(window, window)

    def reshaped(self, old: Shape | None, new: Shape | None) -> Place:
        """The place in another shape. Only static shapes are known to be equal."""
        base = self.base
        if base is self and old is not None and None not in old:
            base.shape = old
        is_static = new is not None and None not in new
        if is_static and new == base.shape:
            return base
        place = base._part(("shape", new)) if is_static else Place(base)
        place.base = base
        return place

    def somewhere(self) -> Place:
        """An unknown part of the place."""
        return Place(self)

    def lies_within(self, other: Place) -> bool:
        """Whether all elements of the place are certainly among those of `other`."""
        place: Place | None = self
        while place is not None and place.depth > other.base.depth:
            place = place.parent
        return place is other.base

    def is_apart_from(self, other: Place) -> bool:
        """Whether the two places certainly share no element."""
        if self.root is not other.root:
            return False
        a, b = self, other
        while a.parent is not b.parent:
            if a.depth >= b.depth and a.parent is not None:
                a = a.parent
            elif b.parent is not None:
                b = b.parent
        if a is b or a.window is None or b.window is None:
            return False
        return any(map(_are_apart, zip(*a.window, strict=True), zip(*b.window, strict=True)))


def _bounds(window: WindowKey) -> Box | None:
    bounds = []
    for offset, size, stride in zip(*window, strict=True):
        if not (isinstance(offset, int) and isinstance(size, int) and isinstance(stride, int)):
            return None
        last = offset + max(size - 1, 0) * stride
        bounds.append((min(offset, last), max(offset, last)))
    return tuple(bounds)


def _are_apart(a: tuple[object, ...], b: tuple[object, ...]) -> bool:
    """Whether two ranges, each an offset, a size and a stride, share no position."""
    bounds = _bounds(tuple(zip(a, b, strict=True)))
    if bounds is None:
        return False
    (first_a, last_a), (first_b, last_b) = bounds
    step = gcd(*(stride for stride in (a[2], b[2]) if isinstance(stride, int)))
    return last_a < first_b or last_b < first_a or (step > 1 and (first_a - first_b) % step != 0)
