"""What each op does to the shape of a constant, and to the order of its elements."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from conversion import (
    AffineConstant,
    ArrayAttr,
    ConstantLike,
    ElementsRelayout,
    FloatAttr,
    IntegerAttr,
    Op,
    Shape,
    TensorType,
    Value,
    compatible_shapes,
    constant_int,
    element_of,
)
from dialects.common.windows import mix
from dialects.linalg.folding import RESHAPES, only_moves_elements
from dialects.linalg.ops import PackOp, UnPackOp
from dialects.linalg.structured import StructuredOp
from dialects.tensor import ops as tensor

_SMALL = 4096
"""A splat is broadcast, or written out beside its padding, up to this many elements. A larger
result would take more room as a global, for as long as the program runs, than its buffer did."""
_MOST_GROWTH = 16
"""Padding may multiply the size of a constant that is not small by at most this."""

Sizes = Sequence[int | None]


class Contents(NamedTuple):
    """The elements of a tensor that derives from a constant. Its type may not state the shape."""

    relayout: ElementsRelayout
    shape: tuple[int, ...]


def contents_after(op: Op, source: Contents) -> Contents | None:
    """The contents of the op's result, if it only rearranges `source`, its first operand."""
    if isinstance(op, RESHAPES):
        result = _reshaped(op, source)
    elif isinstance(op, PackOp):
        result = _packed(op, source)
    elif isinstance(op, UnPackOp):
        result = _unpacked(op, source)
    elif isinstance(op, StructuredOp) and only_moves_elements(op):
        result = _permuted(op, source)
    else:
        return None
    type_, element = op.results[0].type, source.relayout.elements.type.element
    if result is None or element_of(type_) is not element or getattr(type_, "encoding", None):
        return None
    is_as_stated = compatible_shapes(type_, TensorType(result.shape, element))
    return result if is_as_stated and 0 < prod(result.shape) <= _size_limit(result) else None


def _size_limit(contents: Contents) -> int:
    relayout = contents.relayout
    if relayout.is_of_splat and not relayout.is_splat:
        return _SMALL
    return max(_SMALL, _MOST_GROWTH * (relayout.elements.type.count or 0))


def _static(sizes: Sizes) -> tuple[int, ...] | None:
    known = tuple(size for size in sizes if size is not None and size > 0)
    return known if len(known) == len(sizes) else None


def _constants(static: Shape, dynamic: Sequence[Value]) -> Sizes:
    """A mixed list, with None for each value that is no constant."""
    return [size if isinstance(size, int) else constant_int(size) for size in mix(static, dynamic)]


def _sizes_of(dest: Value) -> Sizes:
    assert isinstance(dest.type, TensorType)
    if isinstance(dest.owner, tensor.EmptyOp):
        return _constants(dest.type.shape, dest.owner.dynamic_sizes)
    return dest.type.shape


def _reshaped(op: Op, source: Contents) -> Contents | None:
    sizes: Sizes = source.shape
    if isinstance(op, tensor.CollapseShapeOp):
        sizes = [prod(source.shape[d] for d in group) for group in op.reassociation]
    elif isinstance(op, tensor.ExpandShapeOp):
        sizes = list(op.result.type.shape)
        if op.output_shape:
            sizes = list(_constants(op.static_output_shape, op.output_shape))
        for whole, group in zip(source.shape, op.reassociation, strict=False):
            if len(unknown := [d for d in group if sizes[d] is None]) == 1:
                sizes[unknown[0]] = whole // prod(sizes[d] or 1 for d in group)
    elif isinstance(op, tensor.ReshapeOp):
        sizes = op.result.type.shape if isinstance(op.result.type, TensorType) else [None]
    shape = _static(sizes)
    if shape is None or prod(shape) != prod(source.shape):
        return None
    return Contents(source.relayout, shape)


def _permuted(op: StructuredOp, source: Contents) -> Contents | None:
    read, written = op.maps()
    dimension_of: dict[int | None, int] = {}
    for dimension, (index, loop) in enumerate(zip(read.results, read.positions, strict=True)):
        if index is not AffineConstant(0) or source.shape[dimension] != 1:
            if loop is None or loop in dimension_of:
                return None
            dimension_of[loop] = dimension
    if op.input_count != 1 or not written.is_permutation:
        return None
    loops = zip(written.positions, _sizes_of(op.outs[0]), strict=True)
    shape = _static([source.shape[dimension_of[n]] if n in dimension_of else s for n, s in loops])
    if shape is None:
        return None
    if prod(shape) > prod(source.shape):
        is_small_splat = source.relayout.is_splat and prod(shape) <= _SMALL
        return Contents(source.relayout, shape) if is_small_splat else None
    order = [dimension_of[loop] for loop in written.positions if loop in dimension_of]
    return Contents(source.relayout.transposed(source.shape, order), shape)


class _Tiling(NamedTuple):
    """A pack, as a padding, a split of each tiled dimension in two, and a transpose."""

    padded: tuple[int, ...]
    split: tuple[int, ...]
    order: tuple[int, ...]

    @property
    def packed(self) -> tuple[int, ...]:
        return tuple(self.split[dimension] for dimension in self.order)


def _tiling(op: PackOp | UnPackOp, plain: Sequence[int]) -> _Tiling | None:
    sizes = _static(_constants(op.static_inner_tiles, op.inner_tiles))
    if sizes is None:
        return None
    tile_of = dict(zip(op.inner_dims_pos, sizes, strict=True))
    tiles = [tile_of.get(dimension, 1) for dimension in range(len(plain))]
    pairs = [(-(-size // tile), tile) for size, tile in zip(plain, tiles, strict=True)]
    outer = [2 * dimension for dimension in op.outer_dims_perm or range(len(plain))]
    inner = [2 * dimension + 1 for dimension in op.inner_dims_pos]
    split = tuple(size for pair in pairs for size in pair)
    return _Tiling(tuple(map(prod, pairs)), split, (*outer, *inner))


def _packed(op: PackOp, source: Contents) -> Contents | None:
    tiling = _tiling(op, source.shape)
    if tiling is None:
        return None
    padding = _number(op.padding_value)
    if tiling.padded != source.shape and not padding:
        return None
    padded = source.relayout.resized(source.shape, tiling.padded, padding)
    return Contents(padded.transposed(tiling.split, tiling.order), tiling.packed)


def _unpacked(op: UnPackOp, source: Contents) -> Contents | None:
    shape = _static(_sizes_of(op.dest))
    tiling = None if shape is None else _tiling(op, shape)
    if shape is None or tiling is None or tiling.packed != source.shape:
        return None
    inverse = sorted(range(len(tiling.order)), key=tiling.order.__getitem__)
    padded = source.relayout.transposed(source.shape, inverse)
    return Contents(padded.resized(tiling.padded, shape), shape)


def _number(value: Value | None) -> tuple[IntegerAttr | FloatAttr, ...]:
    """The number that a scalar is, or the two parts of a complex one; nothing if it is unknown."""
    if value is None or not isinstance(value.owner, ConstantLike):
        return ()
    attribute = value.owner.attributes.get("value")
    parts = attribute.elements if isinstance(attribute, ArrayAttr) else [attribute]
    return tuple(part for part in parts if isinstance(part, IntegerAttr | FloatAttr))
