"""Bufferizes signatures, calls, returns, and branches between blocks."""

from collections.abc import Sequence

from conversion import (
    TRUE,
    AffineMap,
    ArrayAttr,
    CallLike,
    ConversionPatternRewriter,
    FunctionLike,
    FunctionType,
    MatchFailure,
    MemRefType,
    Op,
    RewritePatternSet,
    SignatureConversion,
    StridedLayout,
    Type,
    Value,
    conversion_pattern,
    retype_op,
    set_signature,
)
from dialects.bufferization import (
    BUFFER_LAYOUT,
    UNANALYZED,
    WRITABLE,
    BufferAdaptor,
    BufferizePass,
    BufferizeTypeConverter,
    as_buffer,
    attributes_of,
    bufferize_branch,
    buffers_to_pass,
    common_type,
    convert_buffer,
    is_tensor,
    legalize_body,
    returned_arguments,
    without_casts,
)
from dialects.func.ops import ConstantOp

_LAYOUT_ATTRIBUTES = (BUFFER_LAYOUT, "linalg.buffer_layout")


def _signature(function: FunctionLike, converter: BufferizeTypeConverter) -> FunctionType:
    """The signature that the convention gives, before any result's layout is inferred."""
    old = function.signature_type
    new = converter.convert_type(old)
    assert isinstance(new, FunctionType)
    if new is old or "arg_attrs" not in function.attributes:
        return new
    inputs = list(new.inputs)
    for index, type_ in enumerate(inputs):
        for layout in (function.argument_attribute(index, name) for name in _LAYOUT_ATTRIBUTES):
            if isinstance(layout, AffineMap | StridedLayout) and isinstance(type_, MemRefType):
                is_identity = isinstance(layout, AffineMap) and layout.is_identity
                inputs[index] = type_.with_layout(None if is_identity else layout)
    return FunctionType(tuple(inputs), new.results)


def _infers_results(function: FunctionLike, adaptor: BufferAdaptor) -> bool:
    """Whether result layouts are inferred. That needs every call to be converted later."""
    calls = adaptor.plan.calls
    is_asked = adaptor.converter.options.result_layout == "inferred" and not function.is_declaration
    return (
        is_asked
        and calls is not None
        and function not in calls.recursive
        and function not in calls.referenced
    )


@conversion_pattern
def bufferize_function(
    op: FunctionLike, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    """The arguments first, then the body, and the results from what that returns."""
    converter, body = adaptor.converter, op.regions[0]
    signature = _signature(op, converter)
    results: Sequence[Type] = signature.results
    converter.state.has_function_values |= any(
        isinstance(t, FunctionType) for t in (*signature.inputs, *results)
    )
    if body.blocks:
        _mark_destinations(op, adaptor)
        rewriter.apply_signature_conversion(body.entry, SignatureConversion(signature.inputs))
        legalize_body(body, rewriter)
        results = _convert_returns(op, signature, adaptor)
        converter.state.returned_arguments[op] = returned_arguments(op)
    set_signature(op, [[t] for t in signature.inputs], [[t] for t in results], rewriter)


def _convert_returns(
    function: FunctionLike, signature: FunctionType, adaptor: BufferAdaptor
) -> list[Type]:
    """Makes the function return buffers, and gives their types."""
    returns, results = function.returns(), list(signature.results)
    returned = [adaptor.of(end).each(end.operands) for end in returns]
    if donations := adaptor.plan.donations.get(function, {}):
        from dialects.func.donation import leave_in_arguments

        pairs = zip(returns, returned, strict=True)
        returned = [leave_in_arguments(function, donations, r, adaptor.of(end)) for end, r in pairs]
    if returns and _infers_results(function, adaptor):
        for index, tensor in enumerate(returns[0].operands):
            if is_tensor(tensor):
                results[index] = common_type(tensor, [each[index] for each in returned], adaptor)
    for index, position in donations.items():
        results[index] = signature.inputs[position]
    for end, buffers in zip(returns, returned, strict=True):
        inner = adaptor.of(end)
        operands = [convert_buffer(b, t, inner) for b, t in zip(buffers, results, strict=True)]
        adaptor.rewriter.set_operands(end, operands)
    return results


def _mark_destinations(function: FunctionLike, adaptor: BufferAdaptor) -> None:
    """Tells callers of the arguments that are written though they were not marked writable."""
    arguments = function.regions[0].entry.arguments
    if any(map(adaptor.plan.is_destination, arguments)):
        pairs = zip(arguments, attributes_of(function, "arg_attrs", len(arguments)), strict=True)
        marked = (
            entry.updated({WRITABLE: TRUE}) if adaptor.plan.is_destination(argument) else entry
            for argument, entry in pairs
        )
        adaptor.rewriter.set_attributes(function, {"arg_attrs": ArrayAttr(tuple(marked))})


def _arguments(call: CallLike, adaptor: BufferAdaptor) -> list[Value]:
    """The plan has a write for each tensor argument. Without a plan, no callee writes one."""
    if adaptor.plan.calls is not None:
        return buffers_to_pass(call.call_arguments, adaptor)
    callee = call.callee_name and adaptor.converter.state.symbols.lookup(call, call.callee_name)
    is_known = isinstance(callee, FunctionLike) and not callee.is_declaration
    buffers = adaptor.each(call.call_arguments)
    return [
        adaptor.buffers.duplicate(as_buffer(new), UNANALYZED)
        if is_tensor(old) and not is_known
        else new
        for old, new in zip(call.call_arguments, buffers, strict=True)
    ]


@conversion_pattern
def bufferize_call(
    op: CallLike, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    converter, name = adaptor.converter, op.callee_name
    callee = None if name is None else converter.state.symbols.lookup(op, name)
    leading = [adaptor[op.operands[0]]] if name is None else []
    signature = leading[0].type if leading else None
    if isinstance(callee, FunctionLike):
        signature = _signature(callee, converter)
    if not isinstance(signature, FunctionType):
        raise MatchFailure("its callee is unknown")
    converter.state.has_function_values |= any(
        isinstance(v.type, FunctionType) for v in (*op.operands, *op.results)
    )
    buffers = _arguments(op, adaptor)
    arguments = [
        convert_buffer(b, t, adaptor) for b, t in zip(buffers, signature.inputs, strict=True)
    ]
    call = rewriter.insert(op.create([*leading, *arguments], signature.results, op.attributes))
    results = list(call.results)
    for index, position in converter.state.returned_arguments.get(callee or op, {}).items():
        result = op.results[index]
        if is_tensor(result) and result.type is op.call_arguments[position].type:
            is_cast = without_casts(arguments[position]) is without_casts(buffers[position])
            results[index] = buffers[position] if is_cast else arguments[position]
    rewriter.replace_op(op, results)


@conversion_pattern
def bufferize_function_value(
    op: ConstantOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    adaptor.converter.state.has_function_values = True
    retype_op(op, adaptor, rewriter)


def populate_func_bufferize_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for functions, calls and branches."""
    factories = bufferize_function, bufferize_call, bufferize_function_value, bufferize_branch
    patterns.add(*(pattern(converter) for pattern in factories))


class FuncBufferize(BufferizePass, name="func-bufferize"):
    """Bufferize signatures, calls, returns and branches."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        populate_func_bufferize_patterns(converter, patterns)

    def complete(self, root: Op, converter: BufferizeTypeConverter) -> None:
        if donations := converter.state.plan.donations:
            from dialects.func.donation import drop_donated_results

            drop_donated_results(root, donations)
