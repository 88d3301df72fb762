"""Whether a loop, a branch or a block borrows a buffer or takes it over.

A base *borrows* each owner that it may be, which keeps that owner alive. But if the owner is needed
for nothing else, it *moves* into the merged value, which then frees it. So a loop that replaces its
initial buffer frees that in its first iteration.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from conversion import Block, ChoiceLike, LoopLike, Op, Region, Value
from conversion.analysis import Aliases, BlockLiveness, is_buffer
from conversion.support import post_order

_MOST_MOVED_PER_VALUE = 16


class Moves:
    """The owners of a function, what moves where, and what each base borrows."""

    def __init__(
        self, aliases: Aliases, manual: Collection[Value], kept: Collection[Value]
    ) -> None:
        self.aliases = aliases
        self.owners = {base for base in (*aliases.new, *aliases.merge_of) if base not in manual}
        """The bases that may own their allocation."""
        self.moved: dict[Op, list[Value]] = {}
        """The owners that move into each loop or choice."""
        self.borrows: dict[Value, list[Value]] = {}
        """For each base, the bases that it keeps alive."""
        self._moved_into: set[tuple[Value, Op | Block]] = set()
        self._liveness: dict[Region, BlockLiveness] = {}
        borrowers: dict[Value, dict[Op | Block, None]] = {}
        for base, sources in aliases.sources.items():
            for source in sources:
                borrowers.setdefault(source, {})[self._holder(base)] = None
        movable = {
            owner: list(holders)
            for owner, holders in borrowers.items()
            if owner in self.owners and owner not in aliases.shared and owner not in kept
        }
        counts = Counter([holder for holders in movable.values() for holder in holders])
        crowded = {holder for holder, count in counts.items() if _is_too_many(count, holder)}
        for owner, holders in movable.items():
            if crowded.isdisjoint(holders):
                self._move(owner, holders)
        for base in post_order(aliases.sources, lambda base: aliases.sources.get(base, ())):
            self._find_borrowed(base)

    def kept_alive_by(self, base: Value) -> list[Value]:
        """The bases that `base` may be, one step back."""
        return [*self.borrows.get(base, ()), *self.aliases.siblings(base)]

    def _holder(self, base: Value) -> Op | Block:
        merge = self.aliases.merge_of.get(base)
        return base.owner if merge is None else merge.holder

    def _find_borrowed(self, base: Value) -> None:
        holder, borrowed = self._holder(base), list[Value]()
        for source in self.aliases.sources.get(base, ()):
            if (source, holder) in self._moved_into:
                borrowed += self.borrows.get(source, ())
            elif source in self.owners or source in self.borrows:
                borrowed.append(source)
        if borrowed:
            self.borrows[base] = list(dict.fromkeys(borrowed))

    def _move(self, owner: Value, borrowers: Sequence[Op | Block]) -> None:
        """Moves `owner` into its borrowers, if it is dead once they have it."""
        blocks = [borrower for borrower in borrowers if isinstance(borrower, Block)]
        if len(blocks) < len(borrowers):
            users = [op for view in self.aliases.uses.of(owner).views for op in view.users]
            ops = [b if isinstance(b, Op) else b.terminator for b in borrowers]
            self._move_into_op(owner, owner.block, users, ops)
        elif self._is_dead_at(owner, blocks):
            self._moved_into.update((owner, block) for block in blocks)

    def _is_dead_at(self, owner: Value, blocks: Sequence[Block]) -> bool:
        """Whether these blocks get `owner` only as an argument, and do not use it directly."""
        region = owner.block.parent
        if region is None or any(block.parent is not region for block in blocks):
            return False
        buffers = (value for block in blocks for value in block.arguments if is_buffer(value))
        is_merged = all(value in self.aliases.merge_of for value in buffers)
        if not is_merged:
            return False
        if region not in self._liveness:
            self._liveness[region] = BlockLiveness(
                region, lambda op: self.aliases.bases(op.operands)
            )
        return not any(self._liveness[region].is_live_in(owner, block) for block in blocks)

    def _move_into_op(
        self, owner: Value, block: Block, users: Sequence[Op], borrowers: Sequence[Op]
    ) -> None:
        """Moves `owner` into the op of `block` that holds all borrowers, and on into its arms."""
        taker = _last_user_holding(block, users, borrowers)
        if taker is None:
            return
        inside = [op for op in users if op is not taker and op.ancestor_in(block) is taker]
        if not self._can_take(taker, owner, inside):
            return
        self.moved.setdefault(taker, []).append(owner)
        self._moved_into.add((owner, taker))
        for arm in (region.entry for region in taker.regions):
            if within := [op for op in borrowers if op.ancestor_in(arm)]:
                self._move_into_op(owner, arm, [op for op in inside if op.ancestor_in(arm)], within)

    def _can_take(self, op: Op, owner: Value, users_inside: Sequence[Op]) -> bool:
        """A loop must get the owner once, and only as an initial value."""
        if isinstance(op, LoopLike):
            return not users_inside and self.aliases.bases(op.operands).count(owner) == 1
        return isinstance(op, ChoiceLike) and all(len(r.blocks) == 1 for r in op.regions)


def _is_too_many(owners: int, holder: Op | Block) -> bool:
    """Whether `holder` should borrow them all: each edge into it would free nearly all of them."""
    if isinstance(holder, Block):
        return owners > _MOST_MOVED_PER_VALUE * len(holder.arguments)
    return isinstance(holder, ChoiceLike) and owners > _MOST_MOVED_PER_VALUE * len(holder.results)


def _last_user_holding(block: Block, users: Sequence[Op], borrowers: Sequence[Op]) -> Op | None:
    """The op of `block` that is a borrower, holds all the others, and follows all other users."""
    last = borrowers[0].ancestor_in(block)
    if last not in borrowers or any(op.ancestor_in(block) is not last for op in borrowers):
        return None
    around = (user.ancestor_in(block) for user in users)
    return None if last is None or any(op is None or last.is_before(op) for op in around) else last
