"""Patterns for ops that only pass values on. They work with any converter, 1:N included."""

from collections.abc import Sequence

from conversion.ir.base import Type
from conversion.ir.core import Block, Op, Value, types_of
from conversion.ir.diagnostics import check_argument, pluralize
from conversion.ir.interfaces import (
    BranchLike,
    CallLike,
    ChoiceLike,
    FunctionConstant,
    FunctionLike,
    LoopLike,
    ReturnLike,
)
from conversion.ir.traits import SelectLike
from conversion.ir.types import I1
from conversion.legalize.adaptor import Adaptor
from conversion.legalize.converter import TypeConverter
from conversion.legalize.patterns import conversion_pattern
from conversion.legalize.progress import Groups, Progress
from conversion.legalize.retype import (
    RetypeOp,
    converted_to,
    is_retyped,
    retype_function,
    retype_op,
)
from conversion.legalize.retyping import flatten
from conversion.legalize.rewriter import ConversionPatternRewriter
from conversion.legalize.target import ConversionTarget
from conversion.rewrite.patterns import MatchFailure, RewritePatternSet

_STRUCTURAL = (FunctionLike, CallLike, FunctionConstant, ChoiceLike, LoopLike, SelectLike)


def populate_structural_patterns(
    converter: TypeConverter[Adaptor],
    patterns: RewritePatternSet,
    target: ConversionTarget,
    only: Sequence[type[Op]] = _STRUCTURAL,
) -> None:
    """Converts functions, calls, structured control flow and selects of any dialect.

    It also tells `target` that each of those is legal once its types are. `only` narrows them to
    some classes or traits. Branches, returns and yields follow whatever they pass their values to,
    and calls and function constants follow their function.
    """

    def is_legal(op: Op) -> bool:
        if isinstance(op, SelectLike):
            return converter.is_legal(op.results[0])
        return is_retyped(op, converter)

    check_argument("the second argument", patterns, RewritePatternSet)
    for kind in only:
        if issubclass(kind, FunctionLike):
            patterns.add(convert_function(converter).only(kind))
        elif issubclass(kind, SelectLike):
            patterns.add(convert_select(converter).only(kind))
        else:
            patterns.add(RetypeOp(converter).only(kind))
        target.add_dynamically_legal_op(kind, is_legal)
    if any(issubclass(kind, FunctionLike) for kind in only):
        for kind in (kind for kind in (CallLike, FunctionConstant) if kind not in only):
            patterns.add(follow_function(converter, benefit=0).only(kind))
            target.add_dynamically_legal_op(kind, lambda op: None if is_legal(op) else False)
    patterns.add(convert_branch(converter), convert_exit(converter))
    target.add_dynamically_legal_op(BranchLike, _is_legal_branch)
    target.add_dynamically_legal_op(ReturnLike, _is_legal_exit)


@conversion_pattern
def convert_function(
    op: FunctionLike, adaptor: Adaptor, rewriter: ConversionPatternRewriter
) -> None:
    retype_function(op, adaptor.converter, rewriter)


@conversion_pattern
def follow_function(
    op: CallLike | FunctionConstant, adaptor: Adaptor, rewriter: ConversionPatternRewriter
) -> None:
    retype_op(op, adaptor, rewriter)


@conversion_pattern
def convert_select(op: SelectLike, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> None:
    condition = op.operands[0]
    if_true, if_false = converted_to(
        op.operands[1:], [adaptor.converter.convert(op.results[0])] * 2, adaptor
    )
    if len(if_true) != 1 and condition.type is not I1:
        raise MatchFailure(
            f"only an i1 can select among {pluralize(len(if_true), 'value')} at once"
        )
    if condition.type is not I1:
        condition = adaptor[condition]
    pairs = zip(if_true, if_false, strict=True)
    selects = [op.create([condition, a, b], [a.type], op.attributes) for a, b in pairs]
    rewriter.replace_op_with_multiple(op, [[rewriter.insert(s).results[0] for s in selects]])


@conversion_pattern
def convert_branch(op: BranchLike, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> None:
    edges = zip(op.successor_operands(), op.successors, strict=True)
    groups = [
        _passed(values, types_of(block.arguments), _became(block, rewriter.progress), adaptor)
        for values, block in edges
    ]
    operands = [[value for group in edge for value in group] for edge in groups]
    rewriter.replace_op(op, op.redirected(op.successors, operands))


@conversion_pattern
def convert_exit(op: ReturnLike, adaptor: Adaptor, rewriter: ConversionPatternRewriter) -> None:
    wanted = _expected_of(op)
    if wanted is None:
        raise MatchFailure("the op around it gives its operands a meaning of its own")
    controls = [(value,) for value in op.operands[: op.control_operands]]
    passed = _passed(op.forwarded, wanted, _receivers_became(op, rewriter.progress), adaptor)
    rewriter.replace_op(op, op.rebuilt([*controls, *passed], ()))


def _is_legal_branch(op: BranchLike) -> bool:
    edges = zip(op.successor_operands(), op.successors, strict=True)
    return all(types_of(values) == types_of(block.arguments) for values, block in edges)


def _is_legal_exit(op: ReturnLike) -> bool | None:
    wanted = _expected_of(op)
    return None if wanted is None else types_of(op.forwarded) == wanted


def _expected_of(op: ReturnLike) -> tuple[Type, ...] | None:
    """The types that the op around `op` expects from it, if that is a structural one."""
    parent = op.parent_op
    if isinstance(parent, FunctionLike):
        return parent.signature_type.results
    if isinstance(parent, LoopLike):
        return types_of(_next_block(op, parent).arguments[parent.induction_variables :])
    return types_of(parent.results) if isinstance(parent, ChoiceLike) else None


def _next_block(op: ReturnLike, loop: LoopLike) -> Block:
    return loop.regions[(loop.regions.index(op.block.parent) + 1) % len(loop.regions)].entry


def _became(block: Block, progress: Progress) -> Groups:
    """What each argument of the block became, if they were converted."""
    return progress.arguments[block][1] if block in progress.arguments else ()


def _receivers_became(op: ReturnLike, progress: Progress) -> Groups:
    parent = op.parent_op
    if isinstance(parent, LoopLike):
        return _became(_next_block(op, parent), progress)[parent.induction_variables :]
    return progress.results.get(parent, ()) if parent else ()


def _passed(
    values: Sequence[Value], wanted: tuple[Type, ...], receivers: Groups, adaptor: Adaptor
) -> list[Sequence[Value]]:
    """What to pass for each value: it is converted only if its receiver was."""
    if types_of(values) == wanted:
        return [(value,) for value in values]
    if len(receivers) == len(values) and flatten(receivers) == wanted:
        return converted_to(values, receivers, adaptor)
    groups: list[Sequence[Value]] = []  # a pattern of another kind has converted the receivers
    position = 0
    for value in values:
        types = adaptor.converter.convert(value)
        is_expected = wanted[position : position + len(types)] == types
        is_kept = wanted[position : position + 1] == (value.type,) and not (is_expected and types)
        if not is_kept and not is_expected:
            expected = ", ".join(map(str, wanted))
            raise MatchFailure(f"it passes a {value.type} that does not convert to ({expected})")
        groups.append((value,) if is_kept else adaptor.all(value))
        position += len(groups[-1])
    return groups
