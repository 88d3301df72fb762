"""Adding and removing the arguments and results of functions and calls, with their attributes."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from conversion import (
    NO_ATTRIBUTES,
    AnyMemRef,
    ArrayAttr,
    Attribute,
    Block,
    CallLike,
    DictAttr,
    FunctionConstant,
    FunctionLike,
    FunctionType,
    IRError,
    Op,
    Region,
    Rewriter,
    StringAttr,
    SymbolRefAttr,
    Symbols,
    Type,
    TypeAttr,
    Value,
    set_signature,
    types_of,
)
from conversion.analysis import CallGraph
from dialects.bufferization.interface.builder.buffers import BufferBuilder, as_buffer
from dialects.bufferization.interface.options import current_options


def attributes_of(op: Op, key: str, count: int) -> list[DictAttr]:
    """The entries of `arg_attrs` or `res_attrs`, or `count` empty ones."""
    found = op.attributes.get(key)
    entries = found.elements if isinstance(found, ArrayAttr) else [NO_ATTRIBUTES] * count
    return [entry for entry in entries if isinstance(entry, DictAttr)]


def _listed(entries: Sequence[DictAttr]) -> ArrayAttr | None:
    return ArrayAttr(tuple(entries)) if any(entries) else None


def _padded(op: Op, key: str, count: int, added: Sequence[DictAttr]) -> dict[str, Attribute | None]:
    return {key: _listed([*attributes_of(op, key, count), *added])}


def extend_signature(
    function: FunctionLike,
    inputs: Sequence[Type],
    results: Sequence[Type],
    rewriter: Rewriter,
    input_attributes: Sequence[DictAttr] = (),
) -> None:
    """Appends to the function's type. Its entry block and returns are the caller's to change."""
    old = function.signature_type
    changes = _padded(
        function, "arg_attrs", len(old.inputs), input_attributes or [NO_ATTRIBUTES] * len(inputs)
    )
    changes |= _padded(function, "res_attrs", len(old.results), [NO_ATTRIBUTES] * len(results))
    new = FunctionType((*old.inputs, *inputs), (*old.results, *results))
    rewriter.set_attributes(function, {**changes, "function_type": TypeAttr(new)})


def extend_call(
    call: CallLike, arguments: Sequence[Value], results: Sequence[Type], rewriter: Rewriter
) -> list[Value]:
    """Appends arguments and results to `call`, and returns the new results."""
    changes = _padded(call, "arg_attrs", len(call.call_arguments), [NO_ATTRIBUTES] * len(arguments))
    changes |= _padded(call, "res_attrs", len(call.results), [NO_ATTRIBUTES] * len(results))
    rewriter.set_attributes(call, changes)
    rewriter.set_operands(call, [*call.operands, *arguments])
    return [rewriter.add_result(call, type_) for type_ in results]


def drop_results(function: FunctionLike, dropped: Collection[int], rewriter: Rewriter) -> None:
    """Takes results out of the signature and the returns."""
    signature = function.signature_type
    for end in function.returns():
        kept = [value for index, value in enumerate(end.operands) if index not in dropped]
        rewriter.set_operands(end, kept)
    results = [() if index in dropped else (t,) for index, t in enumerate(signature.results)]
    set_signature(function, [(type_,) for type_ in signature.inputs], results, rewriter)


def drop_call_results(call: CallLike, known: Mapping[int, Value], rewriter: Rewriter) -> None:
    """Replaces `call` by one without the results that are `known`."""
    kept = [result for result in call.results if result.index not in known]
    entries = attributes_of(call, "res_attrs", len(call.results))
    attributes = call.attributes.updated({"res_attrs": _listed([entries[r.index] for r in kept])})
    new = rewriter.at(call).insert(call.create(call.operands, types_of(kept), attributes))
    results = iter(new.results)
    rewriter.replace_op(call, [known.get(old.index) or next(results) for old in call.results])


def drop_returned_arguments(
    function: FunctionLike, dropped: Mapping[int, int], calls: CallGraph, rewriter: Rewriter
) -> None:
    """Drops results that are these arguments. Callers then use what they passed."""
    buffers = BufferBuilder(rewriter, current_options())
    drop_results(function, dropped, rewriter)
    for call in calls.calls[function]:
        rewriter.at(call)
        known = {index: call.call_arguments[position] for index, position in dropped.items()}
        for index, passed in known.items():
            if isinstance(wanted := call.results[index].type, AnyMemRef):
                known[index] = buffers.cast(as_buffer(passed), wanted)
        drop_call_results(call, known, rewriter)


def wrap_function(
    function: FunctionLike, users: Iterable[Op], symbols: Symbols, rewriter: Rewriter
) -> CallLike:
    """Renames `function` to a private `@NAME_impl`, which `users` then call.

    A wrapper with the old name and signature takes its place. Returns the wrapper's call.
    """
    from dialects.func.ops import CallOp, ReturnOp

    signature, table = function.signature_type, symbols.table(function)
    name, body = table.fresh_name(f"{function.symbol}_impl"), Block(signature.inputs)
    wrapper = rewriter.at(function).insert(
        function.create((), (), function.attributes, [Region(body)])
    )
    table[function.symbol], table[name] = wrapper, function
    old = SymbolRefAttr(function.symbol)
    for user in users:
        keys = (key for key, attribute in user.attributes.items() if attribute is old)
        rewriter.set_attributes(user, dict.fromkeys(keys, SymbolRefAttr(name)))
    private = {"sym_name": StringAttr(name), "sym_visibility": StringAttr("private")}
    rewriter.set_attributes(function, {**private, "llvm.emit_c_interface": None})
    call = rewriter.at_end(body).insert(CallOp(name, body.arguments, signature.results))
    rewriter.insert(ReturnOp(call.results))
    return call


def check_only_called(function: FunctionLike, calls: CallGraph) -> None:
    """Refuses to change a signature that an unknown user relies on. mlir-opt would change it."""
    for user in calls.referenced.get(function, ()):
        if not isinstance(user, FunctionConstant):
            problem = f"the signature of @{function.symbol} cannot change: '{user.name}' names it"
            raise IRError(problem, user.origin, help="name a function that calls it there")
