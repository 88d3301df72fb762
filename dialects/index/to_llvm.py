"""Converts the index dialect to the llvm dialect."""

from conversion import (
    ConversionPatternRewriter,
    Op,
    RewritePatternSet,
    Rewriter,
    conversion_pattern,
    rewrite_pattern,
)
from dialects import arith, llvm
from dialects.arith.builder import BinaryKind
from dialects.index import ops

_INSTRUCTIONS: dict[type[Op], type[Op]] = {
    ops.AddOp: llvm.AddOp,
    ops.SubOp: llvm.SubOp,
    ops.MulOp: llvm.MulOp,
    ops.DivSOp: llvm.SDivOp,
    ops.DivUOp: llvm.UDivOp,
    ops.RemSOp: llvm.SRemOp,
    ops.RemUOp: llvm.URemOp,
    ops.MaxSOp: llvm.SMaxOp,
    ops.MaxUOp: llvm.UMaxOp,
    ops.MinSOp: llvm.SMinOp,
    ops.MinUOp: llvm.UMinOp,
    ops.ShlOp: llvm.ShlOp,
    ops.ShrSOp: llvm.AShrOp,
    ops.ShrUOp: llvm.LShrOp,
    ops.AndOp: llvm.AndOp,
    ops.OrOp: llvm.OrOp,
    ops.XOrOp: llvm.XOrOp,
}
_ROUNDING_DIVISIONS: dict[type[Op], BinaryKind] = {
    ops.CeilDivSOp: arith.CeilDivSIOp,
    ops.CeilDivUOp: arith.CeilDivUIOp,
    ops.FloorDivSOp: arith.FloorDivSIOp,
}


class ConvertIndexToLLVM(llvm.ConvertToLLVMPass, name="convert-index-to-llvm"):
    """Convert the index dialect to the llvm dialect."""

    dialect = "index"


def populate_index_to_llvm_patterns(
    converter: llvm.LLVMTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for all of index. A rounding division becomes that of `arith`."""
    patterns.add(llvm.OneToOneLowering(converter, _INSTRUCTIONS))
    patterns.add(lower_constant(converter), lower_comparison(converter), lower_cast(converter))
    patterns.add(expand_division.only(*_ROUNDING_DIVISIONS))


@conversion_pattern
def lower_constant(
    op: ops.ConstantOp | ops.BoolConstantOp | ops.SizeOfOp,
    adaptor: llvm.LLVMAdaptor,
    rewriter: ConversionPatternRewriter,
) -> None:
    value = adaptor.converter.index_type.width if isinstance(op, ops.SizeOfOp) else int(op.value)
    rewriter.replace_op(op, adaptor.build.constant(value, adaptor.type_of(op.result)))


@conversion_pattern
def lower_comparison(
    op: ops.CmpOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    rewriter.replace_op(op, llvm.ICmpOp(op.predicate, adaptor[op.lhs], adaptor[op.rhs]))


@conversion_pattern
def lower_cast(
    op: ops.CastOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    type_, is_signed = adaptor.type_of(op.result), isinstance(op, ops.CastSOp)
    rewriter.replace_op(op, adaptor.build.resize(adaptor[op.input], type_, is_signed=is_signed))


@rewrite_pattern
def expand_division(op: ops.BinaryOp, rewriter: Rewriter) -> None:
    rewriter.replace_op(op, _ROUNDING_DIVISIONS[type(op)](op.lhs, op.rhs))
