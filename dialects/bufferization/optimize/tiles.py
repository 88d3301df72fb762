"""A tile whose size shrinks at the end of a loop gets a buffer that fits the first iteration.

Tiling leaves sizes such as `affine.min(32, size - i)`, which keep an allocation in its loop.
Preconditions: bufferization allocated the buffer, it is local and row-major, and each result of the
map is a sum in which the induction variable has a negative factor or none. Steps are positive, so
the first tile is then the largest.
"""

from conversion import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineSum,
    AffineSymbol,
    Dominance,
    IndexType,
    LoopLike,
    Op,
    Rewriter,
    Value,
    constant_int,
    expect,
)
from conversion.analysis import ALLOCATED_BY_PASS, BufferUses
from dialects.affine.ops import MinOp
from dialects.bufferization.interface.builder.buffers import BufferBuilder
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.optimize.allocations import local_allocations
from dialects.common.windows import Index, dynamic_part, mix, static_part
from dialects.memref.ops import AllocOp


def widen_tiles(uses: BufferUses) -> None:
    """Rewrites one function. Its tiles can then be hoisted, and packed if they are static."""
    rewriter, dominance = Rewriter(), Dominance()
    build = BufferBuilder(rewriter, BufferizationOptions())
    largest: dict[Index, Index] = {}
    for op in [op for op in local_allocations(uses) if _may_be_tile(op)]:
        for size in op.dynamic_sizes:
            if size not in largest:
                largest[size] = _in_first_iteration(size, rewriter, dominance)
        if any(largest[size] is not size for size in op.dynamic_sizes):
            type_ = op.result.type
            sizes = [largest.get(size, size) for size in mix(type_.shape, op.dynamic_sizes)]
            dynamic = [expect(size, IndexType) for size in dynamic_part(sizes)]
            wider = AllocOp(type_.replace(shape=static_part(sizes)), op.alignment, dynamic)
            buffer = rewriter.at(op).insert(wider).result
            rewriter.replace_op(op, [build.reinterpret(buffer, type_, op.dynamic_sizes)])


def _may_be_tile(op: AllocOp) -> bool:
    is_plain = op.origin.note is ALLOCATED_BY_PASS and op.result.type.layout is None
    return is_plain and any(isinstance(size.owner, MinOp) for size in op.dynamic_sizes)


def _in_first_iteration(size: Value, rewriter: Rewriter, dominance: Dominance) -> Index:
    """A bound of `size`, computed outside as many loops as possible; or else `size` itself."""
    op = size.owner
    if not isinstance(op, MinOp):
        return size
    operands = list(op.operands)
    outermost: Op = op
    while isinstance(loop := outermost.parent_op, LoopLike) and loop.bounds:
        counter = loop.regions[0].entry.arguments[0]
        first = [loop.bounds[0] if value is counter else value for value in operands]
        leaves = {_leaf(op, i) for i, value in enumerate(operands) if value is counter}
        if not all(dominance.is_available(value, loop) for value in first):
            break
        if not all(_never_grows(result, leaves) for result in op.map.results):
            break
        operands, outermost = first, loop
    if operands == list(op.operands):
        return size
    numbers = [number for number in map(constant_int, operands) if number is not None]
    if len(numbers) == len(operands):
        return max(min(op.map.evaluate(*numbers)), 0)
    rewriter.at(op).before(outermost)
    return rewriter.insert(op.create(operands, [size.type], op.attributes)).result


def _leaf(op: MinOp, position: int) -> AffineExpr:
    return AffineDim(position) if position < op.map.dims else AffineSymbol(position - op.map.dims)


def _never_grows(expr: AffineExpr, counters: set[AffineExpr]) -> bool:
    """Whether `expr` cannot grow with the counters. It refuses a division, which may trap."""
    if isinstance(expr, AffineSum):
        return all(_never_grows(term, counters) for term in expr.terms)
    if not isinstance(expr, AffineBinary):
        return expr not in counters
    if expr.operator != "*" or not isinstance(expr.rhs, AffineConstant):
        return False
    is_leaf = not isinstance(expr.lhs, AffineSum | AffineBinary)
    return is_leaf and (expr.rhs.value <= 0 or expr.lhs not in counters)
