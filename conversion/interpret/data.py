"""The value of a scalar, a vector or a tensor: its elements, and which of them are undefined."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from types import EllipsisType
from typing import TYPE_CHECKING

import numpy as np

from conversion.interpret.faults import Fault, FaultKind
from conversion.interpret.numbers import Array, cast_elements, dtype_of, lanes_of
from conversion.ir.base import Type
from conversion.ir.origins import Origin
from conversion.ir.types import ShapedType

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from conversion.interpret.tensors import Destination

Sizes = tuple[int, ...]
ElementKey = tuple[int | slice | Array | EllipsisType | None, ...]
"""What selects elements of an array; `()` selects all."""


def _any(mask: Array) -> bool:
    """`mask.any()`, which takes microseconds even on one element."""
    return bool(np.count_nonzero(mask) if mask.ndim else mask)


class Data:
    """An array that is never written. In a tensor of vectors, the lanes are its last dimensions."""

    __slots__ = ("destination", "freed_at", "undefined", "values")

    def __init__(self, values: Array, undefined: Array | None = None) -> None:
        self.values = values
        self.undefined = undefined if undefined is not None and _any(undefined) else None
        """For each element, whether it is undefined; None if all are defined."""
        self.destination: Destination | None = None
        """The buffer in which a tensor materializes, if the program names one."""
        self.freed_at: Origin | None = None
        """The op that deallocated a tensor."""

    @staticmethod
    def of(values: ArrayLike, type_: Type) -> Data:
        """Any numbers, as elements of a value of that type."""
        return Data(cast_elements(np.asarray(values), type_))

    @staticmethod
    def unwritten(shape: Sizes, element: Type) -> Data:
        """Elements that are all undefined."""
        check_sizes(shape)
        values = np.zeros(shape, dtype_of(element))
        return Data(values, np.ones(values.shape, bool))

    @staticmethod
    def computed(values: Array, *inputs: Data) -> Data:
        """`values`, undefined wherever one of the `inputs` is. Their shapes broadcast."""
        undefined = None
        for data in inputs:
            if data.undefined is not None:
                undefined = data.undefined if undefined is None else undefined | data.undefined
        return Data(values) if undefined is None else Data(*np.broadcast_arrays(values, undefined))

    @staticmethod
    def joined(join: Callable[[list[Array]], Array], parts: Sequence[Data]) -> Data:
        """Applies a function that picks elements of several arrays, such as `np.concatenate`."""
        is_defined = all(part.undefined is None for part in parts)
        undefined = None if is_defined else join([part.mask() for part in parts])
        return Data(join([part.values for part in parts]), undefined)

    @property
    def shape(self) -> Sizes:
        """The size of each dimension of the array."""
        return self.values.shape

    def mask(self) -> Array:
        """For each element, whether it is undefined."""
        return np.zeros(self.shape, bool) if self.undefined is None else self.undefined

    def moved(self, move: Callable[[Array], Array]) -> Data:
        """Applies a function that only picks and moves elements, such as `np.flip`."""
        return Data(move(self.values), None if self.undefined is None else move(self.undefined))

    def read(self, key: ElementKey = ()) -> Data:
        """Some of the elements."""
        return Data(self.values[key], None if self.undefined is None else self.undefined[key])

    def updated(self, key: ElementKey, part: Data) -> Data:
        """A copy in which some elements are those of `part`."""

        def replace(arrays: list[Array]) -> Array:
            copy = np.array(arrays[0])
            copy[key] = arrays[1]
            return copy

        return Data.joined(replace, [self, part])

    def reshaped(self, shape: Sequence[int]) -> Data:
        """The same elements in another shape."""
        check_same_count(self.shape, shape)
        return self.moved(lambda array: array.reshape(shape))

    def broadcast(self, shape: Sizes) -> Data:
        """The elements, repeated to fill a shape."""
        if self.shape == shape:
            return self.read()
        return self.moved(lambda array: np.broadcast_to(array, shape))

    def transposed(self, order: Sequence[int]) -> Data:
        """Dimension `i` of the result is dimension `order[i]`."""
        return self.moved(lambda array: array.transpose(order))

    def chosen(self, if_true: Data, if_false: Data) -> Data:
        """For each of these booleans, the element of one array or the other."""
        picked = Data.joined(lambda both: np.where(self.values, *both), [if_true, if_false])
        return Data.computed(picked.values, picked, self)

    def defined(self, use: str) -> Array:
        """The elements, which must all be defined. `use` is as in "is printed"."""
        if self.undefined is not None:
            where = np.argwhere(self.undefined)[0].tolist()
            what = f"element {where}" if where else "a value"
            raise Fault(FaultKind.UNDEFINED, f"{what} {use}, but was never written")
        return self.values


def check_sizes(shape: Sequence[int]) -> None:
    """Raises a fault if a size is negative."""
    if min(shape, default=0) < 0:
        raise Fault(FaultKind.SHAPE, f"the sizes {list(shape)} must not be negative")


def check_same_count(have: Sequence[int], want: Sequence[int]) -> None:
    """Raises a fault unless two shapes have the same number of elements."""
    check_sizes(want)
    if prod(have) != prod(want):
        raise Fault(FaultKind.SHAPE, f"the sizes {list(have)} cannot become {list(want)}")


def check_same_shape(a: Sizes, b: Sizes) -> None:
    """Raises a fault unless two shapes are equal."""
    if a != b:
        raise Fault(FaultKind.SHAPE, f"the sizes {list(a)} and {list(b)} must be equal")


def check_shape(shape: Sizes, type_: ShapedType) -> None:
    """Raises a fault unless a value with those sizes can have that type."""
    if shape == type_.shape:
        return
    pairs = zip(shape, type_.shape, strict=False)
    if len(shape) != type_.rank or any(want not in (None, have) for have, want in pairs):
        raise Fault(FaultKind.SHAPE, f"a value with the sizes {list(shape)} is no {type_}")


def without_lanes(shape: Sizes, element: Type) -> Sizes:
    """The sizes of the tensor that an array of that shape holds, given its element type."""
    return shape[: len(shape) - len(lanes)] if (lanes := lanes_of(element)) else shape


def check_in_bounds(shape: Sizes, indices: Sequence[Array]) -> tuple[Array, ...]:
    """The key of one element, or of one for each lane. It must lie inside `shape`."""
    for size, index in zip(shape, indices, strict=False):
        if _any((index < 0) | (index >= size)) if index.ndim else not 0 <= int(index) < size:
            points = np.stack(np.broadcast_arrays(*indices), -1).reshape(-1, len(indices))
            first = points[((points < 0) | (points >= shape[: len(indices)])).any(-1)][0]
            problem = f"element {first.tolist()} is outside the sizes {list(shape)}"
            raise Fault(FaultKind.OUT_OF_BOUNDS, problem)
    return tuple(indices)


def check_window(
    shape: Sizes, offsets: Sequence[int], sizes: Sequence[int], strides: Sequence[int]
) -> ElementKey:
    """The key of the slice with those offsets, sizes and strides. It must lie inside `shape`."""
    check_sizes(sizes)
    key: list[slice] = []
    for limit, first, size, stride in zip(shape, offsets, sizes, strides, strict=True):
        last = first + (size - 1) * stride
        if size and not (0 <= first < limit and 0 <= last < limit):
            window = f"{list(offsets)} {list(sizes)} {list(strides)}"
            problem = f"the window {window} is outside the sizes {list(shape)}"
            raise Fault(FaultKind.OUT_OF_BOUNDS, problem)
        end = last + (1 if stride >= 0 else -1)
        key.append(slice(first, end if end >= 0 else None, stride or 1) if size else slice(0))
    if 0 in strides:  # a slice cannot repeat an element
        return np.ix_(
            *(o + s * np.arange(n) for o, n, s in zip(offsets, sizes, strides, strict=True))
        )
    return tuple(key)
