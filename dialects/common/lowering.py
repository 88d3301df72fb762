"""What the patterns that lower ops on buffers have in common."""

from collections.abc import Sequence

from conversion import Block, MatchFailure, Op, Rewriter, TensorLike, Value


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
