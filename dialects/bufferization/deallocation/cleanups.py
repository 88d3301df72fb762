"""Shared cleanup blocks, for regions in which many buffers die on many paths.

With N buffers live at N early exits, a free after each last use takes N * N ops. Where that would
outgrow the function, the buffers that die in many places are freed as C frees its locals: when
control leaves their *scope*, the blocks that their definition dominates.

The region's returns are merged into one. Then the edges into a block that has many are routed
through a shared chain of empty blocks, one for each scope that they leave, like the labels of a
`goto cleanup` ladder. Each buffer is kept live to the end of its scope's cleanup blocks, and of the
exits in its scope, so the later steps put its frees there.
"""

from collections import Counter

from conversion import Block, DominatorTree, Op, Region, Rewriter, Terminator, Value, types_of
from conversion.analysis import ValueSet
from dialects.bufferization.deallocation.conventions import Body
from dialects.bufferization.deallocation.liveness import Liveness
from dialects.bufferization.deallocation.moves import Moves
from dialects.cf.ops import BranchOp

_FEW = 8
"""This many buffers may always die in one place, and any number in this many places."""

_MOST_FREES_PER_OP = 2

ByBlock = dict[Block, list[Value]]


def share_cleanups(body: Body) -> ByBlock:
    """Adds cleanup blocks where needed. Returns the bases to keep live to the end of each."""
    order = body.aliases.order
    if sum(len(op.successors) for op in order.start) <= _FEW:
        return {}
    liveness = Liveness(Moves(body.aliases, body.existing.manual, ()), {})
    until_end: ByBlock = {}
    for region in liveness.graphs:
        assert region.parent is not None
        size = order.finish(region.parent) - order.start[region.parent]
        if scoped := _dying_too_often(liveness.dying_sets(region), size * _MOST_FREES_PER_OP):
            _merge_exits(region)
            until_end |= _Cleanups(region, scoped).build()
    return until_end


def _dying_too_often(places: list[ValueSet], budget: int) -> list[Value]:
    """The bases that die in several crowded places, if the frees there exceed the budget."""
    crowded = [dying for dying in places if len(dying) > _FEW]
    if len(crowded) <= _FEW or sum(map(len, crowded)) <= budget:
        return []
    once, repeatedly = crowded[0], crowded[0].of(())
    for dying in crowded[1:]:
        repeatedly = repeatedly.union(once.intersection(dying))
        once = once.union(dying)
    return repeatedly.members()


def _merge_exits(region: Region) -> None:
    """Replaces the terminators that leave the region in the same way by branches to one."""
    groups: dict[object, list[Op]] = {}
    for end in (block.terminator for block in region.blocks):
        if isinstance(end, Terminator) and not end.successors and not end.regions:
            key = type(end), end.attributes, tuple(types_of(end.operands))
            groups.setdefault(key, []).append(end)
    rewriter = Rewriter()
    for ends in (ends for ends in groups.values() if len(ends) > 1):
        first = ends[0]
        block = rewriter.at(first).create_block(region, types_of(first.operands))
        rewriter.insert(first.create(block.arguments, (), first.attributes))
        for end in ends:
            rewriter.at(end).replace_op(end, BranchOp(block, end.operands))


class _Cleanups:
    """The cleanup blocks of one region. A scope is named by the block that defines its bases."""

    def __init__(self, region: Region, scoped: list[Value]) -> None:
        self._region, self._tree, self._rewriter = region, DominatorTree(region), Rewriter()
        self._bases: ByBlock = {}
        for base in scoped:
            self._bases.setdefault(base.block, []).append(base)
        self._outer: dict[Block, Block | None] = {region.entry: None}
        """For each block, the innermost scope that strictly dominates it."""
        for block in self._tree.blocks:
            self._outer |= dict.fromkeys(self._tree.children[block], self._scope_at(block))
        self._blocks: dict[tuple[Block, Block], Block] = {}
        """The cleanup block of each scope, on the way to each target."""
        self._until_end: ByBlock = {}
        self._edges_into = Counter([to for block in self._tree.blocks for to in block.successors])

    def build(self) -> ByBlock:
        """Routes the edges. Returns the bases to keep live to the end of each block."""
        for block in self._tree.blocks:
            end, scope = block.terminator, self._scope_at(block)
            self._rewriter.at(end)
            if not end.successors:
                scopes = self._scopes_left(scope, None)
                self._until_end[block] = [base for each in scopes for base in self._bases[each]]
            elif (routed := [self._route(scope, to) for to in end.successors]) != [*end.successors]:
                self._rewriter.set_successors(end, routed)
        return self._until_end

    def _scope_at(self, block: Block) -> Block | None:
        return block if block in self._bases else self._outer[block]

    def _scopes_left(self, scope: Block | None, target: Block | None) -> list[Block]:
        """The scopes that end on the way to `target`, innermost first. None is the region's exit.

        The list stops at the first scope that has a cleanup block for `target` already.
        """
        left, staying = [], None if target is None else self._outer[target]
        while scope is not None and scope is not staying:
            left.append(scope)
            if (scope, target) in self._blocks:
                break
            scope = self._outer[scope]
        return left

    def _route(self, scope: Block | None, target: Block) -> Block:
        """The block to branch to from within `scope`, in order to reach `target`."""
        if self._edges_into[target] <= _FEW:
            return target
        following = target
        for each in reversed(self._scopes_left(scope, target)):
            if (each, target) not in self._blocks:
                block = self._rewriter.create_block(self._region, types_of(target.arguments))
                self._rewriter.insert(BranchOp(following, block.arguments))
                self._blocks[each, target], self._until_end[block] = block, self._bases[each]
            following = self._blocks[each, target]
        return following
