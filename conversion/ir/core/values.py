"""Values, and who uses them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Final, cast

from conversion.ir.base import Type
from conversion.ir.diagnostics import describe
from conversion.support.generics import Generic, TypeVar

if TYPE_CHECKING:
    from conversion.ir.core.blocks import Block
    from conversion.ir.core.ops import Op

_T = TypeVar("_T", bound=Type)
_T_co = TypeVar("_T_co", bound=Type, covariant=True, default=Type)


class Value(Generic[_T_co]):
    """An op's result or a block's argument."""

    __slots__ = ("index", "owner", "type", "users")

    def __init__(self, type_: _T_co, owner: Op | Block, index: int) -> None:
        self.type: Final = type_
        self.owner = owner
        self.index = index
        self.users: tuple[Op, ...] | dict[Op, None] = ()
        """The ops that have this value as an operand, each once. Do not change it."""

    @property
    def block(self) -> Block:
        """The block that defines the value."""
        return self.owner.block

    def drop_user(self, op: Op) -> None:
        """Takes `op` out of `users`, if it is there."""
        users = self.users
        if isinstance(users, dict):
            users.pop(op, None)
        elif users == (op,):
            self.users = ()
        elif op in users:
            index = users.index(op)
            self.users = users[:index] + users[index + 1 :]

    def __repr__(self) -> str:
        op_name = getattr(self.owner, "name", None)
        place = "argument" if op_name is None else f"{op_name} result"
        return f"<{place} {self.index}: {self.type}>"


def expect(value: Value, kind: type[_T]) -> Value[_T]:
    """`value`, known to a type checker as having a type of class `kind`. Checks that it does."""
    if not isinstance(value.type, kind):
        raise TypeError(f"expected a value of {kind.__name__}, got one of {value.type}")
    return cast("Value[_T]", value)


def types_of(values: Iterable[Value]) -> tuple[Type, ...]:
    """The type of each value."""
    return tuple([value.type for value in values])


def as_values(given: object, role: str) -> tuple[Value, ...]:
    """`given` as a tuple, once it is known to be a list of values. `role` is for the message."""
    values: tuple[object, ...] = tuple(given) if hasattr(given, "__iter__") else (given,)
    for value in values:
        if not isinstance(value, Value):
            raise TypeError(f"{role} must be a value, but is {describe_non_value(value)}")
    return cast("tuple[Value, ...]", values)


def describe_non_value(thing: object) -> str:
    """`describe`, with a hint for the commonest mistake."""
    is_op = isinstance(getattr(thing, "results", None), tuple) and hasattr(thing, "operands")
    return describe(thing) + ("; pass its result" if is_op else "")
