"""Whether each owner really owns its allocation: always, never, or as an `i1` says at run time.

An allocation owns itself. A merged value owns its buffer on the edges that pass it an owner which
dies there. Two reachability problems, "may own" and "may not own", settle all merged values.
"""

from collections.abc import Callable, Sequence

from conversion import SelectLike, Value
from conversion.analysis import Edge
from conversion.support import post_order
from dialects.bufferization.deallocation.liveness import Liveness
from dialects.bufferization.deallocation.moves import Moves

StaticOwnership = bool | None
"""True or False, or None where only a flag at run time can tell."""


class Transfer:
    """Matches the owners that die on one edge with the buffers that the edge passes."""

    def __init__(self, liveness: Liveness, edge: Edge, buffers: Sequence[Value]) -> None:
        self._aliases = liveness.aliases
        self.bases = self._aliases.bases(buffers)
        self.leaving = liveness.leaving.get(edge, [])
        leaving = set(self.leaving)
        self.passed: dict[Value, int] = {}
        """The owners that are passed themselves, each with the first position at which it is."""
        for position, base in enumerate(self.bases):
            if base in leaving:
                self.passed.setdefault(base, position)
        others = leaving - self.passed.keys()
        self.candidates = _borrowed_among(others, self.bases, liveness.moves)
        """For each buffer, the other owners that it may turn out to be."""
        self.claims: dict[Value, list[int]] = {}
        """For each of those owners, the positions of the buffers that may be it."""
        for position, owners in enumerate(self.candidates):
            for owner in owners:
                self.claims.setdefault(owner, []).append(position)

    def possible_owners(self, position: int) -> list[Value]:
        """The owners whose ownership may pass to that buffer."""
        base = self.bases[position]
        return [base] * (self.passed.get(base) == position) + self.candidates[position]

    def certain_owners(self, position: int) -> list[Value] | None:
        """The owners of which that buffer certainly takes over one; None if it may get none."""
        base = self.bases[position]
        if self.passed.get(base) == position:
            return [base]

        def choices(value: Value) -> Sequence[Value]:
            op = value.owner
            return self._aliases.bases(op.operands[1:]) if isinstance(op, SelectLike) else ()

        leaves = [value for value in post_order([base], choices) if not choices(value)]
        is_first_claim = (self.claims.get(leaf, [None])[0] == position for leaf in leaves)
        return leaves if all(is_first_claim) else None


def _borrowed_among(owners: set[Value], bases: Sequence[Value], moves: Moves) -> list[list[Value]]:
    """For each base, those of `owners` that it borrows, directly or not."""
    if not owners or not bases:
        return [[] for _ in bases]
    position_of = moves.aliases.position_of
    earliest = min(map(position_of, owners))

    def borrowed(base: Value) -> Sequence[Value]:
        """An earlier base cannot lead to any of them, and its chain may span the function."""
        return moves.kept_alive_by(base) if position_of(base) >= earliest else ()

    return [[each for each in post_order([base], borrowed) if each in owners] for base in bases]


class Ownership:
    """The ownership of all owners. `initially` gives that of allocations and results of calls."""

    def __init__(self, liveness: Liveness, initially: Callable[[Value], StaticOwnership]) -> None:
        aliases = liveness.aliases
        self.transfers: dict[Edge, Transfer] = {}
        new = [base for base in liveness.moves.owners if base in aliases.new]
        unowned = [base for base in new if initially(base) is not True]
        may_pass: dict[Value, list[Value]] = {}
        must_pass: dict[Value, list[Value]] = {}
        for merge in aliases.merges:
            for edge, buffers in merge.edges.items():
                transfer = self.transfers[edge] = Transfer(liveness, edge, buffers)
                for position in range(len(merge.values)):
                    receivers = merge.receivers(position)
                    certain = transfer.certain_owners(position)
                    if certain is None:
                        unowned += receivers
                    for owner in transfer.possible_owners(position):
                        may_pass.setdefault(owner, []).extend(receivers)
                    for owner in certain or ():
                        must_pass.setdefault(owner, []).extend(receivers)
        owned = [base for base in new if initially(base) is not False]
        self._may_own = set(post_order(owned, lambda base: may_pass.get(base, ())))
        self._may_not_own = set(post_order(unowned, lambda base: must_pass.get(base, ())))

    def of(self, base: Value) -> StaticOwnership:
        """Whether `base` owns its allocation."""
        if base not in self._may_own:
            return False
        return None if base in self._may_not_own else True

    def passed(self, transfer: Transfer, position: int) -> StaticOwnership:
        """Whether ownership passes with that buffer."""
        if self._may_own.isdisjoint(transfer.possible_owners(position)):
            return False
        certain = transfer.certain_owners(position)
        return True if certain is not None and self._may_not_own.isdisjoint(certain) else None
