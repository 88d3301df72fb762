"""Leaves donated results in their arguments, and takes them out of the signature."""

from collections.abc import Mapping, Sequence

from conversion import (
    TRUE,
    ArrayAttr,
    FunctionLike,
    IntegerType,
    IRError,
    MemRefType,
    Op,
    Rewriter,
    Value,
    expect,
    get_analysis,
)
from conversion.analysis import CallGraph
from dialects.arith.ops import CmpIOp
from dialects.bufferization import (
    RESULT,
    WRITABLE,
    BufferAdaptor,
    BufferBuilder,
    Cause,
    as_buffer,
    attributes_of,
    drop_returned_arguments,
    is_same_view,
)
from dialects.cf.ops import AssertOp
from dialects.memref.indices import have_same_sizes
from dialects.memref.ops import CopyOp


def leave_in_arguments(
    function: FunctionLike,
    donations: Mapping[int, int],
    buffers: Sequence[Value],
    adaptor: BufferAdaptor,
) -> list[Value]:
    """Builds the copies before the return that `adaptor` is for. Returns what that then returns."""
    build, end = adaptor.buffers, adaptor.op
    decisions = adaptor.plan.decisions(end) or ()
    saved = {decision.write.tensor: decision.cause for decision in decisions}
    turns = {decision.write.tensor: turn for turn, decision in enumerate(decisions)}
    returned = [
        build.duplicate(as_buffer(buffer), cause) if (cause := saved.get(tensor)) else buffer
        for tensor, buffer in zip(end.operands, buffers, strict=True)
    ]
    for result in sorted(donations, key=lambda result: turns.get(end.operands[result], -1)):
        source, target = returned[result], function.regions[0].entry.arguments[donations[result]]
        if not is_same_view(source, target):
            _assert_same_sizes(source, target, build, f"result {result} of @{function.symbol}")
            cause = Cause("donated", function.name, function.origin)
            build.copy(as_buffer(source), as_buffer(target), cause)
        returned[result] = target
    return returned


def _assert_same_sizes(source: Value, target: Value, build: BufferBuilder, what: str) -> None:
    assert isinstance(target.type, MemRefType)
    dynamic = (d for d, size in enumerate(target.type.shape) if size is None)
    for dimension in () if have_same_sizes(source, target) else dynamic:
        ours, theirs = (build.value(build.size(as_buffer(b), dimension)) for b in (source, target))
        is_same = expect(build.builder.insert(CmpIOp("eq", ours, theirs)).result, IntegerType)
        build.builder.insert(AssertOp(is_same, f"{what} does not fit its donated argument"))


def drop_donated_results(root: Op, donations: Mapping[FunctionLike, Mapping[int, int]]) -> None:
    """What remains of each donation is that the argument is writable."""
    calls, rewriter = get_analysis(CallGraph, root), Rewriter()
    for function, donated in donations.items():
        if function in calls.referenced:
            problem = f"@{function.symbol} is used as a value, so its results cannot be donated"
            raise IRError(problem, calls.referenced[function][0].origin)
        drop_returned_arguments(function, donated, calls, rewriter)
        entries = attributes_of(function, "arg_attrs", len(function.signature_type.inputs))
        for position in donated.values():
            entries[position] = entries[position].updated({RESULT: None, WRITABLE: TRUE})
        rewriter.set_attributes(function, {"arg_attrs": ArrayAttr(tuple(entries))})
    for copy in root.find(CopyOp):  # of a call's result into the argument that it now is
        if is_same_view(copy.source, copy.target):
            rewriter.erase_op(copy)
