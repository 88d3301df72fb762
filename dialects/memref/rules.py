"""The longer rules of the memref ops' verifiers."""

from __future__ import annotations

from collections.abc import Sized
from typing import TYPE_CHECKING

from conversion import (
    FIRST_RELEASE_WITH_STRIDED,
    I8,
    UNIT,
    AffineMap,
    AnyMemRef,
    ElementsAttr,
    MemRefType,
    Op,
    Shape,
    StridedLayout,
    check_visibility,
    compatible_shapes,
    predates,
)
from dialects.common.checks import (
    check_alignment,
    check_dynamic,
    check_same_element,
    check_type,
)
from dialects.common.reshapes import check_groups, check_output_shape, check_reshape
from dialects.memref.view_types import (
    IDENTITIES,
    collapsed_type,
    expanded_type,
    permuted_type,
    subview_type,
)

if TYPE_CHECKING:
    from dialects.memref import ops

_FIRST_RELEASE_WITH_EXACT_SUBVIEWS = 18


def _check_same_space(op: Op, a: AnyMemRef, b: AnyMemRef) -> None:
    if a.memory_space is not b.memory_space:
        raise op.error(f"needs the same memory space in {a} and {b}")


def _check_contiguous(op: Op, *buffers: AnyMemRef) -> None:
    for buffer in buffers:
        if isinstance(buffer, MemRefType) and buffer.layout not in IDENTITIES:
            raise op.error(f"needs buffers without a layout, but has {buffer}")


def _numbers(layout: StridedLayout) -> Shape:
    return layout.offset, *layout.strides


def check_allocation(op: Op, buffer: MemRefType, sizes: Sized, symbols: Sized) -> None:
    """Checks that the operands give all that the type leaves open."""
    check_dynamic(op, "sizes", buffer.shape, sizes)
    if isinstance(buffer.layout, StridedLayout):
        check_dynamic(op, "layout", _numbers(buffer.layout), symbols)
    else:
        wanted = buffer.layout.symbols if isinstance(buffer.layout, AffineMap) else 0
        check_dynamic(op, "layout", (None,) * wanted, symbols)
    op.require(getattr(op.attributes.get("alignment"), "value", 0) >= 0, "has a negative alignment")


def check_realloc(op: ops.ReallocOp) -> None:
    """Checks that only the size changes."""
    source, result = op.source.type, op.result.type
    op.require(source.rank == result.rank == 1, "needs buffers of one dimension")
    check_alignment(op, op.alignment)
    _check_contiguous(op, source, result)
    _check_same_space(op, source, result)
    check_same_element(op, source, result)
    check_dynamic(op, "size", result.shape, op.operands[1:])


def check_cast(op: ops.CastOp) -> None:
    """Checks that some buffer has both types."""
    source, result = op.source.type, op.result.type
    check_same_element(op, source, result)
    _check_same_space(op, source, result)
    ranked = [type_ for type_ in (source, result) if isinstance(type_, MemRefType)]
    fits = bool(ranked) and compatible_shapes(source, result)
    if fits and len(ranked) == 2 and ranked[0].layout is not ranked[1].layout:
        fits = may_have_same_layout(ranked[0], ranked[1])
    if not fits:
        raise op.error(f"cannot cast {source} to {result}")


def may_have_same_layout(a: MemRefType, b: MemRefType) -> bool:
    """Whether the strides and offsets agree, as far as they are known."""
    if a.strided is None or b.strided is None:
        return False
    pairs = zip(_numbers(a.strided), _numbers(b.strided), strict=True)
    return all(x == y or None in (x, y) for x, y in pairs)


def check_memory_space_cast(op: ops.MemorySpaceCastOp) -> None:
    """Checks that only the memory space changes."""
    source, result = op.source.type, op.result.type
    check_type(op, "the result", result, source.replace(memory_space=result.memory_space))


def check_subview(op: ops.SubViewOp) -> None:
    """Checks the window, and the layout that follows from it."""
    source, result = op.source.type, op.result.type
    op.check_window(source, result)
    _check_same_space(op, source, result)
    op.require(source.strided, "needs a strided buffer")
    offsets, sizes, strides = op.static_window
    full = subview_type(source, offsets, sizes, strides, sizes)
    if not _is_reduced(result, full) and not predates(op, _FIRST_RELEASE_WITH_EXACT_SUBVIEWS):
        wanted = subview_type(source, offsets, sizes, strides, result.shape)
        raise op.error(f"expects the result to be {wanted}, but it is {result}")


def _is_reduced(view: MemRefType, full: MemRefType) -> bool:
    """Whether `view` is `full` without some of its dimensions of size 1."""
    if view.strided is None or full.strided is None or view.strided.offset != full.strided.offset:
        return False
    left = list(zip(view.shape, view.strided.strides, strict=True))
    for dimension in zip(full.shape, full.strided.strides, strict=True):
        if left[:1] == [dimension]:
            del left[0]
    return not left


def check_reinterpret_cast(op: ops.ReinterpretCastOp) -> None:
    """Checks that the lists agree with what the result's type knows."""
    source, result = op.source.type, op.result.type
    op.check_lists(1, result.rank)
    check_same_element(op, source, result)
    _check_same_space(op, source, result)
    offsets, sizes, strides = op.static_window
    if result.strided is None:
        raise op.error("must return a strided buffer")
    known = *_numbers(result.strided), *result.shape
    pairs = zip(known, (*offsets, *strides, *sizes), strict=True)
    if not all(number in (None, listed) for number, listed in pairs):
        raise op.error(f"lists an offset, sizes or strides other than those of {result}")


def _check_view_type(op: Op, given: MemRefType, wanted: MemRefType) -> None:
    """Until strided layouts came, releases differed in the maps that they wanted."""
    if given is not wanted and predates(op, FIRST_RELEASE_WITH_STRIDED):
        wanted = wanted.with_layout(given.layout)
    check_type(op, "the result", given, wanted)


def check_collapse(op: ops.CollapseShapeOp) -> None:
    """Checks the groups, and the layout that follows from them."""
    source, result = op.source.type, op.result.type
    check_groups(op, op.reassociation, result, source)
    wanted = collapsed_type(source, op.reassociation, result.shape, strict=False)
    if wanted is not None and source.strided is not None:
        _check_view_type(op, result, wanted)
    elif not predates(op, FIRST_RELEASE_WITH_STRIDED):
        raise op.error(f"cannot merge dimensions of {source} that have gaps between them")


def check_expand(op: ops.ExpandShapeOp) -> None:
    """Checks the groups, and the layout that follows from them."""
    source, result = op.source.type, op.result.type
    check_groups(op, op.reassociation, source, result)
    check_output_shape(op, op.static_output_shape, op.output_shape, result)
    op.require(source.strided, "needs a strided buffer")
    _check_view_type(op, result, expanded_type(source, op.reassociation, result.shape))


def check_contiguous_reshape(op: ops.ReshapeOp) -> None:
    """Checks the shape, and that neither buffer has a layout."""
    check_reshape(op, op.source.type, op.shape.type, op.result.type)
    _check_contiguous(op, op.source.type, op.result.type)


def check_transpose(op: ops.TransposeOp) -> None:
    """Checks the permutation, and the layout that follows from it."""
    source, result, order = op.source.type, op.result.type, op.permutation
    op.require(order.is_permutation and order.dims == source.rank, "needs a permutation map")
    op.require(source.strided, "needs a strided buffer")
    wanted = permuted_type(source, [d or 0 for d in order.positions])
    # MLIR takes static strides for no layout at all, but not those of a single dimension.
    may_lack_layout = result.rank != 1 and None not in result.shape[1:]
    if result.with_layout(result.strided) is not wanted or not (result.layout or may_lack_layout):
        _check_view_type(op, result, wanted)


def check_view(op: ops.ViewOp) -> None:
    """Checks that bytes are viewed, and that the operands give the sizes."""
    source, result = op.source.type, op.result.type
    op.require(source.rank == 1 and source.element is I8, "needs one dimension of i8 to view")
    _check_contiguous(op, source, result)
    _check_same_space(op, source, result)
    check_dynamic(op, "sizes", result.shape, op.sizes)


def check_global(op: ops.GlobalOp) -> None:
    """Checks the type, and the initial value against it."""
    check_visibility(op, op.sym_visibility)
    check_alignment(op, op.alignment)
    op.require(op.type.count is not None, "needs a static shape")
    if (contents := op.initial_value) not in (None, UNIT):
        held = isinstance(contents, ElementsAttr) and (contents.type.shape, contents.type.element)
        if held != (op.type.shape, op.type.element):
            raise op.error(f"expects an initial value of type {op.type.tensor_type()}")
