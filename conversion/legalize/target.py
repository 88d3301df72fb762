"""Which ops may remain after a conversion."""

from collections.abc import Callable
from typing import Any, overload

from conversion.ir.core import Op
from conversion.ir.diagnostics import describe
from conversion.ir.dialect import Dialect
from conversion.rewrite.patterns import checked_op_kind
from conversion.support.generics import TypeVar, mypyc_attr

_Op = TypeVar("_Op", bound=Op)
_Rule = Callable[[Any], bool | None]  # Any: the class of op that it was added for


def _legal(op: Op) -> bool:
    return True


def _illegal(op: Op) -> bool:
    return False


def _key(kind: type[Op] | str) -> type[Op] | str:
    return kind if isinstance(kind, str) else vars(kind).get("name") or kind


def _checked_rule(rule: _Rule) -> _Rule:
    if not callable(rule):
        raise TypeError(f"expected a function that judges an op, but got {describe(rule)}")
    return rule


@mypyc_attr(allow_interpreted_subclasses=True)
class ConversionTarget:
    """Says whether an op is legal, illegal or, if no rule applies to it, unknown.

    A rule for an op beats one for its traits, then its dialect, then unknown ops. Among rules for
    the same thing the newest is asked first. A callback may return None to leave it to the next.
    """

    def __init__(self) -> None:
        self._ops: dict[type[Op] | str, list[_Rule]] = {}
        self._dialects: list[tuple[Dialect | str, _Rule]] = []
        self._unknown: list[_Rule] = []
        self._recursive: dict[type[Op] | str, list[_Rule]] = {}
        self.has_recursive_rules = False
        self._rules: dict[type[Op], list[_Rule]] = {}

    def _add_op(self, kind: type[Op] | str, rule: _Rule) -> None:
        self._ops.setdefault(_key(checked_op_kind(kind)), []).insert(0, _checked_rule(rule))
        self._rules.clear()

    def _add_dialect(self, dialect: Dialect | str, rule: _Rule) -> None:
        if not isinstance(dialect, Dialect | str):
            raise TypeError(f"expected a Dialect, such as arith.ARITH, or a name; got {dialect!r}")
        if isinstance(dialect, str) and "." in dialect:
            raise ValueError(f"'{dialect}' names an op, not a dialect")
        self._dialects.insert(0, (dialect, _checked_rule(rule)))
        self._rules.clear()

    def add_legal_op(self, *kinds: type[Op] | str) -> None:
        """Marks ops legal, by class, trait or name."""
        for kind in kinds:
            self._add_op(kind, _legal)

    def add_illegal_op(self, *kinds: type[Op] | str) -> None:
        """Marks ops illegal, by class, trait or name."""
        for kind in kinds:
            self._add_op(kind, _illegal)

    @overload
    def add_dynamically_legal_op(
        self, kind: type[_Op], is_legal: Callable[[_Op], bool | None]
    ) -> None: ...
    @overload
    def add_dynamically_legal_op(
        self, kind: str, is_legal: Callable[[Op], bool | None]
    ) -> None: ...
    def add_dynamically_legal_op(self, kind: type[Op] | str, is_legal: _Rule) -> None:
        """Lets a callback judge the ops of a class, trait or name."""
        self._add_op(kind, is_legal)

    def add_legal_dialect(self, *dialects: Dialect | str) -> None:
        """Marks all ops of the dialects legal."""
        for dialect in dialects:
            self._add_dialect(dialect, _legal)

    def add_illegal_dialect(self, *dialects: Dialect | str) -> None:
        """Marks all ops of the dialects illegal."""
        for dialect in dialects:
            self._add_dialect(dialect, _illegal)

    def add_dynamically_legal_dialect(
        self, dialect: Dialect | str, is_legal: Callable[[Op], bool | None]
    ) -> None:
        """Lets a callback judge the ops of a dialect."""
        self._add_dialect(dialect, is_legal)

    def mark_unknown_op_dynamically_legal(self, is_legal: Callable[[Op], bool | None]) -> None:
        """Lets a callback judge the ops that no other rule decides."""
        self._unknown.insert(0, _checked_rule(is_legal))
        self._rules.clear()

    def mark_op_recursively_legal(
        self, kind: type[_Op] | str, applies: Callable[[_Op], bool | None] = _legal
    ) -> None:
        """Makes everything inside a legal op of this kind legal too, where `applies` says so."""
        self._recursive.setdefault(_key(checked_op_kind(kind)), []).insert(0, applies)
        self.has_recursive_rules = True

    def legality(self, op: Op) -> bool | None:
        """True if `op` is legal, False if it is illegal, None if it is unknown."""
        rules = self._rules.get(type(op))
        for rule in self._rules_for(type(op)) if rules is None else rules:
            verdict = rule(op)
            if verdict is not None:
                return verdict
        return None

    def is_legal(self, op: Op) -> bool:
        """Whether `op` is known to be legal."""
        return bool(self.legality(op))

    def is_illegal(self, op: Op) -> bool:
        """Whether `op` is known to be illegal."""
        return self.legality(op) is False

    def is_always_legal(self, kind: type[Op]) -> bool:
        """Whether every op of the class is legal, whatever it holds."""
        return self._rules_for(kind)[:1] == [_legal]

    def is_recursively_legal(self, op: Op) -> bool:
        """Whether all ops inside `op` count as legal."""
        if not self._recursive:
            return False
        for kind in type(op).__mro__:
            for rule in self._recursive.get(_key(kind), ()):
                if (applies := rule(op)) is not None:
                    return applies and self.is_legal(op)
        return False

    def _rules_for(self, kind: type[Op]) -> list[_Rule]:
        keys = map(_key, kind.__mro__)
        rules = [rule for key in keys for rule in self._ops.get(key, ())]
        prefix = kind.name.partition(".")[0]
        for dialect, rule in self._dialects:
            name, ops = (dialect, {}) if isinstance(dialect, str) else (dialect.name, dialect.ops)
            if name == prefix or kind.name in ops:
                rules.append(rule)
        self._rules[kind] = rules = rules + self._unknown
        return rules
