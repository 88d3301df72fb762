"""Calling a compiled function on NumPy arrays."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from conversion import AnyMemRef, MemRefType, Type, VectorType, pluralize
from conversion.interpret import Array, cast_elements, dtype_of
from dialects import llvm
from dialects.llvm.native.arrays import Allocation, Descriptor, free
from dialects.llvm.native.entries import holder_type
from dialects.llvm.native.executable import Executable
from dialects.llvm.native.parameters import Parameter
from dialects.llvm.native.signatures import Signature


class CompiledFunction:
    """A function of a compiled module. It returns None, its result, or a tuple of several.

    It releases the GIL, and may run in several threads at once.
    """

    def __init__(self, name: str, signature: Signature, executable: Executable) -> None:
        self.name, self.executable = name, executable
        self._parameters, self._returned, self._donated = signature
        self._room = [
            Parameter("a result", type_, type_, is_written=True)
            for type_ in self._returned
            if not isinstance(type_, AnyMemRef)
        ]
        self.result_types = list(self._returned)
        for position, donor in sorted(self._donated.items()):
            self.result_types.insert(position, self._parameters[donor].holder)

    def __call__(self, *arguments: ArrayLike) -> Any:  # Any: as the function's type says
        results = [
            array if isinstance(type_, AnyMemRef | VectorType) else array[()]
            for array, type_ in zip(self.results(*arguments), self.result_types, strict=True)
        ]
        return tuple(results) if len(results) > 1 else next(iter(results), None)

    def results(self, *arguments: ArrayLike) -> list[Array]:
        """Calls the function, and returns an array for each result, as `conversion.call` does."""
        arrays = self._accept(arguments)
        written = [np.zeros(getattr(each.holder, "shape", ()), each.dtype) for each in self._room]
        words = self._run([*self._parameters, *self._room], arrays + written)
        owners: dict[int, object] = {array.ctypes.data: array for array in arrays}
        results = [
            _take_buffer(type_, words, owners) if isinstance(type_, AnyMemRef) else written.pop(0)
            for type_ in self._returned
        ]
        for position, donor in sorted(self._donated.items()):
            results.insert(position, arrays[donor])
        return list(map(cast_elements, results, map(holder_type, self.result_types)))

    def _run(self, parameters: Sequence[Parameter], arrays: Sequence[Array]) -> Iterator[int]:
        """Passes a descriptor of each array, and returns the words of those that come back."""
        words: list[int] = []
        ranked: list[Array] = []  # what the unranked descriptors point to
        for parameter, array in zip(parameters, arrays, strict=True):
            fields = parameter.descriptor(array)
            if not isinstance(parameter.holder, MemRefType):
                ranked.append(np.array(fields, np.int64))
                fields = [array.ndim - len(parameter.lanes), ranked[-1].ctypes.data]
            words += fields
        frame = np.array(words + [0] * sum(map(_returned_words, self._returned)), np.int64)
        self.executable.run(self.name, frame.ctypes.data)
        return map(int, frame[len(words) :])

    def _accept(self, arguments: Sequence[ArrayLike]) -> list[Array]:
        """A tensor that shares memory with another argument is copied, if either is written."""
        parameters = self._parameters
        if len(arguments) != len(parameters):
            count = pluralize(len(parameters), "argument")
            raise TypeError(f"@{self.name} takes {count}, but got {len(arguments)}")
        arrays = list(map(Parameter.accept, parameters, arguments))
        writers = [n for n, parameter in enumerate(parameters) if parameter.is_written]
        for writer, other in product(writers, range(len(arrays))):
            if other != writer and np.may_share_memory(arrays[writer], arrays[other]):
                copied = writer if parameters[writer].is_value else other
                if parameters[copied].is_value:
                    arrays[copied] = parameters[copied].accept(arrays[copied].copy())
        return arrays

    def __repr__(self) -> str:
        return f"<compiled function @{self.name}>"


def _returned_words(type_: Type) -> int:
    if isinstance(type_, MemRefType):
        return Descriptor.length(type_.rank)
    return 2 if isinstance(type_, AnyMemRef) else 0


def _take_buffer(type_: AnyMemRef, words: Iterator[int], owners: dict[int, object]) -> Array:
    """A result is the caller's to free, unless it is an argument, a global or an earlier result."""
    fields = list(islice(words, _returned_words(type_)))
    if isinstance(type_, MemRefType):
        descriptor = Descriptor(fields)
    else:
        descriptor = Descriptor.at(*fields)
        free(fields[1])
    if descriptor.allocated == llvm.NOT_ALLOCATED:  # it may be read-only, and goes with the code
        return descriptor.array(dtype_of(type_.element)).copy()
    if descriptor.allocated not in owners:
        owners[descriptor.allocated] = Allocation(descriptor.allocated)
    owner = owners[descriptor.allocated]
    array = descriptor.array(dtype_of(type_.element), owner)
    if isinstance(owner, np.ndarray):
        array.flags.writeable = owner.flags.writeable
    return array
