"""Places every temporary of a module in one workspace, so that no allocator is called.

Functions go callees first. A private one gets its results as out-parameters and its workspace as an
argument, and to its callers both are temporaries like any other. Only what a public function
returns stays on the heap.

What must hold of a buffer: its size is static, all its names are known, and no earlier run of its
allocation is still in use. Each iteration of a parallel loop gets a copy of its own.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import prod
from typing import Literal

from conversion import (
    I8,
    I64,
    UNIT,
    Block,
    FunctionLike,
    IntegerAttr,
    IRError,
    LoopLike,
    MemRefType,
    Op,
    Origin,
    Rewriter,
    Value,
    byte_size,
    expect,
    get_analysis,
)
from conversion.analysis import (
    Aliases,
    BufferUses,
    CalleeEffects,
    CallGraph,
    origins_of_call,
    result_origins,
    runs_concurrently,
)
from conversion.support import post_order
from dialects.arith.ops import DivUIOp
from dialects.bufferization.attributes import is_marked_manual
from dialects.bufferization.interface.builder.buffers import BufferBuilder, as_buffer
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.interface.signatures import wrap_function
from dialects.bufferization.optimize.allocations import may_be_thread_shared, whole_allocation
from dialects.bufferization.optimize.double_buffering import copy_between_iterations, double_buffer
from dialects.bufferization.optimize.out_params import OutParams, convert_to_out_params
from dialects.bufferization.optimize.packing import ALIGNMENT, ArenaLayout, take_from_callers
from dialects.common.windows import Index
from dialects.memref.indices import IndexBuilder
from dialects.memref.ops import AllocOp, DeallocOp, GetGlobalOp, GlobalOp, ViewOp
from dialects.memref.view_types import is_row_major
from dialects.scf.parallel import LoopNest

WORKSPACE_SIZE = "workspace_size"
"""The attribute in which a function states how many bytes it needs."""

Source = Literal["argument", "global"]


def place_in_workspace(
    root: Op, source: Source, options: BufferizationOptions, name_at: Callable[[Origin], str]
) -> None:
    """`name_at` gives the name of the op that stood at an origin before the conversion."""
    calls = get_analysis(CallGraph, root)
    if calls.is_alone:
        raise IRError("a workspace can only be planned for a whole module", root.origin)
    for function, sites in calls.calls.items():
        if sites and function.is_public and not function.is_declaration:
            wrap_function(function, sites, calls.symbols, Rewriter())
    calls = get_analysis(CallGraph, root)
    called = [f for f in calls.changeable(False) if calls.calls[f] and not f.is_declaration]
    convert_to_out_params(calls, called, OutParams(hoists_static=True, only_new=True), options)
    planner = _Planner(get_analysis(CallGraph, root), options, name_at)
    layouts = {function: planner.plan(function) for function in planner.functions}
    entries = {function: layout for function, layout in layouts.items() if layout is not None}
    planner.provide(entries, source)


class _Planner:
    def __init__(
        self, calls: CallGraph, options: BufferizationOptions, name_at: Callable[[Origin], str]
    ) -> None:
        self.calls, self.options, self.name_at = calls, options, name_at
        self.callees, self.rewriter = CalleeEffects(calls), Rewriter()
        self.functions = [body for body in calls.bodies() if isinstance(body, FunctionLike)]
        self.origins_of = partial(origins_of_call, calls, result_origins(self.callees))
        self.alignment = options.alignment or ALIGNMENT

    def _aliases(self, function: Op) -> Aliases:
        return Aliases(get_analysis(BufferUses, function, self.callees), self.origins_of)

    def _allocations(self, aliases: Aliases) -> Iterator[tuple[AllocOp, list[Value]]]:
        """The allocations that belong in the workspace, each with all its names."""
        for op in aliases.order.start:
            if (
                isinstance(op, AllocOp)
                and op.result.type.memory_space is self.options.memory_space
                and not (is_marked_manual(op.result) or may_be_thread_shared(op))
            ):
                yield op, post_order(op.results, lambda base: aliases.successors.get(base, ()))

    def plan(self, function: FunctionLike) -> ArenaLayout | None:
        """Returns the layout of a function that no other calls; the others' is in place by then."""
        self._separate_results(function)
        double_buffer(self._aliases(function).uses, self.options, {}, at_any_cost=True)
        self._untie_iterations(self._aliases(function))
        for op, names in list(self._allocations(aliases := self._aliases(function))):
            if not self._is_result(op, names, aliases):
                self._check(op, names, aliases)
        self._expand_parallel(aliases)
        aliases, ranges, frees = self._aliases(function), {}, dict[Op, None]()
        for op, names in self._allocations(aliases):
            if not self._is_result(op, names, aliases):
                ranges[op] = _live_range(op, names, aliases.uses)
                frees |= dict.fromkeys(
                    free for name in names for free in aliases.uses.of(name).frees
                )
        for free in frees:
            self.rewriter.erase_op(free)
        layout = ArenaLayout(ranges, self.alignment, self.options.memory_space)
        if not self.calls.is_used(function):
            return None if WORKSPACE_SIZE in function.attributes and not ranges else layout
        if ranges:
            workspace = take_from_callers(function, layout.type, layout.alignment, self.calls)
            self._start_of(function)
            layout.replace_allocations(workspace, self.rewriter)
        return None

    def _start_of(self, function: FunctionLike) -> Rewriter:
        return self.rewriter.at(function).at_start(function.regions[0].entry)

    def _separate_results(self, function: FunctionLike) -> None:
        """A result that may be any of several buffers is copied, so that those are temporaries."""
        aliases = self._aliases(function)
        ours = {name for _, names in self._allocations(aliases) for name in names}
        for end in function.returns():
            build = BufferBuilder(self.rewriter.at(end), self.options, end.name)
            for index, value in enumerate(end.operands):
                is_static = isinstance(value.type, MemRefType) and value.type.count is not None
                if is_static and aliases.base(value) in ours and not whole_allocation(value):
                    buffer = as_buffer(value)
                    copy = build.duplicate_as(buffer, buffer.type, Cause("returned"))
                    self.rewriter.set_operand(end, index, copy)

    def _untie_iterations(self, aliases: Aliases) -> None:
        tied: dict[LoopLike, set[Value]] = {}
        for op, names in self._allocations(aliases):
            for name in _earlier_arguments(op, names, aliases):
                loop = name.block.parent_op
                is_first = isinstance(loop, LoopLike) and name.block is loop.regions[0].entry
                if isinstance(loop, LoopLike) and is_first and byte_size(name.type) is not None:
                    tied.setdefault(loop, set()).add(name)
        for loop, arguments in tied.items():
            copy_between_iterations(loop, sorted(arguments, key=lambda a: a.index), self.options)

    def _is_result(self, op: AllocOp, names: Sequence[Value], aliases: Aliases) -> bool:
        is_returned = any(aliases.uses.of(name).returns for name in names)
        return is_returned and not self.calls.is_used(aliases.order.root)

    def _check(self, op: AllocOp, names: Sequence[Value], aliases: Aliases) -> None:
        function, all_uses = aliases.order.root, [aliases.uses.of(name) for name in names]
        frees = (free for uses in all_uses for free in uses.frees)
        problems = {
            "its size is dynamic": byte_size(op.result.type) is None,
            "its layout is not row-major": not is_row_major(op.result.type),
            "its function is recursive": function in self.calls.recursive,
            "its function is used as a value": function in self.calls.referenced,
            "an op may keep or free it": any(uses.captures for uses in all_uses)
            or not all(isinstance(free, DeallocOp) for free in frees),
            "it outlives its function": any(uses.returns for uses in all_uses),
            "it is freed together with other buffers": len(names) > 1
            and any(uses.frees for uses in all_uses),
            "it outlives the iteration that makes it": any(_earlier_arguments(op, names, aliases)),
            "an unknown number of threads each need one": not all(
                isinstance(outer, LoopNest) and outer.static_ranges is not None
                for outer in _concurrent_ops(op, function)
            ),
        }
        for problem in (problem for problem, holds in problems.items() if holds):
            name = self.name_at(op.origin) or op.name
            raise IRError(
                f"'{name}' needs a {op.result.type} that has no place in a workspace: {problem}",
                op.origin,
                help="with prefer=memory alone, such a buffer comes from the heap",
            )

    def _expand_parallel(self, aliases: Aliases) -> None:
        """A buffer inside parallel loops becomes a part of one that lies outside them."""
        rewriter, build = self.rewriter, IndexBuilder(self.rewriter)
        for op, _ in list(self._allocations(aliases)):
            loops = [o for o in _concurrent_ops(op, aliases.order.root) if isinstance(o, LoopNest)]
            if not loops:
                continue
            alignment = max(self.alignment, op.alignment or 1)
            size = -(-(byte_size(op.result.type) or 0) // alignment) * alignment
            ranges = [each for loop in loops for each in loop.static_ranges or ()]
            whole = MemRefType(
                (size * prod(map(len, ranges)),), I8, None, self.options.memory_space
            )
            arena = rewriter.at(op).before(loops[-1]).insert(AllocOp(whole, alignment)).result
            rewriter.before(op)
            number: Index = 0
            counters = (value for loop in loops for value in loop.counters)
            for counter, values in zip(counters, ranges, strict=True):
                own = build.subtract(counter, values.start)
                own = own if values.step == 1 else build.binary(DivUIOp, own, values.step)
                number = build.add(build.multiply(number, len(values)), own)
            for free in aliases.uses.of(op.result).frees:
                rewriter.erase_op(free)
            shift = build.value(build.multiply(number, size))
            rewriter.replace_op(op, ViewOp(arena, shift, (), op.result.type))

    def provide(self, layouts: dict[FunctionLike, ArenaLayout], source: Source) -> None:
        """Gives each entry point its workspace. Those of one module share a global."""
        rewriter, shared = self.rewriter, dict[Op, GlobalOp]()
        for function, layout in layouts.items():
            is_program = function.symbol == "main" and not function.signature_type.inputs
            if source == "argument" and not is_program:
                workspace = take_from_callers(function, layout.type, layout.alignment, self.calls)
                self._start_of(function)
            elif not layout.offsets:
                workspace = None
            elif source == "argument":  # a runner passes nothing to `main`
                workspace = layout.allocate(self._start_of(function))
            else:
                table = self.calls.symbols.table(function)
                if table.owner not in shared:
                    peers = [each for f, each in layouts.items() if f.parent is function.parent]
                    type_ = max(peers, key=lambda each: each.size).type
                    name, alignment = (
                        table.fresh_name("__workspace"),
                        max(p.alignment for p in peers),
                    )
                    table[name] = shared[table.owner] = GlobalOp(
                        name, type_, UNIT, "private", False, alignment
                    )
                    rewriter.at(function).at_start(function.block).insert(shared[table.owner])
                definition = shared[table.owner]
                get = GetGlobalOp(definition.sym_name, definition.type)
                workspace = self._start_of(function).insert(get).result
            if workspace is not None:
                layout.replace_allocations(expect(workspace, MemRefType), rewriter)
            rewriter.set_attributes(function, {WORKSPACE_SIZE: IntegerAttr(layout.size, I64)})


def _concurrent_ops(op: Op, function: Op) -> list[Op]:
    """The ops around `op` whose regions may run several times at once, innermost first."""
    found = []
    while (parent := op.parent_op) is not None and parent is not function:
        found += [parent] if runs_concurrently(parent) else []
        op = parent
    return found


def _earlier_arguments(op: AllocOp, names: Sequence[Value], aliases: Aliases) -> Iterator[Value]:
    """The names that the buffer gets by a back edge."""
    start = aliases.order.start
    for name in names:
        if isinstance(name.owner, Block) and start[name.owner.first or op] <= start[op]:
            yield name


def _live_range(op: AllocOp, names: Sequence[Value], uses: BufferUses) -> tuple[int, int]:
    first, last = uses.live_range(op.result)
    users = (user for name in names if name is not op.result for user in uses.of(name).users)
    return first, max([last, *(uses.order.last_position(user, op) for user in users)])
