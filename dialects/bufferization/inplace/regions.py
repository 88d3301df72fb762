"""The analysis of ops with regions: conditionals, sequential loops, and all others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from conversion import ChoiceLike, LoopLike, Op, Value
from dialects.bufferization.inplace.alias_sets import (
    BEHIND_MEMREF,
    AliasSet,
    TensorState,
    any_of,
    loop_carried,
)
from dialects.bufferization.inplace.conflicts import Written, window_of
from dialects.bufferization.inplace.exclusions import Exclusion
from dialects.bufferization.inplace.sharing import CarriedTensor, needless_copies, sharing_groups
from dialects.bufferization.inplace.subsets import Subset
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import Commit, DeclaredEffects, WriteEffect, is_tensor
from dialects.bufferization.interface.plan import Decision, Placement

if TYPE_CHECKING:
    from dialects.bufferization.inplace.function import FunctionWalk


def analyze_choice(walk: FunctionWalk, op: ChoiceLike) -> None:
    """The regions are mutually exclusive, and each result is any of the tensors that they yield."""
    order, exclusions = walk.order, walk.analysis.exclusions
    for region in op.regions:
        if region.blocks:
            last = max(order.finish(block.terminator) for block in region.blocks)
            exclusions.append(Exclusion(last, order.end[op]))
            walk.region(region)
            exclusions.pop().release()
    if op in walk.findings.converted:
        exits = op.exits()
        for result in filter(is_tensor, op.results):
            sources = [walk.states[end.operands[result.index]] for end in exits]
            walk.define(result, any_of(sources, order.start[op]))


def analyze_repetitive_regions(
    walk: FunctionWalk, op: Op, effects: DeclaredEffects, written: Written
) -> None:
    """Regions that may run many times, or in parallel, such as those of an unknown op.

    They write no buffer from outside, but for those that the op `enters` and `commits` to.
    """
    inside, decisions = walk.order.start[op] + 1, walk.findings.decisions
    for argument, source in effects.entries:
        if isinstance(source, WriteEffect):
            walk.define(argument, loop_carried(inside, written[source].is_contiguous))
        else:
            walk.define(argument, walk.states[source].at(walk.states[source].subset))
    walk.analysis.loops.append((inside, op))
    for region in op.regions:
        for argument in region.entry.arguments if region.blocks else ():
            if is_tensor(argument) and argument not in walk.states:
                walk.define(argument, walk.unknown(op))
        walk.region(region)
    walk.analysis.loops.pop()
    targets = {walk.states[commit.argument].alias_set for commit in effects.commits}
    for commit in effects.commits:
        decisions[commit.by] = [
            *decisions.get(commit.by, ()),
            _decide_commit(walk, commit, targets),
        ]


def _decide_commit(walk: FunctionWalk, commit: Commit, targets: set[AliasSet]) -> Decision:
    """A source that aliases the target of any commit is copied before the first of them."""
    source, target = walk.states[commit.source], walk.states[commit.argument]
    subset = window_of(target, commit.argument, commit.window) if commit.window else target.subset
    if source.subset.base is subset.base or source.alias_set not in targets:
        return Decision(WriteEffect(commit.source))
    cause = Cause("written twice", commit.by.name, commit.by.origin)
    return Decision(WriteEffect(commit.source), Placement.COPY, cause)


def analyze_loop(walk: FunctionWalk, op: LoopLike, entering: Written) -> None:
    """Each iter_arg owns its buffer, so passing a tensor to one counts as writing that tensor.

    An iter_arg that is yielded its own buffer is equivalent to its init value, and stays in that
    buffer. The others swap or replace their buffers, or share them if the loop writes none.
    """
    position = walk.order.start[op]
    inits, yields = _analyze_body(walk, op, entering)
    shared = _share_read_only_buffers(walk, op, inits, yields)
    inits = [carried for carried in inits if carried.receiver not in shared]
    yields = [carried for carried in yields if carried.receiver not in shared]
    equivalent = _find_equivalent(walk, op, inits, yields)
    is_contiguous = _give_to_loop(walk, op, inits + yields)
    for result, argument in zip(op.results, op.carried(op.regions[-1]), strict=True):
        if argument in shared:
            walk.define(result, shared[argument].at(Subset()))
        elif argument in equivalent:
            walk.define(result, equivalent[argument].at(equivalent[argument].subset))
        elif is_tensor(result):
            walk.define(result, loop_carried(position, is_contiguous))


def _give_to_loop(walk: FunctionWalk, op: LoopLike, tensors: Sequence[CarriedTensor]) -> bool:
    """The buffers of iter_args that are not equivalent escape. Returns if all are contiguous."""
    moving = [each for each in tensors if each.receiver not in walk.findings.equivalent_inits]
    for carried in moving:
        is_older = carried.state.allocated_at <= walk.order.start[op]
        walk.analysis.mark_escaping(op, carried.receiver, carried.state, blocks_writes=is_older)
    is_contiguous = all(carried.state.is_contiguous for carried in moving)
    if not is_contiguous:
        walk.findings.strided.update(carried.receiver for carried in moving)
    return is_contiguous


def _analyze_body(
    walk: FunctionWalk, op: LoopLike, entering: Written
) -> tuple[list[CarriedTensor], list[CarriedTensor]]:
    """Analyses the regions. Returns the tensors that enter the loop, and those that it yields."""

    def carried_by(by: Op, written: Written, receivers: Sequence[Value]) -> list[CarriedTensor]:
        triples = zip(walk.findings.decisions.get(by, ()), written.values(), receivers, strict=True)
        return [CarriedTensor(by, *triple) for triple in triples]

    inside = walk.order.start[op] + 1
    arguments = [list(filter(is_tensor, op.carried(region))) for region in op.regions]
    arriving = inits = carried_by(op, entering, arguments[0])
    yields: list[CarriedTensor] = []
    walk.analysis.loops.append((inside, op))
    for region, receivers in zip(op.regions, [*arguments[1:], arguments[0]], strict=True):
        for carried in arriving:
            walk.define(carried.receiver, loop_carried(inside, carried.state.is_contiguous))
        walk.region(region)
        end = region.entry.terminator
        arriving = carried_by(end, walk.yielded.pop(end, {}), receivers)
        yields += arriving
    walk.analysis.loops.pop()
    return inits, yields


def _share_read_only_buffers(
    walk: FunctionWalk,
    op: LoopLike,
    inits: Sequence[CarriedTensor],
    yields: Sequence[CarriedTensor],
) -> dict[Value, TensorState]:
    """Drops needless copies. Returns the state of each iter_arg that shares a buffer thereby."""
    position, decisions = walk.order.start[op], walk.findings.decisions
    needless = needless_copies(inits, yields, walk.states, position)
    writes = {carried.decision.write for carried in needless}
    for by in {carried.by for carried in needless}:
        decisions[by] = [Decision(d.write) if d.write in writes else d for d in decisions[by]]
    shared: dict[Value, TensorState] = {}
    for arguments, sources in sharing_groups([*inits, *yields], writes, walk.states):
        state = any_of([*sources, loop_carried(position, True)], position)
        shared |= dict.fromkeys(arguments, state)
        if not state.is_contiguous:
            walk.findings.strided.update(arguments)
        if state.alias_set.origins & BEHIND_MEMREF:  # a `to_tensor` must see how long it is read
            walk.analysis.mark_escaping(op, arguments[0], state, blocks_writes=False)
    return shared


def _find_equivalent(
    walk: FunctionWalk,
    op: LoopLike,
    inits: Sequence[CarriedTensor],
    yields: Sequence[CarriedTensor],
) -> dict[Value, TensorState]:
    """Returns, for each equivalent iter_arg of the last region, the buffer that it stays in.

    An iter_arg is equivalent if its subset, passed on by each region in turn, comes back to it.
    """
    following = {carried.state.subset: carried.receiver for carried in yields}
    equivalent = {}
    for carried in inits:
        first = carried.receiver
        ring = [first]
        for _ in op.regions:
            if receiver := following.get(walk.states[ring[-1]].subset):
                ring.append(receiver)
        is_closed = len(ring) > len(op.regions) and ring[-1] is first
        if is_closed and all(value.type is first.type for value in ring):
            position = first.index - op.induction_variables
            walk.findings.equivalent_inits.update(dict.fromkeys(ring, position))
            equivalent[ring[-2]] = carried.state
    return equivalent
