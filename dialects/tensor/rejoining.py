"""A tensor that is split, updated and joined again is updated where it lies.

A *join* is a concat, a concat of concats, or insertions into an empty tensor. Inserting its pieces
into any tensor of its type gives the same elements, so the rewrite is always right. It pays if the
pieces come from their own windows of one tensor, which can then be written in place.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conversion import (
    FunctionLike,
    LoopLike,
    Op,
    Rewriter,
    TensorType,
    Value,
    constant_int,
    expect,
)
from conversion.analysis import index_ops
from dialects.bufferization import BufferPlan, Placement, PostAnalysisStep, window_key
from dialects.common.windows import Window
from dialects.tensor import ops

_RESHAPES = (ops.CollapseShapeOp, ops.ExpandShapeOp)


class _Source(NamedTuple):
    """The slice that a piece is made from."""

    slice: ops.ExtractSliceOp
    is_in_place: bool
    """Whether the piece still lies in that slice's buffer."""


class _Piece(NamedTuple):
    tensor: Value
    window: Window


class RejoinStep(PostAnalysisStep):
    """Turns a join into insertions into the tensor that was split."""

    needs_aliases = False

    def run(self, root: Op, plan: BufferPlan, rewriter: Rewriter, /) -> None:
        tracer = _Tracer(plan)
        for op in index_ops(root).find(ops.ConcatOp, ops.InsertSliceOp):
            if not _is_inner(op) and plan.is_converted(op):
                _rejoin(op, tracer, rewriter)


def _is_inner(op: Op) -> bool:
    """Whether `op` is only a part of a larger join."""
    result = op.results[0]
    user = next(iter(result.users)) if len(result.users) == 1 else None
    if user is None or user.parent is not op.parent or type(user) is not type(op):
        return False
    return not isinstance(user, ops.InsertSliceOp) or user.source is not result


def _parts(join: Op) -> list[Op]:
    """The ops of a join, each before those that it uses."""
    parts = [join]
    for op in parts:
        operands = [op.dest] if isinstance(op, ops.InsertSliceOp) else dict.fromkeys(op.operands)
        owners = (value.owner for value in operands if isinstance(value.owner, Op))
        parts += (owner for owner in owners if type(owner) is type(op) and _is_inner(owner))
    return parts


class _Tracer:
    """Follows tensors back to slices, through reshapes, writes and loops."""

    def __init__(self, plan: BufferPlan) -> None:
        self.plan, self._known = plan, dict[Value, _Source | None]()

    def source_of(self, tensor: Value) -> _Source | None:
        chain = []
        while tensor not in self._known:
            chain.append(tensor)
            if (earlier := self._in_same_buffer(tensor)) is None:
                self._known[tensor] = self._direct_source(tensor)
            else:
                tensor = earlier
        self._known |= dict.fromkeys(chain, self._known[tensor])
        return self._known[tensor]

    def _in_same_buffer(self, tensor: Value) -> Value | None:
        op, plan = tensor.owner, self.plan
        if isinstance(op, _RESHAPES):
            return op.source if op.result.type.count is not None else None
        if isinstance(op, LoopLike):
            position = plan.equivalent_init(op.carried(op.regions[-1])[tensor.index])
            initial = None if position is None else op.initial_values[position]
            return initial if initial is not None and plan.is_in_place(op, initial) else None
        for decision in plan.decisions(op) or () if isinstance(op, Op) else ():
            if decision.write.result is tensor:
                is_in_place = decision.placement is Placement.IN_PLACE
                return decision.write.tensor if is_in_place else decision.reused
        return None

    def _direct_source(self, tensor: Value) -> _Source | None:
        op = tensor.owner
        if isinstance(op, ops.ExtractSliceOp):
            return _Source(op, True)
        for operand in op.operands if isinstance(op, Op) else ():
            if isinstance(operand.owner, ops.ExtractSliceOp) and operand.type is tensor.type:
                return _Source(operand.owner, False)
        return None

    def may_overwrite(self, whole: Value, slices: int) -> bool:
        """Whether `whole` is a buffer of the function's own, and only so many slices read it."""
        readers = (user for user in whole.users if not isinstance(user, ops.DimOp))
        if any(count >= slices for count, _ in enumerate(readers)):
            return False
        if isinstance(whole.owner, Op):
            return any(d.write.result is whole for d in self.plan.decisions(whole.owner) or ())
        parent = whole.block.parent_op
        if isinstance(parent, FunctionLike) and whole.block is parent.regions[0].entry:
            return bool(parent.is_argument_writable(whole.index))
        return isinstance(parent, LoopLike)


def _rejoin(join: Op, tracer: _Tracer, rewriter: Rewriter) -> None:
    parts, type_ = _parts(join), expect(join.results[0], TensorType).type
    sources = {tensor: tracer.source_of(tensor) for tensor in _tensors_of(parts)}
    slices = (source.slice for source in sources.values() if source is not None)
    first = next((op for op in slices if op.source.type is type_), None)
    if first is None or not (pieces := _pieces_of(parts, first)):
        return
    whole = first.source
    at_home = {
        piece: source
        for piece in pieces
        if (source := sources[piece.tensor]) is not None
        and source.slice.source is whole
        and window_key(source.slice.window) == window_key(piece.window)
    }
    if whole.type.count is None and _Source(first, is_in_place=True) not in at_home.values():
        return  # only that slice shows that the dynamic sizes are the same
    in_place = [piece for piece, source in at_home.items() if source.is_in_place]
    changed = [p for p in pieces if p not in at_home or at_home[p].slice.result is not p.tensor]
    is_written_already = changed and len(in_place) == len(pieces)
    if not (is_written_already or (at_home and tracer.may_overwrite(whole, len(at_home)))):
        return
    if isinstance(join, ops.InsertSliceOp):  # its windows may overlap, so each keeps its turn
        changed = pieces
    rewriter.at(join)
    joined: Value = whole
    for tensor, window in changed:
        joined = rewriter.insert(ops.InsertSliceOp.of([tensor, joined], window, type_)).result
    rewriter.replace_op(join, joined)
    for op in parts[1:]:
        rewriter.erase_op(op)


def _tensors_of(parts: Sequence[Op]) -> Iterator[Value]:
    """The pieces; none if they are inserted into a tensor whose elements matter."""
    last, inner = parts[-1], {op.results[0] for op in parts}
    if not isinstance(last, ops.InsertSliceOp):
        yield from (value for op in parts for value in op.operands if value not in inner)
    elif isinstance(last.dest.owner, ops.EmptyOp):
        yield from (op.operands[0] for op in parts)


def _pieces_of(parts: Sequence[Op], first: ops.ExtractSliceOp) -> list[_Piece]:
    """Empty unless the join certainly has the sizes of the tensor that `first` is a slice of."""
    shape = first.source.type.shape
    if isinstance(parts[0], ops.InsertSliceOp):
        inserts = (op for op in reversed(parts) if isinstance(op, ops.InsertSliceOp))
        return [] if None in shape else [_Piece(op.source, op.window) for op in inserts]
    dynamic = [dimension for dimension, size in enumerate(shape) if size is None]
    if not all(_spans(first, dimension) for dimension in dynamic):
        return []
    inner, corners = {op.results[0] for op in parts}, {parts[0].results[0]: [0] * len(shape)}
    pieces = []
    for concat in (op for op in parts if isinstance(op, ops.ConcatOp)):
        offsets = corners[concat.result]
        for tensor in concat.inputs:
            own = tensor.type.shape
            length = own[concat.dim]
            is_alike = [d for d, size in enumerate(own) if size is None] == dynamic
            if length is None or not is_alike or tensor in corners:
                return []
            if tensor in inner:
                corners[tensor] = list(offsets)
            else:
                sizes = [first.window.sizes[d] if n is None else n for d, n in enumerate(own)]
                pieces.append(_Piece(tensor, Window.box(offsets, sizes)))
            offsets[concat.dim] += length
    return pieces


def _spans(slice_: ops.ExtractSliceOp, dimension: int) -> bool:
    """Whether a slice keeps its rank, and is as long as its source in a dynamic dimension."""
    size = slice_.window.sizes[dimension]
    return (
        slice_.result.type.rank == slice_.source.type.rank
        and isinstance(size, Value)
        and isinstance(size.owner, ops.DimOp)
        and size.owner.source is slice_.source
        and constant_int(size.owner.index) == dimension
    )
