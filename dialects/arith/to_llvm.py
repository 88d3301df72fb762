"""Converts the arith dialect to the llvm dialect. Most of it is a table."""

from conversion import (
    AnyMemRef,
    ConversionPatternRewriter,
    IntegerAttr,
    IntegerType,
    MatchFailure,
    Op,
    RewritePatternSet,
    Rewriter,
    Value,
    conversion_pattern,
    element_of,
    rewrite_pattern,
    width_of,
    with_element,
)
from dialects import llvm
from dialects.arith import ops
from dialects.arith.builder import ArithBuilder

_INSTRUCTIONS: dict[type[Op], type[Op]] = {
    ops.AddIOp: llvm.AddOp,
    ops.SubIOp: llvm.SubOp,
    ops.MulIOp: llvm.MulOp,
    ops.DivSIOp: llvm.SDivOp,
    ops.DivUIOp: llvm.UDivOp,
    ops.RemSIOp: llvm.SRemOp,
    ops.RemUIOp: llvm.URemOp,
    ops.ShLIOp: llvm.ShlOp,
    ops.ShRSIOp: llvm.AShrOp,
    ops.ShRUIOp: llvm.LShrOp,
    ops.AndIOp: llvm.AndOp,
    ops.OrIOp: llvm.OrOp,
    ops.XOrIOp: llvm.XOrOp,
    ops.MaxSIOp: llvm.SMaxOp,
    ops.MaxUIOp: llvm.UMaxOp,
    ops.MinSIOp: llvm.SMinOp,
    ops.MinUIOp: llvm.UMinOp,
    ops.CmpIOp: llvm.ICmpOp,
    ops.NegFOp: llvm.FNegOp,
    ops.AddFOp: llvm.FAddOp,
    ops.SubFOp: llvm.FSubOp,
    ops.MulFOp: llvm.FMulOp,
    ops.DivFOp: llvm.FDivOp,
    ops.RemFOp: llvm.FRemOp,
    ops.MaximumFOp: llvm.MaximumOp,
    ops.MinimumFOp: llvm.MinimumOp,
    ops.MaxNumFOp: llvm.MaxNumOp,
    ops.MinNumFOp: llvm.MinNumOp,
    ops.CmpFOp: llvm.FCmpOp,
    ops.ExtSIOp: llvm.SExtOp,
    ops.ExtUIOp: llvm.ZExtOp,
    ops.TruncIOp: llvm.TruncOp,
    ops.ExtFOp: llvm.FPExtOp,
    ops.SIToFPOp: llvm.SIToFPOp,
    ops.UIToFPOp: llvm.UIToFPOp,
    ops.FPToSIOp: llvm.FPToSIOp,
    ops.FPToUIOp: llvm.FPToUIOp,
}
_DEFAULT_ROUNDING = None, "to_nearest_even"


class ConvertArithToLLVM(llvm.ConvertToLLVMPass, name="convert-arith-to-llvm"):
    """Convert the arith dialect to the llvm dialect."""

    dialect = "arith"


def populate_arith_to_llvm_patterns(
    converter: llvm.LLVMTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for what `--arith-expand` and `--lower-vector` leave of arith."""
    patterns.add(llvm.OneToOneLowering(converter, _INSTRUCTIONS))
    patterns.add(lower_constant(converter), lower_select(converter), lower_truncf(converter))
    patterns.add(lower_bitcast(converter), lower_index_cast(converter))
    patterns.add(lower_extended_sum(converter), lower_extended_product(converter))
    patterns.add(expand_rounding_mode)


@conversion_pattern
def lower_constant(
    op: ops.ConstantOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    value = op.value.value if isinstance(op.value, IntegerAttr) else op.value
    rewriter.replace_op(op, adaptor.build.constant(value, adaptor.type_of(op.result)))


@conversion_pattern
def lower_select(
    op: ops.SelectOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    """LLVM selects between values of any type, and so between memref descriptors too."""
    llvm.require_one_row(op.condition.type)
    pairs = zip(adaptor.all(op.true_value), adaptor.all(op.false_value), strict=True)
    parts = [adaptor.build.emit(llvm.SelectOp(adaptor[op.condition], a, b)) for a, b in pairs]
    rewriter.replace_op_with_multiple(op, [parts])


@conversion_pattern
def lower_bitcast(
    op: ops.BitcastOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    llvm.require_one_row(op.result.type)
    if isinstance(op.result.type, AnyMemRef):  # a descriptor does not name its element type
        rewriter.replace_op(op, adaptor[op.input])
    else:
        type_ = adaptor.type_of(op.result)
        rewriter.replace_op(op, adaptor.build.cast(llvm.BitcastOp, adaptor[op.input], type_))


@conversion_pattern
def lower_index_cast(
    op: ops.IndexCastOp | ops.IndexCastUIOp,
    adaptor: llvm.LLVMAdaptor,
    rewriter: ConversionPatternRewriter,
) -> None:
    llvm.require_llvm_arithmetic(op)
    type_, is_signed = adaptor.type_of(op.result), isinstance(op, ops.IndexCastOp)
    rewriter.replace_op(op, adaptor.build.resize(adaptor[op.input], type_, is_signed=is_signed))


@conversion_pattern
def lower_extended_sum(
    op: ops.AddUIExtendedOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    llvm.require_llvm_arithmetic(op)
    build = adaptor.build
    pair = build.emit(llvm.UAddWithOverflowOp(adaptor[op.lhs], adaptor[op.rhs]))
    rewriter.replace_op(op, [build.extract(pair, 0), build.extract(pair, 1)])


@conversion_pattern
def lower_extended_product(
    op: ops.MulSIExtendedOp | ops.MulUIExtendedOp,
    adaptor: llvm.LLVMAdaptor,
    rewriter: ConversionPatternRewriter,
) -> None:
    """Multiplies at twice the width, and takes the two halves."""
    llvm.require_llvm_arithmetic(op)
    build, narrow = adaptor.build, adaptor.type_of(op.low)
    width, is_signed = width_of(element_of(narrow)), isinstance(op, ops.MulSIExtendedOp)
    wide = with_element(narrow, IntegerType(2 * width))
    lhs, rhs = (build.resize(adaptor[value], wide, is_signed=is_signed) for value in op.operands)
    low = build.emit(llvm.MulOp(lhs, rhs))
    high = build.emit(llvm.LShrOp(low, build.constant(width, wide)))
    rewriter.replace_op(op, [build.cast(llvm.TruncOp, half, narrow) for half in (low, high)])


@conversion_pattern
def lower_truncf(
    op: ops.TruncFOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    llvm.require_llvm_arithmetic(op)
    if op.roundingmode not in _DEFAULT_ROUNDING:
        raise MatchFailure("LLVM rounds only to the nearest float")
    rewriter.replace_op(op, llvm.FPTruncOp(adaptor[op.input], adaptor.type_of(op.result)))


@rewrite_pattern
def expand_rounding_mode(op: ops.TruncFOp, rewriter: Rewriter) -> None:
    """Picks one of the two floats around the input, which differ by 1 in their bits."""
    llvm.require_llvm_arithmetic(op)
    if op.roundingmode in _DEFAULT_ROUNDING:
        raise MatchFailure("it has no rounding mode")
    build, exact, narrow = ArithBuilder(rewriter), op.input, element_of(op.result.type)

    def step(number: Value, by: int) -> Value:
        bits = build.cast(ops.BitcastOp, number, IntegerType(width_of(narrow)))
        return build.cast(ops.BitcastOp, build.binary(ops.AddIOp, bits, by), narrow)

    def magnitude(number: Value) -> Value:
        wide = build.cast(ops.ExtFOp, number, element_of(exact.type))
        return build.binary(ops.MaximumFOp, wide, build.emit(ops.NegFOp(wide)))

    nearest, size = build.cast(ops.TruncFOp, exact, narrow), magnitude(exact)
    is_beyond = build.compare("ogt", magnitude(nearest), size)
    smaller = build.select(is_beyond, step(nearest, -1), nearest)
    larger = build.select(build.compare("olt", magnitude(smaller), size), step(smaller, 1), smaller)
    if op.roundingmode == "toward_zero":
        rounded = smaller
    elif op.roundingmode == "to_nearest_away":
        below = build.binary(ops.SubFOp, size, magnitude(smaller))
        above = build.binary(ops.SubFOp, magnitude(larger), size)
        rounded = build.select(build.compare("oeq", below, above), larger, nearest)
    else:
        is_outward = build.compare("ogt" if op.roundingmode == "upward" else "olt", exact, 0.0)
        rounded = build.select(is_outward, larger, smaller)
    rewriter.replace_op(op, rounded)
