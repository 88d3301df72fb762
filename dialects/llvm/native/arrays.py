"""NumPy arrays over the memory of compiled code."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np

from conversion.interpret import Array
from dialects.llvm.native.engine import PROCESS

DType = np.dtype[Any]  # Any: the element type is the program's

free = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(("free", PROCESS))


class Allocation:
    """Memory from `malloc`, which is freed when the last array over it is collected."""

    def __init__(self, address: int) -> None:
        self._address, self._free = address, free  # the module's names may be gone at exit

    def __del__(self) -> None:
        self._free(self._address)


class _Bytes:
    def __init__(self, address: int, size: int, owner: object) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "data": (address, False),
            "shape": (size,),
            "typestr": "|u1",
            "version": 3,
        }


def read_words(address: int, count: int) -> list[int]:
    """The 64-bit integers or pointers at an address."""
    return list((ctypes.c_int64 * count).from_address(address))


class Descriptor:
    """The fields of a ranked memref's descriptor."""

    def __init__(self, fields: Sequence[int]) -> None:
        self.allocated, self.aligned, self.offset, *rest = fields
        self.sizes, self.strides = rest[: len(rest) // 2], rest[len(rest) // 2 :]

    @staticmethod
    def length(rank: int) -> int:
        """How many fields there are."""
        return 3 + 2 * rank

    @staticmethod
    def at(rank: int, address: int) -> "Descriptor":
        """The one that an unranked descriptor with these two fields points to."""
        return Descriptor(read_words(address, Descriptor.length(rank)))

    def array(self, dtype: DType, owner: object = None) -> Array:
        """The elements, in place. The array keeps `owner` alive."""
        if 0 in self.sizes:
            return np.empty(self.sizes, dtype)
        width = dtype.itemsize
        reaches = [
            (size - 1) * stride for size, stride in zip(self.sizes, self.strides, strict=True)
        ]
        lowest, span = sum(min(reach, 0) for reach in reaches), sum(map(abs, reaches)) + 1
        memory = _Bytes(self.aligned + (self.offset + lowest) * width, span * width, owner)
        steps = [stride * width for stride in self.strides]
        return np.ndarray(self.sizes, dtype, np.asarray(memory).data, -lowest * width, steps)


def aligned_bytes(size: int, alignment: int) -> Array:
    """Zeros that start at a multiple of `alignment`."""
    room = np.zeros(size + alignment, np.uint8)
    start = -room.ctypes.data % alignment
    return room[start : start + size]
