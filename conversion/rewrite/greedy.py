"""Applies folds and patterns, and erases dead ops, until nothing changes."""

from collections.abc import Iterable, Sequence

from conversion.ir.core import Op, Value
from conversion.ir.diagnostics import IRError
from conversion.ir.effects import Effect
from conversion.ir.interfaces import effects_of
from conversion.ir.traits import SealedRegion, SymbolOp, Terminator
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
    def __init__(self, root: Op) -> None:
        self.pending = dict.fromkeys(reversed(root.walk()[1:]))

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


def apply_patterns_greedily(root: Op, patterns: RewritePatternSet) -> bool:
    """Rewrites the ops inside `root` to a fixed point, and returns whether any changed.

    Patterns that undo each other end in an `IRError`, with the IR as it was.
    """
    with transaction() as journal:
        start, rewriter, worklist = len(journal), Rewriter(), _Worklist(root)
        budget = _REWRITES_PER_OP * (len(worklist.pending) + 10)
        sweeps = [pattern for pattern in patterns if isinstance(pattern, Sweep)]
        while True:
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
            budget -= 1
            if budget < 0:
                problem = f"rewriting does not converge: '{step}' still applies to '{op.name}'"
                raise IRError(problem, op.origin, help="do two patterns undo each other?")


def fold(op: Op, rewriter: Rewriter) -> bool:
    """Replaces `op` by what it folds to, if anything."""
    values = op.fold()
    if values is None or any(value.owner is op for value in values):
        return False
    if isinstance(op.parent_op, SealedRegion):
        return False  # the op around it changes its meaning, as a mask does
    rewriter.replace_op(op, values)
    return True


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
