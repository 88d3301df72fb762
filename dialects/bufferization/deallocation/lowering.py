"""Spelling `clone`, `bufferization.dealloc` and `realloc` with plain allocations and frees."""

from collections.abc import Iterable

from conversion import UNIT, MemRefType, Op, Rewriter, Value, expect
from dialects.arith.ops import MinUIOp
from dialects.bufferization import ops
from dialects.bufferization.attributes import MANUAL_DEALLOCATION, is_marked_manual
from dialects.bufferization.interface.builder.conditions import Condition, ConditionBuilder
from dialects.bufferization.interface.copies import ASKED_FOR
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.common.windows import Window
from dialects.memref.ops import ReallocOp


def _builder(
    op: Op, options: BufferizationOptions, rewriter: Rewriter | None = None
) -> tuple[Rewriter, ConditionBuilder]:
    rewriter = (rewriter or Rewriter()).at(op)
    return rewriter, ConditionBuilder(rewriter, options, op.name)


def lower_clone(
    op: ops.CloneOp, options: BufferizationOptions, rewriter: Rewriter | None = None
) -> None:
    """An allocation and a copy."""
    rewriter, build = _builder(op, options, rewriter)
    rewriter.replace_op(op, [build.duplicate_as(op.input, op.result.type, ASKED_FOR)])


def lower_dealloc(
    op: ops.DeallocOp, options: BufferizationOptions, rewriter: Rewriter | None = None
) -> None:
    """Compares addresses, so that no buffer is freed twice, and none that is retained."""
    rewriter, build = _builder(op, options, rewriter)

    def is_among(buffer: Value, others: Iterable[tuple[Value, Condition]]) -> Condition:
        tests = [build.both(applies, build.is_same(buffer, other)) for other, applies in others]
        return build.any(tests)

    listed = [
        (buffer, build.known(flag)) for buffer, flag in zip(op.memrefs, op.conditions, strict=True)
    ]
    retained: list[tuple[Value, Condition]] = [(buffer, True) for buffer in op.retained]
    owned = [build.flag(is_among(buffer, listed)) for buffer in op.retained]
    conditions = [
        build.both(applies, build.negation(is_among(buffer, [*retained, *listed[:index]])))
        for index, (buffer, applies) in enumerate(listed)
    ]
    for condition, buffer in zip(conditions, op.memrefs, strict=True):
        build.free_if(condition, buffer)
    rewriter.replace_op(op, owned)


def expand_realloc(
    op: ReallocOp, rewriter: Rewriter, options: BufferizationOptions, frees: bool = True
) -> None:
    """A new buffer, which gets as many elements as both have."""
    build = ConditionBuilder(rewriter.at(op), options.replace(alignment=op.alignment), op.name)
    new = build.allocate(op.result.type, [] if op.size is None else [op.size])
    if isinstance(new.owner, Op) and is_marked_manual(op.result):
        rewriter.set_attributes(new.owner, {MANUAL_DEALLOCATION: UNIT})
    sizes = build.size(op.source, 0), build.size(new, 0)
    if 0 not in sizes:
        static = [size for size in sizes if isinstance(size, int)]
        kept = Window.box([0], [min(static) if len(static) == 2 else build.binary(MinUIOp, *sizes)])
        source = build.subview(expect(op.source, MemRefType), kept)
        build.copy(source, build.subview(new, kept), ASKED_FOR)
    if frees:
        build.deallocate(op.source)
    rewriter.replace_op(op, [new])
