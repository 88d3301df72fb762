"""Following tensors through a region of many blocks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from conversion import BranchLike, Region, Value
from dialects.bufferization.inplace.paths import Graph
from dialects.bufferization.inplace.regions import owned
from dialects.bufferization.inplace.state import State, either
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import Cure, Write, is_tensor

if TYPE_CHECKING:
    from dialects.bufferization.inplace.function import FunctionWalk

Arrivals = dict[Value, list[State]]


def follow_branches(walk: FunctionWalk, region: Region) -> None:
    """The head of a cycle owns the buffers of its arguments, as the body of a loop does."""
    timeline, decider = walk.timeline, walk.decider
    graph = Graph(region, timeline, decider.reads)
    decider.exclusions.append(graph)
    outer = decider.loop
    arrivals: Arrivals = {}
    for block in graph.blocks:
        head = graph.loop_of.get(block)
        decider.loop = (timeline.start[head.first], head.first) if head and head.first else outer
        for argument in filter(is_tensor, () if block is region.entry else block.arguments):
            walk.define(argument, _argument_state(walk, argument, arrivals, graph))
        branch = block.terminator
        graph.first, graph.next_blocks = timeline.finish(branch), block.successors
        walk.block(block)
        graph.release()
        if isinstance(branch, BranchLike) and branch in walk.plan.converted:
            _leave(walk, branch, graph, arrivals)
    decider.exclusions.pop()
    decider.loop = outer


def _argument_state(walk: FunctionWalk, argument: Value, arrivals: Arrivals, graph: Graph) -> State:
    block = argument.block
    moment = walk.timeline.start[block.first or block.terminator]
    if argument not in arrivals:
        state = either([walk.unknown(source.terminator) for source in graph.sources[block]], moment)
        state.protection = state.protection or Cause("unknown op")
    elif block in graph.heads:
        state = owned(moment, all(source.is_contiguous for source in arrivals[argument]))
    else:
        state = either(arrivals[argument], moment)
    if not state.is_contiguous:
        walk.plan.strided.add(argument)
    return state


def _leave(walk: FunctionWalk, branch: BranchLike, graph: Graph, arrivals: Arrivals) -> None:
    decider, moment = walk.decider, walk.timeline.start[branch]
    all_writes: list[Write] = []
    walk.plan.writes[branch] = all_writes
    for edge, block in enumerate(branch.successors):
        reads = [read for read in walk.collected.effects[branch].all_reads if read.edge == edge]
        writes = [Write(read.tensor, None, True, None) for read in reads]
        states = [walk.states[read.tensor] for read in reads]
        all_writes += writes
        for read, write in zip(reads, writes, strict=True):
            read.write, write.cure = write, Cure.IN_PLACE
        if block in graph.heads:
            graph.next_blocks = [block]
            states = list(decider.decide(branch, moment, writes, (), edge).values())
            graph.release()
            is_entry = graph.rank[block] > graph.rank[branch.block]
            for write, state in zip(writes, states, strict=True):
                decider.hand_over(branch, write.tensor, state, stays_visible=is_entry)
        for argument, state in zip(filter(is_tensor, block.arguments), states, strict=True):
            arrivals.setdefault(argument, []).append(state)
