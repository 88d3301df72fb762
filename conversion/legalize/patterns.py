"""Patterns that see the converted operands of the op that they match."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from conversion.ir.core import Op
from conversion.ir.diagnostics import check_argument
from conversion.legalize.adaptor import Adaptor
from conversion.legalize.converter import TypeConverter
from conversion.legalize.rewriter import ConversionPatternRewriter
from conversion.rewrite.patterns import (
    Pattern,
    check_not_returned,
    check_parameters,
    describe_function,
)
from conversion.support.generics import Generic, TypeVar

_Op = TypeVar("_Op", bound=Op)
_A = TypeVar("_A", bound=Adaptor, default=Adaptor)


class OpConversionPattern(Pattern, Generic[_Op, _A]):
    """Converts the ops of the class in its subscript: an op, a trait, a union, or `Op` for all.

    To match by name instead, as for an unregistered op, pass `root="dialect.op"` to the class.
    """

    needs_conversion = True

    converter: TypeConverter[_A]

    @abstractmethod
    def match_and_rewrite(
        self, op: _Op, adaptor: _A, rewriter: ConversionPatternRewriter, /
    ) -> None:
        """Replaces, erases or modifies `op`, or raises `MatchFailure`."""

    def apply(self, op: _Op, rewriter: ConversionPatternRewriter) -> None:
        converter = rewriter.converter = self.converter
        self.match_and_rewrite(op, converter.adaptor(op, rewriter, converter), rewriter)


class _FunctionPattern(OpConversionPattern[Op]):
    function: Callable[[Any, Any, ConversionPatternRewriter], object]  # Any: its root and adaptor

    def match_and_rewrite(
        self, op: Op, adaptor: Adaptor, rewriter: ConversionPatternRewriter, /
    ) -> None:
        if (returned := self.function(op, adaptor, rewriter)) is not None:
            check_not_returned(returned)


class PatternFactory(Generic[_A]):
    """A decorated function. Call it with a converter to get the pattern."""

    def __init__(self, function: Callable[[Any, _A, ConversionPatternRewriter], None]) -> None:
        self.function = function  # Any above: its root

    def __repr__(self) -> str:
        return self.function.__name__

    def __call__(self, converter: TypeConverter[_A], benefit: int = 1) -> Pattern:
        check_argument(f"the argument of {self!r}", converter, TypeConverter)
        pattern = _FunctionPattern(converter, self.function)
        describe_function(pattern, self.function, benefit)
        check_parameters(self.function, "op", "adaptor", "rewriter")
        return pattern


def conversion_pattern(
    function: Callable[[_Op, _A, ConversionPatternRewriter], None],
) -> PatternFactory[_A]:
    """Turns a function into a pattern for the class of op that its first parameter has."""
    return PatternFactory(function)
