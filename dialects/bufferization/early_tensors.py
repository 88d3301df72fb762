"""A `to_tensor` of a buffer that nothing has written yet sees the writes made before each use.

Conversions written in C++ make the tensor first and fill its buffer afterwards, which works because
mlir-opt folds `to_tensor` away. This moves such an op down to its uses, so that all else can take
each `to_tensor` for a snapshot.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from conversion import (
    BufferSource,
    IsolatedFromAbove,
    Op,
    Region,
    Rewriter,
    Value,
    get_analysis,
    insertion_anchor,
)
from conversion.analysis import (
    BufferUses,
    CalleeEffects,
    CallGraph,
    ControlFlowGraph,
    base_of,
    may_repeat,
)
from dialects.bufferization.ops import ToTensorOp


def sink_early_tensors(root: Op, rewriter: Rewriter) -> None:
    """Rebuilds each `to_tensor` of an unwritten buffer after the writes that its users must see."""
    bases: dict[Value, Value] = {}
    candidates = [
        op
        for op in get_analysis(Op.walk, root)
        if isinstance(op, ToTensorOp) and _is_uninitialized(base_of(op.buffer, bases))
    ]
    if not candidates:
        return
    callees, graph_of = CalleeEffects(get_analysis(CallGraph, root)), cache(ControlFlowGraph)
    uses_in = cache(lambda scope: BufferUses(scope, callees))
    plans = []
    for op in candidates:
        uses = uses_in(op.enclosing(IsolatedFromAbove) or root)
        if _is_unwritten(op, uses, graph_of):
            plans.append((op, _group_users(op, uses)))
    for op, groups in plans:
        if groups.keys() - {op}:
            _rebuild(op, groups, rewriter)


def _is_uninitialized(base: Value) -> bool:
    return isinstance(base.owner, BufferSource) and base.owner.is_uninitialized


def _is_unwritten(
    op: ToTensorOp, uses: BufferUses, graph_of: Callable[[Region], ControlFlowGraph]
) -> bool:
    """Whether no write or escape of the buffer can come before `op`, in any iteration."""
    base, order = uses.base(op.buffer), uses.order
    found, until = uses.of(base), order.start[op]
    if isinstance(base.owner, Op) and may_repeat(op, base.block, graph_of):
        until = order.last_position(op, base.owner)
    changes = (change for change in (*found.writes[:1], *found.escapes[:2]) if change is not op)
    return all(order.start[change] > until for change in changes)


def _group_users(op: ToTensorOp, uses: BufferUses) -> dict[Op, list[Op]]:
    """The anchors, before each of which a `to_tensor` is needed, with the users that it serves.

    A user shares the last anchor unless the buffer is written in between. A user after the
    buffer's free gets a tensor that is made right before that free.
    """
    order, frees = uses.order, uses.of(uses.base(op.buffer)).frees
    groups: dict[Op, list[Op]] = {}
    anchor: Op = op
    for user in sorted(op.result.users, key=order.start.__getitem__):
        since, until = order.start[anchor] - 1, order.last_position(user, anchor)
        if frees and order.start[frees[0]] < order.start[user]:
            free = frees[0].ancestor_in(op.block)
            if free and order.start[free] > order.start[anchor]:
                anchor = free
        elif user.ancestor_in(anchor.block) is None or uses.clobber(
            op.buffer, since, until, ignored=(op, user)
        ):
            anchor = _outermost_unwritten(user, op, uses)
        groups.setdefault(anchor if user.ancestor_in(anchor.block) else op, []).append(user)
    return groups


def _outermost_unwritten(user: Op, op: ToTensorOp, uses: BufferUses) -> Op:
    """The op of the `to_tensor`'s own block around `user`, unless the buffer is written in that."""
    outer, order = user.ancestor_in(op.block), uses.order
    if outer is None or uses.clobber(op.buffer, order.start[outer], order.finish(outer)):
        return insertion_anchor(user)
    return outer


def _rebuild(op: ToTensorOp, groups: Mapping[Op, Sequence[Op]], rewriter: Rewriter) -> None:
    if len(groups) > 1:  # several tensors of one buffer cannot all be `restrict`
        rewriter.set_attributes(op, {"restrict": None, "writable": None})
    for anchor, users in groups.items():
        if anchor is op:
            continue
        new = op.create(op.operands, [op.result.type], op.attributes)
        rewriter.at(op).before(anchor).insert(new)
        for user in users:
            operands = [new.result if value is op.result else value for value in user.operands]
            rewriter.set_operands(user, operands)
    if not op.result.users:
        rewriter.erase_op(op)
