"""Pipelines of passes."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from os import PathLike
from typing import TYPE_CHECKING

from conversion.ir.core import Op
from conversion.ir.diagnostics import Diagnostic, IRError, VerifyError, did_you_mean
from conversion.passes.base import SESSION, Pass, Session
from conversion.passes.options import OptionError, split_options
from conversion.registry import REGISTRY
from conversion.rewrite.journal import transaction
from conversion.support.lazy import load
from conversion.verifier import verify

if TYPE_CHECKING:
    from conversion.interop.tool import ExternalTool

Hook = Callable[[Pass, Op], None]


def pass_named(name: str) -> type[Pass]:
    """The class of the registered pass called `name`, or an error with the nearest names."""
    kind = REGISTRY.pass_(name)
    if kind is None:
        raise OptionError(f"unknown pass '{name}'", help=did_you_mean(name, REGISTRY.pass_names()))
    return kind


def make_pass(name: str, options: str = "", *, tool: ExternalTool | None = None) -> Pass:
    """The registered pass called `name`, or else the `tool`'s, with options as in `"a=1 b"`."""
    kind = REGISTRY.pass_(name)
    if tool is not None:
        from conversion.passes.external import ToolPass, needs_tool

        if needs_tool(kind, options) and tool.may_have_pass(name):
            return ToolPass(tool=tool, pass_name=name, options=options)
    if kind is not None:
        return kind.from_strings(split_options(options), f"pass '{name}'")
    help = did_you_mean(name, {*REGISTRY.pass_names(), *(tool.catalog.passes if tool else ())})
    if tool is None:
        help += " for a pass of mlir-opt, name that tool: --with=mlir-opt, or tool= in Python"
    raise OptionError(f"unknown pass '{name}'", help=help.strip())


def _as_tool(tool: ExternalTool | str | PathLike[str] | None) -> ExternalTool | None:
    if not isinstance(tool, str | PathLike):
        return tool
    from conversion.interop.tool import ExternalTool

    return ExternalTool(tool)


def _to_standard_error(remark: Diagnostic) -> None:
    print(remark, file=sys.stderr)


class PassManager:
    """Runs passes in order. A pass that fails, or leaves invalid IR, is undone.

    A step is a `Pass`, a nested `PassManager`, or text as in `--pass-pipeline`. A nested manager
    runs on each op called `anchor` directly inside the op that the outer one runs on.
    A `tool`, such as `"mlir-opt"`, runs the passes that only it has.
    """

    def __init__(
        self,
        *steps: Pass | PassManager | str,
        anchor: str = "any",
        verify_each: bool = True,
        tool: ExternalTool | str | PathLike[str] | None = None,
    ) -> None:
        self.anchor = anchor
        self.verify_each = verify_each
        self.verify_symbols = True
        """Whether verifying includes that each symbol is defined."""
        self.tool = _as_tool(tool)
        self.steps: list[Pass | PassManager] = []
        self.before: list[Hook] = []
        """Called with each pass and the op that it is about to run on, nested ones included."""
        self.after: list[Hook] = []
        self.on_failure: list[Hook] = []
        """Called with a pass that raised an `IRError` and its op, before the pass is undone."""
        self.on_remark: Callable[[Diagnostic], None] = _to_standard_error
        self.add(*steps)

    @staticmethod
    def parse(text: str, *, tool: ExternalTool | str | PathLike[str] | None = None) -> PassManager:
        """Reads a pipeline such as `builtin.module(func.func(cse),canonicalize)`."""
        tool = _as_tool(tool)
        steps = load("conversion.passes.pipeline:parse_steps")(text, tool)
        if len(steps) == 1 and isinstance(steps[0], PassManager):
            return steps[0]
        return PassManager(*steps, tool=tool)

    def add(self, *steps: Pass | PassManager | str) -> None:
        """Appends steps."""
        for step in steps:
            if isinstance(step, type):
                raise TypeError(f"expected a pass, not its class; write {step.__name__}()")
            if not isinstance(step, Pass | PassManager | str):
                raise TypeError(f"expected a pass, a PassManager or text, but got {step!r}")
            if not isinstance(step, str):
                self.steps.append(step)
                if self.tool is None and isinstance(step, PassManager):
                    self.tool = step.tool
            elif step.replace("-", "").isalnum():
                self.steps.append(make_pass(step.lstrip("-"), tool=self.tool))
            else:
                parsed = PassManager.parse(step, tool=self.tool)
                is_outer = parsed.anchor in ("any", "builtin.module") and step[:4] != "any("
                self.steps += parsed.steps if is_outer else [parsed]

    def nest(self, anchor: str | type[Op]) -> PassManager:
        """Appends a nested manager and returns it."""
        name = anchor if isinstance(anchor, str) else anchor.name
        nested = PassManager(anchor=name, tool=self.tool)
        self.steps.append(nested)
        return nested

    def run(self, root: Op) -> None:
        """Runs the pipeline on `root`."""
        session = Session(self.on_remark)
        if self.tool is None:
            run_steps(self, self.steps, root, session)
            return
        from conversion.passes.external import Placed, flattened, next_stage

        passes: Sequence[Placed] = list(flattened(self))
        while passes:
            steps, passes = next_stage(passes, self.tool, root)
            run_steps(self, steps, root, session)


def run_steps(
    manager: PassManager, steps: list[Pass | PassManager], root: Op, session: Session
) -> None:
    """Runs some of a manager's steps, with its hooks and settings."""
    if manager.anchor not in ("any", root.name):
        raise OptionError(
            f"a pipeline for '{manager.anchor}' cannot run on '{root.name}'",
            help=f"wrap it: {root.name}({manager.anchor}(...))",
        )
    token = SESSION.set(session)
    try:
        _run(_merged(steps), root, session, [manager])
    finally:
        SESSION.reset(token)


def _merged(given: list[Pass | PassManager]) -> list[Pass | PassManager]:
    steps: list[Pass | PassManager] = []
    for step in given:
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
        inner = _merged(step.steps)
        with transaction():
            for op in list(_children(root)):
                if op.name == step.anchor or (step.anchor == "any" and op.regions):
                    _run(inner, op, session, [*around, step])
            # Symbols are checked once for all those ops, which may have changed in step.
            if len(around) == 1 and around[0].verify_each and step.verify_each:
                _verify_after(f"the pipeline on '{step.anchor}'", root, around[0].verify_symbols)


def _run_pass(step: Pass, root: Op, session: Session, around: list[PassManager]) -> None:
    for hook in (hook for manager in around for hook in manager.before):
        hook(step, root)
    with transaction() as journal:
        session.before_pass()
        outer_label, journal.label = journal.label, step.label
        try:
            step.run(root)
            if all(manager.verify_each for manager in around) and not step.is_report:
                check_symbols = len(around) == 1 and around[0].verify_symbols
                _verify_after(f"pass '{step.label}'", root, check_symbols)
        except IRError:
            for hook in (hook for manager in reversed(around) for hook in manager.on_failure):
                hook(step, root)
            raise
        finally:
            journal.label = outer_label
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


def run_passes(
    root: Op,
    *steps: Pass | PassManager | str,
    tool: ExternalTool | str | PathLike[str] | None = None,
) -> None:
    """Runs passes on `root`, as `PassManager(*steps, tool=tool).run(root)` does."""
    PassManager(*steps, tool=tool).run(root)
