"""Walks the ops of one function in order, and gives each tensor its state."""

from collections.abc import Mapping

from conversion import (
    FOREVER,
    Block,
    CallLike,
    ChoiceLike,
    LoopLike,
    Op,
    Region,
    ReturnLike,
    TensorLike,
    Value,
)
from dialects.bufferization.inplace.branches import follow_branches
from dialects.bufferization.inplace.collect import Collected
from dialects.bufferization.inplace.regions import follow_choice, follow_loop, follow_repeats
from dialects.bufferization.inplace.state import FOREIGN, State, either, fresh
from dialects.bufferization.inplace.writes import Decider, shape_of, window_of
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import Alias, TensorEffects, Write
from dialects.bufferization.ops import MaterializeInDestinationOp, ToBufferOp, ToTensorOp
from dialects.common.windows import static_part


class FunctionWalk:
    """Applies each op's collected effects, and leaves its regions to the `follow_` functions."""

    def __init__(self, collected: Collected, decider: Decider) -> None:
        self.collected, self.decider = collected, decider
        self.timeline, self.plan, self.states = collected.timeline, collected.plan, decider.states
        self.loads: list[ToTensorOp] = []
        self.remakeable: list[Value] = []
        self.passed: dict[Op, Mapping[Write, State]] = {}
        """For the terminator of a loop's region, the buffers that it hands on."""

    def region(self, region: Region) -> None:
        """Analyses a region whose entry arguments have their states."""
        if len(region.blocks) > 1:
            follow_branches(self, region)
        elif region.blocks:
            self.block(region.entry)

    def block(self, block: Block) -> None:
        """Analyses the ops of a block."""
        effects, holders = self.collected.effects, self.collected.holders
        for op in block:
            if op in effects or op in holders:
                self._op(op, effects.get(op) or TensorEffects(op))
                if not op.successors:
                    effects.pop(op, None)  # the states that follow can use its memory

    def define(self, tensor: Value, state: State) -> None:
        """Says where a tensor lies."""
        self.decider.define(tensor, state)
        if state.recipe is not None and state.recipe.sizes is not None:
            self.remakeable.append(tensor)

    def unknown(self, op: Op) -> State:
        """A tensor that may be any part of anything that `op` sees."""
        ends = (block.last for region in op.regions for block in region.blocks if block.last)
        seen = (value for user in (op, *ends) for value in user.operands)
        state = either([self.states[v] for v in seen if v in self.states], self.timeline.start[op])
        state.place = state.place.somewhere()
        state.protection = Cause("unknown op", op.name, op.origin)
        return state

    def _op(self, op: Op, effects: TensorEffects) -> None:
        moment, is_converted = self.timeline.start[op], op in self.plan.converted
        written: Mapping[Write, State] = {}
        if is_converted and isinstance(op, ToBufferOp):
            self._guard_reachable_memory(op, effects)
        if effects.all_writes:
            written = self.decider.decide(op, moment, effects.all_writes, effects.all_reads)
            self.plan.writes[op] = effects.all_writes
            if isinstance(op, ReturnLike):
                self.passed[op] = written
        if effects.arguments:
            self.plan.writes[op] = effects.arguments
        if op in self.collected.holders:
            if isinstance(op, ChoiceLike):
                follow_choice(self, op)
            elif is_converted and isinstance(op, LoopLike):
                follow_loop(self, op, written)
            else:
                follow_repeats(self, op, effects, written)
        for write, state in written.items():
            if write.result is not None:
                self.define(write.result, state)
        for output in effects.outputs:
            if isinstance(output, Alias):
                state = self._alias(op, output, written)
            else:
                state = fresh(moment, output.recipe)
                if output.is_constant:
                    state.protection = Cause("constant", op.name, op.origin)
            self.define(output.result, state)
        if is_converted and isinstance(op, ToTensorOp | MaterializeInDestinationOp):
            self._meet_memory(op)
        for result in op.results:
            if result not in self.states and isinstance(result.type, TensorLike):
                self.define(result, self.unknown(op))

    def _alias(self, op: Op, alias: Alias, written: Mapping[Write, State]) -> State:
        sources = [written[s] if isinstance(s, Write) else self.states[s] for s in alias.sources]
        if alias.relation in ("either", "part"):
            state = either(sources, self.timeline.start[op])
            if alias.relation == "part":
                state.place = state.place.somewhere() if sources else state.place
                state.is_contiguous = alias.is_contiguous
            if not alias.is_writable:
                state.protection = state.protection or Cause("unknown op", op.name, op.origin)
            return state
        source, tensor = sources[0], alias.sources[0]
        place, recipe = source.place, source.recipe and source.recipe._replace(sizes=None)
        if isinstance(tensor, Write) or isinstance(op, CallLike):
            return source.at(place)
        if alias.window is not None:
            place, sizes = window_of(source, tensor, alias.window), static_part(alias.window.sizes)
            if len(sizes) != len(shape_of(alias.result) or ()):
                place = place.reshaped(sizes, shape_of(alias.result))
        elif alias.relation == "reshape":
            place = place.reshaped(shape_of(tensor), shape_of(alias.result))
        return source.at(place, alias.window is None, recipe)

    def _meet_memory(self, op: ToTensorOp | MaterializeInDestinationOp) -> None:
        if isinstance(op, ToTensorOp):
            state = fresh(self.timeline.start[op], arguments=FOREIGN)
            state.is_contiguous = getattr(op.buffer.type, "layout", None) is None
            if not (op.restrict and op.writable):
                state.protection = Cause("memory", op.name, op.origin)
            self.define(op.result, state)
            self.loads.append(op)
        elif not op.results:
            loads = (user.result for user in op.dest.users if isinstance(user, ToTensorOp))
            place = self.states[op.source].place
            if any(
                tensor in self.states and self.states[tensor].place is place for tensor in loads
            ):
                self.collected.boundaries.harmless.add(op)

    def _guard_reachable_memory(self, op: ToBufferOp, effects: TensorEffects) -> None:
        """Memory that a caller can reach must not get a name that the analysis cannot follow."""
        reachable = self.states[op.tensor].storage.find().arguments
        self.plan.writes[op] = []
        if effects.all_writes:
            must_copy = bool(reachable or self.collected.boundaries.memory.usage(op.result).frees)
        elif must_copy := effects.all_reads[0].moment == FOREVER and bool(reachable & ~FOREIGN):
            effects.all_writes.append(Write(op.tensor, None, True, None))
        if must_copy:
            effects.all_writes[0].cause = Cause("memory", op.name, op.origin)
