"""Reshapes of buffers, for the releases whose verifiers computed other layouts for them."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from math import prod

from conversion import (
    AffineMap,
    AffineSymbol,
    MemRefType,
    Shape,
    Size,
    StridedLayout,
    Value,
    multiply_sizes,
    product_of_sizes,
)
from conversion.releases import Editor, Spellings
from dialects.arith.ops import MulIOp
from dialects.arith.releases import as_values
from dialects.common.reshapes import Reassociation
from dialects.common.windows import Index, Window, mix
from dialects.memref import ops as memref
from dialects.memref.releases.reshapes import size_of
from dialects.memref.releases.views import cast, retype
from dialects.memref.view_types import collapsed_type, is_safe_cast

SPELLINGS = Spellings()

_Reshape = memref.CollapseShapeOp | memref.ExpandShapeOp


def _sizes(buffer: Value[MemRefType], editor: Editor) -> list[Index]:
    shape = enumerate(buffer.type.shape)
    return [size_of(buffer, d, editor) if size is None else size for d, size in shape]


def _without_ones(buffer: MemRefType, group: Sequence[int]) -> Sequence[int]:
    """The group's dimensions whose size is not 1, or else its first."""
    return [d for d in group if buffer.shape[d] != 1] or group[:1]


def _is_contiguous(buffer: MemRefType, strides: Shape, group: Sequence[int]) -> bool:
    """Whether no known stride shows a gap in the group, counting dimensions of size 1 too."""
    wanted = strides[_without_ones(buffer, group)[-1]]
    for outer, inner in reversed(list(pairwise(group))):
        wanted = multiply_sizes(wanted, buffer.shape[inner])
        if None not in (wanted, strides[outer]) and wanted != strides[outer]:
            return False
    return True


@SPELLINGS.writing(memref.CollapseShapeOp, 21, 15)
def _drop_unit_dimensions(op: memref.CollapseShapeOp, editor: Editor) -> None:
    """A gap after a dimension of size 1 counted as a gap. A subview drops such dimensions first."""
    source, strided = op.source.type, op.source.type.strided
    if not strided or all(_is_contiguous(source, strided.strides, g) for g in op.reassociation):
        return
    kept = [_without_ones(source, group) for group in op.reassociation]
    dimensions = [d for group in kept for d in group]
    layout = strided.replace(strides=tuple(strided.strides[d] for d in dimensions))
    reduced = source.replace(shape=tuple(source.shape[d] for d in dimensions), layout=layout)
    groups = tuple(tuple(map(dimensions.index, group)) for group in kept)
    collapsed = collapsed_type(reduced, groups, op.result.type.shape, strict=False)
    if collapsed is None or reduced.rank == source.rank:
        raise editor.cannot(op, "it merges dimensions that have gaps between them")
    whole = Window.box([0] * source.rank, _sizes(op.source, editor))
    view = editor.insert(memref.SubViewOp.of([op.source], whole, reduced)).result
    view = editor.insert(memref.CollapseShapeOp(view, groups, collapsed)).result
    editor.replace(op, [cast(view, op.result.type, editor)])


def _collapsed_until_14(wide: MemRefType, groups: Reassociation, release: int) -> MemRefType | None:
    """The one narrow type that 13 and 14 accepted beside `wide`, where that is known.

    Any dynamic size or stride in a group made its size and its stride dynamic.
    """
    if wide.strided is None:
        return None
    sizes: list[Size] = []
    strides: list[Size] = []
    for group in groups:
        shape, steps = [wide.shape[d] for d in group], [wide.strided.strides[d] for d in group]
        size, stride = product_of_sizes(shape), steps[-1]
        dense = [multiply_sizes(*pair) for pair in zip(steps[1:], shape[1:], strict=True)]
        if len(group) > 1 and (None in dense or dense != steps[:-1]):
            size = stride = None
        elif len(group) > 1 and size is None:
            if release == 13 and product_of_sizes(shape[1:]) != 1:
                return None  # it multiplied by the -1 that stood for a dynamic size
            stride = stride if release == 13 else None
        sizes.append(size)
        strides.append(stride)
    narrow = wide.replace(shape=tuple(sizes), layout=None)
    layout = StridedLayout(tuple(strides), wide.strided.offset)
    if wide.layout is None:
        return narrow
    for buffer, strided in (wide, wide.strided), (narrow, layout):
        if strided is StridedLayout.contiguous(buffer.shape):
            # With dynamic strides, whether it passed for no layout was up to the simplifier.
            return None if None in strided.strides else narrow
    return narrow.with_layout(_simplified(layout))


def _simplified(layout: StridedLayout) -> AffineMap:
    """The map as MLIR simplified it: with known strides, the offset comes last."""
    if layout.offset is not None or None in layout.strides:
        return layout.to_map()
    address = StridedLayout(layout.strides).to_map().results[0] + AffineSymbol(0)
    return AffineMap(len(layout.strides), 1, (address,))


def _as_written(buffer: MemRefType) -> MemRefType:
    """The type as a release without strided layouts reads it."""
    layout = buffer.layout.to_map() if isinstance(buffer.layout, StridedLayout) else buffer.layout
    return buffer.with_layout(None if layout is AffineMap.identity(buffer.rank) else layout)


def _product(factors: Sequence[Index], editor: Editor) -> Index:
    known = prod(factor for factor in factors if isinstance(factor, int))
    unknown: list[Index] = [factor for factor in factors if not isinstance(factor, int)]
    if not unknown:
        return known
    values: Sequence[Value] = as_values(unknown + [known] * (known != 1), editor)
    return reduce(lambda lhs, rhs: editor.insert(MulIOp(lhs, rhs)).result, values)


def _reinterpret(op: _Reshape, editor: Editor) -> None:
    """Replaces a reshape with a `reinterpret_cast`, if its result's layout says enough for one."""
    result, layout = op.result.type, op.result.type.strided
    if layout is None or (result.layout is not None and None in (layout.offset, *layout.strides)):
        return
    if isinstance(op, memref.ExpandShapeOp):
        sizes = list(mix(op.static_output_shape, op.output_shape))
    else:
        wide = _sizes(op.source, editor)
        sizes = [_product([wide[d] for d in group], editor) for group in op.reassociation]
    strides = [
        _product(sizes[d + 1 :], editor) if stride is None else stride
        for d, stride in enumerate(layout.strides)
    ]
    window = Window((layout.offset or 0,), tuple(sizes), tuple(strides))
    view = editor.insert(memref.ReinterpretCastOp.of([op.source], window, result))
    editor.replace(op, view.results)


SPELLINGS.fallback(memref.ExpandShapeOp)(_reinterpret)


def _fit_older_layout(op: _Reshape, editor: Editor) -> None:
    """Avoids the reshape if the release would reject it, or else casts its narrow side."""
    is_collapse = isinstance(op, memref.CollapseShapeOp)
    wide, narrow = (op.source, op.result) if is_collapse else (op.result, op.source)
    has_maps = isinstance(wide.type.layout, AffineMap) and _as_written(narrow.type) is narrow.type
    if has_maps and editor.file.read_as == editor.release:
        return  # no pass makes such types, so they are as the release wrote them
    wanted = _collapsed_until_14(wide.type, op.reassociation, editor.release)
    if wanted is _as_written(narrow.type) or not op.reassociation:
        return
    _reinterpret(op, editor)
    if op.parent is None:
        return
    if wanted is None or wanted.shape != narrow.type.shape or not is_safe_cast(narrow.type, wanted):
        raise editor.cannot(op, f"it could not reshape {op.source.type} into {op.result.type} then")
    if is_collapse:
        retype(op, wanted, editor)
    else:
        op.assign_operands((cast(op.source, wanted, editor), *op.operands[1:]))


SPELLINGS.writing(memref.CollapseShapeOp, 14, 13)(_fit_older_layout)
SPELLINGS.writing(memref.ExpandShapeOp, 14, 13)(_fit_older_layout)
