"""Bufferizes the tensor ops that assemble a result element by element or piece by piece."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import accumulate, product

from conversion import (
    INDEX,
    Block,
    ConstantLike,
    ConversionPatternRewriter,
    IndexType,
    IntegerType,
    MemRefType,
    Op,
    Region,
    TensorType,
    Value,
    conversion_pattern,
    expect,
)
from dialects.arith.ops import CmpIOp, IndexCastOp, OrIOp
from dialects.bufferization import BufferAdaptor, Cause, Recipe, TensorEffects, tensor_effects
from dialects.common.windows import Index, Window, mix
from dialects.memref.ops import LoadOp, StoreOp
from dialects.tensor import ops


@tensor_effects
def _creates(
    op: ops.FromElementsOp | ops.GenerateOp | ops.PadOp | ops.ConcatOp | ops.GatherOp,
    effects: TensorEffects,
) -> None:
    effects.creates(op.result)


@tensor_effects
def _uniform(op: ops.EmptyOp | ops.SplatOp, effects: TensorEffects) -> None:
    filler = op.input if isinstance(op, ops.SplatOp) else None
    effects.creates_uniform(op.result, Recipe(op.dynamic_sizes, None, filler))


@conversion_pattern
def bufferize_uniform(
    op: ops.EmptyOp | ops.SplatOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    if adaptor.plan.is_unneeded(op.result):
        rewriter.erase_op(op)
        return
    buffer = adaptor.allocate(op.result, op.dynamic_sizes)
    if isinstance(op, ops.SplatOp):
        adaptor.buffers.fill(buffer, op.input)
    rewriter.replace_op(op, [buffer])


@conversion_pattern
def bufferize_from_elements(
    op: ops.FromElementsOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    buffer, constant = adaptor.allocate(op.result), cache(adaptor.buffers.value)
    positions = product(*(range(size or 0) for size in op.result.type.shape))
    for element, position in zip(op.elements, positions, strict=True):
        rewriter.insert(StoreOp(element, buffer, [*map(constant, position)]))
    rewriter.replace_op(op, [buffer])


def _compute_element(
    body: Region,
    buffer: Value[MemRefType],
    indices: Sequence[Value[IndexType]],
    rewriter: ConversionPatternRewriter,
) -> None:
    """Moves `body` to the insertion point, and stores what it yields."""
    end = body.entry.terminator
    rewriter.inline_block(body.entry, indices)
    rewriter.before(end).replace_op(end, StoreOp(end.operands[0], buffer, indices))


@conversion_pattern
def bufferize_generate(
    op: ops.GenerateOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    buffer = adaptor.allocate(op.result, op.dynamic_sizes)
    indices = adaptor.buffers.loop_over(mix(op.result.type.shape, op.dynamic_sizes))
    _compute_element(op.body, buffer, indices, rewriter)
    rewriter.replace_op(op, [buffer])


def allocate_sized(
    result: Value[TensorType],
    sizes: Sequence[Index],
    like: Value[MemRefType],
    adaptor: BufferAdaptor,
) -> Value[MemRefType]:
    """The buffer for `result`, given all its sizes, in the memory space of another."""
    dynamic = [size for known, size in zip(result.type.shape, sizes, strict=True) if known is None]
    return adaptor.allocate(result, dynamic, like.type.memory_space)


def _is_empty(window: Window, buffer: Value[MemRefType]) -> bool:
    """Whether the window certainly has no element. If it starts at the end, it is no valid view."""
    starts = zip(window.offsets, buffer.type.shape, strict=True)
    return 0 in window.sizes or any(start == size for start, size in starts)


def _copy_piece(
    buffer: Value[MemRefType],
    offsets: Sequence[Index],
    source: Value[MemRefType],
    sizes: Sequence[Index],
    adaptor: BufferAdaptor,
) -> None:
    if _is_empty(box := Window.box(offsets, sizes), buffer):
        return
    window = adaptor.buffers.subview(buffer, box)
    adaptor.buffers.copy(source, window, Cause("assembled"))
    adaptor.converter.state.pieces.add(window)


@conversion_pattern
def bufferize_concat(
    op: ops.ConcatOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    buffers, axis, sources = adaptor.buffers, op.dim, adaptor.each(op.inputs)
    shapes = [buffers.sizes(source) for source in sources]
    starts = list(accumulate([0, *(sizes[axis] for sizes in shapes)], buffers.add))
    total = [*shapes[0][:axis], starts[-1], *shapes[0][axis + 1 :]]
    buffer = allocate_sized(op.result, total, sources[0], adaptor)
    for source, sizes, start in zip(sources, shapes, starts, strict=False):
        _copy_piece(
            buffer, [start if d == axis else 0 for d in range(len(sizes))], source, sizes, adaptor
        )
    rewriter.replace_op(op, [buffer])


@conversion_pattern
def bufferize_pad(
    op: ops.PadOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    buffers, source = adaptor.buffers, adaptor[op.source]
    low, high, sizes = (
        mix(op.static_low, op.low),
        mix(op.static_high, op.high),
        buffers.sizes(source),
    )
    ends = list(map(buffers.add, low, sizes))
    total = list(map(buffers.add, ends, high))
    buffer = allocate_sized(op.result, total, source, adaptor)
    filler = _constant_padding(op, rewriter)
    if filler is None:
        with rewriter.excursion():
            _compute_border(op, buffer, low, ends, total, adaptor)
    elif adaptor.converter.options.is_frugal:
        for window in _border(low, sizes, high, ends, total):
            if not _is_empty(window, buffer):
                buffers.fill(buffers.subview(buffer, window), filler)
    else:
        buffers.fill(buffer, filler)
    _copy_piece(buffer, low, source, sizes, adaptor)
    rewriter.replace_op(op, [buffer])


def _constant_padding(op: ops.PadOp, rewriter: ConversionPatternRewriter) -> Value | None:
    """The one value of the border, if the body does nothing but yield it."""
    end = op.body.entry.terminator
    filler, first = end.operands[0], op.body.entry.first
    if first is end and filler.owner is not op.body.entry:
        return filler
    if isinstance(first, ConstantLike) and first.next is end and filler.owner is first:
        return rewriter.insert(first.clone()).results[0]
    return None


def _border(*per_dimension: Sequence[Index]) -> Iterator[Window]:
    """Boxes that cover the border once: for each dimension, a slab before and one after."""
    low, sizes, high, ends, total = per_dimension
    for d in range(len(sizes)):
        for start, size in (0, low[d]), (ends[d], high[d]):
            rest = len(sizes) - d - 1
            yield Window.box([*low[:d], start, *[0] * rest], [*sizes[:d], size, *total[d + 1 :]])


def _compute_border(
    op: ops.PadOp,
    buffer: Value[MemRefType],
    low: Sequence[Index],
    ends: Sequence[Index],
    total: Sequence[Index],
    adaptor: BufferAdaptor,
) -> None:
    """The body runs for the border alone, since it may not be defined elsewhere."""
    from dialects.scf.ops import IfOp, YieldOp

    buffers, rewriter = adaptor.buffers, adaptor.rewriter
    if not total:
        return
    indices = buffers.loop_over(total)
    tests: list[Op] = []
    for index, first, end in zip(indices, low, ends, strict=True):
        tests += [
            CmpIOp("slt", index, buffers.value(first)),
            CmpIOp("sge", index, buffers.value(end)),
        ]
    sides = [rewriter.insert(test).results[0] for test in tests]
    is_outside = reduce(lambda a, b: rewriter.insert(OrIOp(a, b)).result, sides)
    border = Block()
    rewriter.insert(IfOp(expect(is_outside, IntegerType), (), Region(border), Region()))
    rewriter.before(rewriter.at_end(border).insert(YieldOp()))
    _compute_element(op.body, buffer, indices, rewriter)


def _position_in_whole(
    position: Sequence[Value[IndexType]],
    coordinates: Value[MemRefType],
    dimensions: Sequence[int],
    rank: int,
    adaptor: BufferAdaptor,
) -> list[Value[IndexType]]:
    """For a position in a gathered batch of slices, the position in the whole tensor."""
    rewriter, batch = adaptor.rewriter, coordinates.type.rank - 1
    within = list(position[batch:])
    if len(within) == rank:
        within = [index for d, index in enumerate(within) if d not in dimensions]
    for lane, dimension in enumerate(dimensions):
        at = [*position[:batch], adaptor.buffers.value(lane)]
        index = rewriter.insert(LoadOp(coordinates, at, coordinates.type.element)).result
        if index.type is not INDEX:
            index = rewriter.insert(IndexCastOp(index, INDEX)).result
        within.insert(dimension, expect(index, IndexType))
    return within


@conversion_pattern
def bufferize_gather(
    op: ops.GatherOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    buffers, source, coordinates = adaptor.buffers, adaptor[op.source], adaptor[op.indices]
    batch, dimensions = buffers.sizes(coordinates)[:-1], op.gather_dims
    keeps_rank = op.result.type.rank == len(batch) + source.type.rank
    kept = [d for d in range(source.type.rank) if keeps_rank or d not in dimensions]
    sizes = batch + [1 if d in dimensions else buffers.size(source, d) for d in kept]
    buffer = allocate_sized(op.result, sizes, source, adaptor)
    position = buffers.loop_over(sizes)
    origin = _position_in_whole(position, coordinates, dimensions, source.type.rank, adaptor)
    element = rewriter.insert(LoadOp(source, origin, source.type.element)).result
    rewriter.insert(StoreOp(element, buffer, position))
    rewriter.replace_op(op, [buffer])


@tensor_effects
def _scatter(op: ops.ScatterOp, effects: TensorEffects) -> None:
    effects.reads(op.source)
    effects.reads(op.indices)
    effects.writes(op.dest, op.result)


@conversion_pattern
def bufferize_scatter(
    op: ops.ScatterOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    source, coordinates, dest = adaptor[op.source], adaptor[op.indices], adaptor.writable(op.dest)
    position = adaptor.buffers.loop_over(adaptor.buffers.sizes(source))
    target = _position_in_whole(position, coordinates, op.scatter_dims, dest.type.rank, adaptor)
    element = rewriter.insert(LoadOp(source, position, source.type.element)).result
    rewriter.insert(StoreOp(element, dest, target))
    rewriter.replace_op(op, [dest])
