"""Running arithmetic. Integers wrap, poison is undefined, and fast-math flags are ignored."""

import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from conversion import I1, BufferLike, IntegerType, Op, Type, element_of, width_of
from conversion.interpret import (
    Array,
    Buffer,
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
    held_type,
    lanes_of,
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

_CONVERSIONS: dict[ElementReader, list[str]] = {
    as_double: ["extf"],
    as_signed: ["extsi", "sitofp", "index_cast"],
    as_unsigned: ["extui", "uitofp", "index_castui"],
}

for _reader, _functions in _TABLES:
    elementwise_meanings("arith", _reader, _functions)
for _reader, _names in _CONVERSIONS.items():
    elementwise_meanings("arith", _reader, dict.fromkeys(_names, _unchanged))


def combine(kind: str, a: Data, b: Data, element: Type) -> Data:
    """One step of a reduction, whose `kind` is an op's name, perhaps without its last `i`."""
    for reader, functions in _TABLES:
        if function := functions.get(kind) or functions.get(f"{kind}i"):
            values = function(reader(a.values, element), reader(b.values, element))
            return Data.computed(cast_elements(np.asarray(values), element), a, b)
    return b  # "assign"


def neutral(kind: str, element: Type) -> Data:
    """The identity element of a reduction."""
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


_WRAPPING: dict[str, ElementwiseFunction] = {
    **{name: _OF_SIGNED[name] for name in ("addi", "subi", "muli")},
    "trunci": _unchanged,
}
_OVERFLOW_FLAGS: dict[str, ElementReader] = {"nsw": as_signed, "nuw": as_unsigned}


def _poison_overflow(op: Op, run: Interpreter, function: ElementwiseFunction, result: Data) -> Data:
    """`result`, but poison where it has wrapped although the op's flags promise otherwise.

    The index dialect shares these meanings, and has no flags.
    """
    flags = getattr(op, "overflow", "none")
    if flags == "none":
        return result
    for flag, reader in _OVERFLOW_FLAGS.items():
        if flag in flags:
            operands = (reader(run.data(v).values, element_of(v.type)) for v in op.operands)
            unbounded = function(*(np.asarray(each).astype(object) for each in operands))
            wraps = np.asarray(
                unbounded != np.asarray(reader(result.values, _element(op))).astype(object)
            )
            result = Data(result.values, result.mask() | wraps)
    return result


def _wrap(name: str, op: Op, run: Interpreter) -> Data:
    function = _WRAPPING[name]
    return _poison_overflow(op, run, function, apply_elementwise(op, run, function, as_signed))


def _divide(name: str, op: Op, run: Interpreter) -> Data:
    (reader, function), element = _DIVISIONS[name], _element(op)
    dividend, divisor = map(run.data, op.operands)
    if ((divisor.values == 0) & ~divisor.mask()).any():
        raise Fault(FaultKind.ARITHMETIC, "an integer is divided by zero")
    lowest = -1 << width_of(element) - 1

    def divided(a: Array, b: Array) -> Array | Data:
        overflows = name.endswith("divsi") and (a == lowest) & (b == -1)
        if np.count_nonzero(overflows) and (overflows & ~dividend.mask() & ~divisor.mask()).any():
            raise Fault(FaultKind.ARITHMETIC, f"{lowest} is divided by -1, which overflows")
        if getattr(op, "exact", False):
            return poison_where(a % b != 0, np.asarray(function(a, b)))
        return function(a, b)

    return apply_elementwise(op, run, divided, reader)


def _shift(name: str, op: Op, run: Interpreter) -> Data:
    reader, function = _SHIFTS[name]
    width = width_of(_element(op))

    def shifted(values: Array, amount: Array) -> Data:
        result, is_poison = np.asarray(function(values, amount)), (amount < 0) | (amount >= width)
        if getattr(op, "exact", False):
            is_poison = is_poison | (result << amount != values)
        return poison_where(is_poison, result)

    result = apply_elementwise(op, run, shifted, reader)
    return _poison_overflow(op, run, lambda values, amount: values << amount % width, result)


for _table, _run_as in (_WRAPPING, _wrap), (_DIVISIONS, _divide), (_SHIFTS, _shift):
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
    reader = as_unsigned if predicate[0] == "u" else as_signed
    return apply_elementwise(op, run, _RELATIONS[predicate[-2:]], reader)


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
    is_whole = op.condition.type is I1 and not isinstance(held_type(op.result.type), NumberType)
    if is_whole:
        return [run[op.true_value if run.integer(op.condition) else op.false_value]]
    if_true, if_false = run.data(op.true_value), run.data(op.false_value)
    if op.condition.type is not I1:
        check_same_shape(condition.shape, run.shape(op.true_value))
        check_same_shape(condition.shape, run.shape(op.false_value))
        lanes = lanes_of(_element(op))
        condition = condition.read((..., *[None] * len(lanes))) if lanes else condition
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
    mode, nearest = op.roundingmode, cast_elements(exact, _element(op))
    if mode in (None, "to_nearest_even"):
        return nearest
    near = nearest.astype(np.float64)
    other = np.nextafter(nearest, np.copysign(np.inf, exact - near).astype(nearest.dtype))
    if mode in _OVERSHOOTS:
        return np.where(_OVERSHOOTS[mode](near, exact), other, nearest)
    is_tie = other.astype(np.float64) - exact == exact - near
    return np.where(is_tie & (abs(near) < abs(exact)), other, nearest)


@meaning(ops.TruncFOp, lanewise=True)
def _truncf(op: ops.TruncFOp, run: Interpreter) -> Data:
    return apply_elementwise(op, run, partial(_rounded, op), as_double)


def _scale_in(scale: Array, element: Type) -> Array:
    """Only the exponent of a scale counts, as far as `f8E8M0FNU` can hold it."""
    exponent = np.frexp(np.maximum(abs(scale), 2.0**-127))[1]
    power = np.where(np.isfinite(scale), np.ldexp(0.5, exponent), np.nan)
    return as_double(cast_elements(power, element), element)


@meaning(ops.ScalingTruncFOp, lanewise=True)
def _scaling_truncf(op: ops.ScalingTruncFOp, run: Interpreter) -> Data:
    """MLIR defines it as a division in the input's type, and then a `truncf`."""
    element = element_of(op.input.type)

    def scaled(values: Array, scale: Array) -> Array:
        quotient = cast_elements(values / _scale_in(scale, element), element)
        return _rounded(op, as_double(quotient, element))

    return apply_elementwise(op, run, scaled, as_double)


@meaning(ops.ScalingExtFOp, lanewise=True)
def _scaling_extf(op: ops.ScalingExtFOp, run: Interpreter) -> Data:
    return apply_elementwise(
        op, run, lambda x, scale: x * _scale_in(scale, _element(op)), as_double
    )


@meaning(ops.BitcastOp, lanewise=True)
def _bitcast(op: Op, run: Interpreter) -> Data | Buffer:
    (source,), element = op.operands, _element(op)
    if isinstance(source.type, BufferLike):
        old = run.buffer(source)
        return Buffer(old.allocation, element, old.shape, old.strides, old.offset, old.start)
    # The bits above a narrow integer repeat its sign, and those above a narrow float must be zero.
    reader = as_unsigned if isinstance(element_of(source.type), IntegerType) else as_stored
    return apply_elementwise(op, run, lambda values: values.view(dtype_of(element)), reader)


@meaning(ops.AddUIExtendedOp, lanewise=True)
def _add_extended(op: ops.AddUIExtendedOp, run: Interpreter) -> list[Data]:
    largest = (1 << width_of(_element(op))) - 1
    carry = apply_elementwise(
        op, run, lambda a, b: a > a.dtype.type(largest) - b, as_unsigned, result=1
    )
    return [apply_elementwise(op, run, np.add, as_unsigned), carry]


@meaning(ops.MulSIExtendedOp, ops.MulUIExtendedOp, lanewise=True)
def _multiply_extended(op: Op, run: Interpreter) -> list[Data]:
    reader = as_signed if isinstance(op, ops.MulSIExtendedOp) else as_unsigned
    width = width_of(_element(op))

    def high(a: Array, b: Array) -> Array:
        whole = np.asarray(a).astype(object) * np.asarray(b).astype(object)
        return np.asarray(whole >> width, a.dtype)

    return [
        apply_elementwise(op, run, np.multiply, reader),
        apply_elementwise(op, run, high, reader),
    ]
