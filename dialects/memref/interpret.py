"""Running the ops that allocate, view, read and write memory."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import prod
from operator import mul
from typing import NamedTuple

import numpy as np

from conversion import I64, INDEX, UNIT, AnyMemRef, Op, ShapedType, Value
from conversion.interpret import (
    Buffer,
    CannotRun,
    Data,
    Fault,
    FaultKind,
    Interpreter,
    Sizes,
    Storage,
    attribute_data,
    check_in_bounds,
    check_same_count,
    check_same_shape,
    check_window,
    dtype_of,
    meaning,
    row_major_strides,
)
from dialects.arith.interpret import combine
from dialects.common.windowed import Windowed
from dialects.common.windows import dropped_dimensions
from dialects.memref import hardware, ops
from dialects.memref.transfers import Place, start_transfer, wait_for_transfers
from dialects.memref.view_types import Reassociation


class KnownWindow(NamedTuple):
    """A `Window` of a running program."""

    offsets: list[int]
    sizes: list[int]
    strides: list[int]


def window_of(op: Windowed, run: Interpreter) -> KnownWindow:
    """The op's offsets, sizes and strides."""
    return KnownWindow(*map(run.integers, op.window))


def without_dropped(op: Windowed, reduced: ShapedType, numbers: Sequence[int]) -> Sizes:
    """Of one number for each dimension of the op's window, those that `reduced` keeps."""
    if reduced.rank == len(numbers):
        return tuple(numbers)
    dropped = dropped_dimensions(op.static_window[1], reduced.shape) or ()
    return tuple(number for d, number in enumerate(numbers) if d not in dropped)


def collapsed_shape(shape: Sizes, groups: Reassociation) -> Sizes:
    """The shape in which each group of dimensions is one."""
    return tuple(prod(shape[d] for d in group) for group in groups)


def check_expansion(shape: Sizes, groups: Reassociation, expanded: Sizes) -> None:
    """Raises a fault unless each dimension of `shape` splits into its group in `expanded`."""
    check_same_count(shape, expanded)
    check_same_shape(shape, collapsed_shape(expanded, groups))


@meaning(ops.DimOp, lanewise=True)
def _dimension(op: Op, run: Interpreter) -> Data:
    shape = run.shape(op.operands[0])
    key = check_in_bounds((len(shape),), run.indices(op.operands[1:]))
    return Data.of(np.array(shape)[key], INDEX)


@meaning(ops.RankOp, lanewise=True)
def _rank(op: Op, run: Interpreter) -> int:
    return len(run.shape(op.operands[0]))


@meaning(ops.LoadOp, lanewise=True)
def _load(op: Op, run: Interpreter) -> object:
    source, *indices = op.operands
    element = run.shaped(source).read(run.key(source, indices))
    if isinstance(op.results[0].type, AnyMemRef):
        return run.heap.stored_buffers[int(element.defined("is loaded as a buffer"))]
    return element


@meaning(ops.StoreOp)
def _store(op: ops.StoreOp, run: Interpreter) -> None:
    value, target, *indices = op.operands
    if isinstance(value.type, AnyMemRef):
        element = Data.of(len(run.heap.stored_buffers), I64)
        run.heap.stored_buffers.append(run.buffer(value))
    else:
        element = run.data(value)
    run.buffer(target).write(run.key(target, indices), element)


@meaning(hardware.AtomicRMWOp, hardware.GenericAtomicRMWOp)
def _atomic(op: hardware.AtomicRMWOp | hardware.GenericAtomicRMWOp, run: Interpreter) -> Data:
    buffer, key = run.buffer(op.memref), run.key(op.memref, op.indices)
    if isinstance(op, hardware.AtomicRMWOp) and op.kind == "assign":  # an exchange makes a lock
        for loop in run.heap.loops:
            loop.synchronize()
    old = buffer.read(key, is_atomic=True)
    if isinstance(op, hardware.AtomicRMWOp):
        new = combine(op.kind, old, run.data(op.value), buffer.element)
    else:
        run.region(op.body, [old])
        new = run.data(op.body.entry.terminator.operands[0])
    buffer.write(key, new, is_atomic=True)
    return old


@meaning(hardware.PrefetchHint)
def _prefetch(op: Op, run: Interpreter) -> None:
    """A hint, which may point anywhere."""


@meaning(hardware.DmaStartOp)
def _dma_start(op: hardware.DmaStartOp, run: Interpreter) -> None:
    operands = iter(op.operands)
    source, target = _take_place(operands, run), _take_place(operands, run)
    length = run.integer(next(operands))
    tag = _take_place(operands, run)
    start_transfer(op, run, source, target, tag, length, run.integers(operands))


def _take_place(operands: Iterator[Value], run: Interpreter) -> Place:
    """Takes a memref and its indices off the operands."""
    memref = next(operands)
    return Place(memref, run.indices(islice(operands, len(run.shape(memref)))))


@meaning(hardware.DmaWaitOp)
def _dma_wait(op: hardware.DmaWaitOp, run: Interpreter) -> None:
    wait_for_transfers(run, Place(op.tag, run.indices(op.indices)), run.integer(op.length))


@meaning(ops.CopyOp)
def _copy(op: ops.CopyOp, run: Interpreter) -> None:
    source, target = run.buffer(op.source), run.buffer(op.target)
    if source.is_same_view(target):
        source.allocation.check_live("read")
    else:
        target.copy_from(source)


@meaning(ops.AllocOp, ops.AllocaOp)
def _allocate(op: ops.AllocOp | ops.AllocaOp, run: Interpreter) -> Buffer:
    run.heap.align(op.alignment or 1)
    storage = Storage.HEAP if isinstance(op, ops.AllocOp) else Storage.STACK
    return run.allocate(op.result, op.dynamic_sizes, storage=storage)


@meaning(ops.ReallocOp)
def _reallocate(op: ops.ReallocOp, run: Interpreter) -> Buffer:
    old, new = run.buffer(op.source), run.allocate(op.result, op.operands[1:])
    kept = (slice(min(*old.shape, *new.shape)),)
    new.write(kept, old.read(kept))
    run.free(op.source, op)
    return new


@meaning(ops.DeallocOp)
def _deallocate(op: ops.DeallocOp, run: Interpreter) -> None:
    run.free(op.memref, op)


@meaning(ops.AllocaScopeOp)
def _alloca_scope(op: ops.AllocaScopeOp, run: Interpreter) -> list[object]:
    with run.heap.stack_scope(op.origin):
        return run.region(op.body)


@meaning(ops.GetGlobalOp)
def _get_global(op: ops.GetGlobalOp, run: Interpreter) -> Buffer:
    found = run.symbols.lookup(op, op.global_name)
    assert isinstance(found, ops.GlobalOp)
    return run.kept(found, lambda: _new_global(found, run))


def _new_global(op: ops.GlobalOp, run: Interpreter) -> Buffer:
    if op.initial_value is None:
        raise CannotRun(f"@{op.sym_name} is only declared")
    run.heap.align(op.alignment or 1)
    if op.initial_value is UNIT:
        data = Data.unwritten(run.sizes(op.type.shape), op.type.element)
    else:
        data = attribute_data(op.initial_value)
    buffer = Buffer.holding(run.heap, op.type, data, Storage.GLOBAL, op.origin)
    buffer.allocation.is_read_only = op.constant
    return buffer


@meaning(ops.CastOp, ops.MemorySpaceCastOp, hardware.AssumeAlignmentOp, hardware.DistinctObjectsOp)
def _same_buffers(op: Op, run: Interpreter) -> list[object]:
    """The interpreter checks every result against its type, so a false cast is a fault."""
    return run.each(op.operands)


@meaning(ops.SubViewOp)
def _subview(op: ops.SubViewOp, run: Interpreter) -> Buffer:
    source, window, type_ = run.buffer(op.source), window_of(op, run), op.result.type
    check_window(source.shape, *window)
    offset = source.offset + sum(map(mul, window.offsets, source.strides))
    strides = without_dropped(op, type_, list(map(mul, window.strides, source.strides)))
    return source.view(without_dropped(op, type_, window.sizes), strides, offset)


@meaning(ops.ReinterpretCastOp)
def _reinterpret_cast(op: ops.ReinterpretCastOp, run: Interpreter) -> Buffer:
    (offset,), sizes, strides = window_of(op, run)
    return run.buffer(op.source).view(sizes, strides, offset)


def _split_strides(shape: Sizes, groups: Reassociation, strides: Sizes) -> list[int]:
    """The strides of a `shape` that has no gaps within a group, given those of the groups."""
    split = [1] * len(shape)
    for group, stride in zip(groups, strides, strict=True):
        for d, step in zip(group, row_major_strides([shape[d] for d in group]), strict=True):
            split[d] = stride * step
    return split


@meaning(ops.ExpandShapeOp)
def _expand_shape(op: ops.ExpandShapeOp, run: Interpreter) -> Buffer:
    source, groups = run.buffer(op.source), op.reassociation
    shape = run.sizes(op.static_output_shape, op.output_shape)
    check_expansion(source.shape, groups, shape)
    return source.view(shape, _split_strides(shape, groups, source.strides), source.offset)


@meaning(ops.CollapseShapeOp)
def _collapse_shape(op: ops.CollapseShapeOp, run: Interpreter) -> Buffer:
    source, groups = run.buffer(op.source), op.reassociation
    wide = ([d for d in group if source.shape[d] != 1] or group for group in groups)
    strides = tuple(source.strides[dimensions[-1]] for dimensions in wide)
    check_gapless(source, _split_strides(source.shape, groups, strides))
    return source.view(collapsed_shape(source.shape, groups), strides, source.offset)


@meaning(ops.ReshapeOp)
def _reshape(op: ops.ReshapeOp, run: Interpreter) -> Buffer:
    source, shape = run.buffer(op.source), run.data(op.shape).defined("is used as a size").tolist()
    check_same_count(source.shape, shape)
    check_gapless(source, row_major_strides(source.shape))
    return source.view(shape, None, source.offset)


def check_gapless(source: Buffer, strides: Sequence[int]) -> None:
    """Raises a fault unless the buffer has the strides that a view of it relies on."""
    if not source.has_layout(strides, None):
        layout = f"the sizes {list(source.shape)} and the strides {list(source.strides)}"
        raise Fault(FaultKind.LAYOUT, f"a buffer with {layout} has gaps")


@meaning(ops.TransposeOp)
def _transpose(op: ops.TransposeOp, run: Interpreter) -> Buffer:
    source, order = run.buffer(op.source), run.sizes(op.permutation.positions)
    shape, strides = ([numbers[d] for d in order] for numbers in (source.shape, source.strides))
    return source.view(shape, strides, source.offset)


@meaning(ops.ViewOp)
def _view(op: ops.ViewOp, run: Interpreter) -> Buffer:
    source, shift, type_ = run.buffer(op.source), run.integer(op.byte_shift), op.result.type
    shape, dtype = run.sizes(type_.shape, op.sizes), dtype_of(type_.element)
    check_window(source.shape, [shift], [prod(shape) * dtype.itemsize], [1])
    view = Buffer(source.allocation, type_.element, shape, start=source.start + shift)
    if view.start % dtype.base.alignment and 0 not in shape:
        raise Fault(FaultKind.LAYOUT, f"byte {view.start} is not aligned for {type_.element}")
    return view


@meaning(ops.ExtractStridedMetadataOp)
def _extract_strided_metadata(op: ops.ExtractStridedMetadataOp, run: Interpreter) -> list[object]:
    source = run.buffer(op.source)
    return [source.view((), (), 0), source.offset, *source.shape, *source.strides]


@meaning(ops.ExtractAlignedPointerAsIndexOp)
def _extract_pointer(op: ops.ExtractAlignedPointerAsIndexOp, run: Interpreter) -> int:
    return run.buffer(op.source).address
