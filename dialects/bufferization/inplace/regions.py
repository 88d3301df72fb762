"""Following tensors through ops with regions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from conversion import ChoiceLike, LoopLike, Op, Value
from dialects.bufferization.inplace.paths import Exclusion
from dialects.bufferization.inplace.places import Place
from dialects.bufferization.inplace.sharing import Group, Passing, share_unwritten
from dialects.bufferization.inplace.state import FOREIGN, HANDED_OVER, State, either, fresh
from dialects.bufferization.inplace.writes import window_of
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import Commit, Cure, TensorEffects, Write, is_tensor

if TYPE_CHECKING:
    from dialects.bufferization.inplace.function import FunctionWalk


def owned(moment: int, is_contiguous: bool) -> State:
    """A tensor whose buffer was handed over, so that nothing else uses it."""
    state = fresh(moment, arguments=HANDED_OVER)
    state.is_contiguous = is_contiguous
    return state


def follow_choice(walk: FunctionWalk, op: ChoiceLike) -> None:
    """The arms exclude each other, and each result is any of the tensors that they return."""
    timeline, exclusions = walk.timeline, walk.decider.exclusions
    for region in op.regions:
        if region.blocks:
            last = max(timeline.finish(block.terminator) for block in region.blocks)
            exclusions.append(Exclusion(last, timeline.end[op]))
            walk.region(region)
            exclusions.pop().release()
    if op in walk.plan.converted:
        exits = op.exits()
        for result in filter(is_tensor, op.results):
            sources = [walk.states[end.operands[result.index]] for end in exits]
            walk.define(result, either(sources, timeline.start[op]))


def follow_repeats(
    walk: FunctionWalk, op: Op, effects: TensorEffects, written: Mapping[Write, State]
) -> None:
    """Regions that may run many times, or at once. They write no buffer from outside."""
    inside, decider = walk.timeline.start[op] + 1, walk.decider
    for argument, source in effects.entries:
        if isinstance(source, Write):
            walk.define(argument, owned(inside, written[source].is_contiguous))
        else:
            walk.define(argument, walk.states[source].at(walk.states[source].place))
    outer, decider.loop = decider.loop, (inside, op)
    for region in op.regions:
        for argument in region.entry.arguments if region.blocks else ():
            if is_tensor(argument) and argument not in walk.states:
                walk.define(argument, walk.unknown(op))
        walk.region(region)
    decider.loop = outer
    for commit in effects.all_commits:
        write = _decide_commit(walk, commit, effects)
        walk.plan.writes[commit.by] = [*walk.plan.writes_of(commit.by), write]


def _decide_commit(walk: FunctionWalk, commit: Commit, effects: TensorEffects) -> Write:
    """A source that lies where some commit may write is copied before any of them."""
    source, target = walk.states[commit.source], walk.states[commit.argument]
    place = window_of(target, commit.argument, commit.window) if commit.window else target.place
    targets = (walk.states[other.argument].storage.find() for other in effects.all_commits)
    write = Write(commit.source, None, True, None)
    if source.place.base is place.base or source.storage.find() not in targets:
        write.cure = Cure.IN_PLACE
    else:
        write.cause = Cause("written twice", commit.by.name, commit.by.origin)
    return write


def follow_loop(walk: FunctionWalk, op: LoopLike, entering: Mapping[Write, State]) -> None:
    """Each carried tensor owns its buffer: passing one on counts as writing it.

    A buffer that comes round to the argument that it entered by stays where it is. The others
    change hands. Where the body turns out to write neither, a copy and its source become one.
    """
    moment, decider = walk.timeline.start[op], walk.decider
    slots = [[value for value in op.carried(region) if is_tensor(value)] for region in op.regions]
    entries = _passings(entering, slots[0])
    outer, decider.loop = decider.loop, (moment + 1, op)
    arriving, inner = entries, []
    for region, receivers in zip(op.regions, [*slots[1:], slots[0]], strict=True):
        for _, source, argument in arriving:
            walk.define(argument, owned(moment + 1, source.is_contiguous))
        walk.region(region)
        arriving = _passings(walk.passed.pop(region.entry.terminator, {}), receivers)
        inner += arriving
    decider.loop = outer
    shared = _follow_shared(walk, op, share_unwritten(entries, inner, walk.states, moment))
    entries, inner = ([p for p in some if p.receiver not in shared] for some in (entries, inner))
    kept = _find_fixed(walk, op, entries, inner)
    moving = [passing for passing in entries + inner if passing.receiver not in walk.plan.fixed]
    for _, state, receiver in moving:
        decider.hand_over(op, receiver, state, stays_visible=state.born <= moment)
    is_contiguous = all(passing.state.is_contiguous for passing in moving)
    if not is_contiguous:
        walk.plan.strided.update(passing.receiver for passing in moving)
    for result, argument in zip(op.results, op.carried(op.regions[-1]), strict=True):
        if argument in shared:
            walk.define(result, shared[argument].at(Place()))
        elif argument in kept:
            walk.define(result, kept[argument].at(kept[argument].place))
        elif is_tensor(result):
            walk.define(result, owned(moment, is_contiguous))


def _passings(written: Mapping[Write, State], receivers: Sequence[Value]) -> list[Passing]:
    return [Passing(*pair, to) for pair, to in zip(written.items(), receivers, strict=True)]


def _follow_shared(walk: FunctionWalk, op: LoopLike, groups: Iterable[Group]) -> dict[Value, State]:
    """Returns the state of each argument that may be any tensor of its group."""
    shared: dict[Value, State] = {}
    moment = walk.timeline.start[op]
    for arguments, sources in groups:
        state = either([*sources, owned(moment, True)], moment)
        shared |= dict.fromkeys(arguments, state)
        if not state.is_contiguous:
            walk.plan.strided.update(arguments)
        if state.storage.find().arguments & FOREIGN:  # a `to_tensor` must see how long it is read
            walk.decider.hand_over(op, arguments[0], state, stays_visible=False)
    return shared


def _find_fixed(
    walk: FunctionWalk, op: LoopLike, entries: Sequence[Passing], inner: Sequence[Passing]
) -> dict[Value, State]:
    """Returns, for each such argument of the last region, the buffer that it stays in."""
    following = {state.place: receiver for _, state, receiver in inner}
    kept = {}
    for _, state, first in entries:
        ring = [first]
        for _ in op.regions:
            if receiver := following.get(walk.states[ring[-1]].place):
                ring.append(receiver)
        is_closed = len(ring) > len(op.regions) and ring[-1] is first
        if is_closed and all(value.type is first.type for value in ring):
            walk.plan.fixed.update(dict.fromkeys(ring, first.index - op.induction_variables))
            kept[ring[-2]] = state
    return kept
