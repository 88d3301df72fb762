"""Dropping the results of a function that are just one of its arguments."""

from collections.abc import Iterable

from conversion import FunctionLike, Rewriter
from conversion.analysis import CallGraph
from dialects.bufferization.interface.builder.buffers import (
    returned_arguments,
)
from dialects.bufferization.interface.signatures import drop_returned_arguments


def drop_equivalent_results(calls: CallGraph, functions: Iterable[FunctionLike]) -> None:
    """Callers then use what they passed. All calls of these functions must be in sight."""
    rewriter = Rewriter()
    for function in functions:
        if not function.is_declaration and (dropped := returned_arguments(function)):
            drop_returned_arguments(function, dropped, calls, rewriter)
