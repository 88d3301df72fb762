"""Running arithmetic on complex numbers."""

import numpy as np

from conversion.interpret import Array, Data, Interpreter, meaning
from conversion.interpret.builtin import merge
from conversion.interpret.constants import constant
from conversion.interpret.elementwise import Function, elementwise
from conversion.interpret.meanings import same_meaning
from conversion.interpret.numbers import as_is, precise
from dialects.arith import ops as arith
from dialects.complex import ops

_IN_NUMPY = "abs angle conj cos exp expm1 log log1p sin sqrt tan tanh"


def _angle_of(y: Array, x: Array) -> Array:
    angle: Array = -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y))
    return angle


_ROUNDED: dict[str, Function] = {
    **{name: getattr(np, name) for name in _IN_NUMPY.split()},
    "atan2": _angle_of,
    "div": np.divide,
    "pow": np.power,
    "powi": np.power,
    "rsqrt": lambda values: 1 / np.sqrt(values),
    "sign": lambda values: np.where(values == 0, values, values / abs(values)),
}
_PLAIN: dict[str, Function] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "neg": np.negative,
    "re": np.real,
    "im": np.imag,
    "eq": np.equal,
    "neq": np.not_equal,
}

elementwise("complex", precise, _ROUNDED)
elementwise("complex", as_is, _PLAIN)
same_meaning(ops.BitcastOp, arith.BitcastOp)


@meaning(ops.ConstantOp, lanewise=True)
def _constant(op: ops.ConstantOp, run: Interpreter) -> Data:
    return merge([constant(part) for part in op.value], op.result.type)


@meaning(ops.CreateOp, lanewise=True)
def _create(op: ops.CreateOp, run: Interpreter) -> Data:
    return merge([run.data(op.real), run.data(op.imaginary)], op.result.type)
