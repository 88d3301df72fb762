"""Checking a module after each pass of a pipeline."""

from collections.abc import Iterator
from contextlib import contextmanager

from conversion.interpret.check.baseline import Baseline, CheckReport, functions_in
from conversion.interpret.check.trials import Rules
from conversion.ir.core import Op
from conversion.passes.base import Pass
from conversion.passes.manager import PassManager


class _Checker:
    def __init__(self, module: Op, baseline: Baseline, tolerance: float) -> None:
        self.module, self.baseline = module, baseline
        self.rules = Rules(tolerance=tolerance)
        self.leaking = set(functions_in(module))

    def after_pass(self, step: Pass, root: Op) -> None:
        if step.is_report:
            return
        touched = set(functions_in(root))
        if step.frees_memory:
            self.leaking -= touched
        # A nested pass frees one function at a time, and until the last, a callee may leak.
        rules = self.rules._replace(
            frees_memory=not self.leaking.intersection(functions_in(self.module)),
            may_write_arguments=self.rules.may_write_arguments or step.may_write_arguments,
        )
        checks_all, self.rules = root is self.module or rules != self.rules, rules
        self.baseline.check(self.module, step.label, rules, None if checks_all else touched)


@contextmanager
def checking(
    pipeline: PassManager, module: Op, inputs: int = 8, seed: int = 0, tolerance: float = 0.0
) -> Iterator[CheckReport]:
    """Within the `with` block, running `pipeline` on `module` raises a `CheckFailure` if it errs.

    Each function is tried on `inputs` sets of arguments. Floats may differ by `tolerance`,
    absolutely or relatively.
    """
    checker = _Checker(module, Baseline(module, inputs, seed), tolerance)
    pipeline.after.append(checker.after_pass)
    try:
        yield checker.baseline.report
    finally:
        pipeline.after.remove(checker.after_pass)
