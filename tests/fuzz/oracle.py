"""Whether a pipeline keeps what a program does, and leaves the heap clean.

Once a pass has freed memory, any leak is a failure: the programs free what is theirs to free.
The one exception is that of docs/memory.md, and it must come with its warning.
An output that still has a `to_tensor` must be right whether that copies its buffer or aliases it.
"""

import re
import shlex
import traceback
from typing import NamedTuple

import tests.fuzz.unknown_ops  # noqa: F401
from conversion import IRError, PassManager, make_pass, parse, to_text, verify
from conversion.analysis import values_used_in
from conversion.interpret.check.baseline import Baseline
from conversion.interpret.check.trials import Rules
from dialects.bufferization import ToTensorOp
from dialects.memref import DeallocOp
from tests.fuzz.aliasing import AliasToTensor

COMMAND = "conversion-opt --allow-unregistered-dialect"
CHECKED = "--load-plugin=tests/fuzz/unknown_ops.py --check-passes"
ALIASING = ["--load-plugin=tests/fuzz/aliasing.py", f"--{AliasToTensor.name}"]

_OUT_PARAMS = "--buffer-results-to-out-params"
_LISTED_LEAKS = re.compile("out of sight|another allocator|several views|no address shows")

REFUSALS = re.compile("cannot become an out-parameter|cannot be donated|no place in a workspace")
"""What a pass may answer to a valid program, rather than break a promise about its signature."""

_PARTICULARS = r"^pass '.*?'|(memref|tensor)<.*|[%@]\w+|\[.*|-?\d+|: it is .*|, nor are .*"


class Failure(NamedTuple):
    text: str
    invocations: list
    kind: str
    """The first line of the complaint, without names and numbers."""
    complaint: str
    needs_aliasing: bool
    """Whether the output is right for as long as `to_tensor` copies."""

    def as_test(self):
        """The program, with a RUN line that repeats the failure."""
        invocations = self.invocations + [ALIASING] * self.needs_aliasing
        first, *others = (f"{COMMAND} {CHECKED} {shlex.join(flags)}" for flags in invocations)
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
            problems = [*self.baseline.report.unchecked, self.baseline.report, text]
            raise InvalidProgram("\n".join(map(str, problems)))

    def judge(self, invocations):
        """The `Failure` of a pipeline, if it fails."""
        is_aliased, self._remarks, self._seems_unfreed = False, [], False
        try:
            module, steps = self._transformed(invocations)
            self._compare(module, steps)
            if is_aliased := bool(module.find(ToTensorOp)):
                AliasToTensor().run(module)
                self._compare(module, steps)
        except IRError as error:
            headline, complaint = error.diagnostic.message, str(error)
            if REFUSALS.search(headline) or ("leak" in headline and self._may_leak):
                return None
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            headline, complaint = f"{type(error).__name__} in {place.name}", traceback.format_exc()
        else:
            return None
        words = re.sub(_PARTICULARS, "", headline).split()
        kind = " ".join(["if to_tensor aliases:"] * is_aliased + words)
        return Failure(self.text, invocations, kind, complaint, is_aliased)

    @property
    def _may_leak(self):
        return self._seems_unfreed or self._leaks_by_rule

    @property
    def _leaks_by_rule(self):
        """Whether it is one of the leaks that docs/memory.md lists, and was warned of.

        Those need a function that is used as a value, or a region that may be isolated from above.
        """
        is_warned = any(_LISTED_LEAKS.search(remark.message) for remark in self._remarks)
        regions = (op for op in self.module.walk() if op.name == "fuzz.once" and op.results)
        may_be_isolated = not all(map(values_used_in, regions))
        return is_warned and ("constant @" in self.text or may_be_isolated)

    def _transformed(self, invocations):
        """The output of a pipeline, and its passes."""
        module, steps = self.module.clone(), []
        for flags in invocations:
            module = read(to_text(module)) if steps else module
            if steps and flags[0].startswith(_OUT_PARAMS) and not module.find(DeallocOp):
                self._seems_unfreed = True  # so the pass leaves its frees to a later deallocation
            passes = [make_pass(*flag.removeprefix("--").split("=", 1)) for flag in flags]
            manager = PassManager(*passes, verify_each=False)
            manager.on_remark = self._remarks.append
            manager.run(module)
            steps += passes
        verify(module)
        return module, steps

    def _compare(self, module, steps):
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
