"""Buffers that don't escape share one allocation, or reuse one of provably the same size.

Preconditions: a buffer is local, its layout is certainly row-major, and no other thread sees it.
Two share bytes only if their live ranges are disjoint, and they are in the same parallel loops.
"""

from collections.abc import Mapping, Sequence
from heapq import heappop, heappush

from conversion import (
    I8,
    Attribute,
    FunctionLike,
    MemRefType,
    Op,
    Region,
    Rewriter,
    Value,
    byte_size,
    expect,
)
from conversion.analysis import BufferUses, CallGraph, runs_concurrently
from dialects.bufferization.interface.signatures import extend_call, extend_signature
from dialects.bufferization.optimize.allocations import (
    has_plain_layout,
    local_allocations,
    may_be_thread_shared,
)
from dialects.bufferization.optimize.offsets import Request, assign_offsets
from dialects.memref.indices import IndexBuilder, index_key
from dialects.memref.ops import AllocOp, DeallocOp, ViewOp

ALIGNMENT = 64


class ArenaLayout:
    """The offsets of allocations with known live ranges in one buffer of bytes."""

    def __init__(
        self, ranges: Mapping[AllocOp, tuple[int, int]], alignment: int, space: Attribute | None
    ) -> None:
        self.alignment = alignment = max([alignment, *(op.alignment or 1 for op in ranges)])
        requests = [
            Request(-(-(byte_size(op.result.type) or 0) // alignment) * alignment, first, last)
            for op, (first, last) in ranges.items()
        ]
        offsets = assign_offsets(requests)
        self.offsets = dict(zip(ranges, offsets, strict=True))
        self.size = max((o + r.size for o, r in zip(offsets, requests, strict=True)), default=0)
        self.type = MemRefType((self.size,), I8, None, space)

    def allocate(self, rewriter: Rewriter) -> Value[MemRefType]:
        """Builds an arena of that size."""
        return rewriter.insert(AllocOp(self.type, self.alignment)).result

    def replace_allocations(self, arena: Value[MemRefType], rewriter: Rewriter) -> dict[Op, Op]:
        """Replaces each by a view of `arena`. The offset constants go at the insertion point."""
        shifts = {n: IndexBuilder(rewriter).value(n) for n in sorted(set(self.offsets.values()))}
        views: dict[Op, Op] = {}
        for op, offset in self.offsets.items():
            views[op] = ViewOp(arena, shifts[offset], (), op.result.type)
            rewriter.at(op).replace_op(op, views[op])
        return views


def can_be_packed(op: AllocOp) -> bool:
    """Whether a view of an arena can replace the allocation, if its users are all known."""
    type_ = op.result.type
    return has_plain_layout(type_) and bool(byte_size(type_)) and not may_be_thread_shared(op)


def add_buffer_argument(
    function: FunctionLike, type_: MemRefType, alignment: int | None, calls: CallGraph
) -> Value[MemRefType]:
    """Appends an argument to a function, and allocates a buffer for it at each known call."""
    rewriter = Rewriter()
    extend_signature(function, [type_], (), rewriter)
    for call in calls.calls[function]:
        buffer = rewriter.at(call).insert(AllocOp(type_, alignment)).result
        extend_call(call, [buffer], (), rewriter)
    return expect(rewriter.add_argument(function.regions[0].entry, type_), MemRefType)


def pack_buffers(uses: BufferUses, alignment: int = ALIGNMENT) -> None:
    """Packs the buffers of one function."""
    static: dict[object, list[AllocOp]] = {}
    dynamic: dict[object, list[AllocOp]] = {}
    for op in local_allocations(uses):
        type_ = op.result.type
        if can_be_packed(op):
            static.setdefault((_private_region(op), type_.memory_space), []).append(op)
        elif type_.count is None and not (uses.of(op.result).frees or may_be_thread_shared(op)):
            key = op.parent, type_, op.attributes, *map(index_key, op.operands)
            dynamic.setdefault(key, []).append(op)
    ranges = {
        op: uses.live_range(op.result)
        for group in (*static.values(), *dynamic.values())
        for op in group
    }
    rewriter = Rewriter()
    for allocs in static.values():
        if len(allocs) > 1:
            frees = [free for op in allocs for free in uses.of(op.result).frees]
            _pack({op: ranges[op] for op in allocs}, frees, alignment, rewriter)
    for allocs in dynamic.values():
        _reuse({op: ranges[op] for op in allocs}, rewriter)


def _private_region(op: Op) -> Region:
    """The innermost region around `op` that may run concurrently with itself."""
    while (parent := op.parent_op) is not None and not runs_concurrently(parent):
        op = parent
    assert op.block.parent is not None
    return op.block.parent


def _pack(
    ranges: Mapping[AllocOp, tuple[int, int]],
    frees: Sequence[Op],
    alignment: int,
    rewriter: Rewriter,
) -> None:
    allocs = list(ranges)
    layout = ArenaLayout(ranges, alignment, allocs[0].result.type.memory_space)
    region = _private_region(allocs[0])
    tops = [op.ancestor_in(region.entry) or region.entry.terminator for op in allocs]
    rewriter.at(min(tops, key=lambda op: op.order))
    arena = layout.allocate(rewriter)
    layout.replace_allocations(arena, rewriter)
    for free in frees:
        rewriter.erase_op(free)
    for block in region.blocks if frees else ():
        if not block.successors:
            rewriter.at(block.terminator).insert(DeallocOp(arena))


def _reuse(ranges: Mapping[AllocOp, tuple[int, int]], rewriter: Rewriter) -> None:
    idle: list[tuple[int, int, AllocOp]] = []
    for number, (op, (first, last)) in enumerate(ranges.items()):
        if idle and idle[0][0] < first:
            earlier = heappop(idle)[2]
            rewriter.replace_op(op, earlier)
            op = earlier
        heappush(idle, (last, number, op))
