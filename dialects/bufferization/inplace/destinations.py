"""The error for a write that must land in its destination, and cannot."""

from conversion import Diagnostic, IRError
from conversion.analysis import is_allocation
from dialects.bufferization.inplace.alias_sets import argument_bit
from dialects.bufferization.inplace.function import FunctionWalk
from dialects.bufferization.interface.copies import Reason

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
_STILL_NEEDED = (
    "is still needed: a read-after-write conflict",
    "needs the old elements here",
    "use the op's result there, or move that use before the op",
)


def refuse_displaced(walk: FunctionWalk) -> None:
    """Raises at the first write that is out of place though it must not be.

    An op that stays on tensors makes conflicts that may be none. If only the function itself can
    see the destination, such a write keeps its new buffer, which nothing can tell from the old.
    """
    uses, converted = walk.collected.materializations.uses, walk.findings.converted
    outside = (
        op for op in walk.to_tensors if op.writable or not is_allocation(uses.base(op.buffer))
    )
    visible = {walk.states[op.result].alias_set for op in outside}
    for op, (write, _, cause, conflict, _, _) in walk.displaced.items():
        assert cause is not None
        alias_set = walk.states[write.tensor].alias_set
        is_visible = alias_set in visible or alias_set.origins >= argument_bit(0)
        is_read = cause.reason == "read later" and conflict is not None and conflict.op in converted
        if (
            is_visible
            or cause.reason == "constant"
            or (is_read and conflict and conflict.tensor is write.tensor)
        ):
            problem, blame, help = _PROBLEMS.get(cause.reason, _STILL_NEEDED)
            notes = (
                [Diagnostic("note", f"'{cause.culprit}' {blame}", cause.origin)]
                if cause.origin
                else []
            )
            message = f"'{op.name}' cannot write its destination, which {problem}"
            raise IRError(message, op.origin, notes=notes, help=help)
