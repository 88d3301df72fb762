"""Privatization: a buffer in parallel loops becomes a per-iteration slice of one outside them.

Preconditions: the buffer is local and of static size, and the loops have static bounds.
"""

from collections.abc import Sequence
from math import prod

from conversion import I8, MemRefType, Op, Rewriter, byte_size
from conversion.analysis import runs_concurrently
from dialects.arith.ops import DivUIOp
from dialects.common.windows import Index
from dialects.memref.indices import IndexBuilder
from dialects.memref.ops import AllocOp, ViewOp
from dialects.scf.parallel import LoopNest


def parallel_loops_around(op: Op, function: Op) -> list[LoopNest] | None:
    """Innermost first. None if the number of threads that may run `op` at once is not known."""
    loops = []
    while (parent := op.parent_op) is not None and parent is not function:
        if runs_concurrently(parent):
            if not isinstance(parent, LoopNest) or parent.static_ranges is None:
                return None
            loops.append(parent)
        op = parent
    return loops


def expand_per_iteration(op: AllocOp, loops: Sequence[LoopNest], alignment: int) -> None:
    """Replaces an allocation that has no frees. Each part has that alignment at least."""
    rewriter, type_ = Rewriter(), op.result.type
    alignment = max(alignment, op.alignment or 1)
    size = -(-(byte_size(type_) or 0) // alignment) * alignment
    count = prod(len(values) for loop in loops for values in loop.static_ranges or ())
    whole = AllocOp(MemRefType((size * count,), I8, None, type_.memory_space), alignment)
    rewriter.at(op).before(loops[-1]).insert(whole)
    build = IndexBuilder(rewriter.before(op))
    shift = build.value(build.multiply(_iteration_number(loops, build), size))
    rewriter.replace_op(op, ViewOp(whole.result, shift, (), type_))


def _iteration_number(loops: Sequence[LoopNest], build: IndexBuilder) -> Index:
    number: Index = 0
    for loop in loops:
        for counter, values in zip(loop.counters, loop.static_ranges or (), strict=True):
            own = build.subtract(counter, values.start)
            own = own if values.step == 1 else build.binary(DivUIOp, own, values.step)
            number = build.add(build.multiply(number, len(values)), own)
    return number
