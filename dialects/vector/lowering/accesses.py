"""Lowers transfers, and the loads and stores that LLVM has no instruction for.

A transfer moves a box of elements. Its rows are read or written in the order of the buffer's
dimensions, and the permutation is applied in registers. A row outside the buffer is skipped by a
branch, and lanes outside it by a mask. Nothing goes through a temporary buffer.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from conversion import (
    INDEX,
    MatchFailure,
    MemRefType,
    Op,
    Value,
    VectorType,
    byte_size,
    expect,
    width_of,
)
from dialects.affine.expressions import delinearize
from dialects.arith.ops import IndexCastOp
from dialects.common.windows import Index
from dialects.memref import ops as memref
from dialects.scf.builder import Range, Values, folded
from dialects.vector import memory
from dialects.vector.lowering.pattern import lowering, vector_types
from dialects.vector.lowering.rows import (
    Position,
    Row,
    RowBuilder,
    Rows,
    positions,
    row_axes,
    row_positions,
    row_type,
)
from dialects.vector.ops import GatherOp, ScatterOp, TransferReadOp, TransferWriteOp
from dialects.vector.shapes import Axis, axes, vector_of, vector_or_scalar

Buffer = Value[MemRefType]
_Transfer = TransferReadOp | TransferWriteOp
_Read = memory.LoadOp | memory.MaskedLoadOp
_Write = memory.StoreOp | memory.MaskedStoreOp
_IndicesOfLane = Callable[[Index], Sequence[Index]]


def _has_unit_stride(buffer: MemRefType) -> bool:
    return buffer.strided is not None and buffer.strided.strides[-1:] == (1,)


def _has_rows_like_vectors(buffer: MemRefType) -> bool:
    """A vector packs elements such as `i1` bit by bit, but a buffer pads each to whole bytes."""
    element = buffer.element
    return _has_unit_stride(buffer) and width_of(element) == 8 * (byte_size(element) or 0)


def _read_lanes(
    build: RowBuilder, base: Buffer, indices: _IndicesOfLane, mask: Value | None, otherwise: Row
) -> Value:
    """A loop that loads each lane that the mask selects."""

    def step(lane: Index, row: Values) -> Values:
        def load() -> Values:
            element = memref.LoadOp(base, build.values(indices(lane)), base.type.element)
            return [build.insert(build.arith.emit(element), row[0], [lane])]

        return build.when(mask and build.extract(mask, [lane]), load, row)

    return build.loop(Range(0, build.lane_count(otherwise.type)), [otherwise], step)[0]


def _write_lanes(
    build: RowBuilder, base: Buffer, indices: _IndicesOfLane, mask: Value | None, row: Row
) -> None:
    """A loop that stores each lane that the mask selects."""

    def step(lane: Index, _: Values) -> Values:
        def store() -> Values:
            element = build.extract(row, [lane])
            build.builder.insert(memref.StoreOp(element, base, build.values(indices(lane))))
            return ()

        return build.when(mask and build.extract(mask, [lane]), store, ())

    build.loop(Range(0, build.lane_count(row.type)), (), step)


class _Box:
    """The elements of a buffer that an op accesses."""

    def __init__(
        self,
        build: RowBuilder,
        op: _Transfer | _Read | _Write,
        dimensions: Sequence[int],
        may_leave: Iterable[int] = (),
    ) -> None:
        """The box extends along `dimensions`, and `may_leave` the buffer along some of them."""
        self.build, self.dimensions = build, dimensions
        self.base, self.start = expect(op.base, MemRefType), list(map(folded, op.indices))
        self.limits = {d: build.size(self.base, d) for d in may_leave}
        self.mask: Value | None = None
        self.nontemporal: bool | None = None
        if isinstance(op, memory.LoadOp | memory.StoreOp):
            self.nontemporal = op.nontemporal
        else:
            self.mask = op.mask
        self._moved = cache(lambda d, offset: build.add(self.start[d], offset))

    def place(self, at: Position) -> tuple[list[Index], Value | None]:
        """The indices at a position in the leading dimensions, and whether those are in bounds."""
        indices, leading = list(self.start), self.dimensions[: len(at)]
        for d, offset in zip(leading, at, strict=True):
            indices[d] = self._moved(d, offset)
        checked = [d for d in leading if d in self.limits]
        return indices, self.build.all_below(
            [indices[d] for d in checked], [self.limits[d] for d in checked]
        )

    def read(self, otherwise: Rows) -> Rows:
        """The rows of the box. A lane that is masked off or out of bounds is from `otherwise`."""
        build, base, type_ = self.build, self.base, row_type(otherwise.type)
        masks, is_whole = self._row_masks(type_), self._is_accessed_whole()

        def row(at: Position) -> Value:
            (indices, is_inside), mask = self._row_place(at), masks(at)

            def load() -> Values:
                if not is_whole:
                    return [_read_lanes(build, base, self._lanes(indices), mask, otherwise[at])]
                start = build.values(indices)
                if mask is None:
                    op: Op = memory.LoadOp(base, start, type_, nontemporal=self.nontemporal)
                else:
                    op = memory.MaskedLoadOp(base, start, mask, otherwise[at], type_)
                return build.builder.insert(op).results

            return build.when(is_inside, load, [otherwise[at]] if is_inside else ())[0]

        return Rows(otherwise.type, row)

    def write(self, rows: Rows) -> None:
        """Writes the rows of the box, but for the lanes that are masked off or out of bounds."""
        build, base, type_ = self.build, self.base, row_type(rows.type)
        masks, is_whole = self._row_masks(type_), self._is_accessed_whole()

        def store(row: Row, indices: Sequence[Index], mask: Row | None) -> Values:
            if not is_whole:
                _write_lanes(build, base, self._lanes(indices), mask, row)
            elif mask is None:
                start = build.values(indices)
                build.builder.insert(memory.StoreOp(row, base, start, nontemporal=self.nontemporal))
            else:
                build.builder.insert(memory.MaskedStoreOp(base, build.values(indices), mask, row))
            return ()

        for at in row_positions(rows.type):
            indices, is_inside = self._row_place(at)
            build.when(is_inside, partial(store, rows[at], indices, masks(at)), ())

    def _row_place(self, at: Position) -> tuple[list[Index], Value | None]:
        """A masked load or store may have leading dimensions of size 1 that its buffer lacks."""
        return self.place(at[len(at) + 1 - len(self.dimensions) :])

    def _is_accessed_whole(self) -> bool:
        """Whether one instruction can move a row."""
        runs_along_last = list(self.dimensions[-1:]) == [self.base.type.rank - 1]
        return runs_along_last and _has_rows_like_vectors(self.base.type)

    def _lanes(self, indices: Sequence[Index]) -> _IndicesOfLane:
        along = self.dimensions[-1:]
        return lambda lane: [
            self.build.add(index, lane) if d in along else index for d, index in enumerate(indices)
        ]

    def _row_masks(self, row: VectorType) -> Callable[[Position], Row | None]:
        """For each row, the lanes that take part; None if all do."""
        build, in_bounds = self.build, None
        if self.dimensions and (d := self.dimensions[-1]) in self.limits:
            room = build.subtract(self.limits[d], self.start[d])
            if row.scalable or not isinstance(room, int) or room < row_axes(row)[0].size:
                in_bounds = build.first_lanes(room, row)

        def mask(at: Position) -> Row | None:
            both = build.arith.both(self.mask and build.split(self.mask)[at], in_bounds)
            return None if both is None else expect(both, VectorType)

        return mask


# Transfers


def _box_of(op: _Transfer, build: RowBuilder) -> tuple[_Box, list[int]]:
    """The box of a transfer, and for each of its dimensions that of the vector."""
    along = op.permutation_map.positions
    pairs = sorted((d, lane) for lane, d in enumerate(along) if d is not None)
    may_leave = [d for d, lane in pairs if not op.in_bounds[lane]]
    return _Box(build, op, [d for d, _ in pairs], may_leave), [lane for _, lane in pairs]


def _in_buffer_order(op: _Transfer, order: Sequence[int]) -> VectorType:
    type_ = op.vector.type
    if type_.element is not op.base.type.element:
        raise MatchFailure("its vector and its buffer have different element types")
    reordered = vector_of([axes(type_)[d] for d in order] or [Axis(1)], type_.element)
    if reordered.scalable not in ((), (reordered.rank - 1,)):
        raise MatchFailure("it transposes a scalable dimension")
    return reordered


def _has_scalars(op: _Transfer | _Read | _Write) -> bool:
    return not isinstance(op.base.type.element, VectorType)


@lowering(when=_has_scalars)
def lower_transfer_read(op: TransferReadOp, build: RowBuilder) -> Value:
    box, order = _box_of(op, build)
    rows = box.read(build.filled(_in_buffer_order(op, order), op.padding))
    return build.join(build.permuted(rows, order or [None], op.vector.type))


@lowering(when=_has_scalars)
def lower_transfer_write(op: TransferWriteOp, build: RowBuilder) -> Values:
    box, order = _box_of(op, build)
    inverse = [order.index(d) if d in order else None for d in range(op.vector.type.rank)]
    box.write(build.permuted(build.split(op.vector), inverse, _in_buffer_order(op, order)))
    return ()


@lowering(when=lambda op: not _has_scalars(op))
def lower_transfer_of_vectors(op: _Transfer, build: RowBuilder) -> Values:
    """Where the buffer's elements are vectors, each is loaded or stored as one."""
    (box, order), type_ = _box_of(op, build), op.vector.type
    base, outer = box.base, len(op.permutation_map.results)
    element = vector_or_scalar(axes(type_)[outer:], type_.element) if outer else type_
    if op.mask is not None or element is not base.type.element:
        raise MatchFailure("on a buffer of vectors, it must move whole elements without a mask")

    def load(indices: Sequence[Index]) -> Values:
        return build.builder.insert(memref.LoadOp(base, build.values(indices), element)).results

    def store(part: Value, indices: Sequence[Index]) -> Values:
        return build.builder.insert(memref.StoreOp(part, base, build.values(indices))).results

    whole = build.poison(type_) if isinstance(op, TransferReadOp) else op.vector
    for at in positions(axes(type_)[:outer]):
        indices, is_inside = box.place(tuple(at[d] for d in order))
        if isinstance(op, TransferReadOp):
            (part,) = build.when(is_inside, partial(load, indices), [op.padding])
            whole = build.insert(part, whole, at)
        else:
            build.when(is_inside, partial(store, build.extract(whole, at), indices), ())
    return [whole] if op.results else ()


# Loads and stores


def _is_one_instruction(op: _Read | _Write) -> bool:
    return vector_types(op)[0].rank == 1 and _has_rows_like_vectors(op.base.type)


def _trailing_box(op: _Read | _Write, type_: VectorType, build: RowBuilder) -> _Box:
    rank = op.base.type.rank
    if any(axis != Axis(1) for axis in axes(type_)[: max(type_.rank - rank, 0)]):
        raise MatchFailure("its vector extends along more dimensions than its buffer has")
    return _Box(build, op, range(max(rank - type_.rank, 0), rank))


@lowering(when=lambda op: not _is_one_instruction(op))
def lower_load(op: _Read, build: RowBuilder) -> Value:
    type_ = op.result.type
    if not _has_scalars(op):
        return build.arith.emit(memref.LoadOp(op.base, op.indices, type_))
    if isinstance(op, memory.MaskedLoadOp):
        otherwise = build.split(op.pass_thru)
    else:
        otherwise = Rows(type_, lambda _: build.poison(row_type(type_)))
    return build.join(_trailing_box(op, type_, build).read(otherwise))


@lowering(when=lambda op: not _is_one_instruction(op))
def lower_store(op: _Write, build: RowBuilder) -> Values:
    if _has_scalars(op):
        _trailing_box(op, op.vector.type, build).write(build.split(op.vector))
    else:
        build.builder.insert(memref.StoreOp(op.vector, op.base, op.indices))
    return ()


def _is_strided_row(op: GatherOp | ScatterOp) -> bool:
    base = op.base.type
    return isinstance(base, MemRefType) and op.mask.type.rank == 1 and not _has_unit_stride(base)


@lowering(when=_is_strided_row)
def lower_strided_gather(op: GatherOp | ScatterOp, build: RowBuilder) -> Values:
    base = expect(op.base, MemRefType)
    sizes = [build.size(base, d) for d in range(1, base.type.rank)]

    def indices(lane: Index) -> Sequence[Index]:
        """A position past the end of a row counts on in the next, as in a contiguous buffer."""
        step: Index = build.arith.cast(IndexCastOp, build.extract(op.indices, [lane]), INDEX)
        inner: list[Index] = []
        for offset, size in zip(reversed(op.offsets), reversed(sizes), strict=False):
            step, index = delinearize(build, build.add(offset, step), [size])
            inner.insert(0, index)
        return [*(build.add(first, step) for first in op.offsets[:1]), *inner]

    if isinstance(op, GatherOp):
        return [_read_lanes(build, base, indices, op.mask, op.pass_thru)]
    _write_lanes(build, base, indices, op.mask, op.vector)
    return ()


TRANSFER_LOWERINGS = lower_transfer_read, lower_transfer_write, lower_transfer_of_vectors
LOWERINGS = lower_load, lower_store, lower_strided_gather
