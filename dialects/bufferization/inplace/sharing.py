"""A tensor that a loop carries but never writes needs no buffer of its own."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from conversion import Op, Value
from conversion.support import connected, post_order
from dialects.bufferization.inplace.alias_sets import AliasSet, TensorState, TensorStates
from dialects.bufferization.interface.effects import WriteEffect
from dialects.bufferization.interface.plan import Decision, Placement


class Passing(NamedTuple):
    """A tensor on its way to an iter_arg."""

    by: Op
    decision: Decision
    state: TensorState
    """Of the buffer that is passed: the tensor's own, or a new one."""
    receiver: Value

    def ends(self, states: TensorStates) -> tuple[AliasSet, AliasSet]:
        """The alias sets of the tensor and of the iter_arg."""
        return states[self.decision.write.tensor].alias_set, states[self.receiver].alias_set


class Group(NamedTuple):
    """Some iter_args, and the tensors whose buffers any of them may have."""

    arguments: list[Value]
    sources: list[TensorState]


def needless_copies(
    entries: Sequence[Passing], yields: Sequence[Passing], states: TensorStates, began: int
) -> list[Passing]:
    """The copies whose source and target the loop that `began` there leaves unwritten."""
    # A view with gaps would make the loop's own accesses strided, to save a single copy.
    contiguous = [p for p in entries if states[p.decision.write.tensor].is_contiguous]
    copies = [passing for passing in (*contiguous, *yields) if _is_avoidable_copy(passing.decision)]
    if not copies:
        return []
    feeders: dict[AliasSet, list[AliasSet]] = {}
    for passing in yields:
        if passing.decision.placement is Placement.IN_PLACE:
            source, target = passing.ends(states)
            feeders.setdefault(target, []).append(source)
    seen = (alias_set for passing in (*entries, *yields) for alias_set in passing.ends(states))
    changed = (alias_set for alias_set in seen if alias_set.written_at >= began)
    written = set(post_order(changed, lambda alias_set: feeders.get(alias_set, ())))
    return [passing for passing in copies if written.isdisjoint(passing.ends(states))]


def _is_avoidable_copy(decision: Decision) -> bool:
    is_asked_for = decision.cause is None or decision.cause.reason == "no analysis"
    return decision.placement is Placement.COPY and not is_asked_for


def sharing_groups(
    passings: Sequence[Passing], dropped: Collection[WriteEffect], states: TensorStates
) -> list[Group]:
    """The iter_args that share buffers once the copies for the `dropped` writes are gone."""
    if not dropped:
        return []
    uncopied = {
        passing.decision.write: passing.ends(states)
        for passing in passings
        if passing.decision.write in dropped or passing.decision.placement is Placement.IN_PLACE
    }
    affected = {uncopied[write][1] for write in dropped}
    linked = [sets for sets in connected(uncopied.values()) if not affected.isdisjoint(sets)]
    groups = [Group([], []) for _ in linked]
    group_of = {each: group for sets, group in zip(linked, groups, strict=True) for each in sets}
    for passing in passings:
        if group := group_of.get(passing.ends(states)[1]):
            write = passing.decision.write
            passed = states[write.tensor] if write in uncopied else passing.state
            group.arguments.append(passing.receiver)
            group.sources.extend((states[passing.receiver], passed))
    return groups
