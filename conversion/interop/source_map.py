"""From the `loc(...)` of an op that has been through a tool, back to a place in the user's file."""

from collections.abc import Iterable

from conversion.ir.core import Op
from conversion.ir.diagnostics import Diagnostic
from conversion.ir.locations import (
    CallSiteLocation,
    FileLocation,
    FusedLocation,
    Location,
    NameLocation,
)
from conversion.ir.origins import NOWHERE, Origin, Source


def file_location_in(location: Location | None) -> FileLocation | None:
    """The first place in a file that a location names, however it is nested."""
    pending, seen = [location], set()
    while pending:
        found = pending.pop()
        if isinstance(found, FileLocation):
            return found
        if found not in seen:
            seen.add(found)
            pending += reversed(_parts(found))
    return None


def _parts(location: Location | None) -> tuple[Location | None, ...]:
    if isinstance(location, NameLocation):
        return (location.child,)
    if isinstance(location, CallSiteLocation):
        return location.callee, location.caller
    return location.locations if isinstance(location, FusedLocation) else ()


def origin_at(at: FileLocation, line_text: str = "") -> Origin:
    """A place in a file of which at most that one line is at hand."""
    return Origin(Source(line_text, at.file, at.line), max((at.column or 1) - 1, 0))


class SourceMap:
    """The texts that the user gave, by name."""

    def __init__(self, sources: Iterable[Source] = ()) -> None:
        self._sources = {source.name: source for source in sources}

    @staticmethod
    def of(root: Op) -> "SourceMap":
        """The texts that the ops were read from."""
        return SourceMap(s for op in root.walk() if (s := op.origin.source) and s.text)

    @property
    def start(self) -> Origin:
        """The place to cite where no location names one."""
        return next(map(Origin, self._sources.values()), NOWHERE)

    def find(self, at: FileLocation) -> Origin | None:
        """The place, if it is in one of the texts."""
        source = self._sources.get(at.file)
        if source is None:
            return None
        if at.line == 0:  # MLIR's location for the implicit module
            return Origin(source)
        starts, line = source.line_starts, at.line - source.first_line
        if not source.text or not 0 <= line < len(starts):
            return None
        offset = starts[line] + max((at.column or 1) - 1, 0)
        end = starts[line + 1] if line + 1 < len(starts) else len(source.text) + 1
        return Origin(source, offset) if offset < end else None

    def origin_of(self, location: Location | None) -> Origin | None:
        """The place that a location names, with its source line if that is at hand."""
        at = file_location_in(location)
        return None if at is None else self.find(at) or origin_at(at)

    def quoting(self, message: Diagnostic) -> Diagnostic:
        """A tool's message, with the source lines that the tool could not look up."""
        at = message.origin.position
        notes = [self.quoting(note) for note in message.notes]
        return message.replace(origin=(at and self.find(at)) or message.origin, notes=notes)
