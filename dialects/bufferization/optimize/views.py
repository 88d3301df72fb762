"""A transpose or a broadcast of a buffer that nothing writes becomes a view of it.

Preconditions, for an op that rearranges the buffer S into the buffer T:

1. T is a local allocation in the op's block. The op is its first user and its only writer.
2. Nothing writes or frees the memory of S while T is in use. If S has itself become a view, the
   same holds for the buffer that it views.
3. S is not a subview of an allocation, all of which the view would keep alive.
4. All users of T accept the view's layout (see `relayout`), and none comes before the op.

The readers of such a view may lose their unit stride, which the transpose was often there to give
them. So without `prefer=memory`, an op that reorders elements stays if they are read repeatedly.
"""

from collections.abc import Sequence

from conversion import (
    AffineConstant,
    AffineMap,
    MemRefType,
    Op,
    Rewriter,
    Size,
    StridedLayout,
    Value,
    ViewLike,
    expect,
)
from conversion.analysis import BufferUses, is_allocation, is_buffer
from dialects.bufferization.optimize.allocations import has_plain_layout, may_be_thread_shared
from dialects.bufferization.optimize.relayout import apply_relayout, plan_relayout
from dialects.common.windows import Window, mix
from dialects.linalg.ops import BroadcastOp, GenericOp, TransposeOp
from dialects.linalg.structured import StructuredOp, yields_first_input
from dialects.memref import ops
from dialects.memref.view_types import is_gapless, permuted_type

_LONGEST_CHAIN = 8
"""How many rearrangements in a row may become views."""

_LONGEST_STRIDED_BODY = 4

Axes = list[int | None]
"""For each dimension of the result, that of the source, or None where the source is repeated."""


def make_views(uses: BufferUses, may_repeat: bool, may_cost_time: bool) -> None:
    """`may_repeat` says whether the output can have strides of 0."""
    viewed: dict[Value, list[Value]] = {}
    reordered: set[Value] = set()  # the new views that may be read only once
    chosen: list[tuple[StructuredOp, Axes]] = []
    for op in uses.order.ops.find(TransposeOp, BroadcastOp, GenericOp):
        if (axes := _axes(op)) is not None:
            source, target = op.operands
            base = uses.base(source)
            # Precondition 4 may keep a source from becoming a view, so both are checked.
            bases = [base, *viewed.get(base, ())]
            keeps_rows = base not in reordered and _keeps_rows(op, axes)
            kept = [axis for axis in _non_unit_axes(op, axes) if axis is not None]
            keeps_order = keeps_rows and kept == sorted(kept)
            is_profitable = may_cost_time or keeps_order or _is_read_once(op, keeps_rows, uses)
            if (
                (may_repeat or None not in axes)
                and is_profitable
                and _is_only_read(op, bases, uses)
            ):
                viewed[target] = bases
                reordered.update(() if keeps_order else [target])
                chosen.append((op, axes))
    rewriter = Rewriter()
    for op, axes in chosen:
        _replace(op, axes, rewriter)


def _axes(op: StructuredOp) -> Axes | None:
    """How `op` rearranges a buffer, if that is all that it does."""
    if len(op.operands) != 2 or op.input_count != 1 or not yields_first_input(op):
        return None
    source, target = (value.type for value in op.operands)
    if not isinstance(source, MemRefType) or not isinstance(target, MemRefType):
        return None
    read, written = op.maps()
    pairs = zip(read.results, read.positions, strict=True)
    loops = [loop for result, loop in pairs if result is not AffineConstant(0)]
    is_compatible = source.element is target.element and source.memory_space is target.memory_space
    if (
        not written.is_permutation
        or None in loops
        or len(set(loops)) != len(loops)
        or not is_compatible
    ):
        return None
    axes = [read.positions.index(loop) if loop in loops else None for loop in written.positions]
    is_same_size = (
        d is None or source.shape[d] == size for d, size in zip(axes, target.shape, strict=True)
    )
    return axes if source.strided and has_plain_layout(target) and all(is_same_size) else None


def _non_unit_axes(op: Op, axes: Axes) -> Axes:
    """Those of `axes` along which the result has more than one element."""
    shape = expect(op.operands[1], MemRefType).type.shape
    return [axis for axis, size in zip(axes, shape, strict=True) if size != 1]


def _keeps_rows(op: Op, axes: Axes) -> bool:
    """Whether the view's innermost dimension would have the stride 1."""
    source = expect(op.operands[0], MemRefType).type
    innermost = max((d for d, size in enumerate(source.shape) if size != 1), default=None)
    return _non_unit_axes(op, axes)[-1:] in ([], [innermost]) and is_gapless(source)


def _is_read_once(op: Op, keeps_rows: bool, uses: BufferUses) -> bool:
    """Whether one op reads each element once, in a loop that a stride would not slow down."""
    readers = uses.of(op.operands[1]).users[1:]
    if (
        len(readers) != 1
        or not isinstance(reader := readers[0], StructuredOp)
        or reader.parent is not op.parent
    ):
        return False
    # A long body may be vectorized, which a strided operand would prevent.
    is_short = (
        not reader.regions or sum(1 for _ in reader.regions[0].entry) <= _LONGEST_STRIDED_BODY
    )
    positions = [
        i
        for i, value in enumerate(reader.operands)
        if is_buffer(value) and uses.base(value) is op.operands[1]
    ]
    return (keeps_rows or is_short) and len(positions) == 1 and _reads_once(reader, positions[0])


def _reads_once(op: StructuredOp, position: int) -> bool:
    """Whether each loop that does not index the operand has one iteration."""
    maps, extents = op.maps(), dict[int | None, Size]()
    for value, indexing in zip(op.operands, maps, strict=True):
        if isinstance(value.type, MemRefType):
            extents.update(zip(indexing.positions, value.type.shape, strict=True))
    own = maps[position]
    is_plain = all(
        loop is not None or result is AffineConstant(0)
        for loop, result in zip(own.positions, own.results, strict=True)
    )
    return is_plain and all(
        loop in own.positions or extents.get(loop) == 1 for loop in range(own.dims)
    )


def _is_only_read(op: Op, bases: Sequence[Value], uses: BufferUses) -> bool:
    """Checks preconditions 1 to 3, for a source that may be a view of any of `bases`."""
    source, target = op.operands
    alloc, found = target.owner, uses.of(target)
    if not isinstance(alloc, ops.AllocOp) or alloc.parent is not op.parent or target in bases:
        return False
    if not found.is_local or found.frees or found.writes != [op] or found.users[0] is not op:
        return False
    if len(bases) > _LONGEST_CHAIN or may_be_thread_shared(alloc):
        return False
    if is_allocation(bases[0]) and _is_subview(source):
        return False
    first, last = uses.live_range(target)
    return not any(uses.clobber(base, first, last) for base in bases)


def _is_subview(view: Value) -> bool:
    while isinstance(view.owner, ViewLike) and not isinstance(view.owner, ops.SubViewOp):
        view = view.owner.operands[0]
    return isinstance(view.owner, ops.SubViewOp)


def _replace(op: Op, axes: Axes, rewriter: Rewriter) -> None:
    """Checks precondition 4, and rewrites."""
    source, target = (expect(value, MemRefType) for value in op.operands)
    alloc, layout = target.owner, source.type.strided
    assert isinstance(alloc, ops.AllocOp) and layout is not None
    order = [axis for axis in axes if axis is not None]
    is_permutation = len(order) == len(axes) == source.type.rank
    is_identity = is_permutation and order == sorted(order)
    if is_permutation:
        type_ = source.type if is_identity else permuted_type(source.type, order)
    else:
        strides = tuple(0 if axis is None else layout.strides[axis] for axis in axes)
        type_ = target.type.with_layout(StridedLayout(strides, layout.offset))
    relayout = plan_relayout(target, type_)
    if relayout is None or any(_precedes(view, op) for view in relayout if view is not target):
        return
    view = source
    rewriter.at(op)
    if not is_permutation:
        view = _repeated(source, axes, alloc, type_, rewriter)
    elif not is_identity:
        permutation = AffineMap.projection(len(order), order)
        view = rewriter.insert(ops.TransposeOp(source, permutation, type_)).result
    rewriter.erase_op(op)
    apply_relayout(relayout, view, rewriter)
    rewriter.erase_op(alloc)


def _precedes(view: Value, op: Op) -> bool:
    around = view.owner.ancestor_in(op.block) if isinstance(view.owner, Op) else None
    return around is not None and around.is_before(op)


def _repeated(
    source: Value[MemRefType], axes: Axes, alloc: ops.AllocOp, type_: MemRefType, rewriter: Rewriter
) -> Value[MemRefType]:
    layout = source.type.strided
    assert layout is not None
    known = [layout.offset, *layout.strides]
    numbers: list[int | Value] = [number or 0 for number in known]
    if None in known:
        offset, *sizes_and_strides = rewriter.insert(ops.ExtractStridedMetadataOp.of(source)).layout
        found = [offset, *sizes_and_strides[source.type.rank :]]
        numbers = [
            value if number is None else number for number, value in zip(known, found, strict=True)
        ]
    strides = tuple(0 if axis is None else numbers[1 + axis] for axis in axes)
    window = Window((numbers[0],), mix(type_.shape, alloc.dynamic_sizes), strides)
    return rewriter.insert(ops.ReinterpretCastOp.of([source], window, type_)).result
