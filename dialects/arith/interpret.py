"""Running arithmetic. Integers wrap; what MLIR calls poison is undefined."""

import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from conversion import I1, Op, Type, element_of, width_of
from conversion.interpret import Array, Data, Fault, FaultKind, Interpreter, meaning
from conversion.interpret.constants import constant
from conversion.interpret.data import check_same_shape
from conversion.interpret.elementwise import Function, apply, elementwise, poison_where
from conversion.interpret.numbers import (
    Number,
    Reading,
    as_is,
    dtype_of,
    precise,
    signed,
    stored,
    unsigned,
)
from dialects.arith import ops


def _element(op: Op) -> Type:
    return element_of(op.results[0].type)


def _extreme(pick: np.ufunc, zero_sign: np.ufunc) -> Function:
    """NumPy's maximum or minimum, but with -0 below +0."""

    def extreme(a: Array, b: Array) -> Array:
        if_equal = np.where(zero_sign(np.signbit(a), np.signbit(b)), -abs(a), abs(a))
        return np.where(a == b, if_equal, pick(a, b))

    return extreme


def _unchanged(values: Array) -> Array:
    return values


_OF_FLOATS: dict[str, Function] = {
    "negf": np.negative,
    "addf": np.add,
    "subf": np.subtract,
    "mulf": np.multiply,
    "divf": np.divide,
    "remf": np.fmod,
    "maximumf": _extreme(np.maximum, np.logical_and),
    "minimumf": _extreme(np.minimum, np.logical_or),
    "maxnumf": np.fmax,
    "minnumf": np.fmin,
}
_OF_SIGNED: dict[str, Function] = {
    "addi": np.add,
    "subi": np.subtract,
    "muli": np.multiply,
    "andi": np.bitwise_and,
    "ori": np.bitwise_or,
    "xori": np.bitwise_xor,
    "maxsi": np.maximum,
    "minsi": np.minimum,
}
_OF_UNSIGNED: dict[str, Function] = {"maxui": np.maximum, "minui": np.minimum}

_TABLES: list[tuple[Reading, dict[str, Function]]] = [
    (as_is, _OF_FLOATS),
    (signed, _OF_SIGNED),
    (unsigned, _OF_UNSIGNED),
]

for _reading, _functions in _TABLES:
    elementwise("arith", _reading, _functions)
elementwise("arith", precise, {"extf": _unchanged})
elementwise("arith", signed, dict.fromkeys(["extsi", "trunci", "sitofp", "index_cast"], _unchanged))
elementwise("arith", unsigned, dict.fromkeys(["extui", "uitofp", "index_castui"], _unchanged))


def combine(kind: str, a: Data, b: Data, element: Type) -> Data:
    """One step of a reduction, whose `kind` is an op's name, perhaps without its last `i`."""
    for reading, functions in _TABLES:
        if function := functions.get(kind) or functions.get(f"{kind}i"):
            values = function(reading(a.values, element), reading(b.values, element))
            return Data.computed(stored(np.asarray(values), element), a, b)
    return b  # "assign"


def neutral(kind: str, element: Type) -> Data:
    """What changes nothing when it is combined with another element."""
    top = (1 << width_of(element) - 1) - 1
    numbers: dict[str, float] = {"mul": 1, "and": -1, "minu": -1, "mins": top, "maxs": -top - 1}
    numbers |= {"maximum": -np.inf, "minimum": np.inf, "maxnum": np.nan, "minnum": np.nan}
    return Data.of(numbers.get(kind.rstrip("if"), 0), element)


def _round_up(a: Array, b: Array) -> Array:
    quotient: Array = a // b + (a % b != 0)
    return quotient


_DIVISIONS: dict[str, tuple[Reading, Function]] = {
    "divsi": (signed, lambda a, b: (a - np.fmod(a, b)) // b),
    "divui": (unsigned, np.floor_divide),
    "ceildivsi": (signed, _round_up),
    "ceildivui": (unsigned, _round_up),
    "floordivsi": (signed, np.floor_divide),
    "remsi": (signed, np.fmod),
    "remui": (unsigned, np.remainder),
}
_SHIFTS: dict[str, tuple[Reading, Function]] = {
    "shli": (unsigned, np.left_shift),
    "shrsi": (signed, np.right_shift),
    "shrui": (unsigned, np.right_shift),
}


def _divide(name: str, op: Op, run: Interpreter) -> Data:
    divisor = run.data(op.operands[1])
    if ((divisor.values == 0) & ~divisor.mask()).any():
        raise Fault(FaultKind.ARITHMETIC, "an integer is divided by zero")
    reading, function = _DIVISIONS[name]
    return apply(op, run, function, reading)


def _shift(name: str, op: Op, run: Interpreter) -> Data:
    reading, function = _SHIFTS[name]
    width = width_of(_element(op))

    def shifted(values: Array, amount: Array) -> Data:
        return poison_where((amount < 0) | (amount >= width), np.asarray(function(values, amount)))

    return apply(op, run, shifted, reading)


for _table, _run_as in (_DIVISIONS, _divide), (_SHIFTS, _shift):
    for _name in _table:
        meaning(f"arith.{_name}", lanewise=True)(partial(_run_as, _name))


@meaning(ops.ConstantOp, lanewise=True)
def _constant(op: ops.ConstantOp, run: Interpreter) -> Data:
    return constant(op.attributes["value"])


_RELATIONS: dict[str, Callable[[Array, Array], Array]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}


@meaning(ops.CmpIOp, lanewise=True)
def _cmpi(op: ops.CmpIOp, run: Interpreter) -> Data:
    predicate = op.predicate
    return apply(op, run, _RELATIONS[predicate[-2:]], unsigned if predicate[0] == "u" else signed)


@meaning(ops.CmpFOp, lanewise=True)
def _cmpf(op: ops.CmpFOp, run: Interpreter) -> Data:
    predicate = op.predicate

    def compare(a: Array, b: Array) -> Array:
        relation = _RELATIONS.get(predicate[1:])
        if_ordered = relation(a, b) if relation else predicate in ("true", "ord")
        return np.where(np.isnan(a) | np.isnan(b), predicate[0] in "ut", if_ordered)

    return apply(op, run, compare)


@meaning(ops.SelectOp, lanewise=True)
def _select(op: ops.SelectOp, run: Interpreter) -> object:
    condition = run.data(op.condition)
    is_whole = op.condition.type is I1 and not isinstance(op.result.type, Number)
    if is_whole:
        return [run[op.true_value if run.integer(op.condition) else op.false_value]]
    if_true, if_false = run.data(op.true_value), run.data(op.false_value)
    if op.condition.type is not I1:
        check_same_shape(condition.shape, if_true.shape)
        check_same_shape(condition.shape, if_false.shape)
    return condition.chosen(if_true, if_false)


@meaning(ops.FPToSIOp, ops.FPToUIOp, lanewise=True)
def _float_to_integer(op: ops.CastOp, run: Interpreter) -> Data:
    span, is_signed = 2.0 ** width_of(_element(op)), isinstance(op, ops.FPToSIOp)
    lowest = -span / 2 if is_signed else 0

    def convert(values: Array) -> Data:
        whole = np.trunc(values)
        fits = (whole >= lowest) & (whole < lowest + span)
        return poison_where(~fits, whole.astype(np.int64 if is_signed else np.uint64))

    return apply(op, run, convert, precise)


_OVERSHOOTS: dict[str | None, Callable[[Array, Array], Array]] = {
    "downward": operator.gt,
    "upward": operator.lt,
    "toward_zero": lambda nearest, exact: abs(nearest) > abs(exact),
}


def _rounded(op: ops.TruncFOp | ops.ScalingTruncFOp, exact: Array) -> Array:
    mode, dtype = op.roundingmode, dtype_of(_element(op))
    nearest = exact.astype(dtype)
    if mode in (None, "to_nearest_even"):
        return nearest
    near = nearest.astype(np.float64)
    other = np.nextafter(nearest, np.copysign(np.inf, exact - near).astype(dtype))
    if mode in _OVERSHOOTS:
        return np.where(_OVERSHOOTS[mode](near, exact), other, nearest)
    is_tie = other.astype(np.float64) - exact == exact - near
    return np.where(is_tie & (abs(near) < abs(exact)), other, nearest)


@meaning(ops.TruncFOp, lanewise=True)
def _truncf(op: ops.TruncFOp, run: Interpreter) -> Data:
    return apply(op, run, partial(_rounded, op), precise)


def _power_of_two(scale: Array) -> Array:
    """Only the exponent of a scale counts."""
    return np.where(np.isnan(scale), scale, np.ldexp(0.5, np.frexp(scale)[1]))


@meaning(ops.ScalingTruncFOp, lanewise=True)
def _scaling_truncf(op: ops.ScalingTruncFOp, run: Interpreter) -> Data:
    return apply(op, run, lambda x, scale: _rounded(op, x / _power_of_two(scale)), precise)


elementwise("arith", precise, {"scaling_extf": lambda x, scale: x * _power_of_two(scale)})


@meaning(ops.BitcastOp, lanewise=True)
def _bitcast(op: Op, run: Interpreter) -> Data:
    return apply(op, run, lambda values: values.view(dtype_of(_element(op))))


@meaning(ops.AddUIExtendedOp, lanewise=True)
def _add_extended(op: ops.AddUIExtendedOp, run: Interpreter) -> list[Data]:
    largest = (1 << width_of(_element(op))) - 1
    carry = apply(op, run, lambda a, b: a > a.dtype.type(largest) - b, unsigned, result=1)
    return [apply(op, run, np.add, unsigned), carry]


@meaning(ops.MulSIExtendedOp, ops.MulUIExtendedOp, lanewise=True)
def _multiply_extended(op: Op, run: Interpreter) -> list[Data]:
    reading = signed if isinstance(op, ops.MulSIExtendedOp) else unsigned
    width = width_of(_element(op))

    def high(a: Array, b: Array) -> Array:
        whole = np.asarray(a).astype(object) * np.asarray(b).astype(object)
        return np.asarray(whole >> width, a.dtype)

    return [apply(op, run, np.multiply, reading), apply(op, run, high, reading)]
