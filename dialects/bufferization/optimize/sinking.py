"""A copy of a branch's result moves into the branch, where `forwarding` can then remove it.

What must hold: the copy is the result's only user, nothing touches memory between the branch and
the copy, and the copy's target can be made before the branch.
"""

from conversion import ChoiceLike, Op, Rewriter, Value, ViewLike, is_pure, types_of
from conversion.analysis import BufferUses
from dialects.bufferization.interface.motion import ops_to_hoist
from dialects.bufferization.optimize.allocations import whole_allocation
from dialects.memref.ops import AllocOp, CopyOp

_LONGEST_GAP = 32


def sink_copies(uses: BufferUses) -> None:
    """Rewrites one function."""
    rewriter = Rewriter()
    pending = [op for op in reversed(uses.order.start) if isinstance(op, CopyOp)]
    while pending:
        copy = pending.pop()
        choice = copy.source.owner
        if not isinstance(choice, ChoiceLike) or not _follows_directly(copy, choice):
            continue
        if len(copy.source.users) > 1 or not _may_be_new(copy.source, choice):
            continue
        if (hoisted := ops_to_hoist([copy.target], choice)) is not None:
            rewriter.at(choice)
            for op in hoisted:
                rewriter.move(op)
            pending += _sink(copy, choice, rewriter)


def _follows_directly(copy: CopyOp, choice: Op) -> bool:
    op = choice.next
    for _ in range(_LONGEST_GAP):
        if op is None or not (is_pure(op) or isinstance(op, ViewLike | AllocOp)):
            break
        op = op.next
    return op is copy


def _may_be_new(result: Value, choice: ChoiceLike) -> bool:
    """Whether some arm makes the buffer itself, or has a branch of its own that may."""
    for end in choice.exits():
        yielded = end.operands[result.index]
        maker = whole_allocation(yielded) or yielded.owner
        if isinstance(maker, AllocOp | ChoiceLike) and maker.parent is end.parent:
            return True
    return False


def _sink(copy: CopyOp, choice: ChoiceLike, rewriter: Rewriter) -> list[CopyOp]:
    """Returns the copies that replace `copy`."""
    result, copies = copy.source, []
    for end in choice.exits():
        yielded = list(end.operands)
        source = yielded.pop(result.index)
        rewriter.at(copy).before(end)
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
