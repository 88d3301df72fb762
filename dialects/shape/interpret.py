"""Running shape computations and constraints.

A shape or a size is held as its extent tensor or index is, or else it is an `Invalid`. A witness
is whether its constraint holds.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise, zip_longest
from math import prod
from typing import Any

from conversion import INDEX, Op, Value
from conversion.interpret import Data, Fault, FaultKind, Interpreter, meaning
from dialects.shape import arithmetic, ops
from dialects.shape.types import ValueShapeType, can_hold_error

Shape = list[int]


class Invalid(Exception):
    """The error that a shape or a size holds. Raising one makes it the result of an op."""


class _WithShape:
    """What a `!shape.value_shape` holds."""

    def __init__(self, value: object, shape: Shape) -> None:
        self.value, self.shape = value, shape


def _require(holds: bool, problem: str) -> bool:
    if not holds:
        raise Fault(FaultKind.ASSERTION, problem)
    return holds


def _valid(value: Value, run: Interpreter) -> object:
    if isinstance(held := run[value], Invalid):
        raise held
    return held


def _numbers(value: Value, run: Interpreter) -> Any:  # Any: a list for a shape, or else an int
    held = _valid(value, run)
    data = held.value if isinstance(held, _WithShape) else run.data(value)
    assert isinstance(data, Data)
    return data.defined("is used as a size").tolist()


def _shape_of(value: Value, run: Interpreter) -> Shape:
    if isinstance(value.type, ValueShapeType):
        _valid(value, run)
        return run.held(value, _WithShape).shape
    return list(run.shape(value))


def _columns(*shapes: Shape) -> list[set[int]]:
    """For each dimension of the broadcast, the extents there that are not 1."""
    aligned = zip_longest(*map(reversed, shapes), fillvalue=1)
    return [set(extents) - {1} for extents in aligned][::-1]


def _are_broadcastable(*shapes: Shape) -> bool:
    return all(len(extents) <= 1 for extents in _columns(*shapes))


def _are_equal(*shapes: Shape) -> bool:
    return all(a == b for a, b in pairwise(shapes))


def _broadcast(*shapes: Shape) -> Shape:
    if not _are_broadcastable(*shapes):
        raise Invalid(f"the shapes {list(shapes)} do not broadcast")
    return [max(extents, default=1) for extents in _columns(*shapes)]


def _meet(*shapes: Shape) -> Shape:
    if not _are_equal(*shapes):
        raise Invalid(f"the shapes {list(shapes)} differ")
    return shapes[0]


def _extent(shape: Shape, index: int) -> int:
    if not 0 <= index < len(shape):
        raise Invalid(f"the shape {shape} has no extent {index}")
    return shape[index]


def _split(shape: Shape, index: int) -> tuple[Shape, Shape]:
    if abs(index) > len(shape):
        raise Invalid(f"the shape {shape} cannot be split at {index}")
    return shape[:index], shape[index:]


def _divide(a: int, b: int) -> int:
    if not b:
        raise Fault(FaultKind.ARITHMETIC, "a size is divided by zero")
    return a // b


def _extremum(pick: Callable[[int, int], int], a: Shape | int, b: Shape | int) -> Shape | int:
    if isinstance(a, int) and isinstance(b, int):
        return pick(a, b)
    if isinstance(a, int) or isinstance(b, int) or len(a) != len(b):
        raise Invalid(f"{a} and {b} differ in rank")
    return list(map(pick, a, b))


def _same(numbers: object) -> object:
    return numbers


_FUNCTIONS: dict[type[Op], Callable[..., object]] = {
    arithmetic.AddOp: int.__add__,
    arithmetic.AnyOp: _meet,
    arithmetic.BroadcastOp: _broadcast,
    arithmetic.ConcatOp: list.__add__,
    arithmetic.DivOp: _divide,
    arithmetic.FromExtentsOp: lambda *extents: list(extents),
    arithmetic.FromExtentTensorOp: _same,
    arithmetic.GetExtentOp: _extent,
    arithmetic.IndexToSizeOp: _same,
    arithmetic.IsBroadcastableOp: _are_broadcastable,
    arithmetic.MaxOp: partial(_extremum, max),
    arithmetic.MeetOp: _meet,
    arithmetic.MinOp: partial(_extremum, min),
    arithmetic.MulOp: int.__mul__,
    arithmetic.NumElementsOp: prod,
    arithmetic.RankOp: len,
    arithmetic.SizeToIndexOp: _same,
    arithmetic.SplitAtOp: _split,
    arithmetic.ToExtentTensorOp: _same,
    arithmetic.ValueAsShapeOp: _same,
}


def _results(op: Op, compute: Callable[[], Any]) -> list[object]:  # Any: numbers, or two lists
    """An error is a fault where a result's type cannot hold it."""
    try:
        given = compute()
    except Invalid as error:
        if not all(can_hold_error(result.type) for result in op.results):
            raise Fault(FaultKind.SHAPE, str(error)) from None
        return [error] * len(op.results)
    pairs = zip(given if isinstance(given, tuple) else [given], op.results, strict=True)
    return [Data.of(numbers, INDEX if can_hold_error(r.type) else r.type) for numbers, r in pairs]


@meaning(*(kind.name for kind in _FUNCTIONS))
def _compute(op: Op, run: Interpreter) -> list[object]:
    return _results(op, lambda: _FUNCTIONS[type(op)](*(_numbers(v, run) for v in op.operands)))


@meaning(arithmetic.ShapeEqOp)
def _shape_eq(op: arithmetic.ShapeEqOp, run: Interpreter) -> bool:
    """All errors count as equal."""
    are_invalid = [isinstance(held, Invalid) for held in run.each(op.operands)]
    if any(are_invalid):
        return all(are_invalid)
    return _are_equal(*(_numbers(value, run) for value in op.operands))


@meaning(arithmetic.ConstShapeOp, arithmetic.ConstSizeOp)
def _constant(op: arithmetic.ConstShapeOp | arithmetic.ConstSizeOp, run: Interpreter) -> Data:
    return Data.of(op.value if isinstance(op, arithmetic.ConstSizeOp) else op.extents, INDEX)


@meaning(arithmetic.ShapeOfOp)
def _measure(op: arithmetic.ShapeOfOp, run: Interpreter) -> list[object]:
    return _results(op, lambda: _shape_of(op.source, run))


@meaning(arithmetic.DimOp)
def _dim(op: arithmetic.DimOp, run: Interpreter) -> list[object]:
    return _results(op, lambda: _extent(_shape_of(op.source, run), _numbers(op.index, run)))


@meaning(arithmetic.WithShapeOp)
def _with_shape(op: arithmetic.WithShapeOp, run: Interpreter) -> object:
    try:
        shape, held = _meet(_shape_of(op.source, run), _numbers(op.shape, run)), run[op.source]
    except Invalid as error:
        return error
    return held if isinstance(held, _WithShape) else _WithShape(held, shape)


@meaning(arithmetic.ValueOfOp)
def _value_of(op: arithmetic.ValueOfOp, run: Interpreter) -> object:
    if isinstance(error := run[op.source], Invalid):
        raise Fault(FaultKind.SHAPE, str(error))
    return run.held(op.source, _WithShape).value


@meaning(arithmetic.DebugPrintOp)
def _debug_print(op: arithmetic.DebugPrintOp, run: Interpreter) -> object:
    held = run[op.source]
    run.write(f"{'[invalid]' if isinstance(held, Invalid) else _numbers(op.source, run)}\n")
    return held


@meaning(arithmetic.ReduceOp)
def _reduce(op: arithmetic.ReduceOp, run: Interpreter) -> list[object]:
    if isinstance(run[op.shape], Invalid):
        return _results(op, lambda: _valid(op.shape, run))
    carried = run.each(op.inits)
    for pair in enumerate(_numbers(op.shape, run)):
        carried = run.region(op.body, [*(Data.of(number, INDEX) for number in pair), *carried])
    return carried


@meaning(ops.ConstWitnessOp)
def _const_witness(op: ops.ConstWitnessOp, run: Interpreter) -> bool:
    return op.passing


@meaning(ops.CstrRequireOp)
def _cstr_require(op: ops.CstrRequireOp, run: Interpreter) -> bool:
    return _require(bool(run.integer(op.condition)), op.msg)


@meaning(ops.CstrEqOp, ops.CstrBroadcastableOp)
def _constrain(op: ops.ShapeConstraintOp, run: Interpreter) -> bool:
    check = _meet if isinstance(op, ops.CstrEqOp) else _broadcast
    try:
        check(*(_numbers(value, run) for value in op.operands))
    except Invalid as error:
        raise Fault(FaultKind.ASSERTION, str(error)) from None
    return True


@meaning(ops.AssumingAllOp)
def _assuming_all(op: ops.AssumingAllOp, run: Interpreter) -> bool:
    return all(run.each(op.inputs))


@meaning(ops.AssumingOp)
def _assuming(op: ops.AssumingOp, run: Interpreter) -> list[object]:
    _require(bool(run[op.witness]), "the region assumes a constraint that does not hold")
    return run.region(op.body)
