"""Making a failing program smaller, by removing each op that the failure does not need."""

from conversion import (
    I32,
    AnyTensor,
    FunctionLike,
    Rewriter,
    Terminator,
    to_text,
)
from tests.fuzz.oracle import InvalidProgram, Oracle, read


def _stand_in(result, op):
    """An earlier value of the same type.

    Other indices could make a loop endless, and other memrefs could break a `restrict`.
    """
    if result.type is not I32 and not isinstance(result.type, AnyTensor):
        return None
    earlier = list(op.operands)
    for outer in op.ancestors():
        if isinstance(outer, FunctionLike):
            earlier += outer.regions[0].entry.arguments
            break
        earlier += outer.block.arguments
        earlier += [v for other in outer.block if other.is_before(outer) for v in other.results]
    return next((value for value in earlier if value.type is result.type), None)


def _without(text, position):
    module = read(text)
    op = module.walk()[position]
    stand_ins = {result: _stand_in(result, op) for result in op.results if result.users}
    if isinstance(op, Terminator) or op.name == "fuzz.end" or None in stand_ins.values():
        return None
    rewriter = Rewriter()
    for result, stand_in in stand_ins.items():
        rewriter.replace_all_uses(result, stand_in)
    rewriter.erase_op(op)
    return to_text(module)


def shrunk(failure, seed):
    """A failure of the same kind, on a program from which no more ops can go."""
    while True:
        before = failure
        for position in reversed(range(1, len(read(failure.text).walk()))):
            if text := _without(failure.text, position):
                try:
                    found = Oracle(text, seed).judge(failure.invocations)
                except InvalidProgram:
                    continue
                if found and found.kind == failure.kind:
                    failure = found
        if failure is before:
            return failure
