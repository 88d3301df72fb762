"""`--verify-diagnostics`: matching messages with `expected-error {{...}}` comments."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conversion.ir.diagnostics import Diagnostic
from conversion.ir.origins import Origin, Source

_COMMENT = re.compile(
    r"expected-(error|warning|remark|note)(-re)?"
    r" *(?:@ *([+-]\d{1,9}|above|below|unknown))? *\{\{(.*)\}\}"
)


class _Expectation(NamedTuple):
    severity: str
    line: int | None
    text: str
    is_pattern: bool
    origin: Origin

    def matches(self, found: Diagnostic) -> bool:
        at = found.origin.position
        if found.severity != self.severity or (at and at.line) != self.line:
            return False
        if not self.is_pattern:
            return self.text in found.message
        pieces = re.split(r"\{\{(.*?)\}\}", self.text)
        pattern = "".join(f"(?:{p})" if i % 2 else re.escape(p) for i, p in enumerate(pieces))
        try:
            return re.search(pattern, found.message) is not None
        except re.error:
            return False


def _expectations(source: Source) -> Iterator[_Expectation]:
    lines = enumerate(source.text.split("\n"))
    comments = {index: found for index, line in lines if (found := _COMMENT.search(line))}
    for index, comment in comments.items():
        severity, is_pattern, where, text = comment.groups()
        target = index + (int(where) if where and where[0] in "+-" else 0)
        while where in ("above", "below") and target in comments:
            target += 1 if where == "below" else -1
        line = None if where == "unknown" else source.first_line + target
        origin = Origin(source, source.line_starts[index] + comment.start())
        yield _Expectation(severity, line, text, bool(is_pattern), origin)


def surprises(
    source: Source, emitted: Sequence[Diagnostic], only_expected: bool
) -> list[Diagnostic]:
    """An error for each message that was not expected, and each expected one that did not come.

    Notes need no comment, nor does any message with `only_expected`; but each comment must hold.
    """
    expected = list(_expectations(source))
    unmet = list(expected)
    errors = []
    for found in (item for diagnostic in emitted for item in (diagnostic, *diagnostic.notes)):
        unmet = [expectation for expectation in unmet if not expectation.matches(found)]
        needs_comment = not only_expected and found.severity not in ("note", "help")
        if needs_comment and not any(expectation.matches(found) for expectation in expected):
            message = f"unexpected {found.severity}: {found.message}"
            errors.append(Diagnostic("error", message, found.origin))
    for missing in unmet:
        message = f'expected {missing.severity} "{missing.text}" was not produced'
        errors.append(Diagnostic("error", message, missing.origin))
    return errors
