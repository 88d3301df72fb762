"""Arithmetic on complex numbers."""

from conversion import (
    I1,
    Attr,
    ComplexType,
    ConstantLike,
    Constraint,
    Dialect,
    Effect,
    Elementwise,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Op,
    Operand,
    Result,
    Type,
    always,
    attr,
    is_signless,
    operand,
    ops_in,
    result,
    same_type_as,
)
from dialects.arith.ops import FASTMATH, FASTMATH_FORMAT

_OF_FLOATS = Constraint(
    "a complex of floats", lambda t: isinstance(t, ComplexType) and isinstance(t.element, FloatType)
)
_FLAGS = f"{FASTMATH_FORMAT} attr-dict `:`"


def _part(type_: ComplexType) -> Type:
    return type_.element


def _width(type_: Type) -> int | None:
    if isinstance(type_, ComplexType):
        return 2 * (_width(type_.element) or 0)
    return type_.width if isinstance(type_, IntegerType | FloatType) else None


class ConstantOp(
    ConstantLike,
    name="complex.constant",
    effects=Effect.NONE,
    format="$value attr-dict `:` type($result)",
):
    """A complex number, given by its real and imaginary parts."""

    result_name = "cst"

    value: Attr[tuple[FloatAttr | IntegerAttr, ...]]
    result: Result[ComplexType]

    def verify_signature(self) -> None:
        if [part.type for part in self.value] != [self.result.type.element] * 2:
            raise self.error(f"expects two numbers of type {self.result.type.element}")


class CreateOp(
    Op,
    name="complex.create",
    effects=Effect.NONE,
    format="$real `,` $imaginary attr-dict `:` type($result)",
):
    """The complex number with these parts."""

    real: Operand[Type] = operand(like="result", derive=_part)
    imaginary: Operand[Type] = operand(like="result", derive=_part)
    result: Result[ComplexType] = result(where=_OF_FLOATS)


class BitcastOp(
    Op,
    name="complex.bitcast",
    effects=Effect.NONE,
    format="$operand attr-dict `:` type($operand) `to` type($result)",
):
    """The same bits as a number that is not complex, or the reverse."""

    operand: Operand[Type]
    result: Result[Type]

    def verify_signature(self) -> None:
        source, target = self.operand.type, self.result.type
        is_one_complex = isinstance(source, ComplexType) != isinstance(target, ComplexType)
        fits = is_one_complex and _width(source) == _width(target)
        self.require(fits or source is target, "casts between a complex and a number as wide")


class UnaryOp(Elementwise, effects=Effect.NONE, format=f"$operand {_FLAGS} type($operand)"):
    """A function of one complex number."""

    operand: Operand[ComplexType] = operand(where=_OF_FLOATS)
    result: Result[Type] = same_type_as("operand")
    fastmath: Attr[str] = attr(default="none", codec=FASTMATH)


class _RealValued(UnaryOp):
    result: Result[Type] = same_type_as("operand", _part)


class _Pair(Elementwise, effects=Effect.NONE):
    lhs: Operand[ComplexType] = operand(where=_OF_FLOATS)
    rhs: Operand[Type] = operand(like="lhs")


class BinaryOp(_Pair, format=f"$lhs `,` $rhs {_FLAGS} type($result)"):
    """A function of two complex numbers."""

    result: Result[Type] = same_type_as("lhs")
    fastmath: Attr[str] = attr(default="none", codec=FASTMATH)


class _Comparison(_Pair, format="$lhs `,` $rhs attr-dict `:` type($lhs)"):
    result: Result[IntegerType] = always(I1)


# fmt: off
class AbsOp(_RealValued, name="complex.abs"): "The distance from zero."
class AngleOp(_RealValued, name="complex.angle"): "The angle to the real axis."
class ReOp(_RealValued, name="complex.re"): "The real part."
class ImOp(_RealValued, name="complex.im"): "The imaginary part."
class ConjOp(UnaryOp, name="complex.conj"): "The conjugate."
class CosOp(UnaryOp, name="complex.cos"): "The cosine."
class ExpOp(UnaryOp, name="complex.exp"): "The exponential."
class Expm1Op(UnaryOp, name="complex.expm1"): "The exponential minus one."
class LogOp(UnaryOp, name="complex.log"): "The natural logarithm."
class Log1pOp(UnaryOp, name="complex.log1p"): "The logarithm of one plus the operand."
class NegOp(UnaryOp, name="complex.neg"): "Negates."
class RsqrtOp(UnaryOp, name="complex.rsqrt"): "One over the square root."
class SignOp(UnaryOp, name="complex.sign"): "The operand over its distance from zero."
class SinOp(UnaryOp, name="complex.sin"): "The sine."
class SqrtOp(UnaryOp, name="complex.sqrt"): "The square root."
class TanOp(UnaryOp, name="complex.tan"): "The tangent."
class TanhOp(UnaryOp, name="complex.tanh"): "The hyperbolic tangent."
class AddOp(BinaryOp, name="complex.add"): "Adds."
class SubOp(BinaryOp, name="complex.sub"): "Subtracts."
class MulOp(BinaryOp, name="complex.mul"): "Multiplies."
class DivOp(BinaryOp, name="complex.div"): "Divides."
class PowOp(BinaryOp, name="complex.pow"): "`lhs` to the power `rhs`."
class Atan2Op(BinaryOp, name="complex.atan2"): "The inverse tangent of `lhs` over `rhs`."
class EqualOp(_Comparison, name="complex.eq"): "Whether both parts are equal."
class NotEqualOp(_Comparison, name="complex.neq"): "Whether a part differs."
# fmt: on


class PowiOp(
    _Pair, name="complex.powi", format=f"$lhs `,` $rhs {_FLAGS} type($result) `,` type($rhs)"
):
    """A complex number to an integer power."""

    rhs: Operand[Type] = operand(where=Constraint("a signless integer", is_signless))
    result: Result[Type] = same_type_as("lhs")
    fastmath: Attr[str | None] = attr(default=None, codec=FASTMATH)


COMPLEX = Dialect(
    "complex", ops=ops_in(globals(), "complex"), interpret="dialects.complex.interpret"
)
