"""The kind of pattern that these conversions are: a function from an op to its results."""

from collections.abc import Callable, Sequence
from typing import Any

from conversion import (
    ConversionPatternRewriter,
    ConversionTarget,
    MatchFailure,
    Op,
    OpConversionPattern,
    Value,
)
from dialects import llvm
from dialects.vector.ops import MaskOp

Replacement = Op | Value | Sequence[Value]


class RowLowering(OpConversionPattern[Op, llvm.LLVMAdaptor]):
    """Replaces an op by what `function` builds, if it is of a form that `left` finds legal."""

    left: ConversionTarget
    function: Callable[[Any, llvm.LLVMAdaptor], Replacement]  # Any: the root

    @property
    def name(self) -> str:
        return f"{self.function.__name__}_to_llvm"

    def match_and_rewrite(
        self, op: Op, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
    ) -> None:
        if self.left.is_illegal(op) or isinstance(op.parent_op, MaskOp):
            raise MatchFailure("LLVM has no instruction for this form of it")
        rewriter.replace_op(op, self.function(op, adaptor))
