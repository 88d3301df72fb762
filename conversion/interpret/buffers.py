"""The value of a memref: a strided view of an allocation, through which all access is checked."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property
from math import prod

import numpy as np

from conversion.interpret.data import (
    Data,
    ElementKey,
    Sizes,
    check_same_shape,
    check_shape,
    check_sizes,
    without_lanes,
)
from conversion.interpret.faults import Fault, FaultKind
from conversion.interpret.heap import Allocation, Heap, Storage
from conversion.interpret.numbers import Array, DType, dtype_of
from conversion.interpret.races import Access, CopiedBytes, PendingAccess
from conversion.interpret.type_meanings import held_type
from conversion.ir.base import Type
from conversion.ir.layouts import StridedLayout
from conversion.ir.origins import Origin
from conversion.ir.types import MemRefType, element_of


def row_major_strides(shape: Sequence[int]) -> Sizes:
    """The strides of elements without gaps."""
    return tuple([prod(shape[dimension + 1 :]) for dimension in range(len(shape))])


def _reach(shape: Sizes, strides: Sequence[int]) -> tuple[int, int]:
    """How far the elements lie before and after the first one."""
    before = after = 0
    for size, stride in zip(shape, strides, strict=True):
        if size and stride < 0:
            before -= (size - 1) * stride
        elif size:
            after += (size - 1) * stride
    return before, after


def _laid_out(shape: Sizes, layout: StridedLayout, gap: int) -> tuple[Sizes, int]:
    """Strides and an offset that `layout` admits. Those that it leaves open make room for `gap`."""
    strides = [stride or 0 for stride in layout.strides]
    for dimension in reversed(range(len(shape))):
        if layout.strides[dimension] is None:
            strides[dimension] = sum(_reach(shape, strides)) + 1 + gap
    before, _ = _reach(shape, strides)
    return tuple(strides), before + gap if layout.offset is None else layout.offset


@cache
def _defined_mark(dtype: DType) -> tuple[DType, Array]:
    """A type that reads all bytes of an element at once, and what it reads if they are defined."""
    size = dtype.base.itemsize
    word = np.dtype(f"i{size}" if size <= 8 else f"c{size}")
    return np.dtype((word, dtype.shape)), np.ones(size, np.uint8).view(word)[0]


class Buffer:
    """Element `i, j, ...` lies `offset + i * strides[0] + ...` elements after the byte `start`."""

    def __init__(
        self,
        allocation: Allocation,
        element: Type,
        shape: Sequence[int],
        strides: Sequence[int] | None = None,
        offset: int = 0,
        start: int = 0,
    ) -> None:
        check_sizes(shape)
        self.allocation, self.element, self.shape = allocation, element, tuple(shape)
        self.strides = row_major_strides(shape) if strides is None else tuple(strides)
        self.offset, self.start = offset, start
        self.dtype = dtype_of(element)
        self._word, self._mark = _defined_mark(self.dtype)

    @staticmethod
    def new(
        heap: Heap, type_: Type, shape: Sizes, storage: Storage, origin: Origin, gap: int = 0
    ) -> Buffer:
        """Undefined memory with the element type of `type_`, and its layout if it has one."""
        check_sizes(shape)
        element = element_of(type_ := held_type(type_))
        layout = type_.strided if isinstance(type_, MemRefType) and type_.layout else None
        strides, offset = _laid_out(shape, layout, gap) if layout else (row_major_strides(shape), 0)
        elements = 0 if 0 in shape else offset + _reach(shape, strides)[1] + 1
        allocation = heap.allocate(elements * dtype_of(element).itemsize, storage, origin)
        return Buffer(allocation, element, shape, strides, offset)

    @staticmethod
    def holding(
        heap: Heap, type_: Type, data: Data, storage: Storage, origin: Origin, gap: int = 0
    ) -> Buffer:
        """As `new`, with a copy of `data` in it."""
        shape = without_lanes(data.shape, element_of(held_type(type_)))
        buffer = Buffer.new(heap, type_, shape, storage, origin, gap)
        buffer._put((), data)
        return buffer

    def view(self, shape: Sequence[int], strides: Sequence[int] | None, offset: int) -> Buffer:
        """The same memory in another layout."""
        return Buffer(self.allocation, self.element, shape, strides, offset, self.start)

    @property
    def address(self) -> int:
        """What MLIR calls the aligned pointer."""
        return self.allocation.address + self.start

    def _byte(self, offset: int) -> int:
        return self.start + offset * self.dtype.itemsize

    @cached_property
    def byte_range(self) -> range:
        """From the lowest byte of the allocation that the view covers, to the highest."""
        before, after = _reach(self.shape, self.strides)
        return range(self._byte(self.offset - before), self._byte(self.offset + after + 1))

    def _over(self, memory: Array, dtype: DType) -> Array:
        """This view of an array that has one item for each byte of the allocation."""
        if 0 in self.shape:
            return np.zeros(self.shape, dtype)
        span, size = self.byte_range, self.allocation.size
        if span.start < 0 or span.stop > size:
            problem = f"a view spans the bytes {span.start} to {span.stop} of {size}"
            raise self.allocation.fault(FaultKind.OUT_OF_BOUNDS, problem)
        scale = memory.itemsize
        strides = [stride * self.dtype.itemsize * scale for stride in self.strides]
        return np.ndarray(self.shape, dtype, memory, self._byte(self.offset) * scale, strides)

    @cached_property
    def _values(self) -> Array:
        return self._over(self.allocation.bytes, self.dtype)

    @cached_property
    def _defined(self) -> Array:
        return self._over(self.allocation.defined, self._word)

    @cached_property
    def _positions(self) -> Array:
        """For each element, the positions of its bytes in the allocation."""
        positions = self.allocation.positions
        return self._over(positions, np.dtype((positions.dtype, (self.dtype.itemsize,))))

    def read(self, key: ElementKey = (), is_atomic: bool = False) -> Data:
        """A copy of some of the elements. Atomic accesses do not race with each other."""
        allocation = self.allocation
        allocation.check_live("read")
        if allocation.may_race and not allocation.is_read_only:
            access = Access.ATOMIC if is_atomic else Access.READ
            allocation.check_races(self._positions[key], access)
        return self._get(key)

    def _get(self, key: ElementKey) -> Data:
        return Data(self._values[key].copy(), self._defined[key] != self._mark)

    def write(self, key: ElementKey, data: Data, is_atomic: bool = False) -> None:
        """Overwrites some of the elements. Atomic accesses do not race with each other."""
        allocation = self.allocation
        allocation.check_live("written")
        if allocation.is_read_only and 0 not in self.shape:
            raise allocation.fault(FaultKind.READ_ONLY, f"{allocation.storage.value} is written")
        if allocation.may_race:
            access = Access.ATOMIC if is_atomic else Access.WRITE
            allocation.check_races(self._positions[key], access)
        self._put(key, data)

    def _put(self, key: ElementKey, data: Data) -> None:
        self.allocation.was_written = True
        self._values[key] = data.values
        undefined, mark = data.undefined, self._mark
        self._defined[key] = mark if undefined is None else np.where(undefined, 0, mark)

    def make_undefined(self, key: ElementKey) -> None:
        """Leaves some of the elements with no value that a program may rely on."""
        self._defined[key] = 0

    def begin_access(self, access: Access, origin: Origin) -> PendingAccess:
        """Says that an asynchronous op goes on accessing all elements, until `end_access`."""
        self.allocation.check_live("given to a transfer")
        pending = PendingAccess(self.allocation.size, self._positions, access, origin)
        self.allocation.pending.append(pending)
        return pending

    def end_access(self, pending: PendingAccess) -> None:
        """Says that the op has been waited for."""
        self.allocation.pending.remove(pending)

    def assign(self, data: Data) -> None:
        """Overwrites all elements with as many others."""
        check_same_shape(data.shape, self.shape + self.dtype.shape)
        self.write((), data)

    def copy_from(self, source: Buffer) -> None:
        """Overwrites all elements with those of another buffer."""
        own, other = self.allocation, source.allocation
        other.check_live("read")
        if self.overlaps(source):
            raise own.fault(FaultKind.OVERLAP, "source and target share some elements")
        if own.is_shared or not other.is_shared or other.pending or other.is_read_only:
            self.assign(source.read())
            return
        self.assign(source._get(()))
        copied = own.heap.loops[-1].copies.setdefault(own, CopiedBytes(own.size))
        copied.add(self._positions, other, source._positions)

    def has_layout(self, strides: Sequence[int | None], offset: int | None) -> bool:
        """Whether the strides and offset that are given would find every element."""
        rows = zip(self.shape, self.strides, strides, strict=True)
        is_same = all(size == 1 or want in (None, have) for size, have, want in rows)
        return 0 in self.shape or (is_same and offset in (None, self.offset))

    def check_type(self, type_: MemRefType) -> None:
        """Raises a fault unless all that the type says is true."""
        check_shape(self.shape, type_)
        layout = type_.strided if type_.layout else StridedLayout(row_major_strides(self.shape), 0)
        if layout and not self.has_layout(layout.strides, layout.offset):
            actual = f"the strides {list(self.strides)} and the offset {self.offset}"
            raise Fault(FaultKind.LAYOUT, f"a buffer with {actual} is no {type_}")

    def is_same_view(self, other: Buffer) -> bool:
        """Whether each element of one buffer is the same element of the other."""
        return (
            self.allocation is other.allocation
            and (self.shape, self.dtype) == (other.shape, other.dtype)
            and self._byte(self.offset) == other._byte(other.offset)
            and self.has_layout(other.strides, None)
        )

    def overlaps(self, other: Buffer) -> bool:
        """Whether some byte belongs to both buffers."""
        return self.allocation is other.allocation and np.shares_memory(self._values, other._values)

    @property
    def may_overlap_itself(self) -> bool:
        """False only if all elements lie apart."""
        reach = 0
        for stride, size in sorted(zip(map(abs, self.strides), self.shape, strict=True)):
            if size > 1 and stride <= reach:
                return True
            reach += (size - 1) * stride
        return False
