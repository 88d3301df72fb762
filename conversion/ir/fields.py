"""What an op's author writes: the kinds of field, and the specifiers that refine them.

To a type checker each kind is a descriptor: `__get__` gives what the op's attribute is, and
`__set__` what its constructor takes.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from conversion.ir.base import Type
from conversion.ir.codecs import Codec, UnitCodec
from conversion.ir.effects import Effect
from conversion.support.generics import Generic, TypeVar
from conversion.support.records import REQUIRED, Record

if TYPE_CHECKING:
    from conversion.ir.core import Block, Op, Region, Value  # noqa: F401  # the bases below quote them

_X = TypeVar("_X")
_In = TypeVar("_In")
_T = TypeVar("_T", bound=Type, default=Type)


class Constraint(Record):
    """A condition on a type, beyond its class. `description` follows "must be"."""

    description: str
    holds: Callable[[Type], bool]
    build: Callable[[], Type] | None = None
    """Makes the only type that holds, which a format then need not spell: ODS's `BuildableType`."""
    type_name: str = ""
    """The name of every type that holds, as in `llvm.ptr`. They are then read without it too."""


class Field(Generic[_X, _In]):
    """A field that reads as `_X` and is built from an `_In`."""

    role: ClassVar[str]
    arity: ClassVar[str] = "one"
    is_grouped: ClassVar[bool] = False

    if TYPE_CHECKING:

        def __get__(self, op: Op, owner: object = ...) -> _X: ...
        def __set__(self, op: Op, value: _In) -> None: ...


class Operand(Field["Value[_T]", "Value[_T]"]):
    """One operand."""

    role = "operand"


class OptionalOperand(Field["Value[_T] | None", "Value[_T] | None"]):
    """An operand that may be left out."""

    role, arity = "operand", "optional"


class Operands(Field["Sequence[Value[_T]]", "Sequence[Value[_T]]"]):
    """Any number of operands."""

    role, arity = "operand", "many"


class OperandGroups(Field["Sequence[Sequence[Value[_T]]]", "Sequence[Sequence[Value[_T]]]"]):
    """Any number of groups of any number of operands: ODS's `VariadicOfVariadic`."""

    role, arity, is_grouped = "operand", "many", True


class Result(Field["Value[_T]", _T]):
    """One result. The constructor takes its type."""

    role = "result"


class OptionalResult(Field["Value[_T] | None", "_T | None"]):
    """A result that may be left out."""

    role, arity = "result", "optional"


class Results(Field["Sequence[Value[_T]]", Sequence[_T]]):
    """Any number of results."""

    role, arity = "result", "many"


class Attr(Field[_X, _X]):
    """An attribute, as a Python value: an int, float, str, bool, enum, tuple, type or attribute."""

    role = "attribute"


class OwnedRegion(Field["Region", "Region"]):
    """One region."""

    role = "region"


class OwnedRegions(Field["Sequence[Region]", "Sequence[Region]"]):
    """Any number of regions."""

    role, arity = "region", "many"


class Successor(Field["Block", "Block"]):
    """A block that the op may branch to."""

    role = "successor"


class Successors(Field["Sequence[Block]", "Sequence[Block]"]):
    """Any number of blocks that the op may branch to."""

    role, arity = "successor", "many"


Derive = Callable[[Any], Type]  # Any: the class of type that the other field declares


class Specifier:
    """What a call to one of the functions below says about a field."""

    def __init__(
        self,
        *,
        default: object = REQUIRED,
        init: bool = True,
        kw_only: bool = False,
        effects: Effect | None = None,
        where: Constraint | Type | None = None,
        like: str = "",
        derive: Derive | None = None,
        key: str = "",
        codec: Codec[Any] | None = None,  # Any: the field's annotation says what it holds
        if_absent: object = None,
    ) -> None:
        self.default, self.init, self.kw_only, self.effects = default, init, kw_only, effects
        self.where, self.like, self.derive, self.key, self.codec = where, like, derive, key, codec
        self.if_absent = if_absent


# The specifiers return Any, as those of `dataclasses` do: they stand in for any kind of field.


def operand(
    *,
    effects: Effect | None = None,
    where: Constraint | Type | None = None,
    like: str = "",
    derive: Derive | None = None,
    default: object = REQUIRED,
    kw_only: bool = False,
    key: str = "",
) -> Any:
    """Refines an operand.

    `effects` is what the op does to it if it is a buffer. `where` is its type or a constraint on
    it. With `like`, its type is that of another field, passed through `derive` if that is given.
    For `OperandGroups`, `key` names the attribute with the groups' sizes; it is `NAME_segments`.
    """
    return Specifier(
        effects=effects,
        where=where,
        like=like,
        derive=derive,
        default=default,
        kw_only=kw_only,
        key=key,
    )


def result(
    *,
    where: Constraint | Type | None = None,
    like: str = "",
    derive: Derive | None = None,
    default: object = REQUIRED,
    kw_only: bool = False,
) -> Any:
    """Refines a result whose type the constructor takes; the arguments are `operand`'s."""
    return Specifier(where=where, like=like, derive=derive, default=default, kw_only=kw_only)


def same_type_as(field: str, derive: Derive | None = None, *, init: Literal[False] = False) -> Any:
    """A result with the type of another field, passed through `derive` if that is given."""
    return Specifier(like=field, derive=derive, init=init)


def always(type_: Type, *, init: Literal[False] = False) -> Any:
    """A result that always has one type."""
    return Specifier(where=type_, init=init)


def attr(
    *,
    default: object = REQUIRED,
    key: str = "",
    codec: Codec[Any] | None = None,
    kw_only: bool = False,
    optional: bool = False,
) -> Any:
    """Refines an attribute. `key` is its name in the text, where that is not the field's.

    An op stores its `default` too, unless it is `optional`: ODS's `DefaultValuedOptionalAttr`.
    """
    if optional:
        if default is REQUIRED:
            raise TypeError("an optional attribute needs a default")
        return Specifier(default=None, key=key, codec=codec, kw_only=kw_only, if_absent=default)
    return Specifier(default=default, key=key, codec=codec, kw_only=kw_only)


def flag(*, default: Literal[False], key: str = "", kw_only: bool = False) -> Any:
    """An `Attr[bool]` that is stored as a unit attribute: true where it is present."""
    return Specifier(default=default, key=key, codec=UnitCodec(), kw_only=kw_only)
