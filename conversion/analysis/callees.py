"""What a call may do to the buffers that it is given, besides reading and writing them.

A function's summary is the union of what its own ops do and what its callees do. A declaration is
taken to free and keep nothing, unless it returns a value of an unknown type.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from operator import or_

from conversion.analysis.buffers import (
    CAPTURES,
    FREES,
    base_of,
    buffer_effects,
    is_allocation,
    is_buffer,
    may_run_later,
    passes_on,
    values_used_in,
)
from conversion.analysis.call_graph import CallGraph
from conversion.analysis.captures import Captures, Escape, escape_as
from conversion.analysis.order import ProgramOrder
from conversion.ir.core import Op, Value
from conversion.ir.effects import Effect
from conversion.ir.interfaces import CallLike, FunctionLike
from conversion.support.lazy import Memoizing, memoized


class CalleeEffects(Memoizing):
    """Says which calls may capture or free their operands. It summarizes on the first query."""

    def __init__(self, calls: CallGraph) -> None:
        self.calls = calls

    def may_capture(self, call: CallLike, callee: Op | None = None) -> bool:
        """Whether the callee may hold on to a buffer after it returns, as through a result.

        Give the `callee` if it was renamed after the call graph was built.
        """
        return Effect.CAPTURE in self._effects(call, self._summaries, callee)

    def may_free(self, call: CallLike) -> bool:
        """Whether the callee may free a buffer that it is given."""
        return Effect.FREE in self._effects(call, self._summaries)

    def returns_only_new(self, function: Op | None) -> bool:
        """Whether each buffer that the function returns is (a view of) a new allocation."""
        return function in self._allocators

    @memoized
    def _allocators(self) -> set[Op]:
        found: set[Op] = set()

        def is_new(base: Value) -> bool:
            op = base.owner
            return (
                self.calls.callee(op) in found if isinstance(op, CallLike) else is_allocation(base)
            )

        for function in (function for group in self.calls.groups for function in group):
            returned = (v for end in function.returns() for v in end.operands if is_buffer(v))
            if not function.is_declaration and all(is_new(base_of(value)) for value in returned):
                found.add(function)
        return found

    def _effects(
        self, call: CallLike, summaries: Mapping[Op, Effect], callee: Op | None = None
    ) -> Effect:
        callee = callee or self.calls.callee(call)
        if isinstance(callee, FunctionLike) and not callee.is_declaration:
            return summaries.get(callee, Effect.CAPTURE | Effect.FREE)
        is_opaque = any(escape_as(result.type) is Escape.OPAQUE for result in call.results)
        effects = Effect.CAPTURE if is_opaque else Effect.NONE
        for function in self.calls.referenced if callee is None else ():
            effects |= summaries.get(function, Effect.NONE)
        return effects

    @memoized
    def _summaries(self) -> dict[Op, Effect]:
        calls, summaries = self.calls, dict[Op, Effect]()
        summarize = partial(self._summarize, summaries)
        for group in calls.groups:
            if any(map(calls.is_used, group)):
                calls.solve_group(group, summaries, lambda _: Effect.NONE, summarize, or_)
        return summaries

    def _summarize(self, summaries: Mapping[Op, Effect], function: FunctionLike) -> Effect:
        total, captures = Effect.NONE, cache(lambda: Captures(ProgramOrder(function)))
        for op in function.walk()[1:]:
            if isinstance(op, CallLike):
                total |= self._effects(op, summaries)
            elif may_run_later(op) and any(map(is_buffer, values_used_in(op))):
                total |= Effect.CAPTURE
            elif any(map(is_buffer, op.operands)) and not passes_on(op):
                for value, effect in zip(op.operands, buffer_effects(op), strict=True):
                    if (effect in FREES or effect in CAPTURES) and is_buffer(value):
                        total |= _effect_on_caller(op, value, effect, captures)
        return total


def _effect_on_caller(
    op: Op, buffer: Value, effect: Effect, captures: Callable[[], Captures]
) -> Effect:
    """A free or a capture of `buffer` by `op`, if it outlasts the call of the function."""
    may_be_argument = not is_allocation(base_of(buffer))
    if effect in FREES:
        return Effect.FREE if may_be_argument else Effect.NONE
    is_followed = op.effects is not None and bool(op.results)
    is_kept = (may_be_argument and not is_followed) or captures().reach(op).escape
    return Effect.CAPTURE if is_kept else Effect.NONE
