"""Codecs that store enums, arrays of floats and affine maps as dialects defined in ODS do."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from copy import copy
from enum import Enum, Flag
from typing import TYPE_CHECKING, Any

from conversion.ir.affine import AffineMap
from conversion.ir.attributes import DenseArrayAttr, FloatAttr, IntegerAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.codecs import AttributeCodec, Codec
from conversion.ir.keyword_codecs import KeywordCodec
from conversion.ir.types import I1, I32, FloatType, width_of
from conversion.support.generics import Self, TypeVar

if TYPE_CHECKING:
    from conversion.text.attribute_parser import AttributeParser
    from conversion.text.attribute_printer import AttributePrinter

_X = TypeVar("_X")
_E = TypeVar("_E", bound=Enum)
_F = TypeVar("_F", bound=Flag)


_IN_AN_OP, _IN_A_PARAMETER = r"[A-Za-z_]\w*", r"[A-Za-z_][\w$.]*"
"""The cases that MLIR writes without quotes."""

Keywords = Mapping[Any, str]  # Any: cases, or their names, which tell two of one value apart


def _cases(kind: type[_E], keywords: Keywords | None) -> dict[str, _E]:
    given, members = keywords or {}, kind.__members__.items()
    return {given.get(name) or given.get(case, name.lower()): case for name, case in members}


def _keyword_or_string(text: str, keyword: str = _IN_AN_OP) -> str:
    return text if re.fullmatch(keyword, text, re.ASCII) else f'"{text}"'


class EnumCodec(KeywordCodec[_E]):
    """An enum of integers, stored as its value: ODS's `I32EnumAttr` and its kin.

    A case is written as its name in lower case, unless `keywords` has another word for it.
    """

    def __init__(
        self, kind: type[_E], type_: Type = I32, *, keywords: Keywords | None = None
    ) -> None:
        cases = _cases(kind, keywords).items()
        super().__init__({w: (case, IntegerAttr.wrapping(case.value, type_)) for w, case in cases})
        self.words = {attribute: word for word, attribute in reversed(self.by_word.items())}
        self._keyword = _IN_AN_OP

    def is_next(self, parser: AttributeParser) -> bool:
        return super().is_next(parser) or parser.peek(tuple(f'"{word}"' for word in self.by_word))

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return _keyword_or_string(self.words[attribute], self._keyword)

    def in_parameter(self) -> Self:
        relaxed = copy(self)
        relaxed._keyword = _IN_A_PARAMETER
        return relaxed


class BitEnumCodec(Codec[_F]):
    """An `enum.Flag`, stored as its bits: ODS's `I32BitEnumAttr` and its kin.

    Its cases are named as `EnumCodec`'s, with `separator` between them: a bar or a comma, and any
    spaces. In an op's format a list of several stands in quotes, as MLIR needs it to.
    """

    def __init__(
        self,
        kind: type[_F],
        type_: Type = I32,
        *,
        keywords: Keywords | None = None,
        separator: str = "|",
    ) -> None:
        self.kind, self.type, self.separator = kind, type_, separator
        self.cases = _cases(kind, keywords)
        self.description = f"any of {', '.join(self.cases)}"
        self._quotes_lists, self._is_pinned = True, False
        self._known_bits = 0
        for case in self.cases.values():
            self._known_bits |= case.value

    def encode(self, value: _F) -> Attribute:
        return IntegerAttr.wrapping(value.value, self.type)

    def decode(self, attribute: IntegerAttr) -> _F:
        return self.kind(self._bits(attribute))

    def _bits(self, attribute: IntegerAttr) -> int:
        return attribute.value % (1 << width_of(self.type))

    def accepts(self, attribute: Attribute) -> bool:
        return (
            isinstance(attribute, IntegerAttr)
            and attribute.type is self.type
            and not self._bits(attribute) & ~self._known_bits
        )

    def parse(self, parser: AttributeParser) -> Attribute:
        start, mark = parser.position, self.separator.strip()
        if parser.peek('"'):
            words = [word.strip() for word in parser.string().split(mark) if word]
            if not self.cases.keys() >= set(words):
                raise parser.error(f"expected {self.description}", start)
        else:
            words = [parser.one_of(self.cases)]
            while self._accept_separator(parser, mark):
                words.append(parser.one_of(self.cases))
        value = self.kind(0)
        for word in words:
            value |= self.cases[word]
        return self.encode(value)

    def _accept_separator(self, parser: AttributeParser, mark: str) -> bool:
        """A comma that no case follows belongs to the format."""
        start = parser.position
        if not parser.accept(mark):
            return False
        if mark == "," and (parser.next_word() not in self.cases or parser.is_key_next()):
            parser.position = start
        return parser.position != start

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.next_word() in self.cases or parser.peek('"')

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        assert isinstance(attribute, IntegerAttr)
        left, words = self._bits(attribute), []
        if not left:
            return next((word for word, case in self.cases.items() if not case.value), '""')
        for word, case in sorted(self.cases.items(), key=lambda row: -row[1].value.bit_count()):
            if case.value and case.value & left == case.value:
                words.append(word)
                left &= ~case.value
        text = self.separator.join(words)
        return _keyword_or_string(text) if self._quotes_lists else text

    def in_parameter(self) -> Self:
        return self if self._is_pinned else self.quoting(False)

    def quoting(self, quotes_lists: bool) -> Self:
        """The codec that always, or never, puts a list in quotes: ODS's `printBitEnumQuoted`."""
        pinned = copy(self)
        pinned._quotes_lists, pinned._is_pinned = quotes_lists, True
        return pinned


class WrapperCodec(Codec[_X]):
    """Leaves to another codec all that a subclass does not override."""

    def __init__(self, inner: Codec[_X]) -> None:
        self.inner, self.description = inner, inner.description

    def encode(self, value: _X) -> Attribute:
        return self.inner.encode(value)

    def decode(self, attribute: Attribute) -> _X:
        return self.inner.decode(attribute)

    def accepts(self, attribute: Attribute) -> bool:
        return self.inner.accepts(attribute)

    def parse(self, parser: AttributeParser) -> Attribute:
        return self.inner.parse(parser)

    def is_next(self, parser: AttributeParser) -> bool:
        return self.inner.is_next(parser)

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return self.inner.spell(printer, attribute)

    def qualified(self) -> Self:
        qualified = copy(self)
        qualified.inner = self.inner.qualified()
        return qualified


class EnumAttrCodec(WrapperCodec[Any]):  # Any: the type of the attribute's field
    """An attribute with one field, as ODS's `EnumAttr` is. The op's field holds just the enum."""

    def __init__(self, kind: type[Attribute]) -> None:
        super().__init__(AttributeCodec(kind))
        self.kind = kind
        (self._field,) = kind.field_defaults

    def encode(self, value: object) -> Attribute:
        return self.kind(**{self._field: value})

    def decode(self, attribute: Attribute) -> object:
        return getattr(attribute, self._field)


class DenseArrayCodec(Codec[tuple[Any, ...]]):  # Any: floats or bools, as the element type says
    """`array<f32: 1.0>` or `array<i1: true>`, written `[1.0]`. For integers, see `SizesCodec`."""

    def __init__(self, element: Type) -> None:
        if element is not I1 and not isinstance(element, FloatType):
            raise TypeError(f"an array of {element} needs a SizesCodec")
        self.element = element
        self.description = f"a dense array of {element}"

    def encode(self, value: Sequence[float]) -> Attribute:
        if isinstance(element := self.element, FloatType):
            return DenseArrayAttr(element, tuple(FloatAttr.of(x, element).literal for x in value))
        return DenseArrayAttr(element, tuple(map(int, value)))

    def decode(self, attribute: DenseArrayAttr) -> tuple[float, ...]:
        if isinstance(element := self.element, FloatType):
            return tuple(FloatAttr(str(literal), element).value for literal in attribute.values)
        return tuple(map(bool, attribute.values))

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, DenseArrayAttr) and attribute.element is self.element

    def parse(self, parser: AttributeParser) -> Attribute:
        return parser.array_elements(self.element, "[", "]")

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.peek("[")

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        assert isinstance(attribute, DenseArrayAttr)
        return f"[{printer.array_elements(attribute)}]"


class AffineMapCodec(AttributeCodec[AffineMap]):
    """`(d0) -> (d0)`, without `affine_map<...>` around it, as ODS writes such a parameter."""

    def __init__(self) -> None:
        super().__init__(AffineMap)

    def parse(self, parser: AttributeParser) -> Attribute:
        return parser.affine_map()

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.peek("(")

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        assert isinstance(attribute, AffineMap)
        return printer.affine_map(attribute)
