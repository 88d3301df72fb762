"""Walks the ops of one function in order, and gives each tensor its state."""

from conversion import (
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
from conversion.analysis import FOREVER
from dialects.bufferization.inplace.alias_sets import (
    BEHIND_MEMREF,
    TensorState,
    any_of,
    in_new_buffer,
)
from dialects.bufferization.inplace.branches import BranchWalk
from dialects.bufferization.inplace.collect import CollectedEffects
from dialects.bufferization.inplace.conflicts import InPlaceAnalysis, Written, shape_of, window_of
from dialects.bufferization.inplace.regions import (
    analyze_choice,
    analyze_loop,
    analyze_repetitive_regions,
)
from dialects.bufferization.inplace.subsets import Subset
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import (
    Alias,
    Creation,
    DeclaredEffects,
    Relation,
    WriteEffect,
)
from dialects.bufferization.interface.plan import Decision
from dialects.bufferization.ops import MaterializeInDestinationOp, ToBufferOp, ToTensorOp
from dialects.common.windows import static_part

_NO_EFFECTS = DeclaredEffects()


class FunctionWalk:
    """Applies each op's collected effects, and leaves its regions to `regions` and `branches`."""

    def __init__(self, collected: CollectedEffects, analysis: InPlaceAnalysis) -> None:
        self.collected, self.analysis, self.states = collected, analysis, analysis.states
        self.order, self.findings = collected.order, collected.findings
        self.to_tensors: list[ToTensorOp] = []
        self.write_backs: dict[Subset, set[Op]] = {}
        """For the subset of a `to_tensor`, the ops that materialize it in its own memref again."""
        self.rematerializable: list[Value] = []
        """The empty and filled tensors whose sizes are known without a buffer."""
        self.misplaced: dict[Op, Decision] = {}
        """The writes that must be in place and are not."""
        self.yielded: dict[Op, Written] = {}
        """For the terminator of a loop's region, the buffers that it passes on."""
        self._buffer_of: dict[Subset, Value] = {}

    def region(self, region: Region) -> None:
        """Analyses a region whose entry arguments have their states."""
        if len(region.blocks) > 1:
            BranchWalk(self, region).run()
        elif region.blocks:
            self.block(region.entry)

    def block(self, block: Block) -> None:
        """Analyses the ops of a block."""
        effects, region_ops = self.collected.effects, self.collected.region_ops
        for op in block:
            if op in effects or op in region_ops:
                self._analyze_op(op, effects.get(op, _NO_EFFECTS))
                if not op.successors:
                    effects.pop(op, None)  # no longer needed, which lowers the peak

    def define(self, tensor: Value, state: TensorState) -> None:
        """Gives a tensor its state."""
        self.analysis.define(tensor, state)
        if state.recipe is not None and state.recipe.sizes is not None:
            self.rematerializable.append(tensor)

    def unknown(self, op: Op) -> TensorState:
        """The state of a result of an unknown op: a read-only view of any tensor that it sees."""
        ends = (block.last for region in op.regions for block in region.blocks if block.last)
        seen = (value for user in (op, *ends) for value in user.operands)
        state = any_of([self.states[v] for v in seen if v in self.states], self.order.start[op])
        state.subset = state.subset.somewhere()
        state.why_read_only = Cause("unknown op", op.name, op.origin)
        return state

    def _analyze_op(self, op: Op, effects: DeclaredEffects) -> None:
        """Decides the writes of `op`, then analyses its regions, then defines its results."""
        is_converted = op in self.findings.converted
        written = self._decide(op, effects) if is_converted else {}
        if op in self.collected.region_ops:
            if isinstance(op, ChoiceLike):
                analyze_choice(self, op)
            elif is_converted and isinstance(op, LoopLike):
                analyze_loop(self, op, written)
            else:
                analyze_repetitive_regions(self, op, effects, written)
        for write, state in written.items():
            if write.result is not None:
                self.define(write.result, state)
        for output in effects.outputs:
            self.define(output.result, self._output(op, output, written))
        if is_converted and isinstance(op, ToTensorOp):
            self._define_to_tensor(op)
        elif is_converted and isinstance(op, MaterializeInDestinationOp) and not op.results:
            subset = self.states[op.source].subset
            if self._buffer_of.get(subset) is op.dest:
                self.write_backs.setdefault(subset, set()).add(op)
        for result in op.results:
            if result not in self.states and isinstance(result.type, TensorLike):
                self.define(result, self.unknown(op))

    def _decide(self, op: Op, effects: DeclaredEffects) -> Written:
        writes, forbidden = effects.writes, None
        if isinstance(op, ToBufferOp):
            self.findings.decisions[op] = []
            writes, forbidden = self._writes_of_to_buffer(op, effects)
        arguments = self.collected.call_arguments.get(op)
        if not writes and not arguments:
            return {}
        position = self.order.start[op]
        decisions, written = self.analysis.decide(
            op, position, writes, effects.reads, forbidden=forbidden
        )
        if arguments:
            decided = {decision.write: decision for decision in decisions}
            decisions = [decided.get(write) or Decision(write) for write in arguments]
        self.findings.decisions[op] = decisions
        if isinstance(op, ReturnLike):
            self.yielded[op] = written
        if decisions[0].cause and decisions[0].write.kind == "must be in place":
            self.misplaced[op] = decisions[0]
        return written

    def _writes_of_to_buffer(
        self, op: ToBufferOp, effects: DeclaredEffects
    ) -> tuple[list[WriteEffect], Cause | None]:
        """The write that `op` counts as, if any, and why that cannot be in place, if it cannot.

        Memory that a caller can reach must not get an alias that the analysis cannot follow.
        """
        materializations = self.collected.materializations
        origins = self.states[op.tensor].alias_set.origins
        cause = Cause("memory", op.name, op.origin)
        if not materializations.is_only_read(op):
            uses = materializations.uses.of(op.result)
            must_copy = uses.frees or (origins & BEHIND_MEMREF if uses.is_local else origins)
            return effects.writes, cause if must_copy else None
        if materializations.last_use(op) == FOREVER and origins & ~BEHIND_MEMREF:
            return effects.writes, cause
        return [], None

    def _output(self, op: Op, output: Alias | Creation, written: Written) -> TensorState:
        """The state of a result that is new, or that aliases operands."""
        position = self.order.start[op]
        if isinstance(output, Creation):
            state = in_new_buffer(position, output.recipe)
            state.why_read_only = (
                Cause("constant", op.name, op.origin) if output.is_constant else None
            )
            return state
        sources = [
            written[s] if isinstance(s, WriteEffect) else self.states[s] for s in output.sources
        ]
        if output.relation not in (Relation.EITHER, Relation.UNKNOWN):
            is_call = isinstance(op, CallLike)
            return sources[0].at(sources[0].subset) if is_call else _view(op, output, sources[0])
        state = any_of(sources, position)
        if output.relation is Relation.UNKNOWN:
            state.subset = state.subset.somewhere() if sources else state.subset
            state.is_contiguous = output.is_contiguous
        if not output.is_writable:
            state.why_read_only = state.why_read_only or Cause("unknown op", op.name, op.origin)
        return state

    def _define_to_tensor(self, op: ToTensorOp) -> None:
        state = in_new_buffer(self.order.start[op], origins=BEHIND_MEMREF)
        state.is_contiguous = getattr(op.buffer.type, "layout", None) is None
        if not (op.restrict and op.writable):
            state.why_read_only = Cause("memory", op.name, op.origin)
        self.define(op.result, state)
        self.to_tensors.append(op)
        self._buffer_of[state.subset] = op.buffer


def _view(op: Op, alias: Alias, source: TensorState) -> TensorState:
    """The state of a cast, a slice or a reshape of `source`."""
    tensor, window, shape = alias.sources[0], alias.window, shape_of(alias.result)
    assert isinstance(tensor, Value)
    subset = source.subset
    if window is not None:
        subset, sizes = window_of(source, tensor, window), static_part(window.sizes)
        if len(sizes) != len(shape or ()):
            subset = subset.reshaped(sizes, shape)
    elif alias.relation is Relation.RESHAPE:
        subset = subset.reshaped(shape_of(tensor), shape)
    recipe = source.recipe and source.recipe._replace(sizes=None)
    if recipe and recipe.filler and shape is None:
        recipe = None  # a buffer of unknown rank cannot be filled
    state = source.at(subset, window is None, recipe)
    if window is not None and window.may_repeat:
        state.why_read_only = state.why_read_only or Cause("repeated", op.name, op.origin)
    return state
