"""The analysis of a region of many blocks, which it walks in reverse post-order.

A block argument may be any tensor that is passed to it. The header of a cycle owns the buffers of
its arguments, as a loop owns those of its iter_args, so a back edge changes no earlier decision.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from conversion import Block, BranchLike, Region, Value
from conversion.analysis import ControlFlowGraph
from dialects.bufferization.inplace.alias_sets import TensorState, any_of, loop_carried
from dialects.bufferization.inplace.exclusions import OtherPaths
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import is_tensor
from dialects.bufferization.interface.plan import Decision

if TYPE_CHECKING:
    from dialects.bufferization.inplace.function import FunctionWalk


class BranchWalk:
    """Analyses the blocks of one region, and the tensors that its branches pass."""

    def __init__(self, walk: FunctionWalk, region: Region) -> None:
        self.walk, self.analysis, self.graph = walk, walk.analysis, ControlFlowGraph(region)
        self.other_paths = OtherPaths(self.graph, walk.order, walk.analysis.tensors_read_by)
        self.incoming: dict[Value, list[TensorState]] = {}
        """For each block argument, the tensors that were passed to it so far."""

    def run(self) -> None:
        """Analyses the blocks in reverse post-order."""
        self.analysis.exclusions.append(self.other_paths)
        for block in self.graph.blocks:
            header = self.graph.loop_headers.get(block)
            first = header and header.first
            if first:
                self.analysis.loops.append((self.walk.order.start[first], first))
            self._analyze_block(block)
            if first:
                self.analysis.loops.pop()
        self.analysis.exclusions.pop()

    def _is_header(self, block: Block) -> bool:
        return self.graph.loop_headers.get(block) is block

    def _analyze_block(self, block: Block) -> None:
        walk, branch = self.walk, block.terminator
        for argument in filter(is_tensor, () if block is self.graph.blocks[0] else block.arguments):
            walk.define(argument, self._argument_state(argument))
        self.other_paths.first, self.other_paths.next_blocks = (
            walk.order.finish(branch),
            block.successors,
        )
        walk.block(block)
        self.other_paths.release()
        if isinstance(branch, BranchLike) and branch in walk.findings.converted:
            edges = range(len(branch.successors))
            walk.findings.decisions[branch] = [
                d for e in edges for d in self._decide_edge(branch, e)
            ]

    def _argument_state(self, argument: Value) -> TensorState:
        walk, block = self.walk, argument.block
        position = walk.order.start[block.first or block.terminator]
        arrived = self.incoming.get(argument)
        if arrived is None:  # the branches to it are unknown ops
            branches = (source.terminator for source in self.graph.predecessors[block])
            state = any_of(list(map(walk.unknown, branches)), position)
            state.why_read_only = state.why_read_only or Cause("unknown op")
        elif self._is_header(block):
            state = loop_carried(position, all(source.is_contiguous for source in arrived))
        else:
            state = any_of(arrived, position)
        if not state.is_contiguous:
            walk.findings.strided.add(argument)
        return state

    def _decide_edge(self, branch: BranchLike, edge: int) -> list[Decision]:
        """Passing a tensor to a header counts as writing it."""
        walk, target = self.walk, branch.successors[edge]
        reads = (read for read in walk.collected.effects[branch].reads if read.edge == edge)
        writes = [read.write for read in reads if read.write is not None]
        tensors = [write.tensor for write in writes]
        decisions, states = list(map(Decision, writes)), [walk.states[t] for t in tensors]
        if self._is_header(target):
            self.other_paths.next_blocks = [target]
            decisions, written = self.analysis.decide(
                branch, walk.order.start[branch], writes, (), edge
            )
            self.other_paths.release()
            states = list(written.values())
            is_entry = self.graph.rank[target] > self.graph.rank[branch.block]
            for tensor, state in zip(tensors, states, strict=True):
                self.analysis.mark_escaping(branch, tensor, state, blocks_writes=is_entry)
        for argument, state in zip(filter(is_tensor, target.arguments), states, strict=True):
            self.incoming.setdefault(argument, []).append(state)
        return decisions
