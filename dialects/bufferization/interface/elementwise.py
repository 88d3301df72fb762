"""Bufferizes ops of any dialect that are elementwise, or that select a whole tensor."""

from collections.abc import Sequence

from conversion import (
    AffineMap,
    Block,
    ConversionPatternRewriter,
    Elementwise,
    MemRefType,
    Op,
    Region,
    SelectLike,
    TensorType,
    Value,
    conversion_pattern,
    element_of,
    expect,
)
from dialects.bufferization.interface.adaptor import BufferAdaptor
from dialects.bufferization.interface.builder.buffers import as_buffer
from dialects.bufferization.interface.control_flow import common_type, convert_buffer
from dialects.bufferization.interface.copies import WRONG_LAYOUT
from dialects.bufferization.interface.effects import TensorEffects, is_tensor, tensor_effects
from dialects.common.windows import dynamic_part
from dialects.linalg.ops import GenericOp, YieldOp


def _selects_whole(op: Op) -> bool:
    return isinstance(op, SelectLike) and not is_tensor(op.operands[0])


@tensor_effects
def _elementwise(op: Elementwise, effects: TensorEffects) -> None:
    if _selects_whole(op):
        effects.selects(op.results[0], *op.operands[1:])
        return
    is_ranked = all(isinstance(result.type, TensorType) for result in op.results)
    for operand in op.operands:
        effects.reads(operand, elementwise=True)
    for result in op.results:
        effects.creates(result, elementwise=is_ranked)


@conversion_pattern
def bufferize_elementwise(
    op: Elementwise, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    if _selects_whole(op):
        choices = adaptor.each(op.operands[1:])
        type_ = common_type(op.results[0], choices, adaptor)
        operands = [op.operands[0], *(convert_buffer(choice, type_, adaptor) for choice in choices)]
        rewriter.replace_op(op, op.create(operands, [type_], op.attributes))
        return
    buffers, inputs = adaptor.buffers, adaptor.each(op.operands)
    like = as_buffer(
        next(new for old, new in zip(op.operands, inputs, strict=True) if is_tensor(old))
    )
    if isinstance(like.type, MemRefType):
        sizes = dynamic_part(buffers.sizes(expect(like, MemRefType)))
        results: Sequence[Value] = [
            adaptor.allocate(expect(result, TensorType), sizes, like.type.memory_space)
            for result in op.results
        ]
        _apply(op, inputs, results, rewriter)
    else:
        space = like.type.memory_space
        pairs = [buffers.allocate_flat(like, element_of(r.type), space) for r in op.results]
        flat_inputs = [_flattened(buffer, adaptor) for buffer in inputs]
        _apply(op, flat_inputs, [flat for flat, _ in pairs], rewriter)
        results = [shaped for _, shaped in pairs]
    rewriter.replace_op(op, results)


def _flattened(unranked: Value, adaptor: BufferAdaptor) -> Value:
    source = as_buffer(unranked)
    flat, shaped = adaptor.buffers.allocate_flat(
        source, source.type.element, source.type.memory_space
    )
    adaptor.buffers.copy(source, shaped, WRONG_LAYOUT)
    return flat


def _apply(
    op: Elementwise,
    inputs: Sequence[Value],
    outputs: Sequence[Value],
    rewriter: ConversionPatternRewriter,
) -> None:
    """Builds the loop nest that applies `op` to each element."""
    written = [expect(output, MemRefType) for output in outputs]
    rank = written[0].type.rank
    body = Block(element_of(value.type) for value in (*inputs, *outputs))
    maps = tuple(
        AffineMap.identity(rank) if isinstance(value.type, MemRefType) else AffineMap(rank, 0, ())
        for value in (*inputs, *outputs)
    )
    rewriter.insert(GenericOp(inputs, written, maps, ("parallel",) * rank, Region(body)))
    with rewriter.excursion():
        rewriter.at_end(body)
        elements, types = body.arguments[: len(inputs)], [buffer.type.element for buffer in written]
        rewriter.insert(YieldOp(op.build_on_scalars(rewriter, elements, types)))
