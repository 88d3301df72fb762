"""Which values are live at the start of each block of a region.

A backward sweep over the blocks settles an acyclic graph. For cycles it uses a property of SSA
form: a value that is live into a loop's header is live throughout the loop. A forward sweep applies
that, and the backward one is repeated. So a reducible graph takes two rounds, however deep its
loops nest; an irreducible one may take more.
"""

from collections.abc import Callable, Iterable

from conversion.analysis.cfg import ControlFlowGraph
from conversion.analysis.value_sets import ValueSet
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.dominance import reachable_blocks


def solve_liveness(
    region: Region, transfer: Callable[[Block, ValueSet], ValueSet]
) -> dict[Block, ValueSet]:
    """The live-in set of each reachable block. `transfer` makes one from the live-out set."""
    graph, empty = ControlFlowGraph(region, reachable_blocks(region)), ValueSet()
    live_in = dict.fromkeys(graph.blocks, empty)
    headers = [block for block, header in graph.loop_headers.items() if block is header]
    while True:
        sizes = [len(live_in[header]) for header in headers]
        for block in reversed(graph.blocks):
            live_out = empty
            for successor in block.successors:
                live_out = live_out.union(live_in[successor])
            live_in[block] = transfer(block, live_out)
        if sizes == [len(live_in[header]) for header in headers]:
            return live_in
        for block in graph.blocks:
            if enclosing := graph.enclosing_header(block):
                live_in[block] = live_in[block].union(live_in[enclosing])


class BlockLiveness:
    """The liveness of the values that `uses_of` says each op uses, in one region."""

    def __init__(self, region: Region, uses_of: Callable[[Op], Iterable[Value]]) -> None:
        self._used: dict[Block, list[Value]] = {}
        self._defined: dict[Block, list[Value]] = {block: [] for block in region.blocks}
        for block in region.blocks:
            ops = [inner for op in block for inner in op.walk()]
            inside = {op.block for op in ops}
            used = [value for op in ops for value in uses_of(op) if value.block not in inside]
            self._used[block] = used
            for value in used:
                self._defined.setdefault(value.block, []).append(value)
        self._live_in = solve_liveness(region, self._transfer)

    def _transfer(self, block: Block, live: ValueSet) -> ValueSet:
        return live.difference(live.of(self._defined[block])).union(live.of(self._used[block]))

    def is_live_in(self, value: Value, block: Block) -> bool:
        """Whether a path from the start of `block` may use `value`. True if `block` is dead."""
        return block not in self._live_in or value in self._live_in[block]
