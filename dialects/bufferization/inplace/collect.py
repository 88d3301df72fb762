"""One pass over a function: which ops will be converted, and what each does with its tensors."""

from collections.abc import Callable

from conversion import (
    Block,
    BranchLike,
    CallLike,
    ChoiceLike,
    FunctionLike,
    FunctionType,
    LoopLike,
    Op,
    Region,
    ReturnLike,
    TensorLike,
    Timeline,
    Value,
)
from dialects.bufferization.inplace.boundaries import Boundaries
from dialects.bufferization.inplace.summaries import Summary, declare_call
from dialects.bufferization.interface.effects import (
    Alias,
    Read,
    TensorEffects,
    check_results,
    declaration_for,
    is_tensor,
)
from dialects.bufferization.interface.plan import BufferPlan
from dialects.bufferization.interface.tensors import holds_tensors, is_opaque, reject_sparse
from dialects.bufferization.ops import ToBufferOp, ToTensorOp, WaitForBufferizationOp
from dialects.tensor.ops import DimOp

_STRUCTURAL = (FunctionLike, ChoiceLike, LoopLike)
_MAY_HOLD_TENSORS = (TensorLike, FunctionType)


class Collected:
    """The effects of the ops on tensors, and the reads of each tensor.

    An op that no pattern converts is an unknown op: it reads its operands, and its results may be
    views of them.
    """

    def __init__(
        self,
        timeline: Timeline,
        boundaries: Boundaries,
        plan: BufferPlan,
        has_pattern: Callable[[Op], bool],
        summary_of: Callable[[CallLike], Summary],
    ) -> None:
        self.timeline, self.boundaries, self.plan = timeline, boundaries, plan
        self._has_pattern, self._summary_of = has_pattern, summary_of
        self.effects: dict[Op, TensorEffects] = {}
        self.holders: set[Op] = {timeline.root}
        """The ops whose regions have something to do with tensors."""
        self.reads: dict[Value, list[Read]] = {}
        self._views: list[Alias] = []
        self._declarations: dict[type[Op], Callable[[Op, TensorEffects], None]] = {}
        self._committers: set[Op] = set()
        self._graphs: dict[Region, bool] = {}
        self._loads: list[ToTensorOp] = []
        for op in timeline.start:
            if op is not timeline.root and _touches_tensors(op):
                self._add(op)
        self._settle_loads()
        self._read_through_views()
        self._declarations.clear()  # its methods would keep the whole analysis in memory

    def _add(self, op: Op) -> None:
        parent = op.parent_op
        while parent is not None and parent not in self.holders:
            self.holders.add(parent)
            parent = parent.parent_op
        if op in self._committers:
            self.plan.converted.add(op)
            return
        reject_sparse(op, op.results)
        effects = self.effects[op] = TensorEffects(op)
        if isinstance(op, ToTensorOp):
            self._loads.append(op)
        elif self._is_converted(op):
            self.plan.converted.add(op)
            self._declare(op, effects)
        else:
            self.plan.left.append(op)
        self._file_reads(op, effects)

    def _is_converted(self, op: Op) -> bool:
        if isinstance(op, ReturnLike) and isinstance(op.parent_op, _STRUCTURAL):
            return op.parent_op in self.plan.converted
        if isinstance(op, ToBufferOp | WaitForBufferizationOp):
            return self._has_buffer(op.operands[0]) and self._has_pattern(op)
        if isinstance(op, BranchLike):
            return self._converts_graph(op.block)
        if isinstance(op, DimOp) and is_opaque(op.source) and not self._has_buffer(op.source):
            return False  # a buffer made only to be measured would be a copy
        return self._has_pattern(op)

    def _has_buffer(self, tensor: Value) -> bool:
        owner, converted = tensor.owner, self.plan.converted
        if isinstance(owner, Op):
            return owner in converted or isinstance(owner, ToTensorOp)
        if owner.parent is not None and owner is not owner.parent.entry:
            return self._converts_graph(owner)
        return owner.parent_op in converted

    def _converts_graph(self, block: Block) -> bool:
        """The arguments of a region's blocks can change only if all of its branches can."""
        region = block.parent
        assert region is not None
        if region not in self._graphs:
            branches = (block.terminator for block in region.blocks if block.successors)
            verdicts = (isinstance(op, BranchLike) and self._has_pattern(op) for op in branches)
            self._graphs[region] = all(verdicts)
        return self._graphs[region]

    def _declare(self, op: Op, effects: TensorEffects) -> None:
        kind = type(op)
        if is_first := kind not in self._declarations:
            self._declarations[kind] = declaration_for(kind) or self._structural_effects
        self._declarations[kind](op, effects)
        if is_first:
            check_results(effects)
        if isinstance(op, ToBufferOp):
            self._narrow(op, effects)
        self._committers.update(commit.by for commit in effects.all_commits)

    def _structural_effects(self, op: Op, effects: TensorEffects) -> None:
        if isinstance(op, CallLike):
            declare_call(op, self._summary_of(op), effects)
        elif isinstance(op, LoopLike):
            for value in filter(is_tensor, op.initial_values):
                effects.writes(value)
        elif isinstance(op, ReturnLike) and isinstance(op.parent_op, LoopLike):
            for value in filter(is_tensor, op.forwarded):
                effects.writes(value)
        elif isinstance(op, BranchLike):
            for edge, values in enumerate(op.successor_operands()):
                for value in filter(is_tensor, values):
                    effects.reads(value)
                    effects.all_reads[-1].edge = edge

    def _narrow(self, op: ToBufferOp, effects: TensorEffects) -> None:
        """A buffer that is only read is one long read of its tensor."""
        if self.boundaries.is_only_read(op):
            read = Read(op, op.tensor)
            read.moment, read.is_lasting = self.boundaries.last_use(op), True
            effects.all_reads, effects.all_writes = [read], []

    def _file_reads(self, op: Op, effects: TensorEffects) -> None:
        mentioned = {read.tensor for read in effects.all_reads}
        mentioned.update(effects.measured, [write.tensor for write in effects.all_writes])
        for output in effects.outputs:
            if (
                isinstance(output, Alias)
                and output.relation != "part"
                and not isinstance(op, CallLike)
            ):
                self._views.append(output)
                mentioned.update(source for source in output.sources if isinstance(source, Value))
        for value in op.operands:
            if value not in mentioned and isinstance(value.type, TensorLike):
                effects.all_reads.append(read := Read(op, value))
                read.moment = self.timeline.finish(op)
        start, reads = self.timeline.start, self.reads
        for read in effects.all_reads:
            read.moment = read.moment or start[read.op]
            reads.setdefault(read.tensor, []).append(read)

    def _settle_loads(self) -> None:
        """A `to_tensor` stays as it is if all that use it stay."""
        for op in self._loads:
            users = op.result.users
            if self._has_pattern(op) and (not users or not self.plan.converted.isdisjoint(users)):
                self.plan.converted.add(op)

    def _read_through_views(self) -> None:
        """Making a view reads its source, if anything reads the view."""
        for view in reversed(self._views):
            op = view.result.owner
            for source in view.sources if view.result in self.reads else ():
                assert isinstance(op, Op) and isinstance(source, Value)
                read = Read(op, source)
                read.moment, read.window = self.timeline.start[op], view.window
                self.reads.setdefault(source, []).append(read)


def _touches_tensors(op: Op) -> bool:
    for value in op.operands:
        if isinstance(value.type, _MAY_HOLD_TENSORS) and _counts(op, value):
            return True
    for value in op.results:
        if isinstance(value.type, _MAY_HOLD_TENSORS) and _counts(op, value):
            return True
    return False


def _counts(op: Op, value: Value) -> bool:
    """Outside the func dialect, function values are retyped after the conversion."""
    if isinstance(value.type, TensorLike):
        return True
    return op.dialect == "func" and holds_tensors(value.type)
