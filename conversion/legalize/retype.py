"""Rebuilding an op, or a function's signature, with converted types."""

from collections.abc import Sequence
from itertools import islice

from conversion.ir.attributes import NO_ATTRIBUTES, ArrayAttr, TypeAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.core import Op, Region, Value
from conversion.ir.declaration import Declaration, Declared
from conversion.ir.interfaces import CallLike, FunctionLike, LoopLike
from conversion.ir.types import FunctionType
from conversion.legalize.adaptor import Adaptor
from conversion.legalize.converter import TypeConverter
from conversion.legalize.patterns import OpConversionPattern
from conversion.legalize.rewriter import ConversionPatternRewriter
from conversion.rewrite.patterns import MatchFailure
from conversion.rewrite.rewriter import Rewriter

Converter = TypeConverter[Adaptor]


def retype_op(op: Op, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> Op:
    """Replaces `op` by the same op on converted operands, results and block arguments.

    An operand stays as it is if the op's declaration rules out what it would become: a condition
    remains an `i1`, and the index of a load an `index`.
    """
    converter = adaptor.converter
    fixed = _fixed_operands(op, converter)
    operands = [(v,) if i in fixed else adaptor.all(v) for i, v in enumerate(op.operands)]
    groups = [converter.convert(value) for value in op.results]
    attributes = _call_attributes(op, operands, groups) if isinstance(op, CallLike) else None
    counters = _fixed_counters(op, fixed)
    regions = [rewriter.take_region(region) for region in op.regions]
    for region in regions:
        entry = None
        if counters:
            entry = converter.convert_block_signature(region.entry)
            entry.types[:counters] = [(v.type,) for v in region.entry.arguments[:counters]]
        rewriter.convert_region_types(region, converter, entry)
    result_types = [type_ for types in groups for type_ in types]
    new = op.rebuilt(operands, result_types, regions, list(map(len, groups)))
    if attributes:
        new.attributes = new.attributes.updated(attributes)
    results = iter(rewriter.insert(new).results)
    rewriter.replace_op_with_multiple(op, [list(islice(results, len(types))) for types in groups])
    return new


class RetypeOp(OpConversionPattern[Op]):
    """Applies `retype_op` to any op. Narrow it with `only` to ops that any type suits."""

    def match_and_rewrite(
        self, op: Op, adaptor: Adaptor, rewriter: ConversionPatternRewriter
    ) -> None:
        retype_op(op, adaptor, rewriter)


def is_retyped(op: Op, converter: Converter) -> bool:
    """Whether `retype_op` would leave every type of `op` as it is."""
    if converter.is_legal(op) and all(map(converter.is_legal, op.regions)):
        return True
    try:
        fixed = _fixed_operands(op, converter)
    except MatchFailure:
        return False
    values = [value for index, value in enumerate(op.operands) if index not in fixed]
    counters = _fixed_counters(op, fixed)
    arguments = (value for region in op.regions for value in _arguments(region)[counters:])
    return all(map(converter.is_legal, (*values, *op.results, *arguments)))


def _arguments(region: Region) -> list[Value]:
    return [argument for block in region.blocks for argument in block.arguments]


def _fixed_operands(op: Op, converter: Converter) -> set[int]:
    declaration = op.declaration
    if not declaration.operands:
        return set()
    positions = declaration.groups(op, "operand", range(len(op.operands)))
    return {
        index
        for field, group in zip(declaration.operands, positions, strict=True)
        for index in group
        if not _can_hold(declaration, field, converter.convert(op.operands[index]))
    }


def _can_hold(declaration: Declaration, field: Declared, types: Sequence[Type]) -> bool:
    if len(types) != 1 and field.arity != "many":
        return False
    if field.spec.like and not field.spec.derive:
        field = declaration.fields[field.spec.like]
    where = field.spec.where
    return all(
        isinstance(type_, field.kinds)
        and (type_ is where if isinstance(where, Type) else where is None or where.holds(type_))
        for type_ in types
    )


def _fixed_counters(op: Op, fixed_operands: set[int]) -> int:
    """How many induction variables keep their type, as they do if the bounds keep theirs."""
    if not isinstance(op, LoopLike):
        return 0
    has_bounds = len(op.operands) > len(op.initial_values)
    return 0 if has_bounds and 0 not in fixed_operands else op.induction_variables


def _spread_attributes(
    op: Op, inputs: Sequence[Sequence[object]], results: Sequence[Sequence[object]]
) -> dict[str, Attribute | None]:
    """Gives all that an argument or a result became the attributes that it had."""
    changes: dict[str, Attribute | None] = {}
    for key, groups in ("arg_attrs", inputs), ("res_attrs", results):
        if isinstance(old := op.attributes.get(key), ArrayAttr):
            new = [a for a, group in zip(old.elements, groups, strict=False) for _ in group]
            changes[key] = ArrayAttr(tuple(new)) if set(new) - {NO_ATTRIBUTES} else None
    return changes


def _call_attributes(
    call: CallLike, operands: Sequence[Sequence[Value]], results: Sequence[Sequence[Type]]
) -> dict[str, Attribute | None]:
    return _spread_attributes(call, operands[len(operands) - len(call.call_arguments) :], results)


def set_signature(
    function: FunctionLike,
    inputs: Sequence[Sequence[Type]],
    results: Sequence[Sequence[Type]],
    rewriter: Rewriter,
) -> None:
    """Gives a function the types that each of its inputs and results became."""
    flat = (tuple(type_ for types in groups for type_ in types) for groups in (inputs, results))
    changes = _spread_attributes(function, inputs, results)
    rewriter.set_attributes(function, {"function_type": TypeAttr(FunctionType(*flat)), **changes})
