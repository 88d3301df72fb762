"""A transpose or a broadcast of a buffer that nothing writes becomes a view of it."""

from conversion import (
    AffineConstant,
    AffineMap,
    MemRefType,
    Op,
    Rewriter,
    StridedLayout,
    Value,
    ViewLike,
    expect,
)
from dialects.bufferization.optimize.accesses import Accesses
from dialects.bufferization.optimize.relayout import apply_relayout, plan_relayout
from dialects.bufferization.usage import base_of, is_allocation
from dialects.common.windows import Window, mix
from dialects.linalg.ops import BroadcastOp, GenericOp, TransposeOp
from dialects.linalg.structured import StructuredOp
from dialects.memref import ops
from dialects.memref.view_types import permuted_type

Axes = list[int | None]
"""For each dimension of the result, that of the source, or None where the source is repeated."""


def make_views(accesses: Accesses, may_repeat: bool) -> None:
    """`may_repeat` says whether the output can have strides of 0."""
    rewriter = Rewriter()
    for op in accesses.timeline.start:
        if (
            isinstance(op, TransposeOp | BroadcastOp | GenericOp)
            and (axes := _axes(op)) is not None
        ):
            source, target = (expect(value, MemRefType) for value in op.operands)
            if (may_repeat or None not in axes) and _is_only_read(op, source, target, accesses):
                _replace(op, source, target, axes, accesses, rewriter)


def _axes(op: StructuredOp) -> Axes | None:
    """How `op` rearranges a buffer, if that is all that it does."""
    if op.regions:
        body = op.regions[0].blocks[0]
        if body.first is not body.last or body.terminator.operands != body.arguments[:1]:
            return None
    if len(op.operands) != 2 or op.input_count != 1:
        return None
    source, target = (value.type for value in op.operands)
    if not isinstance(source, MemRefType) or not isinstance(target, MemRefType):
        return None
    read, written = op.maps()
    pairs = zip(read.results, read.positions, strict=True)
    loops = [loop for result, loop in pairs if result is not AffineConstant(0)]
    is_alike = source.element is target.element and source.memory_space is target.memory_space
    if not written.is_permutation or None in loops or len(set(loops)) != len(loops) or not is_alike:
        return None
    axes = [read.positions.index(loop) if loop in loops else None for loop in written.positions]
    is_same_size = (
        d is None or source.shape[d] == size for d, size in zip(axes, target.shape, strict=True)
    )
    return axes if source.strided and all(is_same_size) else None


def _is_only_read(op: Op, source: Value, target: Value, accesses: Accesses) -> bool:
    """Whether `op` alone writes the target, and the source stays as it is while that is used."""
    alloc, base = target.owner, base_of(source)
    if not isinstance(alloc, ops.AllocOp) or alloc.parent is not op.parent or base is target:
        return False
    usage = accesses.of(target)
    if usage.escapes or usage.frees or usage.writes != [op] or usage.users[0] is not op:
        return False
    if accesses.memory.is_constant(base):
        return True
    if is_allocation(base) and _is_part(source):
        return False  # it would keep the larger buffer alive
    return not accesses.between(accesses.changes_of(base), *accesses.span(alloc))


def _is_part(view: Value) -> bool:
    while isinstance(view.owner, ViewLike) and not isinstance(view.owner, ops.SubViewOp):
        view = view.owner.operands[0]
    return isinstance(view.owner, ops.SubViewOp)


def _replace(
    op: Op,
    source: Value[MemRefType],
    target: Value[MemRefType],
    axes: Axes,
    accesses: Accesses,
    rewriter: Rewriter,
) -> None:
    alloc, layout = target.owner, source.type.strided
    assert isinstance(alloc, ops.AllocOp) and layout is not None
    order = [axis for axis in axes if axis is not None]
    is_permutation = len(order) == len(axes) == source.type.rank
    strides = tuple(0 if axis is None else layout.strides[axis] for axis in axes)
    if order == list(range(source.type.rank)) and is_permutation:
        type_ = source.type
    elif is_permutation:
        type_ = permuted_type(source.type, order)
    else:
        type_ = target.type.with_layout(StridedLayout(strides, layout.offset))
    relayout = plan_relayout(target, type_)
    if relayout is None or any(
        not isinstance(view.owner, Op) or _precedes(view.owner, op)
        for view in accesses.of(target).views[1:]
    ):
        return
    usage, view = accesses.of(target), source
    rewriter.at(op)
    if not is_permutation:
        view = _repeated(source, axes, alloc, type_, rewriter)
    elif type_ is not source.type:
        permutation = AffineMap.projection(len(order), order)
        view = rewriter.insert(ops.TransposeOp(source, permutation, type_)).result
    rewriter.erase_op(op)
    apply_relayout(relayout, view, rewriter)
    rewriter.erase_op(alloc)
    usage.writes = []
    if is_allocation(base := base_of(source)):
        accesses.merge(base, usage)


def _precedes(view: Op, op: Op) -> bool:
    around = view.ancestor_in(op.block)
    return around is not None and around.is_before(op)


def _repeated(
    source: Value[MemRefType], axes: Axes, alloc: ops.AllocOp, type_: MemRefType, rewriter: Rewriter
) -> Value[MemRefType]:
    layout = source.type.strided
    assert layout is not None
    known = [layout.offset, *layout.strides]
    numbers: list[int | Value] = [number or 0 for number in known]
    if None in known:
        offset, *rest = rewriter.insert(ops.ExtractStridedMetadataOp.of(source)).layout
        found = [offset, *rest[source.type.rank :]]
        numbers = [
            value if number is None else number for number, value in zip(known, found, strict=True)
        ]
    strides = tuple(0 if axis is None else numbers[1 + axis] for axis in axes)
    window = Window((numbers[0],), mix(type_.shape, alloc.dynamic_sizes), strides)
    return rewriter.insert(ops.ReinterpretCastOp.of([source], window, type_)).result
