"""Turns each complex number into its real and imaginary parts."""

from collections.abc import Sequence

from conversion import (
    Adaptor,
    Builder,
    ComplexType,
    ConversionPatternRewriter,
    ConversionTarget,
    FloatType,
    FunctionType,
    Op,
    OpConversionPattern,
    Pass,
    RewritePatternSet,
    Type,
    TypeConverter,
    Value,
    apply_partial_conversion,
    populate_structural_patterns,
)
from dialects.arith import ops as arith
from dialects.complex import ops
from dialects.complex.formulas import FORMULAS, Real


class ConvertComplexToPairs(Pass, name="convert-complex-to-pairs"):
    """Turn complex numbers into pairs of floats, through calls, branches and loops.

    Transcendental functions, and ops of other dialects, get a number from `complex.create`.
    """

    def run(self, root: Op) -> None:
        converter = TypeConverter()
        converter.add_conversion(ComplexType, _parts)
        converter.add_conversion(FunctionType, converter.convert_signature)
        converter.add_source_materialization(ComplexType, _join)
        converter.add_target_materialization(ComplexType, _split)

        patterns, target = RewritePatternSet(), ConversionTarget()
        populate_structural_patterns(converter, patterns, target)
        patterns.add(SplitConstant(converter), ExpandFormula(converter).only(*FORMULAS))
        for kind in *FORMULAS, ops.ConstantOp:
            target.add_dynamically_legal_op(kind, converter.is_legal)
        target.mark_unknown_op_dynamically_legal(lambda _: True)
        apply_partial_conversion(root, target, patterns)


def _parts(type_: ComplexType) -> tuple[Type, Type] | None:
    return (type_.element, type_.element) if isinstance(type_.element, FloatType) else None


def _join(builder: Builder, type_: ComplexType, parts: Sequence[Value]) -> Value[ComplexType]:
    return builder.insert(ops.CreateOp(parts[0], parts[1], type_)).result


def _split(builder: Builder, number: Value[ComplexType], _: Sequence[Type]) -> Sequence[Value]:
    return [builder.insert(part(number)).result for part in (ops.ReOp, ops.ImOp)]


class SplitConstant(OpConversionPattern[ops.ConstantOp]):
    def match_and_rewrite(
        self, op: ops.ConstantOp, adaptor: Adaptor, rewriter: ConversionPatternRewriter
    ) -> None:
        parts = [rewriter.insert(arith.ConstantOp(part)).result for part in op.value]
        rewriter.replace_op_with_multiple(op, [parts])


class ExpandFormula(OpConversionPattern[Op]):
    def match_and_rewrite(
        self, op: Op, adaptor: Adaptor, rewriter: ConversionPatternRewriter
    ) -> None:
        fastmath = op.fastmath if isinstance(op, ops.UnaryOp | ops.BinaryOp) else "none"
        parts = [Real(part, rewriter, fastmath) for part in adaptor.flat(op.operands)]
        rewriter.replace_op_with_multiple(op, [[real.value for real in FORMULAS[type(op)](*parts)]])
