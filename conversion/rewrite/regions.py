"""Simplifying the control flow of regions that have several blocks."""

from collections.abc import Iterator

from conversion.ir.core import Block, Op, Region, Value, types_of
from conversion.ir.dominance import reachable_blocks
from conversion.ir.interfaces import BranchLike
from conversion.rewrite.rewriter import Rewriter
from conversion.support.graphs import post_order


def simplify_regions(root: Op, merges_blocks: bool) -> bool:
    """Erases unreachable blocks and dead block arguments, and returns whether anything changed."""
    rewriter = Rewriter()
    start = len(rewriter.journal)
    for region in [r for op in root.walk_post_order() for r in op.regions if len(r.blocks) > 1]:
        erase_unreachable_blocks(region, rewriter)
        _erase_dead_arguments(region, rewriter)
        if merges_blocks:
            _merge_identical_blocks(region, rewriter)
    return len(rewriter.journal) > start


def erase_unreachable_blocks(region: Region, rewriter: Rewriter) -> None:
    """Erases the blocks to which no path leads from the entry."""
    reachable = set(reachable_blocks(region))
    for block in [block for block in region.blocks if block not in reachable]:
        rewriter.erase_block(block)


def _erase_dead_arguments(region: Region, rewriter: Rewriter) -> None:
    """An argument is dead if all that happens to it is to be passed to dead arguments."""
    ends = [block.terminator for block in region.blocks]
    branches = [end for end in ends if isinstance(end, BranchLike)]
    passed_to: dict[Value, list[Value]] = {}
    steering: set[Value] = set()
    for branch in branches:
        controls = len(branch.operands) - sum(map(len, branch.successor_operands()))
        steering.update(branch.operands[:controls])
        for values, target in zip(branch.successor_operands(), branch.successors, strict=True):
            for value, argument in zip(values, target.arguments, strict=True):
                passed_to.setdefault(argument, []).append(value)
    fixed = {block for end in ends if not isinstance(end, BranchLike) for block in end.successors}
    passing = set[Op](branches)
    used = (
        argument
        for argument in passed_to
        if argument.owner in fixed or argument in steering or not passing.issuperset(argument.users)
    )
    dead = passed_to.keys() - post_order(used, lambda argument: passed_to.get(argument, ()))
    for branch in branches if dead else ():
        edges = zip(branch.successor_operands(), branch.successors, strict=True)
        kept = [
            [value for value, to in zip(values, target.arguments, strict=True) if to not in dead]
            for values, target in edges
        ]
        if list(map(len, kept)) != list(map(len, branch.successor_operands())):
            rewriter.at(branch).replace_op(branch, branch.redirected(branch.successors, kept))
    for block in region.blocks:
        if not dead.isdisjoint(block.arguments):
            rewriter.set_arguments(block, [a for a in block.arguments if a not in dead])


def _merge_identical_blocks(region: Region, rewriter: Rewriter) -> None:
    """Successors go first, since merging them may make their predecessors identical."""
    first: dict[tuple[object, ...], Block] = {}
    kept: dict[Block, Block] = {}
    for block in reversed(reachable_blocks(region)[1:]):
        if _is_self_contained(block):
            key = (*_contents(block), *(kept.get(target, target) for target in block.successors))
            kept[block] = first.setdefault(key, block)
    for block in region.blocks:
        targets = [kept.get(target, target) for target in block.successors]
        if targets != list(block.successors):
            rewriter.set_successors(block.terminator, targets)
    erase_unreachable_blocks(region, rewriter)


def _own_values(block: Block) -> list[Value]:
    return [*block.arguments, *(result for op in block for result in op.results)]


def _is_self_contained(block: Block) -> bool:
    """Whether it holds no region, and no other block uses its values."""
    users = (user for value in _own_values(block) for user in value.users)
    return not any(op.regions for op in block) and all(user.parent is block for user in users)


def _contents(block: Block) -> Iterator[object]:
    numbers = {value: number for number, value in enumerate(_own_values(block))}
    yield types_of(block.arguments)
    for op in block:
        yield op.signature(), *(numbers.get(value, value) for value in op.operands)
