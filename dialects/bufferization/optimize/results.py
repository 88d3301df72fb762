"""Dropping the results of a function that are just one of its arguments."""

from collections.abc import Callable, Iterable

from conversion import (
    BufferLike,
    FunctionLike,
    Rewriter,
    Type,
)
from conversion.analysis import CallGraph
from dialects.bufferization.interface.builder.buffers import returned_arguments
from dialects.bufferization.interface.signatures import check_only_called, drop_returned_arguments


def functions_to_change(
    calls: CallGraph, even_public: bool, is_affected: Callable[[FunctionLike], bool]
) -> list[FunctionLike]:
    """The functions whose signatures mlir-opt changes: those directly in the root, in order."""
    found = [
        function
        for function in calls.calls
        if function.parent_op is calls.root
        and not function.is_declaration
        and (even_public or not function.is_public)
    ]
    for function in found:
        if function in calls.referenced and is_affected(function):
            check_only_called(function, calls)
    return [function for function in found if function not in calls.referenced]


def returns_argument(function: FunctionLike) -> bool:
    """Whether a result of any type is always the same argument."""
    return bool(returned_arguments(function, Type))


def drop_equivalent_results(
    calls: CallGraph, functions: Iterable[FunctionLike], of: type[Type] = BufferLike
) -> None:
    """Callers then use the operand that they passed. All calls of the functions must be known."""
    rewriter = Rewriter()
    for function in functions:
        if not function.is_declaration and (dropped := returned_arguments(function, of)):
            drop_returned_arguments(function, dropped, calls, rewriter)
