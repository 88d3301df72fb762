"""Converts the math dialect to LLVM's intrinsics, or else to calls of the C library."""

from collections.abc import Sequence

from conversion import (
    F32,
    F64,
    I32,
    ConversionPatternRewriter,
    MatchFailure,
    Op,
    RewritePatternSet,
    Rewriter,
    Value,
    VectorType,
    constant_int,
    conversion_pattern,
    element_of,
    rewrite_pattern,
    width_of,
    with_element,
)
from dialects import arith, llvm
from dialects.arith.builder import ArithBuilder
from dialects.common.lowering import require_no_tensors
from dialects.math import ops
from dialects.scf.builder import LoopBuilder, Range

_INTRINSICS: dict[type[Op], type[Op]] = {
    ops.AbsFOp: llvm.FAbsOp,
    ops.AbsIOp: llvm.AbsOp,
    ops.AcosOp: llvm.ACosOp,
    ops.AsinOp: llvm.ASinOp,
    ops.AtanOp: llvm.ATanOp,
    ops.Atan2Op: llvm.ATan2Op,
    ops.CeilOp: llvm.FCeilOp,
    ops.CopySignOp: llvm.CopySignOp,
    ops.CosOp: llvm.CosOp,
    ops.CoshOp: llvm.CoshOp,
    ops.CountLeadingZerosOp: llvm.CountLeadingZerosOp,
    ops.CountTrailingZerosOp: llvm.CountTrailingZerosOp,
    ops.CtPopOp: llvm.CtPopOp,
    ops.ExpOp: llvm.ExpOp,
    ops.Exp2Op: llvm.Exp2Op,
    ops.FloorOp: llvm.FFloorOp,
    ops.FmaOp: llvm.FMAOp,
    ops.LogOp: llvm.LogOp,
    ops.Log10Op: llvm.Log10Op,
    ops.Log2Op: llvm.Log2Op,
    ops.PowFOp: llvm.PowOp,
    ops.RoundOp: llvm.RoundOp,
    ops.RoundEvenOp: llvm.RoundEvenOp,
    ops.SinOp: llvm.SinOp,
    ops.SinhOp: llvm.SinhOp,
    ops.SqrtOp: llvm.SqrtOp,
    ops.TanOp: llvm.TanOp,
    ops.TanhOp: llvm.TanhOp,
    ops.TruncOp: llvm.FTruncOp,
}
_InCLibrary = (
    ops.AcoshOp
    | ops.AsinhOp
    | ops.AtanhOp
    | ops.CbrtOp
    | ops.ErfOp
    | ops.ErfcOp
    | ops.ExpM1Op
    | ops.Log1pOp
)
_FLOAT_CLASSES: dict[type[Op], int] = {
    ops.IsNaNOp: 0b00_0000_0011,
    ops.IsInfOp: 0b10_0000_0100,
    ops.IsNormalOp: 0b01_0000_1000,
    ops.IsFiniteOp: 0b01_1111_1000,
}
"""From the lowest bit: the two NaNs, and the floats in order from -inf to +inf."""


class ConvertMathToLLVM(llvm.ConvertToLLVMPass, name="convert-math-to-llvm"):
    """Convert the math dialect to LLVM's intrinsics and calls of libm."""

    dialect = "math"


def populate_math_to_llvm_patterns(
    converter: llvm.LLVMTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for math on scalars and 1-D vectors. Some make `arith` and `scf` ops."""
    patterns.add(llvm.OneToOneLowering(converter, _INTRINSICS), lower_to_call(converter))
    patterns.add(lower_float_test(converter).only(*_FLOAT_CLASSES), lower_fpowi(converter))
    patterns.add(expand_rsqrt, expand_sincos, expand_clampf, expand_ipowi)


@conversion_pattern
def lower_to_call(
    op: _InCLibrary, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    """The C library takes one `float` or `double` at a time."""
    llvm.require_llvm_arithmetic(op)
    build, operand = adaptor.build, adaptor[op.operand]
    element, vector = element_of(operand.type), operand.type
    if width_of(element) > 64 or (isinstance(vector, VectorType) and vector.scalable):
        raise MatchFailure(f"the C library has no function on {operand.type}")
    wide, suffix = (F64, "") if element is F64 else (F32, "f")
    name = op.name.removeprefix("math.") + suffix
    if not build.declare(name, llvm.LLVMFunctionType(wide, (wide,))).is_declaration:
        raise MatchFailure(f"it calls the C library's @{name}, but the module defines another")

    def apply(scalar: Value) -> Value:
        (result,) = build.call(name, [build.cast(llvm.FPExtOp, scalar, wide)], wide)
        return build.cast(llvm.FPTruncOp, result, element)

    if not isinstance(vector, VectorType):
        rewriter.replace_op(op, apply(operand))
        return
    result = operand
    for number in range(vector.count or 0):
        lane = build.constant(number, I32)
        scalar = apply(build.emit(llvm.ExtractElementOp(operand, lane)))
        result = build.emit(llvm.InsertElementOp(result, scalar, lane))
    rewriter.replace_op(op, result)


@conversion_pattern
def lower_float_test(
    op: Op, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    llvm.require_llvm_arithmetic(op)
    rewriter.replace_op(op, llvm.IsFPClassOp(adaptor[op.operands[0]], _FLOAT_CLASSES[type(op)]))


@conversion_pattern
def lower_fpowi(
    op: ops.FPowIOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    """`powi` takes one `i32` for all lanes. Other powers become floats that can hold them."""
    llvm.require_llvm_arithmetic(op)
    build, base, power = adaptor.build, adaptor[op.lhs], adaptor[op.rhs]
    known = constant_int(power)
    is_small = width_of(power.type) <= 32 or (known is not None and known.bit_length() < 32)
    if is_small and not isinstance(power.type, VectorType):
        power = build.resize(power, I32, is_signed=True)
        rewriter.replace_op(op, llvm.PowIOp(base, power, fastmath=op.fastmath))
        return
    wide = with_element(base.type, max(element_of(base.type), F64, key=width_of))
    operands = build.cast(llvm.FPExtOp, base, wide), build.cast(llvm.SIToFPOp, power, wide)
    result = build.emit(llvm.PowOp(*operands, fastmath=op.fastmath))
    rewriter.replace_op(op, build.cast(llvm.FPTruncOp, result, base.type))


@rewrite_pattern
def expand_rsqrt(op: ops.RsqrtOp, rewriter: Rewriter) -> None:
    require_no_tensors(op)
    build = ArithBuilder(rewriter)
    root = build.emit(ops.SqrtOp(op.operand, op.fastmath))
    rewriter.replace_op(op, arith.DivFOp(build.constant(1, root.type), root, op.fastmath))


@rewrite_pattern
def expand_sincos(op: ops.SincosOp, rewriter: Rewriter) -> None:
    """LLVM merges the two calls again where the C library has `sincos`."""
    require_no_tensors(op)
    parts = [rewriter.insert(kind(op.operand, op.fastmath)) for kind in (ops.SinOp, ops.CosOp)]
    rewriter.replace_op(op, [part.result for part in parts])


@rewrite_pattern
def expand_clampf(op: ops.ClampFOp, rewriter: Rewriter) -> None:
    require_no_tensors(op)
    at_most = rewriter.insert(arith.MinimumFOp(op.value, op.max, op.fastmath)).result
    rewriter.replace_op(op, arith.MaximumFOp(at_most, op.min, op.fastmath))


@rewrite_pattern
def expand_ipowi(op: ops.IPowIOp, rewriter: Rewriter) -> None:
    """Squares and multiplies. To a negative power, all but 1 and -1 round to zero."""
    require_no_tensors(op)
    loops, type_ = LoopBuilder(rewriter), op.result.type
    build = loops.arith

    def next_bit(_: object, carried: Sequence[Value]) -> Sequence[Value]:
        product, square, bits = carried
        is_set = build.compare("ne", build.binary(arith.AndIOp, bits, 1), 0)
        product = build.select(is_set, build.binary(arith.MulIOp, product, square), product)
        square = build.binary(arith.MulIOp, square, square)
        return product, square, build.binary(arith.ShRUIOp, bits, 1)

    start = build.constant(1, type_), op.lhs, op.rhs
    power, _, _ = loops.loop(Range(0, width_of(element_of(type_))), start, next_bit)
    is_no_unit = build.compare("ne", build.emit(ops.AbsIOp(op.lhs)), 1)
    is_fraction = build.binary(arith.AndIOp, build.compare("slt", op.rhs, 0), is_no_unit)
    rewriter.replace_op(op, build.select(is_fraction, 0, power))
