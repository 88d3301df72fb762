"""Finds the buffers that share an allocation: side by side in an arena, or in turn."""

from collections.abc import Iterator
from typing import NamedTuple

from conversion import CopyLike, MemRefType, Op, Value, ViewLike, constant_int
from conversion.analysis import BufferUses, is_buffer
from dialects.linalg.structured import StructuredOp
from dialects.memref.ops import DeallocOp, ReinterpretCastOp, ViewOp


class Turn(NamedTuple):
    """The time for which some memory holds one set of elements, in positions of the order."""

    buffer: Value
    """The memory, in the type that it has then."""
    op: Op
    """The first user."""
    first: int
    last: int


def packed_views(buffer: Value) -> dict[ViewOp, int]:
    """The buffers in an arena and in the arenas within it, with their offsets; else none."""
    views: dict[ViewOp, int] = {}
    for user in _users_of_any_shape(buffer):
        if isinstance(user, ViewOp) and (offset := constant_int(user.byte_shift)) is not None:
            inner = packed_views(user.result) or {user: 0}
            views |= {view: offset + own for view, own in inner.items()}
        elif not isinstance(user, DeallocOp):
            return {}
    return views


def _users_of_any_shape(buffer: Value) -> Iterator[Op]:
    shapes = [buffer]
    for shape in shapes:
        shapes += [user.results[0] for user in shape.users if _is_other_shape(user)]
        yield from (user for user in shape.users if not _is_other_shape(user))


def _is_other_shape(op: object) -> bool:
    """Whether it is the start of its source in another type, as the pool makes them."""
    return isinstance(op, ReinterpretCastOp) and op.result.type.layout is None


def turns_of(buffer: Value, uses: BufferUses) -> list[Turn]:
    """A turn begins at a write that leaves nothing of the old elements to read."""
    found, order = uses.of(buffer), uses.order
    shapes = {buffer: buffer}
    for view in found.views[1:]:
        assert isinstance(view.owner, ViewLike)
        shapes[view] = view if _is_other_shape(view.owner) else shapes[view.owner.operands[0]]
    turns: list[Turn] = []
    for op in (op for op in dict.fromkeys(found.users) if not isinstance(op, DeallocOp)):
        views = [value for value in op.operands if is_buffer(value) and value in shapes]
        shape, position = shapes[views[0]], order.start[op]
        if not turns or (turns[-1].last < position and _begins_turn(op, views, shape, turns[-1])):
            turns.append(Turn(shape, op, position, order.finish(op)))
        else:
            last = max(turns[-1].last, order.last_position(op, turns[-1].op))
            turns[-1] = turns[-1]._replace(last=last)
    return turns


def _begins_turn(op: Op, views: list[Value], shape: Value, before: Turn) -> bool:
    if len(views) > 1 or not _overwrites(op, views[0]):
        return False
    counts = {v.type.count for v in (views[0], shape) if isinstance(v.type, MemRefType)}
    is_whole = views[0] is shape or (len(counts) == 1 and None not in counts)
    return is_whole or shape is not before.buffer


def _overwrites(op: Op, view: Value) -> bool:
    """Whether `op` writes all of `view` without reading it."""
    if isinstance(op, StructuredOp):
        position = op.operands.index(view)
        return position >= op.input_count and not op.uses_element(position)
    return isinstance(op, CopyLike) and op.operands[-1] is view
