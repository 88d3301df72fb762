"""The settings of a conversion."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, TextIO

from conversion.ir.core import Op
from conversion.legalize.errors import Attempt
from conversion.rewrite.journal import Listener
from conversion.support.records import Record


class ConversionConfig(Record):
    """Optional settings of the conversion driver."""

    folding: Literal["never", "before", "after"] = "never"
    """Whether to try an op's `fold`, and if so before or after its patterns."""
    build_materializations: bool = True
    """If false, every materialization is an `unrealized_conversion_cast`."""
    mark_materializations: bool = False
    """Gives those casts the attribute `__kind__`: "source" or "target"."""
    allow_rollback: bool = True
    """If false, a pattern that fails after an edit fails the whole conversion."""
    listener: Listener | None = None
    """Is told of every edit, once the conversion has succeeded."""
    on_failure: Callable[[Op, Attempt], None] | None = None
    """Is called for each pattern that fails."""


TRACE: ContextVar[TextIO | None] = ContextVar("trace", default=None)


@contextmanager
def trace_conversions(stream: TextIO | None) -> Iterator[None]:
    """Within the `with` block, every conversion writes its decisions to `stream` as a tree."""
    token = TRACE.set(stream)
    try:
        yield
    finally:
        TRACE.reset(token)
