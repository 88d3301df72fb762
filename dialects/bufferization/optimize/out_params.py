"""Turning buffer results into arguments that the caller allocates."""

from collections.abc import Mapping, Sequence

from conversion import (
    NO_ATTRIBUTES,
    UNIT,
    ArrayAttr,
    Attribute,
    CallGraph,
    CallLike,
    DictAttr,
    FunctionLike,
    FunctionType,
    MemRefType,
    Op,
    Rewriter,
    Timeline,
    TypeAttr,
    Value,
    constant_int,
)
from dialects.bufferization.deallocation.references import OWNED, Origins, References
from dialects.bufferization.interface.builder.buffers import BufferBuilder, as_buffer
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.optimize.results import call_again, drop_results
from dialects.bufferization.usage import Memory
from dialects.memref.ops import AllocOp
from dialects.memref.view_types import is_safe_cast

Sizes = Sequence[int | Value]
"""The dynamic sizes of a result: constants, or arguments of its function."""


class OutParams:
    """Converts one function after another, with the calls of it.

    A result stays where a caller in the module could not allocate it, or could tell a copy of it
    from the original.
    """

    def __init__(
        self, calls: CallGraph, marks: bool, hoists_static: bool, hoists_dynamic: bool
    ) -> None:
        self.calls, self.marks = calls, marks
        self.hoists_static, self.hoists_dynamic = hoists_static, hoists_dynamic
        self.memory, self.rewriter = Memory(calls), Rewriter()
        self.buffers = BufferBuilder(self.rewriter, BufferizationOptions(), "func.return")

    def convert(self, function: FunctionLike) -> None:
        """Converts the results of `function`."""
        owned, calls = self._owned_results(function), self.calls.calls[function]
        sizes: dict[int, Sizes] = {}
        for index, type_ in enumerate(function.signature_type.results):
            if isinstance(type_, MemRefType) and is_safe_cast(type_.with_layout(None), type_):
                known = self._sizes(function, index) if None in type_.shape else ()
                if not calls or (index in owned and known is not None):
                    sizes[index] = known or ()
        if not sizes:
            return
        parameters = self._add_parameters(function, list(sizes))
        for end in function.returns():
            self._fill(end, parameters, owned, is_only_return=len(function.returns()) == 1)
        replaced = {end.operands[i].owner for end in function.returns() for i in sizes}
        drop_results(function, sizes, self.rewriter)
        for alloc in replaced:
            if isinstance(alloc, AllocOp) and not alloc.result.users:
                self.rewriter.erase_op(alloc)
        for number, call in enumerate(calls):
            self.rewriter.at(call)
            new = {index: self._allocate(call, index, sizes[index]) for index in sizes}
            calls[number] = call_again(call, [*new.values()], new, self.calls, self.rewriter)

    def _owned_results(self, function: FunctionLike) -> set[int]:
        """The results that are always new buffers, to which nothing else refers."""
        owned = set(range(len(function.signature_type.results)))
        if function.is_declaration:
            return owned
        references = References(Timeline(function), _anything)
        for end in function.returns():
            roots = [references.root(value) for value in end.operands]
            for index, root in enumerate(roots):
                origins = references.origins(root, lambda new: self.memory.usage(new).is_kept)
                others = roots[:index] + roots[index + 1 :]
                if origins != OWNED or not all(references.are_distinct(root, r) for r in others):
                    owned.discard(index)
        return owned

    def _sizes(self, function: FunctionLike, index: int) -> Sizes | None:
        allocs = [end.operands[index].owner for end in function.returns()]
        if not self.hoists_dynamic or len(allocs) != 1 or not isinstance(allocs[0], AllocOp):
            return None
        sizes = [v if (n := constant_int(v)) is None else n for v in allocs[0].dynamic_sizes]
        entry = function.regions[0].entry
        return sizes if all(isinstance(n, int) or n.owner is entry for n in sizes) else None

    def _add_parameters(self, function: FunctionLike, indices: Sequence[int]) -> dict[int, Value]:
        signature, rewriter = function.signature_type, self.rewriter
        types = [signature.results[index] for index in indices]
        of_results = _dictionaries(function, "res_attrs", len(signature.results))
        mark = {"bufferize.result": UNIT} if self.marks else {}
        attributes = _dictionaries(function, "arg_attrs", len(signature.inputs))
        attributes += [of_results[index].updated(mark) for index in indices]
        changes: Mapping[str, Attribute | None] = {
            "function_type": TypeAttr(FunctionType((*signature.inputs, *types), signature.results)),
            "arg_attrs": ArrayAttr(tuple(attributes)) if any(attributes) else None,
        }
        rewriter.set_attributes(function, changes)
        return {
            index: rewriter.add_argument(entry, type_)
            for entry in function.regions[0].blocks[:1]
            for index, type_ in zip(indices, types, strict=True)
        }

    def _fill(
        self, end: Op, parameters: Mapping[int, Value], owned: set[int], is_only_return: bool
    ) -> None:
        self.rewriter.at(end)
        for index, parameter in parameters.items():
            buffer = as_buffer(end.operands[index])
            is_static = isinstance(buffer.type, MemRefType) and None not in buffer.type.shape
            may_hoist = self.hoists_static if is_static else self.hoists_dynamic
            if may_hoist and is_only_return and index in owned and self._runs_once(buffer):
                self.rewriter.replace_uses_if(buffer, parameter, lambda user: user is not end)
                continue
            self.buffers.copy(buffer, as_buffer(parameter), Cause("returned"))
            if index in owned:
                self.buffers.deallocate(buffer)

    def _runs_once(self, buffer: Value) -> bool:
        region = buffer.block.parent
        is_first = region is not None and buffer.block is region.entry
        return (
            is_first and isinstance(buffer.owner, AllocOp) and not self.memory.usage(buffer).frees
        )

    def _allocate(self, call: CallLike, index: int, sizes: Sizes) -> Value:
        type_, buffers = call.results[index].type, self.buffers
        assert isinstance(type_, MemRefType)
        given = [buffers.value(n) if isinstance(n, int) else call.operands[n.index] for n in sizes]
        return buffers.cast(buffers.allocate(type_.with_layout(None), given), type_)


def _anything(call: CallLike) -> list[Origins]:
    return [Origins(may_be_global=True)] * len(call.results)


def _dictionaries(function: FunctionLike, key: str, count: int) -> list[DictAttr]:
    found = function.attributes.get(key)
    entries = found.elements if isinstance(found, ArrayAttr) else [NO_ATTRIBUTES] * count
    return [entry for entry in entries if isinstance(entry, DictAttr)]
