"""What a function did with some inputs, and whether its converted form does the same."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from conversion.interpret.buffers import Buffer
from conversion.interpret.calls import Invocation
from conversion.interpret.casts import merge, split
from conversion.interpret.check.signatures import Correspondence
from conversion.interpret.data import Data, without_lanes
from conversion.interpret.faults import Fault, FaultKind
from conversion.interpret.heap import Storage
from conversion.interpret.interpreter import Interpreter
from conversion.ir.attributes import TRUE
from conversion.ir.base import Type
from conversion.ir.interfaces import FunctionLike
from conversion.ir.types import AnyMemRef, element_of

MAX_STEPS = 2_000_000


class Rules(NamedTuple):
    """What is asked of a converted function."""

    frees_memory: bool = False
    may_write_arguments: bool = False
    tolerance: float = 0.0


class Difference(Exception):
    """The converted function does something else. The message follows "changes"."""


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
            isinstance(type_, AnyMemRef) or TRUE in function.writable_marks(i)
            for i, type_ in enumerate(self.signature.inputs)
        ]
        observed = _Observed(function, inputs, gap)
        self.results, self.lines = observed.call.results(), observed.lines
        self.buffers = {
            position: argument.read()
            for position, argument in enumerate(observed.call.arguments)
            if isinstance(argument, Buffer)
        }

    def repeat(self, function: FunctionLike, match: Correspondence, rules: Rules) -> list[int]:
        """Runs a converted function. Raises a `Difference` or a `Fault` unless it does the same.

        Returns the positions of the results that are nowhere to be found.
        """
        observed = _Observed(function, list(self._inputs_for(function, match)), self.gap)
        call = observed.call
        if function.is_public and not rules.may_write_arguments:
            for span, is_writable in zip(match.arguments, self.writable, strict=True):
                for position in () if is_writable else range(span.start, span.stop):
                    call.protect(position)
        results, arguments = call.results(), [argument.read() for argument in call.arguments]

        for number, (was, now) in enumerate(zip_longest(self.lines, observed.lines), 1):
            if was != now:
                what = f"line {number} of what is printed"
                raise Difference(f"{what}: it is {now!r}, but was {was!r}")
        for position, was_held in self.buffers.items():
            parts, type_ = arguments[match.arguments[position]], self.signature.inputs[position]
            _compare(f"what argument {position} ends as", was_held, parts, type_, rules)
        lost = []
        for position, (place, expected) in enumerate(zip(match.results, self.results, strict=True)):
            if place is not None:
                parts = (arguments if place.is_argument else results)[place.span]
                type_ = self.signature.results[position]
                _compare(f"result {position}", expected, parts, type_, rules)
            elif not any(np.array_equal(expected.values, each.values) for each in arguments):
                lost.append(position)
        if rules.frees_memory:
            _check_ownership(call)
        return lost

    def _inputs_for(self, function: FunctionLike, match: Correspondence) -> Iterator[Data]:
        types = function.signature_type.inputs
        for data, span in zip(self.inputs, match.arguments, strict=True):
            yield from split(data, types[span])
        for data, place in zip(self.results, match.results, strict=True):
            for type_ in types[place.span] if place and place.is_argument else ():
                yield Data.unwritten(
                    without_lanes(data.shape, element_of(type_)), element_of(type_)
                )


def _compare(what: str, was: Data, parts: Sequence[Data], type_: Type, rules: Rules) -> None:
    now = merge(parts, type_)
    if was.shape != now.shape:
        raise Difference(f"{what}: its sizes are {list(now.shape)}, but were {list(was.shape)}")
    a, b = now.values, was.values
    is_same = (a == b) | ((a != a) & (b != b))
    if (tolerance := rules.tolerance) and a.dtype.kind not in "biu":
        is_same |= np.isclose(a.astype(complex), b.astype(complex), tolerance, tolerance)
    differing = np.argwhere((~is_same | now.mask()) & ~was.mask())
    if len(differing):
        first = tuple(differing[0].tolist())
        subject = f"element {list(first)}" if first else "it"
        shown = "undefined" if now.mask()[first] else str(a[first])
        raise Difference(f"{what}: {subject} is {shown}, but was {b[first]!s}")


def _check_ownership(call: Invocation) -> None:
    """All is freed but the results, and a caller outside the module can free each of those."""
    if leak := call.run.heap.leak():
        raise leak
    for position, result in enumerate(call.returned if call.function.is_public else ()):
        if isinstance(result, Buffer):
            memory = result.allocation
            if memory.storage not in (Storage.HEAP, Storage.TENSOR) or memory.freed_at is not None:
                what = memory.storage.value if memory.freed_at is None else "returned twice"
                problem = f"the caller owns result {position}, but it is {what}"
                raise Fault(FaultKind.BAD_FREE, problem, call.function.origin)
            memory.free(call.function.origin)
