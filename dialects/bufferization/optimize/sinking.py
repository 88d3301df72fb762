"""A copy of a branch's result moves into the branch, where `forwarding` can then remove it.

Preconditions: the copy is the result's only user, its target can be hoisted above the branch, and
no op between the two accesses memory. The last is not needed for a copy into a piece of a concat or
a pad, since nothing else writes its source or its target.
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
    pending = uses.order.ops.find(CopyOp)[::-1]
    while pending:
        copy = pending.pop()
        choice = copy.source.owner
        if not isinstance(choice, ChoiceLike) or choice.parent is not copy.parent:
            continue
        if len(copy.source.users) > 1 or not _may_be_removed_in_an_arm(copy, choice):
            continue
        can_move = _is_near(copy, choice, past_any_op=copy.target in pieces)
        if can_move and (hoisted := ops_to_hoist([copy.target], choice)) is not None:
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


def _may_be_removed_in_an_arm(copy: CopyOp, choice: ChoiceLike) -> bool:
    """Whether some arm yields the target, a buffer that it allocates, or a nested branch."""
    for end in choice.exits():
        yielded = end.operands[copy.source.index]
        producer = whole_allocation(yielded) or yielded.owner
        if isinstance(producer, AllocOp | ChoiceLike) and producer.parent is end.parent:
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
