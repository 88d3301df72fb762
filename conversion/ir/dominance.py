"""The order of a region's blocks, and which ops come before which on every path."""

from collections.abc import Sequence

from conversion.ir.core import Block, Op, Region, Value
from conversion.ir.traits import SealedRegion
from conversion.support.graphs import post_order


def reachable_blocks(region: Region) -> list[Block]:
    """The blocks that can run, each before its successors but for the edges that close loops."""
    return post_order(region.blocks[:1], lambda block: reversed(block.successors))[::-1]


def ordered_blocks(region: Region) -> Sequence[Block]:
    """`reachable_blocks`, then the rest."""
    if len(region.blocks) <= 1:
        return region.blocks
    return list(dict.fromkeys([*reachable_blocks(region), *region.blocks]))


def ops_of(region: Region) -> list[Op]:
    """The ops directly in `region`, each after those that dominate it."""
    if len(region.blocks) == 1:
        return region.blocks[0].ops()
    return [op for block in ordered_blocks(region) for op in block.ops()]


def predecessors(blocks: Sequence[Block]) -> dict[Block, list[Block]]:
    """For each block, those among `blocks` that branch to it."""
    sources: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for successor in block.successors:
            sources.setdefault(successor, []).append(block)
    return sources


def _immediate_dominators(entry: Block) -> dict[Block, Block]:
    """Lengauer and Tarjan's algorithm with path compression, which takes O(E log V) time."""
    number: dict[Block, int] = {}

    def visit(block: Block) -> Sequence[Block]:
        number[block] = len(number)
        return block.successors

    post_order([entry], visit)
    blocks = list(number)  # in depth-first preorder
    sources, forest = predecessors(blocks), _SpanningForest(len(blocks))
    semi, dominators = forest.semidominators, [0] * len(blocks)
    waiting: dict[int, list[int]] = {}  # by their semidominators
    for node in range(len(blocks) - 1, 0, -1):
        before = [number[source] for source in sources[blocks[node]]]
        semi[node] = min([semi[forest.least_above(source)] for source in before])
        waiting.setdefault(semi[node], []).append(node)
        # A predecessor that the search met earlier is an ancestor, and the last one is the parent.
        parent = forest.ancestors[node] = max([source for source in before if source < node])
        for each in waiting.pop(parent, []):
            least = forest.least_above(each)
            dominators[each] = least if semi[least] < semi[each] else parent
    for node in range(1, len(blocks)):
        if dominators[node] != semi[node]:
            dominators[node] = dominators[dominators[node]]
    return {blocks[node]: blocks[dominators[node]] for node in range(1, len(blocks))}


class _SpanningForest:
    """The part of the depth-first tree that is processed so far. Nodes are preorder numbers."""

    def __init__(self, size: int) -> None:
        self.semidominators = list(range(size))
        self.ancestors: dict[int, int] = {}
        self._least = list(range(size))

    def least_above(self, node: int) -> int:
        """The node with the least semidominator on the path up from `node`, without the root."""
        ancestors, least, semi = self.ancestors, self._least, self.semidominators
        path, top = [], node
        while top in ancestors and ancestors[top] in ancestors:
            path.append(top)
            top = ancestors[top]
        for each in reversed(path):
            above = ancestors[each]
            if semi[least[above]] < semi[least[each]]:
                least[each] = least[above]
            ancestors[each] = ancestors[above]
        return least[node]


class DominatorTree:
    """The dominators of a region's reachable blocks."""

    def __init__(self, region: Region) -> None:
        self.blocks = reachable_blocks(region)
        self.children: dict[Block, list[Block]] = {block: [] for block in self.blocks}
        parents = _immediate_dominators(self.blocks[0]) if self.blocks else {}
        for block in self.blocks[1:]:
            self.children[parents[block]].append(block)
        self._spans: dict[Block, tuple[int, int]] = {}
        for end, block in enumerate(post_order(self.blocks[:1], self.children.__getitem__)):
            below = self.children[block]
            self._spans[block] = self._spans[below[0]][0] if below else end, end

    def dominates(self, a: Block, b: Block) -> bool:
        """Whether every path to `b` passes through `a`. It does if there is no such path."""
        if b not in self._spans:
            return True
        return a in self._spans and self._spans[a][0] <= self._spans[b][1] <= self._spans[a][1]


class Dominance:
    """Answers whether a value may be used at an op."""

    def __init__(self) -> None:
        self._trees: dict[Region, DominatorTree] = {}

    def tree(self, region: Region) -> DominatorTree:
        """The dominator tree of `region`."""
        if region not in self._trees:
            self._trees[region] = DominatorTree(region)
        return self._trees[region]

    def is_available(self, value: Value, at: Op) -> bool:
        """Whether `value` is defined on every path to `at`."""
        home = value.block
        region = home.parent
        for op in at.ancestors():
            if op.parent is home:
                return isinstance(value.owner, Block) or value.owner.is_before(op)
            if region is not None and op.parent is not None and op.parent.parent is region:
                return self.tree(region).dominates(home, op.parent)
        return False


def insertion_anchor(op: Op) -> Op:
    """The op before which to insert what `op` needs."""
    parent = op.parent_op
    return parent if isinstance(parent, SealedRegion) else op


def common_anchor(a: Op, b: Op, home: Block | None) -> Op:
    """An op such that what is inserted before it dominates both `a` and `b`.

    `home` is a block known to dominate both, to be used if they lie in different blocks of its
    region.
    """
    if a.parent is not b.parent:
        by_region = {op.block.parent: op for op in a.ancestors() if op.parent is not None}
        b = next(op for op in b.ancestors() if op.block.parent in by_region)
        region = b.block.parent
        a = by_region[region]
        if a.parent is not b.parent:
            assert region is not None
            block = home if home is not None and home.parent is region else region.entry
            return a if a.parent is block else b if b.parent is block else block.terminator
    return b if b.is_before(a) else a
