"""Running arithmetic. Integers wrap; what MLIR calls poison is undefined."""

import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from conversion import I1, Op, Type, element_of, width_of
from conversion.interpret import (
    Array,
    Data,
    ElementReader,
    ElementwiseFunction,
    Fault,
    FaultKind,
    Interpreter,
    NumberType,
    apply_elementwise,
    as_double,
    as_signed,
    as_stored,
    as_unsigned,
    attribute_data,
    cast_elements,
    check_same_shape,
    dtype_of,
    elementwise_meanings,
    meaning,
    poison_where,
)
from dialects.arith import ops


def _element(op: Op) -> Type:
    return element_of(op.results[0].type)


def _extreme(pick: np.ufunc, zero_sign: np.ufunc) -> ElementwiseFunction:
    """NumPy's maximum or minimum, but with -0 below +0."""

    def extreme(a: Array, b: Array) -> Array:
        if_equal = np.where(zero_sign(np.signbit(a), np.signbit(b)), -abs(a), abs(a))
        return np.where(a == b, if_equal, pick(a, b))

    return extreme


def _unchanged(values: Array) -> Array:
    return values


_OF_FLOATS: dict[str, ElementwiseFunction] = {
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
_OF_SIGNED: dict[str, ElementwiseFunction] = {
    "addi": np.add,
    "subi": np.subtract,
    "muli": np.multiply,
    "andi": np.bitwise_and,
    "ori": np.bitwise_or,
    "xori": np.bitwise_xor,
    "maxsi": np.maximum,
    "minsi": np.minimum,
}
_OF_UNSIGNED: dict[str, ElementwiseFunction] = {"maxui": np.maximum, "minui": np.minimum}

_TABLES: list[tuple[ElementReader, dict[str, ElementwiseFunction]]] = [
    (as_stored, _OF_FLOATS),
    (as_signed, _OF_SIGNED),
    (as_unsigned, _OF_UNSIGNED),
]

for _reading, _functions in _TABLES:
    elementwise_meanings("arith", _reading, _functions)
elementwise_meanings("arith", as_double, {"extf": _unchanged})
elementwise_meanings(
    "arith", as_signed, dict.fromkeys(["extsi", "trunci", "sitofp", "index_cast"], _unchanged)
)
elementwise_meanings(
    "arith", as_unsigned, dict.fromkeys(["extui", "uitofp", "index_castui"], _unchanged)
)


def combine(kind: str, a: Data, b: Data, element: Type) -> Data:
    """One step of a reduction, whose `kind` is an op's name, perhaps without its last `i`."""
    for reading, functions in _TABLES:
        if function := functions.get(kind) or functions.get(f"{kind}i"):
            values = function(reading(a.values, element), reading(b.values, element))
            return Data.computed(cast_elements(np.asarray(values), element), a, b)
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


_DIVISIONS: dict[str, tuple[ElementReader, ElementwiseFunction]] = {
    "divsi": (as_signed, lambda a, b: (a - np.fmod(a, b)) // b),
    "divui": (as_unsigned, np.floor_divide),
    "ceildivsi": (as_signed, _round_up),
    "ceildivui": (as_unsigned, _round_up),
    "floordivsi": (as_signed, np.floor_divide),
    "remsi": (as_signed, np.fmod),
    "remui": (as_unsigned, np.remainder),
}
_SHIFTS: dict[str, tuple[ElementReader, ElementwiseFunction]] = {
    "shli": (as_unsigned, np.left_shift),
    "shrsi": (as_signed, np.right_shift),
    "shrui": (as_unsigned, np.right_shift),
}


def _divide(name: str, op: Op, run: Interpreter) -> Data:
    divisor = run.data(op.operands[1])
    if ((divisor.values == 0) & ~divisor.mask()).any():
        raise Fault(FaultKind.ARITHMETIC, "an integer is divided by zero")
    reading, function = _DIVISIONS[name]
    return apply_elementwise(op, run, function, reading)


def _shift(name: str, op: Op, run: Interpreter) -> Data:
    reading, function = _SHIFTS[name]
    width = width_of(_element(op))

    def shifted(values: Array, amount: Array) -> Data:
        return poison_where((amount < 0) | (amount >= width), np.asarray(function(values, amount)))

    return apply_elementwise(op, run, shifted, reading)


for _table, _run_as in (_DIVISIONS, _divide), (_SHIFTS, _shift):
    for _name in _table:
        meaning(f"arith.{_name}", lanewise=True)(partial(_run_as, _name))


@meaning(ops.ConstantOp, lanewise=True)
def _constant(op: ops.ConstantOp, run: Interpreter) -> Data:
    return attribute_data(op.attributes["value"])


_RELATIONS: dict[str, Callable[[Array, Array], Array]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}


@meaning(ops.CmpIOp, lanewise=True)
def _cmpi(op: ops.CmpIOp, run: Interpreter) -> Data:
    predicate = op.predicate
    return apply_elementwise(
        op, run, _RELATIONS[predicate[-2:]], as_unsigned if predicate[0] == "u" else as_signed
    )


@meaning(ops.CmpFOp, lanewise=True)
def _cmpf(op: ops.CmpFOp, run: Interpreter) -> Data:
    predicate = op.predicate

    def compare(a: Array, b: Array) -> Array:
        relation = _RELATIONS.get(predicate[1:])
        if_ordered = relation(a, b) if relation else predicate in ("true", "ord")
        return np.where(np.isnan(a) | np.isnan(b), predicate[0] in "ut", if_ordered)

    return apply_elementwise(op, run, compare)


@meaning(ops.SelectOp, lanewise=True)
def _select(op: ops.SelectOp, run: Interpreter) -> object:
    condition = run.data(op.condition)
    is_whole = op.condition.type is I1 and not isinstance(op.result.type, NumberType)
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

    return apply_elementwise(op, run, convert, as_double)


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
    return apply_elementwise(op, run, partial(_rounded, op), as_double)


def _power_of_two(scale: Array) -> Array:
    """Only the exponent of a scale counts."""
    return np.where(np.isnan(scale), scale, np.ldexp(0.5, np.frexp(scale)[1]))


@meaning(ops.ScalingTruncFOp, lanewise=True)
def _scaling_truncf(op: ops.ScalingTruncFOp, run: Interpreter) -> Data:
    return apply_elementwise(
        op, run, lambda x, scale: _rounded(op, x / _power_of_two(scale)), as_double
    )


elementwise_meanings(
    "arith", as_double, {"scaling_extf": lambda x, scale: x * _power_of_two(scale)}
)


@meaning(ops.BitcastOp, lanewise=True)
def _bitcast(op: Op, run: Interpreter) -> Data:
    return apply_elementwise(op, run, lambda values: values.view(dtype_of(_element(op))))


@meaning(ops.AddUIExtendedOp, lanewise=True)
def _add_extended(op: ops.AddUIExtendedOp, run: Interpreter) -> list[Data]:
    largest = (1 << width_of(_element(op))) - 1
    carry = apply_elementwise(
        op, run, lambda a, b: a > a.dtype.type(largest) - b, as_unsigned, result=1
    )
    return [apply_elementwise(op, run, np.add, as_unsigned), carry]


@meaning(ops.MulSIExtendedOp, ops.MulUIExtendedOp, lanewise=True)
def _multiply_extended(op: Op, run: Interpreter) -> list[Data]:
    reading = as_signed if isinstance(op, ops.MulSIExtendedOp) else as_unsigned
    width = width_of(_element(op))

    def high(a: Array, b: Array) -> Array:
        whole = np.asarray(a).astype(object) * np.asarray(b).astype(object)
        return np.asarray(whole >> width, a.dtype)

    return [
        apply_elementwise(op, run, np.multiply, reading),
        apply_elementwise(op, run, high, reading),
    ]
