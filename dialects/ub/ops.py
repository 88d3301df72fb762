"""Undefined behaviour, deferred and immediate."""

from conversion import (
    Attr,
    Attribute,
    Dialect,
    Effect,
    Op,
    OpaqueAttr,
    Result,
    Terminator,
    Type,
    attr,
    ops_in,
)
from dialects.common.checks import is_of_a_dialect


class PoisonOp(
    Op,
    name="ub.poison",
    effects=Effect.NONE,
    format="attr-dict (`<` $value^ `>`)? `:` type($result)",
):
    """A value that must not be relied on."""

    result: Result[Type]
    value: Attr[Attribute] = attr(default=OpaqueAttr("ub.poison"))

    def verify_signature(self) -> None:
        self.require(is_of_a_dialect(self.value), "expects a poison attribute, such as #ub.poison")


class UnreachableOp(Terminator, name="ub.unreachable", effects=Effect.NONE, format="attr-dict"):
    """Ends a block that never runs."""


UB = Dialect("ub", ops=ops_in(globals(), "ub"), interpret="dialects.ub.interpret")
