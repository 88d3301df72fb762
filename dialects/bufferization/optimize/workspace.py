"""Places every temporary of a module in one workspace, so that no allocator is called.

Functions go callees first. A private one gets its results as out-parameters and its workspace as an
argument, and to its callers both are temporaries like any other. Only what a public function
returns stays on the heap.

Preconditions: a buffer's size is static, all its aliases are known, and it is dead before its
allocation runs again. Each iteration of a parallel loop gets bytes of its own.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from conversion import (
    Block,
    FunctionLike,
    IRError,
    LoopLike,
    MemRefType,
    Op,
    Origin,
    Rewriter,
    Value,
    byte_size,
    get_analysis,
)
from conversion.analysis import (
    Aliases,
    BufferUses,
    CalleeEffects,
    CallGraph,
    ProgramOrder,
    Uses,
    origins_of_call,
    result_origins,
)
from conversion.support import post_order
from dialects.bufferization.attributes import is_marked_manual
from dialects.bufferization.interface.builder.buffers import BufferBuilder, as_buffer
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.interface.signatures import wrap_function
from dialects.bufferization.optimize.allocations import (
    has_plain_layout,
    may_be_thread_shared,
    whole_allocation,
)
from dialects.bufferization.optimize.double_buffering import copy_between_iterations, double_buffer
from dialects.bufferization.optimize.out_params import OutParams, convert_to_out_params
from dialects.bufferization.optimize.packing import ALIGNMENT, ArenaLayout
from dialects.bufferization.optimize.per_iteration import (
    expand_per_iteration,
    parallel_loops_around,
)
from dialects.bufferization.optimize.workspace_sources import (
    WORKSPACE_SIZE,
    Source,
    place_in_argument,
    provide_workspaces,
)
from dialects.memref.ops import AllocOp, DeallocOp


class _Buffer(NamedTuple):
    """An allocation, with the values that it may flow to through control flow and calls."""

    op: AllocOp
    values: Sequence[Value]
    uses: Sequence[Uses]
    """The uses of each of those values."""

    @property
    def frees(self) -> list[Op]:
        return list(dict.fromkeys(free for uses in self.uses for free in uses.frees))

    @property
    def is_returned(self) -> bool:
        return any(uses.returns for uses in self.uses)


def place_in_workspace(
    root: Op, source: Source, options: BufferizationOptions, name_at: Callable[[Origin], str]
) -> None:
    """`name_at` gives the name of the op that stood at an origin before the conversion."""
    if get_analysis(CallGraph, root).is_alone:
        raise IRError("a workspace can only be planned for a whole module", root.origin)
    _pass_results_of_callees(root, options)
    calls = get_analysis(CallGraph, root)
    planner, entry_points = _Planner(calls, options, name_at), {}
    for function in (body for body in calls.bodies() if isinstance(body, FunctionLike)):
        layout = planner.plan(function)
        if calls.is_used(function):
            if layout.offsets:
                place_in_argument(function, layout, calls)
        elif layout.offsets or WORKSPACE_SIZE not in function.attributes:
            entry_points[function] = layout
    provide_workspaces(entry_points, source, calls)


def _pass_results_of_callees(root: Op, options: BufferizationOptions) -> None:
    """Gives each function that is called out-parameters, behind a wrapper if it is public."""
    calls = get_analysis(CallGraph, root)
    for function, sites in calls.calls.items():
        if sites and function.is_public and not function.is_declaration:
            wrap_function(function, sites, calls.symbols, Rewriter())
    calls = get_analysis(CallGraph, root)
    called = [f for f in calls.changeable(False) if calls.calls[f] and not f.is_declaration]
    convert_to_out_params(calls, called, OutParams(hoists_static=True, only_new=True), options)


class _Planner:
    def __init__(
        self, calls: CallGraph, options: BufferizationOptions, name_at: Callable[[Origin], str]
    ) -> None:
        self.calls, self.options, self.name_at = calls, options, name_at
        self.callees, self.rewriter = CalleeEffects(calls), Rewriter()
        self.origins_of = partial(origins_of_call, calls, result_origins(self.callees))
        self.alignment = options.alignment or ALIGNMENT

    def plan(self, function: FunctionLike) -> ArenaLayout:
        """Rewrites a function so that each temporary can have a fixed offset, and assigns those."""
        self._separate_results(function)
        double_buffer(self._aliases(function).uses, self.options, {}, ignores_peak=True)
        self._copy_loop_carried(function)
        self._check_all(function)
        self._expand_parallel(function)
        aliases = self._aliases(function)
        buffers = self._temporaries(aliases)
        ranges = {buffer.op: _live_range(buffer, aliases.uses) for buffer in buffers}
        for buffer in buffers:
            self._erase_frees(buffer)
        return ArenaLayout(ranges, self.alignment, self.options.memory_space)

    def _aliases(self, function: Op) -> Aliases:
        return Aliases(get_analysis(BufferUses, function, self.callees), self.origins_of)

    def _buffers(self, aliases: Aliases) -> Iterator[_Buffer]:
        """The allocations in the workspace's memory space that the program does not manage."""
        for op in aliases.order.start:
            if (
                isinstance(op, AllocOp)
                and op.result.type.memory_space is self.options.memory_space
                and not is_marked_manual(op.result)
            ):
                values = post_order(op.results, lambda base: aliases.successors.get(base, ()))
                yield _Buffer(op, values, [aliases.uses.of(value) for value in values])

    def _temporaries(self, aliases: Aliases) -> list[_Buffer]:
        """The `_buffers`, without the results of an entry point."""
        is_called = self.calls.is_used(aliases.order.root)
        return [each for each in self._buffers(aliases) if is_called or not each.is_returned]

    def _erase_frees(self, buffer: _Buffer) -> None:
        for free in buffer.frees:
            self.rewriter.erase_op(free)

    def _separate_results(self, function: FunctionLike) -> None:
        """A result that may be any of several buffers is copied, so that those are temporaries."""
        aliases = self._aliases(function)
        ours = {value for buffer in self._buffers(aliases) for value in buffer.values}
        for end in function.returns():
            build = BufferBuilder(self.rewriter.at(end), self.options, end.name)
            for index, value in enumerate(end.operands):
                is_static = isinstance(value.type, MemRefType) and value.type.count is not None
                if is_static and aliases.base(value) in ours and not whole_allocation(value):
                    buffer = as_buffer(value)
                    copy = build.duplicate_as(buffer, buffer.type, Cause("returned"))
                    self.rewriter.set_operand(end, index, copy)

    def _copy_loop_carried(self, function: FunctionLike) -> None:
        """Copies each buffer that is still loop-carried, so the next iteration can reuse it."""
        aliases, carried = self._aliases(function), dict[LoopLike, set[Value]]()
        for buffer in self._buffers(aliases):
            for argument in _back_edge_arguments(buffer, aliases.order):
                loop = argument.block.parent_op
                is_static = byte_size(argument.type) is not None
                if (
                    isinstance(loop, LoopLike)
                    and argument.block is loop.regions[0].entry
                    and is_static
                ):
                    carried.setdefault(loop, set()).add(argument)
        for loop, arguments in carried.items():
            copy_between_iterations(loop, sorted(arguments, key=lambda a: a.index), self.options)

    def _check_all(self, function: FunctionLike) -> None:
        aliases = self._aliases(function)
        for buffer in self._temporaries(aliases):
            if problem := self._problem(buffer, aliases.order):
                op = buffer.op
                raise IRError(
                    f"'{self.name_at(op.origin) or op.name}' needs a {op.result.type}"
                    f" that has no place in a workspace: {problem}",
                    op.origin,
                    help="with prefer=memory alone, such a buffer comes from the heap",
                )

    def _problem(self, buffer: _Buffer, order: ProgramOrder) -> str | None:
        """Why the buffer can have no fixed place, if it cannot."""
        op, function, frees = buffer.op, order.root, buffer.frees
        is_captured = any(uses.captures for uses in buffer.uses)
        threads = parallel_loops_around(op, function)
        problems = {
            "its size is dynamic": byte_size(op.result.type) is None,
            "its layout is not row-major": not has_plain_layout(op.result.type),
            "its function is recursive": function in self.calls.recursive,
            "its function is used as a value": function in self.calls.referenced,
            "an op may keep or free it": is_captured
            or not all(isinstance(free, DeallocOp) for free in frees),
            "it outlives its function": buffer.is_returned,
            "it is freed together with other buffers": len(buffer.values) > 1 and bool(frees),
            "it outlives the iteration that makes it": any(_back_edge_arguments(buffer, order)),
            "an unknown number of threads each need one": threads is None,
            "other threads may see it": may_be_thread_shared(op),
        }
        return next((problem for problem, holds in problems.items() if holds), None)

    def _expand_parallel(self, function: FunctionLike) -> None:
        for buffer in self._temporaries(self._aliases(function)):
            if loops := parallel_loops_around(buffer.op, function):
                self._erase_frees(buffer)
                expand_per_iteration(buffer.op, loops, self.alignment)


def _back_edge_arguments(buffer: _Buffer, order: ProgramOrder) -> Iterator[Value]:
    """The block arguments that the buffer reaches over a back edge."""
    start, op = order.start, buffer.op
    for value in buffer.values:
        if isinstance(value.owner, Block) and start[value.owner.first or op] <= start[op]:
            yield value


def _live_range(buffer: _Buffer, uses: BufferUses) -> tuple[int, int]:
    op = buffer.op
    first, last = uses.live_range(op.result)
    others = (value for value in buffer.values if value is not op.result)
    users = (user for value in others for user in uses.of(value).users)
    return first, max([last, *(uses.order.last_position(user, op) for user in users)])
