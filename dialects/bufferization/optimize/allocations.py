"""Which allocations the rewrites may move or merge, and how those run on each function."""

from collections.abc import Callable

from conversion import (
    IntegerAttr,
    KernelLike,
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

_KEEP_ALL = (CastOp, CollapseShapeOp, ExpandShapeOp)

_THREAD_SHARED_SPACE = 3
"""Workgroup memory, as NVVM and ROCDL number it."""


def transform_functions(root: Op, *steps: Callable[[BufferUses], None]) -> None:
    """Runs the steps on each function. None may add or remove a call."""
    callees = CalleeEffects(get_analysis(CallGraph, root))
    with transaction():
        for function in callees.calls.bodies():
            for step in steps:
                step(get_analysis(BufferUses, function, callees))


def local_allocations(uses: BufferUses) -> list[AllocOp]:
    """The allocations whose every use is known, and that nobody asked to manage themselves."""
    return [
        op
        for op in uses.order.start
        if isinstance(op, AllocOp)
        and uses.of(op.result).is_local
        and not is_marked_manual(op.result)
        and all(isinstance(free, DeallocOp) for free in uses.of(op.result).frees)
    ]


def has_plain_layout(type_: MemRefType) -> bool:
    """Whether it is row-major. What the options call a memory space is known to be no layout."""
    is_chosen = type_.memory_space is current_options().memory_space
    return is_row_major(type_) or (is_chosen and type_.layout is None)


def may_be_thread_shared(op: AllocOp) -> bool:
    """Whether other threads may see the buffer, and still use it after this one is done with it.

    That takes a memory space. A numbered one, or the one that the options give all buffers, counts
    only if it is that of workgroups, or if the code may be a kernel.
    """
    space = op.result.type.memory_space
    if space is None or "<private>" in str(space):
        return False
    if isinstance(space, IntegerAttr):
        if space.value == _THREAD_SHARED_SPACE:
            return True
    elif space is not current_options().memory_space or "workgroup" in str(space).lower():
        return True
    return any(may_run_later(outer) or isinstance(outer, KernelLike) for outer in op.ancestors())


def whole_allocation(buffer: Value) -> AllocOp | None:
    """The allocation of which `buffer` shows all elements, in their order."""
    while isinstance(view := buffer.owner, (*_KEEP_ALL, ReinterpretCastOp)):
        source, result = view.source.type, view.result.type
        if isinstance(view, ReinterpretCastOp):
            is_plain = all(isinstance(t, MemRefType) and t.layout is None for t in (source, result))
            if not is_plain or not byte_size(source) or byte_size(source) != byte_size(result):
                return None
        buffer = view.source
    return buffer.owner if isinstance(buffer.owner, AllocOp) else None
