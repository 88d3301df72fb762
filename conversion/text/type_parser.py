"""Reading types, and the aliases and dialect syntax that they share with attributes."""

import builtins
import re
from collections.abc import Callable
from typing import Any

from conversion.ir.affine import AffineMap
from conversion.ir.attributes import DictAttr, IntegerAttr, OpaqueAttr, StringAttr
from conversion.ir.base import Attribute, Parametric, Type
from conversion.ir.diagnostics import did_you_mean
from conversion.ir.element_types import is_memref_element
from conversion.ir.file_info import FIRST_RELEASE_WITH_STRIDED, OLDEST_RELEASE, FileInfo
from conversion.ir.floats import FLOAT_FORMATS
from conversion.ir.layouts import Shape, Size, StridedLayout
from conversion.ir.origins import Source
from conversion.ir.types import (
    INDEX,
    ComplexType,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    MemRefType,
    NoneType,
    OpaqueType,
    TensorLike,
    TensorType,
    TupleType,
    UnrankedMemRefType,
    UnrankedTensorType,
    VectorType,
)
from conversion.support.generics import TypeVar
from conversion.text.scanner import ALIAS_IN_TEXT, STRING, SUFFIX, Scanner, Token

_P = TypeVar("_P", bound=Parametric)

_FLAT = r"[^<>\n]*(?:(?<=-)>[^<>\n]*)*"
_type_spelling = Token(rf"(?:[a-z]\w*|!\w+\.[\w.]+)(?:<{_FLAT}(?:<{_FLAT}>{_FLAT})*>|(?![\w$.<-]))")
_dimension = Token(r"(?:\d{1,19}|\?|\[ *\d{1,19} *\]) *x")
_dimension_list = Token(r"(?:\d{1,19}|\?)(?: *x *(?:\d{1,19}|\?))*|\[ *\]")
_integer_type = Token(r"[su]?i\d+(?![\w$.])")
sigil_name = Token(f"[#!]{SUFFIX}")
_WIDEST_INTEGER = (1 << 24) - 1
_MEMORY_SPACES = IntegerAttr, StringAttr, DictAttr
_CLOSING = {"<": ">", "(": ")", "[": "]", "{": "}"}


class TypeParser(Scanner):
    """Reads types. Each distinct spelling is read once."""

    def __init__(self, source: Source, allow_unregistered: bool = False) -> None:
        super().__init__(source)
        self.allow_unregistered = allow_unregistered
        self.file = FileInfo()
        self.alias_depths: dict[str, int] = {}
        self.named_too_early: set[str] = set()
        """The undefined aliases that other dialects' text names, inside an alias definition."""
        self.remembers = True
        self._known: dict[str, Any] = {}  # Any: types, or dictionaries

    def attribute(self) -> Attribute:
        """Reads an attribute."""
        raise NotImplementedError

    def dialect_symbol(self, name: str, start: int) -> Parametric | None:
        """Reads the rest of a type or attribute that a loaded dialect declares."""
        raise NotImplementedError

    def remembered(self, spelling: Token, read: Callable[[], _P]) -> _P:
        """Calls `read`, unless the text that `spelling` matches has been read before."""
        match = spelling.match(self.text, self.position) if self.remembers else None
        if match is None:
            return self.nested(read)
        found: _P | None = self._known.get(match[1])
        if found is None:
            found = self.nested(read)
            if self.position == match.end():
                self._known[match[1]] = found
        else:
            self.position = match.end()
        return found

    def type(self) -> Type:
        """Reads a type."""
        return self.remembered(_type_spelling, self._type)

    def is_type_next(self) -> bool:
        """Whether a type comes next."""
        if self.peek(("!", "(")) or _integer_type.match(self.text, self.position):
            return True
        return (word := self.next_word()) in _SIMPLE or word in _BRACKETED or word == "tuple"

    def types(self) -> list[Type]:
        """Reads one or more types with commas between them."""
        return self.separated(self.type)

    def result_types(self) -> list[Type]:
        """Reads what follows `->`: one type, or any number in parentheses."""
        return self.delimited("(", self.type, ")") if self.peek("(") else [self.type()]

    def arrow_types(self) -> list[Type]:
        """Reads `-> types` if it comes next."""
        return self.result_types() if self.accept("->") else []

    def type_of(self, kind: "builtins.type[_P]") -> _P:
        """Reads a type of the class `kind`."""
        start, type_ = self.position, self.type()
        if not isinstance(type_, kind):
            raise self.error(f"expected a {kind.__name__.removesuffix('Type').lower()} type", start)
        return type_

    def function_type(self) -> FunctionType:
        """Reads a function type."""
        return self.type_of(FunctionType)

    def _type(self) -> Type:
        start = self.position
        if self.peek("("):
            inputs = self.delimited("(", self.type, ")")
            self.expect("->")
            return FunctionType(tuple(inputs), tuple(self.result_types()))
        if self.peek("!"):
            found = self.alias_or_dialect_symbol(OpaqueType)
            assert isinstance(found, Type)
            return found
        word = self.word() if self.next_word() else self.expected("a type")
        if word in _SIMPLE:
            return _SIMPLE[word]
        if integer := re.fullmatch(r"([su]?)i(\d{1,9})", word):
            if int(integer[2]) > _WIDEST_INTEGER:
                raise self.error(f"an integer type has at most {_WIDEST_INTEGER} bits", start)
            return IntegerType(int(integer[2]), integer[1])
        if word == "tuple":
            return TupleType(tuple(self.delimited("<", self.type, ">")))
        if word not in _BRACKETED:
            raise self.error(f"unknown type '{word}'", start, did_you_mean(word, _BRACKETED))
        self.expect("<")
        type_ = _BRACKETED[word](self)
        self.expect(">")
        return type_

    def alias_or_dialect_symbol(self, opaque: Callable[[str], Parametric]) -> Parametric:
        """Reads what starts with `!` or `#`."""
        start = self.position
        name = self.take(sigil_name) or self.expected("a name")
        end = start + len(name)
        if "." not in name and not self.text.startswith("<", end):
            return self.alias(name, start)
        if (declared := self.dialect_symbol(name, start)) is not None:
            return declared
        return opaque(self.opaque_text(name, start))

    def opaque_text(self, name: str, start: int) -> str:
        """Reads any body after the `name` at `start`; returns both, without the `!` or `#`."""
        has_body = self.text.startswith("<", start + len(name))
        return name[1:] + (self.balanced() if has_body else "")

    def balanced(self) -> str:
        """Reads from an opening bracket to the one that closes it, and returns that text."""
        start, end = self.position, self._balanced(self.position)
        self.skip_to(end)
        self._note_aliases(text := self.text[start:end])
        return text

    def _note_aliases(self, text: str) -> None:
        """The printer follows the aliases in another dialect's text, so they count as nesting."""
        for name in re.findall(ALIAS_IN_TEXT, text):
            if name in self.alias_depths:
                self.reach(self.alias_depths[name])
            elif not self.remembers:
                self.named_too_early.add(name)

    def alias(self, name: str, start: int) -> Type | Attribute:
        """What an alias stands for."""
        if name not in self.file.aliases:
            help = did_you_mean(name, self.file.aliases)
            raise self.error(f"undefined alias '{name}'", start, help)
        self.reach(self.alias_depths[name] - 1)
        return self.file.aliases[name]

    def _balanced(self, start: int) -> int:
        """The end of the brackets that open at `start`."""
        closers: list[str] = []
        pieces = re.compile(rf'{STRING}|->|>=|[][<>(){{}}"\x00-\x08]')
        for piece in pieces.finditer(self.text, start):
            if piece[0] in _CLOSING:
                closers.append(_CLOSING[piece[0]])
            elif piece[0] == closers[-1] or (piece[0] == ">=" and closers[-1] == ">"):
                closers.pop()
                if not closers:
                    return piece.start() + 1
            elif len(piece[0]) == 1 or min(piece[0]) < "\t":
                raise self.error(f"expected '{closers[-1]}'", piece.start())
        raise self.error(f"expected '{closers[-1]}'", len(self.text))

    def _dimensions(self) -> list[str]:
        sizes = []
        while size := self.take(_dimension):
            sizes.append(size.rstrip(" x"))
        return sizes

    def _shape(self) -> Shape | None:
        if self.accept("*"):
            if not self.accept_x():
                self.expected("'x'")
            return None
        return self.dimensions()

    def dimensions(self) -> Shape:
        """Reads any number of sizes, each with an `x` after it: the `4x?x` of `4x?xf32`."""
        return self._to_shape(self.position, self._dimensions())

    def dimension_list(self) -> Shape:
        """Reads `4x?x8`, or `[]` for no sizes."""
        start, text = self.position, self.take(_dimension_list) or self.expected("a list of sizes")
        return self._to_shape(start, re.findall(r"\d+|\?", text))

    def _to_shape(self, start: int, sizes: list[str]) -> Shape:
        if any(size[0] == "[" or (size != "?" and int(size) >> 63) for size in sizes):
            raise self.error("invalid dimension", start)
        return tuple(None if size == "?" else int(size) for size in sizes)

    def _element(self, container: str, *forbidden: "builtins.type[Type]") -> Type:
        start, element = self.position, self.type()
        if isinstance(element, (FunctionType, TupleType, NoneType, TensorLike, *forbidden)):
            raise self.error(f"invalid {container} element type", start)
        return element

    def _complex(self) -> Type:
        start, element = self.position, self.type()
        if not isinstance(element, IntegerType | FloatType):
            raise self.error("invalid element type for complex", start)
        return ComplexType(element)

    def _vector(self) -> Type:
        start, sizes = self.position, self._dimensions()
        if any(size == "?" or not int(size.strip("[ ]")) for size in sizes):
            raise self.error("the sizes of a vector must be positive constants", start)
        element = self._element("vector", VectorType, ComplexType, MemRefType, UnrankedMemRefType)
        scalable = tuple(d for d, size in enumerate(sizes) if size[0] == "[")
        return VectorType(tuple(int(size.strip("[ ]")) for size in sizes), element, scalable)

    def _tensor(self) -> Type:
        shape, element = self._shape(), self._element("tensor", MemRefType, UnrankedMemRefType)
        if shape is None:
            return UnrankedTensorType(element)
        return TensorType(shape, element, self.attribute() if self.accept(",") else None)

    def _memref(self) -> Type:
        shape, start, element = self._shape(), self.position, self.type()
        if not is_memref_element(element):
            raise self.error("invalid memref element type", start)
        layout, space = self._layout_and_space(None if shape is None else len(shape))
        if isinstance(layout, AffineMap) and layout.is_identity:
            layout = None
        if isinstance(space, IntegerAttr) and space.value == 0:
            space = None
        if space is None and _is_of_a_dialect(layout):
            space = layout  # the type that its text reads back as
            layout = None
        if shape is None:
            return UnrankedMemRefType(element, space)
        return MemRefType(shape, element, layout, space)

    def _layout_and_space(self, rank: int | None) -> tuple[Attribute | None, Attribute | None]:
        """A dialect's attribute may be either. It is the layout only if a memory space follows."""
        layout: Attribute | None = None
        while self.accept(","):
            start = self.position
            attribute = self._older_strides() if self.next_word() == "offset" else self.attribute()
            if isinstance(attribute, AffineMap | StridedLayout):
                dims = (
                    attribute.dims if isinstance(attribute, AffineMap) else len(attribute.strides)
                )
                if layout is not None or dims != rank:
                    raise self.error("the layout does not fit the rank of the memref", start)
            elif not _is_of_a_dialect(attribute) and not isinstance(attribute, _MEMORY_SPACES):
                raise self.error("expected a layout or a memory space", start)
            elif not (_is_of_a_dialect(attribute) and self.peek(",")):
                return layout, attribute
            elif layout is not None or rank is None:
                raise self.error("a memref has at most one memory space", start)
            layout = attribute
        return layout, None

    def size(self) -> Size:
        """Reads an integer or `?`."""
        return None if self.accept("?") else self.integer()

    def _older_strides(self) -> Attribute:
        self.file.spelled_in(OLDEST_RELEASE, FIRST_RELEASE_WITH_STRIDED - 1)
        self.expect("offset", ":")
        offset = self.size()
        self.expect(",", "strides", ":")
        return StridedLayout(tuple(self.delimited("[", self.size, "]")), offset)


def _is_of_a_dialect(attribute: Attribute | None) -> bool:
    return attribute is not None and (isinstance(attribute, OpaqueAttr) or attribute.mnemonic != "")


_SIMPLE: dict[str, IndexType | NoneType | FloatType] = {"index": INDEX, "none": NoneType()}
_SIMPLE |= {name: float_format.type for name, float_format in FLOAT_FORMATS.items()}
_BRACKETED: dict[str, Callable[[TypeParser], Type]] = {
    "complex": TypeParser._complex,
    "vector": TypeParser._vector,
    "tensor": TypeParser._tensor,
    "memref": TypeParser._memref,
}
