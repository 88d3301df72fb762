"""How a pattern gets the converted operands of the op that it matched."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, overload

from conversion.ir.base import Type
from conversion.ir.core import Op, Value
from conversion.ir.diagnostics import describe, pluralize
from conversion.rewrite.patterns import MatchFailure
from conversion.support.generics import TypeVar

if TYPE_CHECKING:
    from conversion.legalize.converter import TypeConverter
    from conversion.legalize.rewriter import ConversionPatternRewriter

_T = TypeVar("_T", bound=Type)
_U = TypeVar("_U", bound=Type)
_V = TypeVar("_V", bound=Type)


class Adaptor:
    """Maps the operands of `op` to what they have become, materializing them where need be."""

    def __init__(
        self, op: Op, rewriter: ConversionPatternRewriter, converter: TypeConverter[Adaptor]
    ) -> None:
        self.op = op
        self.rewriter = rewriter
        self.converter = converter

    def all(self, old: Value, /) -> Sequence[Value]:
        """The values, however many, that an operand has become."""
        op = self.op
        if not isinstance(old, Value):
            problem = f"an adaptor takes an operand of the op, not {describe(old)}"
            raise TypeError(f"{problem}; for several, there are adaptor.each and adaptor.flat")
        if op not in old.users and not any(op in user.ancestors() for user in old.users):
            why = " after the op was replaced or erased"
            if op.is_live:
                why = ", which it does not use"
            raise ValueError(f"the adaptor of '{op.name}' was asked for {old}{why}")
        return self.rewriter.remap(old, self.converter)

    # Not overloaded here: mypy would then refuse the narrowing overloads of subclasses.
    def __getitem__(self, old: Value, /) -> Value:
        """The one value that an operand has become."""
        new = self.all(old)
        if len(new) != 1:
            problem = f"an operand of type {old.type} became {pluralize(len(new), 'value')}"
            raise MatchFailure(f"{problem}; read it with adaptor.unpack or adaptor.all")
        return new[0]

    def each(self, old: Sequence[Value], /) -> Sequence[Value]:
        """`adaptor[v]` for each operand."""
        return [self[value] for value in old]

    def flat(self, old: Sequence[Value], /) -> Sequence[Value]:
        """All that the operands have become, in one list."""
        return [new for value in old for new in self.all(value)]

    @overload
    def unpack(
        self, old: Value[_T], rule: Callable[[_T], tuple[_U, _V] | None]
    ) -> tuple[Value[_U], Value[_V]]: ...
    @overload
    def unpack(
        self, old: Value[_T], rule: Callable[[_T], Sequence[_U] | None]
    ) -> Sequence[Value[_U]]: ...
    def unpack(
        self,
        old: Value[_T],
        rule: Callable[[_T], Sequence[Type] | None],
    ) -> Sequence[Value[Any]]:  # Any: as the overloads say
        """`all`, typed by the rule that was given to `add_conversion`."""
        new = tuple(self.all(old))
        if [value.type for value in new] != list(rule(old.type) or ()):
            raise ValueError(f"{old.type} was not converted by the rule given to unpack")
        return new
