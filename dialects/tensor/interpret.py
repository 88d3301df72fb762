"""Running the ops that make, slice and reshape tensors."""

from collections.abc import Sequence

import numpy as np

from conversion import INDEX, Region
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
    element = run.data(op.input)
    return element.broadcast(shape + element.shape)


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
    shape = run.sizes(type_.shape, op.operands)
    return _generated(op.body, run, Data.unwritten(shape, type_.element), np.ones(shape, bool))


@meaning(ops.PadOp)
def _pad(op: ops.PadOp, run: Interpreter) -> Data:
    source, sizes = run.data(op.source), run.shape(op.source)
    low, high = run.sizes(op.static_low, op.low), run.sizes(op.static_high, op.high)
    shape = tuple(map(sum, zip(low, sizes, high, strict=True)))
    blank = Data.unwritten(shape, op.result.type.element)
    inside = check_window(shape, low, sizes, [1] * len(shape))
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
def _insert(op: ops.InsertOp, run: Interpreter) -> Data | None:
    scalar, dest, *indices = op.operands
    return run.updated(dest, run.key(dest, indices), run.data(scalar))


@meaning(ops.CastOp)
def _cast(op: ops.CastOp, run: Interpreter) -> Data:
    return run.data(op.source)


@meaning(ops.CollapseShapeOp)
def _collapse_shape(op: ops.CollapseShapeOp, run: Interpreter) -> Data:
    return run.view(op.source, (), collapsed_shape(run.shape(op.source), op.reassociation))


@meaning(ops.ExpandShapeOp)
def _expand_shape(op: ops.ExpandShapeOp, run: Interpreter) -> Data:
    shape = run.sizes(op.static_output_shape, op.output_shape)
    check_expansion(run.shape(op.source), op.reassociation, shape)
    return run.view(op.source, (), shape)


@meaning(ops.ReshapeOp)
def _reshape(op: ops.ReshapeOp, run: Interpreter) -> Data:
    return run.view(op.source, (), run.data(op.shape).defined("is used as a size").tolist())


@meaning(ops.ExtractSliceOp)
def _extract_slice(op: ops.ExtractSliceOp, run: Interpreter) -> Data:
    window = window_of(op, run)
    key = check_window(run.shape(op.source), *window)
    return run.view(op.source, key, without_dropped(op, op.result.type, window.sizes))


def _inserted(op: ops.SliceInsertion, run: Interpreter) -> tuple[ElementKey, Data]:
    """Where the op inserts its source, and the source with the rank of the destination."""
    window = window_of(op, run)
    check_same_shape(run.shape(op.source), without_dropped(op, op.source.type, window.sizes))
    return check_window(run.shape(op.dest), *window), run.view(op.source, (), window.sizes)


@meaning(ops.InsertSliceOp)
def _insert_slice(op: ops.InsertSliceOp, run: Interpreter) -> Data | None:
    return run.updated(op.dest, *_inserted(op, run))


@meaning(ops.ParallelInsertSliceOp)
def _parallel_insert_slice(op: ops.ParallelInsertSliceOp, run: Interpreter) -> None:
    """Writes the buffer in which the enclosing `scf.forall` collects its result."""
    key, part = _inserted(op, run)
    block = op.dest.block
    assert block.parent_op is not None
    run.buffer(block.parent_op.results[op.dest.index - len(block.arguments)]).write(key, part)
    if destination := run.tensor(op.dest).destination:
        destination.after_insertion(key, part)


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
    shape, dimensions, indices = run.shape(op.source), op.gather_dims, run.data(op.indices)
    slices = run.data(op.source).read(_slices_at(shape, indices, dimensions))
    batch_rank = len(indices.shape) - 1
    if op.result.type.rank == batch_rank + len(shape):
        return slices
    return slices.moved(lambda array: array.squeeze(tuple(batch_rank + d for d in dimensions)))


@meaning(ops.ScatterOp)
def _scatter(op: ops.ScatterOp, run: Interpreter) -> Data | None:
    key = _slices_at(run.shape(op.dest), run.data(op.indices), op.scatter_dims)
    slices = run.data(op.source).reshaped(run.data(op.dest).read(key).shape)
    return run.updated(op.dest, key, slices)
