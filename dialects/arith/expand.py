"""Expands the arith ops that LLVM has no instruction for into those that it has.

The patterns work on scalars and vectors alike, as `ArithBuilder` gives each constant the type of
the operand beside it.
"""

from collections.abc import Sequence
from itertools import compress

from conversion import (
    F32,
    I32,
    ConversionTarget,
    Op,
    Pass,
    RewritePatternSet,
    Rewriter,
    Value,
    element_of,
    option,
    rewrite_pattern,
)
from dialects.arith import ops
from dialects.arith.builder import ArithBuilder
from dialects.arith.small_floats import E8M0, ExpandSmallFloatCast, resize_float
from dialects.common.lowering import apply_lowering, has_tensors, require_no_tensors

_F32_EXPONENT = 0x7F800000
_NOT_IN_LLVM = ("f8E8M0FNU", "f4E2M1FN")
_DIVISIONS = ops.CeilDivSIOp, ops.CeilDivUIOp, ops.FloorDivSIOp


class ArithExpand(Pass, name="arith-expand"):
    """Expand rounding divisions and scaling casts into simpler arith ops."""

    include_bf16: bool = option(default=False, help="Also casts between bf16 and f32.")
    include_f8e8m0: bool = option(default=False, help="Also casts from and to f8E8M0FNU.")
    include_f4e2m1: bool = option(default=False, help="Also casts from and to f4E2M1FN.")

    def run(self, root: Op) -> None:
        asked = self.include_bf16, self.include_f8e8m0, self.include_f4e2m1
        formats = list(compress(("bf16", "f8E8M0FNU", "f4E2M1FN"), asked))
        apply_lowering(
            root,
            lambda patterns: populate_arith_expand_patterns(patterns, formats),
            lambda target: configure_arith_expand_legality(target, formats),
        )


def populate_arith_expand_patterns(
    patterns: RewritePatternSet, formats: Sequence[str] = _NOT_IN_LLVM
) -> None:
    """Adds the patterns, with those for casts of `formats`: bf16, f8E8M0FNU or f4E2M1FN."""
    patterns.add(expand_signed_division, expand_ceildivui, expand_scaling)
    patterns.add(ExpandSmallFloatCast(formats))


def configure_arith_expand_legality(
    target: ConversionTarget, formats: Sequence[str] = _NOT_IN_LLVM
) -> None:
    """Marks arith legal, but for rounding divisions, scaling casts and casts of `formats`."""
    target.add_legal_dialect(ops.ARITH)
    for kind in *_DIVISIONS, ops.ScalingExtFOp, ops.ScalingTruncFOp:
        target.add_dynamically_legal_op(kind, has_tensors)
    casts = ExpandSmallFloatCast(formats)
    for cast in ops.ExtFOp, ops.TruncFOp:
        target.add_dynamically_legal_op(cast, lambda op: False if casts.expansion(op) else None)


@rewrite_pattern
def expand_signed_division(op: ops.CeilDivSIOp | ops.FloorDivSIOp, rewriter: Rewriter) -> None:
    """`divsi` rounds toward zero, which is off by one where an inexact quotient has one sign."""
    require_no_tensors(op)
    build, is_ceiling = ArithBuilder(rewriter), isinstance(op, ops.CeilDivSIOp)
    quotient = build.binary(ops.DivSIOp, op.lhs, op.rhs)
    is_inexact = build.compare("ne", build.binary(ops.MulIOp, quotient, op.rhs), op.lhs)
    signs = build.binary(ops.XOrIOp, op.lhs, op.rhs)
    has_that_sign = build.compare("sge" if is_ceiling else "slt", signs, 0)
    is_off = build.binary(ops.AndIOp, is_inexact, has_that_sign)
    corrected = build.binary(ops.AddIOp, quotient, 1 if is_ceiling else -1)
    rewriter.replace_op(op, build.select(is_off, corrected, quotient))


@rewrite_pattern
def expand_ceildivui(op: ops.CeilDivUIOp, rewriter: Rewriter) -> None:
    """`(a - 1) / b + 1` cannot overflow, as `(a + b - 1) / b` can, but is wrong for 0."""
    require_no_tensors(op)
    build = ArithBuilder(rewriter)
    below = build.binary(ops.DivUIOp, build.binary(ops.SubIOp, op.lhs, 1), op.rhs)
    quotient = build.binary(ops.AddIOp, below, 1)
    rewriter.replace_op(op, build.select(build.compare("eq", op.lhs, 0), 0, quotient))


@rewrite_pattern
def expand_scaling(op: ops.ScalingExtFOp | ops.ScalingTruncFOp, rewriter: Rewriter) -> None:
    """Multiplies or divides by the scale, in the wider of the two types."""
    require_no_tensors(op)
    build, result = ArithBuilder(rewriter), op.result.type
    scale = _power_of_two(build, op.scale)
    if isinstance(op, ops.ScalingExtFOp):
        wide, scale = (resize_float(build, v, element_of(result)) for v in (op.input, scale))
        rewriter.replace_op(op, ops.MulFOp(wide, scale))
    else:
        scale = resize_float(build, scale, element_of(op.input.type))
        quotient = build.binary(ops.DivFOp, op.input, scale)
        rewriter.replace_op(op, ops.TruncFOp(quotient, result, op.fastmath, op.roundingmode))


def _power_of_two(build: ArithBuilder, scale: Value) -> Value:
    """The scale as an `f32`. Only its exponent counts, unless it is a NaN."""
    wide = resize_float(build, scale, F32)
    if element_of(scale.type) is E8M0:
        return wide
    exponent = build.binary(ops.AndIOp, build.cast(ops.BitcastOp, wide, I32), _F32_EXPONENT)
    power = build.cast(ops.BitcastOp, exponent, F32)
    return build.select(build.compare("uno", wide, wide), wide, power)
