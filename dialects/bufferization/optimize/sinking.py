"""A copy of a branch's result moves into the branch, where `forwarding` can then remove it.

What must hold: the copy is the result's only user, and its target can be made before the branch.
Nothing touches memory between the two, unless the copy is of a tensor into a piece of a concat or a
pad: then neither side changes meanwhile.
"""

from collections.abc import Collection

from conversion import ChoiceLike, Op, Rewriter, Value, ViewLike, is_pure, types_of
from conversion.analysis import BufferUses
from dialects.bufferization.interface.builder.buffers import is_same_view
from dialects.bufferization.interface.motion import ops_to_hoist
from dialects.bufferization.optimize.allocations import whole_allocation
from dialects.memref.ops import AllocOp, CopyOp

_LONGEST_GAP = 32


def sink_copies(uses: BufferUses, pieces: Collection[Value]) -> None:
    """Rewrites one function. `pieces` are windows that nothing touches before their copy."""
    rewriter = Rewriter()
    pending = [op for op in reversed(uses.order.start) if isinstance(op, CopyOp)]
    while pending:
        copy = pending.pop()
        choice = copy.source.owner
        if not isinstance(choice, ChoiceLike) or choice.parent is not copy.parent:
            continue
        if len(copy.source.users) > 1 or not _may_vanish_in_an_arm(copy, choice):
            continue
        is_undisturbed = _is_near(copy, choice, past_any_op=copy.target in pieces)
        if is_undisturbed and (hoisted := ops_to_hoist([copy.target], choice)) is not None:
            rewriter.at(choice)
            for op in hoisted:
                rewriter.move(op)
            pending += _sink(copy, choice, rewriter)


def _is_near(copy: CopyOp, choice: Op, past_any_op: bool) -> bool:
    op = choice.next
    for _ in range(_LONGEST_GAP):
        if op is None or op is copy:
            break
        if not (past_any_op or is_pure(op) or isinstance(op, ViewLike | AllocOp)):
            break
        op = op.next
    return op is copy


def _may_vanish_in_an_arm(copy: CopyOp, choice: ChoiceLike) -> bool:
    """Whether some arm yields the target, makes the buffer itself, or has a branch that may."""
    for end in choice.exits():
        yielded = end.operands[copy.source.index]
        maker = whole_allocation(yielded) or yielded.owner
        if isinstance(maker, AllocOp | ChoiceLike) and maker.parent is end.parent:
            return True
        if is_same_view(yielded, copy.target):
            return True
    return False


def _sink(copy: CopyOp, choice: ChoiceLike, rewriter: Rewriter) -> list[CopyOp]:
    """Returns the copies that replace `copy`."""
    result, copies = copy.source, []
    for end in choice.exits():
        yielded = list(end.operands)
        source = yielded.pop(result.index)
        rewriter.at(copy).before(end)
        if not is_same_view(source, copy.target):
            copies.append(rewriter.insert(copy.create([source, copy.target], (), copy.attributes)))
        rewriter.set_operands(end, yielded)
    rewriter.erase_op(copy)
    kept = [other for other in choice.results if other is not result]
    regions = [rewriter.take_region(region) for region in choice.regions]
    new = choice.create(choice.operands, types_of(kept), choice.attributes, regions)
    for old, value in zip(kept, rewriter.at(choice).insert(new).results, strict=True):
        rewriter.replace_all_uses(old, value)
    rewriter.erase_op(choice)
    return copies
