"""Running linalg's ops."""

from collections.abc import Iterator
from operator import lt

import numpy as np

from conversion import TensorType
from conversion.interpret import (
    Array,
    Data,
    Fault,
    FaultKind,
    Interpreter,
    Sizes,
    as_double,
    cast_elements,
    check_same_shape,
    meaning,
)
from dialects.linalg import ops
from dialects.linalg.loop_nest import LoopNest
from dialects.linalg.structured import StructuredOp
from dialects.scf.interpret import loop_points


@meaning(StructuredOp)
def _structured(op: StructuredOp, run: Interpreter) -> list[Data]:
    return LoopNest(op, run).results()


@meaning(ops.IndexOp, lanewise=True)
def _index(op: ops.IndexOp, run: Interpreter) -> Data:
    """The loop nest has set the result already."""
    return run.data(op.result)


def _tiles(op: ops.TiledLoopOp, run: Interpreter) -> Iterator[list[Data]]:
    """The induction variables of each iteration, with the parallel loops outermost."""
    kinds = op.iterator_types
    parallel = [loop for loop, kind in enumerate(kinds) if kind == "parallel"]
    sequential = [loop for loop, kind in enumerate(kinds) if kind != "parallel"]
    bounds = [run.integers(each) for each in (op.lower_bounds, op.upper_bounds, op.steps)]

    def points(loops: list[int]) -> Iterator[list[Data]]:
        return loop_points(*([each[loop] for loop in loops] for each in bounds))

    for outer in run.heap.in_parallel(points(parallel)):
        for inner in points(sequential):
            counts = dict(zip(parallel + sequential, outer + inner, strict=True))
            yield [counts[loop] for loop in range(len(kinds))]


@meaning(ops.TiledLoopOp)
def _tiled_loop(op: ops.TiledLoopOp, run: Interpreter) -> list[object]:
    """Each iteration gets the tensors that the one before it yielded."""
    outputs = run.each(op.outputs)
    tensors = [i for i, value in enumerate(op.outputs) if isinstance(value.type, TensorType)]
    for point in _tiles(op, run):
        yielded = run.region(op.body, [*point, *run.each(op.inputs), *outputs])
        for position, tensor in zip(tensors, yielded, strict=True):
            outputs[position] = tensor
    return [outputs[position] for position in tensors]


@meaning(ops.SoftmaxOp)
def _softmax(op: ops.SoftmaxOp, run: Interpreter) -> Data | None:
    source, element, axis = run.data(op.input), op.output.type.element, op.dimension
    check_same_shape(source.shape, run.shape(op.output))
    values = as_double(source.values, element)
    powers = np.exp(values - values.max(axis, keepdims=True, initial=-np.inf))
    shares = cast_elements(powers / powers.sum(axis, keepdims=True), element)
    undefined = np.broadcast_to(source.mask().any(axis, keepdims=True), source.shape)
    return run.updated(op.output, (), Data(shares, undefined))


def _untiled_indices(
    op: ops.PackOp | ops.UnPackOp, run: Interpreter, plain: Sizes, packed: Sizes
) -> list[Array]:
    """For each element of the packed tensor, where it lies in the plain one."""
    order = op.outer_dims_perm or range(len(plain))
    tile_sizes = run.sizes(op.static_inner_tiles, op.inner_tiles)
    tiles = dict(zip(op.inner_dims_pos, tile_sizes, strict=True))
    if min(tiles.values(), default=1) < 1:
        raise Fault(FaultKind.SHAPE, f"the tile sizes {list(tiles.values())} must be positive")
    counts = [-(-plain[d] // tiles.get(d, 1)) for d in order]
    if packed[len(plain) :] != tuple(tiles.values()) or any(map(lt, packed, counts)):
        problem = f"the sizes {list(plain)} are not tiled as {list(packed)}"
        raise Fault(FaultKind.SHAPE, problem)
    grid = np.indices(packed, sparse=True)
    indices = [grid[order.index(d)] for d in range(len(plain))]
    for (d, size), within in zip(tiles.items(), grid[len(plain) :], strict=True):
        indices[d] = indices[d] * size + within
    return list(np.broadcast_arrays(*indices))


def _inside(indices: list[Array], shape: Sizes) -> Array:
    return np.asarray(np.all(list(map(lt, indices, shape)), axis=0))


@meaning(ops.PackOp)
def _pack(op: ops.PackOp, run: Interpreter) -> Data | None:
    source, plain, shape = run.data(op.source), run.shape(op.source), run.shape(op.dest)
    indices = _untiled_indices(op, run, plain, shape)
    inside = _inside(indices, plain)
    padding = Data.unwritten(shape, op.dest.type.element)
    if op.padding_value is not None:
        padding = run.data(op.padding_value).broadcast(padding.shape)
    packed = padding.updated((inside,), source.read(tuple(index[inside] for index in indices)))
    return run.updated(op.dest, (), packed)


@meaning(ops.UnPackOp)
def _unpack(op: ops.UnPackOp, run: Interpreter) -> Data | None:
    source, shape = run.data(op.source), run.shape(op.dest)
    indices = _untiled_indices(op, run, shape, run.shape(op.source))
    inside = _inside(indices, shape)
    return run.updated(op.dest, tuple(index[inside] for index in indices), source.read((inside,)))
