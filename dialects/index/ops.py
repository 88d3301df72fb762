"""Arithmetic on `index` values, whatever their width."""

import conversion
from conversion import (
    I1,
    Attr,
    ConstantLike,
    Dialect,
    Effect,
    IndexType,
    IntegerCodec,
    IntegerType,
    KeywordCodec,
    Op,
    OpaqueAttr,
    Operand,
    Result,
    always,
    attr,
    ops_in,
)
from dialects.arith.ops import PREDICATES

_PREDICATE = KeywordCodec(
    {word: (word, OpaqueAttr(f"index<cmp_predicate {word}>")) for word in PREDICATES.split()}
)


class ConstantOp(
    ConstantLike, name="index.constant", effects=Effect.NONE, format="attr-dict $value"
):
    """An index."""

    value: Attr[int] = attr(codec=IntegerCodec(conversion.INDEX))
    result: Result[IndexType] = always(conversion.INDEX)

    @property
    def name_hint(self) -> str:
        return f"idx{self.value}"


class BoolConstantOp(
    ConstantLike, name="index.bool.constant", effects=Effect.NONE, format="attr-dict $value"
):
    """True or false."""

    value: Attr[bool]
    result: Result[IntegerType] = always(I1)

    @property
    def name_hint(self) -> str:
        return "true" if self.value else "false"


class SizeOfOp(Op, name="index.sizeof", effects=Effect.NONE, format="attr-dict"):
    """The width of `index`, in bits."""

    result: Result[IndexType] = always(conversion.INDEX)


class BinaryOp(Op, effects=Effect.NONE, format="$lhs `,` $rhs attr-dict"):
    """A function of two indices."""

    lhs: Operand[IndexType]
    rhs: Operand[IndexType]
    result: Result[IndexType] = always(conversion.INDEX)


class _Division(BinaryOp):
    is_speculatable = False


class CastOp(
    Op, effects=Effect.NONE, format="$input attr-dict `:` type($input) `to` type($result)"
):
    """A conversion between `index` and an integer type."""

    input: Operand[IndexType | IntegerType]
    result: Result[IndexType | IntegerType]

    def verify_signature(self) -> None:
        is_one_index = (self.input.type is conversion.INDEX) != (
            self.result.type is conversion.INDEX
        )
        self.require(is_one_index, "casts between index and an integer type")


# fmt: off
class AddOp(BinaryOp, name="index.add"): "Adds."
class SubOp(BinaryOp, name="index.sub"): "Subtracts."
class MulOp(BinaryOp, name="index.mul"): "Multiplies."
class DivSOp(_Division, name="index.divs"): "Signed division, rounding toward zero."
class DivUOp(_Division, name="index.divu"): "Unsigned division."
class CeilDivSOp(_Division, name="index.ceildivs"): "Signed division, rounding up."
class CeilDivUOp(_Division, name="index.ceildivu"): "Unsigned division, rounding up."
class FloorDivSOp(_Division, name="index.floordivs"): "Signed division, rounding down."
class RemSOp(_Division, name="index.rems"): "The remainder, with the sign of `lhs`."
class RemUOp(_Division, name="index.remu"): "The unsigned remainder."
class MaxSOp(BinaryOp, name="index.maxs"): "The signed maximum."
class MaxUOp(BinaryOp, name="index.maxu"): "The unsigned maximum."
class MinSOp(BinaryOp, name="index.mins"): "The signed minimum."
class MinUOp(BinaryOp, name="index.minu"): "The unsigned minimum."
class ShlOp(BinaryOp, name="index.shl"): "Shifts left."
class ShrSOp(BinaryOp, name="index.shrs"): "Shifts right, keeping the sign."
class ShrUOp(BinaryOp, name="index.shru"): "Shifts right, filling with zeros."
class AndOp(BinaryOp, name="index.and"): "Bitwise and."
class OrOp(BinaryOp, name="index.or"): "Bitwise or."
class XOrOp(BinaryOp, name="index.xor"): "Bitwise exclusive or."
class CastSOp(CastOp, name="index.casts"): "To or from `index`, keeping the sign."
class CastUOp(CastOp, name="index.castu"): "To or from `index`, unsigned."
# fmt: on


class CmpOp(
    Op,
    name="index.cmp",
    effects=Effect.NONE,
    format="$predicate `(` $lhs `,` $rhs `)` attr-dict",
):
    """Compares indices."""

    predicate: Attr[str] = attr(key="pred", codec=_PREDICATE)
    lhs: Operand[IndexType]
    rhs: Operand[IndexType]
    result: Result[IntegerType] = always(I1)


INDEX = Dialect("index", ops=ops_in(globals(), "index"), interpret="dialects.index.interpret")
