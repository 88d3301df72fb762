"""Spelling `clone`, `bufferization.dealloc` and `realloc` with plain allocations and frees."""

from collections.abc import Iterable

from conversion import MemRefType, Op, Rewriter, Value, expect
from dialects.arith.ops import MinUIOp
from dialects.bufferization import ops
from dialects.bufferization.interface.builder.conditions import Condition, ConditionBuilder
from dialects.bufferization.interface.copies import ASKED_FOR
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.usage import base_of
from dialects.common.windows import Window
from dialects.memref.ops import LoadOp, ReallocOp


def lower_for_deallocation(all_ops: Iterable[Op]) -> None:
    """Leaves `memref.dealloc` as the only built-in op that frees."""
    for op in all_ops:
        if isinstance(op, ReallocOp):
            # Deallocation frees no buffer that is loaded from another.
            expand_realloc(op, frees=isinstance(base_of(op.source).owner, LoadOp))
        elif isinstance(op, ops.DeallocOp):
            lower_dealloc(op)


def _builder(op: Op, alignment: int | None = None) -> tuple[Rewriter, ConditionBuilder]:
    rewriter = Rewriter().at(op)
    return rewriter, ConditionBuilder(rewriter, BufferizationOptions(alignment=alignment), op.name)


def lower_clone(op: ops.CloneOp) -> None:
    """An allocation and a copy."""
    rewriter, build = _builder(op)
    rewriter.replace_op(op, [build.duplicate_as(op.input, op.result.type, ASKED_FOR)])


def lower_dealloc(op: ops.DeallocOp) -> None:
    """Compares addresses, so that no buffer is freed twice, and none that is retained."""
    rewriter, build = _builder(op)

    def is_among(buffer: Value, others: Iterable[tuple[Value, Condition]]) -> Condition:
        tests = (build.both(applies, build.is_same(buffer, other)) for other, applies in others)
        return build.any(tests)

    listed = [
        (buffer, build.known(flag)) for buffer, flag in zip(op.memrefs, op.conditions, strict=True)
    ]
    retained: list[tuple[Value, Condition]] = [(buffer, True) for buffer in op.retained]
    owned = [build.flag(is_among(buffer, listed)) for buffer in op.retained]
    duties = [
        build.both(applies, build.negation(is_among(buffer, [*retained, *listed[:index]])))
        for index, (buffer, applies) in enumerate(listed)
    ]
    for duty, buffer in zip(duties, op.memrefs, strict=True):
        build.free_if(duty, buffer)
    rewriter.replace_op(op, owned)


def expand_realloc(op: ReallocOp, frees: bool) -> None:
    """A new buffer, which gets as many elements as both have."""
    rewriter, build = _builder(op, op.alignment)
    new = build.allocate(op.result.type, [] if op.size is None else [op.size])
    old_size, new_size = build.size(op.source, 0), build.size(new, 0)
    if isinstance(old_size, int) and isinstance(new_size, int):
        kept = Window.box([0], [min(old_size, new_size)])
    else:
        kept = Window.box([0], [build.binary(MinUIOp, old_size, new_size)])
    build.copy(
        build.subview(expect(op.source, MemRefType), kept), build.subview(new, kept), ASKED_FOR
    )
    if frees:
        build.deallocate(op.source)
    rewriter.replace_op(op, [new])
