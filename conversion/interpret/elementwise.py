"""Ops that apply a NumPy function to each element."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from conversion.interpret.data import Data, check_same_shape
from conversion.interpret.interpreter import Interpreter
from conversion.interpret.meanings import meaning
from conversion.interpret.numbers import Array, ElementReader, as_stored, cast_elements, scalar_type
from conversion.interpret.type_meanings import held_type
from conversion.ir.core import Op

ElementwiseFunction = Callable[..., Array | Data]
"""Takes an array for each operand. It returns a `Data` to say that some results are poison."""


def apply_elementwise(
    op: Op,
    run: Interpreter,
    function: ElementwiseFunction,
    reader: ElementReader = as_stored,
    result: int = 0,
) -> Data:
    """Computes one result of an elementwise op. Each operand goes through `reader` first."""
    inputs, arrays = [], []
    for value in op.operands:
        inputs.append(data := run.data(value))
        arrays.append(reader(data.values, element := scalar_type(value.type)))
        if element is not held_type(value.type):
            check_same_shape(inputs[0].shape, data.shape)
    outcome = function(*arrays)
    if isinstance(outcome, Data):
        inputs.append(outcome)
        outcome = outcome.values
    return Data.computed(cast_elements(outcome, op.results[result].type), *inputs)


def elementwise_meanings(
    dialect: str, reader: ElementReader, functions: Mapping[str, ElementwiseFunction]
) -> None:
    """Gives a table of ops, by their names in a dialect, their meanings."""
    for name, function in functions.items():
        run_op = partial(apply_elementwise, function=function, reader=reader)
        meaning(f"{dialect}.{name}", lanewise=True)(run_op)


def poison_where(condition: Array, values: Array) -> Data:
    """The values, undefined where the condition holds."""
    return Data(values, np.broadcast_to(condition, values.shape))
