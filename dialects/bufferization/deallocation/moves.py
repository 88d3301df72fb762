"""Which roots keep which others alive.

A root that refers to an owner *borrows* it, unless the owner is needed for nothing else. Then the
owner *moves* into the slot, which frees it in its stead.
"""

from collections.abc import Sequence

from conversion import Block, ChoiceLike, LoopLike, Op, Region, Value, ViewLike, predecessors
from conversion.support import post_order
from dialects.bufferization.deallocation.existing import ExistingOwnership
from dialects.bufferization.deallocation.references import References


class Moves:
    """The owners of a function, what moves where, and what each root borrows."""

    def __init__(self, references: References, existing: ExistingOwnership) -> None:
        self.references = references
        self.owners = (references.new | references.merge_of.keys()) - existing.manual
        """The roots that may have the duty to free their allocation."""
        self.moved: dict[Op, list[Value]] = {}
        """The owners that move into each loop or choice."""
        self.borrows: dict[Value, list[Value]] = {}
        self._borrowers: dict[Value, dict[Op | Block, None]] = {}
        self._gone: set[tuple[Value, Op | Block]] = set()
        self._sources: dict[Region, dict[Block, list[Block]]] = {}
        for root, sources in references.refers.items():
            for source in sources:
                self._borrowers.setdefault(source, {})[self._holder(root)] = None
        pinned = {root for roots in existing.pinned.values() for root in roots}
        for owner, borrowers in self._borrowers.items():
            if owner in self.owners and owner not in references.shared and owner not in pinned:
                self._move(owner, list(borrowers))
        for root in post_order(references.refers, lambda root: references.refers.get(root, ())):
            self._find_borrowed(root)

    def _holder(self, root: Value) -> Op | Block:
        merge = self.references.merge_of.get(root)
        return root.owner if merge is None else merge.holder

    def _find_borrowed(self, root: Value) -> None:
        holder, borrowed = self._holder(root), list[Value]()
        for source in self.references.refers.get(root, ()):
            if (source, holder) in self._gone:
                borrowed += self.borrows.get(source, ())
            elif source in self.owners or source in self.borrows:
                borrowed.append(source)
        if borrowed:
            self.borrows[root] = list(dict.fromkeys(borrowed))

    def _move(self, owner: Value, borrowers: Sequence[Op | Block]) -> None:
        users = _users(owner)
        blocks = [borrower for borrower in borrowers if isinstance(borrower, Block)]
        if len(blocks) == len(borrowers):
            if self._is_dead_at(owner, users, blocks):
                self._gone.update((owner, block) for block in blocks)
        else:
            ops = [b if isinstance(b, Op) else b.terminator for b in borrowers]
            self._move_down(owner, owner.block, users, ops)

    def _is_dead_at(self, owner: Value, users: Sequence[Op], blocks: Sequence[Block]) -> bool:
        region = owner.block.parent
        if region is None or any(block.parent is not region for block in blocks):
            return False
        if region not in self._sources:
            self._sources[region] = predecessors(region.blocks)
        around = (op.block for user in users for op in user.ancestors() if op.parent)
        using = [block for block in around if block.parent is region]
        live = post_order(using, self._sources[region].__getitem__, {owner.block})
        return set(live).isdisjoint(blocks)

    def _move_down(
        self, owner: Value, block: Block, users: Sequence[Op], borrowers: Sequence[Op]
    ) -> None:
        """Moves `owner` into the op of `block` that is its last user and holds all borrowers."""
        last = borrowers[0].ancestor_in(block)
        if last is None or any(op.ancestor_in(block) is not last for op in borrowers):
            return
        here = [user.ancestor_in(block) for user in users]
        if last not in borrowers or any(op is None or last.is_before(op) for op in here):
            return
        inside = [
            user for user, op in zip(users, here, strict=True) if op is last and user is not last
        ]
        if isinstance(last, LoopLike):
            if inside or self.references.roots(last.operands).count(owner) != 1:
                return
        elif not isinstance(last, ChoiceLike) or any(len(r.blocks) != 1 for r in last.regions):
            return
        self.moved.setdefault(last, []).append(owner)
        self._gone.add((owner, last))
        for arm in (region.entry for region in last.regions):
            if within := [op for op in borrowers if op.ancestor_in(arm)]:
                self._move_down(
                    owner, arm, [user for user in inside if user.ancestor_in(arm)], within
                )


def _users(root: Value) -> list[Op]:
    """The ops that use `root` or a view of it."""
    views, users = [root], list[Op]()
    for view in views:
        users += view.users
        views += (
            op.results[0]
            for op in view.users
            if isinstance(op, ViewLike) and op.operands[0] is view
        )
    return users
