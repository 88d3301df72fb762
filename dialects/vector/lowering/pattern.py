"""The kind of pattern that the vector lowerings are: a condition, and a function for the results.

Most vector ops are legal on some types and not on others. A `Lowering` states the condition once,
and both the pattern and the target ask it.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from conversion import (
    ConversionTarget,
    MatchFailure,
    Op,
    RewritePattern,
    Rewriter,
    Value,
    VectorType,
    first_parameter_classes,
)
from dialects.common.lowering import has_tensors, require_no_tensors
from dialects.vector.lowering.rows import RowBuilder
from dialects.vector.ops import MaskOp

_Op = TypeVar("_Op", bound=Op)
Replacement = Value | Sequence[Value]


class Lowering(RewritePattern[Op]):
    """Replaces each op that meets a condition by what a function builds."""

    condition: Callable[[Any], bool]  # Any, here and below: the root
    function: Callable[[Any, RowBuilder], Replacement]

    @property
    def name(self) -> str:
        return self.function.__name__

    def match_and_rewrite(self, op: Op, rewriter: Rewriter) -> None:
        if not self.condition(op):
            raise MatchFailure("it is not of the form that this pattern lowers")
        require_no_tensors(op)
        if not has_countable_rows(op):
            raise MatchFailure("only the last dimension of a vector may be scalable")
        if isinstance(op.parent_op, MaskOp):
            raise MatchFailure("the 'vector.mask' around it must be lowered first")
        rewriter.replace_op(op, self.function(op, RowBuilder(rewriter)))

    def mark_illegal(self, target: ConversionTarget) -> None:
        """Marks the ops that it lowers illegal, and says nothing of the others."""

        def legality(op: Op) -> bool | None:
            is_lowered = self.condition(op) and has_countable_rows(op) and not has_tensors(op)
            return False if is_lowered else None

        for kind in first_parameter_classes(self.function):
            target.add_dynamically_legal_op(kind, legality)


def lowering(
    when: Callable[[Any], bool] = lambda _: True,  # Any: the root
) -> Callable[[Callable[[_Op, RowBuilder], Replacement]], Lowering]:
    """Makes a pattern of a function. It matches the class that its first parameter has."""
    return lambda function: Lowering(when, function).only(*first_parameter_classes(function))


def vector_types(op: Op) -> list[VectorType]:
    """The types of the operands and results that are vectors."""
    return [v.type for v in (*op.operands, *op.results) if isinstance(v.type, VectorType)]


def has_only_rows(op: Op) -> bool:
    """Whether each vector among the operands and results has rank 1."""
    return all(type_.rank == 1 for type_ in vector_types(op))


def has_countable_rows(op: Op) -> bool:
    """Whether no dimension but the last of a vector is scalable, so that it can be unrolled."""
    return all(type_.scalable in ((), (type_.rank - 1,)) for type_ in vector_types(op))
