"""Applies folds and patterns, and erases dead ops, until nothing changes."""

from collections.abc import Iterable, Sequence

from conversion.ir.base import Attribute, Type
from conversion.ir.core import Op, Value, types_of
from conversion.ir.diagnostics import IRError, check_argument, describe
from conversion.ir.effects import Effect
from conversion.ir.interfaces import effects_of
from conversion.ir.traits import ConstantLike, SealedRegion, SymbolOp, Terminator
from conversion.registry import REGISTRY
from conversion.rewrite.journal import Listener, transaction
from conversion.rewrite.patterns import (
    MatchFailure,
    Pattern,
    PatternError,
    RewritePatternSet,
    Sweep,
)
from conversion.rewrite.rewriter import Rewriter

_REWRITES_PER_OP = 100


def is_dead(op: Op) -> bool:
    """Whether erasing `op` changes nothing that a program can see."""
    if any(value.users for value in op.results) or isinstance(op, Terminator | SymbolOp):
        return False
    if op.parent is None or isinstance(op.parent_op, SealedRegion):
        return False
    effects = effects_of(op)
    return effects is not None and not effects & (Effect.WRITE | Effect.FREE)


class _Worklist(Listener):
    def __init__(self, root: Op, top_down: bool) -> None:
        self.pending = dict.fromkeys(root.walk()[:0:-1] if top_down else root.walk()[1:])

    def inserted(self, op: Op) -> None:
        self.pending.update(dict.fromkeys(op.walk()))

    def modified(self, op: Op) -> None:
        self.pending[op] = None
        for value in op.results:
            self.pending.update(dict.fromkeys(value.users))

    def erased(self, op: Op) -> None:
        self.released(value for inner in op.walk() for value in inner.operands)

    def released(self, values: Iterable[Value]) -> None:
        self.pending.update({value.owner: None for value in values if isinstance(value.owner, Op)})


def apply_patterns_greedily(
    root: Op, patterns: RewritePatternSet, *, top_down: bool = True, max_rewrites: int = -1
) -> bool:
    """Rewrites the ops inside `root` to a fixed point, and returns whether any changed.

    It stops early after `max_rewrites` steps, unless that is negative.
    Patterns that undo each other end in an `IRError`, with the IR as it was.
    """
    check_argument("the root", root, Op)
    for pattern in check_argument("the patterns", patterns, RewritePatternSet):
        if pattern.needs_conversion:
            raise TypeError(f"{pattern.name} is a conversion pattern; use apply_partial_conversion")
    with transaction() as journal:
        start, rewriter, worklist = len(journal), Rewriter(), _Worklist(root, top_down)
        budget = _REWRITES_PER_OP * (len(worklist.pending) + 10)
        sweeps = [pattern for pattern in patterns if isinstance(pattern, Sweep)]
        while max_rewrites:
            mark = len(journal)
            if worklist.pending:
                op, _ = worklist.pending.popitem()
                is_inside = op.is_live and op is not root
                step = _rewrite(op, patterns, rewriter) if is_inside else ""
                if not step:
                    continue
            else:
                op, step = root, _apply_first(sweeps, root, rewriter)
                if not step:
                    return len(journal) > start
            journal.tell(worklist, mark)
            budget, max_rewrites = budget - 1, max_rewrites - 1
            if budget < 0:
                problem = f"rewriting does not converge: '{step}' still applies to '{op.name}'"
                raise IRError(problem, op.origin, help="do two patterns undo each other?")
        return len(journal) > start


def fold(op: Op, rewriter: Rewriter) -> bool:
    """Replaces `op` by what it folds to, if anything. Its dialect materializes any constants."""
    folded = op.fold()
    if folded is None or isinstance(op, ConstantLike):
        return False
    if isinstance(op.parent_op, SealedRegion):
        return False  # the op around it changes its meaning, as a mask does
    if not isinstance(folded, Sequence) or len(folded) != len(op.results):
        raise op.error(f"must fold to a list with an item for each result, not {describe(folded)}")
    replacements: list[Value | Op] = []
    for item, result in zip(folded, op.results, strict=True):
        new = item if isinstance(item, Value) else _materialize(op, item, result.type)
        if new is None or (isinstance(new, Value) and new.owner is op):
            return False
        replacements.append(new)
    with rewriter.excursion():
        insert = rewriter.at(op).insert
        values = [new if isinstance(new, Value) else insert(new).results[0] for new in replacements]
    rewriter.replace_op(op, values)
    return True


def _materialize(op: Op, value: Attribute, type_: Type) -> Op | None:
    if not isinstance(value, Attribute):
        raise op.error(f"folds to {describe(value)}, which is neither a value nor an attribute")
    dialect = REGISTRY.dialect(op.dialect)
    if dialect is None or dialect.materialize_constant is None:
        raise op.error("folds to a constant, but its dialect has no materialize_constant")
    constant = dialect.materialize_constant(value, type_)
    if constant is not None and types_of(constant.results) != (type_,):
        raise op.error(f"folds to {value}, which its dialect does not materialize as a {type_}")
    return constant


def _rewrite(op: Op, patterns: RewritePatternSet, rewriter: Rewriter) -> str:
    """Takes one step on `op`, and returns its name."""
    if is_dead(op):
        rewriter.erase_op(op)
        return "erase"
    if fold(op, rewriter):
        return "fold"
    return _apply_first(patterns.matching(type(op)), op, rewriter)


def _apply_first(patterns: Sequence[Pattern], op: Op, rewriter: Rewriter) -> str:
    """The name of the first pattern that changes something, if one does."""
    mark = len(rewriter.journal)
    for pattern in patterns:
        try:
            pattern.apply(op, rewriter.at(op))
        except MatchFailure:
            rewriter.journal.roll_back(mark)
        except (IRError, MemoryError):
            raise
        except Exception as error:
            raise PatternError(pattern, op, error) from error
        if len(rewriter.journal) > mark:
            return pattern.name
    return ""
