"""Which elements of a buffer a tensor occupies.

The subsets of a buffer form a tree: the root is all of it, and a child is a window or a reshape of
its parent. Two subsets are disjoint if they descend from windows of one parent that do not overlap.
"""

from __future__ import annotations

from math import gcd

from conversion import Shape
from dialects.memref.indices import WindowKey

Box = tuple[tuple[int, int], ...]
"""The first and last position in each dimension."""


class Subset:
    """A whole buffer, or a part or a reshaping of another subset. Equal subsets are one object."""

    __slots__ = ("_base", "_parts", "_root", "box", "depth", "parent", "shape", "window")

    def __init__(self, parent: Subset | None = None, window: WindowKey | None = None) -> None:
        self.parent, self.window = parent, window
        # None stands for the subset itself: a cycle would outlive the analysis.
        self._base: Subset | None = None
        self._root = None if parent is None else parent.root
        self.shape: Shape | None = None
        self._parts: dict[object, Subset] | None = None
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.box: Box | None = None
        """Bounds within the root, if the first window taken of that is constant."""
        if parent is not None:
            self.box = _bounds(window) if window and parent.parent is None else parent.box

    @property
    def base(self) -> Subset:
        """The same elements in the same order, before any reshaping."""
        return self if self._base is None else self._base

    @property
    def root(self) -> Subset:
        """The whole buffer."""
        return self if self._root is None else self._root

    def _part(self, key: object, window: WindowKey | None = None) -> Subset:
        if self._parts is None:
            self._parts = {}
        if key not in self._parts:
            self._parts[key] = Subset(self, window)
        return self._parts[key]

    def windowed(self, window: WindowKey, shape: Shape) -> Subset:
        """A window of the subset, whose shape is `shape`."""
        offsets, sizes, strides = window
        if sizes == shape and set(offsets) <= {0} and set(strides) <= {1}:
            return self
        return self._part(window, window)

    def reshaped(self, old: Shape | None, new: Shape | None) -> Subset:
        """The subset in another shape. Only static shapes are known to be equal."""
        base = self.base
        if base is self and old is not None and None not in old:
            base.shape = old
        is_static = new is not None and None not in new
        if is_static and new == base.shape:
            return base
        subset = base._part(("shape", new)) if is_static else Subset(base)
        subset._base = base
        return subset

    def somewhere(self) -> Subset:
        """An unknown part of the subset."""
        return Subset(self)

    def lies_within(self, other: Subset) -> bool:
        """Whether all elements of the subset are certainly among those of `other`."""
        subset: Subset | None = self
        while subset is not None and subset.depth > other.base.depth:
            subset = subset.parent
        return subset is other.base

    def is_apart_from(self, other: Subset) -> bool:
        """Whether the two subsets certainly share no element."""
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
