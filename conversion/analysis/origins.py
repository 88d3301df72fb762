"""What the results of a function may alias: the summary that `Aliases` takes of each call."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from conversion.analysis.buffers import is_buffer
from conversion.analysis.call_graph import CallGraph
from conversion.ir.core import Op
from conversion.ir.interfaces import CallLike, FunctionLike


class Origins(NamedTuple):
    """What one result of a function may alias, as its callers need to know."""

    arguments: frozenset[int] = frozenset()
    """The positions of the arguments that it may alias."""
    may_be_new: bool = False
    """Whether it may be allocated during the call."""
    may_be_global: bool = False
    """Whether it may be memory that the caller must not free: a global, or a stored buffer."""
    may_be_foreign: bool = False
    """Whether it may be memory that the program manages itself, as from another allocator."""
    is_shared: bool = False
    """Whether it may be the same allocation as another result."""
    is_shifted: bool = False
    """Whether it may be a view whose base pointer is not that of its allocation."""

    def join(self, other: "Origins") -> "Origins":
        """The least upper bound: all that either allows."""
        flags = (bool(mine or theirs) for mine, theirs in zip(self[1:], other[1:], strict=True))
        return Origins(self.arguments | other.arguments, *flags)


OWNED = Origins(may_be_new=True)
"""A new buffer that nothing else refers to."""


def no_origins(function: FunctionLike) -> list[Origins]:
    """The origins from which the fixed point of a recursive function starts."""
    return [Origins()] * len(function.signature_type.results)


def join_origins(a: Sequence[Origins], b: Sequence[Origins]) -> list[Origins]:
    """`Origins.join`, result by result."""
    return list(map(Origins.join, a, b))


def origins_of_call(
    calls: CallGraph, known: Mapping[Op, Sequence[Origins]], call: CallLike
) -> Sequence[Origins]:
    """The origins of the results of `call`, given those that are `known` for functions.

    A declaration is taken to return new buffers. An indirect call may return anything.
    """
    callee = calls.callee(call)
    if callee is not None and (callee in known or callee.is_declaration):
        return known.get(callee) or [OWNED] * len(call.results)
    passed = frozenset(i for i, value in enumerate(call.call_arguments) if is_buffer(value))
    is_shared = sum(map(is_buffer, call.results)) > 1
    return [Origins(passed, True, True, is_shared=is_shared)] * len(call.results)
