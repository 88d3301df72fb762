"""Running the ops that move vectors to and from tensors and buffers."""

from collections.abc import Sequence

import numpy as np

from conversion import ShapedType, Type, Value, VectorType
from conversion.interpret import (
    Array,
    Buffer,
    Data,
    ElementKey,
    Interpreter,
    Sizes,
    check_in_bounds,
    dtype_of,
    meaning,
    row_major_strides,
)
from dialects.memref.interpret import check_gapless
from dialects.vector import memory, ops
from dialects.vector.interpret.masks import mask_around, selected


class _Access:
    """Where in `base` each lane lies, and which lanes take part."""

    def __init__(self, base: Value, indices: list[Array], enabled: Array, run: Interpreter) -> None:
        self.base, self.indices, self.enabled, self.run = base, indices, enabled, run

    @staticmethod
    def box(
        base: Value,
        start: Sequence[Array],
        shape: Sizes,
        run: Interpreter,
        dimensions: Sequence[int | None] | None = None,
    ) -> "_Access":
        """Lanes that run along some dimensions of `base`; by default, along the last ones."""
        indices, grid = list(start), np.indices(shape, sparse=True)
        if dimensions is None:
            dimensions = range(len(indices) - len(shape), len(indices))
        for dimension, steps in zip(dimensions, grid, strict=True):
            if dimension is not None:
                indices[dimension] = indices[dimension] + steps
        return _Access(base, indices, np.ones(shape, bool), run)

    def _key(self) -> ElementKey:
        enabled = self.enabled
        zeros = np.zeros(enabled.shape, np.int64)  # adding is several times as fast as broadcast_to
        indices = [np.asarray(index + zeros)[enabled] for index in self.indices]
        key = check_in_bounds(self.run.shape(self.base), indices)
        return key or (np.asarray(enabled.any()),)

    def read(self, otherwise: Data) -> Data:
        """The vector that has the elements of `otherwise` in the lanes that take no part."""
        return otherwise.updated((self.enabled,), self.run.shaped(self.base).read(self._key()))

    def write(self, vector: Value) -> Data | None:
        """Writes the lanes that take part, and returns the result if `base` is a tensor."""
        return self.run.updated(self.base, self._key(), self.run.data(vector).read((self.enabled,)))


def _lanes(vector: Type, base: Value) -> Sizes:
    """The dimensions of a vector that are not those of the base's own elements."""
    assert isinstance(base.type, ShapedType)
    shape = dtype_of(vector).shape
    return shape[: len(shape) - dtype_of(base.type.element).ndim]


def load_vector(base: Value, start: Sequence[Array], type_: VectorType, run: Interpreter) -> Data:
    """The vector whose first lane is at `start`."""
    return _Access.box(base, start, _lanes(type_, base), run).read(Data.unwritten((), type_))


def store_vector(base: Value, start: Sequence[Array], vector: Value, run: Interpreter) -> None:
    """Writes a vector, with its first lane at `start`."""
    _Access.box(base, start, _lanes(vector.type, base), run).write(vector)


@meaning(memory.LoadOp)
def _load(op: memory.LoadOp, run: Interpreter) -> Data:
    return load_vector(op.base, run.indices(op.indices), op.result.type, run)


@meaning(memory.StoreOp)
def _store(op: memory.StoreOp, run: Interpreter) -> None:
    store_vector(op.base, run.indices(op.indices), op.vector, run)


def _transfer(op: ops.TransferReadOp | ops.TransferWriteOp, run: Interpreter) -> _Access:
    dimensions, shape = op.permutation_map.positions, _lanes(op.vector.type, op.base)
    access = _Access.box(op.base, run.indices(op.indices), shape, run, dimensions)
    if (mask := op.mask or mask_around(op)) is not None:
        # A mask's dimensions are in the order of the base's, and leave out the broadcast ones.
        order = sorted((d, lane) for lane, d in enumerate(dimensions) if d is not None)
        grid = np.indices(shape, sparse=True)
        access.enabled &= selected(mask, run)[tuple(grid[lane] for _, lane in order)]
    sizes = run.shape(op.base)
    for dimension, is_promised in zip(dimensions, op.in_bounds, strict=True):
        if dimension is not None and not is_promised:
            access.enabled &= access.indices[dimension] < sizes[dimension]
    return access


@meaning(ops.TransferReadOp)
def _transfer_read(op: ops.TransferReadOp, run: Interpreter) -> Data:
    return _transfer(op, run).read(run.data(op.padding).broadcast(run.sizes(op.vector.type.shape)))


@meaning(ops.TransferWriteOp)
def _transfer_write(op: ops.TransferWriteOp, run: Interpreter) -> Data | None:
    return _transfer(op, run).write(op.vector)


def _masked(op: memory.MaskedRead | memory.MaskedWrite, run: Interpreter) -> _Access:
    mask, start = selected(op.mask, run), run.indices(op.indices)
    if op.is_packed:
        start[-1] = start[-1] + np.cumsum(mask).reshape(mask.shape) - 1
        return _Access(op.base, start, mask, run)
    return _Access(op.base, _Access.box(op.base, start, mask.shape, run).indices, mask, run)


@meaning(memory.MaskedRead)
def _masked_read(op: memory.MaskedRead, run: Interpreter) -> Data:
    return _masked(op, run).read(run.data(op.pass_thru))


@meaning(memory.MaskedWrite)
def _masked_write(op: memory.MaskedWrite, run: Interpreter) -> None:
    _masked(op, run).write(op.vector)


def _scattered(op: ops.GatherOp | ops.ScatterOp, run: Interpreter) -> _Access:
    """A position past the end of a row continues in the next, so a buffer must be contiguous."""
    base, enabled = run.shaped(op.base), selected(op.mask, run)
    if (outer := mask_around(op)) is not None:
        enabled = enabled & selected(outer, run)
    steps = Data(enabled).chosen(run.data(op.indices), Data(np.zeros((), np.int64)))
    indices = run.indices(op.offsets)
    indices[-1] = indices[-1] + steps.defined("is used as an index")
    for d in reversed(range(1, len(indices))):
        carry, indices[d] = np.divmod(indices[d], max(base.shape[d], 1))
        indices[d - 1] = indices[d - 1] + carry
        if isinstance(base, Buffer) and (carry * enabled).any():
            check_gapless(base, row_major_strides(base.shape))
    return _Access(op.base, indices, enabled, run)


@meaning(ops.GatherOp)
def _gather(op: ops.GatherOp, run: Interpreter) -> Data:
    return _scattered(op, run).read(run.data(op.pass_thru))


@meaning(ops.ScatterOp)
def _scatter(op: ops.ScatterOp, run: Interpreter) -> Data | None:
    return _scattered(op, run).write(op.vector)


@meaning(memory.TypeCastOp)
def _type_cast(op: memory.TypeCastOp, run: Interpreter) -> Buffer:
    source, type_ = run.buffer(op.source), op.result.type
    check_gapless(source, row_major_strides(source.shape))
    start = source.start + source.offset * source.dtype.itemsize
    return Buffer(source.allocation, type_.element, run.sizes(type_.shape), start=start)
