"""The analysis of a whole program: each function after those that it calls."""

from collections.abc import Callable, Sequence

from conversion import (
    FOREVER,
    CallGraph,
    CallLike,
    FunctionLike,
    IsolatedFromAbove,
    Op,
    Timeline,
    Value,
)
from conversion.support.lazy import load
from dialects.bufferization.inplace.boundaries import Boundaries
from dialects.bufferization.inplace.collect import Collected
from dialects.bufferization.inplace.function import FunctionWalk
from dialects.bufferization.inplace.state import HANDED_OVER, State, argument_bit, fresh
from dialects.bufferization.inplace.summaries import Returned, Summary, is_writable, worst_case
from dialects.bufferization.inplace.writes import Decider
from dialects.bufferization.interface.copies import UNANALYZED, Cause
from dialects.bufferization.interface.effects import Cure, is_tensor
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.interface.plan import BufferPlan
from dialects.bufferization.interface.tensors import holds_tensors, reject_sparse
from dialects.bufferization.usage import Memory

_FUZZED_SHARE = 0.3


def analyze(
    root: Op,
    ops: Sequence[Op],
    has_pattern: Callable[[Op], bool],
    options: BufferizationOptions,
    keeps_aliases: bool = False,
) -> BufferPlan:
    """The plan for `root`, whose `walk()` is `ops`."""
    program = _Program(root, ops, has_pattern, options, keeps_aliases)
    for group in program.calls.groups:
        program.analyze_group(group)
    for op in ops:
        if (op is root or isinstance(op, IsolatedFromAbove)) and not isinstance(op, FunctionLike):
            program.analyze_body(op)
    return program.plan


class _Program:
    def __init__(
        self,
        root: Op,
        ops: Sequence[Op],
        has_pattern: Callable[[Op], bool],
        options: BufferizationOptions,
        keeps_aliases: bool,
    ) -> None:
        self.options, self.keeps_aliases = options, keeps_aliases
        self.plan = BufferPlan()
        self.calls = self.plan.calls = CallGraph(root, ops)
        self.memory = Memory(self.calls)
        self.summaries: dict[Op, Summary] = {}
        self.random = load("random:Random")(options.fuzzer_seed) if options.fuzzer_seed else None
        # A function on its own keeps its signature, since its callers are out of sight.
        is_alone = isinstance(root, FunctionLike)
        self.has_pattern: Callable[[Op], bool] = (
            (lambda op: not _crosses_functions(op) and has_pattern(op)) if is_alone else has_pattern
        )
        for function in self.calls.calls:
            if holds_tensors(function.signature_type) and self.has_pattern(function):
                self.plan.converted.add(function)

    def analyze_group(self, group: list[FunctionLike]) -> None:
        """For functions that call each other, the summaries grow until they hold."""
        group = [function for function in group if not function.is_declaration]
        if not self.calls.recursive.intersection(group):
            self.summaries.update((function, self.analyze_body(function)) for function in group)
            return
        for function in group:
            self.summaries[function] = Summary(
                0, 0, (Returned(),) * len(function.signature_type.results)
            )
        is_settled = False
        while not is_settled:
            is_settled = True
            for function in group:
                assumed = self.summaries[function]
                self.summaries[function] = assumed.widened(self.analyze_body(function))
                is_settled &= self.summaries[function] == assumed

    def _summary_of(self, call: CallLike) -> Summary:
        callee = self.calls.callee.get(call)
        known = self.summaries.get(callee) if callee else None
        return known or worst_case(len(call.results), self.options, callee)

    def analyze_body(self, unit: Op) -> Summary:
        """Adds the decisions on the ops of one function or module to the plan."""
        plan, timeline = self.plan, Timeline(unit)
        if unit in self.summaries:
            plan.forget(timeline.start)
        boundaries = Boundaries(timeline, self.memory)
        collected = Collected(timeline, boundaries, plan, self.has_pattern, self._summary_of)
        decider = Decider(collected.reads, self.options.is_frugal, self._veto(unit))
        walk = FunctionWalk(collected, decider)
        for region in unit.regions:
            for argument in filter(is_tensor, region.entry.arguments if region.blocks else ()):
                reject_sparse(unit, [argument])
                walk.define(argument, self._argument_state(unit, argument))
            walk.region(region)
        summary = Summary(0, 0, ())
        if isinstance(unit, FunctionLike) and unit in plan.converted:
            summary = self._summarize(unit, walk)
        for op in walk.loads:
            latest = walk.states[op.result].storage.find().latest
            plan.snapshots[op] = None if latest is None else boundaries.why_copy(op, latest)
        _find_unneeded(walk)
        if self.keeps_aliases:
            plan.buffers |= {tensor: state.storage.find() for tensor, state in walk.states.items()}
        return summary

    def _veto(self, unit: Op) -> Callable[[], Cause | None] | None:
        options, random = self.options, self.random
        is_exempt = isinstance(unit, FunctionLike) and unit.symbol in options.unanalyzed_functions
        if options.copy_before_write or is_exempt:
            return lambda: UNANALYZED
        return random and (lambda: UNANALYZED if random.random() < _FUZZED_SHARE else None)

    def _argument_state(self, unit: Op, argument: Value) -> State:
        state = fresh(0, arguments=argument_bit(argument.index))
        is_converted = unit in self.plan.converted
        layout = self.options.argument_layout if is_converted else self.options.unknown_layout
        state.is_contiguous = layout == "identity"
        function = unit if is_converted and isinstance(unit, FunctionLike) else None
        if function is None or not is_writable(function, argument.index, self.options):
            state.protection = Cause("argument", unit.name, unit.origin)
        return state

    def _summarize(self, function: FunctionLike, walk: FunctionWalk) -> Summary:
        states, returns = walk.states, function.returns()
        arguments = [value for value in function.regions[0].entry.arguments if is_tensor(value)]
        read = sum(argument_bit(a.index) for a in arguments if a in walk.collected.reads)
        written = sum(argument_bit(a.index) for a in arguments if not states[a].protection)
        written &= walk.decider.written_arguments
        by_place = {states[argument].place: argument for argument in arguments}
        results = []
        for index, type_ in enumerate(function.signature_type.results):
            returned = [
                states[op.operands[index]] for op in returns if is_tensor(op.operands[index])
            ]
            places = {state.place for state in returned}
            argument = by_place.get(places.pop()) if len(places) == 1 else None
            if argument is not None and argument.type is type_:
                results.append(Returned(argument_bit(argument.index), is_argument=True))
            else:
                results.append(self._returned(returned, written))
        for op in returns:
            storages = {v: states[v].storage.find() for v in op.operands if is_tensor(v)}
            first: dict[object, int] = {}
            for index, value in enumerate(op.operands):
                if value in storages:
                    walk.decider.hand_over(op, value, states[value], stays_visible=False)
                    if (other := first.setdefault(storages[value], index)) != index:
                        for shared in other, index:
                            results[shared] = results[shared]._replace(is_shared=True)
        return Summary(read, written, tuple(results))

    def _returned(self, states: list[State], written: int) -> Returned:
        storages = [state.storage.find() for state in states]
        arguments = 0
        for storage in storages:
            arguments |= storage.arguments | (written if storage.arguments & HANDED_OVER else 0)
        is_lent = any(storage.latest and storage.latest.moment == FOREVER for storage in storages)
        layout = self.options.result_layout
        return Returned(
            arguments,
            is_writable=not is_lent and not any(state.protection for state in states),
            is_contiguous=layout == "identity"
            or (layout == "inferred" and all(state.is_contiguous for state in states)),
        )


def _crosses_functions(op: Op) -> bool:
    return isinstance(op, FunctionLike | CallLike) or op.dialect == "func"


def _find_unneeded(walk: FunctionWalk) -> None:
    """Empty and filled tensors need no buffer if every user makes them again."""
    declined, plan = walk.decider.declined, walk.plan
    for tensor in reversed(walk.remakeable):
        uses = sum(user.operands.count(tensor) for user in tensor.users)
        writes = plan.writes_of(tensor.owner) if isinstance(tensor.owner, Op) else ()
        if declined.get(tensor, 0) == uses and (uses or not writes):
            plan.unneeded.add(tensor)
            for write in writes:
                if write.cure is Cure.IN_PLACE:
                    declined[write.tensor] = declined.get(write.tensor, 0) + 1
