"""Whether each owner has the duty to free: always, never, or as an `i1` says at run time."""

from collections.abc import Callable, Mapping, Sequence

from conversion import SelectLike, Value
from conversion.support import post_order
from dialects.bufferization.deallocation.liveness import Liveness
from dialects.bufferization.deallocation.references import Edge

Known = bool | None
"""True or False, or None where only a flag at run time can tell."""


class Transfer:
    """How the owners that leave by one edge are shared out among the buffers that it passes."""

    def __init__(self, liveness: Liveness, edge: Edge, buffers: Sequence[Value]) -> None:
        references, borrows = liveness.references, liveness.moves.borrows
        self.buffers, self.roots = buffers, references.roots(buffers)
        self.leaving = liveness.leaving.get(edge, [])
        leaving = set(self.leaving)
        self.takers: dict[Value, int] = {}
        """The owners that are passed themselves, each with the first position at which it is."""
        for position, root in enumerate(self.roots):
            if root in leaving:
                self.takers.setdefault(root, position)
        unclaimed = leaving - self.takers.keys()

        def aliases(root: Value) -> list[Value]:
            return [*borrows.get(root, ()), *references.siblings(root)]

        self.candidates = [
            [owner for owner in post_order([root], aliases) if owner in unclaimed]
            if unclaimed
            else []
            for root in self.roots
        ]
        """For each buffer, the other owners that it may turn out to be."""
        self._root_of = references.root

    def sources(self, position: int) -> list[Value]:
        """The owners whose duty may pass to that buffer."""
        root = self.roots[position]
        return [root] * (self.takers.get(root) == position) + self.candidates[position]

    def sure_sources(self, position: int) -> list[Value] | None:
        """Owners of which that buffer certainly is one, and takes the duty; None without any."""
        root = self.roots[position]
        if self.takers.get(root) == position:
            return [root]

        def choices(value: Value) -> Sequence[Value]:
            if not isinstance(value.owner, SelectLike):
                return ()
            return [*map(self._root_of, value.owner.operands[1:])]

        leaves = [value for value in post_order([root], choices) if not choices(value)]
        contested = {owner for other in self.candidates[:position] for owner in other}
        return leaves if set(leaves) <= set(self.candidates[position]) - contested else None


class Ownership:
    """Solves for the slots, whose duty is the join of what their edges pass."""

    def __init__(self, liveness: Liveness, initially: Callable[[Value], Known]) -> None:
        references, owners = liveness.references, liveness.moves.owners
        self.transfers: dict[Edge, Transfer] = {}
        flows: Mapping[bool, dict[Value, list[Value]]] = {True: {}, False: {}}
        new = [root for root in owners if root in references.new]
        seeds = {
            True: [root for root in new if initially(root) is not False],
            False: [root for root in new if initially(root) is not True],
        }
        for merge in references.merges:
            for edge, buffers in merge.edges.items():
                transfer = self.transfers[edge] = Transfer(liveness, edge, buffers)
                for position, slot in enumerate(merge.slots):
                    slots = [slot, *merge.twins[position : position + 1]]
                    sure = transfer.sure_sources(position)
                    seeds[False] += slots if sure is None else []
                    for value, sources in (True, transfer.sources(position)), (False, sure or []):
                        for source in sources:
                            flows[value].setdefault(source, []).extend(slots)
        self._may_be = {
            value: set(post_order(seeds[value], lambda root: flows[value].get(root, ())))  # noqa: B023  # used at once
            for value in (True, False)
        }

    def of(self, root: Value) -> Known:
        """Whether `root` must be freed by whoever holds it."""
        return root in self._may_be[True] and (None if root in self._may_be[False] else True)

    def passed(self, transfer: Transfer, position: int) -> Known:
        """Whether that buffer comes with the duty to free it."""
        if not self._may_be[True].intersection(transfer.sources(position)):
            return False
        sure = transfer.sure_sources(position)
        return True if sure is not None and self._may_be[False].isdisjoint(sure) else None
