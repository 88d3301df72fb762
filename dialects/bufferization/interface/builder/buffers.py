"""Allocating, copying and casting buffers, as the options say."""

from collections.abc import Sequence
from typing import overload

from conversion import (
    INDEX,
    AffineMap,
    AnyMemRef,
    Attribute,
    Block,
    BufferLike,
    Builder,
    FunctionLike,
    IRError,
    MemRefType,
    Region,
    StridedLayout,
    Type,
    UnrankedMemRefType,
    Value,
    expect,
)
from conversion.analysis import ALLOCATED_BY_PASS, FREED_BY_PASS
from conversion.support import mypyc_attr
from dialects.arith.ops import MaxSIOp
from dialects.bufferization.interface.copies import WRONG_LAYOUT, Cause, CopyNote
from dialects.bufferization.interface.custom_buffers import allocatable
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.common.windows import Index, Window, mix, static_part
from dialects.memref import ops as memref
from dialects.memref.indices import IndexBuilder, window_key
from dialects.memref.view_types import is_safe_cast, subview_type

Buffer = Value[AnyMemRef]

_RESHAPES = (memref.CollapseShapeOp, memref.ExpandShapeOp)


def as_buffer(value: Value) -> Buffer:
    """`value`, which must be a memref."""
    if isinstance(value.type, MemRefType):
        return expect(value, MemRefType)
    return expect(value, UnrankedMemRefType)


def without_casts(buffer: Value) -> Value:
    """The buffer that `buffer` was cast from."""
    while isinstance(buffer.owner, memref.CastOp):
        buffer = buffer.owner.source
    return buffer


def returned_arguments(function: FunctionLike, of: type[Type] = BufferLike) -> dict[int, int]:
    """For each result of such a type that is always one argument, that argument's position."""
    entry = function.regions[0].entry
    columns = zip(*(map(without_casts, end.operands) for end in function.returns()), strict=True)
    return {
        index: first.index
        for index, (first, *rest) in enumerate(columns)
        if first.owner is entry and isinstance(first.type, of) and set(rest) <= {first}
    }


def is_window_of(view: Value, buffer: Value, window: Window) -> bool:
    """Whether `view` is certainly that window of `buffer`."""
    subview = _without_undone_reshapes(view).owner
    return (
        isinstance(subview, memref.SubViewOp)
        and without_casts(subview.source) is without_casts(buffer)
        and window_key(subview.window) == window_key(window)
    )


def _without_undone_reshapes(buffer: Value) -> Value:
    """`buffer` before its casts, and before any reshapes that end in the shape they began with."""
    found = buffer = without_casts(buffer)
    shape = buffer.type.shape if isinstance(buffer.type, MemRefType) else (None,)
    while None not in shape and isinstance(buffer.owner, _RESHAPES):
        buffer = without_casts(buffer.owner.source)
        found = buffer if getattr(buffer.type, "shape", None) == shape else found
    return found


def is_same_view(a: Value, b: Value) -> bool:
    """Whether two buffers certainly are the same elements of the same memory."""
    a, b = _without_undone_reshapes(a), _without_undone_reshapes(b)
    subview = b.owner
    if isinstance(subview, memref.SubViewOp) and a.type is b.type:
        return is_window_of(a, subview.source, subview.window)
    return a is b


class _Noting:
    """Gives the ops that are built in a `with` block a note in their origin."""

    def __init__(self, builder: Builder, note: object) -> None:
        self.builder, self.origin = builder, builder.origin
        builder.origin = builder.origin.noting(note)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.builder.origin = self.origin


@mypyc_attr(allow_interpreted_subclasses=True)
class BufferBuilder(IndexBuilder):
    """Builds the memref ops that patterns have in common."""

    def __init__(self, builder: Builder, options: BufferizationOptions, op_name: str = "") -> None:
        self.builder, self.options, self.op_name = builder, options, op_name

    def allocate(self, type_: MemRefType, dynamic_sizes: Sequence[Value] = ()) -> Value[MemRefType]:
        """A new buffer."""
        with self._noting(ALLOCATED_BY_PASS):
            if self.options.allocate is not None:
                return self.options.allocate(self.builder, type_, dynamic_sizes)
            alloc = memref.AllocOp(type_, self.options.alignment, dynamic_sizes)  # type: ignore[arg-type]  # indices
            return self.builder.insert(alloc).result

    def allocate_custom(self, like: Value) -> Value:
        """A new buffer of a plugin's type."""
        with self._noting(ALLOCATED_BY_PASS):
            return allocatable(like.type, self.builder.origin).build_allocation(self.builder, like)

    def copy_custom(self, source: Value, target: Value, cause: Cause) -> None:
        """Copies between buffers of a plugin's type, and notes why."""
        with self._noting(CopyNote(self.op_name, cause)):
            allocatable(source.type, self.builder.origin).build_copy(self.builder, source, target)

    def _noting(self, note: object) -> _Noting:
        return _Noting(self.builder, note)

    def allocate_sized(self, type_: MemRefType, sizes: Sequence[Index]) -> Value[MemRefType]:
        """A new buffer, given all its sizes."""
        pairs = zip(type_.shape, sizes, strict=True)
        return self.allocate(type_, [self.value(size) for known, size in pairs if known is None])

    def allocate_like(self, buffer: Buffer, space: Attribute | None) -> Buffer:
        """A new contiguous buffer of the same shape."""
        if isinstance(buffer.type, MemRefType):
            type_ = MemRefType(buffer.type.shape, buffer.type.element, None, space)
            return self.allocate_sized(type_, self.sizes(expect(buffer, MemRefType)))
        if isinstance((ranked := without_casts(buffer)).type, MemRefType):
            new = self.allocate_like(as_buffer(ranked), space)
            return self.cast(new, UnrankedMemRefType(buffer.type.element, space))
        return self.allocate_flat(buffer, buffer.type.element, space)[1]

    def allocate_flat(
        self, like: Buffer, element: Type, space: Attribute | None
    ) -> tuple[Value[MemRefType], Buffer]:
        """A new buffer with as many elements as an unranked one: flat, and in that one's shape."""
        from dialects.scf import ops as scf

        builder, rank = self.builder, self.builder.insert(memref.RankOp(like)).result
        shape = self.allocate(MemRefType((None,), INDEX), [rank])
        zero, one, body = self.value(0), self.value(1), Block([INDEX, INDEX])
        count = builder.insert(scf.ForOp(zero, rank, one, [one], [INDEX], Region(body))).results[0]
        with builder.excursion():
            builder.at_end(body)
            dimension, so_far = map(self.value, body.arguments)
            size = builder.insert(memref.DimOp(like, dimension)).result
            builder.insert(memref.StoreOp(size, shape, [dimension]))
            builder.insert(scf.YieldOp([self.value(self.multiply(so_far, size))]))
        flat = self.allocate(MemRefType((None,), element, None, space), [count])
        shaped = builder.insert(memref.ReshapeOp(flat, shape, UnrankedMemRefType(element, space)))
        self.deallocate(shape)
        return flat, shaped.result

    def deallocate(self, buffer: Value) -> None:
        """Frees the allocation that `buffer` views."""
        builder = self.builder
        if isinstance(buffer.type, MemRefType) and buffer.type.layout and buffer.type.strided:
            metadata = memref.ExtractStridedMetadataOp.of(expect(buffer, MemRefType))
            buffer = builder.insert(metadata).base_buffer
        if isinstance(buffer.type, AnyMemRef) and self.options.deallocate is None:
            builder.insert(memref.DeallocOp(as_buffer(buffer)))
            return
        with self._noting(FREED_BY_PASS):
            if isinstance(buffer.type, AnyMemRef) and self.options.deallocate is not None:
                self.options.deallocate(builder, as_buffer(buffer))
            else:
                allocatable(buffer.type, builder.origin).build_free(builder, buffer)

    def copy(self, source: Buffer, target: Buffer, cause: Cause) -> None:
        """Copies all elements, and notes why."""
        with self._noting(CopyNote(self.op_name, cause)):
            if self.options.copy is None:
                self.builder.insert(memref.CopyOp(source, target))
            else:
                self.options.copy(self.builder, source, target)

    @overload
    def duplicate(self, buffer: Value[MemRefType], cause: Cause) -> Value[MemRefType]: ...
    @overload
    def duplicate(self, buffer: Buffer, cause: Cause) -> Buffer: ...
    def duplicate(self, buffer: Buffer, cause: Cause) -> Buffer:
        """A new contiguous buffer with the same elements."""
        return self.copy_into(buffer, self.allocate_like(buffer, buffer.type.memory_space), cause)

    def copy_into(self, source: Buffer, target: Buffer, cause: Cause) -> Buffer:
        """Copies into a buffer that `allocate_like` made, and returns that."""
        if isinstance(source.type, MemRefType):
            self.copy(source, target, cause)
        else:  # a copy of known rank is faster
            self.copy(as_buffer(without_casts(source)), as_buffer(without_casts(target)), cause)
        return target

    def fill(self, buffer: Buffer, filler: Value) -> None:
        """Writes one value everywhere."""
        from dialects.linalg.ops import FillOp

        self.builder.insert(FillOp([filler], [expect(buffer, MemRefType)]))

    def cast(self, buffer: Buffer, type_: AnyMemRef) -> Buffer:
        """The same buffer as a `type_`, which the caller knows it to be."""
        if buffer.type is type_:
            return buffer
        if (source := without_casts(buffer)).type is type_:
            return as_buffer(source)
        return self.builder.insert(memref.CastOp(buffer, type_)).result

    def convert(self, buffer: Buffer, type_: AnyMemRef, cause: Cause = WRONG_LAYOUT) -> Buffer:
        """The buffer's elements as a `type_`: a cast where that surely holds, or else a copy."""
        for known in buffer, as_buffer(without_casts(buffer)):
            if known.type is type_ or is_safe_cast(known.type, type_):
                return self.cast(known, type_)
        return self.duplicate_as(buffer, type_, cause)

    def duplicate_as(self, buffer: Buffer, type_: AnyMemRef, cause: Cause) -> Buffer:
        """A new buffer of exactly `type_`, with the same elements."""
        if isinstance(type_, MemRefType) and not is_safe_cast(type_.with_layout(None), type_):
            sizes = [self.size(buffer, dimension) for dimension in range(type_.rank)]
            new: Buffer = self._allocate_with_layout(type_, sizes)
        else:
            new = self.allocate_like(buffer, type_.memory_space)
        if new.type.memory_space is not type_.memory_space:
            raise IRError(
                f"a {type_} is needed here, but the allocate callback gives another memory space",
                self.builder.origin,
                help="name that space in BufferizationOptions(memory_space=...)",
            )
        return self.cast(self.copy_into(buffer, new, cause), type_)

    def _allocate_with_layout(self, type_: MemRefType, sizes: Sequence[Index]) -> Buffer:
        """A strided buffer is made as a view of a flat one that is long enough for its strides."""
        layout = type_.strided
        if layout is None:
            count = type_.layout.symbols if isinstance(type_.layout, AffineMap) else None
            symbols = [] if count is None else [self.value(0)] * count
            dynamic = [self.value(size) for size in sizes if not isinstance(size, int)]
            return self.builder.insert(memref.AllocOp(type_, None, dynamic, symbols)).result
        strides, extent, below = self._choose_strides(layout, sizes)
        length = self.add(extent, layout.offset or 0)
        flat = self.allocate_sized(
            MemRefType(static_part([length]), type_.element, None, type_.memory_space), [length]
        )
        offset = self.value(below) if layout.offset is None else layout.offset
        shape = [
            size if known is not None else self.value(size)
            for size, known in zip(sizes, type_.shape, strict=True)
        ]
        steps = [
            strides[d] if known is not None else self.value(strides[d])
            for d, known in enumerate(layout.strides)
        ]
        window = Window((offset,), tuple(shape), tuple(steps))
        return self.builder.insert(memref.ReinterpretCastOp.of([flat], window, type_)).result

    def _choose_strides(
        self, layout: StridedLayout, sizes: Sequence[Index]
    ) -> tuple[dict[int, Index], Index, Index]:
        """The strides, the elements that they span, and how many of those precede the first."""
        strides: dict[int, Index] = {}
        extent: Index = 1
        below: Index = 0
        # The unknown strides go last, so that each can step over all that came before it.
        for d in sorted(range(len(sizes)), key=lambda d: (layout.strides[d] is None, -d)):
            stride, size = layout.strides[d], sizes[d]
            strides[d] = extent if stride is None else stride
            if isinstance(size, int):
                last: Index = max(size - 1, 0)
            else:
                last = self.binary(MaxSIOp, self.subtract(size, 1), 0)
            span = self.multiply(last, extent if stride is None else abs(stride))
            extent = self.add(extent, span)
            if stride is not None and stride < 0:
                below = self.add(below, span)
        return strides, extent, below

    def reinterpret(
        self, buffer: Value[MemRefType], type_: MemRefType, dynamic_sizes: Sequence[Value] = ()
    ) -> Value[MemRefType]:
        """The start of a row-major buffer, as one of another shape that has no more elements."""
        if buffer.type is type_ and not dynamic_sizes:
            return buffer
        sizes = mix(type_.shape, dynamic_sizes)
        strides: list[Index] = [1] * len(sizes)
        for dimension in range(len(sizes) - 1, 0, -1):
            strides[dimension - 1] = self.multiply(strides[dimension], sizes[dimension])
        known = StridedLayout.contiguous(type_.shape).strides
        steps = (
            self.value(n) if stride is None else n for n, stride in zip(strides, known, strict=True)
        )
        window = Window((0,), sizes, tuple(steps))
        return self.builder.insert(memref.ReinterpretCastOp.of([buffer], window, type_)).result

    def subview(
        self, buffer: Value[MemRefType], window: Window, shape: tuple[int | None, ...] | None = None
    ) -> Value[MemRefType]:
        """A window of `buffer`, reduced in rank to `shape` if that is given."""
        window = window.without_idle_strides()
        offsets, sizes, strides = map(static_part, window)
        type_ = subview_type(
            buffer.type, offsets, sizes, strides, sizes if shape is None else shape
        )
        return self.builder.insert(memref.SubViewOp.of([buffer], window, type_)).result


def with_dynamic_layout(type_: Type) -> Type:
    """The type that buffers of that shape and any strides can be cast to."""
    if not isinstance(type_, MemRefType):
        return type_
    return type_.with_layout(StridedLayout.dynamic(type_.rank))


def linalg_copy(builder: Builder, source: Value[AnyMemRef], target: Value[AnyMemRef]) -> None:
    """Copies with `linalg.copy` where the ranks are known."""
    from dialects.linalg.ops import CopyOp

    if isinstance(source.type, MemRefType) and isinstance(target.type, MemRefType):
        builder.insert(CopyOp([source], [expect(target, MemRefType)]))
    else:
        builder.insert(memref.CopyOp(source, target))
