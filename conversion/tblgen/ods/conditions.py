"""Conditions on types and attributes, built from tests.

A test is a class, a value to be equal to, a `Constraint`, or a function that returns a `bool`. A
test of a part holds where that part cannot be seen, as with the shape of a dialect's own type.
"""

from collections.abc import Callable, Sequence
from typing import Any

from conversion.ir.attributes import (
    ArrayAttr,
    DenseArrayAttr,
    IntegerAttr,
    OpaqueAttr,
    SymbolRefAttr,
    TypeAttr,
)
from conversion.ir.base import Attribute, Parametric, Type
from conversion.ir.fields import Constraint
from conversion.ir.types import (
    BufferLike,
    ComplexType,
    Container,
    IntegerType,
    MemRefType,
    OpaqueType,
    ShapedType,
    TupleType,
    VectorType,
)
from conversion.text.fragments import parse_type

Condition = Callable[[Any], bool]  # Any: a type, an attribute, or a part of one
Test = type | Parametric | int | tuple[int, ...] | Constraint | Condition

UNKNOWN = object()
"""A part that cannot be seen."""


def holds(test: Test, item: Any) -> bool:  # Any: as in `Condition`
    """Whether `item` passes `test`."""
    if isinstance(test, type):
        return isinstance(item, test)
    if isinstance(test, Constraint):
        return test.holds(item)
    return test(item) if callable(test) else bool(item == test)


def all_of(*tests: Test) -> Condition:
    """Every test holds. Each may count on those before it."""
    return lambda item: all(holds(test, item) for test in tests)


def any_of(*tests: Test) -> Condition:
    """One of the tests holds."""
    return lambda item: any(holds(test, item) for test in tests)


def none_of(*tests: Test) -> Condition:
    """No test holds."""
    return lambda item: not any(holds(test, item) for test in tests)


def constraint(
    description: str, *tests: Test, name: str = "", built: Type | str = ""
) -> Constraint:
    """That all the tests hold. `description` follows "must be".

    `built` is the type where a format leaves it out. That of another dialect is given as text, and
    `name` is then what the types are called.
    """

    def build() -> Type:
        return built if isinstance(built, Type) else parse_type(built, allow_unregistered=True)

    return Constraint(description, all_of(*tests), build if built else None, name)


class Variable:
    """IRDL's constraint variable: once an item has passed the tests, no other does."""

    def __init__(self, *tests: Test) -> None:
        self._holds = all_of(*tests)
        self._value: object = UNKNOWN

    def __call__(self, item: object) -> bool:
        if self._value is UNKNOWN and self._holds(item):
            self._value = item
        return item is self._value


# What something is


def name_of(item: object) -> str:
    """The name of a dialect's type or attribute, declared or not; "" for a builtin one."""
    if not isinstance(item, OpaqueType | OpaqueAttr):
        return getattr(item, "mnemonic", "")
    name, _, body = item.text.partition("<")
    return name if "." in name else f"{name}.{_first_word(body)}"


def _first_word(text: str) -> str:
    end = next((at for at, c in enumerate(text) if not c.isalnum() and c not in "_.$"), len(text))
    return text[:end]


def named(name: str) -> Condition:
    """It is a type or an attribute of another dialect, with a name such as `!llvm.ptr`."""
    root = Type if name[0] == "!" else Attribute
    return lambda item: isinstance(item, root) and name_of(item) == name[1:]


def spelled(text: str) -> Condition:
    """It is written as `text`, but for spaces."""
    return lambda item: str(item).replace(" ", "") == text.replace(" ", "")


def integer(*, width: int | None = None, signedness: str | None = None) -> Condition:
    """It is an integer type of that width, and of that signedness: "", "s" or "u"."""
    return lambda type_: (
        isinstance(type_, IntegerType)
        and width in (None, type_.width)
        and signedness in (None, type_.signedness)
    )


def is_dialect_type(type_: Type) -> bool:
    """It is no builtin type, and so may implement any interface."""
    return bool(name_of(type_))


def is_shaped(type_: Type) -> bool:
    """It is a vector, a tensor or a memref, or a dialect's type, which may be shaped too."""
    return isinstance(type_, Container) or is_dialect_type(type_)


def has_value_semantics(type_: Type) -> bool:
    """It is a shaped type, but no memref."""
    return is_shaped(type_) and not isinstance(type_, BufferLike)


def is_scalable(type_: Type) -> bool:
    """It is a vector with a scalable dimension."""
    return isinstance(type_, VectorType) and bool(type_.scalable)


def is_fixed_vector(type_: Type) -> bool:
    """It is a vector without one."""
    return isinstance(type_, VectorType) and not type_.scalable


def is_ranked(type_: Type) -> bool:
    """It is no unranked tensor or memref."""
    return isinstance(type_, ShapedType) or not isinstance(type_, Container)


def is_static(type_: Type) -> bool:
    """It has no dynamic size."""
    return type_.count is not None if isinstance(type_, ShapedType) else is_ranked(type_)


def is_strided(type_: Type) -> bool:
    """It is a memref whose layout has strides."""
    return isinstance(type_, MemRefType) and type_.strided is not None


def is_typed(attribute: Attribute) -> bool:
    """It is an attribute with a type."""
    return hasattr(attribute, "type")


def is_flat_symbol(attribute: Attribute) -> bool:
    """It is `@name`, without nested names."""
    return isinstance(attribute, SymbolRefAttr) and not attribute.nested


# Numbers


def at_least(least: int) -> Condition:
    """It is a number, and no smaller."""
    return lambda number: number is not None and number >= least


def at_most(most: int) -> Condition:
    """It is a number, and no greater."""
    return lambda number: number is not None and number <= most


def is_power_of_two(number: int) -> bool:
    """It is 1, 2, 4..."""
    return number > 0 and number.bit_count() == 1


# Parts. Each function takes tests, of which one must hold for the part.


def element_type_of(type_: Type) -> object:
    """The element type of a builtin container; any other builtin type is its own."""
    if isinstance(type_, Container):
        return type_.element
    return UNKNOWN if is_dialect_type(type_) else type_


def shape_of(type_: Type) -> object:
    """The sizes of a type of known rank."""
    return type_.shape if isinstance(type_, ShapedType) else UNKNOWN


def rank_of(type_: Type) -> object:
    """The number of those sizes."""
    return type_.rank if isinstance(type_, ShapedType) else UNKNOWN


def count_of(type_: Type) -> object:
    """The product of those sizes, or None."""
    return type_.count if isinstance(type_, ShapedType) else UNKNOWN


def unwrapped(item: object) -> object:
    """The type in a `TypeAttr`; anything else as it is."""
    return item.value if isinstance(item, TypeAttr) else item


def _items_of(item: object) -> Sequence[object]:
    if isinstance(item, DenseArrayAttr):
        return item.values
    if isinstance(item, ArrayAttr | TupleType):
        return item.elements
    return item.shape if isinstance(item, ShapedType) else ()


def _part(get: Callable[[Any], object]) -> Callable[..., Condition]:  # Any: as in `Condition`
    def test_part(*tests: Test) -> Condition:
        passes = any_of(*tests)
        return lambda item: (part := get(item)) is UNKNOWN or passes(part)

    return test_part


elements = _part(lambda t: t.element if isinstance(t, ComplexType) else element_type_of(t))
shape = _part(shape_of)
rank = _part(rank_of)
count = _part(count_of)
length = _part(lambda array: len(_items_of(array)))
value = _part(lambda item: item.value if isinstance(item, IntegerAttr | TypeAttr) else UNKNOWN)
typed = _part(lambda attribute: getattr(attribute, "type", None) or UNKNOWN)


def each(*tests: Test) -> Condition:
    """One of the tests holds for each item of an array or a tuple, or for each size of a shape."""
    passes = any_of(*tests)
    return lambda item: all(map(passes, _items_of(item)))


def parameter(field: str, *tests: Test) -> Condition:
    """One of the tests holds for a field of a dialect's type or attribute."""
    return _part(lambda item: unwrapped(getattr(item, field, UNKNOWN)))(*tests)
