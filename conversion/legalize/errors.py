"""What a conversion reports when it fails."""

from collections.abc import Sequence

from conversion.ir.core import Op
from conversion.ir.diagnostics import Diagnostic, IRError
from conversion.rewrite.patterns import Pattern
from conversion.support.records import Record


class Attempt(Record):
    """A pattern that did not legalize an op, and why."""

    pattern: Pattern
    reason: str

    def __str__(self) -> str:
        return f"{self.pattern.name} (benefit {self.pattern.benefit}): {self.reason}"


class ConversionError(IRError):
    """An op could not be legalized. The IR is as it was."""

    def __init__(
        self,
        message: str,
        op: Op,
        attempts: Sequence[Attempt] = (),
        *,
        notes: Sequence[Diagnostic] = (),
        help: str = "",
    ) -> None:
        super().__init__(message, op.origin, notes=notes, help=help)
        self.op, self.attempts = op, attempts


def not_legalized(
    op: Op, attempts: Sequence[Attempt], is_illegal: bool, pass_name: str
) -> ConversionError:
    """The error that says why `op` is not legal, what was tried, and what to do."""
    who = f"pass '{pass_name}'" if pass_name else "the target"
    verdict = f"marks '{op.name}' illegal" if is_illegal else f"does not mark '{op.name}' legal"
    few = {0: "no pattern matches it", 1: "1 pattern was tried:"}
    tried = few.get(len(attempts), f"{len(attempts)} patterns were tried:")
    listed = "".join(f"\n  {number}. {attempt}" for number, attempt in enumerate(attempts, 1))
    note = Diagnostic("note", f"{who} {verdict}; {tried}{listed}")
    help = f"add a pattern that handles this '{op.name}', or mark it legal in the ConversionTarget"
    message = f"failed to legalize operation '{op.name}'"
    return ConversionError(message, op, attempts, notes=[note], help=help)
