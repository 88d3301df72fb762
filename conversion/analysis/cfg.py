"""The loops of a region of many blocks.

Loops are found from the inside out: from each edge that leads back in reverse post-order, a walk
goes against the edges up to the edge's target, the header, and steps over inner loops whole.
Invariant: every block on a cycle belongs to a loop, in an irreducible graph too.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from conversion.ir.core import Block, Op, Region
from conversion.ir.dominance import ordered_blocks, predecessors
from conversion.ir.interfaces import ChoiceLike
from conversion.support.graphs import UnionFind
from conversion.support.lazy import Memoizing, memoized


class _Loop(UnionFind):
    __slots__ = ("entries", "header")

    def __init__(self, header: Block) -> None:
        super().__init__()
        self.header = header
        self.entries: list[Block] = []
        """The blocks before the header that branch into the loop."""


class ControlFlowGraph(Memoizing):
    """The blocks of a region, or some of them in reverse post-order, and their branches."""

    def __init__(self, region: Region, blocks: Sequence[Block] | None = None) -> None:
        self.region = region
        self.blocks = ordered_blocks(region) if blocks is None else blocks
        self.rank = {block: index for index, block in enumerate(self.blocks)}
        self.predecessors = predecessors(self.blocks)
        self._outer_headers: dict[Block, Block] = {}

    @memoized
    def loop_headers(self) -> dict[Block, Block]:
        """For each block on a cycle, the header of the innermost one. A header has itself."""
        loops: dict[Block, _Loop] = {}
        for header in reversed(self.blocks):
            if any(self.rank[source] >= self.rank[header] for source in self.predecessors[header]):
                self._collect_loop(header, loops)
        return {block: loop.header for block, loop in loops.items()}

    def _collect_loop(self, header: Block, loops: dict[Block, _Loop]) -> None:
        loop = loops[header] = _Loop(header)
        pending = list(self.predecessors[header])
        while pending:
            block = pending.pop()
            if self.rank[block] < self.rank[header]:
                loop.entries.append(block)
            elif block not in loops:
                loops[block] = loop
                pending += self.predecessors[block]
            elif (inner := loops[block].find()) is not loop:
                loop.absorb(inner)
                self._outer_headers[inner.header] = header
                pending += inner.entries

    def enclosing_header(self, block: Block) -> Block | None:
        """The header of the innermost loop that holds `block` and does not start at it."""
        header = self.loop_headers.get(block)
        return self._outer_headers.get(block) if header is block else header


def may_repeat(op: Op, outer: Block, graph_of: Callable[[Region], ControlFlowGraph]) -> bool:
    """Whether `op` may run more than once for one run of a block that dominates it."""
    while (block := op.block) is not outer and (region := block.parent) is not None:
        if len(region.blocks) > 1 and block in graph_of(region).loop_headers:
            return True
        if region is outer.parent or region.parent is None:
            break
        if not isinstance(op := region.parent, ChoiceLike):
            return True
    return False
