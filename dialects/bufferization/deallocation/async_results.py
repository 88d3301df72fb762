"""Buffers that an asynchronous task yields, and that the program may free itself.

No analysis follows a buffer through an `!async.value`. So it is the program's to free if the
program anywhere frees a buffer of that element type and memory space, other than a direct
allocation.
"""

from conversion import AsyncLike, Op, Value, element_of, get_analysis
from conversion.analysis import (
    ALLOCATED_BY_PASS,
    FREES,
    base_of,
    buffer_effects,
    index_ops,
    is_allocation,
    is_buffer,
)


def freed_async_results(root: Op) -> dict[Op, list[Value]]:
    """For each op that ends a task, those of its buffers that the program may free."""
    if not index_ops(root).find(AsyncLike):
        return {}
    ops = get_analysis(Op.walk, root)
    freed = {
        _kind_of(value)
        for op in ops
        for value, effect in zip(op.operands, buffer_effects(op), strict=True)
        if effect in FREES and is_buffer(value) and not is_allocation(base_of(value))
    }
    ends = (op for op in ops if op.next is None and isinstance(op.parent_op, AsyncLike))
    return {
        op: [
            v for v in op.operands if is_buffer(v) and _kind_of(v) in freed and _is_programs_own(v)
        ]
        for op in ends
    }


def _kind_of(buffer: Value) -> object:
    return element_of(buffer.type), getattr(buffer.type, "memory_space", None)


def _is_programs_own(buffer: Value) -> bool:
    """Whether the input has this buffer. It cannot free one that bufferization allocated."""
    owner = base_of(buffer).owner
    return not (isinstance(owner, Op) and owner.origin.note is ALLOCATED_BY_PASS)
