"""Buffers that don't escape share one allocation, or reuse one of provably the same size.

What must hold of a buffer: it is local, its layout is certainly row-major, and no other thread sees
it. Two share bytes only if their live ranges are apart, and no parallel loop holds just one.
"""

from collections.abc import Mapping, Sequence
from heapq import heappop, heappush

from conversion import I8, MemRefType, Op, Region, Rewriter, byte_size
from conversion.analysis import BufferUses, runs_concurrently
from dialects.bufferization.optimize.allocations import local_allocations, may_be_thread_shared
from dialects.bufferization.optimize.offsets import Request, assign_offsets
from dialects.memref.indices import IndexBuilder, index_key
from dialects.memref.ops import AllocOp, DeallocOp, ViewOp
from dialects.memref.view_types import is_row_major

ALIGNMENT = 64


def pack_buffers(uses: BufferUses, alignment: int = ALIGNMENT) -> None:
    """Packs the buffers of one function."""
    static: dict[object, list[AllocOp]] = {}
    dynamic: dict[object, list[AllocOp]] = {}
    for op in local_allocations(uses):
        type_ = op.result.type
        if may_be_thread_shared(op):
            continue
        if is_row_major(type_) and byte_size(type_):
            static.setdefault((_private_region(op), type_.memory_space), []).append(op)
        elif type_.count is None and not uses.of(op.result).frees:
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
    """The innermost region around `op` of which several runs may be under way at once."""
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
    alignment = max(alignment, *(op.alignment or 1 for op in allocs))
    sizes = [-(-(byte_size(op.result.type) or 0) // alignment) * alignment for op in allocs]
    offsets = assign_offsets(
        [Request(size, *ranges[op]) for size, op in zip(sizes, allocs, strict=True)]
    )
    total = max(map(int.__add__, offsets, sizes))
    region = _private_region(allocs[0])
    tops = [op.ancestor_in(region.entry) or region.entry.terminator for op in allocs]
    rewriter.at(min(tops, key=lambda op: op.order))
    arena_type = MemRefType((total,), I8, None, allocs[0].result.type.memory_space)
    arena = rewriter.insert(AllocOp(arena_type, alignment)).result
    shifts = {offset: IndexBuilder(rewriter).value(offset) for offset in sorted(set(offsets))}
    for free in frees:
        rewriter.erase_op(free)
    for op, offset in zip(allocs, offsets, strict=True):
        rewriter.at(op).replace_op(op, ViewOp(arena, shifts[offset], (), op.result.type))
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
