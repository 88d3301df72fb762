"""Rebuilding an op, or a function's signature, with converted types."""

from collections.abc import Sequence
from itertools import chain, islice, repeat

from conversion.ir.attributes import NO_ATTRIBUTES, ArrayAttr, TypeAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.core import Op, Value
from conversion.ir.interfaces import CallLike, FunctionConstant, FunctionLike
from conversion.ir.types import FunctionType
from conversion.legalize.adaptor import Adaptor
from conversion.legalize.converter import SignatureConversion
from conversion.legalize.patterns import OpConversionPattern
from conversion.legalize.progress import Groups
from conversion.legalize.retyping import (
    Converter,
    Retyping,
    block_signatures,
    converted_signature,
    flatten,
    is_unchanged,
    keys_of_types,
    unchanged,
)
from conversion.legalize.rewriter import ConversionPatternRewriter
from conversion.rewrite.patterns import MatchFailure
from conversion.rewrite.rewriter import Rewriter


def retype_op(op: Op, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> Op:
    """Replaces `op` by the same op on converted operands, results, block arguments and attributes.

    An operand stays as it is if the op's declaration rules out what it would become: a condition
    remains an `i1`, and the index of a load an `index`. A function is changed in place.
    """
    if isinstance(op, FunctionLike):
        retype_function(op, adaptor.converter, rewriter)
        return op
    if op.parent is None:
        raise MatchFailure("it is in no block, so no other op can take its place")
    planned = Retyping(op, adaptor.converter)
    operands = converted_to(op.operands, planned.operands, adaptor)
    for block, groups in planned.arguments.items():
        rewriter.apply_signature_conversion(block, SignatureConversion.to(groups))
    regions = [rewriter.take_region(region) for region in op.regions]
    new = op.rebuilt(operands, flatten(planned.results), regions, [*map(len, planned.results)])
    changes: dict[str, Attribute | None] = {**planned.attributes}
    if isinstance(op, CallLike):
        arguments = operands[len(operands) - len(op.call_arguments) :]
        changes |= _spread_attributes(op, arguments, planned.results)
    if changes:
        new.attributes = new.attributes.updated(changes)
    if regions:
        rewriter.progress.results[new] = planned.results
    results = iter(rewriter.insert(new).results)
    rewriter.replace_op_with_multiple(op, [list(islice(results, len(g))) for g in planned.results])
    return new


def retype_function(
    function: FunctionLike,
    converter: Converter,
    rewriter: ConversionPatternRewriter,
    entry: SignatureConversion | None = None,
) -> None:
    """Converts the signature of a function and the arguments of its blocks, in place.

    With `entry`, the inputs become what that says, and changing the calls is up to you.
    """
    inputs, results = converted_signature(function, converter)
    body, progress = function.regions[0], rewriter.progress
    blocks = {b: SignatureConversion.to(g) for b, g in block_signatures(body, converter).items()}
    if entry is None:
        progress.signatures[function, function.signature_type, converter] = inputs, results
    else:
        inputs = [*entry.types, entry.added]
        blocks |= dict.fromkeys(body.blocks[:1], entry)
    progress.results[function] = results
    set_signature(function, inputs, results, rewriter)
    for block, signature in blocks.items():
        rewriter.apply_signature_conversion(block, signature)


def converted_to(
    values: Sequence[Value], groups: Groups, adaptor: Adaptor
) -> list[Sequence[Value]]:
    """Each operand as values of the types in its group, which need not be what the rules say."""
    converter, remap = adaptor.converter, adaptor.rewriter.remap

    def converted(value: Value, types: tuple[Type, ...]) -> Sequence[Value]:
        if types == converter.convert(value):
            return adaptor.all(value)
        return (value,) if types == (value.type,) else remap(value, converter, types)

    return [converted(value, tuple(types)) for value, types in zip(values, groups, strict=True)]


class RetypeOp(OpConversionPattern[Op]):
    """Applies `retype_op` to any op. Narrow it with `only` to ops that any type suits."""

    def match_and_rewrite(
        self, op: Op, adaptor: Adaptor, rewriter: ConversionPatternRewriter
    ) -> None:
        retype_op(op, adaptor, rewriter)


def is_retyped(op: Op, converter: Converter) -> bool:
    """Whether `retype_op` would leave every type of `op` as it is."""
    try:
        if isinstance(op, FunctionLike):
            return _is_retyped_function(op, converter)
        has_ties = converter.sees_values or isinstance(op, FunctionConstant)
        is_plain = not has_ties and not keys_of_types(op.attributes)
        if is_plain and converter.is_legal(op) and all(map(converter.is_legal, op.regions)):
            return True
        return Retyping(op, converter).changes_nothing
    except MatchFailure:
        return False


def _is_retyped_function(function: FunctionLike, converter: Converter) -> bool:
    old, (inputs, results) = function.signature_type, converted_signature(function, converter)
    blocks = block_signatures(function.regions[0], converter).items()
    is_kept = (inputs, results) == (unchanged(old.inputs), unchanged(old.results))
    return is_kept and all(is_unchanged(block.arguments, groups) for block, groups in blocks)


def _spread_attributes(
    op: Op, inputs: Sequence[Sequence[object]], results: Sequence[Sequence[object]]
) -> dict[str, Attribute | None]:
    """Gives all that an argument or a result became the attributes that it had."""
    changes: dict[str, Attribute | None] = {}
    for key, groups in ("arg_attrs", inputs), ("res_attrs", results):
        if isinstance(old := op.attributes.get(key), ArrayAttr):
            given = chain(old.elements, repeat(NO_ATTRIBUTES))
            new = [a for a, group in zip(given, groups, strict=False) for _ in group]
            changes[key] = ArrayAttr(tuple(new)) if set(new) - {NO_ATTRIBUTES} else None
    return changes


def set_signature(
    function: FunctionLike,
    inputs: Sequence[Sequence[Type]],
    results: Sequence[Sequence[Type]],
    rewriter: Rewriter,
) -> None:
    """Gives a function the types that each of its inputs and results became."""
    signature = TypeAttr(FunctionType(flatten(inputs), flatten(results)))
    changes = _spread_attributes(function, inputs, results)
    rewriter.set_attributes(function, {"function_type": signature, **changes})
