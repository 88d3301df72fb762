"""The analysis of a whole program: each function after those that it calls."""

from collections.abc import Callable, Collection

from conversion import CallLike, FunctionLike, IsolatedFromAbove, Op, Value, get_analysis
from conversion.analysis import BufferUses, CalleeEffects, CallGraph, index_ops
from dialects.bufferization.attributes import donations_of, marked_writable
from dialects.bufferization.inplace.alias_sets import TensorState, argument_bit, in_new_buffer
from dialects.bufferization.inplace.collect import CollectedEffects
from dialects.bufferization.inplace.conflicts import InPlaceAnalysis
from dialects.bufferization.inplace.destinations import check_destinations
from dialects.bufferization.inplace.donations import donors_of, settle_returns, with_donations
from dialects.bufferization.inplace.function import FunctionWalk
from dialects.bufferization.inplace.materializations import Materializations
from dialects.bufferization.inplace.summaries import (
    Returned,
    Summary,
    is_writable,
    summarize,
    worst_case,
)
from dialects.bufferization.interface.copies import UNANALYZED, Cause
from dialects.bufferization.interface.effects import is_tensor
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.interface.plan import BufferPlan, Findings, Placement
from dialects.bufferization.interface.tensors import (
    crosses_functions,
    holds_tensors,
    reject_sparse,
    reject_unbufferizable,
)

_FUZZED_SHARE = 0.3
"""How many of the writes `fuzzer_seed` sends out of place."""


def analyze(
    root: Op,
    has_pattern: Callable[[Op], bool],
    options: BufferizationOptions,
    keeps_aliases: bool = False,
) -> BufferPlan:
    """The plan for converting the ops in `root` that have a pattern."""
    program = _Program(root, has_pattern, options, keeps_aliases)
    calls = program.calls
    for group in calls.groups:
        calls.solve_group(group, program.summaries, _least_summary, program.analyze, Summary.join)
    for op in dict.fromkeys([root, *index_ops(root).find(IsolatedFromAbove)]):
        if not isinstance(op, FunctionLike):
            program.analyze(op)
    return BufferPlan(program.findings, calls)


def _least_summary(function: FunctionLike) -> Summary:
    return Summary(0, 0, 0, (Returned(),) * len(function.signature_type.results))


class _Program:
    def __init__(
        self,
        root: Op,
        has_pattern: Callable[[Op], bool],
        options: BufferizationOptions,
        keeps_aliases: bool,
    ) -> None:
        self.options, self.keeps_aliases = options, keeps_aliases
        self.findings = Findings()
        self.calls = get_analysis(CallGraph, root)
        self.callees = CalleeEffects(self.calls)
        self.summaries: dict[Op, Summary] = {}
        self.fuzz = _fuzzer(options.fuzzer_seed) if options.fuzzer_seed else None
        self._walked: set[Op] = set()
        self.has_pattern = has_pattern
        if self.calls.is_alone:  # its callers are unknown, so its signature stays
            self.has_pattern = lambda op: not crosses_functions(op) and has_pattern(op)
        for function in self.calls.calls:
            signature = function.signature_type
            if holds_tensors(signature) and self.has_pattern(function):
                self.findings.converted.add(function)
                for type_ in {*signature.inputs, *signature.results}:
                    reject_unbufferizable(function, type_)
                if donations := donations_of(function):
                    self.findings.donations[function] = donations

    def _summary_of(self, call: CallLike) -> Summary:
        callee = self.calls.callee(call)
        known = self.summaries.get(callee) if callee in self.findings.converted else None
        summary = known or worst_case(call, self.options, callee)
        donations = self.findings.donations.get(callee) if callee else None
        return with_donations(summary, donations) if donations else summary

    def analyze(self, unit: Op) -> Summary:
        """Adds the decisions on the ops of one function or module to the findings."""
        walk = self._walk_until_placed(unit)
        summary = Summary(0, 0, 0, ())
        if isinstance(unit, FunctionLike):
            is_converted = unit in self.findings.converted
            summary = summarize(unit, walk, self.options) if is_converted else _least_summary(unit)
            if donations := self.findings.donations.get(unit):
                summary = settle_returns(unit, donations, walk, summary)
        _decide_to_tensors(walk)
        _find_unneeded(walk)
        if self.keeps_aliases:
            self.findings.alias_sets |= {tensor: s.alias_set for tensor, s in walk.states.items()}
        return summary

    def _walk_until_placed(self, unit: Op) -> FunctionWalk:
        """One walk, or up to two more if a write that must be in place is not."""
        materializations = Materializations(BufferUses(unit, self.callees))
        walk = self._walk(unit, materializations, ())
        if walk.misplaced and self._make_destinations_writable(unit, walk):
            walk = self._walk(unit, materializations, ())
        if walk.misplaced:
            walk = self._walk(unit, materializations, walk.misplaced)
            check_destinations(walk)
        return walk

    def _make_destinations_writable(self, unit: Op, walk: FunctionWalk) -> bool:
        """An argument that the program materializes in is writable, unless marked otherwise."""
        if not isinstance(unit, FunctionLike):
            return False
        origins = 0
        for decision in walk.misplaced.values():
            origins |= walk.states[decision.write.tensor].alias_set.origins
        arguments = (a for a in unit.regions[0].entry.arguments if origins & argument_bit(a.index))
        granted = {a for a in arguments if marked_writable(unit, a.index) is None}
        self.findings.destinations |= dict.fromkeys(granted)
        return bool(granted)

    def _walk(
        self, unit: Op, materializations: Materializations, misplaced: Collection[Op]
    ) -> FunctionWalk:
        """No earlier write may take the destination of one of the `misplaced` writes."""
        order = materializations.order
        if unit in self._walked:
            self.findings.forget(order.start)
        self._walked.add(unit)
        for type_ in unit.signature_type.inputs if isinstance(unit, FunctionLike) else ():
            reject_sparse(unit, type_)
        collected = CollectedEffects(
            materializations, self.findings, self.has_pattern, self._summary_of, misplaced
        )
        analysis = InPlaceAnalysis(collected.reads, self.options.is_frugal, self._force_copy(unit))
        analysis.may_reuse_inputs = not (
            collected.has_memory_spaces or self.options.encoding_is_memory_space
        )
        if isinstance(unit, FunctionLike) and (donations := self.findings.donations.get(unit)):
            analysis.donors = donors_of(unit, donations, order)
        walk = FunctionWalk(collected, analysis)
        for region in unit.regions:
            for argument in filter(is_tensor, region.entry.arguments if region.blocks else ()):
                walk.define(argument, self._argument_state(unit, argument))
            walk.region(region)
        return walk

    def _force_copy(self, unit: Op) -> Callable[[], Cause | None] | None:
        options = self.options
        is_exempt = isinstance(unit, FunctionLike) and unit.symbol in options.unanalyzed_functions
        return (lambda: UNANALYZED) if options.copy_before_write or is_exempt else self.fuzz

    def _argument_state(self, unit: Op, argument: Value) -> TensorState:
        state = in_new_buffer(0, origins=argument_bit(argument.index))
        is_converted = unit in self.findings.converted
        layout = self.options.argument_layout if is_converted else self.options.unknown_layout
        state.is_contiguous = layout == "identity"
        function = unit if is_converted and isinstance(unit, FunctionLike) else None
        is_granted = argument in self.findings.destinations
        if function is None or not (
            is_granted or is_writable(function, argument.index, self.options)
        ):
            state.why_read_only = Cause("argument", unit.name, unit.origin)
        return state


def _fuzzer(seed: int) -> Callable[[], Cause | None]:
    from random import Random

    random = Random(seed)
    return lambda: UNANALYZED if random.random() < _FUZZED_SHARE else None


def _decide_to_tensors(walk: FunctionWalk) -> None:
    """Finds which must copy. One stays if its users stay on tensors and its buffer is intact."""
    findings, materializations = walk.findings, walk.collected.materializations
    for op in walk.to_tensors:
        state = walk.states[op.result]
        last, write_backs = state.alias_set.last_read, walk.write_backs.get(state.subset, ())
        cause = None if last is None else materializations.why_copy(op, last, write_backs)
        is_overwritten = cause is not None and cause.reason == "overwritten"
        users_stay = op.result.users and findings.converted.isdisjoint(op.result.users)
        if users_stay and not is_overwritten:
            findings.converted.discard(op)
        else:
            findings.snapshots[op] = cause


def _find_unneeded(walk: FunctionWalk) -> None:
    """An empty or filled tensor needs no buffer if every user rematerializes it."""
    remade, findings = walk.analysis.rematerialized, walk.findings
    for tensor in reversed(walk.rematerializable):
        uses = sum(user.operands.count(tensor) for user in tensor.users)
        decisions = findings.decisions.get(tensor.owner, ()) if isinstance(tensor.owner, Op) else ()
        if remade.get(tensor, 0) == uses and (uses or not decisions):
            findings.unneeded.add(tensor)
            for write, placement, *_ in decisions:
                if placement is Placement.IN_PLACE:
                    remade[write.tensor] = remade.get(write.tensor, 0) + 1
