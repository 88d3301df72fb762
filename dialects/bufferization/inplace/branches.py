"""Following tensors through a region of many blocks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from conversion import Block, BranchLike, Region, Value
from conversion.analysis import ControlFlowGraph
from dialects.bufferization.inplace.alias_sets import TensorState, either, loop_carried
from dialects.bufferization.inplace.paths import LaterBlocks
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import is_tensor
from dialects.bufferization.interface.plan import Decision

if TYPE_CHECKING:
    from dialects.bufferization.inplace.function import FunctionWalk


class BranchWalk:
    """The header of a cycle owns the buffers of its arguments, as the body of a loop does."""

    def __init__(self, walk: FunctionWalk, region: Region) -> None:
        self.walk, self.analysis, self.graph = walk, walk.analysis, ControlFlowGraph(region)
        self.later = LaterBlocks(self.graph, walk.order, walk.analysis.reads)
        self.arrivals: dict[Value, list[TensorState]] = {}
        """For each block argument, the tensors that were passed to it so far."""

    def run(self) -> None:
        """Analyses the blocks in reverse post-order."""
        self.analysis.exclusions.append(self.later)
        for block in self.graph.blocks:
            header = self.graph.loop_headers.get(block)
            first = header and header.first
            self.analysis.loops += [(self.walk.order.start[first], first)] if first else ()
            self._block(block)
            if first:
                self.analysis.loops.pop()
        self.analysis.exclusions.pop()

    def _is_header(self, block: Block) -> bool:
        return self.graph.loop_headers.get(block) is block

    def _block(self, block: Block) -> None:
        walk, branch = self.walk, block.terminator
        for argument in filter(is_tensor, () if block is self.graph.blocks[0] else block.arguments):
            walk.define(argument, self._argument_state(argument))
        self.later.first, self.later.next_blocks = walk.order.finish(branch), block.successors
        walk.block(block)
        self.later.release()
        if isinstance(branch, BranchLike) and branch in walk.findings.converted:
            edges = range(len(branch.successors))
            walk.findings.decisions[branch] = [d for e in edges for d in self._edge(branch, e)]

    def _argument_state(self, argument: Value) -> TensorState:
        walk, block = self.walk, argument.block
        position, arrived = (
            walk.order.start[block.first or block.terminator],
            self.arrivals.get(argument),
        )
        if arrived is None:
            branches = (source.terminator for source in self.graph.predecessors[block])
            state = either(list(map(walk.unknown, branches)), position)
            state.protection = state.protection or Cause("unknown op")
        elif self._is_header(block):
            state = loop_carried(position, all(source.is_contiguous for source in arrived))
        else:
            state = either(arrived, position)
        if not state.is_contiguous:
            walk.findings.strided.add(argument)
        return state

    def _edge(self, branch: BranchLike, edge: int) -> list[Decision]:
        """Passing a tensor to a header counts as writing it."""
        walk, target = self.walk, branch.successors[edge]
        reads = (read for read in walk.collected.effects[branch].reads if read.edge == edge)
        writes = [read.write for read in reads if read.write is not None]
        tensors = [write.tensor for write in writes]
        decisions, states = list(map(Decision, writes)), [walk.states[t] for t in tensors]
        if self._is_header(target):
            self.later.next_blocks = [target]
            decisions, written = self.analysis.decide(
                branch, walk.order.start[branch], writes, (), edge
            )
            self.later.release()
            states = list(written.values())
            is_entry = self.graph.rank[target] > self.graph.rank[branch.block]
            for tensor, state in zip(tensors, states, strict=True):
                self.analysis.hand_over(branch, tensor, state, stays_visible=is_entry)
        for argument, state in zip(filter(is_tensor, target.arguments), states, strict=True):
            self.arrivals.setdefault(argument, []).append(state)
        return decisions
