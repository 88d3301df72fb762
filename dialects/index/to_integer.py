"""Gives `index` a width."""

from collections.abc import Iterable, Sequence
from typing import Literal

from conversion import (
    INDEX,
    Adaptor,
    Builder,
    ChoiceLike,
    ConversionPatternRewriter,
    ConversionTarget,
    FunctionLike,
    FunctionType,
    IndexType,
    IntegerAttr,
    IntegerType,
    LoopLike,
    MatchFailure,
    MemRefType,
    Op,
    Pass,
    RetypeOp,
    RewritePatternSet,
    ScopeCache,
    Type,
    TypeConverter,
    Value,
    apply_partial_conversion,
    constant_int,
    conversion_pattern,
    expect,
    is_pure,
    option,
    populate_structural_patterns,
)
from conversion.support import post_order
from dialects.affine.scopes import AppliesMaps, is_valid_dimension
from dialects.arith import ops as arith
from dialects.index import ops

# fmt: off
_COUNTERPARTS: dict[type[Op], type[arith.IntegerBinaryOp]] = {
    ops.AddOp: arith.AddIOp, ops.SubOp: arith.SubIOp, ops.MulOp: arith.MulIOp,
    ops.DivSOp: arith.DivSIOp, ops.DivUOp: arith.DivUIOp, ops.FloorDivSOp: arith.FloorDivSIOp,
    ops.CeilDivSOp: arith.CeilDivSIOp, ops.CeilDivUOp: arith.CeilDivUIOp,
    ops.RemSOp: arith.RemSIOp, ops.RemUOp: arith.RemUIOp,
    ops.MaxSOp: arith.MaxSIOp, ops.MaxUOp: arith.MaxUIOp,
    ops.MinSOp: arith.MinSIOp, ops.MinUOp: arith.MinUIOp,
    ops.ShlOp: arith.ShLIOp, ops.ShrSOp: arith.ShRSIOp, ops.ShrUOp: arith.ShRUIOp,
    ops.AndOp: arith.AndIOp, ops.OrOp: arith.OrIOp, ops.XOrOp: arith.XOrIOp,
}
_RETYPED = (
    arith.IntegerBinaryOp, arith.CmpIOp, arith.AddUIExtendedOp, arith.MulSIExtendedOp,
    arith.MulUIExtendedOp,
)
# fmt: on


class ConvertIndexToInteger(Pass, name="convert-index-to-integer"):
    """Turn `index` values into integers of one width, through calls, branches and loops.

    An op that needs an `index`, such as a load, gets one from `arith.index_cast`.
    """

    bits: Literal[8, 16, 32, 64] = option(default=64, help="The width of the integers.")

    def run(self, root: Op) -> None:
        converter = TypeConverter()
        converter.add_conversion(IndexType, lambda _: IntegerType(self.bits))
        converter.add_conversion(FunctionType, converter.convert_signature)
        converter.add_source_materialization(IndexType, _to_index)
        converter.add_target_materialization(IndexType, _to_integer)

        patterns, target = RewritePatternSet(), ConversionTarget()
        populate_structural_patterns(converter, patterns, target)
        factories = convert_constant, convert_sizeof, convert_binary, convert_compare, convert_cast
        patterns.add(*(factory(converter) for factory in factories))
        patterns.add(RetypeOp(converter).only(*_RETYPED))
        target.add_illegal_dialect(ops.INDEX)
        target.add_dynamically_legal_dialect(arith.ARITH, converter.is_legal)
        symbols = _affine_symbols(root)
        for kind in Op, LoopLike, ChoiceLike:
            target.add_dynamically_legal_op(kind, lambda op: op in symbols or None)
        target.mark_unknown_op_dynamically_legal(lambda _: True)
        apply_partial_conversion(root, target, patterns)


def _affine_symbols(root: Op) -> set[Op]:
    """The ops inside loops that compute an affine op's operands. No cast could stand for those."""
    cache: ScopeCache = {}

    def is_needed(value: Value) -> bool:
        op = value.owner
        if not isinstance(op, Op) or isinstance(op.parent_op, FunctionLike):
            return False
        if value.type is not INDEX:
            return isinstance(value.type, MemRefType) and not op.regions  # a `dim` may measure it
        return is_pure(op) or is_valid_dimension(value, cache)

    def definitions(values: Iterable[Value]) -> list[Op]:
        return [v.owner for v in filter(is_needed, values) if isinstance(v.owner, Op)]

    applied = (
        v for op in root.find(AppliesMaps) for _, values in op.applications() for v in values
    )
    return set(post_order(definitions(applied), lambda op: definitions(op.operands)))


def _to_index(builder: Builder, _: IndexType, values: Sequence[Value]) -> Value[IndexType]:
    """Casts next to the integer: an affine op's symbols must be made outside its loops."""
    integer = values[0]
    if isinstance(integer.owner, Op):
        builder.after(integer.owner)
    else:
        builder.at_start(integer.owner)
    return expect(builder.insert(arith.IndexCastOp(integer, INDEX)).result, IndexType)


def _to_integer(builder: Builder, index: Value, types: Sequence[Type]) -> Sequence[Value]:
    return builder.insert(arith.IndexCastOp(index, types[0])).results


def _width(type_: Type) -> int:
    if not isinstance(type_, IntegerType) or type_.signedness:
        raise MatchFailure(f"arith has no ops on {type_}")
    return type_.width


@conversion_pattern
def convert_constant(
    op: arith.ConstantOp | ops.ConstantOp | ops.BoolConstantOp,
    adaptor: Adaptor,
    rewriter: ConversionPatternRewriter,
) -> None:
    number, type_ = constant_int(op.result) or 0, adaptor.converter.convert_type(op.result)
    constant = IntegerAttr.wrapping(number, type_)
    if constant.value != number:
        raise MatchFailure(f"{number} does not fit in {type_}")
    rewriter.replace_op(op, arith.ConstantOp(constant))


@conversion_pattern
def convert_sizeof(op: ops.SizeOfOp, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> None:
    type_ = adaptor.converter.convert_type(INDEX)
    rewriter.replace_op(op, arith.ConstantOp.of(_width(type_), type_))


@conversion_pattern
def convert_binary(op: ops.BinaryOp, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> None:
    rewriter.replace_op(op, _COUNTERPARTS[type(op)](adaptor[op.lhs], adaptor[op.rhs]))


@conversion_pattern
def convert_compare(op: ops.CmpOp, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> None:
    rewriter.replace_op(op, arith.CmpIOp(op.predicate, adaptor[op.lhs], adaptor[op.rhs]))


@conversion_pattern
def convert_cast(
    op: ops.CastOp | arith.IndexCastOp | arith.IndexCastUIOp,
    adaptor: Adaptor,
    rewriter: ConversionPatternRewriter,
) -> None:
    value, type_ = adaptor[op.input], adaptor.converter.convert_type(op.result)
    if value.type is type_:
        rewriter.replace_op(op, [value])
    elif _width(value.type) > _width(type_):
        rewriter.replace_op(op, arith.TruncIOp(value, type_))
    else:
        is_unsigned = isinstance(op, ops.CastUOp | arith.IndexCastUIOp)
        rewriter.replace_op(op, (arith.ExtUIOp if is_unsigned else arith.ExtSIOp)(value, type_))
