"""Codecs for the corners of ODS: confined attributes, those of other dialects, and properties."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from conversion.ir.attributes import FALSE, UNIT, ArrayAttr, TypeAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.codecs import ArrayCodec, Codec, SizesCodec
from conversion.ir.fields import Constraint
from conversion.ir.ods_codecs import WrapperCodec
from conversion.support.generics import TypeVar
from conversion.tblgen.ods.conditions import named, unwrapped
from conversion.text.fragments import parse_attribute

if TYPE_CHECKING:
    from conversion.text.attribute_parser import AttributeParser
    from conversion.text.attribute_printer import AttributePrinter

_X = TypeVar("_X")


class Confined(WrapperCodec[_X]):
    """`ConfinedAttr`: what another codec stores, if it meets a constraint too."""

    def __init__(self, inner: Codec[_X], constraint: Constraint) -> None:
        super().__init__(inner)
        self.description = constraint.description
        self._holds: Any = constraint.holds  # Any: it is asked of attributes

    def accepts(self, attribute: Attribute) -> bool:
        return self.inner.accepts(attribute) and self._holds(attribute)


class Foreign(Codec[Attribute]):
    """An attribute of another dialect, such as `#arith.fastmath`, whether or not that is loaded.

    With `is_keyword`, its body is a bare word, as in `#gpu<dim x>`.
    """

    def __init__(self, name: str, *, stripped: bool = False, is_keyword: bool = False) -> None:
        self.description = self._name = name
        self._strips, self._is_keyword = stripped, is_keyword
        self._opening = f"{name.replace('.', '<', 1)} "

    def encode(self, value: Attribute) -> Attribute:
        return value

    def decode(self, attribute: Attribute) -> Attribute:
        return attribute

    def accepts(self, attribute: Attribute) -> bool:
        return named(self._name)(attribute)

    def parse(self, parser: AttributeParser) -> Attribute:
        if self._is_keyword and parser.next_word():
            return parse_attribute(f"{self._opening}{parser.word()}>", allow_unregistered=True)
        found = parser.stripped_by_name(self._name) if parser.peek("<") else parser.attribute()
        assert isinstance(found, Attribute)
        return found

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.peek(("#", "<"))

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        text = printer.attribute(attribute)
        if self._strips and self._is_keyword and text.startswith(self._opening):
            return text[len(self._opening) : -1]
        has_body = text.startswith(f"{self._name}<") and text.endswith(">")
        return text[len(self._name) :] if self._strips and has_body else text

    def qualified(self) -> Foreign:
        return Foreign(self._name, is_keyword=self._is_keyword)


class DenseArrayParameter(SizesCodec):
    """A parameter such as `DenseI32ArrayAttr`, which keeps its brackets."""

    def __init__(self, element: Type) -> None:
        super().__init__(element)
        self.item = None


class TypeOrAttribute(Codec[Type | Attribute]):
    """What an IRDL parameter holds, where nothing says which of the two."""

    def encode(self, value: Type | Attribute) -> Attribute:
        return TypeAttr(value) if isinstance(value, Type) else value

    def decode(self, attribute: Attribute) -> Any:  # Any: one of the two
        return unwrapped(attribute)

    def accepts(self, attribute: Attribute) -> bool:
        return True


class UnitProp(Codec[bool]):
    """A flag that the generic form has as `false` where it is not set."""

    description = "a unit attribute, or false"

    def encode(self, value: bool) -> Attribute:
        return UNIT if value else FALSE

    def decode(self, attribute: Attribute) -> bool:
        return attribute is not FALSE

    def accepts(self, attribute: Attribute) -> bool:
        return attribute in (UNIT, FALSE)

    def parse(self, parser: AttributeParser) -> Attribute:
        return UNIT

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return ""


class NamedProp(WrapperCodec[_X]):
    """`NamedEnumProp`: written as `keyword<value>`."""

    def __init__(self, keyword: str, inner: Codec[_X]) -> None:
        super().__init__(inner)
        self._keyword = keyword

    def parse(self, parser: AttributeParser) -> Attribute:
        parser.expect(self._keyword, "<")
        attribute = self.inner.parse(parser)
        parser.expect(">")
        return attribute

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.is_next(self._keyword)

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return f"{self._keyword}<{self.inner.spell(printer, attribute)}>"


class ArrayProp(ArrayCodec[_X]):
    """An array whose items are written as their codec writes them in a format."""

    def parse(self, parser: AttributeParser) -> Attribute:
        return ArrayAttr(tuple(parser.delimited("[", lambda: self.element.read(parser), "]")))

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        assert isinstance(attribute, ArrayAttr)
        return f"[{', '.join(self.element.spell(printer, item) for item in attribute.elements)}]"


class OptionalProp(Codec[_X | None]):
    """Stored as `[]` or `[value]`, and written as `none`, and as `some<value>` unless `is_bare`."""

    stores_none = True

    def __init__(self, inner: Codec[_X], *, is_bare: bool) -> None:
        self._array = ArrayCodec(inner)
        self._some = inner if is_bare else NamedProp("some", inner)
        self.description = f"an array of at most one element, which is {inner.description}"

    def encode(self, value: _X | None) -> Attribute:
        return self._array.encode([] if value is None else [value])

    def decode(self, attribute: ArrayAttr) -> _X | None:
        return next(iter(self._array.decode(attribute)), None)

    def accepts(self, attribute: Attribute) -> bool:
        is_short = isinstance(attribute, ArrayAttr) and len(attribute.elements) <= 1
        return is_short and self._array.accepts(attribute)

    def parse(self, parser: AttributeParser) -> Attribute:
        return ArrayAttr(() if parser.accept("none") else (self._some.read(parser),))

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.is_next("none") or self._some.is_next(parser)

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        assert isinstance(attribute, ArrayAttr)
        return self._some.spell(printer, attribute.elements[0]) if attribute.elements else "none"
