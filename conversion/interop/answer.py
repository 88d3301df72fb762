"""What came of giving one program to a tool."""

import sys
from collections.abc import Callable, Sequence

from conversion.interop.messages import Message
from conversion.interop.payload import Payload
from conversion.interop.source_map import SourceMap
from conversion.ir.diagnostics import Diagnostic, IRError


class ToolError(IRError):
    """An external tool could not be run, or it failed. The message is the tool's own, if any."""


def describe_exit(tool: str, status: int) -> str:
    """How a process ended, for a message."""
    how = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
    return f"'{tool}' {how}"


class Answer:
    """The tool's output, or None if it failed on this program, and what it said about it."""

    def __init__(self, tool: str, status: int, output: Payload | None) -> None:
        self.tool, self.status, self.output = tool, status, output
        self.messages: list[Message] = []

    @property
    def first_error(self) -> Diagnostic | None:
        """The first of the messages that is an error."""
        diagnostics = (found for found in self.messages if isinstance(found, Diagnostic))
        return next((found for found in diagnostics if found.severity == "error"), None)

    def accept(
        self,
        source_map: Callable[[], SourceMap],
        on_remark: Callable[[Diagnostic], None],
        notes: Sequence[Diagnostic] = (),
    ) -> Payload:
        """Passes the messages on, and returns the output or raises a `ToolError` with `notes`."""
        error = self.first_error if self.output is None else None
        failure: list[Diagnostic] = []
        """The first error and all that follows it."""
        last_words = ""
        for message in self.messages:
            if isinstance(message, Diagnostic):
                report = failure.append if failure or message is error else on_remark
                report(source_map().quoting(message))
            elif self.output is None and error is None:
                last_words += message
            else:
                sys.stderr.write(message)
        if self.output is not None:
            return self.output
        ending = describe_exit(self.tool, self.status) + ("" if self.status else ", but no output")
        is_explained = error is not None and self.status == 1
        failure.append(Diagnostic("note" if is_explained else "error", ending))
        failure += [Diagnostic("note", last_words.strip())] if last_words.strip() else []
        first, *rest = [
            part for found in failure for part in (found.replace(notes=()), *found.notes)
        ]
        raise ToolError(first.message, first.origin, notes=[*rest, *notes])
