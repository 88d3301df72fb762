"""Conditions on types that many dialects share."""

from collections.abc import Callable

from conversion.ir.base import Type
from conversion.ir.fields import Constraint
from conversion.ir.types import (
    I1,
    INDEX,
    BufferLike,
    FloatType,
    IntegerType,
    ShapedType,
    element_of,
)


def is_signless(type_: Type) -> bool:
    """Whether the type is `i1`, `i32` or the like."""
    return isinstance(type_, IntegerType) and not type_.signedness


def is_integral(type_: Type) -> bool:
    """Whether the type is a signless integer or `index`."""
    return type_ is INDEX or is_signless(type_)


def _like(what: str, holds: Callable[[Type], bool]) -> Constraint:
    return Constraint(
        f"{what}, or a vector or tensor of them",
        lambda type_: not isinstance(type_, BufferLike) and holds(element_of(type_)),
    )


FLOAT_LIKE = _like("a float", lambda type_: isinstance(type_, FloatType))
INTEGER_LIKE = _like("a signless integer or index", is_integral)
FIXED_WIDTH_LIKE = _like("a signless integer", is_signless)
BOOL_LIKE = _like("an i1", lambda type_: type_ is I1)
INTEGRAL = Constraint("a signless integer or index", is_integral)


def of_rank(rank: int) -> Constraint:
    """That a shaped type has so many dimensions."""
    return Constraint(f"of rank {rank}", lambda t: isinstance(t, ShapedType) and t.rank == rank)


STATIC = Constraint("of static shape", lambda t: isinstance(t, ShapedType) and t.count is not None)


def bit_width(type_: Type) -> int | None:
    """The width of an integer or a float, or of such elements."""
    element = element_of(type_)
    return element.width if isinstance(element, IntegerType | FloatType) else None
