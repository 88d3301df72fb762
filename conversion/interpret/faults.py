"""How a run ends early: the program is wrong, or it cannot be run."""

from collections.abc import Sequence
from enum import Enum

from conversion.ir.diagnostics import Diagnostic, IRError
from conversion.ir.origins import NOWHERE, Origin

_MOST_NOTES = 8


class RunError(IRError):
    """Raised without a place, it gets that of the op which is running."""

    def locate(self, origin: Origin) -> None:
        """Says where the error happened, unless that is known."""
        if self.diagnostic.origin.position is None:
            self.diagnostic = self.diagnostic.replace(origin=origin)

    def note(self, message: str, origin: Origin = NOWHERE) -> None:
        """Adds a note. Those of a deep recursion are cut short."""
        notes = [*self.diagnostic.notes, Diagnostic("note", message, origin)]
        if len(notes) <= _MOST_NOTES:
            notes.sort(key=lambda note: note.severity == "help")
            self.diagnostic = self.diagnostic.replace(notes=notes)


class FaultKind(Enum):
    """What a program did wrong. The value starts the message."""

    USE_AFTER_FREE = "use after free"
    DOUBLE_FREE = "double free"
    BAD_FREE = "bad free"
    LEAK = "leak"
    OUT_OF_BOUNDS = "out of bounds"
    UNDEFINED = "undefined value"
    RACE = "data race"
    READ_ONLY = "write to read-only memory"
    OVERLAP = "overlapping copy"
    SHAPE = "wrong shape"
    LAYOUT = "wrong layout"
    ARITHMETIC = "undefined arithmetic"
    ASSERTION = "failed assertion"


class Fault(RunError):
    """The program did something that has no defined outcome."""

    def __init__(
        self,
        kind: FaultKind,
        detail: str,
        origin: Origin = NOWHERE,
        *,
        notes: Sequence[Diagnostic] = (),
    ) -> None:
        super().__init__(f"{kind.value}: {detail}", origin, notes=notes)
        self.kind = kind


class CannotRun(RunError):
    """The interpreter lacks something: an op's meaning, a type, a constant's data, or time."""


class OutOfSteps(CannotRun):
    """The program ran longer than it was allowed to."""


class MissingExtra(IRError, ImportError):
    """A package that running needs is not installed."""
