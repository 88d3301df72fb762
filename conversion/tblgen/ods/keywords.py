"""The syntax of tosa's ops that have an enum: `%a, %b {mode = KEYWORD} : (t, u) -> v`.

It is the usual functional form, except that an enum in the dictionary is a bare keyword.
"""

from collections.abc import Sequence
from typing import Any

from conversion.ir.attributes import UNIT
from conversion.ir.base import Attribute
from conversion.ir.codecs import Codec
from conversion.ir.core import Op, types_of
from conversion.ir.declaration import Declared
from conversion.ir.diagnostics import pluralize
from conversion.ir.directives import cacheable
from conversion.ir.ods_codecs import EnumAttrCodec
from conversion.ir.parameters import parameters_of
from conversion.text.parser import Parser
from conversion.text.printer import Printer
from conversion.text.state import OpState

_Keywords = Codec[Any]  # Any: an enum


def _enums(kind: type[Op]) -> dict[str, tuple[Declared, _Keywords]]:
    """By key, each field that is an `EnumAttr`, and the codec of the keyword inside."""
    return {
        field.key: (field, parameters_of(field.codec.kind).listed[0].codec)
        for field in kind.declaration.by_role["attribute"]
        if isinstance(field.codec, EnumAttrCodec)
    }


def _one_each(
    parser: Parser, fields: Sequence[Declared], items: Sequence[Any], what: str
) -> dict[str, list[Any]]:  # Any: names or types
    if len(items) != len(fields):
        raise parser.error(f"expected {pluralize(len(fields), what)}, but there are {len(items)}")
    return {field.name: [item] for field, item in zip(fields, items, strict=True)}


def parse_with_keywords(parser: Parser, state: OpState) -> None:
    """Reads `%a, %b {mode = KEYWORD} : (t, u) -> v`. No operand or result may be variadic."""
    declaration, enums = state.kind.declaration, _enums(state.kind)

    def value(key: str) -> Attribute:
        if key not in enums or parser.is_next("#"):
            return parser.attribute()
        field, keywords = enums[key]
        return field.codec.encode(keywords.decode(keywords.read(parser)))

    def entry() -> None:
        start, key = parser.position, parser.name()
        if key in state.attributes:
            raise parser.error(f"duplicate key '{key}' in the dictionary", start)
        state.attributes[key] = value(key) if parser.accept("=") else UNIT

    state.operands |= _one_each(parser, declaration.operands, parser.operands(), "operand")
    if parser.is_next("{"):
        parser.delimited("{", entry, "}")
    parser.expect(":")
    signature = parser.function_type()
    state.types |= _one_each(parser, declaration.operands, signature.inputs, "operand type")
    state.types |= _one_each(parser, declaration.results, signature.results, "result type")


@cacheable
def print_with_keywords(printer: Printer, op: Op) -> str:
    """Writes the same."""
    enums = _enums(type(op))

    def entry(key: str, attribute: Attribute) -> str:
        if key not in enums:
            return printer.dictionary({key: attribute})[1:-1]
        field, keywords = enums[key]
        return f"{key} = {keywords.spell(printer, keywords.encode(field.codec.decode(attribute)))}"

    defaults = op.declaration.defaults
    shown = [
        entry(key, each) for key, each in op.attributes.items() if each is not defaults.get(key)
    ]
    dictionary = f"{{{', '.join(shown)}}}" if shown else ""
    signature = printer.function_type(types_of(op.operands), types_of(op.results))
    return " ".join(filter(None, [printer.values(op.operands), dictionary, ":", signature]))
