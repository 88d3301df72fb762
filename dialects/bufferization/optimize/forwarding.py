"""A buffer that is computed and then copied into a window of another is computed there instead."""

from collections.abc import Collection, Sequence

from conversion import MemRefType, Op, Rewriter, Value, ViewLike, expect
from dialects.bufferization.inplace.places import Place
from dialects.bufferization.interface.builder.buffers import without_casts
from dialects.bufferization.interface.builder.indices import window_key
from dialects.bufferization.interface.motion import ops_to_hoist
from dialects.bufferization.optimize.accesses import Accesses
from dialects.bufferization.optimize.relayout import apply_relayout, plan_relayout
from dialects.bufferization.usage import Usage, base_of, is_allocation
from dialects.memref import ops
from dialects.memref.view_types import collapsed_type, expanded_type

_MOST_COMPARISONS = 200


def forward_copies(accesses: Accesses, pieces: Collection[Value]) -> None:
    """Removes the copies into windows whose source can live there from the start.

    `pieces` are windows that nothing touches before their copy.
    """
    forwarder = _Forwarder(accesses, pieces)
    for op in accesses.timeline.start:
        if isinstance(op, ops.CopyOp) and isinstance(op.target.owner, ops.SubViewOp):
            forwarder.forward(op)


class _Forwarder:
    def __init__(self, accesses: Accesses, pieces: Collection[Value]) -> None:
        self.accesses, self.timeline, self.rewriter = accesses, accesses.timeline, Rewriter()
        self.pieces = pieces
        self.places: dict[Value, Place] = {}

    def forward(self, copy: ops.CopyOp) -> None:
        reshapes: list[ops.CollapseShapeOp | ops.ExpandShapeOp] = []
        source = without_casts(copy.source)
        while isinstance(source.owner, ops.CollapseShapeOp | ops.ExpandShapeOp):
            reshapes.append(source.owner)
            source = source.owner.source
        alloc, whole = source.owner, base_of(copy.target)
        if not isinstance(alloc, ops.AllocOp) or alloc.parent is not copy.parent or whole is source:
            return
        types = _undo_reshapes(expect(copy.target, MemRefType).type, reshapes, alloc.result.type)
        if types is None or not self.accesses.is_local(source) or not is_allocation(whole):
            return
        usage = self.accesses.of(source)
        if usage.frees or not self._is_undisturbed(copy, alloc, usage, whole):
            return
        relayout, hoisted = plan_relayout(source, types[-1]), ops_to_hoist([copy.target], alloc)
        if relayout is None or hoisted is None:
            return
        rewriter, place = self.rewriter.at(alloc), copy.target
        for op in hoisted:
            rewriter.move(op)
        for reshape, type_ in zip([*reshapes, None], types, strict=True):
            place = _viewed_as(place, reshape, type_, rewriter)
        rewriter.erase_op(copy)
        apply_relayout(relayout, place, rewriter)
        rewriter.erase_op(alloc)
        self.accesses.merge(whole, usage)

    def _is_undisturbed(self, copy: ops.CopyOp, alloc: Op, usage: Usage, whole: Value) -> bool:
        """Whether nothing could tell the source from the window, for as long as it is used."""
        accesses, moment = self.accesses, self.timeline.start[copy]
        first, last = accesses.span(alloc)
        if usage.writes and self.timeline.start[usage.writes[-1]] > moment:
            return False
        is_piece = copy.target in self.pieces
        if is_piece and last == moment:
            return True
        other = accesses.of(whole)
        if other.frees or (other.escapes and whole.block is not alloc.parent):
            return False  # an earlier run of this block may have given it another name
        if other.escapes and self.timeline.start[other.users[0]] < first and not is_piece:
            return False
        before = () if is_piece else accesses.between(other.users, first, moment - 1)
        after = accesses.between(other.users if other.escapes else other.writes, moment + 1, last)
        return self._keep_clear(
            [*before[: _MOST_COMPARISONS + 1], *after[: _MOST_COMPARISONS + 1]], whole, copy.target
        )

    def _keep_clear(self, others: Sequence[Op], whole: Value, window: Value) -> bool:
        touched = (v for op in others if op.is_live for v in op.operands if base_of(v) is whole)
        place = self._place(window)
        return len(others) <= _MOST_COMPARISONS and all(
            place.is_apart_from(self._place(v)) for v in touched
        )

    def _place(self, view: Value) -> Place:
        path = []
        while view not in self.places and isinstance(view.owner, ViewLike):
            path.append(view.owner)
            view = view.owner.operands[0]
        place = self.places.setdefault(view, Place())
        for op in reversed(path):
            if isinstance(op, ops.SubViewOp) and op.source.type.rank == op.result.type.rank:
                place = place.windowed(window_key(op.window), ())
            elif isinstance(op, ops.SubViewOp):
                place = place.windowed(window_key(op.window), ()).somewhere()
            elif isinstance(op, ops.ReinterpretCastOp | ops.ExtractStridedMetadataOp):
                place = Place()
            else:
                place = place.somewhere()
            self.places[op.results[0]] = place
        return place


def _undo_reshapes(
    window: MemRefType,
    reshapes: Sequence[ops.CollapseShapeOp | ops.ExpandShapeOp],
    wanted: MemRefType,
) -> list[MemRefType] | None:
    """The types that the window takes as each reshape is undone, and last as it is cast."""
    types = []
    for op in reshapes:
        shape = op.source.type.shape
        if None in shape or window.shape != op.result.type.shape:
            return None
        inverse = expanded_type if isinstance(op, ops.CollapseShapeOp) else collapsed_type
        if (undone := inverse(window, op.reassociation, shape)) is None:
            return None
        types.append(window := undone)
    is_alike = wanted.layout is None and wanted.memory_space is window.memory_space
    return [*types, wanted.with_layout(window.layout)] if is_alike else None


def _viewed_as(
    view: Value,
    reshape: ops.CollapseShapeOp | ops.ExpandShapeOp | None,
    type_: MemRefType,
    rewriter: Rewriter,
) -> Value[MemRefType]:
    source = expect(view, MemRefType)
    if isinstance(reshape, ops.CollapseShapeOp):
        expansion = ops.ExpandShapeOp(source, reshape.reassociation, (), type_.shape, type_)
        return rewriter.insert(expansion).result
    if reshape is not None:
        return rewriter.insert(ops.CollapseShapeOp(source, reshape.reassociation, type_)).result
    if source.type is type_:
        return source
    return expect(rewriter.insert(ops.CastOp(source, type_)).result, MemRefType)
