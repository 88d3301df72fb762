"""Where each owner is needed no more: after an op, at the start of a block, or on an edge."""

from collections.abc import Iterable, Mapping, Sequence

from conversion import (
    Block,
    BufferLike,
    ChoiceLike,
    Op,
    Region,
    Terminator,
    Value,
    reachable_blocks,
)
from dialects.bufferization.deallocation.moves import Moves
from dialects.bufferization.deallocation.references import Edge

Live = dict[Value, None]


class Liveness:
    """One backward walk, which a region of many blocks repeats until it is settled."""

    def __init__(self, moves: Moves, pinned: Mapping[Op, Sequence[Value]]) -> None:
        self.moves, self.references = moves, moves.references
        self.dying_after: dict[Op, list[Value]] = {}
        self.dying_at_start: dict[Block, list[Value]] = {}
        self.leaving: dict[Edge, list[Value]] = {}
        """The owners that an edge must pass on or free."""
        self._tracked = moves.owners | moves.borrows.keys()
        self._captured: dict[Op, list[Value]] = {}
        self._until_end: dict[Block, list[Value]] = {}
        for op, roots in pinned.items():
            for root in roots:
                blocks = (outer.block for outer in op.ancestors() if outer.parent)
                home = next((b for b in blocks if b.parent is root.block.parent), op.block)
                self._until_end.setdefault(home, []).append(root)
        function = self.references.timeline.root
        self._region(function.regions[0], ())

    def _region(self, region: Region, adopted: Sequence[Value]) -> Iterable[Value]:
        """Returns the roots from outside that the region needs."""
        blocks = reachable_blocks(region) if len(region.blocks) > 1 else region.blocks
        live_in: dict[Block, Live] = {block: {} for block in blocks}
        is_settled = False
        while not is_settled:
            is_settled = True
            for block in reversed(blocks):
                live = self._block(block, live_in, adopted)
                is_settled &= len(blocks) == 1 or len(live) == len(live_in[block])
                live_in[block] = live
        return live_in[blocks[0]] if blocks else ()

    def _block(self, block: Block, live_in: Mapping[Block, Live], adopted: Sequence[Value]) -> Live:
        live: Live = {}
        tracked, root_of, moves = self._tracked, self.references.root, self.moves

        def revive(roots: list[Value]) -> list[Value]:
            """Makes the roots live, with all that they borrow. Returns the owners that were not."""
            revived = []
            for root in roots:
                if root in tracked and root not in live:
                    live[root] = None
                    if root.block.parent is block.parent or root in adopted:
                        if root in moves.owners:
                            revived.append(root)
                        roots += (*moves.borrows.get(root, ()), *self.references.siblings(root))
            return revived

        for op in reversed(block):
            defined = [result for result in op.results if result in tracked]
            used = [root_of(value) for value in op.operands if isinstance(value.type, BufferLike)]
            if op.regions:
                used += self._captured_by(op)
            if op.next is None and _ends_block(op):
                after = [root for successor in op.successors for root in live_in[successor]]
                held = revive([*used, *after, *self._until_end.get(block, ())])
                for index, successor in enumerate(op.successors):
                    self.leaving[Edge(op, index)] = [r for r in held if r not in live_in[successor]]
                if not op.successors:
                    self.leaving[Edge(op)] = held
            elif used or defined:
                dying = revive(
                    used + defined + (self._until_end.get(block, []) if op.next is None else [])
                )
                if op in moves.moved:
                    self.leaving[Edge(op)] = moves.moved[op]
                    dying = [root for root in dying if root not in moves.moved[op]]
                self.dying_after[op] = dying
            for result in defined:
                live.pop(result, None)
        self.dying_at_start[block] = revive([*block.arguments, *adopted])
        for root in block.arguments:
            live.pop(root, None)
        return live

    def _captured_by(self, op: Op) -> list[Value]:
        if op not in self._captured:
            adopted = self.moves.moved.get(op, ()) if isinstance(op, ChoiceLike) else ()
            regions = op.regions if op in self.references.timeline.end else ()
            self._captured[op] = [root for r in regions for root in self._region(r, adopted)]
        return self._captured[op]


def _ends_block(op: Op) -> bool:
    parent = op.parent_op
    return (
        isinstance(op, Terminator)
        or op.effects is None
        or not (parent and parent.has_graph_regions)
    )
