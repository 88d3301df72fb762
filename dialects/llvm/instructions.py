"""Constants, and the instructions that compute a value from their operands alone."""

from conversion import (
    I1,
    I32,
    Attr,
    Attribute,
    ConstantLike,
    Effect,
    KeywordCodec,
    Operand,
    OpState,
    Parser,
    Printer,
    Result,
    SizesCodec,
    Type,
    VectorType,
    attr,
    bool_like,
    cacheable,
    element_of,
    flag,
    numbered_keywords,
    operand,
    quote,
    result,
    same_type_as,
)
from conversion.support import Self
from dialects.arith.ops import FLOAT_PREDICATES, PREDICATES
from dialects.llvm.attributes import FASTMATH, OVERFLOW, Overflow
from dialects.llvm.base import LLVMOp
from dialects.llvm.types import (
    A_VECTOR,
    AN_INTEGER,
    COMPATIBLE,
    FLOATS,
    INTEGERS,
    POINTERS,
    member_type,
)

_OVERFLOW = "(`overflow` `` `<` $overflow^ `>`)?"
_CAST_TYPES = "attr-dict `:` type($input) `to` type($result)"
_COMPARISON = "$predicate $lhs `,` $rhs attr-dict `:` type($lhs)"


class PureOp(LLVMOp, effects=Effect.NONE):
    """An op that does not touch memory."""


class ConstantOp(
    PureOp,
    ConstantLike,
    name="llvm.mlir.constant",
    format="`(` $value `)` attr-dict `:` type($result)",
):
    """A number, the elements of a vector or an array, or the members of a struct."""

    value: Attr[Attribute]
    result: Result[Type] = result(where=COMPATIBLE)


class Placeholder(PureOp, format="attr-dict `:` type($result)"):
    """A constant of any type, which its name describes."""

    result: Result[Type] = result(where=COMPATIBLE)


class BinaryOp(PureOp, format="$lhs `,` $rhs attr-dict `:` type($result)"):
    """An instruction on two values of one type."""

    lhs: Operand[Type] = operand(where=INTEGERS)
    rhs: Operand[Type] = operand(like="lhs")
    result: Result[Type] = same_type_as("lhs")


class WrappingOp(BinaryOp, format=f"$lhs `,` $rhs {_OVERFLOW} attr-dict `:` type($result)"):
    """An instruction whose result may wrap around."""

    overflow: Attr[Overflow] = attr(default=Overflow.NONE, key="overflowFlags", codec=OVERFLOW)


class _MaybeExact(BinaryOp, format="(`exact` $exact^)? $lhs `,` $rhs attr-dict `:` type($result)"):
    exact: Attr[bool] = flag(default=False, key="isExact")


class _Division(BinaryOp):
    is_speculatable = False


class _ExactDivision(_MaybeExact):
    is_speculatable = False


class _FloatBinary(BinaryOp):
    lhs: Operand[Type] = operand(where=FLOATS)
    fastmath: Attr[str] = attr(default="none", key="fastmathFlags", codec=FASTMATH)


class CastOp(PureOp, format=f"$input {_CAST_TYPES}"):
    """A conversion to another type."""

    input: Operand[Type] = operand(where=INTEGERS)
    result: Result[Type] = result(where=INTEGERS)


class _Unsigned(CastOp, format=f"(`nneg` $non_negative^)? $input {_CAST_TYPES}"):
    non_negative: Attr[bool] = flag(default=False, key="nonNeg")


class _FromFloat(CastOp):
    input: Operand[Type] = operand(where=FLOATS)


class _BetweenFloats(_FromFloat):
    result: Result[Type] = result(where=FLOATS)


# fmt: off
class PoisonOp(Placeholder, name="llvm.mlir.poison"): "A value that must not be relied on."
class UndefOp(Placeholder, name="llvm.mlir.undef"): "A value whose bits may be anything."
class ZeroOp(Placeholder, name="llvm.mlir.zero"): "A value whose bits are all zero."
class AddOp(WrappingOp, name="llvm.add"): "Adds integers."
class SubOp(WrappingOp, name="llvm.sub"): "Subtracts integers."
class MulOp(WrappingOp, name="llvm.mul"): "Multiplies integers."
class ShlOp(WrappingOp, name="llvm.shl"): "Shifts left."
class AShrOp(_MaybeExact, name="llvm.ashr"): "Shifts right, keeping the sign."
class LShrOp(_MaybeExact, name="llvm.lshr"): "Shifts right, filling with zeros."
class SDivOp(_ExactDivision, name="llvm.sdiv"): "Signed division, rounding toward zero."
class UDivOp(_ExactDivision, name="llvm.udiv"): "Unsigned division."
class SRemOp(_Division, name="llvm.srem"): "The remainder, with the sign of `lhs`."
class URemOp(_Division, name="llvm.urem"): "The unsigned remainder."
class AndOp(BinaryOp, name="llvm.and"): "Bitwise and."
class XOrOp(BinaryOp, name="llvm.xor"): "Bitwise exclusive or."
class FAddOp(_FloatBinary, name="llvm.fadd"): "Adds floats."
class FSubOp(_FloatBinary, name="llvm.fsub"): "Subtracts floats."
class FMulOp(_FloatBinary, name="llvm.fmul"): "Multiplies floats."
class FDivOp(_FloatBinary, name="llvm.fdiv"): "Divides floats."
class FRemOp(_FloatBinary, name="llvm.frem"): "The remainder, with the sign of `lhs`."
class SExtOp(CastOp, name="llvm.sext"): "Widens an integer with its sign."
class ZExtOp(_Unsigned, name="llvm.zext"): "Widens an integer with zeros."
class FPToSIOp(_FromFloat, name="llvm.fptosi"): "A float as a signed integer."
class FPToUIOp(_FromFloat, name="llvm.fptoui"): "A float as an unsigned integer."
class FPExtOp(_BetweenFloats, name="llvm.fpext"): "Widens a float."
class FPTruncOp(_BetweenFloats, name="llvm.fptrunc"): "Rounds a float to a narrower type."
# fmt: on


class OrOp(
    BinaryOp,
    name="llvm.or",
    format="(`disjoint` $disjoint^)? $lhs `,` $rhs attr-dict `:` type($result)",
):
    """Bitwise or."""

    disjoint: Attr[bool] = flag(default=False, key="isDisjoint")


class FNegOp(PureOp, name="llvm.fneg", format="$input attr-dict `:` type($result)"):
    """Negates a float."""

    input: Operand[Type] = operand(where=FLOATS)
    result: Result[Type] = same_type_as("input")
    fastmath: Attr[str] = attr(default="none", key="fastmathFlags", codec=FASTMATH)


class TruncOp(CastOp, name="llvm.trunc", format=f"$input {_OVERFLOW} {_CAST_TYPES}"):
    """Keeps the low bits of an integer."""

    overflow: Attr[Overflow] = attr(default=Overflow.NONE, key="overflowFlags", codec=OVERFLOW)


class SIToFPOp(CastOp, name="llvm.sitofp"):
    """A signed integer as a float."""

    result: Result[Type] = result(where=FLOATS)


class UIToFPOp(_Unsigned, name="llvm.uitofp"):
    """An unsigned integer as a float."""

    result: Result[Type] = result(where=FLOATS)


class BitcastOp(CastOp, name="llvm.bitcast"):
    """The same bits as another type."""

    input: Operand[Type] = operand(where=COMPATIBLE)
    result: Result[Type] = result(where=COMPATIBLE)


class PtrToIntOp(CastOp, name="llvm.ptrtoint"):
    """An address as an integer."""

    input: Operand[Type] = operand(where=POINTERS)


class IntToPtrOp(CastOp, name="llvm.inttoptr"):
    """An integer as an address."""

    result: Result[Type] = result(where=POINTERS)


class AddrSpaceCastOp(CastOp, name="llvm.addrspacecast"):
    """The same address, as seen from another address space."""

    input: Operand[Type] = operand(where=POINTERS)
    result: Result[Type] = result(where=POINTERS)


class _QuotedKeywords(KeywordCodec[str]):
    @classmethod
    def numbered(cls, words: str) -> Self:
        numbered = numbered_keywords(words).by_word
        return cls({word: (word, number) for word, number in numbered.items()})

    def spell(self, printer: object, attribute: Attribute) -> str:
        return quote(self.words[attribute])


class ICmpOp(PureOp, name="llvm.icmp", format=_COMPARISON):
    """Compares integers or pointers."""

    predicate: Attr[str] = attr(codec=_QuotedKeywords.numbered(PREDICATES))
    lhs: Operand[Type] = operand(where=COMPATIBLE)
    rhs: Operand[Type] = operand(like="lhs")
    result: Result[Type] = same_type_as("lhs", bool_like)


class FCmpOp(PureOp, name="llvm.fcmp", format=_COMPARISON):
    """Compares floats. The predicates that never and always hold are `_false` and `_true`."""

    predicate: Attr[str] = attr(
        codec=_QuotedKeywords.numbered(f"_{FLOAT_PREDICATES}".replace("true", "_true"))
    )
    lhs: Operand[Type] = operand(where=FLOATS)
    rhs: Operand[Type] = operand(like="lhs")
    result: Result[Type] = same_type_as("lhs", bool_like)
    fastmath: Attr[str] = attr(default="none", key="fastmathFlags", codec=FASTMATH)


class SelectOp(
    PureOp,
    name="llvm.select",
    format="$condition `,` $if_true `,` $if_false attr-dict `:` type($condition) `,` type($result)",
):
    """One of two values, as a whole or lane by lane."""

    condition: Operand[Type]
    if_true: Operand[Type] = operand(where=COMPATIBLE)
    if_false: Operand[Type] = operand(like="if_true")
    result: Result[Type] = same_type_as("if_true")
    fastmath: Attr[str] = attr(default="none", key="fastmathFlags", codec=FASTMATH)

    def verify_signature(self) -> None:
        fits = self.condition.type in (I1, bool_like(self.result.type))
        self.require(fits, "expects an i1 condition, or one with a lane for each of the result")


def _parse_aggregate(parser: Parser, state: OpState, member: str) -> None:
    start, aggregate = parser.position, parser.type()
    found = member_type(aggregate, state.attribute("position"))
    if found is None:
        raise parser.error("this type has nothing at that position", start)
    state.types |= {"aggregate": [aggregate], member: [found]}


class ExtractValueOp(
    PureOp,
    name="llvm.extractvalue",
    format="$aggregate `` $position attr-dict `:` custom<types>($aggregate, $result)",
):
    """A member of nested structs and arrays."""

    aggregate: Operand[Type]
    position: Attr[tuple[int, ...]]
    result: Result[Type]

    def verify_signature(self) -> None:
        found = member_type(self.aggregate.type, self.position)
        self.require(found is self.result.type, "must return the type at its position")

    @classmethod
    def parse_types(cls, parser: Parser, state: OpState) -> None:
        _parse_aggregate(parser, state, "result")

    @cacheable
    def print_types(self, printer: Printer) -> str:
        return f" {printer.type(self.aggregate.type)}"


class InsertValueOp(
    PureOp,
    name="llvm.insertvalue",
    format="$value `,` $aggregate `` $position attr-dict `:` custom<types>($aggregate, $value)",
):
    """A struct or an array with one member replaced."""

    aggregate: Operand[Type]
    value: Operand[Type]
    position: Attr[tuple[int, ...]]
    result: Result[Type] = same_type_as("aggregate")

    def verify_signature(self) -> None:
        found = member_type(self.aggregate.type, self.position)
        self.require(found is self.value.type, "must insert the type at its position")

    @classmethod
    def parse_types(cls, parser: Parser, state: OpState) -> None:
        _parse_aggregate(parser, state, "value")

    @cacheable
    def print_types(self, printer: Printer) -> str:
        return f" {printer.type(self.aggregate.type)}"


_LANE = "$vector `[` $lane `:` type($lane) `]` attr-dict `:` type($vector)"


class ExtractElementOp(PureOp, name="llvm.extractelement", format=_LANE):
    """One lane of a vector."""

    vector: Operand[Type] = operand(where=A_VECTOR)
    lane: Operand[Type] = operand(where=AN_INTEGER)
    result: Result[Type] = same_type_as("vector", element_of)


class InsertElementOp(PureOp, name="llvm.insertelement", format=f"$value `,` {_LANE}"):
    """A vector with one lane replaced."""

    vector: Operand[Type] = operand(where=A_VECTOR)
    value: Operand[Type] = operand(like="vector", derive=element_of)
    lane: Operand[Type] = operand(where=AN_INTEGER)
    result: Result[Type] = same_type_as("vector")


class ShuffleVectorOp(
    PureOp,
    name="llvm.shufflevector",
    format="$v1 `,` $v2 $mask attr-dict `:` custom<types>($v1, $result)",
):
    """Picks lanes from two vectors, numbered through both. A lane numbered -1 is poison."""

    v1: Operand[Type] = operand(where=A_VECTOR)
    v2: Operand[Type] = operand(like="v1")
    mask: Attr[tuple[int, ...]] = attr(codec=SizesCodec(I32))
    result: Result[Type]

    def verify_signature(self) -> None:
        shuffled = self.v1.type.replace(shape=(len(self.mask),))
        self.require(self.mask and self.result.type is shuffled, "returns the lanes of its mask")

    @classmethod
    def parse_types(cls, parser: Parser, state: OpState) -> None:
        source = parser.type_of(VectorType)
        shuffled = source.replace(shape=(len(state.attribute("mask")),))
        state.types |= {"v1": [source], "result": [shuffled]}

    @cacheable
    def print_types(self, printer: Printer) -> str:
        return f" {printer.type(self.v1.type)}"
