"""One bufferization: prepare the IR, analyse it, and convert it by the plan."""

from collections.abc import Callable, Iterable, Sequence

from conversion import (
    REGISTRY,
    ConversionTarget,
    Diagnostic,
    FunctionLike,
    LoopLike,
    Op,
    ReturnLike,
    RewritePatternSet,
    Rewriter,
    SealedRegion,
    apply_partial_conversion,
    drop_analyses,
    emit,
    erase_unreachable_blocks,
    get_analysis,
    transaction,
)
from conversion.analysis import index_ops
from dialects.bufferization.bufferize import populate_materialization_patterns
from dialects.bufferization.inplace.program import analyze
from dialects.bufferization.interface.converter import BufferizeTypeConverter, RunState
from dialects.bufferization.interface.effects import is_tensor, preparation_for
from dialects.bufferization.interface.options import BufferizationOptions, current_options
from dialects.bufferization.interface.passes import BufferizePass
from dialects.bufferization.interface.plan import BufferPlan
from dialects.bufferization.interface.tensors import crosses_functions, holds_tensors
from dialects.bufferization.ops import ToTensorOp


def patterns_of(
    passes: Iterable[BufferizePass], converter: BufferizeTypeConverter
) -> RewritePatternSet:
    """The patterns of the passes, and those for the materializations between them."""
    patterns = RewritePatternSet()
    for step in passes:
        step.populate(converter, patterns)
    populate_materialization_patterns(converter, patterns)
    return patterns


def pass_for_dialect(name: str) -> str:
    """The name of the pass that the dialect says bufferizes it, or an empty string."""
    dialect = REGISTRY.known_dialect(name)
    return dialect.bufferize if dialect else ""


def registered_passes(kinds: Iterable[type[Op]]) -> list[BufferizePass]:
    """The bufferize passes of all plugins, and the built-in ones that such ops may need."""
    dialects = {kind.name.partition(".")[0] for kind in kinds}
    if not all(map(REGISTRY.is_built_in, dialects)):
        REGISTRY.discover()
        dialects.add("arith")  # it converts the elementwise ops of any dialect
    names = sorted(set(filter(None, map(pass_for_dialect, dialects))))
    found = [*REGISTRY.plugin_passes(), *map(REGISTRY.pass_, names)]
    return [kind() for kind in dict.fromkeys(found) if kind and issubclass(kind, BufferizePass)]


class Bufferization:
    """Analyses `root` for the patterns of some passes, by default of all that are registered.

    The ops that it `skips` stay on tensors. `keeps_aliases` lets the plan answer `may_alias`. With
    `only_plans`, the passes do not `prepare` the IR, and `convert` must not be called.
    """

    def __init__(
        self,
        root: Op,
        options: BufferizationOptions,
        passes: Sequence[BufferizePass] | None = None,
        skips: Callable[[Op], bool] | None = None,
        keeps_aliases: bool = False,
        only_plans: bool = False,
    ) -> None:
        self._only_plans = only_plans
        self.root, self.options, self._skips = root, options, skips
        self.converter = BufferizeTypeConverter(options)
        steps = options.post_analysis_steps
        self._keeps_aliases = keeps_aliases or any(step.needs_aliases for step in steps)
        self._passes: list[BufferizePass] = []
        self.plan = self._plan_for(passes)
        if passes is None and self.unknown_ops():
            known = REGISTRY.plugin_passes()
            REGISTRY.discover()  # an installed plugin may convert a built-in op that we don't
            if known != REGISTRY.plugin_passes():
                self.plan = self._plan_for(None)

    def _has_pattern(self, op: Op) -> bool:
        return bool(self.patterns.matching(type(op))) and not (self._skips and self._skips(op))

    def _leaves_alone(self, op: Op) -> bool:
        is_fixed = isinstance(self.root, FunctionLike) and crosses_functions(op)
        return is_fixed or bool(self._skips and self._skips(op))

    def _add_passes(self, passes: Sequence[BufferizePass] | None) -> list[BufferizePass]:
        """Adds the passes, by default those that the IR needs now, and returns the new ones."""
        if passes is None:
            passes = registered_passes(index_ops(self.root).kinds)
        known = set(map(type, self._passes))
        added = [step for step in passes if type(step) not in known]
        self._passes += added
        return added

    def _plan_for(self, passes: Sequence[BufferizePass] | None) -> BufferPlan:
        """Prepares the IR and analyses it, again after each post-analysis step that changes it."""
        for added in () if self._only_plans else self._add_passes(passes):
            added.prepare(self.root, self.converter, self._leaves_alone)
        self._add_passes(passes)  # a preparation may have brought in ops of other dialects
        self.patterns = patterns_of(self._passes, self.converter)
        plan, rewriter = self._analyze(), Rewriter()
        for step in self.options.post_analysis_steps:
            mark = len(rewriter.journal)
            step.run(self.root, plan, rewriter)
            if len(rewriter.journal) > mark:
                plan = self._analyze()
        return plan

    def _analyze(self) -> BufferPlan:
        """First brings each op into the form that its effects describe."""
        ops, rewriter = get_analysis(Op.walk, self.root), Rewriter()
        preparations = {kind: preparation_for(kind) for kind in index_ops(self.root).kinds}
        for op in ops:
            for region in op.regions:
                # No order of unreachable blocks puts each definition before its uses.
                if len(region.blocks) > 1 and (op.is_live or op.parent is None):
                    erase_unreachable_blocks(region, rewriter)
            if (prepare := preparations[type(op)]) and op.is_live and self._has_pattern(op):
                prepare(op, rewriter.at(op))
        if ToTensorOp in preparations:
            from dialects.bufferization.early_tensors import sink_early_tensors

            sink_early_tensors(self.root, rewriter)  # first: a loop may be their first user
        if not self._only_plans and any(issubclass(kind, LoopLike) for kind in preparations):
            self._drop_unchanged_tensors(rewriter)
        return analyze(self.root, self._has_pattern, self.options, self._keeps_aliases)

    def _drop_unchanged_tensors(self, rewriter: Rewriter) -> None:
        """Removes the iter_args that never change, since carrying a tensor counts as writing it.

        Inner loops go first: that may leave an iter_arg of the outer one unchanged too.
        """
        from dialects.bufferization.optimize.iter_args import drop_unchanged

        for op in reversed(index_ops(self.root).find(LoopLike)):
            if op is not self.root and self._has_pattern(op):
                drop_unchanged(op, is_tensor, rewriter)

    def unknown_ops(self) -> list[Op]:
        """The ops on tensors that no pass has a pattern for, other than terminators."""
        return [
            op
            for op in self.plan.left_on_tensors
            if not self._has_pattern(op)
            and not isinstance(op, ReturnLike)
            and not isinstance(op.parent_op, SealedRegion)
            and not (self._skips and self._skips(op))
        ]

    def convert(self) -> RunState:
        """Applies the patterns. Callees go first, so that calls find their signatures."""
        plan, root = self.plan, self.root
        assert plan.calls is not None
        state = self.converter.state = RunState(plan)
        converted = plan.converted

        def is_legal(op: Op) -> bool:
            if op not in converted or isinstance(op, ReturnLike):
                return True
            return isinstance(op, FunctionLike) and not holds_tensors(op.signature_type)

        _warn_of_snapshots(plan)
        drop_analyses()
        target = ConversionTarget()
        target.mark_unknown_op_dynamically_legal(is_legal)
        functions = [function for group in plan.calls.groups for function in group]
        with transaction():
            apply_partial_conversion([*functions, root], target, self.patterns)
            self._finish(state)
        self.converter.state = RunState()  # or its cycles would keep the plan alive
        return state

    def _finish(self, state: RunState) -> None:
        if state.has_function_values:
            from dialects.bufferization.pipelines.function_values import retype_function_values

            retype_function_values(self.root, self.converter)
        if made := [op for op in state.source_materializations if op.is_live]:
            from dialects.bufferization.restrict import mark_restrict

            mark_restrict(self.root, made)
        if state.to_deallocate and not self.options.is_frugal:  # `--bufferize` frees all
            from dialects.bufferization.deallocation.driver import deallocate_only

            deallocate_only(self.root, state.to_deallocate, self.options)
        for step in self._passes:
            step.complete(self.root, self.converter)


def _warn_of_snapshots(plan: BufferPlan) -> None:
    """mlir-opt folds `to_tensor` away, and so computes something else where we must copy."""
    for op, cause in plan.snapshots.items():
        if cause is not None and cause.reason == "overwritten" and cause.origin is not None:
            notes = [
                Diagnostic("note", f"'{cause.culprit}' may change the buffer here", cause.origin),
                Diagnostic("help", "make the tensor after that op, or copy the buffer first"),
            ]
            message = (
                f"'{op.name}' keeps the elements that its buffer has now,"
                " but under mlir-opt the tensor would see a later change"
            )
            emit(Diagnostic("warning", message, op.origin, notes))


def plan_bufferization(root: Op, options: BufferizationOptions | None = None) -> BufferPlan:
    """What the analysis decides for `root`. It converts nothing."""
    return Bufferization(root, options or current_options(), only_plans=True).plan


def bufferize_all(root: Op, options: BufferizationOptions | None = None) -> None:
    """Converts every op that a registered pass can, with one plan. It adds no deallocation."""
    with transaction():
        Bufferization(root, options or current_options()).convert()
