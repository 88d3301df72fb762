"""How the Python value of an `Attr[...]` field is stored as an attribute, and how it is written."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, Flag, IntEnum
from functools import cache
from types import NoneType
from typing import TYPE_CHECKING, Any, get_args, get_origin

from conversion.ir.attributes import (
    FALSE,
    TRUE,
    UNIT,
    ArrayAttr,
    DenseArrayAttr,
    DictAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    wrap,
)
from conversion.ir.base import Attribute, Parametric, Type
from conversion.ir.diagnostics import VerifyError
from conversion.ir.layouts import Shape
from conversion.ir.types import F64, I1, I64, INDEX, FloatType, width_of
from conversion.support.generics import Generic, TypeVar
from conversion.support.lazy import load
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
    item: Codec[Any] | None = None  # Any: what the tuple holds
    """For a tuple, the codec of each item, by which a type writes it as a bare list."""
    stores_none = False
    """Whether None has an attribute too. Otherwise it stands for an absent one."""

    def encode(self, value: _X) -> Attribute:
        """The attribute that stores `value`."""
        raise NotImplementedError

    def decode(self, attribute: Any) -> _X:  # Any: whichever class `accepts` lets through
        """The value that `attribute` stores."""
        raise NotImplementedError

    def accepts(self, attribute: Attribute) -> bool:
        """Whether `attribute` can be decoded."""
        raise NotImplementedError

    def try_encode(self, value: Any) -> Attribute | None:  # Any: whatever was passed
        """`encode`, or None if the field cannot hold `value`."""
        try:
            attribute = self.encode(value)
            return attribute if self.accepts(attribute) else None
        except (AttributeError, LookupError, TypeError, ValueError):
            return None

    def parse(self, parser: AttributeParser) -> Attribute:
        """Reads the field where an assembly format names it."""
        return parser.attribute()

    def read(self, parser: AttributeParser) -> Attribute:
        """`parse`, with an error unless the codec `accepts` what was read."""
        start, attribute = parser.position, self.parse(parser)
        if not self.accepts(attribute):
            raise parser.error(f"expected {self.description}", start)
        return attribute

    def is_next(self, parser: AttributeParser) -> bool:
        """Whether the field comes next, where it is optional."""
        return not parser.peek(("{", ":", ")", ",", "%", "}", "]", ">")) and not parser.at_end

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        """Writes the field where an assembly format names it."""
        return printer.attribute(attribute)

    def qualified(self) -> Codec[_X]:
        """The codec for `qualified($field)`, which strips no name."""
        return self

    def in_parameter(self) -> Codec[_X]:
        """The codec for a field of a type or an attribute, where that differs from an op's."""
        return self


def declared_class(kinds: Sequence[Any]) -> Any:  # Any: classes of types, or of attributes
    """The class that a field is limited to, if that is one of a dialect; or else None."""
    others = [kind for kind in kinds if kind is not NoneType]
    is_one_class = len(others) == 1 and issubclass(others[0], Parametric)
    return others[0] if is_one_class and others[0].mnemonic else None


class AttributeCodec(Codec[_A]):
    """An attribute of the given classes, as it is. A dialect's one class may lack its name."""

    def __init__(self, *kinds: type[_A], strips: bool = True) -> None:
        self.kinds = kinds
        self.description = " or ".join(kind.__name__ for kind in kinds)
        self._declared: type[_A] | None = declared_class(kinds)
        self._strips = strips and self._declared is not None and self._declared.prints_stripped

    def encode(self, value: _A) -> Attribute:
        return value

    def decode(self, attribute: _A) -> _A:
        return attribute

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, self.kinds)

    def parse(self, parser: AttributeParser) -> Attribute:
        return parser.stripped(self._declared) if self._declared else parser.attribute()

    def is_next(self, parser: AttributeParser) -> bool:
        if self._declared:
            return parser.peek("#") or parser.is_body_next(self._declared)
        return parser.is_attribute_next() and (DictAttr in self.kinds or not parser.peek("{"))

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        is_stripped = self._strips and attribute.mnemonic == self.kinds[0].mnemonic
        return printer.stripped(attribute) if is_stripped else printer.attribute(attribute)

    def qualified(self) -> AttributeCodec[_A]:
        return AttributeCodec(*self.kinds, strips=False) if self._strips else self


class _NumberCodec(Codec[_X]):
    """A number of one type, written without the type."""

    type: Type

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, (IntegerAttr, FloatAttr)) and attribute.type is self.type

    def parse(self, parser: AttributeParser) -> Attribute:
        return parser.attribute() if parser.peek("#") else parser.number(self.type)

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.is_number_next()

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return printer.untyped(attribute)


class IntegerCodec(_NumberCodec[int]):
    """An integer or index of any one type, written without the type.

    A signless one reads as signed, and may be given as unsigned: 255 as an `i8` is -1.
    """

    def __init__(self, type_: Type = I64) -> None:
        self.type = type_
        signedness, width = getattr(type_, "signedness", ""), width_of(type_)
        self.description = (
            "an index" if type_ is INDEX else f"an integer of type {signedness}i{width}"
        )
        self._lowest = 0 if signedness == "u" else -(1 << width >> 1)
        self._end = 1 << width >> (signedness == "s")

    def encode(self, value: int) -> Attribute:
        if not self._lowest <= value < self._end:
            raise VerifyError(f"{value} is not {self.description}")
        is_plain = 0 <= 2 * value < self._end
        return IntegerAttr(value if is_plain else wrap(value, self.type), self.type)

    def decode(self, attribute: IntegerAttr) -> int:
        return attribute.value


class _SizeCodec(IntegerCodec):
    """An item of a `SizesCodec` that may be dynamic: `?`."""

    def encode(self, value: int | None) -> Attribute:
        return super().encode(DYNAMIC if value is None else value)

    def decode(self, attribute: IntegerAttr) -> Any:  # Any: None too
        return None if attribute.value == DYNAMIC else attribute.value

    def parse(self, parser: AttributeParser) -> Attribute:
        return self.encode(parser.size())

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.peek("?") or parser.is_number_next()

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return "?" if attribute is self.encode(None) else printer.untyped(attribute)


class BoolCodec(Codec[bool]):
    """`true` or `false`."""

    description = "true or false"

    def encode(self, value: bool) -> Attribute:
        return TRUE if value else FALSE

    def decode(self, attribute: Attribute) -> bool:
        return attribute is TRUE

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, IntegerAttr) and attribute.type is I1

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.next_word() in ("true", "false")

    def parse(self, parser: AttributeParser) -> Attribute:
        return parser.attribute() if parser.peek("#") else parser.number(I1)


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


class FloatCodec(_NumberCodec[float]):
    """A float of one type, written without the type."""

    type: FloatType

    def __init__(self, type_: FloatType = F64) -> None:
        self.type = type_
        self.description = f"an {type_.name}"

    def encode(self, value: float) -> Attribute:
        return FloatAttr.of(value, self.type)

    def decode(self, attribute: FloatAttr) -> float:
        return attribute.value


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
        return parser.attribute() if parser.peek("#") else self.encode(parser.string())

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

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.peek("@")


class TypeCodec(Codec[Type]):
    """A type of the given classes. A dialect's one class may lack its name."""

    def __init__(self, *kinds: type[Type], strips: bool = False) -> None:
        self.kinds = kinds
        self.description = " or ".join(kind.__name__ for kind in kinds)
        self._declared: type[Type] | None = declared_class(kinds)
        self._strips = strips and self._declared is not None and self._declared.prints_stripped

    def encode(self, value: Type) -> Attribute:
        return TypeAttr(value)

    def decode(self, attribute: TypeAttr) -> Type:
        return attribute.value

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, TypeAttr) and isinstance(attribute.value, self.kinds)

    def parse(self, parser: AttributeParser) -> Attribute:
        if parser.peek("#"):
            return parser.attribute()
        return TypeAttr(parser.stripped(self._declared) if self._declared else parser.type())

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.is_type_next() or bool(self._declared and parser.is_body_next(self._declared))

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        assert isinstance(attribute, TypeAttr)
        is_stripped = self._strips and type(attribute.value) is self._declared
        return printer.stripped(attribute.value) if is_stripped else printer.attribute(attribute)

    def qualified(self) -> Codec[Type]:
        return TypeCodec(*self.kinds) if self._strips else self

    def in_parameter(self) -> Codec[Type]:
        return TypeCodec(*self.kinds, strips=True) if self._declared else self


class SizesCodec(Codec[Shape]):
    """`array<i64: 1, 2>`, written `[1, 2]`. With `dynamic`, None stands for an operand."""

    def __init__(self, element: Type = I64, dynamic: bool = False) -> None:
        self.element = element
        self.dynamic = dynamic
        self.description = "a dense array of integers"
        self.item = _SizeCodec(element) if dynamic else IntegerCodec(element)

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
        if self.element is not I64:
            return parser.array_elements(self.element, "[", "]")
        item = parser.size if self.dynamic else parser.integer
        return self.encode(parser.delimited("[", item, "]"))

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.peek("[")

    def spell(self, printer: AttributePrinter, attribute: Attribute) -> str:
        return f"[{', '.join(['?' if n is None else str(n) for n in self.decode(attribute)])}]"


class ArrayCodec(Codec[tuple[_X, ...]]):
    """`[a, b]`, each element stored by another codec."""

    def __init__(self, element: Codec[_X]) -> None:
        self.element = self.item = element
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

    def is_next(self, parser: AttributeParser) -> bool:
        return parser.peek(("[", "#"))


_SIMPLE: dict[object, Codec[Any]] = {  # Any: each holds another kind of value
    int: IntegerCodec(),
    bool: BoolCodec(),
    float: FloatCodec(),
    str: StringCodec(),
    tuple[int, ...]: SizesCodec(),
    Shape: SizesCodec(dynamic=True),
}
_ENUMS = (
    (Flag, "conversion.ir.ods_codecs:BitEnumCodec"),
    (IntEnum, "conversion.ir.ods_codecs:EnumCodec"),
    (Enum, "conversion.ir.keyword_codecs:string_enum"),
)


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
        for base, path in _ENUMS:
            if issubclass(first, base):
                codec: Codec[Any] = load(path)(first)
                return codec
    raise TypeError(f"no attribute stores a {hint}; give the field a codec with attr(codec=...)")
