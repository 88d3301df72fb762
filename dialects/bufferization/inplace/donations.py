"""Results that a function must leave in the buffers of its arguments.

A result that is not there yet is copied there at the return. That overwrites the argument, so any
returned tensor that may lie in it is first saved in a buffer of its own.
"""

from collections.abc import Mapping

from conversion import FunctionLike, IRError, ReturnLike, Value
from conversion.analysis import ProgramOrder
from dialects.bufferization.inplace.alias_sets import argument_bit, argument_indices
from dialects.bufferization.inplace.function import FunctionWalk
from dialects.bufferization.inplace.summaries import Returned, Summary, origins_of
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import WriteEffect, is_tensor
from dialects.bufferization.interface.plan import Decision, Placement

Donations = Mapping[int, int]
"""For each donated result, the argument that it is left in."""


def donors_of(
    function: FunctionLike, donations: Donations, order: ProgramOrder
) -> dict[Value, int]:
    """For each tensor, a mask of the arguments whose results are computed from it."""
    donors: dict[Value, int] = {}
    for end in function.returns():
        for result, argument in donations.items():
            tensor = end.operands[result]
            donors[tensor] = donors.get(tensor, 0) | argument_bit(argument)
    for op in reversed(order.start):
        maker = op.parent_op if isinstance(op, ReturnLike) else op
        mask = 0
        for value in maker.results if maker else ():
            mask |= donors.get(value, 0)
        for tensor in filter(is_tensor, op.operands if mask else ()):
            donors[tensor] = donors.get(tensor, 0) | mask
    return donors


def settle_returns(
    function: FunctionLike, donations: Donations, walk: FunctionWalk, summary: Summary
) -> Summary:
    """Decides which returned tensors are saved first. Returns the summary that then holds."""
    states, arguments = walk.states, function.regions[0].entry.arguments
    ever_overwritten = 0
    for end in function.returns():
        moved = {
            result: argument
            for result, argument in donations.items()
            if states[end.operands[result]].subset is not states[arguments[argument]].subset
        }
        overwritten = sum(map(argument_bit, moved.values()))
        ever_overwritten |= overwritten
        cause, decisions = Cause("donated", function.name, function.origin), []
        for index, tensor in enumerate(end.operands):
            is_there = index in donations and index not in moved
            may_move = is_tensor(tensor) and not is_there
            if may_move and origins_of([states[tensor]], summary.written) & overwritten:
                decisions.append(Decision(WriteEffect(tensor), Placement.COPY, cause))
        walk.findings.decisions[end] = decisions
    for argument in argument_indices(summary.captured & ever_overwritten):
        problem = f"argument {argument} cannot be donated: another result may go on reading it"
        raise IRError(problem, function.origin, help="drop its `bufferization.result`")
    results = (
        each._replace(is_argument=False) if each.arguments & ever_overwritten else each
        for each in summary.results
    )
    return summary._replace(results=tuple(results))


def with_donations(summary: Summary, donations: Donations) -> Summary:
    """What callers see, whatever the body is."""
    results, written = list(summary.results), summary.written
    for result, argument in donations.items():
        results[result] = Returned(argument_bit(argument), is_argument=True)
        written |= argument_bit(argument)
    return summary._replace(written=written, results=tuple(results))
