"""Functions of numbers, on scalars, vectors and tensors."""

from conversion import (
    FLOAT_LIKE,
    INTEGER_LIKE,
    Attr,
    Dialect,
    Effect,
    Elementwise,
    Operand,
    Result,
    Type,
    attr,
    bool_like,
    operand,
    ops_in,
    same_type_as,
)
from dialects.arith.ops import (
    FASTMATH,
    FASTMATH_FORMAT,
    FloatBinaryOp,
    FloatUnaryOp,
    IntegerBinaryOp,
)
from dialects.common.checks import check_elementwise

_FLAGS = f"{FASTMATH_FORMAT} attr-dict `:`"


class _IntegerUnaryOp(
    Elementwise, effects=Effect.NONE, format="$operand attr-dict `:` type($result)"
):
    operand: Operand[Type] = operand(where=INTEGER_LIKE)
    result: Result[Type] = same_type_as("operand")


class _FloatTestOp(FloatUnaryOp, format="$operand attr-dict `:` type($operand)"):
    result: Result[Type] = same_type_as("operand", bool_like)


# fmt: off
class AbsFOp(FloatUnaryOp, name="math.absf"): "The absolute value."
class AcosOp(FloatUnaryOp, name="math.acos"): "The inverse cosine."
class AcoshOp(FloatUnaryOp, name="math.acosh"): "The inverse hyperbolic cosine."
class AsinOp(FloatUnaryOp, name="math.asin"): "The inverse sine."
class AsinhOp(FloatUnaryOp, name="math.asinh"): "The inverse hyperbolic sine."
class AtanOp(FloatUnaryOp, name="math.atan"): "The inverse tangent."
class AtanhOp(FloatUnaryOp, name="math.atanh"): "The inverse hyperbolic tangent."
class CbrtOp(FloatUnaryOp, name="math.cbrt"): "The cube root."
class CeilOp(FloatUnaryOp, name="math.ceil"): "Rounds up."
class CosOp(FloatUnaryOp, name="math.cos"): "The cosine."
class CoshOp(FloatUnaryOp, name="math.cosh"): "The hyperbolic cosine."
class ErfOp(FloatUnaryOp, name="math.erf"): "The error function."
class ErfcOp(FloatUnaryOp, name="math.erfc"): "One minus the error function."
class ExpOp(FloatUnaryOp, name="math.exp"): "The exponential."
class Exp2Op(FloatUnaryOp, name="math.exp2"): "Two to the given power."
class ExpM1Op(FloatUnaryOp, name="math.expm1"): "The exponential minus one."
class FloorOp(FloatUnaryOp, name="math.floor"): "Rounds down."
class LogOp(FloatUnaryOp, name="math.log"): "The natural logarithm."
class Log10Op(FloatUnaryOp, name="math.log10"): "The logarithm to base 10."
class Log1pOp(FloatUnaryOp, name="math.log1p"): "The logarithm of one plus the operand."
class Log2Op(FloatUnaryOp, name="math.log2"): "The logarithm to base 2."
class RoundOp(FloatUnaryOp, name="math.round"): "Rounds to nearest, ties away from zero."
class RoundEvenOp(FloatUnaryOp, name="math.roundeven"): "Rounds to nearest, ties to even."
class RsqrtOp(FloatUnaryOp, name="math.rsqrt"): "One over the square root."
class SinOp(FloatUnaryOp, name="math.sin"): "The sine."
class SinhOp(FloatUnaryOp, name="math.sinh"): "The hyperbolic sine."
class SqrtOp(FloatUnaryOp, name="math.sqrt"): "The square root."
class TanOp(FloatUnaryOp, name="math.tan"): "The tangent."
class TanhOp(FloatUnaryOp, name="math.tanh"): "The hyperbolic tangent."
class TruncOp(FloatUnaryOp, name="math.trunc"): "Rounds toward zero."
class Atan2Op(FloatBinaryOp, name="math.atan2"): "The angle of the point (`rhs`, `lhs`)."
class CopySignOp(FloatBinaryOp, name="math.copysign"): "`lhs` with the sign of `rhs`."
class PowFOp(FloatBinaryOp, name="math.powf"): "`lhs` to the power `rhs`."
class IPowIOp(IntegerBinaryOp, name="math.ipowi"): "An integer to an integer power."
class AbsIOp(_IntegerUnaryOp, name="math.absi"): "The absolute value."
class CountLeadingZerosOp(_IntegerUnaryOp, name="math.ctlz"): "Counts leading zeros."
class CountTrailingZerosOp(_IntegerUnaryOp, name="math.cttz"): "Counts trailing zeros."
class CtPopOp(_IntegerUnaryOp, name="math.ctpop"): "Counts ones."
class IsFiniteOp(_FloatTestOp, name="math.isfinite"): "Whether a float is finite."
class IsInfOp(_FloatTestOp, name="math.isinf"): "Whether a float is infinite."
class IsNaNOp(_FloatTestOp, name="math.isnan"): "Whether a float is NaN."
class IsNormalOp(_FloatTestOp, name="math.isnormal"): "Whether a float is normal."
# fmt: on


class FPowIOp(
    FloatBinaryOp, name="math.fpowi", format=f"$lhs `,` $rhs {_FLAGS} type($lhs) `,` type($rhs)"
):
    """A float to an integer power."""

    rhs: Operand[Type] = operand(where=INTEGER_LIKE)

    def verify_signature(self) -> None:
        check_elementwise(self)


class FmaOp(
    Elementwise,
    name="math.fma",
    effects=Effect.NONE,
    format=f"$a `,` $b `,` $c {_FLAGS} type($result)",
):
    """`a * b + c`, rounded once."""

    a: Operand[Type] = operand(where=FLOAT_LIKE)
    b: Operand[Type] = operand(like="a")
    c: Operand[Type] = operand(like="a")
    result: Result[Type] = same_type_as("a")
    fastmath: Attr[str] = attr(default="none", codec=FASTMATH)


class ClampFOp(
    Elementwise,
    name="math.clampf",
    effects=Effect.NONE,
    format=f"$value `to` ` ` `[` $min `,` $max `]` {_FLAGS} type($result)",
):
    """The float nearest to `value` between two bounds."""

    value: Operand[Type] = operand(where=FLOAT_LIKE)
    min: Operand[Type] = operand(like="value")
    max: Operand[Type] = operand(like="value")
    result: Result[Type] = same_type_as("value")
    fastmath: Attr[str] = attr(default="none", codec=FASTMATH)


class SincosOp(
    Elementwise, name="math.sincos", effects=Effect.NONE, format=f"$operand {_FLAGS} type($operand)"
):
    """The sine and the cosine."""

    operand: Operand[Type] = operand(where=FLOAT_LIKE)
    sin: Result[Type] = same_type_as("operand")
    cos: Result[Type] = same_type_as("operand")
    fastmath: Attr[str] = attr(default="none", codec=FASTMATH)


MATH = Dialect(
    "math",
    ops=ops_in(globals(), "math"),
    interpret="dialects.math.interpret",
    bufferize="arith-bufferize",
)
