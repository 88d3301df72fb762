"""Taking vectors apart into rows, and putting them together.

LLVM has only 1-D vectors, and holds an n-D one as nested arrays of them, which here are its *rows*.
So each pattern says how a row of its result follows from rows of its operands. What is left on n-D
vectors is `vector.extract` and `vector.insert`. A 0-D vector counts as one row of one lane.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from conversion import (
    I1,
    Builder,
    MatchFailure,
    Shape,
    Type,
    Value,
    VectorType,
    expect,
)
from dialects.common.windows import Index, dynamic_part, static_part
from dialects.scf.builder import LoopBuilder
from dialects.ub.ops import PoisonOp
from dialects.vector import lanes as vector
from dialects.vector.shapes import Axis, axes, vector_of, vector_or_scalar

Position = tuple[int, ...]
Row = Value[VectorType]

_MOST_INSERTS_FOLLOWED = 256
"""A row that was inserted earlier is extracted again, which keeps the time linear."""


def row_axes(type_: Type) -> list[Axis]:
    """The dimensions of a vector, of which the last is that of its rows."""
    return axes(type_) or [Axis(1)]


def row_type(type_: VectorType) -> VectorType:
    """The type of a vector's rows."""
    return type_ if type_.rank == 1 else vector_of(row_axes(type_)[-1:], type_.element)


def positions(dimensions: Iterable[Axis]) -> Iterable[Position]:
    """Each position in these dimensions, in row-major order."""
    return product(*(range(axis.size) for axis in dimensions))


def row_positions(type_: VectorType) -> Iterable[Position]:
    """The position of each row of a vector."""
    return positions(axes(type_)[:-1])


class Lane(NamedTuple):
    """An element that has not been extracted from its row."""

    row: Row
    position: int


class Rows:
    """A vector as its rows, each of which is built when it is first asked for."""

    def __init__(self, type_: VectorType, build_row: Callable[[Position], Value]) -> None:
        self.type, self._build_row = type_, build_row
        self._built: dict[Position, Row] = {}

    def __getitem__(self, position: Position) -> Row:
        if position not in self._built:
            self._built[position] = expect(self._build_row(position), VectorType)
        return self._built[position]

    def lane(self, position: Sequence[int]) -> Lane:
        """The element at a position in all dimensions."""
        return Lane(self[tuple(position[:-1])], position[-1] if position else 0)


class RowBuilder(LoopBuilder):
    """Builds the rows of vectors for one pattern.

    It reuses what it has built. So ask for a row before, not inside, a loop or a branch.
    """

    def __init__(self, builder: Builder) -> None:
        super().__init__(builder)
        self._split: dict[Value, Rows] = {}
        self._gathered: dict[tuple[VectorType, tuple[Lane, ...]], Value] = {}

    # Single ops

    def poison(self, type_: Type) -> Value:
        """A value whose lanes are yet to be set."""
        return self.arith.emit(PoisonOp(type_))

    def splat(self, scalar: Value, type_: VectorType) -> Value:
        """A vector of rank 0 or 1 with `scalar` in each lane."""
        return self.arith.emit(vector.BroadcastOp(scalar, type_))

    def extract(self, source: Value, position: Sequence[Index]) -> Value:
        """The vector or the element at a position in the leading dimensions."""
        whole = expect(source, VectorType)
        type_ = vector_or_scalar(axes(whole.type)[len(position) :], whole.type.element)
        if type_ is whole.type:
            return whole
        dynamic = self.values(dynamic_part(position))
        return self.arith.emit(vector.ExtractOp(whole, dynamic, static_part(position), type_))

    def insert(self, part: Value, into: Value, position: Sequence[Index]) -> Value:
        """`into`, with `part` at a position in its leading dimensions."""
        whole, dynamic = expect(into, VectorType), self.values(dynamic_part(position))
        if not position:
            return part if part.type is whole.type else self.splat(part, whole.type)
        return self.arith.emit(vector.InsertOp(part, whole, dynamic, static_part(position)))

    def lane_count(self, row: VectorType) -> Index:
        """How many lanes a row has at run time."""
        scale = self.arith.emit(vector.VectorScaleOp()) if row.scalable else 1
        return self.multiply(row_axes(row)[-1].size, scale)

    def first_lanes(self, count: Index, row: VectorType) -> Value:
        """The mask of the first `count` lanes of a row."""
        return self.arith.emit(vector.CreateMaskOp([self.value(count)], row.replace(element=I1)))

    def all_below(self, indices: Iterable[Index], limits: Iterable[Index]) -> Value | None:
        """Whether each index is less than its limit; None if that is certain."""
        holds = None
        for index, limit in zip(indices, limits, strict=True):
            if not (isinstance(index, int) and isinstance(limit, int) and index < limit):
                holds = self.arith.both(holds, self.compare("slt", index, limit))
        return holds

    # Whole vectors

    def split(self, value: Value) -> Rows:
        """The rows of a vector. Those that were just inserted into it are not extracted again."""
        if value not in self._split:
            whole = expect(value, VectorType)
            inserted = _inserted_rows(whole)

            def row(position: Position) -> Value:
                if whole.type.rank == 0:
                    return self.splat(self.extract(whole, ()), row_type(whole.type))
                return inserted.get(position) or self.extract(whole, position)

            self._split[value] = Rows(whole.type, row)
        return self._split[value]

    def join(self, rows: Rows) -> Value:
        """The vector with these rows."""
        if rows.type.rank == 0:
            return self.splat(self.extract(rows[()], [0]), rows.type)
        if rows.type.rank == 1:
            return rows[()]
        built = {position: rows[position] for position in row_positions(rows.type)}
        whole = self.poison(rows.type)
        for position, row in built.items():
            whole = self.insert(row, whole, position)
        return whole

    def filled(self, type_: VectorType, scalar: Value) -> Rows:
        """The rows of a vector with `scalar` in each lane."""
        only = Rows(row_type(type_), lambda _: self.splat(scalar, row_type(type_)))
        return Rows(type_, lambda _: only[()])

    def from_scalars(self, type_: VectorType, scalar_at: Callable[[Position], Value]) -> Rows:
        """The rows of a vector, given each of its elements."""

        def row(position: Position) -> Value:
            built = self.poison(row_type(type_))
            for lane in range(row_axes(type_)[-1].size):
                built = self.insert(scalar_at((*position, lane)), built, [lane])
            return built

        return Rows(type_, row)

    def from_lanes(self, type_: VectorType, lane_at: Callable[[Position], Lane]) -> Rows:
        """The rows of a vector, given where each of its elements comes from."""
        row, lanes = row_type(type_), range(row_axes(type_)[-1].size)
        return Rows(type_, lambda at: self._gather(row, tuple(lane_at((*at, i)) for i in lanes)))

    def permuted(self, source: Rows, dimensions: Sequence[int | None], type_: VectorType) -> Rows:
        """Transposes and broadcasts `source` to a `type_`.

        Its dimension `d` becomes `dimensions[d]`. With None for that, only index 0 is used.
        """
        last, row = max(type_.rank - 1, 0), row_type(type_)
        return Rows(type_, lambda at: self.line(source, dimensions, (*at, 0), last, row))

    def line(
        self,
        source: Rows,
        dimensions: Sequence[int | None],
        start: Sequence[int],
        along: int,
        row: VectorType,
    ) -> Value:
        """A row of the elements along one dimension, where `source` is seen as by `permuted`."""
        position = [0 if d is None else start[d] for d in dimensions]
        if along not in dimensions:
            return self._gather(row, (source.lane(position),) * row_axes(row)[0].size)
        d = dimensions.index(along)
        if d == len(dimensions) - 1:
            return source[tuple(position[:-1])]
        line = ((*position[:d], i, *position[d + 1 :]) for i in range(row_axes(row)[0].size))
        return self._gather(row, tuple(map(source.lane, line)))

    # Shuffles

    def _gather(self, type_: VectorType, lanes: tuple[Lane, ...]) -> Value:
        if (type_, lanes) not in self._gathered:
            self._gathered[type_, lanes] = self._shuffle(type_, lanes)
        return self._gathered[type_, lanes]

    def _shuffle(self, type_: VectorType, lanes: Sequence[Lane]) -> Value:
        """A row of these lanes, in few ops. A shuffle's operands have one type, as LLVM's must."""
        first, *others = sources = list(dict.fromkeys(lane.row for lane in lanes))
        picked = [lane.position for lane in lanes]
        if not others and first.type is type_ and picked == list(range(len(lanes))):
            return first
        if not others and not first.type.scalable and len(set(picked)) == 1:
            return self.splat(self.extract(first, picked[:1]), type_)
        if type_.scalable or any(source.type.scalable for source in sources):
            raise MatchFailure("it moves lanes within a scalable dimension")
        if len(sources) <= 2 and first.type is sources[-1].type:
            second_start = row_axes(first.type)[0].size
            mask = tuple(at if row is first else second_start + at for row, at in lanes)
            return self.arith.emit(vector.ShuffleOp(first, sources[-1], mask, type_))
        if len(sources) == len(lanes):
            scalars = [self.extract(row, [at]) for row, at in lanes]
            return self.from_scalars(type_, lambda position: scalars[position[0]])[()]
        return self._blend(type_, lanes, sources)

    def _blend(self, type_: VectorType, lanes: Sequence[Lane], sources: Sequence[Row]) -> Value:
        """Moves the lanes of each source to their places, and merges those into one row."""

        def placed(source: Row) -> Row:
            if source.type is type_ and all(
                at == i for i, (row, at) in enumerate(lanes) if row is source
            ):
                return source
            mask = tuple(at if row is source else vector.POISON for row, at in lanes)
            return self.builder.insert(vector.ShuffleOp(source, source, mask, type_)).result

        merged = placed(sources[0])
        for source in sources[1:]:
            mask = tuple(i + len(lanes) * (row is source) for i, (row, _) in enumerate(lanes))
            merged = self.builder.insert(
                vector.ShuffleOp(merged, placed(source), mask, type_)
            ).result
        return merged


def _inserted_rows(whole: Value[VectorType]) -> Mapping[Shape, Value]:
    """The rows that the chain of `vector.insert` that gives `whole` has put there last."""
    rows: dict[Shape, Value] = {}
    op, rank = whole.owner, whole.type.rank
    while isinstance(op, vector.InsertOp) and len(rows) < _MOST_INSERTS_FOLLOWED:
        position = op.static_position
        is_known_row = len(position) == rank - 1 and not {None, vector.POISON} & set(position)
        if not is_known_row or position in rows:
            break
        rows[position], op = op.source, op.dest.owner
    return rows
