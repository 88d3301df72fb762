"""What a running conversion has done so far, for the rules that it asks along the way."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar

from conversion.ir.base import Type
from conversion.ir.core import Block, Op, Value
from conversion.ir.symbols import Symbols
from conversion.ir.types import FunctionType
from conversion.rewrite.patterns import MatchFailure

Groups = Sequence[Sequence[Type]]
"""For each of some values, the types that it becomes."""

ValueRules = Callable[[Value], tuple[Type, ...]]


class Progress:
    """The state of one conversion. `will_convert` says whether an op is due to be rewritten."""

    def __init__(self, will_convert: Callable[[Op], bool]) -> None:
        self.will_convert = will_convert
        self.mapping: dict[Value, Sequence[Value]] = {}
        self.symbols = Symbols()
        self.arguments: dict[Block, tuple[Sequence[Type], Groups]] = {}
        """For each block whose arguments were converted, their old types and their new."""
        self.results: dict[Op, Groups] = {}
        """For each retyped op or function, what its results became."""
        self.signatures: dict[tuple[Op, FunctionType, object], tuple[Groups, Groups] | None] = {}
        """What becomes of a function's inputs and results, by its old type and the converter."""
        self.answers: dict[ValueRules, dict[Value, tuple[Type, ...] | MatchFailure]] = {}
        """What the value rules of each converter said of a value before it left the IR."""

    def lookup(self, old: Value) -> Sequence[Value]:
        """What `old` has been replaced by so far; itself if it has not been."""
        mapping = self.mapping
        values = mapping.get(old, (old,))
        while len(values) == 1:
            if values[0] not in mapping:
                return values
            values = mapping[values[0]]
        return [new for value in values for new in self.lookup(value)]

    def remember(self, values: Iterable[Value]) -> None:
        """Asks the value rules about values that may be about to leave the IR."""
        for value in filter(self._is_in_place, values):
            for rules, answers in list(self.answers.items()):
                try:
                    answers[value] = rules(value)
                except MatchFailure as failure:
                    answers[value] = failure

    def ask(self, rules: ValueRules, value: Value) -> tuple[Type, ...]:
        """`rules(value)`; for a value that has left the IR, what they said while it was there."""
        answer = self.answers.setdefault(rules, {}).get(value)
        if answer is None or self._is_in_place(value):
            return rules(value)
        if isinstance(answer, MatchFailure):
            raise answer
        return answer

    def _is_in_place(self, value: Value) -> bool:
        op = value.owner.parent_op if isinstance(value.owner, Block) else value.owner
        return op is not None and op.is_live and value not in self.mapping


PROGRESS: ContextVar[Progress | None] = ContextVar("progress", default=None)
