"""The attributes that `loc(...)` holds."""

from conversion.ir.base import Attribute


class Location(Attribute):
    """What `loc(...)` holds."""


class UnknownLocation(Location):
    """`unknown`."""


class FileLocation(Location):
    """`"file":line:column`, and perhaps where the range ends."""

    file: str
    line: int
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None


class NameLocation(Location):
    """`"name"(child)`."""

    name: str
    child: Location | None = None


class CallSiteLocation(Location):
    """`callsite(callee at caller)`."""

    callee: Location
    caller: Location


class FusedLocation(Location):
    """`fused<metadata>[a, b]`."""

    locations: tuple[Location, ...]
    metadata: Attribute | None = None
