"""Errors and remarks, laid out as a compiler's."""

from collections.abc import Iterable, Sequence

from conversion.ir.base import Attribute, Type
from conversion.ir.origins import NOWHERE, Origin
from conversion.support.generics import TypeVar
from conversion.support.records import Record

_X = TypeVar("_X")

_LONGEST_QUOTE = 60
_COLORS = {"error": "1;31", "warning": "1;35", "remark": "1;34", "note": "1;36", "help": "1;32"}


class Diagnostic(Record):
    """A message about a place, with the notes that belong to it."""

    severity: str
    """`error`, `warning`, `remark`, `note` or `help`."""
    message: str
    origin: Origin = NOWHERE
    notes: Sequence["Diagnostic"] = ()

    def render(self, color: bool = False) -> str:
        """`file:line:col: severity: message`, the source line and a caret, then the notes."""
        label = f"{self.severity}:"
        if color:
            label = f"\x1b[{_COLORS[self.severity]}m{label}\x1b[0m"
        at = self.origin.position
        place = f"{at.file}:{at.line}:{at.column or 1}: " if at else ""
        lines = [f"{place}{label} {_printable(self.message)}"]
        text, column = self.origin.excerpt()
        if text:
            indent = "".join(c if c == "\t" else " " for c in text[:column])
            lines += [_printable(text), f"{indent}^"]
        return "\n".join([*lines, *(note.render(color) for note in self.notes)])

    def __str__(self) -> str:
        return self.render()


def _printable(text: str) -> str:
    """Keeps the input's control characters from reaching a terminal."""
    return "".join(c if c.isprintable() or c in "\t\n" else "\ufffd" for c in text)


class IRError(Exception):
    """The base of every error about a program. `str()` gives the whole diagnostic."""

    def __init__(
        self,
        message: str,
        origin: Origin = NOWHERE,
        *,
        notes: Sequence[Diagnostic] = (),
        help: str = "",
    ) -> None:
        super().__init__(message)
        advice = [Diagnostic("help", help)] if help else []
        self.diagnostic = Diagnostic("error", message, origin, (*notes, *advice))

    def __str__(self) -> str:
        return self.diagnostic.render()


class ParseError(IRError):
    """The text is not MLIR that can be read."""


class VerifyError(IRError):
    """The IR breaks a rule of one of its ops."""


def nearest_names(name: str, known: Iterable[str]) -> list[str]:
    """The few `known` names that `name` may be a typo for."""
    from difflib import get_close_matches

    return get_close_matches(name[:200], sorted(known), n=3)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A help line with the nearest of the `known` names, or "" if none is near."""
    nearest = nearest_names(name, known)
    return f"did you mean {enumeration(map(repr, nearest), 'or')}?" if nearest else ""


def enumeration(words: Iterable[str], conjunction: str) -> str:
    """`a`, `a or b`, `a, b or c`."""
    listed = list(words)
    return f" {conjunction} ".join(filter(None, (", ".join(listed[:-1]), *listed[-1:])))


def pluralize(number: int, noun: str) -> str:
    """`1 operand`, `2 operands`."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def describe(thing: object) -> str:
    """What a message calls something that was passed by mistake: `the class IndexType`."""
    if isinstance(thing, type):
        return f"the class {thing.__name__}"
    if isinstance(thing, Type | Attribute):
        return f"the {'type' if isinstance(thing, Type) else 'attribute'} {thing}"
    text = repr(thing)
    is_plain = len(text) <= _LONGEST_QUOTE and " at 0x" not in text
    return text if is_plain else f"a {type(thing).__name__}"


def check_argument(role: str, given: object, kind: type[_X]) -> _X:
    """`given`, once it is known to be a `kind`. `role` says which argument it is."""
    if not isinstance(given, kind):
        article = "an" if kind.__name__[0] in "AEIOU" else "a"
        raise TypeError(f"{role} must be {article} {kind.__name__}, but got {describe(given)}")
    return given
