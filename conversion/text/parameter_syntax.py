"""Reads and writes the body of a dialect's type or attribute: what follows its name.

Each distinct one is read and written about once, so its format is interpreted, not compiled.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from conversion.ir.attributes import OpaqueAttr
from conversion.ir.base import Parametric, Type
from conversion.ir.codecs import Codec, SizesCodec
from conversion.ir.diagnostics import ParseError, VerifyError, did_you_mean
from conversion.ir.directives import own_directive
from conversion.ir.format import (
    Element,
    Elements,
    Spacing,
    branches,
    flatten,
    variables,
    without_spaces,
)
from conversion.ir.layouts import Shape
from conversion.ir.parameters import DeclaredParameter, Parameters, parameters_of
from conversion.ir.types import NoneType, OpaqueType
from conversion.ir.unread import unread

if TYPE_CHECKING:
    from conversion.text.attribute_parser import AttributeParser
    from conversion.text.attribute_printer import AttributePrinter

_ENDS_A_LIST = ">", "]", ")", "}", ","
_COMMA = Element("literal", ",")


def _with_commas(elements: Elements) -> Iterator[tuple[Element, bool]]:
    """Each element, and whether the format has a comma right after it."""
    for index, element in enumerate(elements, 1):
        yield element, without_spaces(elements[index:])[:1] == (_COMMA,)


def _syntax_of(
    parameters: Parameters, element: Element, before_comma: bool
) -> tuple[DeclaredParameter, Codec[Any], Codec[Any] | None]:  # Any: as the field is hinted
    """A variable's field and its codec, and that of each item if it is a bare list.

    A list keeps its brackets before a comma, which would continue it, and in the default format.
    """
    is_qualified = element.kind == "qualified"
    field = parameters.fields[(element.children[0] if is_qualified else element).text]
    item = field.codec.item if parameters.has_own_format and not before_comma else None
    if is_qualified:
        return field, field.codec.qualified(), item and item.qualified()
    return field, field.codec, item and item.in_parameter()


class BodyReader:
    """Reads one type or attribute of the class `kind`, which starts at `start`."""

    def __init__(self, parser: AttributeParser, kind: type[Parametric], start: int) -> None:
        self._parser, self._kind, self._start = parser, kind, start
        self._parameters = parameters_of(kind)
        self._values: dict[str, object] = {}
        self._built: Parametric | None = None
        self.is_readable = self._parameters.is_readable

    def unread(self, text: str, self_type: Type | None = None) -> Parametric:
        """What stands for a text that the format cannot read yet."""
        is_type = issubclass(self._kind, Type)
        return unread(self._kind, OpaqueType(text) if is_type else OpaqueAttr(text, self_type))

    def is_next(self) -> bool:
        """Whether the next token can open the body."""
        elements = () if self._parameters.has_hooks else without_spaces(self._parameters.elements)
        if not elements:
            return self._parameters.has_hooks and self._parser.peek("<")
        return self._opens(elements[0])

    def _opens(self, element: Element) -> bool:
        parser = self._parser
        if element.kind == "literal":
            return parser.is_next(element.text)
        if element.kind == "group":
            return self._opens(without_spaces(element.children[0].children)[0])
        if element.kind == "params":
            return any(map(self._opens, self._parameters.members(element)[:1]))
        if element.kind == "struct":
            return parser.next_word() in self._keys(element)
        if element.kind in ("variable", "qualified"):
            _, codec, item = _syntax_of(self._parameters, element, before_comma=False)
            return (item or codec).is_next(parser)
        return parser.peek("<")

    def read(self) -> None:
        """Reads the body."""
        try:
            if self._parameters.has_hooks:
                self._built = self._kind.parse_parameters(self._parser)
            else:
                self._sequence(self._parameters.elements)
        except VerifyError as error:
            raise self._parser.located(error, self._start) from None

    def read_empty(self) -> bool:
        """Reads a body of no tokens, whatever comes next, and returns whether that is one."""
        parser, resume = self._parser, self._parser.position
        elements = without_spaces(self._parameters.elements)
        if not self._parameters.has_hooks and any(e.kind == "literal" for e in elements):
            return False
        parser.position = len(parser.text)
        try:
            self.read()
        except ParseError:
            return False
        finally:
            parser.position = resume
        return True

    def read_self_type(self) -> None:
        """Reads the `: type` that may follow an attribute."""
        parser, field = self._parser, self._parameters.self_type
        if field is not None and self._parameters.writes_self_type and parser.accept(":"):
            self._values[field.name] = self._value(field.codec.qualified())

    def build(self) -> Parametric:
        """The type or attribute that was read."""
        if self._built is not None:
            return self._built
        field = self._parameters.self_type
        if field is not None and field.name not in self._values and not field.is_optional:
            if not field.codec.accepts(field.codec.encode(NoneType())):
                self._parser.expected(f"':' and the type of '#{self._kind.mnemonic}'")
            self._values[field.name] = NoneType()
        try:
            return self._kind(**self._values)
        except VerifyError as error:
            raise self._parser.located(error, self._start) from None

    def _sequence(self, elements: Elements) -> None:
        for element, before_comma in _with_commas(elements):
            self._element(element, before_comma)

    def _element(self, element: Element, before_comma: bool = False) -> None:
        kind, parser = element.kind, self._parser
        if kind == "literal":
            if element.text != "x" or not parser.accept_x():
                parser.expect(element.text)
        elif kind in ("variable", "qualified"):
            self._variable(element, before_comma, is_required=element.is_anchor)
        elif kind == "group":
            self._group(element)
        elif kind == "params":
            self._params(element)
        elif kind == "struct":
            self._struct(element)
        elif kind == "dimensions":
            self._dimensions(self._parameters.fields[element.children[0].text])
        elif kind == "custom":
            self._custom(element)

    def _variable(self, element: Element, before_comma: bool, is_required: bool) -> None:
        parser = self._parser
        field, codec, item = _syntax_of(self._parameters, element, before_comma)
        if item is not None and (item.is_next(parser) or not parser.peek("[")):
            self._values[field.name] = self._bare_list(item)
        elif is_required or not field.is_optional or codec.is_next(parser):
            self._values[field.name] = self._value(codec)

    def _value(self, codec: Codec[Any]) -> object:  # Any: as the field is hinted
        return codec.decode(codec.read(self._parser))

    def _bare_list(self, item: Codec[Any]) -> tuple[object, ...]:  # Any: as the field is hinted
        parser = self._parser
        if parser.peek(_ENDS_A_LIST) or parser.at_end:
            return ()
        items, comma = [self._value(item)], parser.position
        while parser.accept(",") and not parser.is_key_next():
            items.append(self._value(item))
            comma = parser.position
        parser.position = comma
        return tuple(items)

    def _group(self, group: Element) -> None:
        then, otherwise = (without_spaces(branch.children) for branch in group.children)
        start = self._parser.position
        if then[0].kind == "custom":  # it opens the group by reading something
            self._custom(then[0])
            self._sequence(otherwise if self._parser.position == start else then[1:])
        else:
            self._sequence(then if self._opens(then[0]) else otherwise)

    def _params(self, element: Element) -> None:
        members, start = self._parameters.members(element), self._parser.position
        for index, member in enumerate(members, 1):
            comma = self._parser.position
            if comma != start and not self._parser.accept(","):
                if all(field.is_optional for field in self._parameters.listed[index - 1 :]):
                    return
                self._parser.expected("','")
            self._variable(member, before_comma=index < len(members), is_required=False)
            if member.text not in self._values:
                self._parser.position = comma

    def _keys(self, struct: Element) -> dict[str, Element]:
        members = self._parameters.members(struct)
        return {self._parameters.named_by([member])[0].key: member for member in members}

    def _struct(self, struct: Element) -> None:
        parser, keys, given = self._parser, self._keys(struct), set()
        has_more = parser.is_key_next()
        while has_more:
            start, key = parser.position, parser.word()
            if key in given or key not in keys:
                problem = "duplicate" if key in given else "unknown"
                help = "" if key in given else did_you_mean(key, keys)
                raise parser.error(f"{problem} parameter '{key}'", start, help)
            given.add(key)
            parser.expect("=")
            self._element(keys[key]._replace(is_anchor=True))
            comma = parser.position
            if not (has_more := parser.accept(",") and parser.is_key_next()):
                parser.position = comma
        for key, member in keys.items():
            if key not in given and not self._parameters.named_by([member])[0].is_optional:
                parser.expected(f"the parameter '{key}'")

    def _dimensions(self, field: DeclaredParameter) -> None:
        start, sizes = self._parser.position, self._parser.dimensions()
        if field.codec.item is None and len(sizes) != 1:
            raise self._parser.error("expected one size, and an 'x' after it", start)
        self._set_sizes(field, sizes, start)

    def _set_sizes(self, field: DeclaredParameter, sizes: Shape, start: int) -> None:
        if None in sizes and not (isinstance(field.codec, SizesCodec) and field.codec.dynamic):
            raise self._parser.error("expected static sizes", start)
        self._values[field.name] = sizes[0] if field.codec.item is None else sizes

    def _custom(self, element: Element) -> None:
        parser, fields = self._parser, self._parameters.named_by([element])
        start, directive = parser.position, own_directive(self._kind, element)
        parse = directive.parse if directive else getattr(self._kind, f"parse_{element.text}", None)
        if parse is None:
            self._set_sizes(fields[0], parser.dimension_list(), start)
            return
        referred = (e.children[0].text for e in element.children if e.kind == "ref")
        defaults = self._kind.field_defaults
        known = (self._values.get(name, defaults[name]) for name in referred)
        found: Any = parse(parser, *known)  # Any: one value, or a tuple of them
        values = (found,) if len(fields) == 1 else found or ()
        self._values.update(zip(variables([element]), values, strict=True))


class BodyWriter:
    """Writes the body of `item`, with a space before it if its name needs one."""

    def __init__(self, printer: AttributePrinter, item: Parametric) -> None:
        self._printer, self._item = printer, item
        self._parameters = parameters_of(type(item))
        self._spacing = Spacing()

    def body(self) -> str:
        """The text."""
        if self._parameters.has_hooks:
            return self._item.print_parameters(self._printer)
        return self._sequence(self._parameters.elements)

    def self_type(self) -> str:
        """` : type`, or nothing."""
        field = self._parameters.self_type
        if field is None or not self._parameters.writes_self_type:
            return ""
        type_ = getattr(self._item, field.name)
        is_implied = type_ is (field.default if field.is_optional else NoneType())
        return "" if is_implied else f" : {self._printer.type(type_)}"

    def _sequence(self, elements: Elements) -> str:
        return "".join([self._element(*pair) for pair in _with_commas(elements)])

    def _element(self, element: Element, before_comma: bool) -> str:
        if element.kind == "literal":
            return self._spacing.literal(element.text)
        if element.kind == "space":
            return self._spacing.parameter_space(element.text.replace("\n", " "))
        if element.kind == "group":
            anchor, present, absent = branches(element)
            return self._sequence(present if self._is_present(anchor) else absent)
        if not (text := self._content(element, before_comma)):
            return ""
        text = self._spacing.before_variable() + text
        return text + self._spacing.space("") if element.kind == "dimensions" else text

    def _is_present(self, element: Element) -> bool:
        fields = self._parameters.named_by([element])
        return any(getattr(self._item, field.name) != field.default for field in fields)

    def _content(self, element: Element, before_comma: bool = False) -> str:
        printer, parameters = self._printer, self._parameters
        if element.kind == "params":
            return self._params(parameters.members(element))
        if element.kind == "struct":
            present = filter(self._is_present, parameters.members(element))
            return ", ".join(
                f"{parameters.named_by([e])[0].key} = {self._content(e)}" for e in present
            )
        if element.kind == "custom" and (directive := own_directive(type(self._item), element)):
            names = (each.text for each in flatten([element]) if each.kind == "variable")
            return directive.print(printer, *(getattr(self._item, name) for name in names))
        if element.kind == "custom" and hasattr(self._item, f"print_{element.text}"):
            return str(getattr(self._item, f"print_{element.text}")(printer))
        value = getattr(self._item, variables([element])[0])
        if element.kind == "custom":
            return printer.dimension_list(value)
        if element.kind == "dimensions":
            return printer.dimensions(value if isinstance(value, tuple) else (value,))
        if value is None:
            return ""
        _, codec, item = _syntax_of(parameters, element, before_comma)
        if item is None:
            return codec.spell(printer, codec.encode(value))
        return ", ".join([item.spell(printer, item.encode(each)) for each in value])

    def _params(self, members: Elements) -> str:
        """Defaults are left out only at the end, where no later value can be taken for them."""
        count = max(
            (n for n, member in enumerate(members, 1) if self._is_present(member)), default=0
        )
        texts = (self._content(e, n < len(members)) for n, e in enumerate(members[:count], 1))
        return ", ".join(filter(None, texts))
