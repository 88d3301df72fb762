"""Following tensors through ops with regions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from conversion import ChoiceLike, LoopLike, Op, Value
from dialects.bufferization.inplace.alias_sets import (
    BEHIND_MEMREF,
    AliasSet,
    TensorState,
    either,
    loop_carried,
)
from dialects.bufferization.inplace.conflicts import Written, window_of
from dialects.bufferization.inplace.paths import Exclusion
from dialects.bufferization.inplace.sharing import Passing, needless_copies, sharing_groups
from dialects.bufferization.inplace.subsets import Subset
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import Commit, DeclaredEffects, WriteEffect, is_tensor
from dialects.bufferization.interface.plan import Decision, Placement

if TYPE_CHECKING:
    from dialects.bufferization.inplace.function import FunctionWalk


def follow_choice(walk: FunctionWalk, op: ChoiceLike) -> None:
    """The arms exclude each other, and each result is any of the tensors that they return."""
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
            walk.define(result, either(sources, order.start[op]))


def follow_repeats(walk: FunctionWalk, op: Op, effects: DeclaredEffects, written: Written) -> None:
    """Regions that may run many times, or at once. They write no buffer from outside."""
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
    """A source that lies where some commit may write is copied before any of them."""
    source, target = walk.states[commit.source], walk.states[commit.argument]
    subset = window_of(target, commit.argument, commit.window) if commit.window else target.subset
    if source.subset.base is subset.base or source.alias_set not in targets:
        return Decision(WriteEffect(commit.source))
    cause = Cause("written twice", commit.by.name, commit.by.origin)
    return Decision(WriteEffect(commit.source), Placement.COPY, cause)


def follow_loop(walk: FunctionWalk, op: LoopLike, entering: Written) -> None:
    """Each iter_arg owns its buffer, so passing a tensor to one counts as writing that tensor.

    An iter_arg that is yielded its own buffer is equivalent to its init value, and stays in that
    buffer. The others swap or replace their buffers, or share them if the loop writes none.
    """
    position = walk.order.start[op]
    entries, yields = _follow_body(walk, op, entering)
    shared = _share(walk, op, entries, yields)
    entries, yields = ([p for p in some if p.receiver not in shared] for some in (entries, yields))
    equivalent = _find_equivalent(walk, op, entries, yields)
    moving = [p for p in entries + yields if p.receiver not in walk.findings.equivalent_inits]
    for passing in moving:
        is_older = passing.state.born <= position
        walk.analysis.hand_over(op, passing.receiver, passing.state, stays_visible=is_older)
    is_contiguous = all(passing.state.is_contiguous for passing in moving)
    if not is_contiguous:
        walk.findings.strided.update(passing.receiver for passing in moving)
    for result, argument in zip(op.results, op.carried(op.regions[-1]), strict=True):
        if argument in shared:
            walk.define(result, shared[argument].at(Subset()))
        elif argument in equivalent:
            walk.define(result, equivalent[argument].at(equivalent[argument].subset))
        elif is_tensor(result):
            walk.define(result, loop_carried(position, is_contiguous))


def _follow_body(
    walk: FunctionWalk, op: LoopLike, entering: Written
) -> tuple[list[Passing], list[Passing]]:
    """Analyses the regions. Returns the tensors that enter the loop, and those that it yields."""

    def passings(by: Op, written: Written, receivers: Sequence[Value]) -> list[Passing]:
        triples = zip(walk.findings.decisions.get(by, ()), written.values(), receivers, strict=True)
        return [Passing(by, *triple) for triple in triples]

    inside = walk.order.start[op] + 1
    arguments = [list(filter(is_tensor, op.carried(region))) for region in op.regions]
    arriving = entries = passings(op, entering, arguments[0])
    yields: list[Passing] = []
    walk.analysis.loops.append((inside, op))
    for region, receivers in zip(op.regions, [*arguments[1:], arguments[0]], strict=True):
        for passing in arriving:
            walk.define(passing.receiver, loop_carried(inside, passing.state.is_contiguous))
        walk.region(region)
        end = region.entry.terminator
        arriving = passings(end, walk.yielded.pop(end, {}), receivers)
        yields += arriving
    walk.analysis.loops.pop()
    return entries, yields


def _share(
    walk: FunctionWalk, op: LoopLike, entries: Sequence[Passing], yields: Sequence[Passing]
) -> dict[Value, TensorState]:
    """Drops needless copies. Returns the state of each iter_arg that shares a buffer thereby."""
    position, decisions = walk.order.start[op], walk.findings.decisions
    needless = needless_copies(entries, yields, walk.states, position)
    writes = {passing.decision.write for passing in needless}
    for by in {passing.by for passing in needless}:
        decisions[by] = [Decision(d.write) if d.write in writes else d for d in decisions[by]]
    shared: dict[Value, TensorState] = {}
    for arguments, sources in sharing_groups([*entries, *yields], writes, walk.states):
        state = either([*sources, loop_carried(position, True)], position)
        shared |= dict.fromkeys(arguments, state)
        if not state.is_contiguous:
            walk.findings.strided.update(arguments)
        if state.alias_set.origins & BEHIND_MEMREF:  # a `to_tensor` must see how long it is read
            walk.analysis.hand_over(op, arguments[0], state, stays_visible=False)
    return shared


def _find_equivalent(
    walk: FunctionWalk, op: LoopLike, entries: Sequence[Passing], yields: Sequence[Passing]
) -> dict[Value, TensorState]:
    """Returns, for each equivalent iter_arg of the last region, the buffer that it stays in."""
    following = {passing.state.subset: passing.receiver for passing in yields}
    equivalent = {}
    for passing in entries:
        first = passing.receiver
        ring = [first]
        for _ in op.regions:
            if receiver := following.get(walk.states[ring[-1]].subset):
                ring.append(receiver)
        is_closed = len(ring) > len(op.regions) and ring[-1] is first
        if is_closed and all(value.type is first.type for value in ring):
            position = first.index - op.induction_variables
            walk.findings.equivalent_inits.update(dict.fromkeys(ring, position))
            equivalent[ring[-2]] = passing.state
    return equivalent
