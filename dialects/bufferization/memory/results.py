"""Changing how functions return buffers."""

from collections.abc import Callable, Sequence

from conversion.ir.attributes import NO_ATTRIBUTES, UNIT, ArrayAttr, DictAttr, TypeAttr
from conversion.ir.core import Op, Value, expect
from conversion.ir.diagnostics import IRError
from conversion.ir.layouts import StridedLayout
from conversion.ir.traits import CallLike, FunctionLike
from conversion.ir.types import BufferLike, FunctionType, MemRefType
from conversion.legalize.structural import set_signature
from conversion.rewrite.rewriter import Rewriter
from dialects.bufferization.buffers import BufferBuilder, as_buffer, without_casts
from dialects.bufferization.call_graph import CallGraph
from dialects.bufferization.copies import Cause
from dialects.bufferization.options import BufferizationOptions
from dialects.bufferization.usage import Memory, base_of, is_allocation
from dialects.memref.ops import AllocOp


def returned_arguments(function: FunctionLike) -> dict[int, int]:
    """For each buffer result that is always the same argument, that argument's position."""
    entry = function.regions[0].entry
    columns = zip(*(map(without_casts, end.operands) for end in function.returns()), strict=True)
    return {
        index: first.index
        for index, (first, *rest) in enumerate(columns)
        if first.owner is entry and isinstance(first.type, BufferLike) and set(rest) <= {first}
    }


def _drop_results(function: FunctionLike, dropped: Collection[int], rewriter: Rewriter) -> None:
    signature = function.signature_type
    for end in function.returns():
        rewriter.set_operands(end, [v for index, v in enumerate(end.operands) if index not in dropped])
    results = [() if index in dropped else (type_,) for index, type_ in enumerate(signature.results)]
    set_signature(function, [(type_,) for type_ in signature.inputs], results, rewriter)


def _call_again(
    call: CallLike, added: Sequence[Value], known: Mapping[int, Value], calls: CallGraph, rewriter: Rewriter
) -> CallLike:
    """Replaces `call` by one with more operands, and without the results that are `known`."""
    types = [result.type for result in call.results if result.index not in known]
    attributes = call.attributes.updated({"arg_attrs": None, "res_attrs": None})
    new = rewriter.insert(call.create([*call.operands, *added], types, attributes))
    results = iter(new.results)
    rewriter.replace_op(call, [known.get(old.index) or next(results) for old in call.results])
    calls.callee[new] = calls.callee.pop(call)
    return new


def drop_equivalent_results(calls: CallGraph, may_change: Callable[[FunctionLike], bool]) -> None:
    """A result that is just an argument goes, and callers use what they passed."""
    rewriter = Rewriter()
    buffers = BufferBuilder(rewriter, BufferizationOptions())
    for function in (function for group in calls.groups for function in group):
        if function.is_declaration or function in calls.referenced or not may_change(function):
            continue
        if dropped := returned_arguments(function):
            _drop_results(function, dropped, rewriter)
            for number, call in enumerate(calls.calls[function]):
                rewriter.at(call)
                known = {
                    index: buffers.cast(as_buffer(call.operands[position]), as_buffer(call.results[index]).type)
                    for index, position in dropped.items()
                }
                calls.calls[function][number] = _call_again(call, (), known, calls, rewriter)


class OutParams:
    """Turns buffer results into arguments that the caller allocates."""

    def __init__(self, calls: CallGraph, marks: bool, hoists_static: bool, hoists_dynamic: bool) -> None:
        self.calls, self.marks = calls, marks
        self.hoists_static, self.hoists_dynamic = hoists_static, hoists_dynamic
        self.rewriter = Rewriter()
        self.buffers = BufferBuilder(self.rewriter, BufferizationOptions(), "func.return")

    def convert(self, function: FunctionLike) -> None:
        """Converts the results that are new buffers. A copy of any other would lose its aliasing."""
        signature, rewriter = function.signature_type, self.rewriter
        indices = [i for i, type_ in enumerate(signature.results) if self._is_convertible(function, i)]
        sizes = {index: self._sizes(function, index) for index in indices}
        if not indices:
            return
        for end in function.returns():
            self._fill(end, indices)
        types = [signature.results[index] for index in indices]
        old = function.attributes.get("res_attrs")
        attributes = [old.elements[index] if isinstance(old, ArrayAttr) else NO_ATTRIBUTES for index in indices]
        _drop_results(function, indices, rewriter)
        self._add_arguments(function, types, attributes)
        for number, call in enumerate(self.calls.calls[function]):
            rewriter.at(call)
            known = {i: self._allocate(call, i, sizes[i]) for i in indices}
            self.calls.calls[function][number] = _call_again(call, [*known.values()], known, self.calls, rewriter)

    def _is_convertible(self, function: FunctionLike, index: int) -> bool:
        type_ = function.signature_type.results[index]
        if not isinstance(type_, MemRefType):
            return False
        if not is_safe_cast(type_.with_layout(None), type_):
            raise IRError(f"cannot create an out param for a result of type {type_}", function.origin)
        return not self.calls.calls[function] or all(self._is_alone(end, index) for end in function.returns())

    def _is_alone(self, end: Op, index: int) -> bool:
        """Whether nothing but this result can reach its memory once the function has returned."""
        def is_new(buffer: Value) -> bool: ...
