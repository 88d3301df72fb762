"""Which buffers of a function may be which others.

A *root* is a memref that is no view: an allocation, an argument, the result of a select or a
call, or a *slot* into which control flow passes buffers. A root *refers* to the roots that it may
be and that are visible where it is defined.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from conversion import (
    Block,
    BranchLike,
    BufferLike,
    CallLike,
    ChoiceLike,
    DominatorTree,
    LoopLike,
    Op,
    Region,
    SelectLike,
    Timeline,
    Value,
    ViewLike,
)
from conversion.support import post_order
from dialects.bufferization.usage import is_allocation

_DEEPEST_COMPARISON = 40
_NEVER_FREED = ("memref.alloca", "bufferization.to_buffer")


class Origins(NamedTuple):
    """Where a result of a function may lie."""

    arguments: frozenset[int] = frozenset()
    may_be_new: bool = False
    may_be_global: bool = False
    """Whether it may be memory that is neither new nor an argument's."""
    is_shared: bool = False
    """Whether it may be the same allocation as another result."""
    is_managed: bool = False
    """Whether only the program's own frees can tell when it is to be freed."""

    def widened(self, other: "Origins") -> "Origins":
        """What covers both."""
        flags = (mine or theirs for mine, theirs in zip(self[1:], other[1:], strict=True))
        return Origins(self.arguments | other.arguments, *map(bool, flags))


OWNED = Origins(may_be_new=True)


class Edge(NamedTuple):
    """Buffers that an op passes on: for a branch, to one of its successors."""

    op: Op
    successor: int = 0


class Merge:
    """Slots that are filled together, and the edges that fill them."""

    def __init__(self, holder: Op | Block, values: Sequence[Value]) -> None:
        self.holder = holder
        self.positions = [i for i, value in enumerate(values) if is_buffer(value)]
        self.slots = [values[i] for i in self.positions]
        self.twins: list[Value] = []
        """The results of a loop, which get what the arguments of its last region get."""
        self.edges: dict[Edge, list[Value]] = {}

    def add(self, edge: Edge, values: Sequence[Value]) -> None:
        """Notes that `edge` passes these values, of which the buffers go to the slots."""
        self.edges[edge] = [values[i] for i in self.positions]


def is_buffer(value: Value) -> bool:
    """Whether the value refers to memory."""
    return isinstance(value.type, BufferLike)


class References:
    """The roots of one function."""

    def __init__(
        self, timeline: Timeline, origins_of: Callable[[CallLike], Sequence[Origins]]
    ) -> None:
        self.timeline = timeline
        self.refers: dict[Value, Sequence[Value]] = {}
        self.merges: list[Merge] = []
        self.merge_of: dict[Value, Merge] = {}
        self.incoming: dict[Value, list[Value]] = {}
        """For each slot, the roots that are passed to it."""
        self.new: set[Value] = set()
        """Allocations, and the results of calls that may be."""
        self.outside: set[Value] = set()
        """Roots that may be memory from elsewhere: globals, the stack, loaded pointers."""
        self.shared: set[Value] = set()
        """Roots that may be the same allocation as another of their block or op."""
        self.managed: set[Value] = set()
        """The results of calls that are the program's to free."""
        self.calls: list[CallLike] = []
        """The calls that return buffers."""
        self._roots: dict[Value, Value] = {}
        self._block_starts: dict[Block, int] = {}
        """Kept, since frees and flags come to stand before a block's first op."""
        self._distinct: dict[tuple[Value, Value], bool] = {}
        for op in reversed(timeline.start):  # inner ops before those around them
            if op.regions and op in timeline.end:
                self._add_regions(op)
            elif op.results:
                self._add_results(op, origins_of)
        self.merges.reverse()
        self._settle()

    def root(self, buffer: Value) -> Value:
        """The root that `buffer` is, or is a view of."""
        if not isinstance(buffer.owner, ViewLike):
            return buffer
        path = []
        while buffer not in self._roots and isinstance(buffer.owner, ViewLike):
            path.append(buffer)
            buffer = buffer.owner.operands[0]
        root = self._roots.get(buffer, buffer)
        self._roots.update(dict.fromkeys(path, root))
        return root

    def roots(self, values: Iterable[Value]) -> list[Value]:
        """The roots of the buffers among `values`."""
        return [self.root(value) for value in values if isinstance(value.type, BufferLike)]

    def _add_results(self, op: Op, origins_of: Callable[[CallLike], Sequence[Origins]]) -> None:
        if isinstance(op, CallLike) and any(map(is_buffer, op.results)):
            self.calls.append(op)
        for result in op.results:
            if not isinstance(result.type, BufferLike) or isinstance(op, ViewLike):
                continue
            if isinstance(op, CallLike):
                arguments, origins = op.call_arguments, origins_of(op)[result.index]
                self.refers[result] = self.roots(arguments[i] for i in sorted(origins.arguments))
                groups = self.new, self.outside, self.shared, self.managed
                for applies, group in zip(origins[1:], groups, strict=True):
                    if applies:
                        group.add(result)
            elif is_allocation(result):
                (self.new if op.name not in _NEVER_FREED else self.outside).add(result)
            else:
                self.refers[result] = self.roots(op.operands)
                if not self.refers[result] or not isinstance(op, SelectLike):
                    self.outside.add(result)

    def _add_regions(self, op: Op) -> None:
        for region in op.regions:
            for block in region.blocks:
                self._block_starts[block] = self.timeline.start[block.first or op]
            if len(region.blocks) > 1:
                self._add_blocks(region)
        if isinstance(op, ChoiceLike):
            merge = self._merge(op, op.results)
            for end in op.exits() if merge.slots else ():
                merge.add(Edge(end), end.operands)
        elif isinstance(op, LoopLike):
            merges = [self._merge(op, op.carried(region)) for region in op.regions]
            merges[0].add(Edge(op), op.initial_values)
            for region, merge in zip(op.regions, [*merges[1:], merges[0]], strict=True):
                merge.add(Edge(region.entry.terminator), op.passed_on(region))
            merges[-1].twins = list(filter(is_buffer, op.results))
        elif op is not self.timeline.root:
            entering = (a for region in op.regions for b in region.blocks[:1] for a in b.arguments)
            leaving = (
                v for region in op.regions for b in region.blocks if b.last for v in b.last.operands
            )
            seen = [
                root
                for root in self.roots((*op.operands, *leaving))
                if not self.is_inside(root, op)
            ]
            for value in filter(is_buffer, (*entering, *op.results)):
                self.refers[value] = seen
                self.outside.add(value)

    def _add_blocks(self, region: Region) -> None:
        merges = {block: self._merge(block, block.arguments) for block in region.blocks[1:]}
        for branch in (block.terminator for block in region.blocks):
            if isinstance(branch, BranchLike):
                for index, values in enumerate(branch.successor_operands()):
                    merges[branch.successors[index]].add(Edge(branch, index), values)
            else:
                self.outside.update(a for block in branch.successors for a in block.arguments)

    def _merge(self, holder: Op | Block, values: Sequence[Value]) -> Merge:
        merge = Merge(holder, values)
        if merge.slots:
            self.merges.append(merge)
        return merge

    def _position(self, root: Value) -> int:
        owner = root.owner
        if isinstance(owner, Op):
            return 2 * (self.timeline.finish(owner) if owner in self.timeline.start else 0)
        return 2 * self._block_starts.get(owner, 0) - 1

    def is_inside(self, root: Value, op: Op) -> bool:
        """Whether `root` is defined in a region of `op`."""
        return 2 * self.timeline.start[op] < self._position(root) < 2 * self.timeline.finish(op)

    def _settle(self) -> None:
        for merge in self.merges:
            for index, slot in enumerate(merge.slots):
                passed = [self.root(values[index]) for values in merge.edges.values()]
                for value in (slot, *merge.twins[index : index + 1]):
                    self.merge_of[value], self.incoming[value] = merge, passed
        trees: dict[Region, DominatorTree] = {}
        for merge in reversed(self.merges):
            is_local = self._locality(merge.holder, trees)
            for index, slot in enumerate(merge.slots):

                def sources(
                    root: Value, is_local: Callable[[Value], bool] = is_local
                ) -> Sequence[Value]:
                    return (
                        self.refers.get(root, self.incoming.get(root, ())) if is_local(root) else ()
                    )

                reached = post_order(self.incoming[slot], sources)
                visible = [root for root in reached if not is_local(root)]
                self.refers.update(dict.fromkeys([slot, *merge.twins[index : index + 1]], visible))
        while sum(map(self._find_shared, self.merges)):
            self._distinct.clear()

    def _locality(
        self, holder: Op | Block, trees: dict[Region, DominatorTree]
    ) -> Callable[[Value], bool]:
        """A test for the roots that are out of sight at the slots of `holder`."""
        if isinstance(holder, Op):
            return lambda root: self.is_inside(root, holder)
        region = holder.parent
        assert region is not None and region.parent is not None
        tree = trees[region] = trees.get(region) or DominatorTree(region)

        def is_local(root: Value) -> bool:
            if root.block.parent is not region:
                return region.parent is not None and self.is_inside(root, region.parent)
            return root.block is holder or not tree.dominates(root.block, holder)

        return is_local

    def _find_shared(self, merge: Merge) -> bool:
        """Returns whether it found more slots that may be the same allocation."""
        size = len(self.shared)
        for values in merge.edges.values():
            for (i, a), (j, b) in combinations(enumerate(self.roots(values)), 2):
                if not self.are_distinct(a, b):
                    self.shared.update(
                        group[k] for group in (merge.slots, merge.twins) if group for k in (i, j)
                    )
        return len(self.shared) > size

    def siblings(self, root: Value) -> list[Value]:
        """The roots that are defined with `root` and may be the same allocation."""
        if root not in self.shared:
            return []
        together = root.owner.results if isinstance(root.owner, Op) else root.owner.arguments
        return [other for other in together if other in self.shared and other is not root]

    def are_distinct(self, a: Value, b: Value, depth: int = _DEEPEST_COMPARISON) -> bool:
        """Whether two roots are never the same allocation at once."""
        if a is b or (a.owner is b.owner and a in self.shared and b in self.shared):
            return False
        if a.owner is b.owner and a in self.merge_of:
            return True
        if self._position(a) > self._position(b) or (a.owner is b.owner and a.index > b.index):
            a, b = b, a
        if (a, b) not in self._distinct:
            self._distinct[a, b] = depth > 0 and all(
                self.are_distinct(a, source, depth - 1) for source in self.refers.get(b, ())
            )
        return self._distinct[a, b]

    def origins(self, buffer: Value, is_kept: Callable[[Value], bool]) -> Origins:
        """Where a returned buffer may lie. `is_kept` tells allocations that are not passed on."""
        reached = post_order(
            [self.root(buffer)], lambda r: self.incoming.get(r) or self.refers.get(r, ())
        )
        entry = self.timeline.root.regions[0].entry
        return Origins(
            frozenset(root.index for root in reached if root.owner is entry),
            any(root in self.new and not is_kept(root) for root in reached),
            any(root in self.outside or (root in self.new and is_kept(root)) for root in reached),
        )
