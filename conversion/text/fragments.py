"""Reading a type or an attribute on its own."""

from collections.abc import Callable

from conversion.ir.base import Attribute, Type
from conversion.ir.origins import Source
from conversion.support.generics import TypeVar
from conversion.support.limits import room_for_ir
from conversion.text.attribute_parser import AttributeParser

_X = TypeVar("_X")


def parse_type(text: str, *, allow_unregistered: bool = False) -> Type:
    """Reads a type, such as `tensor<?xf32>`. Raises a `ParseError`."""
    return _parse_whole(text, AttributeParser.type, allow_unregistered)


def parse_attribute(text: str, *, allow_unregistered: bool = False) -> Attribute:
    """Reads an attribute, such as `affine_map<(i) -> (i + 1)>`. Raises a `ParseError`."""
    return _parse_whole(text, AttributeParser.attribute, allow_unregistered)


def _parse_whole(text: str, read: Callable[[AttributeParser], _X], allow_unregistered: bool) -> _X:
    with room_for_ir():
        parser = AttributeParser(Source(text), allow_unregistered)
        found = read(parser)
    if not parser.at_end:
        parser.expected("the end of the text")
    return found
