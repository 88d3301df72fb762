"""Running arithmetic on complex numbers."""

import numpy as np

from conversion.interpret import (
    Array,
    Data,
    ElementwiseFunction,
    Interpreter,
    as_double,
    as_stored,
    attribute_data,
    elementwise_meanings,
    make_complex,
    meaning,
    same_meaning,
)
from dialects.arith import ops as arith
from dialects.complex import ops

_IN_NUMPY = "abs angle conj cos exp expm1 log log1p sin sqrt tan tanh"


def _angle_of(y: Array, x: Array) -> Array:
    angle: Array = -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y))
    return angle


def _multiply(x: Array, y: Array) -> Array:
    """Rounds each product, as MLIR does. NumPy fuses them on some processors."""
    return make_complex(x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real)


_IN_DOUBLE: dict[str, ElementwiseFunction] = {
    **{name: getattr(np, name) for name in _IN_NUMPY.split()},
    "atan2": _angle_of,
    "div": np.divide,
    "pow": np.power,
    "powi": np.power,
    "rsqrt": lambda values: 1 / np.sqrt(values),
    "sign": lambda values: np.where(values == 0, values, values / abs(values)),
}
_IN_OWN_TYPE: dict[str, ElementwiseFunction] = {
    "add": np.add,
    "sub": np.subtract,
    "create": make_complex,
    "mul": _multiply,
    "neg": np.negative,
    "re": np.real,
    "im": np.imag,
    "eq": np.equal,
    "neq": np.not_equal,
}

elementwise_meanings("complex", as_double, _IN_DOUBLE)
elementwise_meanings("complex", as_stored, _IN_OWN_TYPE)
same_meaning(ops.BitcastOp, arith.BitcastOp)


@meaning(ops.ConstantOp, lanewise=True)
def _constant(op: ops.ConstantOp, run: Interpreter) -> Data:
    return Data.of(
        make_complex(*(attribute_data(part).values for part in op.value)), op.result.type
    )
