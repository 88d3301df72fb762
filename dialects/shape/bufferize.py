"""Bufferizes `shape.assuming` and `shape.shape_of`."""

from conversion import (
    ConversionPatternRewriter,
    RewritePatternSet,
    ShapedType,
    TensorType,
    VectorType,
    conversion_pattern,
    expect,
)
from dialects.bufferization import (
    BufferAdaptor,
    BufferizeChoice,
    BufferizePass,
    BufferizeTypeConverter,
    TensorEffects,
    as_buffer,
    is_tensor,
    tensor_effects,
)
from dialects.memref.ops import DimOp, RankOp, StoreOp
from dialects.shape.ops import AssumingOp, ShapeOfOp


@tensor_effects
def _shape_of(op: ShapeOfOp, effects: TensorEffects) -> None:
    effects.measures(op.source)
    if is_tensor(op.result):
        effects.creates(op.result)


@conversion_pattern
def bufferize_shape_of(
    op: ShapeOfOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    source = adaptor[op.source]
    if not isinstance(op.result.type, TensorType):
        rewriter.replace_op(op, ShapeOfOp(source, op.result.type))
        return
    buffers = adaptor.buffers
    rank = (
        source.type.rank
        if isinstance(source.type, ShapedType)
        else rewriter.insert(RankOp(as_buffer(source))).result
    )
    sizes = adaptor.allocate(
        expect(op.result, TensorType), [rank] if op.result.type.count is None else []
    )
    if isinstance(source.type, VectorType):
        for dimension, size in enumerate(source.type.shape):
            rewriter.insert(StoreOp(buffers.value(size or 0), sizes, [buffers.value(dimension)]))
    elif rank != 0:
        position = buffers.loop_over([rank])
        measured = rewriter.insert(DimOp(as_buffer(source), *position)).result
        rewriter.insert(StoreOp(measured, sizes, position))
    rewriter.replace_op(op, [sizes])


def populate_shape_bufferize_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for `shape.assuming` and `shape.shape_of`."""
    patterns.add(BufferizeChoice(converter).only(AssumingOp), bufferize_shape_of(converter))


class ShapeBufferize(BufferizePass, name="shape-bufferize"):
    """Bufferize shape.assuming and shape.shape_of."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        populate_shape_bufferize_patterns(converter, patterns)
