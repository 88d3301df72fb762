"""Patterns for ops that only pass values on. They work with any converter, 1:N included."""

from collections.abc import Sequence
from itertools import islice

from conversion.ir.attributes import NO_ATTRIBUTES, ArrayAttr, TypeAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.core import Op, Value
from conversion.ir.diagnostics import count
from conversion.ir.traits import (
    BranchLike,
    CallLike,
    ChoiceLike,
    FunctionLike,
    LoopLike,
    ReturnLike,
    SelectLike,
    Terminator,
)
from conversion.ir.types import I1, FunctionType
from conversion.legalize.adaptor import Adaptor
from conversion.legalize.converter import TypeConverter
from conversion.legalize.patterns import OpConversionPattern, conversion_pattern
from conversion.legalize.rewriter import ConversionPatternRewriter
from conversion.legalize.target import ConversionTarget
from conversion.rewrite.patterns import MatchFailure, RewritePatternSet
from conversion.rewrite.rewriter import Rewriter


def retype_op(op: Op, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> Op:
    """Replaces `op` by the same op on converted operands, results and block arguments."""
    converter = adaptor.converter
    operands = [adaptor.all(value) for value in op.operands]
    groups = [converter.convert(value) for value in op.results]
    regions = [rewriter.take_region(region) for region in op.regions]
    for region in regions:
        rewriter.convert_region_types(region, converter)
    new = rewriter.insert(op.rebuilt(operands, [t for types in groups for t in types], regions))
    results = iter(new.results)
    rewriter.replace_op_with_multiple(op, [list(islice(results, len(types))) for types in groups])
    return new


class RetypeOp(OpConversionPattern[Op]):
    """Applies `retype_op` to any op. Narrow it with `only` to ops that any type suits."""

    def match_and_rewrite(
        self, op: Op, adaptor: Adaptor, rewriter: ConversionPatternRewriter
    ) -> None:
        retype_op(op, adaptor, rewriter)


def set_signature(
    function: FunctionLike,
    inputs: Sequence[Sequence[Type]],
    results: Sequence[Sequence[Type]],
    rewriter: Rewriter,
) -> None:
    """Gives a function the types that each of its inputs and results became."""
    flat = (tuple(type_ for types in groups for type_ in types) for groups in (inputs, results))
    changes: dict[str, Attribute | None] = {"function_type": TypeAttr(FunctionType(*flat))}
    for key, groups in ("arg_attrs", inputs), ("res_attrs", results):
        if isinstance(old := function.attributes.get(key), ArrayAttr):
            new = [a for a, types in zip(old.elements, groups, strict=True) for _ in types]
            changes[key] = ArrayAttr(tuple(new)) if set(new) - {NO_ATTRIBUTES} else None
    rewriter.set_attributes(function, changes)


@conversion_pattern
def convert_function(
    op: FunctionLike, adaptor: Adaptor, rewriter: ConversionPatternRewriter
) -> None:
    convert, signature = adaptor.converter.convert, op.signature_type
    inputs = signature.inputs if op.is_declaration else op.regions[0].entry.arguments
    set_signature(op, [*map(convert, inputs)], [*map(convert, signature.results)], rewriter)
    rewriter.convert_region_types(op.regions[0], adaptor.converter)


@conversion_pattern
def convert_branch(op: BranchLike, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> None:
    """Converts the operands whose block arguments were converted; the others stay."""

    def passed(values: Sequence[Value], wanted: Sequence[Value]) -> Sequence[Value]:
        return values if _types(values) == _types(wanted) else adaptor.flat(values)

    edges = zip(op.successor_operands(), op.successors, strict=True)
    operands = [passed(values, block.arguments) for values, block in edges]
    controls = op.operands[: op.control_operands]
    new = op.redirected(op.successors, operands)
    new.operands = (*adaptor.each(controls), *new.operands[len(controls) :])
    rewriter.replace_op(op, new)


@conversion_pattern
def convert_select(op: SelectLike, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> None:
    condition, if_true, if_false = map(adaptor.all, op.operands)
    if len(if_true) != 1 and _types(condition) != [I1]:
        raise MatchFailure(f"only an i1 can select among {count(len(if_true), 'value')} at once")
    pairs = zip(if_true, if_false, strict=True)
    selects = [op.create([*condition, a, b], [a.type], op.attributes) for a, b in pairs]
    rewriter.replace_op_with_multiple(op, [[rewriter.insert(s).results[0] for s in selects]])


@conversion_pattern
def convert_loop(op: LoopLike, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> None:
    controls = op.operands[: len(op.operands) - len(op.initial_values)]
    if any(len(adaptor.all(value)) != 1 for value in controls):
        raise MatchFailure("the bounds of a loop must each stay one value")
    retype_op(op, adaptor, rewriter)


@conversion_pattern
def convert_exit(op: ReturnLike, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> None:
    if not _leaves_structural_op(op):
        raise MatchFailure("the op around it gives its operands a meaning of its own")
    retype_op(op, adaptor, rewriter)


def _leaves_structural_op(op: Op) -> bool:
    return isinstance(op.parent_op, FunctionLike | ChoiceLike | LoopLike)


def _types(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]


def populate_structural_patterns(
    converter: TypeConverter[Adaptor], patterns: RewritePatternSet, target: ConversionTarget
) -> None:
    """Converts functions, calls, branches, structured control flow and selects of any dialect.

    It also tells `target` that each of those is legal once its types are.
    """
    patterns.add(RetypeOp(converter).only(CallLike, ChoiceLike))
    patterns.add(convert_function(converter), convert_exit(converter))
    patterns.add(convert_branch(converter), convert_select(converter), convert_loop(converter))

    def has_legal_types(op: Op) -> bool:
        return converter.is_legal(op) and all(map(converter.is_legal, op.regions))

    def is_legal_function(op: FunctionLike) -> bool:
        is_legal = op.is_declaration and converter.is_signature_legal(op.signature_type)
        has_body = not op.is_declaration and converter.is_legal(op.regions[0])
        return is_legal or (has_body and all(map(converter.is_legal, op.signature_type.results)))

    def is_legal_exit(op: Terminator) -> bool | None:
        return converter.is_legal(op) if _leaves_structural_op(op) else None

    def is_legal_branch(op: BranchLike) -> bool:
        edges = zip(op.successor_operands(), op.successors, strict=True)
        agree = all(_types(values) == _types(block.arguments) for values, block in edges)
        return agree and all(map(converter.is_legal, op.operands[: op.control_operands]))

    for kind in CallLike, ChoiceLike, LoopLike, SelectLike:
        target.add_dynamically_legal_op(kind, has_legal_types)
    target.add_dynamically_legal_op(FunctionLike, is_legal_function)
    target.add_dynamically_legal_op(ReturnLike, is_legal_exit)
    target.add_dynamically_legal_op(BranchLike, is_legal_branch)
