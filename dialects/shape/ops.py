"""Shapes as values, and regions that run under assumptions about them."""

from conversion import (
    I1,
    Attr,
    ChoiceLike,
    Dialect,
    Effect,
    IntegerType,
    Op,
    Operand,
    Operands,
    OwnedRegion,
    Result,
    Results,
    ReturnLike,
    SingleBlock,
    Type,
    always,
    operand,
    ops_in,
)
from dialects.common.checks import check_body, check_yield
from dialects.common.directives import VALUES_FORMAT, HasResultList


class WitnessType(Type, name="shape.witness"):
    """Proof that a constraint was checked."""


class _Witness(Op, effects=Effect.NONE):
    result: Result[WitnessType] = always(WitnessType())


class ConstWitnessOp(_Witness, name="shape.const_witness", format="$passing attr-dict"):
    """A constraint that is known to hold, or to fail."""

    passing: Attr[bool]


class CstrRequireOp(
    _Witness,
    name="shape.cstr_require",
    effects=Effect.WRITE,
    format="$condition `,` $msg attr-dict",
):
    """Requires a condition."""

    condition: Operand[IntegerType] = operand(where=I1)
    msg: Attr[str]


class ShapeConstraintOp(
    _Witness, effects=Effect.WRITE, format="$shapes attr-dict `:` type($shapes)"
):
    """A requirement on shapes, each a tensor of sizes."""

    shapes: Operands[Type]


# fmt: off
class CstrBroadcastableOp(ShapeConstraintOp, name="shape.cstr_broadcastable"): "They broadcast."
class CstrEqOp(ShapeConstraintOp, name="shape.cstr_eq"): "They are equal."
# fmt: on


class AssumingAllOp(_Witness, name="shape.assuming_all", format="$inputs attr-dict"):
    """All of several constraints."""

    inputs: Operands[WitnessType] = operand(where=WitnessType())

    def verify_signature(self) -> None:
        self.require(self.operands, "needs at least one witness")


class ShapeOfOp(
    Op,
    name="shape.shape_of",
    effects=Effect.NONE,
    format="$source attr-dict `:` type($source) `->` type($result)",
):
    """The sizes of a tensor or buffer."""

    source: Operand[Type]
    result: Result[Type]


class AssumingYieldOp(
    ReturnLike, name="shape.assuming_yield", effects=Effect.NONE, format=VALUES_FORMAT
):
    """Ends an `assuming` region with its results."""

    values: Operands[Type]

    def verify(self) -> None:
        check_yield(self, AssumingOp.name)


class AssumingOp(
    ChoiceLike,
    SingleBlock,
    HasResultList,
    name="shape.assuming",
    effects=Effect.NONE,
    format="$witness custom<results>($outputs) $body attr-dict",
):
    """Runs its region, which may rely on a constraint."""

    terminator = AssumingYieldOp
    implicit_terminator = True

    witness: Operand[WitnessType] = operand(where=WitnessType())
    outputs: Results[Type]
    body: OwnedRegion

    def verify(self) -> None:
        check_body(self, self.body, ())


SHAPE = Dialect(
    "shape",
    ops=ops_in(globals(), "shape"),
    types=[WitnessType],
    interpret="dialects.shape.interpret",
)
