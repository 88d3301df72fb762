"""Running shape constraints. A witness is whether its constraint holds."""

from itertools import zip_longest

from conversion import INDEX, Op
from conversion.interpret import Data, Fault, FaultKind, Interpreter, meaning
from dialects.shape import ops


def _require(holds: bool, problem: str) -> bool:
    if not holds:
        raise Fault(FaultKind.ASSERTION, problem)
    return holds


def _shapes(op: Op, run: Interpreter) -> list[list[int]]:
    return [run.data(value).defined("is used as a size").tolist() for value in op.operands]


@meaning(ops.ConstWitnessOp)
def _const_witness(op: ops.ConstWitnessOp, run: Interpreter) -> bool:
    return op.passing


@meaning(ops.CstrRequireOp)
def _cstr_require(op: ops.CstrRequireOp, run: Interpreter) -> bool:
    return _require(bool(run.integer(op.condition)), op.msg)


@meaning(ops.CstrEqOp)
def _cstr_eq(op: ops.CstrEqOp, run: Interpreter) -> bool:
    shapes = _shapes(op, run)
    return _require(all(shape == shapes[0] for shape in shapes), f"the shapes {shapes} differ")


@meaning(ops.CstrBroadcastableOp)
def _cstr_broadcastable(op: ops.CstrBroadcastableOp, run: Interpreter) -> bool:
    shapes = _shapes(op, run)
    columns = zip_longest(*map(reversed, shapes), fillvalue=1)
    holds = all(len(set(sizes) - {1}) <= 1 for sizes in columns)
    return _require(holds, f"the shapes {shapes} do not broadcast")


@meaning(ops.AssumingAllOp)
def _assuming_all(op: ops.AssumingAllOp, run: Interpreter) -> bool:
    return all(run.each(op.inputs))


@meaning(ops.AssumingOp)
def _assuming(op: ops.AssumingOp, run: Interpreter) -> list[object]:
    _require(bool(run[op.witness]), "the region assumes a constraint that does not hold")
    return run.region(op.body)


@meaning(ops.ShapeOfOp)
def _shape_of(op: ops.ShapeOfOp, run: Interpreter) -> Data:
    return Data.of(run.shape(op.source), INDEX)
