"""Results that a function must leave in the buffers of its arguments.

A result that is not there yet is copied there at the return. That overwrites the argument, so a
returned tensor that may lie in it is copied earlier. Where no order will do, as in a swap, one
tensor is first saved in a buffer of its own.
"""

from collections.abc import Mapping

from conversion import FunctionLike, IRError, Op, ReturnLike, Value
from conversion.analysis import ProgramOrder
from conversion.support import post_order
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
    """Decides the copies at each return. Returns the summary that then holds."""
    ever_overwritten = 0
    for end in function.returns():
        ever_overwritten |= _settle_return(end, function, donations, walk, summary)
    for argument in argument_indices(summary.captured & ever_overwritten):
        problem = f"argument {argument} cannot be donated: another result may go on reading it"
        raise IRError(problem, function.origin, help="drop its `bufferization.result`")
    results = (
        each._replace(is_argument=False) if each.arguments & ever_overwritten else each
        for each in summary.results
    )
    return summary._replace(results=tuple(results))


def _settle_return(
    end: Op, function: FunctionLike, donations: Donations, walk: FunctionWalk, summary: Summary
) -> int:
    """Its decisions are in the order of the copies. Returns the arguments that those overwrite."""
    states, arguments = walk.states, function.regions[0].entry.arguments
    targets: dict[Value, int] = {}
    for result, argument in donations.items():
        tensor = end.operands[result]
        if states[tensor].subset is not states[arguments[argument]].subset:
            targets[tensor] = targets.get(tensor, 0) | argument_bit(argument)
    undonated = [t for i, t in enumerate(end.operands) if i not in donations and is_tensor(t)]
    homes = {t: origins_of([states[t]], summary.written) for t in (*targets, *undonated)}

    order, saved, overwritten = _readers_first(targets, homes), set(), 0
    for tensor in order:
        # A contiguous tensor that lies in an argument of its own sizes is that very argument.
        is_shifted = homes[tensor] & targets[tensor] and not states[tensor].is_contiguous
        if is_shifted or homes[tensor] & overwritten:
            saved.add(tensor)
        overwritten |= targets[tensor]
    saved.update(tensor for tensor in undonated if homes[tensor] & overwritten)
    cause = Cause("donated", function.name, function.origin)
    walk.findings.decisions[end] = [
        Decision(WriteEffect(t), Placement.COPY, cause) if t in saved else Decision(WriteEffect(t))
        for t in dict.fromkeys((*order, *undonated))
    ]
    return overwritten


def _readers_first(targets: Mapping[Value, int], homes: Mapping[Value, int]) -> list[Value]:
    """The tensors, each after those that may lie in its targets unless they form a cycle."""
    residents: dict[int, list[Value]] = {}
    for tensor in targets:
        for argument in argument_indices(homes[tensor]):
            residents.setdefault(argument, []).append(tensor)
    return post_order(
        targets,
        lambda tensor: [t for a in argument_indices(targets[tensor]) for t in residents.get(a, ())],
    )


def with_donations(summary: Summary, donations: Donations) -> Summary:
    """What callers see, whatever the body is."""
    results, written = list(summary.results), summary.written
    for result, argument in donations.items():
        results[result] = Returned(argument_bit(argument), is_argument=True)
        written |= argument_bit(argument)
    return summary._replace(written=written, results=tuple(results))
