"""The error for a `materialize_in_destination` that cannot be in place."""

from conversion import Diagnostic, IRError, Op
from conversion.analysis import is_allocation
from dialects.bufferization.inplace.alias_sets import argument_bit
from dialects.bufferization.inplace.function import FunctionWalk
from dialects.bufferization.interface.copies import Cause, Reason

_PROBLEMS: dict[Reason, tuple[str, str, str]] = {
    "constant": (
        "is a constant",
        "defines it here",
        "materialize in a tensor that can be written",
    ),
    "argument": (
        "is an argument that is not writable",
        "gets it here",
        "drop {bufferization.writable = false}, or materialize in another tensor",
    ),
    "memory": (
        "lies in a memref that it may not write",
        "makes a tensor of that here",
        "mark the to_tensor `restrict writable`, or bufferize all dialects in one run",
    ),
    "outer": (
        "is read by other iterations of a loop",
        "begins that loop here",
        "carry the destination through iter_args, and use the op's result",
    ),
}
"""For each reason: what is wrong with the destination, what the culprit does, and the help."""

_STILL_NEEDED = (
    "is still needed: a read-after-write conflict",
    "needs the old elements here",
    "use the op's result there, or move that use before the op",
)


def check_destinations(walk: FunctionWalk) -> None:
    """Raises at the first write that must be in place, is not, and can be observed not to be.

    An op that stays on tensors causes conflicts that may not be real. So if only the function
    itself can see the destination, the write keeps its new buffer, which nothing can tell apart.
    """
    uses, converted = walk.collected.materializations.uses, walk.findings.converted
    external = {
        walk.states[op.result].alias_set
        for op in walk.to_tensors
        if op.writable or not is_allocation(uses.base(op.buffer))
    }
    for op, (write, _, cause, read, _, _) in walk.misplaced.items():
        assert cause is not None
        alias_set = walk.states[write.tensor].alias_set
        is_external = alias_set in external or alias_set.origins >= argument_bit(0)
        is_real_conflict = (
            cause.reason == "read later"
            and read is not None
            and read.op in converted
            and read.tensor is write.tensor
        )
        if is_external or is_real_conflict or cause.reason == "constant":
            raise _error(op, cause)


def _error(op: Op, cause: Cause) -> IRError:
    problem, blame, help = _PROBLEMS.get(cause.reason, _STILL_NEEDED)
    notes = [Diagnostic("note", f"'{cause.culprit}' {blame}", cause.origin)] if cause.origin else []
    message = f"'{op.name}' cannot write its destination, which {problem}"
    return IRError(message, op.origin, notes=notes, help=help)
