"""Replacing a buffer by one of another layout, with all the views of it."""

from conversion import AnyLayout, MemRefType, Op, Rewriter, Value
from dialects.memref import ops
from dialects.memref.view_types import (
    collapsed_type,
    expanded_type,
    is_safe_cast,
    permuted_type,
    subview_type,
)


def _view_type(op: Op, source: MemRefType) -> MemRefType | None:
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


def plan_relayout(buffer: Value, type_: MemRefType) -> dict[Value, MemRefType] | None:
    """The new type of `buffer` and of each view that changes; None if a user needs the old one."""
    types = {buffer: type_}
    pending = [buffer]
    for value in pending:
        for user in value.users if types[value] is not value.type else ():
            if not isinstance(user, AnyLayout):
                view = _view_type(user, types[value])
                if view is None:
                    return None
                types[user.results[0]] = view
                pending.append(user.results[0])
    return types


def apply_relayout(types: dict[Value, MemRefType], replacement: Value, rewriter: Rewriter) -> None:
    """Replaces the buffer that `plan_relayout` was given, and builds its views anew."""
    buffer, *views = types
    rewriter.replace_all_uses(buffer, replacement)
    for view in views:
        op = view.owner
        if isinstance(op, Op) and types[view] is not view.type:
            rewriter.at(op).replace_op(op, op.create(op.operands, [types[view]], op.attributes))
