"""A may-alias analysis: which buffers of a function may be the same allocation.

A *base* is a buffer that is not a view: an allocation, an argument, the result of a select or a
call, or a *merged value*. That is a block argument or a result to which control flow passes
buffers, like a phi node.

Each base has *sources*: the other bases that it may be, among those that are in scope where it is
defined. For a merged value, a walk goes back along the incoming edges until it meets such bases.
Invariant: two bases can be one allocation only if one leads to the other through sources, if both
lead to a third, or if one op or block defines both and they are marked `shared`.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import combinations, pairwise
from typing import NamedTuple

from conversion.analysis.buffer_uses import BufferUses
from conversion.analysis.buffers import is_allocation, is_buffer, passes_on, resource_of
from conversion.analysis.call_graph import exits_of
from conversion.analysis.callees import CalleeEffects
from conversion.analysis.origins import Origins, join_origins, no_origins, origins_of_call
from conversion.ir.builtin import UnrealizedConversionCastOp
from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.dominance import Dominance
from conversion.ir.effects import MemoryResource
from conversion.ir.interfaces import BranchLike, CallLike, ChoiceLike, FunctionLike, LoopLike
from conversion.ir.traits import SelectLike, ViewLike
from conversion.ir.types import BufferLike
from conversion.passes.base import get_analysis
from conversion.support.graphs import connected, fold_reachable, post_order
from conversion.support.lazy import Memoizing, memoized

_DEEPEST_COMPARISON = 40
"""Bases whose sources go back further than this are taken to alias."""

_MOST_SOURCES = 64
"""A base with more sources than this is taken to alias every earlier one."""

_MOST_PAIRWISE = 16
"""More related bases than this are not compared in pairs, but taken to alias."""


class Edge(NamedTuple):
    """A control-flow edge: a terminator, a loop on entry, or one successor of a branch."""

    op: Op
    successor: int = 0


class Merge:
    """The merged values of one block or op, and the buffers that each edge passes to them."""

    def __init__(self, holder: Op | Block, values: Sequence[Value]) -> None:
        self.holder = holder
        """The block, or the op with regions, at which the edges meet."""
        self._positions = [i for i, value in enumerate(values) if is_buffer(value)]
        self.values = [values[i] for i in self._positions]
        self.loop_results: list[Value] = []
        """For the last region of a loop, the results, which get what its arguments get."""
        self.edges: dict[Edge, list[Value]] = {}

    def add(self, edge: Edge, passed: Sequence[Value]) -> None:
        """Notes that `edge` passes these values, buffers or not."""
        self.edges[edge] = [passed[i] for i in self._positions]

    def receivers(self, position: int) -> list[Value]:
        """The values that get the buffer at `position`."""
        return [self.values[position], *self.loop_results[position : position + 1]]


class Aliases(Memoizing):
    """The bases of one function. `origins_of` says what the results of a call may alias."""

    def __init__(
        self, uses: BufferUses, origins_of: Callable[[CallLike], Sequence[Origins]]
    ) -> None:
        self.uses, self.order, self.base = uses, uses.order, uses.base
        self.sources: dict[Value, Sequence[Value]] = {}
        """For each base, the bases in its scope that it may be."""
        self.merges: list[Merge] = []
        self.merge_of: dict[Value, Merge] = {}
        self.incoming: dict[Value, list[Value]] = {}
        """For each merged value, the bases that are passed to it."""
        self.new: set[Value] = set()
        """Allocations on the heap, and the results of calls that may be such."""
        self.outside: set[Value] = set()
        """Bases that may be memory that is not to be freed: globals, the stack, loaded buffers."""
        self.foreign: set[Value] = set()
        """Bases that may come from another allocator."""
        self.shared: set[Value] = set()
        """Bases that may be the same allocation as another of their block or op."""
        self.calls: list[CallLike] = []
        """The calls that return buffers."""
        self._shifted: list[Value] = []
        """Views whose base pointer is not their allocation's, such as those of `memref.view`."""
        self._shortcuts: dict[Value, Sequence[Value]] = {}
        self._block_starts: dict[Block, int] = {}
        self._distinct: dict[tuple[Value, Value], bool] = {}
        for op in reversed(self.order.start):  # inner ops before those around them
            if op.regions and op in self.order.end:
                self._add_regions(op)
            elif op.results:
                self._add_results(op, origins_of)
        self.merges.reverse()
        self._find_sources()
        self._find_shared()

    def bases(self, values: Iterable[Value]) -> list[Value]:
        """The bases of the buffers among `values`."""
        return [self.base(value) for value in values if isinstance(value.type, BufferLike)]

    def _add_results(self, op: Op, origins_of: Callable[[CallLike], Sequence[Origins]]) -> None:
        if isinstance(op, ViewLike):
            self._shifted += op.results if op.shifts_address else ()
        elif isinstance(op, CallLike) and any(map(is_buffer, op.results)):
            self.calls.append(op)
            for result, origins in zip(op.results, origins_of(op), strict=True):
                if is_buffer(result):
                    self._add_call_result(op, result, origins)
        else:
            for result in op.results:
                if isinstance(result.type, BufferLike):
                    self._add_result(op, result, op.operands)

    def _add_call_result(self, call: CallLike, result: Value, origins: Origins) -> None:
        arguments = call.call_arguments
        self.sources[result] = self.bases(arguments[i] for i in sorted(origins.arguments))
        if origins.may_be_new:
            self.new.add(result)
        if origins.may_be_global:
            self.outside.add(result)
        if origins.may_be_foreign:
            self.foreign.add(result)
        if origins.is_shared:
            self.shared.add(result)
        if origins.is_shifted:
            self._shifted.append(result)

    def _add_result(self, op: Op, result: Value, seen: Sequence[Value]) -> None:
        resource = resource_of(result)
        if resource is MemoryResource.HEAP:
            self.new.add(result)
        elif resource is not None:
            (self.foreign if resource is MemoryResource.FOREIGN else self.outside).add(result)
        else:
            sources = self.sources[result] = self.bases(seen)
            is_opaque = op.effects is None or isinstance(op, UnrealizedConversionCastOp)
            space = getattr(result.type, "memory_space", None)
            if is_opaque and all(getattr(s.type, "memory_space", 0) is not space for s in sources):
                self.foreign.add(result)  # the op saw nothing that it could be a view of
            elif not isinstance(op, SelectLike):
                self.outside.add(result)

    def _add_regions(self, op: Op) -> None:
        for region in op.regions:
            for block in region.blocks:
                self._block_starts[block] = self.order.start[block.first or op]
            if len(region.blocks) > 1:
                self._add_blocks(region)
        if isinstance(op, ChoiceLike):
            merge = self._merge(op, op.results)
            for end in op.exits() if merge.values else ():
                merge.add(Edge(end), end.operands)
        elif isinstance(op, LoopLike):
            merges = [self._merge(op, op.carried(region)) for region in op.regions]
            merges[0].add(Edge(op), op.initial_values)
            for region, merge in zip(op.regions, [*merges[1:], merges[0]], strict=True):
                merge.add(Edge(region.entry.terminator), op.passed_on(region))
            merges[-1].loop_results = list(filter(is_buffer, op.results))
        elif op is not self.order.root:
            self._add_opaque_regions(op)

    def _add_opaque_regions(self, op: Op) -> None:
        """Its results and entry arguments may be any buffer from outside that it is passed."""
        entering = (a for region in op.regions for b in region.blocks[:1] for a in b.arguments)
        ends = (block.last for region in op.regions for block in region.blocks if block.last)
        passed = self.bases(value for user in (op, *ends) for value in user.operands)
        visible = [base for base in passed if not self.is_inside(base, op)]
        for value in filter(is_buffer, (*entering, *op.results)):
            self.sources[value] = visible
            self.outside.add(value)

    def _add_blocks(self, region: Region) -> None:
        """Block arguments are merged values, unless an unknown op branches to the block."""
        opaque: dict[Block, list[Value]] = {}
        for branch in (block.terminator for block in region.blocks):
            for target in () if isinstance(branch, BranchLike) else branch.successors:
                opaque.setdefault(target, []).extend(self.bases(branch.operands))
        merges = {b: self._merge(b, b.arguments) for b in region.blocks[1:] if b not in opaque}
        for branch in (block.terminator for block in region.blocks):
            if isinstance(branch, BranchLike):
                for index, values in enumerate(branch.successor_operands()):
                    if merge := merges.get(branch.successors[index]):
                        merge.add(Edge(branch, index), values)
        for block, passed in opaque.items():
            earlier = [base for base in passed if self.position_of(base) < self._start_of(block)]
            for argument in filter(is_buffer, block.arguments):
                self.sources[argument] = earlier
                self.outside.add(argument)

    def _merge(self, holder: Op | Block, values: Sequence[Value]) -> Merge:
        merge = Merge(holder, values)
        if merge.values:
            self.merges.append(merge)
        return merge

    def position_of(self, base: Value) -> int:
        """Where `base` is defined. None of its sources comes later.

        This is twice the position of an op, so that a block's arguments fit in before its first op.
        """
        owner = base.owner
        if isinstance(owner, Op):
            return 2 * (self.order.finish(owner) if owner in self.order.start else 0)
        return self._start_of(owner)

    def _start_of(self, block: Block) -> int:
        return 2 * self._block_starts.get(block, 0) - 1

    def is_inside(self, base: Value, op: Op) -> bool:
        """Whether `base` is defined in a region of `op`."""
        return 2 * self.order.start[op] < self.position_of(base) < 2 * self.order.finish(op)

    def _find_sources(self) -> None:
        for merge in self.merges:
            for position in range(len(merge.values)):
                passed = [self.base(values[position]) for values in merge.edges.values()]
                for value in merge.receivers(position):
                    self.merge_of[value], self.incoming[value] = merge, passed
        dominance, merges = Dominance(), sorted(self.merges, key=self._start_of_merge)
        for merge in filter(self._is_in_ladder, merges):
            self._add_sources(merge, dominance, None)
        # Of the others the later go first, so that a walk along a back edge can use their sources.
        for merge in reversed(merges):
            if merge.values[0] not in self.sources:
                start = self._start_of(merge.holder) if isinstance(merge.holder, Block) else None
                self._add_sources(merge, dominance, start)

    def _is_in_ladder(self, merge: Merge) -> bool:
        """Whether only forward edges enter it, one from a block that just forwards its arguments.

        Such chains are solved from the front, or each link would walk all the earlier ones.
        """
        if not isinstance(merge.holder, Block):
            return False
        start, branches = self._start_of(merge.holder), [edge.op for edge in merge.edges]
        is_forward = all(2 * self.order.start[op] < start for op in branches)
        return is_forward and any(op.previous is None and op.block.arguments for op in branches)

    def _start_of_merge(self, merge: Merge) -> int:
        holder = merge.holder
        return self._start_of(holder) if isinstance(holder, Block) else 2 * self.order.start[holder]

    def _add_sources(self, merge: Merge, dominance: Dominance, start: int | None) -> None:
        """`start` is the merge's position, if no merge after it remains to be solved."""
        is_out_of_scope = partial(self._is_out_of_scope, merge.holder, dominance)

        def behind(base: Value) -> Sequence[Value]:
            if not is_out_of_scope(base):
                return ()
            return self._shortcuts.get(base, self.sources.get(base, self.incoming.get(base, ())))

        for position, value in enumerate(merge.values):
            reached = post_order(self.incoming[value], behind)
            if start is not None:
                self._compress_paths(reached, start)
            visible = [base for base in reached if not is_out_of_scope(base)]
            self.sources.update(dict.fromkeys(merge.receivers(position), visible))

    def _compress_paths(self, bases: Iterable[Value], start: int) -> None:
        """The bases after `start` are out of scope for all remaining merges, which skip them."""
        shortcuts = self._shortcuts
        for base in bases:
            if base in self.sources and self.position_of(base) > start:
                steps = shortcuts.get(base, self.sources[base])
                further = (last for step in steps for last in shortcuts.get(step, [step]))
                shortcuts[base] = list(dict.fromkeys(further))

    def _is_out_of_scope(self, holder: Op | Block, dominance: Dominance, base: Value) -> bool:
        """Whether `base` does not dominate the merged values of `holder`."""
        if isinstance(holder, Op):
            return self.is_inside(base, holder)
        region = holder.parent
        assert region is not None and region.parent is not None
        if base.block.parent is not region:
            return self.is_inside(base, region.parent)
        return base.block is holder or not dominance.tree(region).dominates(base.block, holder)

    def _find_shared(self) -> None:
        """Marks the merged values that one edge may give the same allocation, to a fixed point."""
        count = -1
        while count < len(self.shared):
            count = len(self.shared)
            self._distinct.clear()
            for merge in self.merges:
                for values in merge.edges.values():
                    for position in self.overlapping(self.bases(values)):
                        self.shared.update(merge.receivers(position))

    def siblings(self, base: Value) -> Sequence[Value]:
        """The next of the bases that are defined with `base` and may be the same allocation.

        They form a ring, so that following it reaches each of them once.
        """
        return self._rings.get(base, ()) if self.shared else ()

    @memoized
    def _rings(self) -> dict[Value, tuple[Value]]:
        rings: dict[Value, tuple[Value]] = {}
        for owner in {base.owner for base in self.shared}:
            together = owner.results if isinstance(owner, Op) else owner.arguments
            members = [value for value in together if value in self.shared]
            rings |= {a: (b,) for a, b in pairwise([*members, members[0]]) if a is not b}
        return rings

    def are_distinct(self, a: Value, b: Value, depth: int = _DEEPEST_COMPARISON) -> bool:
        """Whether two bases are never the same allocation at once.

        That holds if the earlier one is distinct from every source of the later one.
        """
        if a is b or (a.owner is b.owner and a in self.shared and b in self.shared):
            return False
        if a.owner is b.owner and a in self.merge_of:
            return True
        if self.position_of(a) > self.position_of(b) or (a.owner is b.owner and a.index > b.index):
            a, b = b, a
        if (a, b) not in self._distinct:
            sources = self.sources.get(b, ())
            self._distinct[a, b] = (
                depth > 0
                and len(sources) <= _MOST_SOURCES
                and all(self.are_distinct(a, source, depth - 1) for source in sources)
            )
        return self._distinct[a, b]

    def overlapping(self, bases: Sequence[Value]) -> set[int]:
        """The positions of those `bases` that may be the same allocation as another of them."""
        few = len(bases) <= _MOST_PAIRWISE
        found: set[int] = set()
        for group in [list(range(len(bases)))] if few else self._related(bases):
            if len(group) <= _MOST_PAIRWISE:
                for a, b in combinations(group, 2):
                    if not self.are_distinct(bases[a], bases[b]):
                        found.update((a, b))
            elif not self._are_distinct_in_one_merge(bases, group):
                found.update(group)
        return found

    def _are_distinct_in_one_merge(self, bases: Sequence[Value], group: Sequence[int]) -> bool:
        members = {bases[position] for position in group}
        is_one_merge = (
            len({base.owner for base in members}) == 1 and members <= self.merge_of.keys()
        )
        return is_one_merge and len(members) == len(group) and members.isdisjoint(self.shared)

    def _related(self, bases: Sequence[Value]) -> list[list[int]]:
        """Groups of positions whose bases have a source in common."""
        links: list[tuple[object, object]] = list(enumerate(bases))
        for base in post_order(bases, lambda base: self.sources.get(base, ())):
            links += ((base, source) for source in self.sources.get(base, ()))
            links += [(base, base.owner)] if base in self.shared else ()
        return [[node for node in group if isinstance(node, int)] for group in connected(links)]

    def predecessors(self, base: Value) -> Sequence[Value]:
        """The bases from which `base` gets its buffer directly."""
        return self.incoming.get(base) or self.sources.get(base, ())

    @memoized
    def successors(self) -> dict[Value, list[Value]]:
        """For each base, those that may get their buffer from it directly."""
        found: dict[Value, list[Value]] = {}
        for base in self.sources:
            for source in self.predecessors(base):
                found.setdefault(source, []).append(base)
        return found

    @memoized
    def shifted(self) -> set[Value]:
        """The bases that may be, or be passed on as, a view with a base pointer of its own."""
        calls = set(self.calls)
        views = (view for value in self._shifted for view in self.uses.of(value).views)
        passed = (v for v in views if any(passes_on(op) or op in calls for op in v.users))
        moving = [v for v in self._shifted if not isinstance(v.owner, ViewLike)]
        moving += self.bases(passed)
        return set(post_order(moving, lambda base: self.successors.get(base, ())))

    def result_origins(self, own: Callable[[Value], Origins | None] | None = None) -> list[Origins]:
        """What each result of the function may alias. `own` may give a base's origins instead."""
        function, known = self.order.root, dict[Value, Origins]()
        exits = exits_of(function)
        count = len(function.signature_type.results) if isinstance(function, FunctionLike) else 0
        origins = [Origins()] * max([count, *(len(op.operands) for op in exits)])

        def expand(base: Value) -> tuple[Origins, Sequence[Value]]:
            return (own and own(base)) or self._own_origins(base), self.predecessors(base)

        shifted = {view for value in self._shifted for view in self.uses.of(value).views}
        for op in exits:
            indices = [index for index, value in enumerate(op.operands) if is_buffer(value)]
            bases = self.bases(op.operands)
            fold_reachable(bases, expand, Origins.join, known)
            overlapping = self.overlapping(bases)
            for position, (index, base) in enumerate(zip(indices, bases, strict=True)):
                found = known[base]._replace(
                    is_shared=known[base].may_be_new and position in overlapping,
                    is_shifted=op.operands[index] in shifted or base in self.shifted,
                )
                origins[index] = origins[index].join(found)
        return origins

    def _own_origins(self, base: Value) -> Origins:
        arguments = frozenset([base.index] if self.uses.is_argument(base) else ())
        return Origins(arguments, base in self.new, base in self.outside, base in self.foreign)


def result_origins(callees: CalleeEffects) -> dict[Op, list[Origins]]:
    """For each function with a body, what its results may alias."""
    calls, known = callees.calls, dict[Op, list[Origins]]()

    def summarize(function: FunctionLike) -> list[Origins]:
        uses = get_analysis(BufferUses, function, callees)
        aliases = Aliases(uses, partial(origins_of_call, calls, known))
        return aliases.result_origins(lambda base: _captured(base, uses))

    for group in calls.groups:
        calls.solve_group(group, known, no_origins, summarize, join_origins)
    return known


def _captured(base: Value, uses: BufferUses) -> Origins | None:
    return Origins(may_be_global=True) if is_allocation(base) and uses.of(base).captures else None
