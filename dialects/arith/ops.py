"""Integer and float arithmetic, on scalars, vectors and tensors."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from conversion import (
    BOOL_LIKE,
    FIXED_WIDTH_LIKE,
    FLOAT_LIKE,
    I1,
    I32,
    INDEX,
    INTEGER_LIKE,
    Attr,
    Attribute,
    ConstantLike,
    Constraint,
    DenseElementsAttr,
    Dialect,
    DialectFlagsCodec,
    Effect,
    ElementsAttr,
    Elementwise,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Op,
    Operand,
    OpState,
    Parser,
    Printer,
    Result,
    SelectLike,
    ShapedType,
    Type,
    UnrankedMemRefType,
    UnrankedTensorType,
    Value,
    VectorType,
    attr,
    bit_width,
    bool_like,
    cacheable,
    constant_int,
    element_of,
    flag,
    is_signless,
    number_attribute,
    numbered_keywords,
    operand,
    ops_in,
    result,
    same_type_as,
    with_element,
)
from conversion.support import deferred
from dialects.common.checks import check_elementwise, check_same_shape, check_type
from dialects.common.later_rules import LaterRule

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

FASTMATH = DialectFlagsCodec("arith.fastmath", "none reassoc nnan ninf nsz arcp contract afn fast")
FASTMATH_FORMAT = "(`fastmath` `` $fastmath^)?"
_OVERFLOW = DialectFlagsCodec("arith.overflow", "none nsw nuw")
_OVERFLOW_FORMAT = "(`overflow` `` $overflow^)?"
_ROUNDING = numbered_keywords("to_nearest_even downward upward toward_zero to_nearest_away", I32)
_CAST_TYPES = "attr-dict `:` type($input) `to` type($result)"
_SCALED = f"{FASTMATH_FORMAT} attr-dict `:` type($input) `,` type($scale) `to` type($result)"
_HAS_BITS = Constraint(
    "a float or a signless integer, or a container of them",
    lambda type_: is_signless(element_of(type_)) or isinstance(element_of(type_), FloatType),
)
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge"
FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"


def _check_widths(op: Op, change: str) -> None:
    before, after = (bit_width(value.type) or 0 for value in (op.operands[0], op.results[0]))
    actual = "wider" if after > before else "narrower" if after < before else "equally wide"
    if change and change != actual:
        raise op.error(f"expects elements in its result that are {change}, but they are {actual}")


class ConstantOp(
    ConstantLike, name="arith.constant", effects=Effect.NONE, format="attr-dict $value"
):
    """A number, or a vector or tensor of them."""

    value: Attr[IntegerAttr | FloatAttr | ElementsAttr]
    result: Result[Type] = same_type_as("value")

    @staticmethod
    def of(value: float, type_: Type = INDEX) -> "ConstantOp":
        """An integer or float constant; by default, an index. A tensor or vector is a splat."""
        if isinstance(type_, ShapedType):
            return ConstantOp(DenseElementsAttr.of(type_, [value]))
        return ConstantOp(number_attribute(value, type_))

    @staticmethod
    def from_array(array: "ArrayLike", type_: ShapedType | None = None) -> "ConstantOp":
        """A constant with the elements of a NumPy array. Unsigned integers become signless."""
        dense = DenseElementsAttr.from_array(array, type_)
        if type_ is None and isinstance(element := dense.type.element, IntegerType):
            signless = dense.type.replace(element=IntegerType(element.width))
            dense = DenseElementsAttr.from_array(array, signless) if element.signedness else dense
        return ConstantOp(dense)

    @property
    def name_hint(self) -> str:
        value = self.attributes.get("value")
        if not isinstance(value, IntegerAttr):
            return "cst"
        if value.type is I1:
            return "true" if value.value else "false"
        suffix = "" if value.type is INDEX else f"_i{getattr(value.type, 'width', '')}"
        return f"c{value.value}{suffix}"

    def verify_signature(self) -> None:
        type_ = self.result.type
        self.require(is_signless(type_) or not isinstance(type_, IntegerType), "must be signless")
        SCALABLE_SPLAT.check(self)


def _lists_scalable_lanes(op: ConstantOp) -> bool:
    type_, value = op.result.type, op.value
    if not isinstance(type_, VectorType) or not type_.scalable:
        return False
    return not isinstance(value, DenseElementsAttr) or len(set(value.stored_values())) > 1


SCALABLE_SPLAT = LaterRule(19, "must be a splat to fill a scalable vector", _lists_scalable_lanes)


class FloatUnaryOp(
    Elementwise,
    effects=Effect.NONE,
    format=f"$operand {FASTMATH_FORMAT} attr-dict `:` type($result)",
):
    """A function of one float."""

    operand: Operand[Type] = operand(where=FLOAT_LIKE)
    result: Result[Type] = same_type_as("operand")
    fastmath: Attr[str] = attr(default="none", codec=FASTMATH)


class FloatBinaryOp(
    Elementwise,
    effects=Effect.NONE,
    format=f"$lhs `,` $rhs {FASTMATH_FORMAT} attr-dict `:` type($result)",
):
    """A function of two floats."""

    lhs: Operand[Type] = operand(where=FLOAT_LIKE)
    rhs: Operand[Type] = operand(like="lhs")
    result: Result[Type] = same_type_as("lhs")
    fastmath: Attr[str] = attr(default="none", codec=FASTMATH)


class IntegerBinaryOp(
    Elementwise, effects=Effect.NONE, format="$lhs `,` $rhs attr-dict `:` type($result)"
):
    """A function of two integers."""

    lhs: Operand[Type] = operand(where=INTEGER_LIKE)
    rhs: Operand[Type] = operand(like="lhs")
    result: Result[Type] = same_type_as("lhs")


class _Wrapping(
    IntegerBinaryOp, format=f"$lhs `,` $rhs {_OVERFLOW_FORMAT} attr-dict `:` type($result)"
):
    overflow: Attr[str] = attr(default="none", key="overflowFlags", codec=_OVERFLOW)


class _MaybeExact(
    IntegerBinaryOp, format="$lhs `,` $rhs (`exact` $exact^)? attr-dict `:` type($result)"
):
    exact: Attr[bool] = flag(default=False, key="isExact")


class _Division(Op):
    is_signed: ClassVar[bool] = False

    @property
    def is_speculatable(self) -> bool:
        """Dividing by 0 traps, and so does dividing the lowest signed number by -1."""
        divisor = constant_int(self.operands[1])
        return divisor not in (None, 0) and not (self.is_signed and divisor == -1)


class _SignedDivision(_Division):
    is_signed = True


class _Quotient(IntegerBinaryOp, _Division):
    pass


class _SignedQuotient(IntegerBinaryOp, _SignedDivision):
    pass


class _WideProduct(
    Elementwise, effects=Effect.NONE, format="$lhs `,` $rhs attr-dict `:` type($lhs)"
):
    lhs: Operand[Type] = operand(where=INTEGER_LIKE)
    rhs: Operand[Type] = operand(like="lhs")
    low: Result[Type] = same_type_as("lhs")
    high: Result[Type] = same_type_as("lhs")


class CastOp(Elementwise, effects=Effect.NONE, format=f"$input {_CAST_TYPES}"):
    """A conversion to another element type."""

    width_change: ClassVar[str] = ""
    """Whether the result's elements must be "wider", "narrower" or "equally wide"."""

    input: Operand[Type]
    result: Result[Type]

    def verify_signature(self) -> None:
        check_elementwise(self)
        _check_widths(self, self.width_change)
        is_unranked = isinstance(self.input.type, UnrankedMemRefType)
        self.require(not is_unranked, "cannot cast an unranked buffer")
        RANKED_CAST.check(self)


RANKED_CAST = LaterRule[CastOp](
    19, "cannot cast an unranked tensor", lambda op: isinstance(op.input.type, UnrankedTensorType)
)


class _Widening(CastOp):
    width_change = "wider"

    input: Operand[Type] = operand(where=FIXED_WIDTH_LIKE)
    result: Result[Type] = result(where=FIXED_WIDTH_LIKE)


class _ToFloat(CastOp):
    input: Operand[Type] = operand(where=FIXED_WIDTH_LIKE)
    result: Result[Type] = result(where=FLOAT_LIKE)


class _FromFloat(CastOp):
    input: Operand[Type] = operand(where=FLOAT_LIKE)
    result: Result[Type] = result(where=FIXED_WIDTH_LIKE)


class _IndexCast(CastOp):
    def verify_signature(self) -> None:
        super().verify_signature()
        elements = {element_of(self.input.type), element_of(self.result.type)}
        fits = INDEX in elements and any(map(is_signless, elements))
        self.require(fits, "casts between index and a signless integer")


# fmt: off
class NegFOp(FloatUnaryOp, name="arith.negf"): "Negates a float."
class AddFOp(FloatBinaryOp, name="arith.addf"): "Adds floats."
class SubFOp(FloatBinaryOp, name="arith.subf"): "Subtracts floats."
class MulFOp(FloatBinaryOp, name="arith.mulf"): "Multiplies floats."
class DivFOp(FloatBinaryOp, name="arith.divf"): "Divides floats."
class RemFOp(FloatBinaryOp, name="arith.remf"): "The remainder, with the sign of `lhs`."
class MaximumFOp(FloatBinaryOp, name="arith.maximumf"): "The larger float; NaN if either is."
class MinimumFOp(FloatBinaryOp, name="arith.minimumf"): "The smaller float; NaN if either is."
class MaxNumFOp(FloatBinaryOp, name="arith.maxnumf"): "The larger float, ignoring a NaN."
class MinNumFOp(FloatBinaryOp, name="arith.minnumf"): "The smaller float, ignoring a NaN."
class AddIOp(_Wrapping, name="arith.addi"): "Adds integers."
class SubIOp(_Wrapping, name="arith.subi"): "Subtracts integers."
class MulIOp(_Wrapping, name="arith.muli"): "Multiplies integers."
class ShLIOp(_Wrapping, name="arith.shli"): "Shifts left."
class ShRSIOp(_MaybeExact, name="arith.shrsi"): "Shifts right, keeping the sign."
class ShRUIOp(_MaybeExact, name="arith.shrui"): "Shifts right, filling with zeros."
class DivSIOp(_MaybeExact, _SignedDivision, name="arith.divsi"): "Signed division, toward zero."
class DivUIOp(_MaybeExact, _Division, name="arith.divui"): "Unsigned division."
class CeilDivSIOp(_SignedQuotient, name="arith.ceildivsi"): "Signed division, rounding up."
class CeilDivUIOp(_Quotient, name="arith.ceildivui"): "Unsigned division, rounding up."
class FloorDivSIOp(_SignedQuotient, name="arith.floordivsi"): "Signed division, rounding down."
class RemSIOp(_SignedQuotient, name="arith.remsi"): "The remainder, with the sign of `lhs`."
class RemUIOp(_Quotient, name="arith.remui"): "The unsigned remainder."
class AndIOp(IntegerBinaryOp, name="arith.andi"): "Bitwise and."
class OrIOp(IntegerBinaryOp, name="arith.ori"): "Bitwise or."
class XOrIOp(IntegerBinaryOp, name="arith.xori"): "Bitwise exclusive or."
class MaxSIOp(IntegerBinaryOp, name="arith.maxsi"): "The signed maximum."
class MaxUIOp(IntegerBinaryOp, name="arith.maxui"): "The unsigned maximum."
class MinSIOp(IntegerBinaryOp, name="arith.minsi"): "The signed minimum."
class MinUIOp(IntegerBinaryOp, name="arith.minui"): "The unsigned minimum."
class MulSIExtendedOp(_WideProduct, name="arith.mulsi_extended"): "A whole signed product."
class MulUIExtendedOp(_WideProduct, name="arith.mului_extended"): "A whole unsigned product."
class ExtSIOp(_Widening, name="arith.extsi"): "Widens an integer with its sign."
class ExtUIOp(_Widening, name="arith.extui"): "Widens an integer with zeros."
class SIToFPOp(_ToFloat, name="arith.sitofp"): "A signed integer as a float."
class UIToFPOp(_ToFloat, name="arith.uitofp"): "An unsigned integer as a float."
class FPToSIOp(_FromFloat, name="arith.fptosi"): "A float as a signed integer."
class FPToUIOp(_FromFloat, name="arith.fptoui"): "A float as an unsigned integer."
class IndexCastOp(_IndexCast, name="arith.index_cast"): "To or from `index`, keeping the sign."
class IndexCastUIOp(_IndexCast, name="arith.index_castui"): "To or from `index`, unsigned."
# fmt: on


class BitcastOp(CastOp, name="arith.bitcast"):
    """The same bits as another type."""

    width_change = "equally wide"

    input: Operand[Type] = operand(where=_HAS_BITS)
    result: Result[Type] = result(where=_HAS_BITS)


class TruncIOp(CastOp, name="arith.trunci", format=f"$input {_OVERFLOW_FORMAT} {_CAST_TYPES}"):
    """Keeps the low bits of an integer."""

    width_change = "narrower"

    input: Operand[Type] = operand(where=FIXED_WIDTH_LIKE)
    result: Result[Type] = result(where=FIXED_WIDTH_LIKE)
    overflow: Attr[str] = attr(default="none", key="overflowFlags", codec=_OVERFLOW)


class _FloatToFloat(CastOp, format=f"$input {FASTMATH_FORMAT} {_CAST_TYPES}"):
    input: Operand[Type] = operand(where=FLOAT_LIKE)
    result: Result[Type] = result(where=FLOAT_LIKE)
    fastmath: Attr[str | None] = attr(default=None, codec=FASTMATH)


class ExtFOp(_FloatToFloat, name="arith.extf"):
    """Widens a float."""

    width_change = "wider"


class TruncFOp(
    _FloatToFloat,
    name="arith.truncf",
    format=f"$input ($roundingmode^)? {FASTMATH_FORMAT} {_CAST_TYPES}",
):
    """Rounds a float to a narrower type."""

    width_change = "narrower"

    roundingmode: Attr[str | None] = attr(default=None, codec=_ROUNDING)


class _Scaling(Elementwise, effects=Effect.NONE):
    input: Operand[Type] = operand(where=FLOAT_LIKE)
    scale: Operand[Type] = operand(where=FLOAT_LIKE)
    result: Result[Type] = result(where=FLOAT_LIKE)
    fastmath: Attr[str | None] = attr(default=None, codec=FASTMATH)


def _check_scaling(op: _Scaling, width_change: str) -> None:
    op.require(not isinstance(op.input.type, UnrankedTensorType), "cannot cast an unranked tensor")
    if op.scale.type is not element_of(op.scale.type):
        is_alike = type(op.scale.type) is type(op.input.type)
        op.require(is_alike, "needs a scalar scale, or one in the shape of its input")
    check_same_shape(op, op.input.type, op.scale.type)
    wanted = with_element(op.input.type, element_of(op.result.type))
    check_type(op, "the result", op.result.type, wanted)
    _check_widths(op, width_change)


class ScalingExtFOp(_Scaling, name="arith.scaling_extf", format=f"$input `,` $scale {_SCALED}"):
    """Widens a float and multiplies it by a power of two."""

    def verify_signature(self) -> None:
        _check_scaling(self, "wider")


class ScalingTruncFOp(
    _Scaling, name="arith.scaling_truncf", format=f"$input `,` $scale ($roundingmode^)? {_SCALED}"
):
    """Divides a float by a power of two and rounds it to a narrower type."""

    roundingmode: Attr[str | None] = attr(default=None, codec=_ROUNDING)

    def verify_signature(self) -> None:
        _check_scaling(self, "narrower")


class AddUIExtendedOp(
    Elementwise,
    name="arith.addui_extended",
    effects=Effect.NONE,
    format="$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
):
    """An unsigned sum, and whether it overflowed."""

    lhs: Operand[Type] = operand(where=INTEGER_LIKE)
    rhs: Operand[Type] = operand(like="lhs")
    sum: Result[Type] = same_type_as("lhs")
    overflow: Result[Type] = same_type_as("lhs", bool_like)


class CmpIOp(
    Elementwise,
    name="arith.cmpi",
    effects=Effect.NONE,
    format="$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)",
):
    """Compares integers."""

    predicate: Attr[str] = attr(codec=numbered_keywords(PREDICATES))
    lhs: Operand[Type] = operand(where=INTEGER_LIKE)
    rhs: Operand[Type] = operand(like="lhs")
    result: Result[Type] = same_type_as("lhs", bool_like)


class CmpFOp(
    Elementwise,
    name="arith.cmpf",
    effects=Effect.NONE,
    format=f"$predicate `,` $lhs `,` $rhs {FASTMATH_FORMAT} attr-dict `:` type($lhs)",
):
    """Compares floats. An `o` predicate is false for a NaN, and a `u` predicate true."""

    predicate: Attr[str] = attr(codec=numbered_keywords(FLOAT_PREDICATES))
    lhs: Operand[Type] = operand(where=FLOAT_LIKE)
    rhs: Operand[Type] = operand(like="lhs")
    result: Result[Type] = same_type_as("lhs", bool_like)
    fastmath: Attr[str] = attr(default="none", codec=FASTMATH)


class SelectOp(
    Elementwise,
    SelectLike,
    name="arith.select",
    effects=Effect.NONE,
    format="$condition `,` $true_value `,` $false_value attr-dict `:`"
    " custom<types>($condition, $result)",
):
    """One of two values, as a whole or element by element."""

    condition: Operand[Type] = operand(where=BOOL_LIKE)
    true_value: Operand[Type]
    false_value: Operand[Type] = operand(like="true_value")
    result: Result[Type] = same_type_as("true_value")

    def verify_signature(self) -> None:
        if self.condition.type not in (I1, bool_like(self.result.type)):
            raise self.error("expects an i1 condition, or one in the shape of the result")

    def fold(self) -> Sequence[Value] | None:
        known = 1 if self.true_value is self.false_value else constant_int(self.condition)
        return None if known is None else [self.true_value if known else self.false_value]

    @classmethod
    def parse_types(cls, parser: Parser, state: OpState) -> None:
        first = parser.type()
        condition, values = (first, parser.type()) if parser.accept(",") else (I1, first)
        state.types |= {"condition": [condition], "result": [values]}

    @cacheable
    def print_types(self, printer: Printer) -> str:
        shown = [self.result] if self.condition.type is I1 else [self.condition, self.result]
        return f" {printer.types_of(shown)}"


def materialize_constant(value: Attribute, type_: Type) -> ConstantOp | None:
    """An `arith.constant`, if one can hold `value`. Any dialect may fold with it."""
    if not isinstance(value, IntegerAttr | FloatAttr | ElementsAttr) or value.type is not type_:
        return None
    return None if isinstance(type_, IntegerType) and type_.signedness else ConstantOp(value)


ARITH = Dialect(
    "arith",
    ops=ops_in(globals(), "arith"),
    canonicalize=deferred("dialects.arith.canonicalize:populate"),
    materialize_constant=materialize_constant,
    interpret="dialects.arith.interpret",
    bufferize="arith-bufferize",
)
