"""A tensor that a loop carries but never writes needs no buffer of its own.

Passing a tensor to an iter_arg first counts as a write, which may cost a copy. Once the body is
analysed, the copy is dropped if the loop writes neither side, and their alias sets are merged.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from conversion import Op, Value
from conversion.support import connected, post_order
from dialects.bufferization.inplace.alias_sets import AliasSet, TensorState, TensorStates
from dialects.bufferization.interface.effects import WriteEffect
from dialects.bufferization.interface.plan import Decision, Placement


class CarriedTensor(NamedTuple):
    """A tensor on its way to an iter_arg."""

    by: Op
    decision: Decision
    state: TensorState
    """Of the buffer that is passed: the tensor's own, or a new one."""
    receiver: Value

    def alias_sets(self, states: TensorStates) -> tuple[AliasSet, AliasSet]:
        """The alias sets of the tensor and of the iter_arg."""
        return states[self.decision.write.tensor].alias_set, states[self.receiver].alias_set


class Group(NamedTuple):
    """Some iter_args, and the tensors whose buffers any of them may have."""

    arguments: list[Value]
    sources: list[TensorState]


def needless_copies(
    inits: Sequence[CarriedTensor],
    yields: Sequence[CarriedTensor],
    states: TensorStates,
    loop_start: int,
) -> list[CarriedTensor]:
    """The copies of which the loop writes neither the source nor the target."""
    # A view with gaps would make the loop's own accesses strided, to save a single copy.
    contiguous = [p for p in inits if states[p.decision.write.tensor].is_contiguous]
    copies = [carried for carried in (*contiguous, *yields) if _is_avoidable_copy(carried.decision)]
    if not copies:
        return []
    feeders: dict[AliasSet, list[AliasSet]] = {}
    for carried in yields:
        if carried.decision.placement is Placement.IN_PLACE:
            source, target = carried.alias_sets(states)
            feeders.setdefault(target, []).append(source)
    seen = (alias_set for carried in (*inits, *yields) for alias_set in carried.alias_sets(states))
    changed = (alias_set for alias_set in seen if alias_set.written_at >= loop_start)
    written = set(post_order(changed, lambda alias_set: feeders.get(alias_set, ())))
    return [carried for carried in copies if written.isdisjoint(carried.alias_sets(states))]


def _is_avoidable_copy(decision: Decision) -> bool:
    is_asked_for = decision.cause is None or decision.cause.reason == "no analysis"
    return decision.placement is Placement.COPY and not is_asked_for


def sharing_groups(
    all_carried: Sequence[CarriedTensor], dropped: Collection[WriteEffect], states: TensorStates
) -> list[Group]:
    """The iter_args that share buffers once the copies for the `dropped` writes are gone."""
    if not dropped:
        return []
    uncopied = {
        carried.decision.write: carried.alias_sets(states)
        for carried in all_carried
        if carried.decision.write in dropped or carried.decision.placement is Placement.IN_PLACE
    }
    affected = {uncopied[write][1] for write in dropped}
    linked = [sets for sets in connected(uncopied.values()) if not affected.isdisjoint(sets)]
    groups = [Group([], []) for _ in linked]
    group_of = {each: group for sets, group in zip(linked, groups, strict=True) for each in sets}
    for carried in all_carried:
        if group := group_of.get(carried.alias_sets(states)[1]):
            write = carried.decision.write
            passed = states[write.tensor] if write in uncopied else carried.state
            group.arguments.append(carried.receiver)
            group.sources.extend((states[carried.receiver], passed))
    return groups
