"""Shared by the rewrites: which allocations may be moved or merged, and the loop over functions."""

from collections.abc import Callable

from conversion import (
    IntegerAttr,
    KernelLike,
    MemorySpaceLike,
    MemRefType,
    Op,
    Value,
    byte_size,
    get_analysis,
    transaction,
)
from conversion.analysis import BufferUses, CalleeEffects, CallGraph, may_run_later
from dialects.bufferization.attributes import is_marked_manual
from dialects.bufferization.interface.options import current_options
from dialects.memref.ops import (
    AllocOp,
    CastOp,
    CollapseShapeOp,
    DeallocOp,
    ExpandShapeOp,
    ReinterpretCastOp,
)
from dialects.memref.view_types import is_row_major

_WHOLE_VIEWS = (CastOp, CollapseShapeOp, ExpandShapeOp)

_THREAD_SHARED_SPACE = 3
"""Workgroup memory, as NVVM and ROCDL number it."""


def transform_functions(root: Op, *steps: Callable[[BufferUses], None]) -> None:
    """Runs the steps on each function, callees first. No step may add or remove a call."""
    callees = CalleeEffects(get_analysis(CallGraph, root))
    with transaction():
        for function in callees.calls.bodies():
            for step in steps:
                step(get_analysis(BufferUses, function, callees))


def local_allocations(uses: BufferUses) -> list[AllocOp]:
    """The allocations whose every use is known, and that are not marked for manual deallocation."""
    return [
        op
        for op in uses.order.ops.find(AllocOp)
        if uses.of(op.result).is_local
        and not is_marked_manual(op.result)
        and all(isinstance(free, DeallocOp) for free in uses.of(op.result).frees)
    ]


def has_plain_layout(type_: MemRefType) -> bool:
    """Whether it is row-major. An unknown attribute may be a layout, unless the options set it."""
    is_chosen = type_.memory_space is current_options().memory_space
    return is_row_major(type_) or (is_chosen and type_.layout is None)


def may_be_thread_shared(op: AllocOp) -> bool:
    """Whether other threads may see the buffer, and still use it after this one is done with it.

    The default and private memory spaces are never shared. A numbered space, or the one that the
    options set, is shared if it is workgroup memory or the code may be a kernel. Any other may be.
    """
    space = op.result.type.memory_space
    if space is None or (isinstance(space, MemorySpaceLike) and space.is_thread_private):
        return False
    if isinstance(space, MemorySpaceLike) and space.is_workgroup_shared:
        return True
    if isinstance(space, IntegerAttr):
        if space.value == _THREAD_SHARED_SPACE:
            return True
    elif space is not current_options().memory_space:
        return True
    return any(may_run_later(outer) or isinstance(outer, KernelLike) for outer in op.ancestors())


def whole_allocation(buffer: Value) -> AllocOp | None:
    """The allocation, if `buffer` is one or is a view of all its elements in the same order."""
    while isinstance(view := buffer.owner, (*_WHOLE_VIEWS, ReinterpretCastOp)):
        source, result = view.source.type, view.result.type
        if isinstance(view, ReinterpretCastOp):
            is_plain = all(isinstance(t, MemRefType) and t.layout is None for t in (source, result))
            if not is_plain or not byte_size(source) or byte_size(source) != byte_size(result):
                return None
        buffer = view.source
    return buffer.owner if isinstance(buffer.owner, AllocOp) else None
