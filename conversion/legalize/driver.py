"""The conversion driver.

It visits each op once, parents first and definitions before uses. For an op that is not legal it
tries the patterns in turn, and legalizes the ops that a pattern makes before it accepts it. If
that fails, the journal undoes the pattern and the next one is tried.
"""

from collections.abc import Sequence
from typing import Literal

from conversion.ir.core import Op
from conversion.ir.diagnostics import IRError, check_argument
from conversion.ir.dominance import ops_of
from conversion.legalize.config import TRACE, ConversionConfig
from conversion.legalize.converter import TypeConverter
from conversion.legalize.errors import Attempt, ConversionError, not_legalized
from conversion.legalize.patterns import OpConversionPattern
from conversion.legalize.progress import PROGRESS, Progress
from conversion.legalize.rewriter import ConversionPatternRewriter
from conversion.legalize.target import ConversionTarget
from conversion.rewrite.greedy import fold
from conversion.rewrite.journal import transaction
from conversion.rewrite.patterns import MatchFailure, Pattern, PatternError, RewritePatternSet

_DEEPEST_CHAIN = 200
_MOST_FAILURES_PER_OP = 10_000
_CYCLE = "it made this op itself, so applying it again is a cycle"
_DEFAULTS = ConversionConfig()


def apply_partial_conversion(
    root: Op | Sequence[Op],
    target: ConversionTarget,
    patterns: RewritePatternSet,
    config: ConversionConfig = _DEFAULTS,
) -> list[Op]:
    """Converts what it can, and returns the ops that it left although they are not legal.

    Raises a `ConversionError`, with the IR as it was, if an op marked illegal cannot be converted.
    """
    with transaction():
        return _Driver(target, patterns, config, "partial").run(root).left


def apply_full_conversion(
    root: Op | Sequence[Op],
    target: ConversionTarget,
    patterns: RewritePatternSet,
    config: ConversionConfig = _DEFAULTS,
) -> None:
    """Like `apply_partial_conversion`, but every op, `root` included, must end up legal."""
    with transaction():
        _Driver(target, patterns, config, "full").run(root)


def apply_analysis_conversion(
    root: Op | Sequence[Op],
    target: ConversionTarget,
    patterns: RewritePatternSet,
    config: ConversionConfig = _DEFAULTS,
) -> list[Op]:
    """Returns the ops that are legal or could be made so, and changes nothing."""
    with transaction() as journal:
        mark = len(journal)
        driver = _Driver(target, patterns, config, "analysis").run(root)
        left = set(driver.left)
        legalizable = [op for op in driver.visited if op not in left]
        journal.roll_back(mark)
        return legalizable


class _NestedFailure(MatchFailure):
    """An op that a pattern asked to have legalized could not be."""

    def __init__(self, error: ConversionError) -> None:
        super().__init__(f"'{error.op.name}' inside it could not be legalized")
        self.error = error


class _Driver:
    __deletable__ = ["rewriter", "progress", "visited", "_original"]  # noqa: RUF012

    def __init__(
        self,
        target: ConversionTarget,
        patterns: RewritePatternSet,
        config: ConversionConfig,
        mode: Literal["partial", "full", "analysis"],
    ) -> None:
        check_argument("the target", target, ConversionTarget)
        check_argument("the patterns", patterns, RewritePatternSet)
        check_argument("the configuration", config, ConversionConfig)
        self.target, self.patterns, self.config, self.mode = target, patterns, config, mode
        self.progress = Progress(self._will_convert)
        for pattern in patterns:
            if isinstance(pattern, OpConversionPattern):
                check_argument(f"the converter of {pattern.name}", pattern.converter, TypeConverter)
                if pattern.converter.sees_values:
                    self.progress.answers[pattern.converter.apply_value_rules] = {}
        self.rewriter = ConversionPatternRewriter(config, self.progress, self._convert_nested)
        self.journal = self.rewriter.journal
        self.visited: dict[Op, None] = {}
        self.left: list[Op] = []
        self._original: set[Op] = set()
        self._around_roots: set[Op] = set()
        self._active: list[Pattern] = []
        self._failures = 0
        self._nested_error: ConversionError | None = None
        self._ordered: dict[type[Op], list[Pattern]] = {}
        self._distances: dict[type[Op], int] = {}
        self._trace, self._level = TRACE.get(), 0

    def run(self, root: Op | Sequence[Op]) -> "_Driver":
        given = root if isinstance(root, Sequence) else [root]
        roots = [check_argument("the root", op, Op) for op in given]
        token = PROGRESS.set(self.progress)
        try:
            self._run(roots)
        finally:
            PROGRESS.reset(token)
        return self

    def _run(self, roots: Sequence[Op]) -> None:
        mark = len(self.journal)
        for op in roots:
            op.link_uses()  # marks it live, though a top-level op is in no block
        self._around_roots = {around for op in roots for around in op.ancestors()} - set(roots)
        self._convert(roots)
        if self.mode != "analysis":
            self.left = [op for op in dict.fromkeys(self.left) if op.is_live and op in self.visited]
            self.rewriter.finish(roots)
            if self.config.listener is not None:
                self.journal.tell(self.config.listener, mark)
            self._drop_tables(mark)

    def _drop_tables(self, mark: int) -> None:
        """Frees the driver's tables, which the journal would keep alive after the conversion."""
        tables = dict.pop, _truncate
        self.journal[mark:] = [entry for entry in self.journal[mark:] if entry[0] not in tables]
        del self.rewriter, self.progress, self.visited, self._original

    def _will_convert(self, op: Op) -> bool:
        has_patterns = bool(self.patterns.matching(type(op)))
        return has_patterns and not self.target.legality(op) and not self._is_shielded(op)

    def _is_shielded(self, op: Op) -> bool:
        """Whether an op around `op` is recursively legal, as a pattern may just have made it."""
        if not self.target.has_recursive_rules:
            return False
        around = (each for each in op.ancestors() if each not in self._around_roots)
        return any(each is not op and self.target.is_recursively_legal(each) for each in around)

    def _inside(self, op: Op) -> list[Op]:
        if self.target.is_recursively_legal(op):
            return []
        return [inner for region in op.regions for inner in ops_of(region)]

    def _convert(self, ops: Sequence[Op]) -> None:
        legality, visited = self.target.legality, self.visited
        self._original.update(ops)
        for op in ops:
            if op in visited:
                continue
            visited[op] = None
            inside = self._inside(op) if op.regions else None
            if op.is_live and not legality(op) and not self._is_shielded(op):
                self._original.update(inside or ())
                self._start_afresh()
                if (attempts := self._legalize(op)) is not None:
                    if self.mode == "full" or (self.mode == "partial" and legality(op) is False):
                        raise self._nested_error or self._error(op, attempts)
                    self.left.append(op)
            if inside:
                self._convert(inside)

    def _start_afresh(self) -> None:
        self._failures, self._nested_error = 0, None

    def _convert_nested(self, ops: Sequence[Op]) -> None:
        """Serves `rewriter.legalize`. The running patterns may apply to these ops again."""
        active, self._active = self._active, []
        self.journal.append((_truncate, self.visited, len(self.visited)))
        try:
            self._convert(ops)
        except ConversionError as error:
            raise _NestedFailure(error) from None
        finally:
            self._active = active

    def _legalize(self, op: Op) -> list[Attempt] | None:
        """Folds `op` or applies a pattern to it. If nothing legalizes it, returns the attempts."""
        if self._trace:
            self._log(f"legalizing '{op.name}'{_place(op)}")
        if self.progress.answers:
            blocks = (block for region in op.regions for block in region.blocks)
            self.progress.remember([*op.results, *(a for b in blocks for a in b.arguments)])
        folding = self.config.folding
        if folding == "before" and self._fold(op):
            return None
        attempts = []
        self._level += 1
        try:
            for pattern in self._ordered.get(type(op)) or self._order(type(op)):
                reason = self._try(pattern, op)
                if reason is None:
                    return None
                attempts.append(Attempt(pattern, reason))
                if self.config.on_failure is not None:
                    self.config.on_failure(op, attempts[-1])
            if not attempts:
                self._log("no pattern matches")
        finally:
            self._level -= 1
        return None if folding == "after" and self._fold(op) else attempts

    def _fold(self, op: Op) -> bool:
        """Folds `op`, if the constants that this makes can be legalized."""
        rewriter, mark = self.rewriter, len(self.journal)
        rewriter.matched, rewriter.converter = op, None
        touched = rewriter.touched = []
        if not fold(op, rewriter):
            return False
        if reason := self._legalize_products(op, touched):
            self.journal.roll_back(mark)
        self._log(f"  folding {reason}; rolled back" if reason else "  folded")
        return not reason

    def _try(self, pattern: Pattern, op: Op) -> str | None:
        """Applies `pattern` and legalizes what it makes. If it cannot, undoes it and says why."""
        rewriter, active, mark = self.rewriter, self._active, len(self.journal)
        if active and pattern in active and not pattern.is_recursive:
            return self._failed(op, mark, _CYCLE)
        if len(active) > _DEEPEST_CHAIN:
            problem = f"pattern '{pattern.name}' still applies after {_DEEPEST_CHAIN} steps"
            raise ConversionError(problem, op, help="each step must come nearer to a legal op")
        if self._trace:
            self._log(f"pattern {pattern.name}")
        rewriter.block, rewriter.anchor, rewriter.origin = op.parent, op, op.origin
        rewriter.matched, rewriter.converter = op, None
        touched = rewriter.touched = []
        active.append(pattern)
        self._level += 1
        try:
            try:
                pattern.apply(op, rewriter)
            except MatchFailure as failure:
                self._nested_error = failure.error if isinstance(failure, _NestedFailure) else None
                return self._failed(op, mark, failure.reason)
            except (IRError, MemoryError):
                raise
            except Exception as error:
                raise PatternError(pattern, op, error) from error
            if op.is_live and op not in touched:
                return self._failed(op, mark, "it neither replaced nor modified the op")
            if reason := self._legalize_products(op, touched):
                return self._failed(op, mark, f"{reason}; rolled back")
            if self._trace:
                self._log("-> applied")
            return None
        finally:
            self._level -= 1
            active.pop()

    def _legalize_products(self, root: Op, touched: list[Op]) -> str:
        for op in touched:
            if op.regions:  # what the pattern built inside is new too; what it moved there is not
                touched += [inner for inner in self._inside(op) if inner not in self._original]
            if op.is_live and not self.target.legality(op) and not self._is_shielded(op):
                attempts = self._legalize(op)
                if attempts is not None:
                    return self._blame(op, attempts, root)
        return ""

    def _blame(self, op: Op, attempts: list[Attempt], root: Op) -> str:
        """Why the pattern on `root` fails, given that `op` could not be legalized after it."""
        verdict = "illegal" if self.target.is_illegal(op) else "not marked legal"
        if op is root and all(tried.reason is _CYCLE for tried in attempts):
            return f"'{op.name}' is still {verdict} after it"
        why = "has no pattern"
        if attempts:
            why = f"failed in {attempts[0].pattern.name} ({attempts[0].reason})"
        verb = "left" if op is root or op in self._original else "produced"
        return f"{verb} '{op.name}', which is {verdict} and {why}"

    def _failed(self, op: Op, mark: int, reason: str) -> str:
        self._log(f"-> failed: {reason}")
        if len(self.journal) > mark and not self.config.allow_rollback:
            raise ConversionError(f"a pattern failed after it had changed the IR: {reason}", op)
        self.journal.roll_back(mark)
        self._failures += 1
        if self._failures > _MOST_FAILURES_PER_OP:
            problem = f"gave up on '{op.name}' after {_MOST_FAILURES_PER_OP} failed patterns"
            raise ConversionError(problem, op, help="do patterns convert ops into each other?")
        return reason

    def _order(self, kind: type[Op]) -> list[Pattern]:
        self._ordered[kind] = sorted(self.patterns.matching(kind), key=self._distance)
        return self._ordered[kind]

    def _distance(self, pattern: Pattern) -> int:
        """How many more patterns the ops that `pattern` declares it makes will need."""
        for kind in pattern.generates:
            if kind not in self._distances:
                self._distances[kind] = _DEEPEST_CHAIN  # so that a cycle counts as far
                steps = (1 + self._distance(other) for other in self.patterns.matching(kind))
                is_legal = self.target.is_always_legal(kind)
                self._distances[kind] = 0 if is_legal else min(steps, default=0)
        return max((self._distances[kind] for kind in pattern.generates), default=0)

    def _error(self, op: Op, attempts: list[Attempt]) -> ConversionError:
        return not_legalized(op, attempts, self.target.is_illegal(op), self.journal.label)

    def _log(self, line: str) -> None:
        if self._trace:
            print("  " * self._level + line, file=self._trace)


def _truncate(visited: dict[Op, None], size: int) -> None:
    while len(visited) > size:
        visited.popitem()


def _place(op: Op) -> str:
    at = op.origin.position
    return f" at {at.file}:{at.line}:{at.column}" if at else ""
