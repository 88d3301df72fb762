"""Bufferizes `shape.assuming`, and the ops on extent tensors.

An op with only builtin types becomes scalar code on buffers. One that can propagate an error stays
what it is, on `!shape.shape`s that are made from its buffers and written back to new ones.
"""

from collections.abc import Callable, Sequence
from typing import Any

from conversion import (
    INDEX,
    Block,
    ConversionPatternRewriter,
    IntegerType,
    MemRefType,
    Op,
    Region,
    RewritePatternSet,
    Rewriter,
    ShapedType,
    TensorType,
    Value,
    VectorType,
    constant_int,
    conversion_pattern,
    expect,
    types_of,
)
from dialects.bufferization import (
    BufferAdaptor,
    BufferBuilder,
    BufferizeChoice,
    BufferizePass,
    BufferizeTypeConverter,
    TensorEffects,
    as_buffer,
    current_options,
    is_tensor,
    tensor_effects,
)
from dialects.cf.ops import AssertOp
from dialects.common.windows import Index
from dialects.memref import ops as memref
from dialects.scf import ops as scf
from dialects.shape import arithmetic as shape, ops
from dialects.shape.extents import ExtentBuilder, Extents
from dialects.shape.types import SHAPE_TYPE, SIZE_TYPE, can_hold_error


class _Lowering(ExtentBuilder):
    """Reads the shapes that an op takes, and makes those that it gives."""

    def __init__(self, adaptor: BufferAdaptor) -> None:
        super().__init__(adaptor.rewriter, adaptor.converter.options)
        self.adaptor, self.insert = adaptor, adaptor.rewriter.insert

    def read(self, operand: Value) -> Extents:
        if is_tensor(operand):
            return self.of_buffer(expect(self.adaptor[operand], MemRefType))

        def as_index(kind: type[Op], *operands: Value) -> Index:
            size = self.insert(kind.create(operands, [SIZE_TYPE])).results
            return self.insert(shape.SizeToIndexOp.create(size, [INDEX])).result

        return Extents(
            as_index(shape.RankOp, operand),
            lambda position: as_index(shape.GetExtentOp, operand, self.value(position)),
        )

    def read_all(self, op: Op) -> list[Extents]:
        return [self.read(operand) for operand in op.operands]

    def measure(self, operand: Value) -> Extents:
        source = self.adaptor[operand]
        if isinstance(source.type, VectorType):
            return self.of_list([size or 0 for size in source.type.shape])
        buffer = as_buffer(source)

        def at(position: Index) -> Index:
            if isinstance(position, int):
                return self.size(buffer, position)
            return self.insert(memref.DimOp(buffer, self.value(position))).result

        if isinstance(source.type, ShapedType):
            return Extents(source.type.rank, at)
        return Extents(self.insert(memref.RankOp(buffer)).result, at)

    def as_shape(self, extents: Extents) -> Value:
        def append(position: Index, head: Value) -> Sequence[Value]:
            last = self.insert(shape.FromExtentsOp([self.value(extents.at(position))])).result
            return self.insert(shape.ConcatOp(head, last, SHAPE_TYPE)).results

        empty = self.insert(shape.ConstShapeOp.of([], SHAPE_TYPE)).result
        return self.fold(extents.rank, append, empty)[0]

    def write(self, extents: Extents, result: Value) -> Value:
        if not isinstance(result.type, TensorType):
            return self.as_shape(extents)
        known = result.type.count
        sizes = [extents.rank] if known is None else []
        buffer = self.adaptor.allocate(expect(result, TensorType), sizes)

        def store(position: Index) -> Sequence[Value]:
            extent = self.value(extents.at(position))
            return self.insert(memref.StoreOp(extent, buffer, [self.value(position)])).results

        self.fold(extents.rank, store)
        return buffer


def _broadcast(op: Op, build: _Lowering) -> Extents:
    shapes = build.aligned(build.read_all(op) or [build.of_list([])])
    return Extents(
        shapes[0].rank, lambda position: build.broadcast_extent([s.at(position) for s in shapes])
    )


def _split(op: shape.SplitAtOp, build: _Lowering) -> list[Extents]:
    whole, known = build.read(op.shape), constant_int(op.index)
    index = build.value(op.index) if known is None else known
    cut = build.if_less(index, 0, lambda: build.add(index, whole.rank), lambda: index)
    tail = Extents(build.subtract(whole.rank, cut), lambda at: whole.at(build.add(at, cut)))
    return [Extents(cut, whole.at), tail]


def _meet(op: shape.MeetOp, build: _Lowering) -> Extents:
    shapes = build.read_all(op)
    holds = expect(build.are_equal(shapes), IntegerType)
    build.insert(AssertOp(holds, op.message or "the shapes differ"))
    return shapes[0]


def _require(holds: Value, message: str, build: _Lowering) -> Value:
    return build.insert(ops.CstrRequireOp(expect(holds, IntegerType), message)).result


_Lower = Callable[[Any, _Lowering], Extents | Index | Value | list[Extents]]  # Any: its key's class

_CASTS: dict[type[Op], _Lower] = {
    shape.ConstShapeOp: lambda op, build: build.of_list(op.extents),
    shape.FromExtentTensorOp: lambda op, build: build.read(op.source),
    shape.ToExtentTensorOp: lambda op, build: build.read(op.source),
}
"""The ops that are lowered whatever their types."""

_LOWERINGS: dict[type[Op], _Lower] = _CASTS | {
    shape.AnyOp: lambda op, build: build.read(op.shapes[0]),
    shape.BroadcastOp: _broadcast,
    shape.ConcatOp: lambda op, build: build.joined(*build.read_all(op)),
    shape.DimOp: lambda op, build: build.measure(op.source).at(op.index),
    shape.GetExtentOp: lambda op, build: build.read(op.shape).at(op.index),
    shape.IsBroadcastableOp: lambda op, build: build.are_broadcastable(build.read_all(op)),
    shape.MeetOp: _meet,
    shape.NumElementsOp: lambda op, build: build.product(build.read(op.shape)),
    shape.RankOp: lambda op, build: build.read(op.shape).rank,
    shape.ShapeEqOp: lambda op, build: build.are_equal(build.read_all(op)),
    shape.ShapeOfOp: lambda op, build: build.measure(op.source),
    shape.SplitAtOp: _split,
    shape.ValueAsShapeOp: lambda op, build: build.read(op.source),
    ops.CstrBroadcastableOp: lambda op, build: _require(
        build.are_broadcastable(build.read_all(op)), "the shapes do not broadcast", build
    ),
    ops.CstrEqOp: lambda op, build: _require(
        build.are_equal(build.read_all(op)), "the shapes differ", build
    ),
}
_MEASURING = shape.ShapeOfOp, shape.DimOp


def _declare_effects(op: Op, effects: TensorEffects) -> None:
    if isinstance(op, _MEASURING):
        effects.measures(op.operands[0])
    for result in filter(is_tensor, op.results):
        effects.creates(result)


for _kind in _LOWERINGS:
    tensor_effects(_declare_effects, name=_kind.name)


def _on_shapes(op: Op, build: _Lowering) -> list[Extents | Value]:
    """Builds the op again, with a `!shape.shape` for each extent tensor."""
    operands = [
        build.as_shape(build.read(value))
        if is_tensor(value) and not isinstance(op, _MEASURING)
        else build.adaptor[value]
        for value in op.operands
    ]
    if isinstance(op, shape.ValueAsShapeOp) and is_tensor(op.source):
        return [*operands]
    types = [SHAPE_TYPE if is_tensor(result) else result.type for result in op.results]
    new = build.insert(op.create(operands, types, op.attributes))
    pairs = zip(op.results, new.results, strict=True)
    return [build.read(value) if is_tensor(old) else value for old, value in pairs]


@conversion_pattern
def bufferize_extents(op: Op, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter) -> None:
    build = _Lowering(adaptor)
    propagates = any(map(can_hold_error, types_of((*op.operands, *op.results))))
    lower = _on_shapes if propagates and type(op) not in _CASTS else _LOWERINGS[type(op)]
    given = lower(op, build)
    results = []
    for old, new in zip(op.results, given if isinstance(given, list) else [given], strict=True):
        if isinstance(new, Extents):
            new = build.write(new, old)
        results.append(build.value(new) if isinstance(new, int) else new)
    rewriter.replace_op(op, results)


def _make_loop(op: shape.ReduceOp, rewriter: Rewriter) -> None:
    """The loop may carry tensors, so it must be there before the analysis."""
    build, body = BufferBuilder(rewriter, current_options()), Block([INDEX, *types_of(op.inits)])
    if is_tensor(op.shape):
        rank = rewriter.insert(shape.RankOp(op.shape, INDEX)).result
    else:
        size = rewriter.insert(shape.RankOp(op.shape, SIZE_TYPE)).result
        rank = rewriter.insert(shape.SizeToIndexOp(size)).result
    bounds = build.value(0), rank, build.value(1)
    loop = rewriter.insert(scf.ForOp(*bounds, op.inits, types_of(op.results), Region(body)))
    position, *carried = body.arguments
    end, extent_type = op.body.entry.terminator, op.body.entry.arguments[1].type
    extent = shape.GetExtentOp.create([op.shape, position], [extent_type])
    rewriter.at_end(body).insert(extent)
    rewriter.inline_block(op.body.entry, [position, extent.result, *carried])
    rewriter.at(end).replace_op(end, scf.YieldOp(end.operands))
    rewriter.replace_op(op, loop.results)


def populate_shape_bufferize_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for `shape.assuming` and the ops on extent tensors, but for `reduce`."""
    patterns.add(BufferizeChoice(converter).only(ops.AssumingOp))
    patterns.add(*(bufferize_extents(converter).only(kind) for kind in _LOWERINGS))


class ShapeBufferize(BufferizePass, name="shape-bufferize"):
    """Bufferize shape.assuming and the ops on extent tensors."""

    def prepare(
        self, root: Op, converter: BufferizeTypeConverter, skips: Callable[[Op], bool]
    ) -> None:
        for op in root.find(shape.ReduceOp):
            if any(map(is_tensor, op.operands)) and not skips(op):
                _make_loop(op, Rewriter().at(op))

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        populate_shape_bufferize_patterns(converter, patterns)
