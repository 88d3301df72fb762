"""Calling a function from outside the program."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TextIO

import numpy as np

from conversion.interpret.buffers import Buffer
from conversion.interpret.data import Data, check_same_shape, check_shape, without_lanes
from conversion.interpret.faults import CannotRun, Fault, RunError
from conversion.interpret.heap import Storage
from conversion.interpret.interpreter import Interpreter
from conversion.interpret.numbers import Array, NumberType, holds_numbers
from conversion.interpret.printing import vector_text
from conversion.interpret.tensors import read_all
from conversion.interpret.type_meanings import (
    from_parts,
    part_names,
    part_slices,
    part_types,
    to_parts,
)
from conversion.ir.core import Op
from conversion.ir.diagnostics import did_you_mean, pluralize
from conversion.ir.interfaces import FunctionLike
from conversion.ir.symbols import SymbolTable
from conversion.ir.types import AnyMemRef, ShapedType
from conversion.support.limits import room_for_ir

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Invocation:
    """One call of a function, with a heap of its own.

    Arguments and results are listed part by part. A memref gets a copy of its data, in a layout
    with `gap` wherever its type allows.
    """

    def __init__(
        self, function: FunctionLike, inputs: Sequence[Data], run: Interpreter, gap: int = 0
    ) -> None:
        self.function, self.run = function, run
        types = function.signature_type.inputs
        self.arguments: list[Data | Buffer] = []
        for data, type_ in zip(inputs, part_types(types), strict=True):
            if isinstance(type_, ShapedType):
                check_shape(without_lanes(data.shape, type_.element), type_)
            elif isinstance(type_, NumberType):
                check_same_shape(data.shape, ())
            self.arguments.append(
                Buffer.holding(run.heap, type_, data, Storage.ARGUMENT, function.origin, gap)
                if isinstance(type_, AnyMemRef)
                else data.read()  # a tensor of its own, which the function may deallocate
            )
        self.returned: list[Data | Buffer] = []
        for position, parts in enumerate(part_slices(types)):
            if function.is_argument_writable(position) is False:
                self.protect(parts)

    def protect(self, parts: slice) -> None:
        """Makes it a fault to write some arguments."""
        for argument in self.arguments[parts]:
            if isinstance(argument, Buffer):
                argument.allocation.is_read_only = True

    def results(self) -> list[Data]:
        """Runs the function. The buffers that it returns are the caller's, and so no leaks."""
        signature = self.function.signature_type
        arguments = from_parts(iter(self.arguments), signature.inputs)
        with room_for_ir(), np.errstate(all="ignore"):
            returned = to_parts(self.run.call(self.function, arguments))
        self.returned = [each for each in returned if isinstance(each, Data | Buffer)]
        for each in (*self.arguments, *self.returned):
            if isinstance(each, Buffer):
                each.allocation.pending.clear()  # the caller waits for these transfers
        names = part_names("result", signature.results)
        try:
            if not len(self.returned) == len(returned) == len(names):
                raise CannotRun("a result is not made of numbers")
            results = [read_all(each) for each in self.returned]
            for name, data in zip(names, results, strict=True):
                data.defined(f"is returned as {name}")
        except RunError as error:
            exits = self.function.returns()
            error.locate(exits[0].origin if len(exits) == 1 else self.function.origin)
            raise
        for each in self.returned:
            if isinstance(each, Buffer):
                self.run.heap.live.pop(each.allocation, None)
        return results


def check_callable(function: FunctionLike) -> None:
    """Raises `CannotRun` unless the function takes and returns only numbers."""
    signature = function.signature_type
    for type_ in part_types([*signature.inputs, *signature.results]):
        if not holds_numbers(type_):
            problem = f"no array can stand for a value of type {type_}"
            help = "a plugin can give a type a meaning with @conversion.interpret.type_meaning"
            raise CannotRun(problem, function.origin, help=help)


def _function_named(module: Op, name: str) -> FunctionLike:
    functions = {
        symbol: op
        for symbol, op in SymbolTable(module).items()
        if isinstance(op, FunctionLike) and not op.is_declaration
    }
    if name not in functions:
        help = did_you_mean(name, functions) or f"it defines: {', '.join(functions) or 'none'}"
        raise CannotRun(f"the module defines no function @{name}", help=help)
    check_callable(functions[name])
    return functions[name]


def call(
    module: Op,
    name: str = "main",
    *arguments: ArrayLike,
    output: TextIO | None = None,
    check_leaks: bool = False,
) -> list[Array]:
    """Runs the function called `name`, and returns its results. It prints to `output`.

    An array that is passed as a memref is updated in place, or must not be written if it is
    read-only. A value that is held as a tuple is passed and returned as one array for each part.
    Raises a `Fault` if the program goes wrong, and `CannotRun` if it cannot be run.
    """
    function = _function_named(module, name)
    types = part_types(function.signature_type.inputs)
    if len(arguments) != len(types):
        problem = f"@{name} takes {pluralize(len(types), 'argument')}, but got {len(arguments)}"
        raise CannotRun(problem, function.origin)
    inputs = [Data.of(np.array(given), t) for given, t in zip(arguments, types, strict=True)]
    invocation = Invocation(function, inputs, Interpreter((output or sys.stdout).write))
    arrays = {i: given for i, given in enumerate(arguments) if isinstance(given, np.ndarray)}
    for position, array in arrays.items():
        if not array.flags.writeable:
            invocation.protect(slice(position, position + 1))
    results = invocation.results()
    if check_leaks and (leak := invocation.run.heap.leak()):
        raise leak
    for position, array in arrays.items():
        if isinstance(buffer := invocation.arguments[position], Buffer) and array.flags.writeable:
            final = buffer.read().values
            np.copyto(array, final, "unsafe", where=final != inputs[position].values)
    return [np.array(data.values) for data in results]


def run_main(module: Op, name: str, write: Callable[[str], object]) -> Fault | None:
    """`--run`: writes what a function prints and then what it returns. Returns any leak."""
    function = _function_named(module, name)
    if function.signature_type.inputs:
        help = "call it from a function that takes none, or with conversion.interpret.call"
        raise CannotRun(f"--run cannot pass arguments to @{name}", function.origin, help=help)
    invocation = Invocation(function, [], Interpreter(write))
    types = part_types(function.signature_type.results)
    for data, type_ in zip(invocation.results(), types, strict=True):
        write(f"{vector_text(data.values, type_)}\n")
    return invocation.run.heap.leak()
