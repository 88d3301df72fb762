"""Changing how functions return buffers."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from conversion import CallGraph, CallLike, FunctionLike, Rewriter, Value, set_signature
from dialects.bufferization.interface.builder.buffers import (
    BufferBuilder,
    as_buffer,
    returned_arguments,
)
from dialects.bufferization.interface.options import BufferizationOptions


def drop_results(function: FunctionLike, dropped: Collection[int], rewriter: Rewriter) -> None:
    """Takes results out of the signature and the returns."""
    signature = function.signature_type
    for end in function.returns():
        rewriter.set_operands(
            end, [v for index, v in enumerate(end.operands) if index not in dropped]
        )
    results = [
        () if index in dropped else (type_,) for index, type_ in enumerate(signature.results)
    ]
    set_signature(function, [(type_,) for type_ in signature.inputs], results, rewriter)


def call_again(
    call: CallLike,
    added: Sequence[Value],
    known: Mapping[int, Value],
    calls: CallGraph,
    rewriter: Rewriter,
) -> CallLike:
    """Replaces `call` by one with more operands, and without the results that are `known`."""
    types = [result.type for result in call.results if result.index not in known]
    attributes = call.attributes.updated({"arg_attrs": None, "res_attrs": None})
    new = rewriter.insert(call.create([*call.operands, *added], types, attributes))
    results = iter(new.results)
    rewriter.replace_op(call, [known.get(old.index) or next(results) for old in call.results])
    calls.callee[new] = calls.callee.pop(call)
    return new


def drop_equivalent_results(calls: CallGraph, functions: Iterable[FunctionLike]) -> None:
    """A result that is just an argument goes, and callers use what they passed."""
    rewriter = Rewriter()
    buffers = BufferBuilder(rewriter, BufferizationOptions())
    for function in functions:
        if not function.is_declaration and (dropped := returned_arguments(function)):
            drop_results(function, dropped, rewriter)
            for number, call in enumerate(calls.calls[function]):
                rewriter.at(call)
                known = {
                    index: buffers.cast(
                        as_buffer(call.operands[position]), as_buffer(call.results[index]).type
                    )
                    for index, position in dropped.items()
                }
                calls.calls[function][number] = call_again(call, (), known, calls, rewriter)
