"""Buffers that don't escape share one allocation, or reuse one of provably the same size."""

from collections.abc import Callable, Sequence
from heapq import heappop, heappush

from conversion import I8, ChoiceLike, LoopLike, MemRefType, Op, Region, Rewriter, Value, byte_size
from dialects.bufferization.interface.builder.indices import IndexBuilder, index_key
from dialects.bufferization.optimize.accesses import Accesses
from dialects.bufferization.optimize.offsets import Request, assign_offsets
from dialects.bufferization.usage import is_marked_manual
from dialects.memref.ops import AllocOp, DeallocOp, ViewOp

ALIGNMENT = 64


def local_allocations(
    accesses: Accesses, is_wanted: Callable[[AllocOp], bool] = bool
) -> list[AllocOp]:
    """The allocations whose every use is known, and that nobody asked to manage themselves."""
    return [
        op
        for op in accesses.timeline.start
        if isinstance(op, AllocOp)
        and op.is_live
        and is_wanted(op)
        and not is_marked_manual(op.result)
        and accesses.is_local(op.result)
        and all(isinstance(free, DeallocOp) for free in accesses.of(op.result).frees)
    ]


def pack_buffers(accesses: Accesses, alignment: int = ALIGNMENT) -> None:
    """Packs the buffers of one function."""
    rewriter = Rewriter()
    static: dict[object, list[AllocOp]] = {}
    dynamic: dict[object, list[AllocOp]] = {}
    for op in local_allocations(accesses):
        type_ = op.result.type
        if type_.layout is None and byte_size(type_):
            static.setdefault((_private_region(op), type_.memory_space), []).append(op)
        elif type_.count is None and not accesses.of(op.result).frees:
            key = op.parent, type_, op.attributes, *map(index_key, op.operands)
            dynamic.setdefault(key, []).append(op)
    for allocs in static.values():
        if len(allocs) > 1:
            _pack(allocs, accesses, alignment, rewriter)
    for allocs in dynamic.values():
        _reuse(allocs, accesses, rewriter)


def _private_region(op: Op) -> Region:
    """The innermost region around `op` of which several runs may be under way at once."""
    while isinstance(parent := op.parent_op, ChoiceLike | LoopLike):
        op = parent
    assert op.block.parent is not None
    return op.block.parent


def _lifetime(op: AllocOp, accesses: Accesses) -> tuple[int, int]:
    usage = accesses.of(op.result)
    if usage.frees:
        usage.users = [user for user in usage.users if not isinstance(user, DeallocOp)]
    return accesses.span(op)


def _pack(
    allocs: Sequence[AllocOp], accesses: Accesses, alignment: int, rewriter: Rewriter
) -> None:
    alignment = max(alignment, *(op.alignment or 1 for op in allocs))
    sizes = [-(-(byte_size(op.result.type) or 0) // alignment) * alignment for op in allocs]
    requests = [
        Request(size, *_lifetime(op, accesses)) for size, op in zip(sizes, allocs, strict=True)
    ]
    offsets = assign_offsets(requests)
    total = max(map(int.__add__, offsets, sizes))
    region = _private_region(allocs[0])
    tops = [op.ancestor_in(region.entry) or region.entry.terminator for op in allocs]
    rewriter.at(min(tops, key=lambda op: op.order))
    arena_type = MemRefType((total,), I8, None, allocs[0].result.type.memory_space)
    arena = rewriter.insert(AllocOp(arena_type, alignment)).result
    shifts = {offset: IndexBuilder(rewriter).value(offset) for offset in sorted(set(offsets))}
    frees = [free for op in allocs for free in accesses.of(op.result).frees]
    for free in frees:
        rewriter.erase_op(free)
    for op, offset in zip(allocs, offsets, strict=True):
        rewriter.at(op).replace_op(op, ViewOp(arena, shifts[offset], (), op.result.type))
    if frees:
        _free_on_leaving(arena, region, rewriter)


def _free_on_leaving(arena: Value[MemRefType], region: Region, rewriter: Rewriter) -> None:
    for block in region.blocks:
        if not block.successors:
            rewriter.at(block.terminator).insert(DeallocOp(arena))


def _reuse(allocs: Sequence[AllocOp], accesses: Accesses, rewriter: Rewriter) -> None:
    idle: list[tuple[int, int, AllocOp]] = []
    for number, op in enumerate(allocs):
        first, last = accesses.span(op)
        if idle and idle[0][0] < first:
            earlier = heappop(idle)[2]
            accesses.merge(earlier.result, accesses.of(op.result))
            rewriter.replace_op(op, earlier)
            op = earlier
        heappush(idle, (last, number, op))
