"""Replacing a buffer by one of another layout or address, with all the views of it.

Precondition: every user of the buffer, and of each view of it, accepts any layout and assumes no
alignment. That includes the users of a cast whose type does not change, since they may cast back
to the old layout.
"""

from conversion import AnyLayout, MemRefType, Op, Rewriter, Value
from dialects.memref import ops
from dialects.memref.view_types import (
    collapsed_type,
    expanded_type,
    is_safe_cast,
    permuted_type,
    subview_type,
)

Relayout = dict[Value, MemRefType]
"""The new type of a buffer, and then of each of its views."""


def plan_relayout(buffer: Value, type_: MemRefType) -> Relayout | None:
    """The new types if `buffer` gets `type_`, or None if a user needs the old layout."""
    types, pending = {buffer: type_}, [buffer]
    for value in pending:
        for user in value.users:
            if isinstance(user, AnyLayout) and not user.assumes_alignment:
                continue
            view = view_type(user, types[value])
            if view is None:
                return None
            types[user.results[0]] = view
            pending.append(user.results[0])
    return types


def apply_relayout(types: Relayout, replacement: Value, rewriter: Rewriter) -> None:
    """Replaces the buffer that `plan_relayout` was given, and builds its views anew."""
    buffer, *views = types
    rewriter.replace_all_uses(buffer, replacement)
    for view in views:
        op = view.owner
        if isinstance(op, Op) and types[view] is not view.type:
            rewriter.at(op).replace_op(op, op.create(op.operands, [types[view]], op.attributes))


def view_type(op: Op, source: MemRefType) -> MemRefType | None:
    """The type of the view that `op` makes, if it can make one of a buffer of type `source`."""
    old = op.results[0].type if op.results else None
    if not isinstance(old, MemRefType):
        return None
    if isinstance(op, ops.SubViewOp):
        return subview_type(source, *op.static_window, old.shape)
    if isinstance(op, ops.ExpandShapeOp):
        return expanded_type(source, op.reassociation, old.shape)
    if isinstance(op, ops.CollapseShapeOp):
        return collapsed_type(source, op.reassociation, old.shape)
    if isinstance(op, ops.TransposeOp):
        return permuted_type(source, [d or 0 for d in op.permutation.positions])
    if isinstance(op, ops.CastOp):
        return old if is_safe_cast(source, old) else old.with_layout(source.layout)
    return None
