"""One-line tests of passes, for pytest or any other runner. Needs the extra `[testing]`."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from conversion.interpret.check import CheckFailure, CheckReport, checking
from conversion.ir.builtin import ModuleOp
from conversion.ir.origins import Source
from conversion.passes.base import Pass
from conversion.passes.manager import PassManager
from conversion.text.parser import parse
from conversion.text.printer import to_text

__all__ = ["CheckFailure", "CheckReport", "check_passes", "filecheck"]

Step = Pass | PassManager | str


def _source(program: str | Path) -> Source:
    if isinstance(program, Path):
        return Source(program.read_text(encoding="utf-8"), str(program))
    return Source(program)


def check_passes(
    program: str | Path | ModuleOp,
    *steps: Step,
    inputs: int = 8,
    seed: int = 0,
    tolerance: float = 0.0,
    allow_unchecked: bool = False,
) -> CheckReport:
    """Runs passes on a program as `--check-passes` does, and raises a `CheckFailure` if one errs.

    Each function is tried on `inputs` sets of arguments, and floats may differ by `tolerance`.
    Unless `allow_unchecked` is set, whatever could not be checked fails the test too.
    """
    __tracebackhide__ = True
    if isinstance(program, ModuleOp):
        module = program
    else:
        module = parse(_source(program), allow_unregistered=True)
    pipeline = PassManager(*steps)
    with checking(pipeline, module, inputs, seed, tolerance) as report:
        pipeline.run(module)
    if not allow_unchecked and (report.unchecked or not report.compared):
        raise AssertionError("\n".join(map(str, [report, *report.unchecked])))
    return report


def filecheck(program: str | Path, *steps: Step, prefix: str = "CHECK") -> None:
    """Runs passes on a program, and asserts that the output matches its own `CHECK` lines."""
    __tracebackhide__ = True
    source = _source(program)
    module = parse(source, allow_unregistered=True)
    PassManager(*steps).run(module)
    output = to_text(module)
    with TemporaryDirectory() as folder:
        checks = Path(folder, "checks.mlir")
        checks.write_text(source.text, encoding="utf-8")
        command = [sys.executable, "-m", "filecheck", f"--check-prefix={prefix}", str(checks)]
        done = subprocess.run(command, input=output, capture_output=True, encoding="utf-8")
    if done.returncode:
        complaint = (done.stdout + done.stderr).replace(str(checks), source.name)
        raise AssertionError(f"{complaint}\nThe output was:\n{output}")
