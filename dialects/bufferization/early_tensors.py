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
    """Gives each use of such a tensor one that is made after the writes before it."""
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
            _remake(op, groups, rewriter)


def _is_uninitialized(base: Value) -> bool:
    return isinstance(base.owner, BufferSource) and base.owner.is_uninitialized


def _is_unwritten(
    op: ToTensorOp, uses: BufferUses, graph_of: Callable[[Region], ControlFlowGraph]
) -> bool:
    base, order = uses.base(op.buffer), uses.order
    found, until = uses.of(base), order.start[op]
    if isinstance(base.owner, Op) and may_repeat(op, base.block, graph_of):
        until = order.last_position(op, base.owner)
    changes = (change for change in (*found.writes[:1], *found.escapes[:2]) if change is not op)
    return all(order.start[change] > until for change in changes)


def _group_users(op: ToTensorOp, uses: BufferUses) -> dict[Op, list[Op]]:
    """The ops before which a tensor must be made, each with the users that it serves."""
    order, frees = uses.order, uses.of(uses.base(op.buffer)).frees
    groups: dict[Op, list[Op]] = {}
    anchor: Op = op
    for user in sorted(op.result.users, key=order.start.__getitem__):
        around = user.ancestor_in(anchor.block)
        until = order.last_position(user, anchor)
        is_freed = bool(frees) and order.start[frees[0]] < order.start[user]
        if (
            is_freed
            and (free := frees[0].ancestor_in(op.block))
            and order.start[free] > order.start[anchor]
        ):
            anchor = free
        elif not is_freed and (
            around is None
            or uses.clobber(op.buffer, order.start[anchor] - 1, until, ignored=(op, user))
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


def _remake(op: ToTensorOp, groups: Mapping[Op, Sequence[Op]], rewriter: Rewriter) -> None:
    """Several tensors of one buffer cannot all be `restrict`."""
    promises = op.attributes
    if len(groups) > 1:
        promises = promises.updated({"restrict": None, "writable": None})
        rewriter.set_attributes(op, {"restrict": None, "writable": None})
    for anchor, users in groups.items():
        if anchor is not op:
            new = (
                rewriter.at(op)
                .before(anchor)
                .insert(op.create(op.operands, [op.result.type], promises))
            )
            for user in users:
                rewriter.set_operands(
                    user, [new.result if v is op.result else v for v in user.operands]
                )
    if not op.result.users:
        rewriter.erase_op(op)
