"""A cursor over the text. Between calls it always rests at the start of a token."""

import re
from collections.abc import Callable, Collection
from typing import NoReturn

from conversion.ir.diagnostics import IRError, ParseError, VerifyError
from conversion.ir.locations import Location
from conversion.ir.origins import Origin, Source
from conversion.support.generics import TypeVar
from conversion.support.limits import MAX_DIGITS, MAX_NESTING

_X = TypeVar("_X")

SPACE = r"[ \t\r\n]*(?://[^\n]*[ \t\r\n]*)*"
STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
WORD = r"[A-Za-z_][\w$.]*"
SUFFIX = r"[\w$.-]+"
ALIAS_IN_TEXT = rf"{STRING}|[#!]{SUFFIX}<?"
"""Matches each alias in another dialect's text, and also strings and dialect symbols."""


class Token:
    """Matches `pattern`, as group 1, and the space after it. It compiles on first use."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._match: Callable[[str, int], re.Match[str] | None] | None = None

    def match(self, text: str, position: int) -> "re.Match[str] | None":
        """The match at `position`, if there is one."""
        if self._match is None:
            self._match = re.compile(f"({self._pattern}){SPACE}", re.ASCII).match
        return self._match(text, position)


_skip = re.compile(SPACE).match
_word = Token(WORD)
_integer = Token(r"-?[ ]*(?:0x[0-9a-fA-F]+|\d+)")
_string = Token(STRING)
_key = Token(rf"{WORD}\s*=")
_WORD_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$.")
_TOKEN_STARTS = _WORD_CHARACTERS | frozenset('%#!@^"()[]{}<>,:=-*?+')
_ESCAPES = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}
_LONGEST_TOKEN = 80
_CUT_OFF = "is the file cut off?"
_RETYPE = "outside strings and comments, MLIR is plain ASCII: delete or retype it"


def _describe(character: str) -> str:
    """Editors show a no-break space or a curly quote much as they show the plain one."""
    from unicodedata import name

    if 0xDC80 <= ord(character) <= 0xDCFF:
        return f"the byte 0x{ord(character) & 0xFF:02X}"
    return f"the character U+{ord(character):04X} {name(character, '')}".rstrip()


class Scanner:
    """Reads the tokens of one source."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.position = 0
        self.depth = self.deepest = 0
        self.skip_to(0)

    def skip_to(self, position: int) -> None:
        """Moves to the first token at or after `position`."""
        if self.text[position : position + 1] in _TOKEN_STARTS:
            self.position = position
        else:
            self.position = _skip(self.text, position).end()  # type: ignore[union-attr]  # it matches anywhere

    def error(self, message: str, position: int | None = None, help: str = "") -> ParseError:
        """An error at `position`, or at the next token."""
        position = self.position if position is None else position
        if position >= len(self.text):
            position = len(self.text.rstrip())
            message, help = f"{message}, but the input ends here", _CUT_OFF
        elif not " " <= (found := self.text[position]) <= "~" and found not in "\t\r\n":
            message, help = f"{message}, but found {_describe(found)}", _RETYPE
        elif self._seems_cut_off():
            help = f"the input ends here, with a bracket still open: {_CUT_OFF}"
        return ParseError(message, Origin(self.source, position), help=help)

    def located(self, error: VerifyError, position: int) -> IRError:
        """The error of something that was built from the text at `position`, with that place."""
        found = error.diagnostic
        if found.origin.source is not None:
            return error
        return ParseError(found.message, self.origin(position), notes=found.notes)

    def _seems_cut_off(self) -> bool:
        text, position = self.text, self.position
        is_last_token = len(text) - position < _LONGEST_TOKEN and len(text[position:].split()) <= 1
        brackets = ("{", "}"), ("(", ")")
        return is_last_token and any(text.count(a) > text.count(b) for a, b in brackets)

    def origin(self, position: int, stated: Location | None = None) -> Origin:
        """The origin for an op at `position`, with any `loc(...)` that the text states."""
        return Origin(self.source, position, stated)

    def expected(self, what: str) -> NoReturn:
        """Raises "expected `what`" at the next token."""
        raise self.error(f"expected {what}")

    @property
    def at_end(self) -> bool:
        """Whether no token is left."""
        return self.position >= len(self.text)

    def peek(self, start: str | tuple[str, ...]) -> bool:
        """Whether the next token starts with `start`."""
        return self.text.startswith(start, self.position)

    def accept(self, literal: str) -> bool:
        """Reads a keyword or punctuation if it comes next."""
        if not self.text.startswith(literal, self.position):
            return False
        end = self.position + len(literal)
        if literal[-1] in _WORD_CHARACTERS and self.text[end : end + 1] in _WORD_CHARACTERS:
            return False
        self.skip_to(end)
        return True

    def is_next(self, literal: str) -> bool:
        """Whether a keyword or punctuation comes next, without reading it."""
        start, found = self.position, self.accept(literal)
        self.position = start
        return found

    def is_key_next(self) -> bool:
        """Whether `identifier =` comes next."""
        return _key.match(self.text, self.position) is not None

    def accept_x(self) -> bool:
        """Reads the `x` after a size, which needs no space before a type, if it comes next."""
        if found := self.peek("x"):
            self.skip_to(self.position + 1)
        return found

    def expect(self, *literals: str) -> None:
        """Reads keywords and punctuation."""
        for literal in literals:
            if not self.accept(literal):
                self.expected(f"'{literal}'")

    def take(self, matcher: Token) -> str | None:
        """Reads what a `Token` matches if it comes next."""
        match = matcher.match(self.text, self.position)
        if match is None:
            return None
        self.position = match.end()
        return match[1]

    def next_word(self) -> str:
        """The identifier that comes next, without reading it; "" if there is none."""
        match = _word.match(self.text, self.position)
        return match[1] if match else ""

    def word(self) -> str:
        """Reads an identifier."""
        return self.take(_word) or self.expected("an identifier")

    def one_of(self, words: Collection[str]) -> str:
        """Reads one of `words`, bare or in quotes."""
        start = self.position
        word = self.string() if self.peek('"') else self.take(_word)
        if word is None or word not in words:
            raise self.error(f"expected one of {', '.join(words)}", start)
        return word

    def integer(self) -> int:
        """Reads a decimal or hexadecimal integer that fits in 64 bits."""
        start = self.position
        value = self.to_integer(self.take(_integer) or self.expected("an integer"), start)
        if not -(1 << 63) <= value < 1 << 63:
            raise self.error("the integer does not fit in 64 bits", start)
        return value

    def to_integer(self, literal: str, start: int) -> int:
        """The value of the integer `literal`, which was read at `start`."""
        if len(literal) > MAX_DIGITS // (2 if "x" in literal else 1):
            raise self.error(f"the integer is longer than the limit of {MAX_DIGITS} digits", start)
        return int(literal.replace(" ", ""), 16 if "x" in literal else 10)

    def quoted(self) -> str:
        """Reads a string as it is written, quotes included."""
        start = self.position
        end = self.text.find('"', start + 1) + 1 if self.peek('"0x') else 0
        if end and all(self.text.find(mark, start, end) < 0 for mark in "\\\n"):
            self.skip_to(end)  # weights: a search is many times faster than a regex
            return self.text[start:end]
        if (literal := self.take(_string)) is None:
            if self.peek('"') and self.text.find("\n", start) < 0:
                raise self.error("expected '\"'", len(self.text))
            self.expected("a string that ends on its line" if self.peek('"') else "a string")
        return literal

    def string(self) -> str:
        """Reads a string and resolves its escapes."""
        start = self.position
        body = self.quoted()[1:-1]
        if "\\" not in body:
            return body

        def resolve(escape: "re.Match[bytes]") -> bytes:
            if len(escape[1]) == 2:
                return bytes([int(escape[1], 16)])
            if escape[1] not in _ESCAPES:
                raise self.error("unknown escape in the string", start)
            return _ESCAPES[escape[1]]

        data = re.sub(rb"\\([0-9a-fA-F]{2}|.)", resolve, body.encode(errors="surrogateescape"))
        return data.decode(errors="surrogateescape")

    def name(self) -> str:
        """Reads an identifier or a string."""
        return self.string() if self.peek('"') else self.word()

    def symbol(self) -> str:
        """Reads `@name`."""
        self.expect("@")
        return self.name()

    def separated(self, item: Callable[[], _X]) -> list[_X]:
        """Reads one or more items with commas between them."""
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def delimited(self, opening: str, item: Callable[[], _X], closing: str) -> list[_X]:
        """Reads a list in brackets, which may be empty."""
        self.expect(opening)
        if self.accept(closing):
            return []
        items = self.separated(item)
        if not self.accept(closing):
            self.expected(f"',' or '{closing}'")
        return items

    def nested(self, item: Callable[[], _X]) -> _X:
        """Reads a type, attribute or expression one level deeper."""
        self.reach(1)
        self.depth += 1
        try:
            return item()
        finally:
            self.depth -= 1

    def reach(self, levels: int) -> None:
        """Notes that what is being read goes `levels` deeper."""
        self.deepest = max(self.deepest, self.depth + levels)
        if self.depth + levels > MAX_NESTING:
            raise self.error(f"this is nested deeper than the limit of {MAX_NESTING} levels")
