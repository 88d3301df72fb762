"""Checks what Python passes against a function's types, and lays it out as descriptors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from conversion import (
    I1,
    AnyMemRef,
    IndexType,
    IntegerType,
    MemRefType,
    Type,
    VectorType,
    byte_size,
    is_signless,
    width_of,
)
from conversion.interpret import (
    Array,
    CannotRun,
    NumberType,
    dtype_of,
    holds_numbers,
    lanes_of,
    row_major_strides,
    scalar_type,
)
from dialects.llvm.native.entries import holder_type


def check_passable(type_: Type) -> None:
    """Raises `CannotRun` unless an array holds a value of that type as LLVM does."""
    if not isinstance(type_, AnyMemRef | VectorType | NumberType) or not holds_numbers(type_):
        raise CannotRun(f"no array can stand for a value of type {type_}")
    element = holder_type(type_).element
    dtype_of(element)
    if isinstance(element, VectorType):
        lane, count = element.element, (element.shape or (1,))[-1] or 0
        if count.bit_count() != 1 or width_of(lane) != 8 * (byte_size(lane) or 0):
            raise CannotRun(f"LLVM pads or packs the elements of {type_}, which an array does not")


class Parameter:
    """One argument of a compiled function.

    A tensor or a number `is_value`, and so is copied where it must be. A memref never is.
    """

    def __init__(self, name: str, declared: Type, lowered: Type, is_written: bool) -> None:
        self.name, self.declared, self.is_written = name, declared, is_written
        self.is_value = not isinstance(declared, AnyMemRef)
        self.holder = holder_type(lowered)
        self.dtype, self.lanes = dtype_of(self.holder.element), lanes_of(self.holder.element)
        scalar = scalar_type(self.holder)
        self._is_signless = is_signless(scalar) or isinstance(scalar, IndexType)
        room = 8 * self.dtype.base.itemsize
        is_narrow = isinstance(scalar, IntegerType) and 1 < scalar.width < room
        self._mask = (1 << width_of(scalar)) - 1 if is_narrow else None
        """LLVM takes the bits above those of an `i4` for zeros, where NumPy repeats the sign."""

    def _wrong(self, problem: str) -> str:
        return f"{self.name} has the type {self.declared}, {problem}"

    def accept(self, given: ArrayLike) -> Array:
        """The array to pass. Raises a `TypeError` or a `ValueError` if `given` is no such value."""
        array = self._typed(given)
        rank = array.ndim - len(self.lanes)
        wanted = (*getattr(self.holder, "shape", (None,) * max(rank, 0)), *self.lanes)
        pairs = zip(wanted, array.shape, strict=False)
        if len(wanted) != array.ndim or any(size not in (None, actual) for size, actual in pairs):
            raise ValueError(self._wrong(f"but the array has the shape {array.shape}"))
        if self.is_value and self._mask is not None:
            array = np.asarray(array & self._mask)
        misfit = self._misfit(array)
        if misfit and self.is_value:
            array = np.array(array, order="C")
            misfit = self._misfit(array)
        if misfit:
            raise ValueError(self._wrong(misfit))
        return array

    def _typed(self, given: ArrayLike) -> Array:
        dtype = self.dtype.base
        if isinstance(given, np.ndarray):
            has_other_sign = self._is_signless and given.dtype == np.dtype(f"u{dtype.itemsize}")
            if given.dtype != dtype and not (has_other_sign and dtype.kind == "i"):
                problem = f"which needs an array of {dtype}, not of {given.dtype}"
                raise TypeError(self._wrong(problem))
            return given.view(dtype)
        if not self.is_value:
            raise TypeError(self._wrong(f"which needs a NumPy array, not a {type(given).__name__}"))
        numbers = np.asarray(given)
        allowed = {"b": "biu", "i": "biu", "u": "biu", "c": "biufcV"}.get(dtype.kind, "biufV")
        if numbers.size and numbers.dtype.kind not in allowed:
            raise TypeError(self._wrong(f"which cannot hold a value of {numbers.dtype}"))
        if numbers.size and dtype.kind in "biu":
            self._check_range(int(numbers.min()), int(numbers.max()))
        return numbers.astype(dtype)

    def _check_range(self, lowest: int, highest: int) -> None:
        """A signless integer may be given as signed or as unsigned."""
        scalar = scalar_type(self.holder)
        end, signedness = 1 << width_of(scalar), getattr(scalar, "signedness", "")
        low = 0 if signedness == "u" or scalar is I1 else -end // 2
        if lowest < low or highest >= (end // 2 if signedness == "s" else end):
            outlier = lowest if lowest < low else highest
            raise ValueError(self._wrong(f"which cannot hold {outlier}"))

    def _misfit(self, array: Array) -> str:
        """Why the function cannot use the array's own memory, if it cannot."""
        mask = None if self.is_value else self._mask
        if mask is not None and (array & ~np.asarray(mask, array.dtype)).any():
            return "which needs zeros above the bits of each element"
        if self.is_written and not array.flags.writeable:
            return "which the function may write, but the array is read-only"
        if not array.flags.aligned:
            return "but the array is not aligned"
        lanes = [stride * array.itemsize for stride in row_major_strides(self.lanes)]
        wanted = [stride * self.dtype.itemsize for stride in self._strides(array)] + lanes
        steps = zip(array.shape, array.strides, wanted, strict=True)
        if array.size and any(size > 1 and actual != stride for size, actual, stride in steps):
            return f"whose layout does not allow the array's strides of {array.strides} bytes"
        return ""

    def _strides(self, array: Array) -> Sequence[int]:
        """Those that the type asks for, and the array's own where it leaves them open."""
        holder, rank = self.holder, array.ndim - len(self.lanes)
        if not isinstance(holder, MemRefType) or holder.layout is None or holder.strided is None:
            return row_major_strides(array.shape[:rank])
        pairs = zip(holder.strided.strides, array.strides, strict=False)
        return [
            actual // self.dtype.itemsize if stated is None else stated for stated, actual in pairs
        ]

    def descriptor(self, array: Array) -> list[int]:
        """The fields of the ranked descriptor of an accepted array."""
        layout = self.holder.strided if isinstance(self.holder, MemRefType) else None
        offset, address = (layout and layout.offset) or 0, array.ctypes.data
        sizes = array.shape[: array.ndim - len(self.lanes)]
        aligned = address - offset * self.dtype.itemsize
        return [address, aligned, offset, *sizes, *self._strides(array)]
