"""Where each owner dies: after an op, at the start of a block, or on an edge.

A backward walk keeps the set of live bases. A base is live if it is used later, or if a live base
borrows it. An op with regions uses whatever those use from outside. In a region of many blocks, a
block is walked again whenever more becomes live at one of its successors.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from conversion import (
    Block,
    BufferLike,
    ChoiceLike,
    Op,
    Region,
    Value,
    predecessors,
    reachable_blocks,
)
from conversion.analysis import Edge, ends_block
from dialects.bufferization.deallocation.moves import Moves

Live = dict[Value, None]
"""A set that keeps its order, so that the output does."""


class Liveness:
    """Where the owners of one function die. `until_end` lists those that a block must keep."""

    def __init__(self, moves: Moves, until_end: Mapping[Block | Op, Sequence[Value]]) -> None:
        self.moves, self.aliases, self._until_end = moves, moves.aliases, until_end
        self.dying_after: dict[Op, list[Value]] = {}
        self.dying_at_start: dict[Block, list[Value]] = {}
        self.leaving: dict[Edge, list[Value]] = {}
        """The owners that an edge must pass on or free."""
        self._tracked = moves.owners | moves.borrows.keys() | self.aliases.shared
        self._used_inside: dict[Op, list[Value]] = {}
        for region in self.aliases.order.root.regions:
            self._walk_region(region, ())

    def _walk_region(self, region: Region, moved_in: Sequence[Value]) -> Iterable[Value]:
        """Returns the bases from outside that the region needs."""
        if len(region.blocks) <= 1:
            return self._walk_block(region.entry, {}, moved_in) if region.blocks else ()
        blocks = reachable_blocks(region)
        sources, live_in = predecessors(blocks), {block: Live() for block in blocks}
        pending = dict.fromkeys(blocks)
        while pending:
            block, _ = pending.popitem()
            live = self._walk_block(block, live_in, moved_in)
            if len(live) > len(live_in[block]):
                pending.update(dict.fromkeys(sources[block]))
            live_in[block] = live
        return live_in[blocks[0]]

    def _walk_block(
        self, block: Block, live_in: Mapping[Block, Live], moved_in: Sequence[Value]
    ) -> Live:
        """Returns the bases that are live at the start of `block`."""
        live: Live = {}
        tracked, base_of = self._tracked, self.aliases.base
        make_live = partial(self._make_live, live, block, moved_in)
        for op in reversed(block):
            defined = [result for result in op.results if result in tracked]
            used = [base_of(value) for value in op.operands if isinstance(value.type, BufferLike)]
            if op.regions:
                used += self._used_in_regions(op)
            if op in self._until_end:
                used += self._until_end[op]
            if op.next is None and ends_block(op):
                used += (base for successor in op.successors for base in live_in[successor])
                self._note_terminator(
                    op, make_live([*used, *self._until_end.get(block, ())]), live_in
                )
            elif op.next is None:
                self._note_op(op, make_live([*used, *defined, *self._until_end.get(block, ())]))
            elif used or defined:
                self._note_op(op, make_live(used + defined))
            for result in defined:
                live.pop(result, None)
        self.dying_at_start[block] = make_live([*block.arguments, *moved_in])
        for argument in block.arguments:
            live.pop(argument, None)
        return live

    def _make_live(
        self, live: Live, block: Block, moved_in: Sequence[Value], bases: list[Value]
    ) -> list[Value]:
        """Adds the bases and all that they borrow. Returns the owners whose last use this is."""
        last_used = []
        for base in bases:
            if base in self._tracked and base not in live:
                live[base] = None
                if base.block.parent is block.parent or base in moved_in:
                    if base in self.moves.owners:
                        last_used.append(base)
                    bases += self.moves.kept_alive_by(base)
        return last_used

    def _note_terminator(self, end: Op, held: list[Value], live_in: Mapping[Block, Live]) -> None:
        for index, successor in enumerate(end.successors):
            self.leaving[Edge(end, index)] = [
                base for base in held if base not in live_in[successor]
            ]
        if not end.successors:
            self.leaving[Edge(end)] = held

    def _note_op(self, op: Op, dying: list[Value]) -> None:
        if moved := self.moves.moved.get(op):
            self.leaving[Edge(op)] = moved
            dying = [base for base in dying if base not in moved]
        self.dying_after[op] = dying

    def _used_in_regions(self, op: Op) -> list[Value]:
        if op not in self._used_inside:
            moved_in = self.moves.moved.get(op, ()) if isinstance(op, ChoiceLike) else ()
            regions = op.regions if op in self.aliases.order.end else ()
            self._used_inside[op] = [b for r in regions for b in self._walk_region(r, moved_in)]
        return self._used_inside[op]
