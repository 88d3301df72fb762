"""The builtin attributes, but for arrays of elements, affine maps and locations."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NoReturn

from conversion.ir.base import Attribute, Type
from conversion.ir.floats import literal_value, to_literal
from conversion.ir.types import F64, I1, I64, INDEX, FloatType, IntegerType, width_of


class UnitAttr(Attribute):
    """A flag: all that it says is that it is there."""


class IntegerAttr(Attribute):
    """An integer, an index or a boolean."""

    value: int
    type: Type = I64

    @staticmethod
    def wrapping(value: int, type_: Type) -> "IntegerAttr":
        """The attribute with the low bits of `value`: signed, unless the type is `i1` or `uiN`."""
        return IntegerAttr(wrap(value, type_), type_)


def wrap(value: int, type_: Type) -> int:
    """The low bits of `value`, read as `IntegerAttr` reads them."""
    width = width_of(type_)
    unsigned = type_ is I1 or (isinstance(type_, IntegerType) and type_.signedness == "u")
    lowest = 0 if unsigned or not width else -(1 << (width - 1))
    return (value - lowest) % (1 << width) + lowest


def fits(value: int, type_: Type) -> bool:
    """Whether the type can hold `value`. A signless one holds signed and unsigned numbers."""
    width = width_of(type_)
    signedness = type_.signedness if isinstance(type_, IntegerType) else ""
    lowest = 0 if signedness == "u" or not width else -(1 << (width - 1))
    return lowest <= value < (1 << width) + (lowest if signedness or type_ is INDEX else 0)


class FloatAttr(Attribute):
    """A float. It keeps its literal, so that every bit survives in every format."""

    literal: str
    type: FloatType = F64

    @staticmethod
    def of(value: float, type_: FloatType = F64) -> "FloatAttr":
        """The attribute nearest to `value`."""
        return FloatAttr(to_literal(value, type_), type_)

    @property
    def value(self) -> float:
        """The number."""
        return literal_value(self.literal, self.type)


class StringAttr(Attribute):
    """A string. Bytes that are not UTF-8 are held as surrogate escapes."""

    value: str
    type: Type | None = None


class TypeAttr(Attribute):
    """A type, as an attribute."""

    value: Type


class ArrayAttr(Attribute):
    """A list of attributes."""

    elements: tuple[Attribute, ...]


class DenseArrayAttr(Attribute):
    """`array<i64: 1, 2>`. Floats are held as their literals."""

    element: Type
    values: tuple[int, ...] | tuple[str, ...]


class SymbolRefAttr(Attribute):
    """`@name`, or `@name::@nested`."""

    name: str
    nested: tuple[str, ...] = ()


class DistinctAttr(Attribute):
    """An attribute that equals only itself; `identity` is any object made for it alone."""

    identity: object
    value: Attribute


class OpaqueAttr(Attribute):
    """An attribute of a dialect that declares no class for it, kept as its text after the `#`."""

    text: str
    type: Type | None = None


if TYPE_CHECKING:

    class _Entries(Mapping[str, Attribute]):
        def __getitem__(self, name: str, /) -> Attribute: ...
        def __iter__(self) -> Iterator[str]: ...
        def __len__(self) -> int: ...

else:
    _Entries = dict  # looked up all the time, so at the speed of a dict


class DictAttr(Attribute, _Entries):
    """Attributes by name, sorted."""

    def __init__(self, entries: Mapping[str, Attribute], /) -> None: ...

    def updated(self, changes: Mapping[str, Attribute | None]) -> "DictAttr":
        """A copy with `changes`; None removes an entry."""
        merged = {**self, **changes}
        return DictAttr({name: value for name, value in merged.items() if value is not None})

    if not TYPE_CHECKING:

        def __new__(cls, entries, /):
            key = tuple(sorted(entries.items()))
            try:
                reference = cls._instances.data.get(key)
            except TypeError:
                raise TypeError("a list is no attribute; wrap it with ArrayAttr") from None
            if reference and (known := reference()) is not None:
                return known
            new = dict.__new__(cls)
            dict.update(new, key)
            return new._intern(key)

        def __reduce__(self):
            return DictAttr, (dict(self),)

        def _refuse(self, *_, **__) -> NoReturn:
            raise TypeError("attributes are immutable; use rewriter.set_attributes")

        __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse
        __hash__, __eq__, __ne__ = object.__hash__, object.__eq__, object.__ne__


UNIT = UnitAttr()
TRUE, FALSE = IntegerAttr(1, I1), IntegerAttr(0, I1)
NO_ATTRIBUTES = DictAttr({})
