"""Reading what a tool wrote to standard error."""

import re
from itertools import pairwise

from conversion.interop.source_map import origin_at
from conversion.ir.diagnostics import Diagnostic
from conversion.ir.locations import FileLocation
from conversion.ir.origins import NOWHERE

Message = Diagnostic | str
"""A diagnostic with its notes, or other text, such as an IR dump or a stack trace."""

_START = re.compile(
    r"^(?:(?P<file>\S.*?):(?P<line>\d+)(?::(?P<column>\d+))?: "
    r"(?P<severity>error|warning|remark|note): "
    r"|(?=// -----// IR Dump|===-+===$|PLEASE submit|Stack dump))",
    re.MULTILINE,
)
_EXCERPT = re.compile(r"\n(.*)\n[ ~]*\^[ ~]*(?:\n|\Z)")
_UNMET_EXPECTATION = re.compile(r'expected \w+ ".*" was not produced')
"""Release 22 says this of each `expected-` comment, even without `--verify-diagnostics`."""
_STATED = re.compile(r' loc\("([^"\\]*)":(\d+):(\d+)\)$')


def read_messages(text: str, generated_file: str) -> list[Message]:
    """Splits `text` into messages. `generated_file` is where the tool read our IR from."""
    starts = list(_START.finditer(text))
    messages: list[Message] = [text[: starts[0].start() if starts else None]]
    for start, following in pairwise([*starts, None]):
        assert start is not None
        body = text[start.end() : following and following.start()]
        if not start["severity"]:
            messages.append(body)
            continue
        found, rest = _diagnostic(start, body, generated_file)
        if found.severity == "note" and isinstance(last := messages[-1], Diagnostic):
            messages[-1] = last.replace(notes=[*last.notes, found])
        elif not _UNMET_EXPECTATION.fullmatch(found.message):
            messages.append(found)
        messages += [rest] if rest.strip() else []
    return [message for message in messages if message]


def _diagnostic(start: re.Match[str], body: str, generated_file: str) -> tuple[Diagnostic, str]:
    """The diagnostic that `body` begins with, and the text after it."""
    message, line_text, rest = body, "", ""
    if excerpt := _EXCERPT.search(body):
        message, line_text, rest = body[: excerpt.start()], excerpt[1], body[excerpt.end() :]
    file, line, column = start.group("file", "line", "column")
    if file == generated_file and (stated := _STATED.search(line_text)):
        (file, line, column), line_text = stated.groups(), ""
    elif file == generated_file:
        file = "<generic form>"
    origin = origin_at(FileLocation(file, int(line), int(column)), line_text) if column else NOWHERE
    return Diagnostic(start["severity"], message.rstrip(), origin), rest
