"""Constraints on shapes, and regions that run under them."""

from conversion import (
    I1,
    ArrayAttr,
    Attr,
    Attribute,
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
    SymbolRefAttr,
    Symbols,
    SymbolTableOp,
    Type,
    always,
    operand,
    ops_in,
)
from dialects.common.checks import check_body, check_yield
from dialects.common.directives import VALUES_FORMAT, HasResultList
from dialects.shape.types import ANY_SHAPE, ShapeType, SizeType, ValueShapeType, WitnessType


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
    """A requirement on shapes, each a `!shape.shape` or an extent tensor."""

    shapes: Operands[Type] = operand(where=ANY_SHAPE)


class CstrBroadcastableOp(ShapeConstraintOp, name="shape.cstr_broadcastable"):
    """Requires that the shapes broadcast."""

    def verify_signature(self) -> None:
        self.require(len(self.operands) >= 2, "needs at least two shapes")


class CstrEqOp(ShapeConstraintOp, name="shape.cstr_eq"):
    """Requires that the shapes are equal."""


class AssumingAllOp(_Witness, name="shape.assuming_all", format="$inputs attr-dict"):
    """All of several constraints."""

    inputs: Operands[WitnessType] = operand(where=WitnessType())

    def verify_signature(self) -> None:
        self.require(self.operands, "needs at least one witness")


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


def _verify_attribute(op: Op, name: str, value: Attribute) -> None:
    if name == "shape.lib":
        op.require(isinstance(op, SymbolTableOp), f"has '{name}', which is for symbol tables")
        symbols = Symbols().table(op)
        for entry in value.elements if isinstance(value, ArrayAttr) else [value]:
            library = symbols.get(entry.name) if isinstance(entry, SymbolRefAttr) else None
            is_library = library is not None and library.name == "shape.function_library"
            op.require(is_library, f"has {entry} in '{name}', which is no function library")


SHAPE = Dialect(
    "shape",
    ops=ops_in(globals(), "shape"),
    on_demand=["dialects.shape.arithmetic", "dialects.shape.functions"],
    types=[ShapeType, SizeType, ValueShapeType, WitnessType],
    interpret="dialects.shape.interpret",
    bufferize="shape-bufferize",
    verify_attribute=_verify_attribute,
)
