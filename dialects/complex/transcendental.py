"""The transcendental functions of `a + bi`, in terms of those of real numbers."""

from collections.abc import Callable, Sequence

from conversion import Op
from dialects.arith import ops as arith
from dialects.complex import ops
from dialects.complex.formulas import FORMULAS, Real
from dialects.math import ops as math

_Parts = Sequence[Real]
_multiply, _divide = FORMULAS[ops.MulOp], FORMULAS[ops.DivOp]


def _number(like: Real, number: float) -> Real:
    return like.built(arith.ConstantOp.of(number, like.value.type))


def _modulus(a: Real, b: Real) -> Real:
    return FORMULAS[ops.AbsOp](a, b)[0]


def _unless_zero(result: Real, tested: Real, otherwise: Real) -> Real:
    """`otherwise` where `tested` is zero, and `result` may hold `0 / 0` or `0 * inf`."""
    return result.unless(tested.compare("oeq", _number(tested, 0)), otherwise)


def _exp(a: Real, b: Real) -> _Parts:
    size = a.unary(math.ExpOp)
    return size * b.unary(math.CosOp), _unless_zero(size * b.unary(math.SinOp), b, b)


def _expm1(a: Real, b: Real) -> _Parts:
    """`cos b - 1` is `-2 sin²(b / 2)`, which cancels no digits."""
    half_sine = (b * _number(b, 0.5)).unary(math.SinOp)
    real = a.unary(math.ExpM1Op) * b.unary(math.CosOp) - (half_sine + half_sine) * half_sine
    return real, _exp(a, b)[1]


def _log(a: Real, b: Real) -> _Parts:
    return _modulus(a, b).unary(math.LogOp), b.binary(math.Atan2Op, a)


def _log1p(a: Real, b: Real) -> _Parts:
    """Near zero, adding 1 first would lose the digits that matter."""
    half = _number(a, 0.5)
    real, imaginary = _log(a + _number(a, 1), b)
    near_zero = half * (a + a + a * a + b * b).unary(math.Log1pOp)
    return real.unless(_modulus(a, b).compare("olt", half), near_zero), imaginary


def _sin(a: Real, b: Real) -> _Parts:
    return a.unary(math.SinOp) * b.unary(math.CoshOp), a.unary(math.CosOp) * b.unary(math.SinhOp)


def _cos(a: Real, b: Real) -> _Parts:
    return a.unary(math.CosOp) * b.unary(math.CoshOp), -a.unary(math.SinOp) * b.unary(math.SinhOp)


def _tanh(a: Real, b: Real) -> _Parts:
    """The addition formula, in which no term overflows for a large `a`."""
    x, y = a.unary(math.TanhOp), b.unary(math.TanOp)
    cosh = a.unary(math.CoshOp)
    scale = _number(a, 1) + x * y * x * y
    return (x + x * y * y) / scale, y / cosh / cosh / scale


def _tan(a: Real, b: Real) -> _Parts:
    real, imaginary = _tanh(-b, a)
    return imaginary, -real


def _sqrt(a: Real, b: Real) -> _Parts:
    """The larger part comes from a sum, and the smaller from it, so that no digits cancel."""
    half = _number(a, 0.5)
    large = (half * abs(a) + half * _modulus(a, b)).unary(math.SqrtOp)
    small = _unless_zero(half * abs(b) / large, large, large)
    is_left = a.compare("olt", _number(a, 0))
    return large.unless(is_left, small), small.unless(is_left, large).binary(math.CopySignOp, b)


def _sign(a: Real, b: Real) -> _Parts:
    modulus = _modulus(a, b)
    return [_unless_zero(part / modulus, modulus, part) for part in (a, b)]


def _pow(a: Real, b: Real, c: Real, d: Real) -> _Parts:
    """Zero has no logarithm. Its power is 1 for an exponent of zero, and 0 for a positive one."""
    zero, modulus = _number(a, 0), _modulus(a, b)
    real, imaginary = _exp(*_multiply(c, d, *_log(a, b)))
    is_positive, exponent = c.compare("ogt", zero), _modulus(c, d)
    real, imaginary = (
        _unless_zero(part, modulus, part.unless(is_positive, zero)) for part in (real, imaginary)
    )
    return _unless_zero(real, exponent, _number(a, 1)), _unless_zero(imaginary, exponent, zero)


def _atan2(a: Real, b: Real, c: Real, d: Real) -> _Parts:
    """For `y` over `x`, it is `-i log((x + iy) / sqrt(x² + y²))`."""
    xx, yy = _multiply(c, d, c, d), _multiply(a, b, a, b)
    real, imaginary = _log(*_divide(c - b, d + a, *_sqrt(xx[0] + yy[0], xx[1] + yy[1])))
    return imaginary, -real


TRANSCENDENTAL: dict[type[Op], Callable[..., _Parts]] = {
    ops.ExpOp: _exp,
    ops.Expm1Op: _expm1,
    ops.LogOp: _log,
    ops.Log1pOp: _log1p,
    ops.SinOp: _sin,
    ops.CosOp: _cos,
    ops.TanOp: _tan,
    ops.TanhOp: _tanh,
    ops.SqrtOp: _sqrt,
    ops.RsqrtOp: lambda a, b: _divide(_number(a, 1), _number(a, 0), *_sqrt(a, b)),
    ops.SignOp: _sign,
    ops.PowOp: _pow,
    ops.PowiOp: lambda a, b, n: _pow(a, b, n, _number(n, 0)),
    ops.Atan2Op: _atan2,
}
