"""Pipelines of passes."""

import sys
from collections.abc import Callable, Iterator

from conversion.ir.core import Op
from conversion.ir.diagnostics import Diagnostic, VerifyError, did_you_mean
from conversion.passes.base import SESSION, Pass, Session
from conversion.passes.options import OptionError, split_options
from conversion.registry import REGISTRY
from conversion.rewrite.journal import transaction
from conversion.support.lazy import load
from conversion.verifier import verify

Hook = Callable[[Pass, Op], None]


def pass_named(name: str) -> type[Pass]:
    """The class of the registered pass called `name`, or an error with the nearest names."""
    kind = REGISTRY.pass_(name)
    if kind is None:
        raise OptionError(f"unknown pass '{name}'", help=did_you_mean(name, REGISTRY.pass_names()))
    return kind


def make_pass(name: str, options: str = "") -> Pass:
    """The registered pass called `name`, with options as in `"a=1 b"`."""
    return pass_named(name).from_strings(split_options(options), f"pass '{name}'")


def _to_standard_error(remark: Diagnostic) -> None:
    print(remark, file=sys.stderr)


class PassManager:
    """Runs passes in order. A pass that fails, or leaves invalid IR, is undone.

    A step is a `Pass`, a nested `PassManager`, or text as in `--pass-pipeline`. A nested manager
    runs on each op called `anchor` directly inside the op that the outer one runs on.
    """

    def __init__(
        self, *steps: "Pass | PassManager | str", anchor: str = "any", verify_each: bool = True
    ) -> None:
        self.anchor = anchor
        self.verify_each = verify_each
        self.steps: list[Pass | PassManager] = []
        self.before: list[Hook] = []
        """Called with each pass and the op that it is about to run on, nested ones included."""
        self.after: list[Hook] = []
        self.on_remark: Callable[[Diagnostic], None] = _to_standard_error
        self.add(*steps)

    @staticmethod
    def parse(text: str) -> "PassManager":
        """Reads a pipeline such as `builtin.module(func.func(cse),canonicalize)`."""
        steps = load("conversion.passes.pipeline:parse_steps")(text)
        if len(steps) == 1 and isinstance(steps[0], PassManager):
            return steps[0]
        return PassManager(*steps)

    def add(self, *steps: "Pass | PassManager | str") -> None:
        """Appends steps."""
        for step in steps:
            if isinstance(step, type):
                raise TypeError(f"expected a pass, not its class; write {step.__name__}()")
            if not isinstance(step, Pass | PassManager | str):
                raise TypeError(f"expected a pass, a PassManager or text, but got {step!r}")
            if not isinstance(step, str):
                self.steps.append(step)
            elif step.replace("-", "").isalnum():
                self.steps.append(make_pass(step.lstrip("-")))
            else:
                parsed = PassManager.parse(step)
                is_nested = parsed.anchor not in ("any", "builtin.module") or step.startswith(
                    "any("
                )
                self.steps += [parsed] if is_nested else parsed.steps

    def nest(self, anchor: str | type[Op]) -> "PassManager":
        """Appends a nested manager and returns it."""
        nested = PassManager(anchor=anchor if isinstance(anchor, str) else anchor.name)
        self.steps.append(nested)
        return nested

    def run(self, root: Op) -> None:
        """Runs the pipeline on `root`."""
        if self.anchor not in ("any", root.name):
            raise OptionError(
                f"a pipeline for '{self.anchor}' cannot run on '{root.name}'",
                help=f"wrap it: {root.name}({self.anchor}(...))",
            )
        session = Session(self.on_remark)
        token = SESSION.set(session)
        try:
            _run(self._merged_steps(), root, session, [self])
        finally:
            SESSION.reset(token)

    def _merged_steps(self) -> list["Pass | PassManager"]:
        steps: list[Pass | PassManager] = []
        for step in self.steps:
            last = steps[-1] if steps else None
            merged = None
            if isinstance(last, Pass) and isinstance(step, Pass):
                merged = last.merged_with(step)
            if merged is None:
                steps.append(step)
            else:
                steps[-1] = merged
        return steps


def _run(
    steps: list[Pass | PassManager], root: Op, session: Session, around: list[PassManager]
) -> None:
    for step in steps:
        if isinstance(step, Pass):
            _run_pass(step, root, session, around)
            continue
        inner = step._merged_steps()
        with transaction():
            for op in list(_children(root)):
                if op.name == step.anchor or (step.anchor == "any" and op.regions):
                    _run(inner, op, session, [*around, step])
            # Symbols are checked once for all those ops, which may have changed in step.
            if len(around) == 1 and around[0].verify_each and step.verify_each:
                _verify_after(f"the pipeline on '{step.anchor}'", root, check_symbols=True)


def _run_pass(step: Pass, root: Op, session: Session, around: list[PassManager]) -> None:
    for hook in (hook for manager in around for hook in manager.before):
        hook(step, root)
    with transaction() as journal:
        session.before_pass()
        outer_label, journal.label = journal.label, step.label
        try:
            step.run(root)
        finally:
            journal.label = outer_label
        if all(manager.verify_each for manager in around) and not step.is_report:
            _verify_after(f"pass '{step.label}'", root, check_symbols=len(around) == 1)
        session.invalidate(step.preserves)
        session.has_freed_memory |= step.frees_memory
    for hook in (hook for manager in reversed(around) for hook in manager.after):
        hook(step, root)


def _children(op: Op) -> Iterator[Op]:
    return (child for region in op.regions for block in region.blocks for child in block)


def _verify_after(culprit: str, root: Op, check_symbols: bool) -> None:
    try:
        verify(root, check_symbols)
    except VerifyError as error:
        found = error.diagnostic
        blame = Diagnostic("note", f"{culprit} left the IR so, and was undone")
        raise VerifyError(found.message, found.origin, notes=[*found.notes, blame]) from None


def run_passes(root: Op, *steps: Pass | PassManager | str) -> None:
    """Runs passes on `root`, as `PassManager(*steps).run(root)` does."""
    PassManager(*steps).run(root)
