"""Bufferizes the vector ops that read and write tensors."""

from conversion import (
    ConversionPatternRewriter,
    MemRefType,
    Op,
    RewritePatternSet,
    StridedLayout,
    Value,
    constant_int,
    conversion_pattern,
    expect,
    insertion_anchor,
)
from dialects.bufferization import (
    WRONG_LAYOUT,
    BufferAdaptor,
    BufferizeChoice,
    BufferizePass,
    BufferizeTypeConverter,
    TensorEffects,
    tensor_effects,
    without_casts,
)
from dialects.memref.view_types import is_gapless
from dialects.vector.ops import GatherOp, MaskOp, ScatterOp, TransferReadOp, TransferWriteOp


def _covers_all(op: TransferWriteOp) -> bool:
    if op.mask is not None or isinstance(op.parent_op, MaskOp) or op.vector.type.scalable:
        return False
    order, shape = op.permutation_map, op.base.type.shape
    written = tuple(None if d is None else shape[d] for d in order.positions)
    is_whole = order.is_permutation and written == op.vector.type.shape
    return is_whole and all(constant_int(index) == 0 for index in op.indices)


@tensor_effects
def _writes(op: TransferWriteOp | ScatterOp, effects: TensorEffects) -> None:
    effects.writes(
        op.base, op.result, overwrites=isinstance(op, TransferWriteOp) and _covers_all(op)
    )


def _addressable(op: Op, buffer: Value[MemRefType], adaptor: BufferAdaptor) -> Value[MemRefType]:
    """`buffer`, or a contiguous copy for a gather or a scatter, whose offsets ignore strides."""
    if not isinstance(op, GatherOp | ScatterOp) or is_gapless(buffer.type):
        return buffer
    known, options = without_casts(buffer), adaptor.converter.options
    if isinstance(known.type, MemRefType) and is_gapless(known.type):
        return expect(known, MemRefType)
    if buffer.type.strided is StridedLayout.dynamic(1) and options.argument_layout != "identity":
        return buffer  # one dimension is right at any stride, and later passes may find it is 1
    with adaptor.rewriter.excursion():
        adaptor.rewriter.before(insertion_anchor(op))
        return adaptor.buffers.duplicate(buffer, WRONG_LAYOUT)


@conversion_pattern
def bufferize_read(
    op: TransferReadOp | GatherOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    operands = [_addressable(op, expect(adaptor[op.base], MemRefType), adaptor), *op.operands[1:]]
    rewriter.replace_op(op, op.create(operands, [op.results[0].type], op.attributes))


@conversion_pattern
def bufferize_write(
    op: TransferWriteOp | ScatterOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    tensor = op.base
    buffer = expect(adaptor.writable(tensor), MemRefType)
    written = _addressable(op, buffer, adaptor)
    rewriter.insert(
        op.create([written if v is tensor else v for v in op.operands], (), op.attributes)
    )
    if without_casts(written) is not without_casts(buffer):
        rewriter.after(insertion_anchor(op))
        adaptor.buffers.copy(written, buffer, WRONG_LAYOUT)
    rewriter.replace_op(op, [buffer])


def populate_vector_bufferize_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for transfers, gathers, scatters and the masks around them."""
    patterns.add(bufferize_read(converter), bufferize_write(converter))
    patterns.add(BufferizeChoice(converter).only(MaskOp))


class VectorBufferize(BufferizePass, name="vector-bufferize"):
    """Bufferize vector transfers, gathers, scatters and masks."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        populate_vector_bufferize_patterns(converter, patterns)
