"""Splitting, merging and moving blocks, against lists that do the same."""

from hypothesis import given, settings, strategies as st

from conversion import Block, Region, Rewriter
from tests.toy import kind


@settings(max_examples=30)
@given(st.randoms(use_true_random=True))
def test_each_op_knows_its_block_and_its_order(random):
    lists = [[kind("a").create() for _ in range(60)]]
    region, rewriter = Region(Block([], lists[0])), Rewriter()
    for _ in range(60):
        index = random.randrange(len(lists))
        block, ops = region.blocks[index], lists[index]
        if ops and random.random() < 0.7:
            at = random.choice([0, random.randrange(len(ops))])
            rewriter.split_block(ops[at])
            lists[index : index + 1] = ops[:at], ops[at:]
        elif index and random.random() < 0.7:
            into = random.randrange(index)
            rewriter.merge_blocks(block, region.blocks[into])
            lists[into] += lists.pop(index)
        else:
            rewriter.move_block(block, region, region.entry)
            lists.insert(0, lists.pop(index))
        for position, (block, ops) in enumerate(zip(region.blocks, lists, strict=True)):
            assert list(block) == ops == list(reversed(block))[::-1]
            assert region.index(block) == position and all(op.parent is block for op in ops)
            assert sorted(ops, key=lambda op: op.order) == ops
