"""Marks the `to_tensor` ops of a conversion `restrict`, which mlir-opt needs to finish the job."""

from collections.abc import Sequence
from functools import cache

from conversion import IsolatedFromAbove, Op, Rewriter, Value, get_analysis
from conversion.analysis import BufferUses, CalleeEffects, CallGraph
from dialects.bufferization.ops import ToTensorOp


def mark_restrict(root: Op, made: Sequence[ToTensorOp]) -> None:
    """Marks each of them, unless its memory is written between it and another tensor of it.

    As with C's `restrict`, aliases that only read do not break the promise.
    """
    callees = CalleeEffects(get_analysis(CallGraph, root))
    uses_in = cache(lambda scope: BufferUses(scope, callees))

    @cache
    def is_only_read_between_tensors(uses: BufferUses, base: Value) -> bool:
        tensors = [op for op in uses.of(base).captures if isinstance(op, ToTensorOp)]
        first, last = uses.order.start[tensors[0]], uses.order.start[tensors[-1]]
        is_one_writable = len(tensors) > 1 and any(op.writable for op in tensors)
        return not is_one_writable and uses.clobber(base, first, last, is_exclusive=True) is None

    marked = []
    for op in made:
        uses = uses_in(op.enclosing(IsolatedFromAbove) or root)
        if is_only_read_between_tensors(uses, uses.base(op.buffer)):
            marked.append(op)
    rewriter = Rewriter()
    for op in marked:
        rewriter.modify(op, restrict=True)
