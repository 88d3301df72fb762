"""Where an op came from: its place in the text that was read, and its `loc(...)`."""

from bisect import bisect_right
from re import finditer

from conversion.ir.locations import (
    CallSiteLocation,
    FileLocation,
    FusedLocation,
    Location,
    NameLocation,
    UnknownLocation,
)
from conversion.support.lazy import Memoizing, memoized


class Source(Memoizing):
    """A text that was read. `first_line` is where it starts in its file."""

    def __init__(self, text: str, name: str = "<input>", first_line: int = 1) -> None:
        self.text = text
        self.name = name
        self.first_line = first_line

    @memoized
    def line_starts(self) -> list[int]:
        """The offset of each line."""
        return [0, *(newline.end() for newline in finditer("\n", self.text))]


class Origin:
    """An op's provenance. It is cheap to make: lines and columns are counted only on demand."""

    __slots__ = ("note", "offset", "source", "stated")

    def __init__(
        self,
        source: Source | None = None,
        offset: int = 0,
        stated: Location | None = None,
        note: object = None,
    ) -> None:
        self.source = source
        self.offset = offset
        self.stated = stated
        """The `loc(...)` that the text gave."""
        self.note = note
        """What a pass wants remembered about why it made the op."""

    def __repr__(self) -> str:
        return f"<origin {self.location}>"

    def noting(self, note: object) -> "Origin":
        """The same origin with a note."""
        return Origin(self.source, self.offset, self.stated, note)

    def stating(self, location: Location) -> "Origin":
        """The same origin with another `loc(...)`."""
        return Origin(self.source, self.offset, location, self.note)

    @staticmethod
    def of(location: Location) -> "Origin":
        """The origin of an op that was not read from text, such as one that a frontend builds."""
        if not isinstance(location, Location):
            raise TypeError(f"an origin is made of a Location, not of {location!r}")
        return Origin(stated=location)

    def _line_and_column(self, source: Source) -> tuple[int, int]:
        line = bisect_right(source.line_starts, self.offset) - 1
        return line, self.offset - source.line_starts[line]

    @property
    def position(self) -> FileLocation | None:
        """The place in the text that was read."""
        if self.source is None:
            return self.stated if isinstance(self.stated, FileLocation) else None
        line, column = self._line_and_column(self.source)
        return FileLocation(self.source.name, self.source.first_line + line, column + 1)

    @property
    def location(self) -> Location:
        """The stated location, or else the position."""
        return self.stated or self.position or UnknownLocation()

    @property
    def in_frontend(self) -> FileLocation | None:
        """The place in the source that the text was made from, if its `loc(...)` names one."""
        pending = [self.stated] if self.source is not None else []
        while pending:
            match pending.pop():
                case FileLocation() as found if found != self.position:
                    return found
                case NameLocation(child=inner) | CallSiteLocation(callee=inner):
                    pending.append(inner)
                case FusedLocation(locations=parts):
                    pending += reversed(parts)
        return None

    def excerpt(self, width: int = 160) -> tuple[str, int]:
        """The source line, cut to about `width` around the place, and the place's index in it."""
        if self.source is None:
            return "", 0
        line, column = self._line_and_column(self.source)
        skipped = max(column - width // 2, 0) if column > width * 3 // 4 else 0
        start = self.source.line_starts[line] + skipped
        text = self.source.text[start : start + width + 1].partition("\n")[0].rstrip("\r")
        before = "..." if skipped else ""
        after = "..." if len(text) > width else ""
        return before + text[:width] + after, column - skipped + len(before)


NOWHERE = Origin()
