"""Turning buffer results into arguments that the caller allocates.

The caller then gets a copy of each result. Preconditions, at each call in the module:

1. The caller can allocate it: its sizes are static, constants or arguments.
2. If the result may be an argument, a global or another result, the caller cannot observe the copy.
   One that is always the same argument needs no check: the caller goes on using what it passed.
3. If it may be a part of a larger buffer, the caller does not look beyond that part.

If one of these fails, so does the pass: skipping the result would give another ABI than upstream.
"""

from collections.abc import Callable, Sequence
from functools import cache

from conversion import (
    UNIT,
    CallLike,
    FunctionLike,
    IRError,
    IsolatedFromAbove,
    MemRefType,
    Op,
    Rewriter,
    Value,
    ViewLike,
    constant_int,
    expect,
)
from conversion.analysis import (
    FOREVER,
    OWNED,
    BufferUses,
    CalleeEffects,
    CallGraph,
    Origins,
    is_allocation,
    is_buffer,
    result_origins,
)
from conversion.support import Record
from dialects.bufferization.interface.builder.buffers import (
    BufferBuilder,
    as_buffer,
    returned_arguments,
)
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.interface.signatures import (
    attributes_of,
    drop_call_results,
    drop_results,
    extend_call,
    extend_signature,
)
from dialects.bufferization.optimize.allocations import whole_allocation
from dialects.memref import ops
from dialects.memref.view_types import is_row_major, is_safe_cast

Sizes = Sequence[int | Value]
"""The dynamic sizes of a result: constants, or arguments of its function."""


class OutParams(Record):
    """The pass's options."""

    marks: bool = False
    hoists_static: bool = False
    hoists_dynamic: bool = False
    only_new: bool = False
    """Skips the results that the function certainly does not allocate."""


def convert_to_out_params(
    calls: CallGraph,
    functions: Sequence[FunctionLike],
    settings: OutParams,
    options: BufferizationOptions,
) -> None:
    """Converts the ranked memref results of the functions, callees first. It frees nothing."""
    callees = CalleeEffects(calls)
    origins = result_origins(callees)
    uses_in = cache(lambda function: BufferUses(function, callees))
    chosen = set(functions)
    ordered = (f for group in calls.groups for f in group if f in chosen)
    converted = {f: _buffer_results(f, origins[f], settings.only_new) for f in ordered}
    for function, indices in converted.items():
        for index in indices:
            _check_result(function, index, origins[function][index], calls, uses_in)
    for function, indices in converted.items():
        if indices:
            _Converter(function, indices, callees, settings, options).run(origins[function])


def returns_memref(function: FunctionLike) -> bool:
    """Whether the function has a result that would become an out-parameter."""
    return any(isinstance(type_, MemRefType) for type_ in function.signature_type.results)


def _buffer_results(
    function: FunctionLike, origins: Sequence[Origins], only_new: bool
) -> list[int]:
    return [
        index
        for index, type_ in enumerate(function.signature_type.results)
        if isinstance(type_, MemRefType) and (origins[index].may_be_new or not only_new)
    ]


def _error(op: Op, index: int, problem: str, help: str) -> IRError:
    return IRError(
        f"result {index} cannot become an out-parameter: {problem}", op.origin, help=help
    )


def _check_result(
    function: FunctionLike,
    index: int,
    origins: Origins,
    calls: CallGraph,
    uses_in: Callable[[Op], BufferUses],
) -> None:
    type_ = function.signature_type.results[index]
    assert isinstance(type_, MemRefType)
    if not is_safe_cast(type_.with_layout(None), type_):
        help = "use function-boundary-type-conversion=identity-layout-map when bufferizing"
        raise _error(function, index, f"a new buffer cannot have the layout of {type_}", help)
    is_whole = all(whole_allocation(end.operands[index]) for end in function.returns())
    for call in () if index in returned_arguments(function) else calls.calls[function]:
        uses = uses_in(call.enclosing(IsolatedFromAbove) or calls.root)
        result = call.results[index]
        if not is_whole and _may_access_outside(result, uses):
            problem = "it may be a part of a buffer whose other elements this caller reaches"
            raise _error(call, index, problem, "return the whole buffer")
        if origins != OWNED and not _is_copy_unobservable(call, result, origins, uses):
            problem = "it may be another buffer too, and this caller could tell it from a copy"
            raise _error(call, index, problem, "run --drop-equivalent-buffer-results first")


def _may_access_outside(result: Value, uses: BufferUses) -> bool:
    """Whether a view may reach outside `result`. Taking the base just to free it does not."""
    for view in uses.of(result).views:
        if isinstance(view.owner, ops.ReinterpretCastOp):
            return True
        is_base = isinstance(view.owner, ops.ExtractStridedMetadataOp)
        if is_base and not all(isinstance(op, ops.DeallocOp) for op in view.users):
            return True
    return False


def _is_copy_unobservable(
    call: CallLike, result: Value, origins: Origins, uses: BufferUses
) -> bool:
    """Whether nothing writes the memory while the result is live, or all other aliases are dead."""
    found, position = uses.of(result), uses.order.start[call]
    if origins.may_be_foreign:
        return False
    others = [call.call_arguments[index] for index in origins.arguments]
    others += (r for r in call.results if origins.is_shared and r is not result and is_buffer(r))
    if not origins.may_be_global and all(_is_dead_after(uses.base(v), call, uses) for v in others):
        return True
    if found.writes or found.escapes or found.captures:
        return False
    until = FOREVER if found.returns else uses.live_range(result)[1]
    aliases = [*others, result] if origins.may_be_global else others
    return not any(
        uses.clobber(v, position, until, ignored=uses.of(uses.base(v)).frees) for v in aliases
    )


def _is_dead_after(base: Value, call: CallLike, uses: BufferUses) -> bool:
    found = uses.of(base)
    if base.owner is call:
        return not found.users
    is_unseen = found.escapes in ([], [call]) and not (found.captures or found.returns)
    return is_allocation(base) and is_unseen and uses.live_range(base)[1] <= uses.order.start[call]


class _Converter:
    def __init__(
        self,
        function: FunctionLike,
        indices: Sequence[int],
        callees: CalleeEffects,
        settings: OutParams,
        options: BufferizationOptions,
    ) -> None:
        self.function, self.indices, self.settings, self.options = (
            function,
            indices,
            settings,
            options,
        )
        self.uses, self.rewriter = BufferUses(function, callees), Rewriter()
        self.calls = callees.calls.calls[function]
        self.returns, self.passed_through = function.returns(), returned_arguments(function)

    def run(self, origins: Sequence[Origins]) -> None:
        function, rewriter = self.function, self.rewriter
        hoisted = {
            i: alloc for i in self.indices if origins[i] == OWNED and (alloc := self._hoistable(i))
        }
        allocated = [
            {index: self._allocate(call, index) for index in self.indices} for call in self.calls
        ]
        parameters = self._add_parameters()
        buffers = BufferBuilder(rewriter, self.options, "func.return")
        for end in self.returns:
            rewriter.at(end)
            for index in (index for index in self.indices if index not in hoisted):
                buffers.copy(as_buffer(end.operands[index]), parameters[index], Cause("returned"))
        returned = [end.operands[index] for end in self.returns for index in self.indices]
        drop_results(function, self.indices, rewriter)
        for index, alloc in hoisted.items():
            rewriter.at(alloc).replace_op(
                alloc, [buffers.reinterpret(parameters[index], alloc.result.type)]
            )
        for value in returned:
            while isinstance(view := value.owner, ViewLike) and view.is_live and not value.users:
                value = view.operands[0]
                rewriter.erase_op(view)
        for call, new in zip(self.calls, allocated, strict=True):
            extend_call(call, list(new.values()), (), rewriter.at(call))
            for index in new.keys() & self.passed_through.keys():
                passed = as_buffer(call.call_arguments[self.passed_through[index]])
                new[index] = buffers.cast(passed, as_buffer(call.results[index]).type)
            drop_call_results(call, new, rewriter)

    def _hoistable(self, index: int) -> ops.AllocOp | None:
        """The allocation that the out-parameter can replace. No user may assume an alignment."""
        type_ = self.function.signature_type.results[index]
        assert isinstance(type_, MemRefType)
        alloc = (
            whole_allocation(self.returns[0].operands[index]) if len(self.returns) == 1 else None
        )
        if alloc is None or alloc.parent is not self.function.regions[0].entry:
            return None
        found, own = self.uses.of(alloc.result), alloc.result.type
        users = (op for view in found.views for op in view.users)
        if found.frees or any(op.assumes_alignment for op in users):
            return None
        if type_.count is None or own.count is None:
            return alloc if self.settings.hoists_dynamic and own is type_ else None
        fits = own is type_ or (is_row_major(own) and is_row_major(type_))
        return alloc if self.settings.hoists_static and fits else None

    def _add_parameters(self) -> dict[int, Value[MemRefType]]:
        function, signature = self.function, self.function.signature_type
        types = [signature.results[index] for index in self.indices]
        of_results = attributes_of(function, "res_attrs", len(signature.results))
        mark = {"bufferize.result": UNIT} if self.settings.marks else {}
        attributes = [of_results[index].updated(mark) for index in self.indices]
        extend_signature(function, types, (), self.rewriter, attributes)
        added = self.rewriter.add_arguments(function.regions[0].entry, types)
        return {i: expect(value, MemRefType) for i, value in zip(self.indices, added, strict=True)}

    def _allocate(self, call: CallLike, index: int) -> Value:
        """Allocates one result at a call, with the largest alignment that the callee uses."""
        type_ = call.results[index].type
        assert isinstance(type_, MemRefType)
        sizes = self._sizes(index) if None in type_.shape else ()
        if sizes is None:
            help = "allocate it in the callee with sizes that are arguments"
            raise _error(call, index, "its sizes are not known at this call", help)
        buffers = BufferBuilder(
            self.rewriter.at(call), self.options.replace(alignment=self._alignment(index))
        )
        given = [
            buffers.value(n) if isinstance(n, int) else call.call_arguments[n.index] for n in sizes
        ]
        return buffers.cast(buffers.allocate(type_.with_layout(None), given), type_)

    def _alignment(self, index: int) -> int | None:
        allocs = [self.uses.base(end.operands[index]).owner for end in self.returns]
        if not all(isinstance(op, ops.AllocOp) for op in allocs):
            allocs = list(self.function.find(ops.AllocOp))
        asked = (op.alignment or 0 for op in allocs if isinstance(op, ops.AllocOp))
        return max([self.options.alignment or 0, *asked]) or None

    def _sizes(self, index: int) -> Sizes | None:
        allocs = [end.operands[index].owner for end in self.returns]
        if len(allocs) != 1 or not isinstance(allocs[0], ops.AllocOp):
            return None
        sizes = [v if (n := constant_int(v)) is None else n for v in allocs[0].dynamic_sizes]
        entry = self.function.regions[0].entry
        return sizes if all(isinstance(n, int) or n.owner is entry for n in sizes) else None
