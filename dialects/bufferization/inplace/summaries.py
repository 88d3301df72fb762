"""What a caller must know of a function, and the conventions at function boundaries."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from conversion import CallLike, FunctionLike, Op, StringAttr, Value
from conversion.analysis import FOREVER, Escape, escape_as
from dialects.bufferization.attributes import ACCESS, marked_writable
from dialects.bufferization.inplace.alias_sets import (
    LOOP_CARRIED,
    AliasSet,
    TensorState,
    argument_bit,
    argument_indices,
)
from dialects.bufferization.interface.effects import (
    Alias,
    DeclaredEffects,
    Relation,
    TensorEffects,
    WriteEffect,
    is_tensor,
)
from dialects.bufferization.interface.options import BufferizationOptions

if TYPE_CHECKING:
    from dialects.bufferization.inplace.function import FunctionWalk

ALL = -1
"""The mask of all arguments."""


class Returned(NamedTuple):
    """What one result of a function aliases."""

    arguments: int = 0
    """A mask of the arguments whose memory it may share."""
    is_argument: bool = False
    """Whether it is exactly the one argument in that mask."""
    is_writable: bool = True
    is_contiguous: bool = True
    is_shared: bool = False
    """Whether it may share memory with another result."""

    def join(self, other: "Returned") -> "Returned":
        """The least upper bound: all that either allows."""
        return Returned(
            self.arguments | other.arguments,
            False,
            self.is_writable and other.is_writable,
            self.is_contiguous and other.is_contiguous,
            self.is_shared or other.is_shared,
        )


class Summary(NamedTuple):
    """What a function does to its arguments, each as a mask, and what its results alias."""

    read: int
    written: int
    captured: int
    """Those that may be read for as long as a result that is no tensor is in use."""
    results: tuple[Returned, ...]

    def join(self, other: "Summary") -> "Summary":
        """The least upper bound: all that either allows."""
        results = tuple(map(Returned.join, self.results, other.results))
        return Summary(
            self.read | other.read,
            self.written | other.written,
            self.captured | other.captured,
            results,
        )


def worst_case(
    call: CallLike, options: BufferizationOptions, callee: FunctionLike | None
) -> Summary:
    """The summary of a function whose body is unknown. `bufferization.access` narrows it."""
    read = written = ALL
    for index in range(len(callee.signature_type.inputs)) if callee else ():
        assert callee is not None
        access = callee.argument_attribute(index, ACCESS)
        if isinstance(access, StringAttr):
            read &= ALL if "read" in access.value else ~argument_bit(index)
            written &= ALL if "write" in access.value else ~argument_bit(index)
        if marked_writable(callee, index) is False:
            written &= ~argument_bit(index)
    result = Returned(ALL, False, False, options.result_layout == "identity", True)
    is_opaque = any(escape_as(value.type) is Escape.OPAQUE for value in call.results)
    return Summary(read, written, read if is_opaque else 0, (result,) * len(call.results))


def is_writable(function: FunctionLike, index: int, options: BufferizationOptions) -> bool:
    """Whether the function may write the buffer of that argument."""
    policy = options.writable_arguments
    by_default = policy == "all" or (policy == "private" and not function.is_public)
    marked = marked_writable(function, index)
    return by_default if marked is None else marked


def declare_call(call: CallLike, summary: Summary, declared: DeclaredEffects) -> list[WriteEffect]:
    """Adds the effects that `summary` gives a call.

    Returns a write for each tensor argument, also for those that the callee does not write.
    """
    effects, arguments = TensorEffects(call, declared), []
    passed: dict[int, WriteEffect | Value] = {}
    for index, tensor in enumerate(call.call_arguments):
        if is_tensor(tensor):
            bit = argument_bit(index)
            arguments.append(WriteEffect(tensor, reads=bool(summary.read & bit)))
            if summary.written & bit:
                passed[index] = declared.add_write(call, arguments[-1])
            else:
                (effects.reads if summary.read & bit else effects.measures)(tensor)
                passed[index] = tensor
    shared, all_passed = list[WriteEffect | Value](), sum(map(argument_bit, passed))
    for result, returned in zip(call.results, summary.results, strict=True):
        if is_tensor(result):
            sources = [passed[index] for index in argument_indices(returned.arguments & all_passed)]
            if returned.is_shared and not returned.is_argument:
                sources, shared = sources + shared, [result]
            relation = Relation.EQUIVALENT if returned.is_argument else Relation.UNKNOWN
            alias = Alias(
                result, sources, relation, None, returned.is_writable, returned.is_contiguous
            )
            declared.outputs.append(alias)
    return arguments


def summarize(
    function: FunctionLike, walk: "FunctionWalk", options: BufferizationOptions
) -> Summary:
    """The summary of a function that was just walked."""
    states, returns = walk.states, function.returns()
    arguments = list(filter(is_tensor, function.regions[0].entry.arguments))
    read = sum(argument_bit(a.index) for a in arguments if a in walk.collected.reads)
    writable = sum(argument_bit(a.index) for a in arguments if not states[a].why_read_only)
    written = writable & walk.analysis.written_origins
    captured = origins_of([states[tensor] for tensor in walk.collected.escaping], writable)
    by_subset = {states[argument].subset: argument for argument in arguments}
    results = []
    for index, type_ in enumerate(function.signature_type.results):
        returned = [states[op.operands[index]] for op in returns if is_tensor(op.operands[index])]
        subsets = {state.subset for state in returned}
        argument = by_subset.get(subsets.pop()) if len(subsets) == 1 else None
        bit = argument_bit(argument.index) if argument and argument.type is type_ else 0
        if bit & ~captured:
            results.append(Returned(bit, is_argument=True))
        else:
            results.append(_returned(returned, written, options))
    for op in returns:
        for index in _mark_results_escaping(op, walk):
            results[index] = results[index]._replace(is_shared=True)
    return Summary(read, written, captured, tuple(results))


def origins_of(states: Iterable[TensorState], written: int) -> int:
    """The arguments that the tensors may alias. A loop may have taken over any `written` one."""
    origins = 0
    for state in states:
        origins |= state.alias_set.origins
    return origins | (written if origins & LOOP_CARRIED else 0)


def _returned(states: list[TensorState], written: int, options: BufferizationOptions) -> Returned:
    last_reads = (state.alias_set.last_read for state in states)
    has_escaped = any(read and read.position == FOREVER for read in last_reads)
    layout, is_contiguous = options.result_layout, all(state.is_contiguous for state in states)
    return Returned(
        origins_of(states, written),
        is_writable=not has_escaped and not any(state.why_read_only for state in states),
        is_contiguous=layout == "identity" or (layout == "inferred" and is_contiguous),
    )


def _mark_results_escaping(op: Op, walk: "FunctionWalk") -> Iterator[int]:
    """Gives the returned buffers to the caller. Yields the results that alias each other."""
    first: dict[AliasSet, int] = {}
    for index, value in enumerate(op.operands):
        if is_tensor(value):
            state = walk.states[value]
            walk.analysis.mark_escaping(op, value, state, blocks_writes=False)
            if (other := first.setdefault(state.alias_set, index)) != index:
                yield from (other, index)
