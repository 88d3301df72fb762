"""Running loads and stores. A subgraph runs in the order of its text."""

from conversion import AnyTensor, ElementsAttr, FloatAttr, IntegerAttr, element_of
from conversion.interpret import (
    CannotRun,
    Data,
    Interpreter,
    attribute_data,
    holds_numbers,
    meaning,
)
from dialects.ml_program import ops


def _stored(run: Interpreter) -> dict[ops.GlobalOp, object]:
    return run.kept(_stored, dict)


def _initial_value(op: ops.GlobalOp) -> Data:
    if isinstance(op.value, ElementsAttr | IntegerAttr | FloatAttr):
        return attribute_data(op.value)
    shape = getattr(op.type, "shape", None if isinstance(op.type, AnyTensor) else ())
    if op.value is not None or shape is None or None in shape or not holds_numbers(op.type):
        raise CannotRun(f"the file does not hold the value of @{op.sym_name}")
    return Data.unwritten(shape, element_of(op.type))


@meaning(ops.LoadOp)
def _load(op: ops.LoadOp, run: Interpreter) -> list[object]:
    definition, stored = op.definition(run.symbols), _stored(run)
    value = stored[definition] if definition in stored else _initial_value(definition)
    return [value.read() if isinstance(value, Data) else value, *op.results[1:]]


@meaning(ops.StoreOp)
def _store(op: ops.StoreOp, run: Interpreter) -> list[object]:
    is_tensor = isinstance(op.value.type, AnyTensor)
    value = run.data(op.value).read() if is_tensor else run[op.value]
    _stored(run)[op.definition(run.symbols)] = value
    return [*op.results]


@meaning(ops.TokenOp)
def _token(op: ops.TokenOp, run: Interpreter) -> object:
    """A token holds nothing but itself."""
    return op.token
