"""What the lowering passes and their patterns have in common."""

from collections.abc import Callable, Sequence

from conversion import (
    Block,
    ConversionTarget,
    MatchFailure,
    Op,
    RewritePatternSet,
    Rewriter,
    TensorLike,
    Value,
    apply_partial_conversion,
)


def apply_lowering(
    root: Op,
    populate: Callable[[RewritePatternSet], None],
    configure: Callable[[ConversionTarget], None],
) -> None:
    """The body of a lowering pass: a partial conversion of what `configure` marks illegal.

    All other ops are legal, and not just unknown, since a pattern may make only legal ones.
    """
    patterns, target = RewritePatternSet(), ConversionTarget()
    populate(patterns)
    configure(target)
    target.mark_unknown_op_dynamically_legal(lambda _: True)
    apply_partial_conversion(root, target, patterns)


def has_tensors(op: Op) -> bool:
    """Whether an operand is a tensor. The lowerings leave such ops for bufferization."""
    return any(isinstance(value.type, TensorLike) for value in op.operands)


def require_no_tensors(op: Op) -> None:
    """Declines an op on tensors."""
    if has_tensors(op):
        raise MatchFailure("it works on tensors; run --bufferize first")


def inline_body(rewriter: Rewriter, body: Block, arguments: Sequence[Value]) -> Sequence[Value]:
    """Moves the ops of `body` to the insertion point, and returns what its terminator passed on."""
    terminator = body.terminator
    rewriter.inline_block(body, arguments)
    rewriter.erase_op(terminator)
    return terminator.operands
