"""Codecs for fields that are written as one of a few words."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import TYPE_CHECKING

from conversion.ir.attributes import IntegerAttr, OpaqueAttr, StringAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.codecs import Codec
from conversion.ir.types import I64
from conversion.support.generics import TypeVar

if TYPE_CHECKING:
    from conversion.text.attribute_parser import AttributeParser
    from conversion.text.attribute_printer import AttributePrinter

_X = TypeVar("_X")


class KeywordCodec(Codec[_X]):
    """One of a few bare words, each with its value and its attribute."""

    def __init__(self, choices: Mapping[str, tuple[_X, Attribute]]) -> None:
        self.by_word = {word: attribute for word, (_, attribute) in choices.items()}
        self.words = {attribute: word for word, attribute in self.by_word.items()}
        self.attributes = dict(choices.values())
        self.values = {attribute: value for value, attribute in choices.values()}
        self.description = f"one of {', '.join(choices)}"

    def encode(self, value: _X) -> Attribute:
        return self.attributes[value]

    def decode(self, attribute: Attribute) -> _X:
        return self.values[attribute]

    def accepts(self, attribute: Attribute) -> bool:
        return attribute in self.values

    def parse(self, parser: AttributeParser) -> Attribute:
        return self.by_word[parser.one_of(self.by_word)]

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.next_word() in self.by_word

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return self.words[attribute]


def string_enum(kind: type[Enum]) -> KeywordCodec[Enum]:
    """An enum's cases stored as strings: their values if those are, or else their names."""
    words = {
        case.value if isinstance(case.value, str) else case.name.lower(): case for case in kind
    }
    return KeywordCodec({word: (case, StringAttr(word, None)) for word, case in words.items()})


def numbered_keywords(words: str, type_: Type = I64) -> KeywordCodec[str]:
    """Words stored as their positions in `words`."""
    return KeywordCodec({w: (w, IntegerAttr(n, type_)) for n, w in enumerate(words.split())})


class DialectEnumCodec(KeywordCodec[str]):
    """Words stored as `#mnemonic<word>`, and written `<word>`."""

    def __init__(self, mnemonic: str, words: str) -> None:
        super().__init__({w: (w, OpaqueAttr(f"{mnemonic}<{w}>", None)) for w in words.split()})

    def parse(self, parser: AttributeParser) -> Attribute:
        if parser.peek("#"):
            return parser.attribute()
        parser.expect("<")
        attribute = super().parse(parser)
        parser.expect(">")
        return attribute

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.peek(("<", "#"))

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return f"<{self.words[attribute]}>"


class DialectFlagsCodec(Codec[str]):
    """Any of a few words, as in "nsw,nuw": stored as `#mnemonic<a,b>` and written `<a,b>`."""

    def __init__(self, mnemonic: str, words: str) -> None:
        self.prefix = f"{mnemonic}<"
        self.words = words.split()
        self.description = f"#{mnemonic}<...> with any of {', '.join(self.words)}"

    def encode(self, value: str) -> Attribute:
        return OpaqueAttr(f"{self.prefix}{value}>", None)

    def decode(self, attribute: OpaqueAttr) -> str:
        return attribute.text[len(self.prefix) : -1]

    def accepts(self, attribute: Attribute) -> bool:
        return (
            isinstance(attribute, OpaqueAttr)
            and attribute.text.startswith(self.prefix)
            and all(word.strip() in self.words for word in self.decode(attribute).split(","))
        )

    def parse(self, parser: AttributeParser) -> Attribute:
        return self.encode(",".join(parser.delimited("<", lambda: parser.one_of(self.words), ">")))

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        assert isinstance(attribute, OpaqueAttr)
        return f"<{self.decode(attribute)}>"
