"""Copy forwarding: a buffer that is computed and then copied to a subview is computed there.

Preconditions, for a copy from the buffer S to the window W of the buffer D:

1. S is a local allocation in the block of the copy, and is not written after the copy.
2. D is an allocation that has not escaped by S's last use, or a writable argument.
3. From S's first use to the copy, nothing else reads or writes W. That first use may read W, if it
   reads each element only to write the same element of S.
4. From the copy to S's last use, nothing writes W.
5. All users of S accept W's layout (see `relayout`), and W can be hoisted to S's allocation.
6. Allocating D that much earlier does not raise the peak of the block (see `merging`).

Copies are decided last to first, so it is known whether D is itself forwarded. If it is, S's live
range must also lie within the span for which 3 and 4 were shown for D.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from conversion import MemRefType, Op, Rewriter, Value, ViewLike, add_sizes, expect
from conversion.analysis import FOREVER, BufferUses, is_allocation, is_buffer
from dialects.bufferization.attributes import is_marked_manual
from dialects.bufferization.inplace.subsets import Subset
from dialects.bufferization.interface.builder.buffers import (
    is_same_view,
    is_window_of,
    without_casts,
)
from dialects.bufferization.interface.motion import ops_to_hoist
from dialects.bufferization.optimize.allocations import has_plain_layout, may_be_thread_shared
from dialects.bufferization.optimize.demand import Peak
from dialects.bufferization.optimize.merging import sources_that_raise_peak
from dialects.bufferization.optimize.relayout import apply_relayout, plan_relayout
from dialects.linalg.structured import StructuredOp
from dialects.memref import ops
from dialects.memref.indices import have_same_sizes, window_key
from dialects.memref.view_types import collapsed_type, expanded_type

_MOST_COMPARISONS = 200

Reshape = ops.CollapseShapeOp | ops.ExpandShapeOp


class _Span(NamedTuple):
    """The positions between which no other access conflicts with a window."""

    earliest: int = 0
    latest: int = FOREVER


def forward_copies(uses: BufferUses, pieces: Collection[Value], peaks: Mapping[Op, Peak]) -> None:
    """Removes the copies into windows whose source can be computed in the window.

    `pieces` are windows that nothing touches before their copy, and `peaks` are those of callees.
    """
    copies = [
        op
        for op in uses.order.ops.find(ops.CopyOp)
        if isinstance(op.target.owner, ops.SubViewOp) or _fills_argument(op, uses)
    ]
    planner = _Planner(uses, pieces, {uses.base(copy.target) for copy in copies})
    accepted = {_source_of(copy)[0]: copy for copy in reversed(copies) if planner.try_forward(copy)}
    destinations = {source: uses.base(copy.target) for source, copy in accepted.items()}
    rejected = sources_that_raise_peak(destinations, uses, peaks)
    rewriter = Rewriter()
    for copy in filter(_copies_onto_itself, copies):
        rewriter.erase_op(copy)
    for source, copy in accepted.items():
        if source not in rejected:
            _forward(copy, rewriter)


def _copies_onto_itself(copy: ops.CopyOp) -> bool:
    """It looks through reshapes and rank-reducing subviews, which keep the elements' order."""
    window = copy.target.owner
    return isinstance(window, ops.SubViewOp) and is_window_of(
        _source_of(copy)[0], window.source, window.window
    )


def _fills_argument(copy: ops.CopyOp, uses: BufferUses) -> bool:
    is_ranked = all(isinstance(value.type, MemRefType) for value in copy.operands)
    return is_ranked and uses.is_exclusive(copy.target) and have_same_sizes(*copy.operands)


def _source_of(copy: ops.CopyOp) -> tuple[Value, list[Reshape]]:
    """The buffer whose elements are copied, and the reshapes on the way, last first."""
    reshapes: list[Reshape] = []
    source = without_casts(copy.source)
    while isinstance(source.owner, Reshape):
        reshapes.append(source.owner)
        source = source.owner.source
    return source, reshapes


class _Planner:
    def __init__(
        self, uses: BufferUses, pieces: Collection[Value], destinations: set[Value]
    ) -> None:
        self.uses, self.order = uses, uses.order
        self.pieces, self.destinations = pieces, destinations
        self.spans: dict[Value, _Span] = {}
        """For each forwarded buffer, the span that its live range must stay within."""
        self.forwarded_windows: dict[Value, list[Subset]] = {}
        """For each destination, the windows that are forwarded into."""
        self.subsets: dict[Value, Subset] = {}

    def try_forward(self, copy: ops.CopyOp) -> bool:
        """Checks preconditions 1 to 4, and records the copy as forwarded if they hold."""
        uses, position = self.uses, self.order.start[copy]
        (source, _), destination = _source_of(copy), uses.base(copy.target)
        if not isinstance(source.owner, ops.AllocOp) or source.block is not copy.parent:
            return False
        if source is destination or source in self.spans:
            return False
        if is_marked_manual(source) or may_be_thread_shared(source.owner):
            return False
        found = uses.of(source)
        is_final = not found.writes or self.order.start[found.writes[-1]] < position
        if not is_final or not found.is_local or found.frees:
            return False
        if not (is_allocation(destination) or uses.is_exclusive(destination)):
            return False
        first, last = uses.live_range(source)
        # A buffer that others are forwarded into may have to live as long as those do.
        wanted = _Span() if source in self.destinations else _Span(first, last)
        span = self._conflict_free_span(copy, destination, wanted)
        if span.earliest > first or span.latest < last:
            return False
        self.spans[source] = span
        self.forwarded_windows.setdefault(destination, []).append(self._subset(copy.target))
        return True

    def _conflict_free_span(self, copy: ops.CopyOp, destination: Value, wanted: _Span) -> _Span:
        """The part of `wanted` around the copy that has no conflicting access."""
        order, found = self.order, self.uses.of(destination)
        outer = self.spans.get(destination, _Span())
        position, window = order.start[copy], self._subset(copy.target)
        earliest, latest = max(wanted.earliest, outer.earliest), min(wanted.latest, outer.latest)
        definition = destination.owner if isinstance(destination.owner, Op) else order.root
        for op in (*found.escapes[:1], *found.captures[:1], *found.frees[:1]):
            is_early = order.start[op] <= order.last_position(copy, definition)
            latest = -1 if is_early else min(latest, order.start[op] - 1)
        if copy.target not in self.pieces:
            between = order.between(found.users, earliest, position - 1)
            before = map(found.users.__getitem__, reversed(between))
            if reader := self._first_overlapping(before, destination, window):
                is_harmless = self._updates_elementwise(reader, copy)
                earliest = order.start[reader] if is_harmless else order.finish(reader) + 1
        if latest > position:
            others = self.forwarded_windows.get(destination, ())
            if len(others) > _MOST_COMPARISONS or not all(map(window.is_apart_from, others)):
                latest = position  # a forwarded window is written before its own copy
            after = map(found.writes.__getitem__, order.between(found.writes, position + 1, latest))
            if writer := self._first_overlapping(after, destination, window):
                latest = order.start[writer] - 1
        return _Span(earliest, latest)

    def _updates_elementwise(self, op: Op, copy: ops.CopyOp) -> bool:
        """Whether `op` is the first use of the copy's source, and could as well write its input."""
        source, destination = copy.source, self.uses.base(copy.target)
        if not isinstance(op, StructuredOp) or op.parent is not copy.parent:
            return False
        if list(op.operands[op.input_count :]) != [source] or source in op.operands[:-1]:
            return False
        *read, written = op.maps()
        return (
            written.is_permutation
            and isinstance(source.owner, ops.AllocOp)
            and self.uses.of(source).users[0] is op
            and all(
                indexing is written and is_same_view(value, copy.target)
                for value, indexing in zip(op.operands, read, strict=False)
                if is_buffer(value) and self.uses.base(value) is destination
            )
        )

    def _first_overlapping(
        self, users: Iterable[Op], destination: Value, window: Subset
    ) -> Op | None:
        for count, op in enumerate(users):
            views = (
                value
                for value in op.operands
                if is_buffer(value) and self.uses.base(value) is destination
            )
            if count == _MOST_COMPARISONS or not all(
                window.is_apart_from(self._subset(v)) for v in views
            ):
                return op
        return None

    def _subset(self, view: Value) -> Subset:
        path = []
        while view not in self.subsets and isinstance(view.owner, ViewLike):
            path.append(view.owner)
            view = view.owner.operands[0]
        subset = self.subsets.setdefault(view, Subset())
        for op in reversed(path):
            if isinstance(op, ops.SubViewOp):
                subset = subset.windowed(window_key(op.window), ())
                subset = (
                    subset if op.source.type.rank == op.result.type.rank else subset.somewhere()
                )
            elif isinstance(op, ops.ReinterpretCastOp | ops.ExtractStridedMetadataOp):
                subset = Subset()  # it may reach beyond its source
            else:
                subset = subset.somewhere()
            self.subsets[op.results[0]] = subset
        return subset


def _forward(copy: ops.CopyOp, rewriter: Rewriter) -> None:
    """Checks precondition 5, on the IR with the later copies forwarded, and rewrites."""
    (source, reshapes), place = _source_of(copy), copy.target
    alloc, window = source.owner, place.owner
    assert isinstance(alloc, ops.AllocOp)
    may_repeat = isinstance(window, ops.SubViewOp) and window.window.may_repeat
    if may_repeat or not isinstance(place.type, MemRefType):
        return
    types = _undo_reshapes(place.type, reshapes, alloc.result.type)
    if not types or not (relayout := plan_relayout(source, types[-1])):
        return
    if isinstance(window, ops.SubViewOp):
        place = _flattened(window, rewriter).result
    if (hoisted := ops_to_hoist([place], alloc)) is None:
        return
    rewriter.at(alloc)
    for op in hoisted:
        rewriter.move(op)
    for reshape, type_ in zip([*reshapes, None], types, strict=True):
        place = _viewed_as(place, reshape, type_, rewriter)
    rewriter.erase_op(copy)
    apply_relayout(relayout, place, rewriter)
    rewriter.erase_op(alloc)


def _flattened(inner: ops.SubViewOp, rewriter: Rewriter) -> ops.SubViewOp:
    """Composes a subview of a subview, so that a chain of concats gives no chain of views."""
    outer = inner.source.owner
    if not isinstance(outer, ops.SubViewOp) or outer.source.type.rank != outer.result.type.rank:
        return inner
    offsets = tuple(map(add_sizes, outer.static_window[0], inner.static_window[0]))
    known = tuple(offset for offset in offsets if offset is not None)
    if len(known) < len(offsets) or set(outer.static_window[2]) != {1}:
        return inner
    merged = ops.SubViewOp.of(
        [outer.source], inner.window._replace(offsets=known), inner.result.type
    )
    rewriter.at(inner).replace_op(inner, merged)
    if not outer.result.users:
        rewriter.erase_op(outer)
    return merged


def _undo_reshapes(
    window: MemRefType,
    reshapes: Sequence[Reshape],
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
    is_compatible = has_plain_layout(wanted) and wanted.memory_space is window.memory_space
    return [*types, wanted.with_layout(window.layout)] if is_compatible else None


def _viewed_as(
    view: Value,
    reshape: Reshape | None,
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
