"""What a function did with some inputs, and whether its converted form does the same."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from conversion.interpret.buffers import Buffer
from conversion.interpret.calls import Invocation
from conversion.interpret.check.signatures import Correspondence, Place
from conversion.interpret.data import Data
from conversion.interpret.faults import Fault, FaultKind
from conversion.interpret.heap import Storage
from conversion.interpret.interpreter import Interpreter
from conversion.interpret.numbers import Array
from conversion.interpret.type_meanings import part_names, part_slices, part_types
from conversion.ir.diagnostics import Diagnostic
from conversion.ir.interfaces import FunctionLike
from conversion.ir.types import AnyMemRef, TensorLike

MAX_STEPS = 2_000_000
_ROUNDING_ERROR = 1e-3
"""Floats that differ by less get a hint about the tolerance."""


class Rules(NamedTuple):
    """What is asked of a converted function."""

    frees_memory: bool = False
    may_write_arguments: bool = False
    tolerance: float = 0.0


class Difference(Exception):
    """The converted function does something else. The message follows "changes"."""

    def __init__(self, message: str, help: str = "") -> None:
        super().__init__(message)
        self.notes = [Diagnostic("help", help)] if help else []


class _Observed:
    """A call, and what it prints."""

    def __init__(self, function: FunctionLike, inputs: Sequence[Data], gap: int) -> None:
        self._printed: list[str] = []
        run = Interpreter(self._printed.append, MAX_STEPS)
        run.write_aside = lambda text: None
        self.call = Invocation(function, inputs, run, gap)

    @property
    def lines(self) -> list[str]:
        return "".join(self._printed).split("\n")


class Trial:
    """One run of an original function. Making it raises a `Fault` if that run is undefined."""

    def __init__(self, function: FunctionLike, inputs: Sequence[Data], gap: int) -> None:
        self.signature, self.inputs, self.gap = function.signature_type, inputs, gap
        self.writable = [
            any(isinstance(part, AnyMemRef) for part in part_types([type_]))
            or function.is_argument_writable(i)
            for i, type_ in enumerate(self.signature.inputs)
        ]
        self.donated = function.donated_results()
        self.argument_parts = part_slices(self.signature.inputs)
        self.result_parts = part_slices(self.signature.results)
        self.argument_names = part_names("argument", self.signature.inputs)
        self.result_names = part_names("result", self.signature.results)
        observed = _Observed(function, inputs, gap)
        self.results, self.lines = observed.call.results(), observed.lines
        self.buffers = [
            argument.read() if isinstance(argument, Buffer) else None
            for argument in observed.call.arguments
        ]
        """What each part of the arguments ends as, if it is a memref."""

    def repeat(self, function: FunctionLike, match: Correspondence, rules: Rules) -> list[int]:
        """Runs a converted function. Raises a `Difference` or a `Fault` unless it does the same.

        Returns the positions of the results that are nowhere to be found.
        """
        observed = _Observed(function, list(self._inputs_for(match)), self.gap)
        call = observed.call
        if function.is_public and not rules.may_write_arguments:
            for place, is_writable in zip(match.arguments, self.writable, strict=True):
                if not is_writable and not _is_marked_writable(function, place):
                    call.protect(place.parts)
        results, arguments = call.results(), [argument.read() for argument in call.arguments]

        def compare(place: Place, expected: Sequence[Data | None], names: Sequence[str]) -> None:
            found = place.encoding.merge((arguments if place.is_argument else results)[place.parts])
            for name, was, now in zip(names, expected, found, strict=True):
                if was is not None:
                    _compare(name, was, now, rules)

        _compare_printed(self.lines, observed.lines)
        for place, parts in zip(match.arguments, self.argument_parts, strict=True):
            if any(self.buffers[parts]):
                names = [f"what {name} ends as" for name in self.argument_names[parts]]
                compare(place, self.buffers[parts], names)
        lost = []
        for position, parts in enumerate(self.result_parts):
            expected = self.results[parts]
            donor = self.donated.get(position)
            if found := match.results[position] or (donor is not None and match.arguments[donor]):
                compare(found, expected, self.result_names[parts])
            elif not any(np.array_equal(expected[0].values, each.values) for each in arguments):
                lost.append(position)
        if rules.frees_memory:
            _check_ownership(call)
        return lost

    def _inputs_for(self, match: Correspondence) -> Iterator[Data]:
        for place, parts in zip(match.arguments, self.argument_parts, strict=True):
            yield from place.encoding.split(self.inputs[parts])
        if match.workspace is not None:
            size = match.workspace.count or 0
            yield Data(np.zeros(size, np.int8), np.ones(size, bool))
        for output, parts in zip(match.results, self.result_parts, strict=True):
            if output and output.is_argument:
                for part in output.encoding.split(self.results[parts]):
                    yield Data(np.zeros_like(part.values), np.ones(part.shape, bool))


def _is_marked_writable(function: FunctionLike, place: Place) -> bool:
    """A pass may mark an argument that the program asks it to write."""
    starts = [parts.start for parts in part_slices(function.signature_type.inputs)]
    return place.parts.start in starts and bool(
        function.is_argument_writable(starts.index(place.parts.start))
    )


def _compare_printed(was_printed: Sequence[str], printed: Sequence[str]) -> None:
    for number, (was, now) in enumerate(zip_longest(was_printed, printed), 1):
        if was != now:
            raise Difference(f"line {number} of what is printed: it is {now!r}, but was {was!r}")


def _compare(what: str, was: Data, now: Data, rules: Rules) -> None:
    if was.shape != now.shape:
        raise Difference(f"{what}: its sizes are {list(now.shape)}, but were {list(was.shape)}")
    a, b = now.values, was.values
    is_same = (a == b) | ((a != a) & (b != b))
    if rules.tolerance:
        is_same |= _are_close(a, b, rules.tolerance)
    differing = np.argwhere((~is_same | now.mask()) & ~was.mask())
    if len(differing):
        first = tuple(differing[0].tolist())
        subject = f"element {list(first)}" if first else "it"
        shown = "undefined" if now.mask()[first] else str(a[first])
        is_near = not now.mask()[first] and _are_close(a[first], b[first], _ROUNDING_ERROR)
        help = "to allow for rounding, pass --check-tolerance, or tolerance= in Python"
        message = f"{what}: {subject} is {shown}, but was {b[first]!s}"
        raise Difference(message, help if is_near else "")


def _are_close(a: Array, b: Array, tolerance: float) -> Array:
    """Integers are never close."""
    if a.dtype.kind in "biu":
        return np.zeros(a.shape, bool)
    return np.asarray(np.isclose(a.astype(complex), b.astype(complex), tolerance, tolerance))


def _check_ownership(call: Invocation) -> None:
    """Raises a fault on a leak, or if a caller outside the module could not free each result."""
    heap = call.run.heap
    if any(isinstance(type_, TensorLike) for type_ in call.function.signature_type.results):
        # A returned tensor may lie in any such buffer, which a later tool will then hand over.
        heap.live = {memory: None for memory in heap.live if not memory.is_behind_tensor}
    if leak := heap.leak():
        raise leak
    names = part_names("result", call.function.signature_type.results)
    for name, result in zip(names, call.returned, strict=True):
        if call.function.is_public and isinstance(result, Buffer):
            memory = result.allocation
            if memory.storage not in (Storage.HEAP, Storage.TENSOR) or memory.freed_at is not None:
                what = memory.storage.value if memory.freed_at is None else "returned twice"
                problem = f"the caller owns {name}, but it is {what}"
                raise Fault(FaultKind.BAD_FREE, problem, call.function.origin)
            memory.free(call.function.origin)
