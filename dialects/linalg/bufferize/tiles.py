"""Bufferizes `pack` and `unpack`, which have no form on memrefs, to loops."""

from functools import reduce

from conversion import (
    Block,
    ConversionPatternRewriter,
    IntegerType,
    Region,
    Value,
    conversion_pattern,
    expect,
)
from dialects.arith.ops import AndIOp, CmpIOp, DivUIOp, RemUIOp
from dialects.bufferization import BufferAdaptor, TensorEffects, tensor_effects
from dialects.common.windows import Index, mix
from dialects.linalg.ops import PackOp, UnPackOp
from dialects.memref.ops import LoadOp, StoreOp


@tensor_effects
def _rearranges(op: PackOp | UnPackOp, effects: TensorEffects) -> None:
    effects.reads(op.source)
    effects.writes(op.dest, op.result, overwrites=True)


def _tiles(op: PackOp | UnPackOp) -> list[tuple[int, Index]]:
    return list(zip(op.inner_dims_pos, mix(op.static_inner_tiles, op.inner_tiles), strict=True))


@conversion_pattern
def bufferize_pack(op: PackOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter) -> None:
    from dialects.scf.ops import IfOp, YieldOp

    buffers, source, dest = adaptor.buffers, adaptor[op.source], adaptor.writable(op.dest)
    rank, element = source.type.rank, source.type.element
    position = buffers.loop_over(buffers.sizes(dest))
    origin = dict(zip(op.outer_dims_perm or range(rank), position, strict=False))
    for (dimension, tile), inner in zip(_tiles(op), position[rank:], strict=True):
        origin[dimension] = buffers.value(
            buffers.add(buffers.multiply(origin[dimension], tile), inner)
        )
    load = LoadOp(source, [origin[dimension] for dimension in range(rank)], element)
    if op.padding_value is None or not op.inner_dims_pos:
        value = rewriter.insert(load).result
    else:
        tests: list[Value] = [
            rewriter.insert(CmpIOp("ult", origin[d], buffers.value(buffers.size(source, d)))).result
            for d in op.inner_dims_pos
        ]
        is_inside = reduce(lambda a, b: rewriter.insert(AndIOp(a, b)).result, tests)
        arms = Block(), Block()
        value = rewriter.insert(
            IfOp(expect(is_inside, IntegerType), [element], *map(Region, arms))
        ).results[0]
        with rewriter.excursion():
            rewriter.insert(YieldOp([rewriter.at_end(arms[0]).insert(load).result]))
            rewriter.at_end(arms[1]).insert(YieldOp([op.padding_value]))
    rewriter.insert(StoreOp(value, dest, position))
    rewriter.replace_op(op, [dest])


@conversion_pattern
def bufferize_unpack(
    op: UnPackOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    buffers, source, dest = adaptor.buffers, adaptor[op.source], adaptor.writable(op.dest)
    position = buffers.loop_over(buffers.sizes(dest))
    outer, inner = list(position), []
    for dimension, tile in _tiles(op):
        inner.append(buffers.binary(RemUIOp, position[dimension], tile))
        outer[dimension] = buffers.binary(DivUIOp, position[dimension], tile)
    origin = [outer[dimension] for dimension in op.outer_dims_perm or range(len(outer))] + inner
    element = rewriter.insert(LoadOp(source, origin, source.type.element)).result
    rewriter.insert(StoreOp(element, dest, position))
    rewriter.replace_op(op, [dest])
