"""Where each owner dies: after an op, at the start of a block, or on an edge.

A backward walk keeps the set of live bases. A base is live if it is used later, or if a live base
borrows it. An op with regions uses whatever those use from outside. In a region of many blocks, the
walk of a block is the transfer function for `solve_liveness`.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from conversion import Block, BufferLike, ChoiceLike, Op, Region, Value
from conversion.analysis import Edge, ValueSet, ends_block, solve_liveness
from conversion.support import Memoizing, memoized
from dialects.bufferization.deallocation.moves import Moves

Live = dict[Value, None]
"""A set that keeps its order, so that the output does."""


class Liveness(Memoizing):
    """Where the owners of one function die. `until_end` lists those that a block must keep."""

    def __init__(self, moves: Moves, until_end: Mapping[Block | Op, Sequence[Value]]) -> None:
        self.moves, self.aliases, self._until_end = moves, moves.aliases, until_end
        self.dying_after: dict[Op, list[Value]] = {}
        self.dying_at_start: dict[Block, list[Value]] = {}
        self.graphs: dict[Region, dict[Block, ValueSet]] = {}
        """For each region of many blocks, its own bases that are live into each of them."""
        self._live_at_branch: dict[Block, ValueSet] = {}
        self._last_used_by: dict[Op, list[Value]] = {}
        """The owners whose last use is a terminator, or a loop or a choice that takes them over."""
        self._tracked = moves.owners | moves.borrows.keys() | self.aliases.shared
        self._used_inside: dict[Op, list[Value]] = {}
        for region in self.aliases.order.root.regions:
            self._walk_region(region, ())

    @memoized
    def leaving(self) -> dict[Edge, list[Value]]:
        """The owners that each edge must pass on or free."""
        leaving, owners = dict[Edge, list[Value]](), self.moves.owners
        for op, bases in self._last_used_by.items():
            if not op.successors:
                leaving[Edge(op)] = bases
            else:
                for index, dying in enumerate(self._dying_on_edges(op.block)):
                    leaving[Edge(op, index)] = [base for base in dying.members() if base in owners]
        return leaving

    def dying_sets(self, region: Region) -> list[ValueSet]:
        """The bases that die in each block of one of the `graphs`, and those on each edge."""
        found = []
        for block, live in self.graphs[region].items():
            found.append(live.difference(self._live_at_branch[block]) if block.successors else live)
            found += self._dying_on_edges(block)
        return found

    def _dying_on_edges(self, block: Block) -> list[ValueSet]:
        assert block.parent is not None
        live, live_in = self._live_at_branch[block], self.graphs[block.parent]
        return [live.difference(live_in[successor]) for successor in block.successors]

    def _walk_region(self, region: Region, moved_in: Sequence[Value]) -> Iterable[Value]:
        """Returns the bases from outside that the region needs."""
        if len(region.blocks) <= 1:
            return self._walk_block(region.entry, None, moved_in) if region.blocks else ()
        from_outside: Live = {}
        self.graphs[region] = solve_liveness(region, partial(self._transfer, from_outside))
        return from_outside

    def _transfer(self, from_outside: Live, block: Block, live_out: ValueSet) -> ValueSet:
        """The bases of the block's region that are live into it. Others go to `from_outside`."""
        used = []
        for base in self._walk_block(block, live_out, ()):
            if base.block.parent is block.parent:
                used.append(base)
            else:
                from_outside[base] = None
        held = live_out.of(self._last_used_by.get(block.terminator, ()))
        self._live_at_branch[block] = live_out.union(held)
        values = [*block.arguments, *(result for op in block for result in op.results)]
        defined = live_out.of([value for value in values if value in live_out])
        return live_out.difference(defined).union(live_out.of(used))

    def _walk_block(
        self, block: Block, live_out: ValueSet | None, moved_in: Sequence[Value]
    ) -> Live:
        """Returns the bases that are live at the start of `block`, and not in `live_out`."""
        live: Live = {}
        tracked, base_of = self._tracked, self.aliases.base
        make_live = partial(self._make_live, live, live_out, block, moved_in)
        for op in reversed(block):
            defined = [result for result in op.results if result in tracked]
            used = [base_of(value) for value in op.operands if isinstance(value.type, BufferLike)]
            if op.regions:
                used += self._used_in_regions(op)
            if op in self._until_end:
                used += self._until_end[op]
            if op.next is None and ends_block(op):
                self._last_used_by[op] = make_live([*used, *self._until_end.get(block, ())])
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
        self,
        live: Live,
        live_out: ValueSet | None,
        block: Block,
        moved_in: Sequence[Value],
        bases: list[Value],
    ) -> list[Value]:
        """Adds the bases and all that they borrow. Returns the owners whose last use this is."""
        last_used = []
        for base in bases:
            is_new = base in self._tracked and base not in live
            if is_new and (live_out is None or base not in live_out):
                live[base] = None
                if base.block.parent is block.parent or base in moved_in:
                    if base in self.moves.owners:
                        last_used.append(base)
                    bases += self.moves.kept_alive_by(base)
        return last_used

    def _note_op(self, op: Op, dying: list[Value]) -> None:
        if moved := self.moves.moved.get(op):
            self._last_used_by[op] = moved
            dying = [base for base in dying if base not in moved]
        self.dying_after[op] = dying

    def _used_in_regions(self, op: Op) -> list[Value]:
        if op not in self._used_inside:
            moved_in = self.moves.moved.get(op, ()) if isinstance(op, ChoiceLike) else ()
            regions = op.regions if op in self.aliases.order.end else ()
            self._used_inside[op] = [b for r in regions for b in self._walk_region(r, moved_in)]
        return self._used_inside[op]
