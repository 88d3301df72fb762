"""Comparing a module with what it did before any pass."""

from collections.abc import Container, Sequence
from zlib import crc32

import numpy as np

from conversion.interpret.calls import check_callable
from conversion.interpret.check.inputs import InputMaker
from conversion.interpret.check.signatures import correspondences
from conversion.interpret.check.trials import Difference, Rules, Trial
from conversion.interpret.faults import CannotRun, Fault, RunError
from conversion.interpret.numbers import Array
from conversion.ir.core import Op
from conversion.ir.diagnostics import Diagnostic, IRError, pluralize
from conversion.ir.interfaces import FunctionLike
from conversion.ir.origins import Origin

_ATTEMPTS_PER_INPUT = 8
_MOST_ELEMENTS_SHOWN = 8


def _on_one_line(array: Array) -> str:
    """A small array in full, or the first elements and the shape of a larger one."""
    if array.size <= _MOST_ELEMENTS_SHOWN:
        return " ".join(np.array2string(array, separator=", ").split()).replace("[ ", "[")
    first = _on_one_line(array.flatten()[:_MOST_ELEMENTS_SHOWN]).removesuffix("]")
    return f"{first}, ...], of shape {'x'.join(map(str, array.shape))}"


class CheckFailure(IRError):
    """A pass changed what a function computes, or broke its use of memory.

    The message abridges large arguments; `inputs` has them in full.
    """

    def __init__(
        self,
        label: str,
        function: str,
        inputs: Sequence[Array],
        found: Diagnostic,
        names: Sequence[str] = (),
    ) -> None:
        shown = map(_on_one_line, inputs)
        listed = [
            Diagnostic("note", f"{n} is {text}") for n, text in zip(names, shown, strict=False)
        ]
        message = f"pass '{label}' {found.message}"
        notes = sorted([*found.notes, *listed], key=lambda note: note.severity == "help")
        super().__init__(message, found.origin, notes=notes)
        self.pass_name, self.function, self.inputs = label, function, inputs


class CheckReport:
    """How much was checked, and what could not be."""

    def __init__(self) -> None:
        self.compared = 0
        """The runs of a function after a pass that agreed with the original."""
        self.skipped = 0
        """The inputs on which an original function was undefined."""
        self.unchecked: list[Diagnostic] = []
        """A warning for each thing that could not be checked."""

    def __str__(self) -> str:
        skipped = f"{pluralize(self.skipped, 'input')} skipped as undefined"
        gaps = f"{pluralize(len(self.unchecked), 'thing')} not checked"
        return f"{pluralize(self.compared, 'run')} agreed with the original; {skipped}; {gaps}"


def functions_in(root: Op) -> dict[str, FunctionLike]:
    """The defined functions, each under a name such as `@inner::@f`."""

    def path(function: Op) -> str:
        names = [op.attributes.get("sym_name") for op in function.ancestors() if op.parent]
        return "::".join(f"@{getattr(name, 'value', '')}" for name in reversed(names))

    return {path(op): op for op in root.find(FunctionLike) if not op.is_declaration}


class Baseline:
    """What the functions of a module did before any pass. `only` picks some, as in `["@f"]`."""

    def __init__(
        self, module: Op, inputs: int, seed: int, only: Container[str] | None = None
    ) -> None:
        self.report = CheckReport()
        self._said: set[tuple[str, str]] = set()
        functions = {n: f for n, f in functions_in(module).items() if only is None or n in only}
        self._origins = {name: function.origin for name, function in functions.items()}
        self._trials = {n: self._try(n, f, inputs, seed) for n, f in functions.items()}

    def _cannot_check(self, name: str, when: str, reason: str, origin: Origin) -> None:
        if (name, reason) not in self._said:
            self._said.add((name, reason))
            warning = Diagnostic("warning", f"{name} is not checked{when}: {reason}", origin)
            self.report.unchecked.append(warning)

    def _try(self, name: str, function: FunctionLike, wanted: int, seed: int) -> list[Trial]:
        types, trials = function.signature_type.inputs, list[Trial]()
        random = np.random.default_rng([seed, crc32(name.encode(errors="replace"))])
        problem: RunError | None = None
        for attempt in range(wanted * _ATTEMPTS_PER_INPUT if types else 1):
            try:
                check_callable(function)
                trials.append(Trial(function, InputMaker(types, random).inputs(), gap=attempt % 2))
            except Fault as fault:
                self.report.skipped += 1
                problem = fault
            except CannotRun as error:
                problem = error
                break
            if len(trials) == wanted:
                break
        if problem and (not trials or isinstance(problem, CannotRun)):
            problem.locate(function.origin)
            reason = problem.diagnostic.message
            if isinstance(problem, Fault):
                reason = f"it is undefined on every input that was tried ({reason})"
            when = " in full" if trials else ""
            self._cannot_check(name, when, reason, problem.diagnostic.origin)
        return trials

    def check(
        self, module: Op, label: str, rules: Rules, only: Container[str] | None = None
    ) -> None:
        """Raises a `CheckFailure` that blames the pass `label`, unless `module` does the same."""
        functions = functions_in(module)
        for name, trials in self._trials.items():
            if trials and (only is None or name in only):
                try:
                    if name not in functions:
                        raise CannotRun("it is gone")
                    for trial in trials:
                        self._repeat(label, name, functions[name], trial, rules)
                except CannotRun as error:
                    error.locate(self._origins[name])
                    found = error.diagnostic
                    self._cannot_check(name, f" after '{label}'", found.message, found.origin)

    def _repeat(
        self, label: str, name: str, function: FunctionLike, trial: Trial, rules: Rules
    ) -> None:
        """Passes if the function agrees with the trial under any reading of its signature."""
        failures = []
        for match in correspondences(trial.signature, function.signature_type, trial.donated):
            try:
                lost = trial.repeat(function, match, rules)
            except Difference as difference:
                message = f"changes, in {name}, {difference}"
                failures.append(Diagnostic("error", message, self._origins[name], difference.notes))
            except Fault as fault:
                fault.locate(self._origins[name])
                message = f"breaks {name}: {fault.diagnostic.message}"
                failures.append(fault.diagnostic.replace(message=message))
            else:
                self.report.compared += 1
                for position in lost:
                    reason = f"its result {position} is gone"
                    self._cannot_check(name, f" in full after '{label}'", reason, function.origin)
                return
        if not failures:
            problem = f"no type_meaning or value_mapping turns {trial.signature}"
            raise CannotRun(f"{problem} into {function.signature_type}")
        inputs = [data.values for data in trial.inputs]
        raise CheckFailure(label, name, inputs, failures[0], trial.argument_names)
