"""Converts the ub dialect to the llvm dialect."""

from conversion import ConversionPatternRewriter, RewritePatternSet, conversion_pattern
from dialects import llvm
from dialects.ub import ops


class ConvertUBToLLVM(llvm.ConvertToLLVMPass, name="convert-ub-to-llvm"):
    """Convert the ub dialect to the llvm dialect."""

    dialect = "ub"


def populate_ub_to_llvm_patterns(
    converter: llvm.LLVMTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for all of ub."""
    patterns.add(lower_poison(converter))
    patterns.add(llvm.OneToOneLowering(converter, {ops.UnreachableOp: llvm.UnreachableOp}))


@conversion_pattern
def lower_poison(
    op: ops.PoisonOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    rewriter.replace_op(op, llvm.PoisonOp(adaptor.type_of(op.result)))
