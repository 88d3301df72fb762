"""A tensor that a loop carries but never writes needs no buffer of its own."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from conversion import Value
from conversion.support import UnionFind, post_order
from dialects.bufferization.inplace.state import State, States, Storage
from dialects.bufferization.interface.effects import Cure, Write


class Passing(NamedTuple):
    """A tensor on its way to an argument of a loop."""

    write: Write
    state: State
    """Of the buffer that is passed: the tensor's own, or a new one."""
    receiver: Value


class Group(NamedTuple):
    """Arguments of a loop, and the tensors whose buffers any of them may have."""

    arguments: list[Value]
    sources: list[State]


def share_unwritten(
    entries: Sequence[Passing], inner: Sequence[Passing], states: States, began: int
) -> Iterable[Group]:
    """Takes back the copies whose source and target the loop that `began` then leaves unwritten."""
    # A view with gaps would make the loop's own accesses strided, to save a single copy.
    candidates = [p for p in entries if states[p.write.tensor].is_contiguous] + [*inner]
    copies = [p for p in candidates if p.write.cure is Cure.COPY and _may_be_taken_back(p.write)]
    if not copies:
        return ()

    def ends(passing: Passing) -> tuple[Storage, Storage]:
        return states[passing.write.tensor].storage.find(), states[passing.receiver].storage.find()

    def kept(passings: Sequence[Passing]) -> list[Passing]:
        return [passing for passing in passings if passing.write.cure is Cure.IN_PLACE]

    feeders: dict[Storage, list[Storage]] = {}
    for source, target in map(ends, kept(inner)):
        feeders.setdefault(target, []).append(source)
    seen = (storage for passing in (*entries, *inner) for storage in ends(passing))
    changed = (storage for storage in seen if storage.written_at >= began)
    written = set(post_order(changed, lambda storage: feeders.get(storage, ())))
    dropped = [passing for passing in copies if written.isdisjoint(ends(passing))]
    for passing in dropped:
        passing.write.cure, passing.write.cause, passing.write.conflict = Cure.IN_PLACE, None, None
    linked = UnionFind[Storage]()
    for passing in kept([*entries, *inner]):
        linked.join(*ends(passing))
    groups = {linked.find(ends(passing)[1]): Group([], []) for passing in dropped}
    for passing in (*entries, *inner):
        if (group := groups.get(linked.find(ends(passing)[1]))) is not None:
            write, state, receiver = passing
            passed = states[write.tensor] if write.cure is Cure.IN_PLACE else state
            group.arguments.append(receiver)
            group.sources.extend((states[receiver], passed))
    return groups.values()


def _may_be_taken_back(write: Write) -> bool:
    return write.cause is not None and write.cause.reason != "no analysis"
