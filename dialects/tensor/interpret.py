"""Running the ops that make, slice and reshape tensors."""

from collections.abc import Sequence

import numpy as np

from conversion import INDEX, Region, Value
from conversion.interpret import (
    Array,
    Data,
    ElementKey,
    Interpreter,
    Sizes,
    check_in_bounds,
    check_same_shape,
    check_sizes,
    check_window,
    meaning,
    same_meaning,
)
from dialects.arith import ops as arith
from dialects.memref import ops as memref
from dialects.memref.interpret import check_expansion, collapsed_shape, window_of, without_dropped
from dialects.tensor import ops

same_meaning(ops.BitcastOp, arith.BitcastOp)
same_meaning(ops.DimOp, memref.DimOp)
same_meaning(ops.RankOp, memref.RankOp)
same_meaning(ops.ExtractOp, memref.LoadOp)


@meaning(ops.EmptyOp)
def _empty(op: ops.EmptyOp, run: Interpreter) -> Data:
    type_ = op.result.type
    return Data.unwritten(run.sizes(type_.shape, op.operands), type_.element)


@meaning(ops.FromElementsOp)
def _from_elements(op: ops.FromElementsOp, run: Interpreter) -> Data:
    parts, type_ = [run.data(element) for element in op.operands], op.result.type
    shape = run.sizes(type_.shape)
    if not parts:
        return Data.unwritten(shape, type_.element)
    return Data.joined(lambda arrays: np.reshape(arrays, shape + parts[0].shape), parts)


@meaning(ops.SplatOp)
def _splat(op: ops.SplatOp, run: Interpreter) -> Data:
    shape = run.sizes(op.result.type.shape, op.dynamic_sizes)
    check_sizes(shape)
    return run.data(op.input).broadcast(shape)


def _generated(body: Region, run: Interpreter, start: Data, where: Array) -> Data:
    """`start`, with the elements under the mask `where` computed from their indices."""
    points, (value,) = np.argwhere(where), body.entry.terminator.operands
    if not len(points):
        return start

    def compute(indices: Array) -> Data:
        run.region(body, [Data.of(index, INDEX) for index in indices])
        return run.data(value)

    if run.is_lanewise(body):
        return start.updated((where,), compute(points.T))
    return start.updated((where,), Data.joined(np.array, [compute(point) for point in points]))


@meaning(ops.GenerateOp)
def _generate(op: ops.GenerateOp, run: Interpreter) -> Data:
    type_ = op.result.type
    blank = Data.unwritten(run.sizes(type_.shape, op.operands), type_.element)
    return _generated(op.body, run, blank, blank.mask())


@meaning(ops.PadOp)
def _pad(op: ops.PadOp, run: Interpreter) -> Data:
    source = run.data(op.source)
    low, high = run.sizes(op.static_low, op.low), run.sizes(op.static_high, op.high)
    shape = tuple(map(sum, zip(low, source.shape, high, strict=True)))
    blank = Data.unwritten(shape, op.result.type.element)
    inside = check_window(shape, low, source.shape, [1] * len(shape))
    border = np.ones(shape, bool)
    border[inside] = False
    return _generated(op.body, run, blank.updated(inside, source), border)


@meaning(ops.ConcatOp)
def _concat(op: ops.ConcatOp, run: Interpreter) -> Data:
    parts, axis = [run.data(value) for value in op.operands], op.dim
    for part in parts:
        check_same_shape(*((*d.shape[:axis], *d.shape[axis + 1 :]) for d in (parts[0], part)))
    return Data.joined(lambda arrays: np.concatenate(arrays, axis), parts)


@meaning(ops.InsertOp)
def _insert(op: ops.InsertOp, run: Interpreter) -> Data:
    scalar, dest, *indices = op.operands
    return run.data(dest).updated(run.key(dest, indices), run.data(scalar))


@meaning(ops.CastOp)
def _cast(op: ops.CastOp, run: Interpreter) -> Data:
    return run.data(op.source)


@meaning(ops.CollapseShapeOp)
def _collapse_shape(op: ops.CollapseShapeOp, run: Interpreter) -> Data:
    source = run.data(op.source)
    return source.reshaped(collapsed_shape(source.shape, op.reassociation))


@meaning(ops.ExpandShapeOp)
def _expand_shape(op: ops.ExpandShapeOp, run: Interpreter) -> Data:
    source, shape = run.data(op.source), run.sizes(op.static_output_shape, op.output_shape)
    check_expansion(source.shape, op.reassociation, shape)
    return source.reshaped(shape)


@meaning(ops.ReshapeOp)
def _reshape(op: ops.ReshapeOp, run: Interpreter) -> Data:
    return run.data(op.source).reshaped(run.data(op.shape).defined("is used as a size").tolist())


@meaning(ops.ExtractSliceOp)
def _extract_slice(op: ops.ExtractSliceOp, run: Interpreter) -> Data:
    source, window = run.data(op.source), window_of(op, run)
    part = source.read(check_window(source.shape, *window))
    return part.reshaped(without_dropped(op, op.result.type, window.sizes))


@meaning(ops.InsertSliceOp, ops.ParallelInsertSliceOp)
def _insert_slice(op: ops.SliceInsertion, run: Interpreter) -> Data | None:
    source, window = run.data(op.source), window_of(op, run)
    dest: Value = op.dest
    check_same_shape(source.shape, without_dropped(op, op.source.type, window.sizes))
    key = check_window(run.data(dest).shape, *window)
    if not op.results:  # a thread writes the buffer that the loop's result holds for now
        loop = dest.block.parent_op
        assert loop is not None
        dest = loop.results[dest.index - len(dest.block.arguments)]
    return run.updated(dest, key, source.reshaped(window.sizes))


def _slices_at(shape: Sizes, coordinates: Data, dimensions: Sequence[int]) -> ElementKey:
    """For each list of coordinates, the key of the slice that has them in those dimensions."""
    given = coordinates.defined("is used as an index")
    batch = given.shape[:-1]
    key = list(np.indices([1 if d in dimensions else n for d, n in enumerate(shape)], sparse=True))
    for position, dimension in enumerate(dimensions):
        key[dimension] = given[..., position].reshape(batch + (1,) * len(shape))
    return check_in_bounds(shape, key)


@meaning(ops.GatherOp)
def _gather(op: ops.GatherOp, run: Interpreter) -> Data:
    source, dimensions = run.data(op.source), op.gather_dims
    slices = source.read(_slices_at(source.shape, run.data(op.indices), dimensions))
    if len(slices.shape) == op.result.type.rank:
        return slices
    return slices.moved(lambda a: a.squeeze(tuple(d - len(source.shape) for d in dimensions)))


@meaning(ops.ScatterOp)
def _scatter(op: ops.ScatterOp, run: Interpreter) -> Data:
    dest = run.data(op.dest)
    key = _slices_at(dest.shape, run.data(op.indices), op.scatter_dims)
    return dest.updated(key, run.data(op.source).reshaped(dest.read(key).shape))
