"""Running the ops that make, rearrange and print vectors."""

from collections.abc import Sequence

import numpy as np

from conversion import element_of, width_of
from conversion.interpret import (
    PUNCTUATION_TEXT,
    Data,
    ElementKey,
    Interpreter,
    cast_elements,
    check_window,
    dtype_of,
    meaning,
    same_meaning,
    vector_text,
)
from dialects.tensor import ops as tensor
from dialects.vector import lanes, ops

same_meaning(lanes.FromElementsOp, tensor.FromElementsOp)


@meaning(ops.PrintOp)
def _print(op: ops.PrintOp, run: Interpreter) -> None:
    if op.text is not None:
        run.write(op.text)
        return
    if (source := op.source) is not None:
        run.write(vector_text(run.data(source).defined("is printed"), source.type))
    run.write(PUNCTUATION_TEXT.get(op.punctuation, ""))


@meaning(lanes.VectorScaleOp, lanewise=True)
def _vscale(op: lanes.VectorScaleOp, run: Interpreter) -> int:
    return 1


@meaning(lanes.StepOp)
def _step(op: lanes.StepOp, run: Interpreter) -> Data:
    return Data.of(np.arange(op.result.type.count or 0), op.result.type)


@meaning(lanes.ToElementsOp)
def _to_elements(op: lanes.ToElementsOp, run: Interpreter) -> list[Data]:
    flat = run.data(op.source).moved(np.ravel)
    return [flat.read((lane,)) for lane in range(len(op.results))]


@meaning(lanes.BroadcastOp)
def _broadcast(op: lanes.BroadcastOp, run: Interpreter) -> Data:
    return run.data(op.source).broadcast(run.sizes(op.result.type.shape))


@meaning(lanes.ShapeCastOp)
def _shape_cast(op: lanes.ShapeCastOp, run: Interpreter) -> Data:
    return run.data(op.source).reshaped(run.sizes(op.result.type.shape))


@meaning(lanes.TransposeOp)
def _transpose(op: lanes.TransposeOp, run: Interpreter) -> Data:
    return run.data(op.source).transposed(op.permutation)


@meaning(lanes.BitCastOp)
def _bitcast(op: lanes.BitCastOp, run: Interpreter) -> Data:
    """Goes bit by bit, since NumPy pads narrow elements to whole bytes."""
    source, old, new = run.data(op.source), op.source.type.element, op.result.type.element
    have, want, dtype = width_of(old), width_of(new), dtype_of(new)
    octets = np.ravel(source.values).copy().view(np.uint8).reshape(source.values.size, -1)
    bits = np.unpackbits(octets, axis=1, count=have, bitorder="little").reshape(-1, want)
    padded = np.pad(bits, [(0, 0), (0, 8 * dtype.itemsize - want)])
    values = np.packbits(padded, axis=1, bitorder="little").view(dtype).ravel()
    undefined = np.repeat(source.mask(), have).reshape(-1, want).max(axis=1)
    return Data(cast_elements(values, new), undefined).reshaped(run.sizes(op.result.type.shape))


def _position(
    op: lanes.ExtractOp | lanes.InsertOp, whole: Data, run: Interpreter
) -> ElementKey | None:
    """The key of the op's position, or None if that makes its result poison."""
    position = run.sizes(op.static_position, op.dynamic_position)
    is_inside = all(0 <= i < size for i, size in zip(position, whole.shape, strict=False))
    return position if is_inside else None


@meaning(lanes.ExtractOp)
def _extract(op: lanes.ExtractOp, run: Interpreter) -> Data:
    source, type_ = run.data(op.source), op.result.type
    shape = dtype_of(type_).shape
    if (key := _position(op, source, run)) is None:
        return Data.unwritten(shape, element_of(type_))
    return source.read(key).reshaped(shape)


@meaning(lanes.InsertOp)
def _insert(op: lanes.InsertOp, run: Interpreter) -> Data:
    dest = run.data(op.dest)
    if (key := _position(op, dest, run)) is None:
        return Data.unwritten(dest.shape, op.dest.type.element)
    return dest.updated(key, run.data(op.source).reshaped(dest.shape[len(key) :]))


def _box(whole: Data, offsets: Sequence[int], sizes: Sequence[int]) -> ElementKey:
    """The key of a box that is cut from the leading dimensions."""
    return check_window(whole.shape[: len(sizes)], offsets, sizes, [1] * len(sizes))


@meaning(lanes.ExtractStridedSliceOp)
def _extract_strided_slice(op: lanes.ExtractStridedSliceOp, run: Interpreter) -> Data:
    source = run.data(op.source)
    return source.read(_box(source, op.offsets, op.sizes))


@meaning(lanes.ScalableExtractOp)
def _scalable_extract(op: lanes.ScalableExtractOp, run: Interpreter) -> Data:
    source = run.data(op.source)
    return source.read(_box(source, [op.pos], run.sizes(op.result.type.shape)))


@meaning(lanes.InsertStridedSliceOp, lanes.ScalableInsertOp)
def _insert_slice(
    op: lanes.InsertStridedSliceOp | lanes.ScalableInsertOp, run: Interpreter
) -> Data:
    source, dest = run.data(op.source), run.data(op.dest)
    offsets = (op.pos,) if isinstance(op, lanes.ScalableInsertOp) else op.offsets
    sizes = (1,) * (len(dest.shape) - len(source.shape)) + source.shape
    return dest.updated(_box(dest, offsets, sizes), source)


@meaning(lanes.ShuffleOp)
def _shuffle(op: lanes.ShuffleOp, run: Interpreter) -> Data:
    """A row of poison comes last, where the position -1 finds it."""
    parts = [run.data(value).moved(np.atleast_1d) for value in op.operands]
    parts.append(Data.unwritten((1, *parts[0].shape[1:]), op.result.type.element))
    return Data.joined(np.concatenate, parts).read((np.array(op.mask),))


@meaning(lanes.InterleaveOp)
def _interleave(op: lanes.InterleaveOp, run: Interpreter) -> Data:
    pairs = Data.joined(lambda both: np.stack(both, -1), [run.data(op.lhs), run.data(op.rhs)])
    return pairs.reshaped(run.sizes(op.result.type.shape))


@meaning(lanes.DeinterleaveOp)
def _deinterleave(op: lanes.DeinterleaveOp, run: Interpreter) -> list[Data]:
    return [run.data(op.source).read((..., slice(first, None, 2))) for first in (0, 1)]
