"""Bufferizes the tensor ops that access elements, or that become views."""

from conversion import (
    AnyMemRef,
    ConversionPatternRewriter,
    MemRefType,
    StridedLayout,
    TensorType,
    UnrankedMemRefType,
    Value,
    conversion_pattern,
    expect,
)
from dialects.bufferization import (
    WRONG_LAYOUT,
    BufferAdaptor,
    Cause,
    TensorEffects,
    as_buffer,
    is_opaque,
    is_window_of,
    tensor_effects,
    without_casts,
)
from dialects.bufferization.ops import ToBufferOp
from dialects.common.windows import static_part
from dialects.memref import ops as memref
from dialects.memref.view_types import collapsed_type, expanded_type, subview_type
from dialects.tensor import ops


@tensor_effects
def _measures(op: ops.DimOp | ops.RankOp, effects: TensorEffects) -> None:
    effects.measures(op.operands[0])
    if isinstance(op, ops.DimOp) and is_opaque(op.source):
        effects.waits_for(op.source)  # a buffer made only to be measured would be a copy


@conversion_pattern
def bufferize_dim(
    op: ops.DimOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    rewriter.replace_op(op, memref.DimOp(as_buffer(adaptor[op.source]), op.index))


@conversion_pattern
def bufferize_rank(
    op: ops.RankOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    rewriter.replace_op(op, memref.RankOp(as_buffer(adaptor[op.tensor])))


@conversion_pattern
def bufferize_extract(
    op: ops.ExtractOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    rewriter.replace_op(op, memref.LoadOp(adaptor[op.tensor], op.indices, op.result.type))


@tensor_effects
def _insert(op: ops.InsertOp, effects: TensorEffects) -> None:
    effects.writes(op.dest, op.result, overwrites=op.dest.type.count == 1)


@conversion_pattern
def bufferize_insert(
    op: ops.InsertOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    buffer = adaptor.writable(op.dest)
    rewriter.insert(memref.StoreOp(op.scalar, buffer, op.indices))
    rewriter.replace_op(op, [buffer])


@tensor_effects
def _cast(op: ops.CastOp, effects: TensorEffects) -> None:
    if isinstance(op.source.type, TensorType):
        effects.views(op.source, op.result)
    else:
        effects.aliases(op.result, op.source)


@conversion_pattern
def bufferize_cast(
    op: ops.CastOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    source = as_buffer(adaptor[op.source])
    known, wanted = without_casts(source).type, op.result.type
    type_: AnyMemRef = UnrankedMemRefType(wanted.element, source.type.memory_space)
    if isinstance(wanted, TensorType):
        type_ = MemRefType(wanted.shape, wanted.element, None, source.type.memory_space)
        if isinstance(source.type, MemRefType):
            type_ = type_.with_layout(source.type.layout)
        elif isinstance(known, MemRefType) and known.rank == wanted.rank:
            type_ = type_.with_layout(known.layout)
        elif not _is_identity_materialization(source, adaptor):
            type_ = type_.with_layout(StridedLayout.dynamic(wanted.rank))
    buffer, converter = adaptor.buffers.cast(source, type_), adaptor.converter
    declared = converter.convert_type(wanted)
    has_encoded_space = converter.options.encoding_is_memory_space and getattr(
        wanted, "encoding", None
    )
    if (
        has_encoded_space
        and isinstance(declared, AnyMemRef)
        and declared.memory_space is not type_.memory_space
    ):
        buffer = adaptor.buffers.duplicate_as(buffer, declared, WRONG_LAYOUT)
    rewriter.replace_op(op, [buffer])


def _is_identity_materialization(buffer: Value, adaptor: BufferAdaptor) -> bool:
    is_identity = adaptor.converter.options.unknown_layout == "identity"
    return is_identity and isinstance(buffer.owner, ToBufferOp)


@tensor_effects
def _reshapes(
    op: ops.CollapseShapeOp | ops.ExpandShapeOp | ops.ReshapeOp, effects: TensorEffects
) -> None:
    effects.views(op.source, op.result, reshapes=True)


def _before_reshaping(view: Value, result: Value[TensorType]) -> Value | None:
    """The buffer that `view` is a reshaping of, if that has the shape of `result`."""
    if isinstance(view.owner, memref.CollapseShapeOp | memref.ExpandShapeOp):
        source = view.owner.source
        if source.type.shape == result.type.shape and result.type.count is not None:
            return source
    return None


@conversion_pattern
def bufferize_collapse_shape(
    op: ops.CollapseShapeOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    source, shape = adaptor[op.source], op.result.type.shape
    if original := _before_reshaping(source, op.result):
        rewriter.replace_op(op, [original])
        return
    source = _strided(source, adaptor)
    while not (type_ := collapsed_type(source.type, op.reassociation, shape)):
        source = adaptor.buffers.duplicate(source, WRONG_LAYOUT)
    rewriter.replace_op(op, memref.CollapseShapeOp.create([source], [type_], op.attributes))


@conversion_pattern
def bufferize_expand_shape(
    op: ops.ExpandShapeOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    source = _strided(adaptor[op.source], adaptor)
    if original := _before_reshaping(source, op.result):
        rewriter.replace_op(op, [original])
        return
    shape = op.result.type.shape
    if not source.type.rank and None in shape:  # a memref of rank 0 expands to static sizes only
        ones = (1,) * len(shape)
        unit = memref.ExpandShapeOp(source, (), (), ones, expanded_type(source.type, (), ones))
        view = rewriter.insert(unit).result
        rewriter.replace_op(op, [adaptor.buffers.cast(view, view.type.replace(shape=shape))])
        return
    type_ = expanded_type(source.type, op.reassociation, shape)
    rewriter.replace_op(
        op, memref.ExpandShapeOp.create([source, *op.operands[1:]], [type_], op.attributes)
    )


@conversion_pattern
def bufferize_reshape(
    op: ops.ReshapeOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    buffers, source, shape = adaptor.buffers, as_buffer(adaptor[op.source]), adaptor[op.shape]
    source = as_buffer(without_casts(source))
    if isinstance(source.type, MemRefType):
        source = buffers.convert(source, source.type.with_layout(None))
    else:
        if not isinstance(source.owner, memref.ReshapeOp):
            source = buffers.duplicate(source, WRONG_LAYOUT)
        if isinstance(source.owner, memref.ReshapeOp):  # MLIR cannot lower an unranked source
            source = source.owner.source
    if shape.type.count is None:  # MLIR's lowering then takes the sizes to be contiguous
        shape = expect(buffers.convert(shape, shape.type.with_layout(None)), MemRefType)
    type_ = op.result.type.buffer_type().replace(memory_space=source.type.memory_space)
    rewriter.replace_op(op, memref.ReshapeOp(source, shape, type_))


def _strided(buffer: Value[MemRefType], adaptor: BufferAdaptor) -> Value[MemRefType]:
    """`buffer`, or a copy of it if its layout has no strides, which views need."""
    return buffer if buffer.type.strided else adaptor.buffers.duplicate(buffer, WRONG_LAYOUT)


def _window(
    op: ops.ExtractSliceOp | ops.InsertSliceOp, whole: Value[MemRefType], part: Value[TensorType]
) -> memref.SubViewOp:
    window = op.window.without_idle_strides()
    offsets, sizes, strides = map(static_part, window)
    type_ = subview_type(whole.type, offsets, sizes, strides, part.type.shape)
    view = memref.SubViewOp.of([whole], window, type_)
    if isinstance(op, ops.ExtractSliceOp):
        view.attributes = op.attributes.updated(view.attributes)
    return view


@tensor_effects
def _extract_slice(op: ops.ExtractSliceOp, effects: TensorEffects) -> None:
    effects.views(op.source, op.result, window=op.window)


@conversion_pattern
def bufferize_extract_slice(
    op: ops.ExtractSliceOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    rewriter.replace_op(op, _window(op, _strided(adaptor[op.source], adaptor), op.result))


@tensor_effects
def _insert_slice(op: ops.InsertSliceOp, effects: TensorEffects) -> None:
    window = op.window
    is_whole = (
        window.sizes == op.dest.type.shape
        and not any(window.offsets)
        and set(window.strides) <= {1}
    )
    effects.inserts(op.source, op.dest, op.result, None if is_whole else window)


@conversion_pattern
def bufferize_insert_slice(
    op: ops.InsertSliceOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    source, dest = adaptor[op.source], _strided(adaptor.writable(op.dest), adaptor)
    if not is_window_of(source, dest, op.window):
        place = rewriter.insert(_window(op, dest, op.source)).result
        adaptor.buffers.copy(source, place, Cause("inserted"))
    rewriter.replace_op(op, [dest])
