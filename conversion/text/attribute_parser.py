"""Reading attributes, locations and alias definitions."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from conversion.ir.affine import AffineMap
from conversion.ir.attributes import (
    UNIT,
    ArrayAttr,
    DenseArrayAttr,
    DictAttr,
    DistinctAttr,
    FloatAttr,
    IntegerAttr,
    OpaqueAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
)
from conversion.ir.base import Attribute, Parametric, Type
from conversion.ir.diagnostics import did_you_mean
from conversion.ir.elements import ELIDED, ELIDED_BYTES
from conversion.ir.file_info import (
    FIRST_RELEASE_WITH_RESOURCES,
    FIRST_RELEASE_WITH_STRIDED,
    LAST_RELEASE_WITH_TYPE_KEYWORD,
    OLDEST_RELEASE,
)
from conversion.ir.layouts import Size, StridedLayout
from conversion.ir.locations import (
    CallSiteLocation,
    FileLocation,
    FusedLocation,
    Location,
    NameLocation,
    UnknownLocation,
)
from conversion.ir.origins import Source
from conversion.ir.types import F64, I1, I64, FloatType, IntegerType, NoneType, OpaqueType
from conversion.registry import REGISTRY
from conversion.support.generics import TypeVar
from conversion.support.lazy import Memoizing, memoized
from conversion.text.affine_syntax import parse_affine_map, parse_set
from conversion.text.blobs import SECTION, Blobs
from conversion.text.elements_parser import (
    elements_type,
    number_literal,
    parse_dense,
    parse_sparse,
    to_number,
)
from conversion.text.scanner import SUFFIX, Token
from conversion.text.type_parser import TypeParser, sigil_name

if TYPE_CHECKING:
    from conversion.text.parameter_syntax import BodyReader

_P = TypeVar("_P", bound=Parametric)

_dictionary_spelling = Token(r"\{[^{}]{0,2000}\}")


class AttributeParser(TypeParser, Memoizing):
    """Reads attributes and types. The hooks of a dialect's own use its public methods."""

    def __init__(self, source: Source, allow_unregistered: bool = False) -> None:
        super().__init__(source, allow_unregistered)
        self.blobs = Blobs(self)
        self._distinct: dict[int, DistinctAttr] = {}
        self._defined_early: dict[int, int] = {}
        """Where the alias definitions that were read ahead of time start and end."""

    def attribute(self) -> Attribute:
        """Reads an attribute."""
        return self.dictionary() if self.peek("{") else self.nested(self._attribute)

    def _attribute(self) -> Attribute:
        start = self.position
        if self.peek("["):
            return ArrayAttr(tuple(self.delimited("[", self.attribute, "]")))
        if self.peek('"'):
            return StringAttr(self.string(), self._type_suffix())
        if self.peek("#"):
            found = self.alias_or_dialect_symbol(lambda t: OpaqueAttr(t, self._type_suffix()))
            assert isinstance(found, Attribute)
            return found
        if self.peek("@"):
            names = [self.symbol()]
            while self.accept("::"):
                names.append(self.symbol())
            return SymbolRefAttr(names[0], tuple(names[1:]))
        if literal := self.take(number_literal):
            if literal in ("true", "false"):
                return to_number(self, literal, I1, start)
            default = F64 if "." in literal else I64
            return to_number(self, literal, self.type() if self.accept(":") else default, start)
        if (word := self.next_word()) in _BY_KEYWORD:
            self.word()
            return _BY_KEYWORD[word](self)
        if not word and not self.peek(("(", "!")):
            self.expected("an attribute")
        return TypeAttr(self.type())

    def is_attribute_next(self) -> bool:
        """Whether an attribute comes next."""
        is_marked = self.peek(("{", "[", '"', "#", "@")) or self.next_word() in _BY_KEYWORD
        return is_marked or self.is_number_next() or self.is_type_next()

    def is_number_next(self) -> bool:
        """Whether a number, `true` or `false` comes next."""
        return number_literal.match(self.text, self.position) is not None

    def affine_map(self) -> AffineMap:
        """Reads `(d0) -> (d0)`."""
        return parse_affine_map(self)

    def _type_suffix(self) -> Type | None:
        type_ = self.type() if self.accept(":") else None
        return None if isinstance(type_, NoneType) else type_

    def number(self, type_: Type) -> IntegerAttr | FloatAttr:
        """Reads a number of a known type."""
        start = self.position
        return to_number(self, self.take(number_literal) or self.expected("a number"), type_, start)

    def dictionary(self) -> DictAttr:
        """Reads `{name = attribute, flag}`."""
        return self.remembered(_dictionary_spelling, self._dictionary)

    def _dictionary(self) -> DictAttr:
        entries: dict[str, Attribute] = {}

        def entry() -> None:
            start, name = self.position, self.name()
            if name in entries or not name:
                raise self.error(f"duplicate or empty key '{name}' in the dictionary", start)
            entries[name] = self.attribute() if self.accept("=") else UNIT

        self.delimited("{", entry, "}")
        return DictAttr(entries)

    def _in_angles(self, item: Callable[["AttributeParser"], Attribute]) -> Attribute:
        self.expect("<")
        attribute = item(self)
        self.expect(">")
        return attribute

    def _strided(self) -> Attribute:
        self.file.spelled_in(FIRST_RELEASE_WITH_STRIDED)
        strides = tuple(self.delimited("[", self.size, "]"))
        offset: Size = 0
        if self.accept(","):
            self.expect("offset", ":")
            offset = self.size()
        return StridedLayout(strides, offset)

    def _dense_array(self) -> Attribute:
        start, element = self.position, self.type()
        if not isinstance(element, IntegerType | FloatType):
            raise self.error("expected an integer or float type", start)
        if element.width % 8 and element is not I1:
            raise self.error("the elements of an array must be i1 or whole bytes", start)
        numbers = self.separated(lambda: self.number(element)) if self.accept(":") else []
        return _dense_array(element, numbers)

    def array_elements(self, element: Type, opening: str, closing: str) -> DenseArrayAttr:
        """Reads a list of numbers of a known type."""
        return _dense_array(element, self.delimited(opening, lambda: self.number(element), closing))

    def dense_resource(self, type_: Type | None = None) -> Attribute:
        """Reads `<name> : type`, or only `<name>` if the type is given."""
        self.file.spelled_in(FIRST_RELEASE_WITH_RESOURCES)
        self.expect("<")
        start, name = self.position, self.name()
        self.expect(">")
        return self.blobs.use(name, elements_type(self, type_), start)

    def _older_elided(self, type_: Type | None = None) -> Attribute:
        self.file.spelled_in(OLDEST_RELEASE, FIRST_RELEASE_WITH_RESOURCES - 1)
        self.expect("<")
        self.string()
        self.expect(",")
        if not self.accept(f'"{ELIDED_BYTES}"'):
            raise self.error("opaque elements can be read only where they stand for elided ones")
        self.expect(">")
        return self.blobs.use(ELIDED, elements_type(self, type_), self.position)

    def elements(self, type_: Type) -> Attribute:
        """Reads the elements of a known type, which the text does not repeat."""
        if self.peek("#"):
            return self.attribute()
        readers = {
            "dense": parse_dense,
            "sparse": parse_sparse,
            "dense_resource": AttributeParser.dense_resource,
            "opaque": AttributeParser._older_elided,
        }
        return readers[self.one_of(readers)](self, type_)

    def _distinct_attribute(self) -> Attribute:
        start = self.position
        self.expect("[")
        number = self.integer()
        self.expect("]", "<")
        value = UNIT if self.peek(">") else self.attribute()
        self.expect(">")
        attribute = self._distinct.setdefault(number, DistinctAttr(object(), value))
        if attribute.value is not value:
            raise self.error(f"distinct[{number}] was defined with another attribute", start)
        return attribute

    def dialect_symbol(self, name: str, start: int) -> Parametric | None:
        """The name has been read: `#demo.lane`, or the `#demo` of `#demo<lane 3>`."""
        prefix, dot, _ = name[1:].partition(".")
        dialect, resume = REGISTRY.dialect(prefix), self.position
        if dialect is None:
            return None
        has_angles = self.text.startswith("<", start + len(name))
        if not dot and self.accept("<"):
            name = f"{name}.{self.next_word()}"
        kinds = dialect.types if name[0] == "!" else dialect.attributes
        if (kind := kinds.get(name[1:])) is None:
            if self.allow_unregistered or dialect.is_partial or REGISTRY.is_built_in(prefix):
                self.position = resume
                return None
            advice = "pass --allow-unregistered-dialect to keep it as it is"
            help = did_you_mean(name, (name[0] + known for known in kinds)) or advice
            raise self.error(f"the dialect '{prefix}' declares no '{name}'", start, help)
        body = self._body_reader(kind, start)
        if not body.is_readable:
            self.position = resume
            text = self.opaque_text(name if dot else name[0] + prefix, start)
            is_type = issubclass(kind, Type)
            return body.unread(text, None if is_type else self._type_suffix())
        if not dot:
            self.word()
            body.read()
            self.expect(">")
        elif has_angles or not body.read_empty():
            body.read()
        body.read_self_type()
        return body.build()

    def _body_reader(self, kind: "type[Parametric]", start: int) -> "BodyReader":
        from conversion.text.parameter_syntax import BodyReader

        return BodyReader(self, kind, start)

    def is_body_next(self, kind: "type[Parametric]") -> bool:
        """Whether a type or attribute of a dialect's class comes next, without its name."""
        return not self.peek(("#", "!")) and self._body_reader(kind, self.position).is_next()

    def stripped(self, kind: "type[_P]") -> _P:
        """Reads a type or attribute of a dialect's class, with or without its name."""
        start = self.position
        found: Parametric | None
        if self.peek(("#", "!")):
            found = self.type() if self.peek("!") else self.attribute()
        else:
            body = self._body_reader(kind, start)
            if not body.is_readable and self.peek("<"):
                return cast(_P, body.unread(kind.mnemonic + self.balanced()))
            self.nested(body.read)
            found = None if self.position == start else body.build()
        if not isinstance(found, kind):
            raise self.error(f"expected {kind.__name__}", start)
        return found

    def stripped_by_name(self, name: str) -> Parametric:
        """Reads the `<...>` of a type or attribute such as `!llvm.ptr`, declared or not."""
        dialect = REGISTRY.dialect(name[1:].partition(".")[0])
        if kind := dialect and (dialect.types if name[0] == "!" else dialect.attributes).get(
            name[1:]
        ):
            return self.stripped(kind)
        text = name[1:] + self.balanced()
        return OpaqueType(text) if name[0] == "!" else OpaqueAttr(text)

    def optional_location(self) -> Location | None:
        """Reads `loc(...)` if it comes next."""
        return self._location_in_parentheses() if self.accept("loc") else None

    def _location_in_parentheses(self) -> Location:
        self.expect("(")
        location = self._location()
        self.expect(")")
        return location

    def _location(self) -> Location:
        return self.nested(self._bare_location)

    def _bare_location(self) -> Location:
        start = self.position
        if name := self.take(sigil_name):
            self._define_ahead(name)
            if not isinstance(found := self.alias(name, start), Location):
                raise self.error("expected a location", start)
            return found
        if self.accept("unknown"):
            return UnknownLocation()
        if self.accept("callsite"):
            self.expect("(")
            callee = self._location()
            self.expect("at")
            caller = self._location()
            self.expect(")")
            return CallSiteLocation(callee, caller)
        if self.accept("fused"):
            metadata = self._in_angles(AttributeParser.attribute) if self.peek("<") else None
            return FusedLocation(tuple(self.delimited("[", self._location, "]")), metadata)
        name = self.string() if self.peek('"') else self.expected("a location")
        if not self.accept(":"):
            return NameLocation(name, self._location_in_parentheses() if self.peek("(") else None)
        line = self._coordinate()
        column = self._coordinate() if self.accept(":") else None
        if column is None or not self.accept("to"):
            return FileLocation(name, line, column)
        end_line = None if self.peek(":") else self._coordinate()
        self.expect(":")
        return FileLocation(name, line, column, end_line, self._coordinate())

    def _coordinate(self) -> int:
        start, number = self.position, self.integer()
        if not 0 <= number < 1 << 32:
            raise self.error("expected a line or column", start)
        return number

    def alias_definition(self) -> None:
        """Reads `#name = attribute` or `!name = type`."""
        start = self.position
        if start in self._defined_early:
            self.position = self._defined_early[start]
            return
        name = self.take(sigil_name) or self.expected("an alias name")
        if name in self.file.aliases or "." in name:
            problem = "an alias name has no '.':" if "." in name else "redefinition of alias"
            raise self.error(f"{problem} '{name}'", start)
        self.expect("=")
        if name[0] == "!" and self.accept("type"):
            self.file.spelled_in(OLDEST_RELEASE, LAST_RELEASE_WITH_TYPE_KEYWORD)
        outer = self.remembers, self.deepest
        self.remembers, self.deepest = False, self.depth  # the depth must be measured afresh
        self.file.aliases[name] = self.type() if name[0] == "!" else self.attribute()
        if name in self.named_too_early:
            raise self.error(f"the alias '{name}' is used before its definition ends", start)
        self.alias_depths[name] = self.deepest - self.depth
        self.remembers, self.deepest = outer

    @memoized
    def _location_definitions(self) -> dict[str, int]:
        found = re.finditer(rf"(#{SUFFIX})\s*=\s*loc\b", self.text)
        return {definition[1]: definition.start() for definition in found}

    @memoized
    def _later_definitions(self) -> list[int]:
        """Where the lines that define an alias start, last first, from here on."""
        found = re.compile(rf"\n[#!]{SUFFIX}\s*=").finditer(self.text, self.position)
        return [definition.start() + 1 for definition in found][::-1]

    def _define_ahead(self, name: str) -> None:
        """Reads a location alias that follows its use, and the aliases that come before it."""
        if name not in self.file.aliases and name in self._location_definitions:
            resume, last = self.position, self._location_definitions.pop(name)
            later, start = self._later_definitions, 0
            while start != last:
                start = later.pop() if later and later[-1] < last else last
                if start > resume or start == last:
                    self.position = start
                    self.alias_definition()
                    self._defined_early[start] = self.position
            self.position = resume

    def metadata(self) -> None:
        """Reads `{-# section: {group: {key: value}} #-}`, where resource blobs are."""

        def entries(path: tuple[str, ...]) -> None:
            path = (*path, self.name())
            self.expect(":")
            if len(path) < 3:
                self.delimited("{", lambda: entries(path), "}")
                return
            start = self.position
            value = self.quoted() if self.peek('"') else self.one_of(("true", "false"))
            section, group, key = path
            if (section, group) == SECTION:
                self.blobs.define(key, value, start)
            else:
                self.file.resources[section, group, key] = value

        self.delimited("{-#", lambda: entries(()), "#-}")


def _dense_array(element: Type, numbers: list[IntegerAttr | FloatAttr]) -> DenseArrayAttr:
    literals = tuple(n.literal for n in numbers if isinstance(n, FloatAttr))
    integers = tuple(n.value for n in numbers if isinstance(n, IntegerAttr))
    return DenseArrayAttr(element, literals or integers)


_BY_KEYWORD: dict[str, Callable[[AttributeParser], Attribute]] = {
    "unit": lambda _: UNIT,
    "affine_map": lambda parser: parser._in_angles(parse_affine_map),
    "affine_set": lambda parser: parser._in_angles(parse_set),
    "strided": lambda parser: parser._in_angles(AttributeParser._strided),
    "array": lambda parser: parser._in_angles(AttributeParser._dense_array),
    "dense": parse_dense,
    "sparse": parse_sparse,
    "dense_resource": AttributeParser.dense_resource,
    "opaque": AttributeParser._older_elided,
    "distinct": AttributeParser._distinct_attribute,
    "loc": AttributeParser._location_in_parentheses,
}
