"""Making a failing program smaller, by edits that each remove something."""

from functools import partial

from conversion import (
    I32,
    AnyMemRef,
    AnyTensor,
    FunctionLike,
    ModuleOp,
    Rewriter,
    Terminator,
    to_text,
)
from tests.fuzz.oracle import InvalidProgram, Oracle, read
from tests.fuzz.promises import keeps_promises


def _is_terminator(op):
    return isinstance(op, Terminator) or op.successors or op.name == "fuzz.end"


def _stand_in(result, op):
    """An earlier value of the same type.

    An index gives way only to the constant that it hides, since another could make a loop endless.
    A memref gives way only to an operand, since another could break a `restrict`.
    """
    if op.name == "arith.addi" and getattr(op.operands[0].owner, "name", None) == "arith.divui":
        return op.operands[1]
    earlier = list(op.operands)
    if result.type is I32 or isinstance(result.type, AnyTensor) or "fuzz" in str(result.type):
        for outer in op.ancestors():
            if isinstance(outer, FunctionLike):
                earlier += outer.regions[0].entry.arguments
                break
            earlier += outer.block.arguments
            earlier += [v for each in outer.block if each.is_before(outer) for v in each.results]
    elif not isinstance(result.type, AnyMemRef):
        return None
    return next((value for value in earlier if value.type is result.type), None)


# Each edit takes an op, and returns whether it applied.


def _erase_with_users(op):
    doomed = [op]
    for each in doomed:
        users = {user: None for result in each.results for user in result.users}
        doomed += [user for user in users if user not in doomed]
    if any(map(_is_terminator, doomed)):
        return False
    for each in reversed(op.enclosing(ModuleOp).walk()):
        if each in doomed:
            Rewriter().erase_op(each)
    return True


def _bypass(op):
    stand_ins = {result: _stand_in(result, op) for result in op.results if result.users}
    if not stand_ins or None in stand_ins.values():
        return False
    for result, stand_in in stand_ins.items():
        Rewriter().replace_all_uses(result, stand_in)
    Rewriter().erase_op(op)
    return True


def _inline_region(op, position):
    """Puts one arm of a branch in its place, or the first trip of a loop."""
    if op.name not in _INLINED or position >= len(op.regions):
        return False
    blocks = op.regions[position].blocks
    if len(blocks) != 1:
        return False
    rewriter, end = Rewriter().at(op), blocks[0].last
    arguments = [op.operands[0], *op.initial_values] if op.name == "scf.for" else []
    rewriter.inline_block(blocks[0], arguments)
    rewriter.replace_op(op, end.operands)
    rewriter.erase_op(end)
    return True


_INLINED = {
    "scf.if",
    "scf.for",
    "scf.index_switch",
    "scf.execute_region",
    "fuzz.once",
    "fuzz.twice",
}
_EDITS = [_erase_with_users, _bypass, *(partial(_inline_region, position=n) for n in range(3))]


def _smaller_texts(text, position):
    module = read(text)
    for edit in _EDITS:
        ops = module.walk()
        if position < len(ops) and edit(ops[position]):
            if keeps_promises(module):
                yield to_text(module)
            module = read(text)


def _failing_alike(text, failure, seed):
    try:
        found = Oracle(text, seed).judge(failure.invocations)
    except InvalidProgram:
        return None
    return found if found and found.kind == failure.kind else None


def shrunk(failure, seed):
    """A failure of the same kind, on a program that no edit makes smaller."""
    while True:
        before = failure
        for position in reversed(range(1, len(read(failure.text).walk()))):
            texts = _smaller_texts(failure.text, position)
            found = (_failing_alike(text, failure, seed) for text in texts)
            failure = next(filter(None, found), failure)
        if failure is before:
            return failure
