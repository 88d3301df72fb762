"""Whether a pipeline keeps what a program does, and leaves the heap clean."""

import re
import shlex
import traceback
from typing import NamedTuple

import tests.fuzz.unknown_ops  # noqa: F401
from conversion import IRError, PassManager, make_pass, parse, to_text, verify
from conversion.interpret.check.baseline import Baseline
from conversion.interpret.check.trials import Rules

COMMAND = "conversion-opt --allow-unregistered-dialect"
CHECKED = "--load-plugin=tests/fuzz/unknown_ops.py --check-passes"


class Failure(NamedTuple):
    text: str
    invocations: list
    kind: str
    """The first line of the complaint, without names and numbers."""
    complaint: str

    def as_test(self):
        """The program, with a RUN line that repeats the failure."""
        first, *others = (f"{COMMAND} {CHECKED} {shlex.join(flags)}" for flags in self.invocations)
        lines = ["RUN: " + " | ".join([f"{first} %s", *others]), *self.complaint.splitlines()]
        return "".join(f"// {line}\n" for line in lines) + f"\n{self.text}"


class InvalidProgram(Exception):
    """The program has no defined outcome, so it cannot judge a pipeline."""


class Oracle:
    """Knows what `@entry` does with some inputs."""

    def __init__(self, text, seed=0, inputs=1):
        self.text = text
        try:
            self.module = read(text)
            self.baseline = Baseline(self.module, inputs, seed, only=["@entry"])
        except IRError as error:
            raise InvalidProgram(f"{error}\n{text}") from None
        if "@entry" not in text or self.baseline.report.unchecked or self.baseline.report.skipped:
            raise InvalidProgram(f"{self.baseline.report}\n{text}")

    def judge(self, invocations):
        """The `Failure` of a pipeline, if it fails."""
        try:
            self._check(invocations)
        except IRError as error:
            headline, complaint = error.diagnostic.message, str(error)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            headline, complaint = f"{type(error).__name__} in {place.name}", traceback.format_exc()
        else:
            return None
        kind = re.sub(r"^pass '.*?'|(memref|tensor)<.*|[%@]\w+|\[.*|-?\d+|: it is .*", "", headline)
        return Failure(self.text, invocations, " ".join(kind.split()), complaint)

    def _check(self, invocations):
        module, steps = self.module.clone(), []
        for flags in invocations:
            module = read(to_text(module)) if steps else module
            passes = [make_pass(*flag.removeprefix("--").split("=", 1)) for flag in flags]
            PassManager(*passes, verify_each=False).run(module)
            steps += passes
        verify(module)
        rules = Rules(
            frees_memory=any(step.frees_memory for step in steps),
            may_write_arguments=any(step.may_write_arguments for step in steps),
        )
        unchecked = self.baseline.report.unchecked
        known = len(unchecked)
        self.baseline.check(module, ",".join(step.label for step in steps), rules)
        for warning in unchecked[known:]:
            if "is gone" not in warning.message:  # a result that is just an argument may go
                raise IRError(warning.message, warning.origin)


def read(text):
    return parse(text, allow_unregistered=True)
