"""The settings of the printer."""

from conversion.support.records import Record


class PrintOptions(Record):
    """How to write IR."""

    syntax: int | None = None
    """The LLVM release to write for. By default, the one that the module was read as."""
    generic: bool = False
    locations: bool = False
    local_scope: bool = False
    """Writes short attributes in place, not as aliases."""
    elide_larger_than: int | None = None
    """Leaves out the elements of constants with more than this many."""
