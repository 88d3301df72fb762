"""Converts the cf dialect to the llvm dialect."""

from collections.abc import Callable

from conversion import (
    I32,
    BranchLike,
    ConversionPatternRewriter,
    IntegerType,
    MatchFailure,
    Op,
    RewritePatternSet,
    conversion_pattern,
    expect,
)
from dialects import llvm
from dialects.cf import ops

_BRANCHES: dict[type[Op], type[Op]] = {
    ops.BranchOp: llvm.BrOp,
    ops.CondBranchOp: llvm.CondBrOp,
    ops.SwitchOp: llvm.SwitchOp,
}


class ConvertControlFlowToLLVM(llvm.ConvertToLLVMPass, name="convert-cf-to-llvm"):
    """Convert the cf dialect to the llvm dialect."""

    dialect = "cf"


def populate_cf_to_llvm_patterns(
    converter: llvm.LLVMTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for all of cf. A branch also converts the arguments of its successors."""
    patterns.add(lower_branch(converter).only(*_BRANCHES), lower_assert(converter))


@conversion_pattern
def lower_branch(
    op: BranchLike, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    """The blocks that a loop became are newer than their function's conversion, so this does it."""
    converter, operands = adaptor.converter, [adaptor.all(value) for value in op.operands]
    for block in op.successors:
        if block.arguments and not converter.is_legal(block):
            rewriter.apply_signature_conversion(block, converter.convert_block_signature(block))
    attributes = op.attributes
    if any(len(values) != 1 for values in operands):
        edges = [adaptor.flat(values) for values in op.successor_operands()]
        attributes = op.redirected(op.successors, edges).attributes  # they count the operands
    flat = [value for values in operands for value in values]
    rewriter.replace_op(op, _BRANCHES[type(op)].create(flat, (), attributes, (), op.successors))


@conversion_pattern
def lower_assert(
    op: ops.AssertOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    def print_and_abort(build: llvm.LLVMBuilder) -> None:
        build.call("puts", [build.string(op.msg, "assert_msg")])
        build.call("fflush", [build.emit(llvm.ZeroOp(llvm.POINTER))], I32)  # `abort` does not
        build.call("abort", [])

    replace_assert(op, adaptor, print_and_abort)


def replace_assert(
    op: ops.AssertOp, adaptor: llvm.LLVMAdaptor, fail: Callable[[llvm.LLVMBuilder], object]
) -> None:
    """Replaces an assertion by a branch to what `fail` builds, which must not return."""
    rewriter, region, before = adaptor.rewriter, adaptor.build.region, op.block
    if not llvm.may_have_blocks(region):
        raise MatchFailure("the region around it must stay one block")
    condition, after = expect(adaptor[op.condition], IntegerType), rewriter.split_block(op)
    failure = rewriter.create_block(region, before=after)
    fail(adaptor.build)
    rewriter.insert(llvm.UnreachableOp())
    rewriter.at_end(before).insert(llvm.CondBrOp(condition, after, (), failure, ()))
    rewriter.erase_op(op)
