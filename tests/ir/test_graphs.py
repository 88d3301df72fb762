"""Dominators and liveness on random graphs, against their definitions."""

from random import Random

import pytest

from conversion import DominatorTree, parse
from conversion.analysis import BlockLiveness, ValueSet
from dialects import arith, func


def random_body(seed):
    """Each block defines a value. Some blocks are unreachable, and some cycles irreducible."""
    random = Random(seed)
    count = random.randint(2, 14)
    lines = ["func.func @f(%p: i1) {"]
    for i in range(count):
        near = min(i + 1, count - 1)
        a, b = (random.choice([near, random.randrange(1, count)]) for _ in range(2))
        lines += [f"^b{i}:" * (i > 0), f"%v{i} = arith.constant {i} : i32"]
        lines.append("return" if random.random() < 0.1 else f"cf.cond_br %p, ^b{a}, ^b{b}")
    return parse("\n".join([*lines, "}"])).find(func.FuncOp)[0].body


def reached(start, without):
    found = [start] if start is not without else []
    for block in found:
        found += {to for to in block.successors if to not in found and to is not without}
    return set(found)


def test_a_block_dominates_those_that_cannot_be_reached_without_it():
    for body in map(random_body, range(200)):
        tree = DominatorTree(body)
        for a in body.blocks:
            dominated = {b for b in body.blocks if tree.dominates(a, b)}
            assert dominated == set(body.blocks) - reached(body.entry, a)


def test_a_value_is_live_where_a_use_can_be_reached_without_its_definition():
    for seed in range(200):
        body, random = random_body(seed), Random(seed)
        tree = DominatorTree(body)
        uses = {}
        for block in tree.blocks:
            visible = [each for each in tree.blocks if tree.dominates(each, block)]
            uses[block.terminator] = [random.choice(visible).first.result]
        liveness = BlockLiveness(body, lambda op, uses=uses: uses.get(op, ()))
        for value in (block.first.result for block in tree.blocks):
            using = {op.block for op, used in uses.items() if value in used}
            for block in tree.blocks:
                expected = not using.isdisjoint(reached(block, value.block))
                assert liveness.is_live_in(value, block) == expected


@pytest.mark.parametrize("name", ["union", "difference", "intersection"])
def test_value_sets_agree_with_sets(name):
    module = parse("\n".join(f"%v{i} = arith.constant 0 : i32" for i in range(2500)))
    values, random = [op.result for op in module.find(arith.ConstantOp)], Random(0)
    everything = ValueSet().of(values)
    for sizes in (0, 5), (5, 0), (3, 2000), (1500, 1500):
        a, b = (set(random.sample(values, size)) for size in sizes)
        found, expected = getattr(everything.of(a), name)(everything.of(b)), getattr(a, name)(b)
        assert found.members() == [value for value in values if value in expected]
        assert [value for value in values if value in found] == found.members()
        assert len(found) == len(expected)
