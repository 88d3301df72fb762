"""How the Python value of an `Attr[...]` field is stored as an attribute, and how it is written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum
from functools import cache
from types import NoneType
from typing import TYPE_CHECKING, Any, get_args, get_origin

from conversion.ir.attributes import (
    FALSE,
    TRUE,
    UNIT,
    ArrayAttr,
    DenseArrayAttr,
    FloatAttr,
    IntegerAttr,
    OpaqueAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
)
from conversion.ir.base import Attribute, Type
from conversion.ir.layouts import Shape
from conversion.ir.types import F64, I1, I64
from conversion.support.generics import Generic, TypeVar
from conversion.support.records import alternatives

if TYPE_CHECKING:
    from conversion.text.attribute_parser import AttributeParser
    from conversion.text.attribute_printer import AttributePrinter

_X = TypeVar("_X")
_A = TypeVar("_A", bound=Attribute)

DYNAMIC = -(1 << 63)
"""How an array attribute marks an entry that an operand supplies."""


class Codec(Generic[_X]):
    """Converts between a Python value and its attribute. Subclass it for a new kind of field."""

    description = "an attribute"

    def encode(self, value: _X) -> Attribute:
        """The attribute that stores `value`."""
        raise NotImplementedError

    def decode(self, attribute: Any) -> _X:  # Any: whichever class `accepts` lets through
        """The value that `attribute` stores."""
        raise NotImplementedError

    def accepts(self, attribute: Attribute) -> bool:
        """Whether `attribute` can be decoded."""
        raise NotImplementedError

    def parse(self, parser: AttributeParser) -> Attribute:
        """Reads the field where an assembly format names it."""
        return parser.attribute()

    def is_next(self, parser: AttributeParser) -> bool:
        """Whether the field comes next, where it opens an optional group."""
        return not parser.peek(("{", ":", ")", ",", "%", "}"))

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        """Writes the field where an assembly format names it."""
        return printer.attribute(attribute)


class AttributeCodec(Codec[_A]):
    """An attribute of the given classes, as it is."""

    def __init__(self, *kinds: type[_A]) -> None:
        self.kinds = kinds
        self.description = " or ".join(kind.__name__ for kind in kinds)

    def encode(self, value: _A) -> Attribute:
        return value

    def decode(self, attribute: _A) -> _A:
        return attribute

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, self.kinds)


class IntegerCodec(Codec[int]):
    """An integer of one type, written without the type."""

    def __init__(self, type_: Type = I64) -> None:
        self.type = type_
        self.description = "an integer of the declared width"

    def encode(self, value: int) -> Attribute:
        return IntegerAttr(value, self.type)

    def decode(self, attribute: IntegerAttr) -> int:
        return attribute.value

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, IntegerAttr) and attribute.type is self.type

    def parse(self, parser: AttributeParser) -> Attribute:
        return parser.number(self.type)

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return printer.untyped(attribute)


class BoolCodec(Codec[bool]):
    """`true` or `false`."""

    description = "true or false"

    def encode(self, value: bool) -> Attribute:
        return TRUE if value else FALSE

    def decode(self, attribute: Attribute) -> bool:
        return attribute is TRUE

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, IntegerAttr) and attribute.type is I1


class UnitCodec(Codec[bool]):
    """True where the attribute is present. In a format, the literal beside it stands for it."""

    description = "a unit attribute"

    def encode(self, value: bool) -> Attribute:
        return UNIT

    def decode(self, attribute: Attribute) -> bool:
        return True

    def accepts(self, attribute: Attribute) -> bool:
        return attribute is UNIT

    def parse(self, parser: AttributeParser) -> Attribute:
        return UNIT

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return ""


class FloatCodec(Codec[float]):
    """An `f64`, written without the type."""

    description = "an f64"

    def encode(self, value: float) -> Attribute:
        return FloatAttr.of(value)

    def decode(self, attribute: FloatAttr) -> float:
        return attribute.value

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, FloatAttr) and attribute.type is F64

    def parse(self, parser: AttributeParser) -> Attribute:
        return parser.number(F64)

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return printer.untyped(attribute)


class StringCodec(Codec[str]):
    """A quoted string."""

    description = "a string"

    def encode(self, value: str) -> Attribute:
        return StringAttr(value, None)

    def decode(self, attribute: StringAttr) -> str:
        return attribute.value

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, StringAttr)

    def parse(self, parser: AttributeParser) -> Attribute:
        return self.encode(parser.string())

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.peek('"')


class SymbolNameCodec(StringCodec):
    """The name that an op defines: stored as a string, written `@name`."""

    def parse(self, parser: AttributeParser) -> Attribute:
        return self.encode(parser.symbol())

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.peek("@")

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        assert isinstance(attribute, StringAttr)
        return printer.symbol(attribute.value)


class SymbolRefCodec(Codec[str]):
    """`@name`, which refers to a symbol of the nearest symbol table."""

    description = "a symbol such as @name"

    def encode(self, value: str) -> Attribute:
        return SymbolRefAttr(value, ())

    def decode(self, attribute: SymbolRefAttr) -> str:
        return attribute.name

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, SymbolRefAttr) and not attribute.nested


class TypeCodec(Codec[Type]):
    """A type of the given classes."""

    def __init__(self, *kinds: type[Type]) -> None:
        self.kinds = kinds
        self.description = " or ".join(kind.__name__ for kind in kinds)

    def encode(self, value: Type) -> Attribute:
        return TypeAttr(value)

    def decode(self, attribute: TypeAttr) -> Type:
        return attribute.value

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, TypeAttr) and isinstance(attribute.value, self.kinds)


class SizesCodec(Codec[Shape]):
    """`array<i64: 1, 2>`, written `[1, 2]`. With `dynamic`, None stands for an operand."""

    def __init__(self, element: Type = I64, dynamic: bool = False) -> None:
        self.element = element
        self.dynamic = dynamic
        self.description = "a dense array of integers"

    def encode(self, value: Sequence[int | None]) -> Attribute:
        return DenseArrayAttr(self.element, tuple([DYNAMIC if n is None else n for n in value]))

    def decode(self, attribute: Any) -> Shape:  # Any: `accepts` rules out arrays of floats
        values: tuple[int, ...] = attribute.values
        if self.dynamic and DYNAMIC in values:
            return tuple([None if n == DYNAMIC else n for n in values])
        return values

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, DenseArrayAttr) and attribute.element is self.element

    def parse(self, parser: AttributeParser) -> Attribute:
        return self.encode(parser.delimited("[", parser.integer, "]"))

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return f"[{', '.join(map(str, self.decode(attribute)))}]"


class ArrayCodec(Codec[tuple[_X, ...]]):
    """`[a, b]`, each element stored by another codec."""

    def __init__(self, element: Codec[_X]) -> None:
        self.element = element
        self.description = f"an array, each element {element.description}"

    def encode(self, value: Sequence[_X]) -> Attribute:
        return ArrayAttr(tuple(map(self.element.encode, value)))

    def decode(self, attribute: ArrayAttr) -> tuple[_X, ...]:
        if isinstance(self.element, AttributeCodec):
            return attribute.elements  # type: ignore[return-value]  # _X is their class
        return tuple(map(self.element.decode, attribute.elements))

    def accepts(self, attribute: Attribute) -> bool:
        accepts = self.element.accepts
        return isinstance(attribute, ArrayAttr) and all(map(accepts, attribute.elements))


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


_SIMPLE: dict[object, Codec[Any]] = {  # Any: each holds another kind of value
    int: IntegerCodec(),
    bool: BoolCodec(),
    float: FloatCodec(),
    str: StringCodec(),
    tuple[int, ...]: SizesCodec(),
    Shape: SizesCodec(dynamic=True),
}


@cache
def codec_for(hint: object) -> Codec[Any]:  # Any: as `hint` says
    """The codec that a field's annotation implies."""
    kinds: list[Any] = [kind for kind in alternatives(hint) if kind is not NoneType]
    first = kinds[0]
    if first in _SIMPLE:
        return _SIMPLE[first]
    if get_origin(first) is tuple:
        return ArrayCodec(codec_for(get_args(first)[0]))
    if isinstance(first, type):
        if issubclass(first, Attribute):
            return AttributeCodec(*kinds)
        if issubclass(first, Type):
            return TypeCodec(*kinds)
        if issubclass(first, Enum):
            words = {m.value if isinstance(m.value, str) else m.name.lower(): m for m in first}
            return KeywordCodec({word: (m, StringAttr(word, None)) for word, m in words.items()})
    raise TypeError(f"no attribute stores a {hint}; give the field a codec with attr(codec=...)")
