"""Converts the complex dialect to the llvm dialect. A number is a struct of its two parts."""

from conversion import (
    ArrayAttr,
    ComplexType,
    ConversionPatternRewriter,
    Op,
    RewritePatternSet,
    Rewriter,
    Value,
    VectorType,
    conversion_pattern,
    expect,
    rewrite_pattern,
)
from dialects import arith, llvm
from dialects.complex import ops
from dialects.complex.formulas import FORMULAS, Real
from dialects.complex.transcendental import TRANSCENDENTAL

_EXPANDED = {
    kind: formula
    for kind, formula in (FORMULAS | TRANSCENDENTAL).items()
    if kind not in (ops.CreateOp, ops.ReOp, ops.ImOp)
}


class ConvertComplexToLLVM(llvm.ConvertToLLVMPass, name="convert-complex-to-llvm"):
    """Convert the complex dialect to the llvm dialect."""

    dialect = "complex"


def populate_complex_to_llvm_patterns(
    converter: llvm.LLVMTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for all of complex. Its arithmetic becomes `arith` and `math` ops."""
    patterns.add(lower_constant(converter), lower_create(converter), lower_part(converter))
    patterns.add(lower_bitcast(converter), expand_formula.only(*_EXPANDED))


@conversion_pattern
def lower_constant(
    op: ops.ConstantOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    rewriter.replace_op(op, adaptor.build.constant(ArrayAttr(op.value), adaptor.type_of(op.result)))


@conversion_pattern
def lower_create(
    op: ops.CreateOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    parts = adaptor.each(op.operands)
    rewriter.replace_op(op, adaptor.build.pack(adaptor.type_of(op.result), parts))


@conversion_pattern
def lower_part(
    op: ops.ReOp | ops.ImOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    position = int(isinstance(op, ops.ImOp))
    rewriter.replace_op(op, adaptor.build.extract(adaptor[op.operand], position))


@conversion_pattern
def lower_bitcast(
    op: ops.BitcastOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    """LLVM casts no struct, but it does cast a vector of the two parts."""
    build, value, type_ = adaptor.build, adaptor[op.operand], adaptor.type_of(op.result)
    number = op.result.type if isinstance(op.result.type, ComplexType) else op.operand.type
    if value.type is type_ or not isinstance(number, ComplexType):
        rewriter.replace_op(op, value)
        return
    pair, lanes = (
        VectorType((2,), adaptor.type_of(number.element)),
        [build.index(n) for n in (0, 1)],
    )
    if number is op.result.type:
        vector = build.cast(llvm.BitcastOp, value, pair)
        parts = [build.emit(llvm.ExtractElementOp(vector, lane)) for lane in lanes]
        rewriter.replace_op(op, build.pack(type_, parts))
    else:
        vector = build.poison(pair)
        for position, lane in enumerate(lanes):
            vector = build.emit(llvm.InsertElementOp(vector, build.extract(value, position), lane))
        rewriter.replace_op(op, llvm.BitcastOp(vector, type_))


@rewrite_pattern
def expand_formula(op: Op, rewriter: Rewriter) -> None:
    fastmath, parts = getattr(op, "fastmath", None) or "none", list[Value]()
    for operand in op.operands:
        if isinstance(operand.type, ComplexType):
            number = expect(operand, ComplexType)
            parts += [rewriter.insert(part(number)).result for part in (ops.ReOp, ops.ImOp)]
        else:  # the power of `powi`
            parts.append(rewriter.insert(arith.SIToFPOp(operand, parts[0].type)).result)
    reals = _EXPANDED[type(op)](*(Real(part, rewriter, fastmath) for part in parts))
    type_ = op.results[0].type
    if isinstance(type_, ComplexType):
        rewriter.replace_op(op, ops.CreateOp(reals[0].value, reals[1].value, type_))
    else:
        rewriter.replace_op(op, reals[0].value)
