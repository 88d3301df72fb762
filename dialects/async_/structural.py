"""Patterns that carry any type conversion through tasks and their values."""

from conversion import (
    Adaptor,
    ConversionPatternRewriter,
    ConversionTarget,
    Op,
    RetypeOp,
    RewritePatternSet,
    Type,
    TypeConverter,
    conversion_pattern,
    is_retyped,
)
from dialects.async_.ops import ASYNC, AwaitOp
from dialects.async_.types import ValueType, payloads_of


@conversion_pattern
def convert_await(op: AwaitOp, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> None:
    parts = [
        AwaitOp.create([v], payloads_of([v.type]), op.attributes) for v in adaptor.all(op.source)
    ]
    values = [value for part in parts for value in rewriter.insert(part).results]
    rewriter.replace_op_with_multiple(op, [values] * len(op.results))


def populate_async_structural_patterns(
    converter: TypeConverter[Adaptor], patterns: RewritePatternSet, target: ConversionTarget
) -> None:
    """Converts what each `!async.value` holds, and the async ops that make, pass or await one.

    A type that becomes several gets a value for each. It also adds that rule to `converter`, and
    tells `target` that each of the ops is legal once its types are.
    """

    def convert_value(type_: ValueType) -> list[Type] | None:
        # A value that became none could no longer be waited for.
        return [ValueType(part) for part in converter.convert(type_.payload)] or None

    def is_legal(op: Op) -> bool:
        return is_retyped(op, converter)

    converter.add_conversion(ValueType, convert_value)
    for kind in ASYNC.ops.values():
        patterns.add(
            convert_await(converter) if kind is AwaitOp else RetypeOp(converter).only(kind)
        )
        target.add_dynamically_legal_op(kind, is_legal)
