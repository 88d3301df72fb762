"""Dropping the results of a function that are just one of its arguments."""

from collections.abc import Iterable

from conversion import AnyMemRef, FunctionLike, Rewriter
from conversion.analysis import CallGraph
from dialects.bufferization.interface.builder.buffers import (
    BufferBuilder,
    as_buffer,
    returned_arguments,
)
from dialects.bufferization.interface.options import current_options
from dialects.bufferization.interface.signatures import drop_call_results, drop_results


def drop_equivalent_results(calls: CallGraph, functions: Iterable[FunctionLike]) -> None:
    """Callers then use what they passed. All calls of these functions must be in sight."""
    rewriter = Rewriter()
    buffers = BufferBuilder(rewriter, current_options())
    for function in functions:
        if not function.is_declaration and (dropped := returned_arguments(function)):
            drop_results(function, dropped, rewriter)
            for call in calls.calls[function]:
                rewriter.at(call)
                known = {
                    index: call.call_arguments[position] for index, position in dropped.items()
                }
                for index, passed in known.items():
                    if isinstance(wanted := call.results[index].type, AnyMemRef):
                        known[index] = buffers.cast(as_buffer(passed), wanted)
                drop_call_results(call, known, rewriter)
