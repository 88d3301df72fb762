"""What a memref is in LLVM.

A ranked one is a struct of the pointer to free, the pointer to index from, an offset, sizes and
strides. An unranked one is a struct of the rank and a pointer to a ranked one.
"""

from collections.abc import Sequence
from functools import reduce

from conversion import I8, MemRefType, Size, StridedLayout, Type, Value
from dialects.common.windows import Index
from dialects.llvm.attributes import NoWrap, Overflow
from dialects.llvm.intrinsics import MemcpyOp
from dialects.llvm.lowering.builder import LLVMBuilder
from dialects.llvm.memory import AllocaOp
from dialects.llvm.types import POINTER, LLVMArrayType, struct_of

ALLOCATED, ALIGNED, OFFSET, SIZES, STRIDES = range(5)

NOT_ALLOCATED = 0xDEADBEEF
"""The allocated pointer of a global, as in MLIR. Freeing it crashes at once."""


def field_positions(rank: int) -> list[tuple[int, ...]]:
    """Where each field of a descriptor is, in the order in which a function takes them."""
    per_dimension = [(array, d) for array in (SIZES, STRIDES) for d in range(rank)]
    return [(ALLOCATED,), (ALIGNED,), (OFFSET,), *per_dimension]


def pack_descriptor(build: LLVMBuilder, struct: Type, fields: Sequence[Index]) -> Value:
    """The descriptor with these fields: two pointers, the offset, the sizes and the strides."""
    descriptor = build.poison(struct)
    pairs = zip(fields, field_positions((len(fields) - 3) // 2), strict=True)
    for field, position in reversed(list(pairs)):  # `extract` finds the last insertion first
        descriptor = build.insert(descriptor, build.index(field), *position)
    return descriptor


def contiguous_strides(build: LLVMBuilder, sizes: Sequence[Index]) -> list[Index]:
    """The strides of row-major order."""
    strides: list[Index] = [1] if sizes else []
    for size in reversed(sizes[1:]):
        strides.insert(0, build.multiply(strides[0], size))
    return strides


class MemRefDescriptor:
    """Reads a ranked memref's descriptor. What the memref's type states is an integer."""

    def __init__(self, build: LLVMBuilder, value: Value, type_: MemRefType, element: Type) -> None:
        assert type_.strided is not None, "the converter refuses such a type"
        self.build, self.value, self.type = build, value, type_
        self.layout: StridedLayout = type_.strided
        self.element = element
        """The converted type of the elements."""

    def _field(self, stated: Size, *position: int) -> Index:
        return self.build.extract(self.value, *position) if stated is None else stated

    def allocated(self) -> Value:
        """The pointer that frees the memory."""
        return self.build.extract(self.value, ALLOCATED)

    def aligned(self) -> Value:
        """The pointer that the offset counts from."""
        return self.build.extract(self.value, ALIGNED)

    def offset(self) -> Index:
        """Where the first element is."""
        return self._field(self.layout.offset, OFFSET)

    def rank(self) -> Index:
        """The number of dimensions."""
        return self.type.rank

    def size(self, dimension: int) -> Index:
        """The size of one dimension."""
        return self._field(self.type.shape[dimension], SIZES, dimension)

    def stride(self, dimension: int) -> Index:
        """How many elements lie between neighbours in one dimension."""
        return self._field(self.layout.strides[dimension], STRIDES, dimension)

    def sizes(self) -> list[Index]:
        """The size of each dimension."""
        return [self.size(d) for d in range(self.type.rank)]

    def strides(self) -> list[Index]:
        """The stride of each dimension."""
        return [self.stride(d) for d in range(self.type.rank)]

    def count(self) -> Index:
        """The number of elements."""
        return reduce(self.build.multiply, self.sizes() or [1])

    def address(self, indices: Sequence[Index] = (), *, in_bounds: bool = False) -> Value:
        """The address of an element; by default, of the first.

        `in_bounds` promises that the element exists, which lets LLVM reason about the loops.
        """
        overflow, no_wrap = self._promises() if in_bounds else (Overflow.NONE, NoWrap.NONE)
        build, position = self.build, self.offset()
        for dimension, index in enumerate(indices):
            if index != 0:
                step = build.multiply(index, self.stride(dimension), overflow)
                position = build.add(position, step, overflow)
        return build.address(self.aligned(), self.element, position, no_wrap=no_wrap)

    def _promises(self) -> tuple[Overflow, NoWrap]:
        """A stride that the type leaves open may be negative, and so wrap as an unsigned number."""
        if self.type.layout is None:
            return _NEVER_WRAPS
        return Overflow.NSW, NoWrap.INBOUNDS


_NEVER_WRAPS = Overflow.NSW | Overflow.NUW, NoWrap.INBOUNDS | NoWrap.NUW


class UnrankedMemRefDescriptor:
    """Reads an unranked memref's descriptor, and the ranked one that it points to."""

    def __init__(self, build: LLVMBuilder, value: Value, pointer_type: Type) -> None:
        self.build, self.value, self.pointer_type = build, value, pointer_type
        index = build.index_type
        self._any_rank = struct_of(pointer_type, pointer_type, index, LLVMArrayType(0, index))

    def rank(self) -> Value:
        """The number of dimensions."""
        return self.build.extract(self.value, 0)

    def ranked(self) -> Value:
        """The address of the ranked descriptor."""
        return self.build.extract(self.value, 1)

    def field_address(self, *position: Index) -> Value:
        """The address of a field of the ranked descriptor. The strides follow the `SIZES`."""
        return self.build.address(self.ranked(), self._any_rank, 0, *position)

    def allocated(self) -> Value:
        """The pointer that frees the memory."""
        return self.build.load(self.field_address(ALLOCATED), self.pointer_type)

    def aligned(self) -> Value:
        """The pointer that the offset counts from."""
        return self.build.load(self.field_address(ALIGNED), self.pointer_type)

    def offset(self) -> Value:
        """Where the first element is."""
        return self.build.load(self.field_address(OFFSET), self.build.index_type)

    def size(self, dimension: Index) -> Value:
        """The size of one dimension."""
        return self.build.load(self.field_address(SIZES, dimension), self.build.index_type)

    def byte_size(self) -> Value:
        """The bytes of the ranked descriptor."""
        return unranked_byte_size(self.build, self.rank(), self.pointer_type)

    def moved_to(self, address: Value, byte_size: Value) -> "UnrankedMemRefDescriptor":
        """The same memref, with a copy of the ranked descriptor at `address`."""
        self.build.rewriter.insert(MemcpyOp(address, self.ranked(), byte_size))
        moved = self.build.insert(self.value, address, 1)
        return UnrankedMemRefDescriptor(self.build, moved, self.pointer_type)


def unranked_byte_size(build: LLVMBuilder, rank: Index, pointer_type: Type) -> Value:
    """The bytes of a ranked descriptor whose rank is known only at run time."""
    integers = build.size_of(build.index_type, build.add(build.multiply(rank, 2), 1))
    return build.index(build.add(build.size_of(pointer_type, 2), integers))


def descriptor_on_stack(build: LLVMBuilder, byte_size: Value) -> Value:
    """Room for a ranked descriptor of that many bytes."""
    return build.emit(AllocaOp(byte_size, I8, POINTER, alignment=8))
