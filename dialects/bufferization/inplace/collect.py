"""One pass over a function: which ops will be converted, and what each does with its tensors."""

from collections.abc import Callable, Collection, Sequence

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
    Type,
    UnrealizedConversionCastOp,
    Value,
)
from conversion.analysis import (
    FOREVER,
    Captures,
    Escape,
    holds_without_results,
    may_run_later,
    values_used_in,
)
from dialects.bufferization.inplace.alias_sets import PendingRead, argument_bit
from dialects.bufferization.inplace.materializations import Materializations
from dialects.bufferization.inplace.summaries import Summary, declare_call
from dialects.bufferization.interface.effects import (
    Alias,
    Creation,
    Declare,
    DeclaredEffects,
    ReadEffect,
    Relation,
    TensorEffects,
    WriteEffect,
    check_results,
    declaration_for,
    is_tensor,
)
from dialects.bufferization.interface.plan import Findings
from dialects.bufferization.interface.tensors import (
    crosses_functions,
    holds_tensors,
    reject_unbufferizable,
)
from dialects.bufferization.ops import ToBufferOp, ToTensorOp

_STRUCTURAL = (FunctionLike, ChoiceLike, LoopLike)
_MAY_HOLD_TENSORS = (TensorLike, FunctionType)


class CollectedEffects:
    """The effects of the ops on tensors, and the reads of each tensor.

    An op that no pattern converts is an unknown op: it reads its operands, its tensor results may
    be views of them, and it may go on reading them for as long as any other result is in use.
    """

    def __init__(
        self,
        materializations: Materializations,
        findings: Findings,
        has_pattern: Callable[[Op], bool],
        summary_of: Callable[[CallLike], Summary],
        reserved: Collection[Op] = (),
    ) -> None:
        """The ops in `reserved` also read their destinations, so that no earlier op takes one."""
        self.materializations, self.findings = materializations, findings
        self.order = order = materializations.order
        self._has_pattern, self._summary_of = has_pattern, summary_of
        self.effects: dict[Op, DeclaredEffects] = {}
        self.region_ops: set[Op] = {order.root}
        """The ops whose regions hold an op on tensors."""
        self.reads: dict[Value, list[PendingRead]] = {}
        self.call_arguments: dict[Op, list[WriteEffect]] = {}
        """For each call, a write for each tensor argument, whether or not the callee makes it."""
        self.escaping: list[Value] = []
        """The tensors that may still be read after the function has returned."""
        self.has_memory_spaces = False
        self._captures = Captures(order)
        self._views: list[Alias] = []
        self._declarations: dict[type[Op], Declare | None] = {}
        self._committing_ops: set[Op] = set()
        self._graphs: dict[Region, bool] = {}
        self._checked_types: set[Type] = set()
        for op in order.start:
            if op is not order.root and _touches_tensors(op):
                self._add(op)
        for op in reserved:
            write = self.effects[op].writes[0]
            self._add_read(ReadEffect(op, write.tensor, write=write), order.start[op])
        self._read_through_views()
        self._prolong_deferred_reads()

    def _add(self, op: Op) -> None:
        parent = op.parent_op
        while parent is not None and parent not in self.region_ops:
            self.region_ops.add(parent)
            parent = parent.parent_op
        if op in self._committing_ops:
            self.findings.converted.add(op)
            return
        effects = self._declare(op) if self._is_convertible(op) else None
        if effects is None:
            effects = DeclaredEffects()
            if not isinstance(op, ToTensorOp):
                self.findings.left_on_tensors[op] = None
        else:
            self.findings.converted.add(op)
            for value in (*op.operands, *op.results):
                if value.type not in self._checked_types:
                    self._checked_types.add(value.type)
                    reject_unbufferizable(op, value.type)
        self.effects[op] = effects
        self._add_reads(op, effects)

    def _is_convertible(self, op: Op) -> bool:
        if isinstance(op, ReturnLike) and isinstance(op.parent_op, _STRUCTURAL):
            return op.parent_op in self.findings.converted
        if isinstance(op, BranchLike):
            return self._converts_branches(op.block)
        return self._has_pattern(op)

    def _has_buffer(self, tensor: Value) -> bool:
        owner, converted = tensor.owner, self.findings.converted
        if isinstance(owner, Op):
            return owner in converted
        if owner.parent is not None and owner is not owner.parent.entry:
            return self._converts_branches(owner)
        return owner.parent_op in converted

    def _converts_branches(self, block: Block) -> bool:
        """The arguments of a region's blocks can change only if all of its branches can."""
        region = block.parent
        assert region is not None
        if region not in self._graphs:
            branches = (block.terminator for block in region.blocks if block.successors)
            verdicts = (isinstance(op, BranchLike) and self._has_pattern(op) for op in branches)
            self._graphs[region] = all(verdicts)
        return self._graphs[region]

    def _declare(self, op: Op) -> DeclaredEffects | None:
        """The effects of `op`. None if it waits for an operand that stays a tensor."""
        kind, effects = type(op), DeclaredEffects()
        if is_first := kind not in self._declarations:
            self._declarations[kind] = declaration_for(kind)
        if declare := self._declarations[kind]:
            declare(op, TensorEffects(op, effects))
        else:
            self._declare_control_flow(op, effects)
        if is_first:
            check_results(op, effects)
        if effects.awaited and not all(map(self._has_buffer, effects.awaited)):
            return None
        for commit in effects.commits:
            self._committing_ops.add(commit.by)
        for output in effects.outputs:
            if isinstance(output, Creation) and output.recipe and output.recipe.memory_space:
                self.has_memory_spaces = True
        return effects

    def _declare_control_flow(self, op: Op, effects: DeclaredEffects) -> None:
        """A loop owns the buffers that it carries, so passing one on counts as writing it."""
        carried: Sequence[Value] = ()
        if isinstance(op, CallLike):
            self.call_arguments[op] = declare_call(op, self._summary_of(op), effects)
        elif isinstance(op, LoopLike):
            carried = op.initial_values
        elif isinstance(op, ReturnLike) and isinstance(op.parent_op, LoopLike):
            carried = op.forwarded
        elif isinstance(op, BranchLike):
            for edge, values in enumerate(op.successor_operands()):
                for tensor in filter(is_tensor, values):
                    write = WriteEffect(tensor)
                    effects.reads.append(ReadEffect(op, tensor, write=write, edge=edge))
        for tensor in filter(is_tensor, carried):
            effects.add_write(op, WriteEffect(tensor))

    def _add_read(self, effect: ReadEffect, position: int, is_lasting: bool = False) -> None:
        self.reads.setdefault(effect.tensor, []).append(PendingRead(effect, position, is_lasting))

    def _add_reads(self, op: Op, effects: DeclaredEffects) -> None:
        """Adds the declared reads, one for each operand that no effect mentions, and captures."""
        order, is_converted = self.order, op in self.findings.converted
        if is_converted and isinstance(op, ToBufferOp) and self.materializations.is_only_read(op):
            until = self.materializations.last_use(op)
            self._add_read(ReadEffect(op, op.tensor), until, is_lasting=True)
            return
        mentioned = {write.tensor for write in effects.writes}
        mentioned.update(effects.measured)
        for read in effects.reads:
            mentioned.add(read.tensor)
            self._add_read(read, order.start[read.op])
        for output in () if isinstance(op, CallLike) else effects.outputs:
            if isinstance(output, Alias) and output.relation is not Relation.UNKNOWN:
                self._views.append(output)
                mentioned.update(source for source in output.sources if isinstance(source, Value))
        for value in op.operands:
            if value not in mentioned and isinstance(value.type, TensorLike):
                self._add_read(ReadEffect(op, value), order.finish(op))
        if isinstance(op, CallLike) and is_converted:
            captured, passed = self._summary_of(op).captured, enumerate(op.call_arguments)
            self._extend_reads(op, [value for i, value in passed if captured & argument_bit(i)])
        elif not is_converted and (
            op.effects is None or isinstance(op, UnrealizedConversionCastOp)
        ):
            self._extend_reads(op, op.operands)

    def _extend_reads(self, op: Op, operands: Sequence[Value]) -> None:
        """Lets `op` read its tensors for as long as its other results are in use."""
        until = self._captured_until(op) if operands else None
        if not until:
            return
        for tensor in filter(is_tensor, operands):
            self._add_read(ReadEffect(op, tensor), until, is_lasting=True)
            if until == FOREVER:
                self.escaping.append(tensor)

    def _captured_until(self, op: Op) -> int | None:
        handles = [result for result in op.results if result.users and not is_tensor(result)]
        if not handles and not holds_without_results(op):
            return None
        reach = self._captures.reach(op, handles)
        has_callers = self.materializations.uses.callees.calls.is_used(self.order.root)
        escapes = reach.escape > (Escape.NONE if has_callers else Escape.INTEGER)
        return FOREVER if escapes else reach.position

    def _read_through_views(self) -> None:
        """Making a view reads its source, if anything reads the view."""
        for view in reversed(self._views):
            op = view.result.owner
            for source in view.sources if view.result in self.reads else ():
                assert isinstance(op, Op) and isinstance(source, Value)
                self._add_read(ReadEffect(op, source, window=view.window), self.order.start[op])

    def _prolong_deferred_reads(self) -> None:
        """The regions of an unknown op may run until its results are used no more."""
        for op in self.order.end:
            if op in self.region_ops and op is not self.order.root and may_run_later(op):
                self._extend_reads(
                    op, [value for value in values_used_in(op) if value in self.reads]
                )


def _touches_tensors(op: Op) -> bool:
    for value in op.operands:
        if isinstance(value.type, _MAY_HOLD_TENSORS) and _needs_conversion(op, value):
            return True
    for value in op.results:
        if isinstance(value.type, _MAY_HOLD_TENSORS) and _needs_conversion(op, value):
            return True
    return False


def _needs_conversion(op: Op, value: Value) -> bool:
    """Function values that other ops only pass on are retyped after the conversion."""
    return isinstance(value.type, TensorLike) or (
        crosses_functions(op) and holds_tensors(value.type)
    )
