"""Lowers the ops that work row by row, and those that only move lanes."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import gcd
from operator import add, sub

from conversion import Elementwise, Op, Value, VectorType, expect
from dialects.common.windows import Index, mix
from dialects.vector import lanes as vector
from dialects.vector.lowering.pattern import has_only_rows, lowering, vector_types
from dialects.vector.lowering.rows import (
    Lane,
    Position,
    Row,
    RowBuilder,
    Rows,
    positions,
    row_axes,
    row_positions,
    row_type,
)
from dialects.vector.memory import CompressStoreOp, ExpandLoadOp
from dialects.vector.ops import GatherOp, ScatterOp
from dialects.vector.shapes import axes

_RowByRow = (
    Elementwise
    | vector.BitCastOp
    | vector.InterleaveOp
    | vector.DeinterleaveOp
    | GatherOp
    | ScatterOp
    | ExpandLoadOp
    | CompressStoreOp
)


def _needs_unrolling(op: _RowByRow) -> bool:
    """Where the second row of an `expandload` or a `compressstore` starts is not defined."""
    if has_only_rows(op) or op.regions:
        return False
    if isinstance(op, ExpandLoadOp | CompressStoreOp):
        return all(set(type_.shape[:-1]) <= {1} for type_ in vector_types(op))
    return True


@lowering(when=_needs_unrolling)
def unroll(op: _RowByRow, build: RowBuilder) -> Sequence[Value]:
    """The same op for each row. An operand that is no vector goes to all of them."""
    types = [expect(result, VectorType).type for result in op.results]
    row_types, copies = list(map(row_type, types)), {}
    for at in row_positions(vector_types(op)[0]):
        rows = [build.split(v)[at] if isinstance(v.type, VectorType) else v for v in op.operands]
        copies[at] = build.builder.insert(op.create(rows, row_types, op.attributes))

    def joined(index: int, type_: VectorType) -> Value:
        return build.join(Rows(type_, lambda at: copies[at].results[index]))

    return [joined(index, type_) for index, type_ in enumerate(types)]


@lowering(when=lambda op: isinstance(op.source.type, VectorType) or op.result.type.rank > 1)
def lower_broadcast(op: vector.BroadcastOp, build: RowBuilder) -> Value:
    type_ = op.result.type
    if not isinstance(op.source.type, VectorType):
        return build.join(build.filled(type_, op.source))
    have, want = axes(op.source.type), axes(type_)
    aligned = enumerate(have, len(want) - len(have))
    dimensions = [d if axis == want[d] else None for d, axis in aligned]
    return build.join(build.permuted(build.split(op.source), dimensions, type_))


@lowering()
def lower_transpose(op: vector.TransposeOp, build: RowBuilder) -> Value:
    order = op.permutation
    inverse = [order.index(d) for d in range(len(order))]
    return build.join(build.permuted(build.split(op.source), inverse, op.result.type))


@lowering()
def lower_shape_cast(op: vector.ShapeCastOp, build: RowBuilder) -> Value:
    source, type_ = build.split(op.source), op.result.type
    if type_.scalable and row_type(type_) is not row_type(source.type):
        return build.join(_recut_scalable_rows(source, type_, build))
    origin = dict(zip(positions(row_axes(type_)), positions(row_axes(source.type)), strict=True))
    return build.join(build.from_lanes(type_, lambda at: source.lane(origin[at])))


def _recut_scalable_rows(source: Rows, type_: VectorType, build: RowBuilder) -> Rows:
    """No shuffle is scalable, so this moves the longest runs that divide both kinds of row."""
    old, new = row_type(source.type), row_type(type_)
    old_length, new_length = axes(old)[0].size, axes(new)[0].size
    length = gcd(old_length, new_length)
    run = old.replace(shape=(length,))

    def runs() -> Iterator[Row]:
        for at, start in product(row_positions(source.type), range(0, old_length, length)):
            extract = vector.ScalableExtractOp(source[at], start, run)
            yield source[at] if run is old else build.builder.insert(extract).result

    def next_row() -> Row:
        if run is new:
            return next(remaining)
        row = expect(build.poison(new), VectorType)
        for start in range(0, new_length, length):
            row = build.builder.insert(vector.ScalableInsertOp(next(remaining), row, start)).result
        return row

    remaining = runs()
    return Rows(type_, {at: next_row() for at in row_positions(type_)}.__getitem__)


@lowering()
def lower_extract_strided_slice(op: vector.ExtractStridedSliceOp, build: RowBuilder) -> Value:
    source, type_ = build.split(op.source), op.result.type
    offsets = op.offsets + (0,) * (type_.rank - len(op.offsets))
    return build.join(build.from_lanes(type_, lambda at: source.lane([*map(add, at, offsets)])))


@lowering()
def lower_insert_strided_slice(op: vector.InsertStridedSliceOp, build: RowBuilder) -> Value:
    """Only the rows that the slice touches are built anew."""
    part, whole = build.split(op.source), build.split(op.dest)
    leading, offsets = op.offsets[: -part.type.rank], op.offsets[-part.type.rank :]
    width = axes(part.type)[-1].size

    def in_whole(at: Position) -> Position:
        return *leading, *map(add, at, offsets)

    def lane(at: Position) -> Lane:
        *row, column = map(sub, at[len(leading) :], offsets)
        return part.lane([*row, column]) if 0 <= column < width else whole.lane(at)

    result: Value = op.dest
    updated = build.from_lanes(whole.type, lane)
    for at in map(in_whole, row_positions(part.type)):
        result = build.insert(updated[at], result, at)
    return result


@lowering(when=lambda op: op.v1.type.rank != 1 or op.v1.type is not op.v2.type)
def lower_shuffle(op: vector.ShuffleOp, build: RowBuilder) -> Value:
    first, second, mask = build.split(op.v1), build.split(op.v2), op.mask
    length = row_axes(first.type)[0].size

    def lane(at: Position) -> Lane:
        picked = max(mask[at[0]], 0)  # any row will do for poison
        source, index = (first, picked) if picked < length else (second, picked - length)
        return source.lane([index, *at[1:]])

    return build.join(build.from_lanes(op.result.type, lane))


def _has_fixed_row(op: Op) -> bool:
    return has_only_rows(op) and not vector_types(op)[0].scalable


@lowering(when=_has_fixed_row)
def lower_interleave(op: vector.InterleaveOp, build: RowBuilder) -> Value:
    halves = build.split(op.lhs), build.split(op.rhs)
    lanes = build.from_lanes(op.result.type, lambda at: halves[at[0] % 2].lane([at[0] // 2]))
    return build.join(lanes)


@lowering(when=_has_fixed_row)
def lower_deinterleave(op: vector.DeinterleaveOp, build: RowBuilder) -> Sequence[Value]:
    def half(start: int) -> Value:
        source = build.split(op.source)
        return build.from_lanes(op.even.type, lambda at: source.lane([2 * at[0] + start]))[()]

    return half(0), half(1)


@lowering()
def lower_from_elements(op: vector.FromElementsOp, build: RowBuilder) -> Value:
    elements = dict(zip(positions(row_axes(op.result.type)), op.elements, strict=True))
    return build.join(build.from_scalars(op.result.type, elements.__getitem__))


@lowering(when=lambda op: not op.source.type.scalable)
def lower_to_elements(op: vector.ToElementsOp, build: RowBuilder) -> Sequence[Value]:
    return [build.extract(op.source, at) for at in positions(axes(op.source.type))]


# LLVM indexes an array only with constants, so an index that is not one is compared with each.

_Positioned = vector.ExtractOp | vector.InsertOp


def _needs_plain_position(op: _Positioned, whole: VectorType) -> bool:
    position = op.static_position
    return vector.POISON in position or None in position[: max(whole.rank - 1, 0)]


def _candidates(
    op: _Positioned, whole: VectorType, build: RowBuilder
) -> Iterator[tuple[Value | None, Sequence[Index]]]:
    """Each position that the op may mean, and the condition under which it does."""
    position = mix(op.static_position, op.dynamic_position)
    unknown = [d for d, index in enumerate(position[: whole.rank - 1]) if isinstance(index, Value)]
    for guess in positions(axes(whole)[d] for d in unknown):
        candidate, condition = list(position), None
        for d, index in zip(unknown, guess, strict=True):
            candidate[d] = index
            condition = build.arith.both(condition, build.compare("eq", position[d], index))
        yield condition, candidate


def _is_plain_extract(op: vector.ExtractOp) -> bool:
    whole, part = op.source.type, op.result.type
    keeps_a_lane = isinstance(part, VectorType) and len(op.static_position) == whole.rank
    return not (keeps_a_lane or part is whole or _needs_plain_position(op, whole))


@lowering(when=lambda op: not _is_plain_extract(op))
def lower_extract(op: vector.ExtractOp, build: RowBuilder) -> Value:
    type_ = op.result.type
    if vector.POISON in op.static_position:
        return build.poison(type_)
    found = None
    for condition, position in _candidates(op, op.source.type, build):
        part = build.extract(op.source, position)
        found = build.arith.select(condition, part, found) if condition and found else part
    assert found is not None
    if isinstance(type_, VectorType) and found.type is not type_:  # one lane, as a vector
        return build.splat(found, type_)
    return found


@lowering(when=lambda op: not op.static_position or _needs_plain_position(op, op.dest.type))
def lower_insert(op: vector.InsertOp, build: RowBuilder) -> Value:
    if vector.POISON in op.static_position:
        return build.poison(op.result.type)
    result: Value = op.dest
    for condition, position in _candidates(op, op.dest.type, build):
        part = op.source
        if condition is not None:
            part = build.arith.select(condition, part, build.extract(op.dest, position))
        result = build.insert(part, result, position)
    return result


LOWERINGS = (
    unroll,
    lower_broadcast,
    lower_transpose,
    lower_shape_cast,
    lower_extract_strided_slice,
    lower_insert_strided_slice,
    lower_shuffle,
    lower_interleave,
    lower_deinterleave,
    lower_from_elements,
    lower_to_elements,
    lower_extract,
    lower_insert,
)
