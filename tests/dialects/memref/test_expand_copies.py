import numpy as np
import pytest

import conversion as c
from dialects import memref
from dialects.memref.expand_copies import MAX_UNRANKED_COPY_RANK
from tests.dialects.lowered import check_lowering, function

UNRANKED = "memref<*xi32>"


def copy(source, target):
    return function([source, target], f"memref.copy %a0, %a1 : {source} to {target}")


@pytest.mark.parametrize(
    ("source", "target", "stays"),
    [
        ("memref<?x3xi32>", "memref<?x3xi32>", True),
        ("memref<2x3xi32, strided<[3, 1], offset: 5>>", "memref<2x3xi32>", True),
        ("memref<2x3xi32, strided<[4, 1]>>", "memref<2x3xi32>", False),
        ("memref<3x3xi32>", "memref<?x?xi32, strided<[?, ?], offset: ?>>", False),
        ("memref<0x3xi32, strided<[4, 1]>>", "memref<0x3xi32>", False),
    ],
)
def test_only_a_contiguous_copy_stays(source, target, stays):
    module = check_lowering(copy(source, target), inputs=4)
    assert bool(module.find(memref.CopyOp)) == stays


@pytest.mark.parametrize("rank", [0, 1, 3, MAX_UNRANKED_COPY_RANK])
def test_an_unranked_copy(rank):
    module = c.parse(copy(UNRANKED, UNRANKED))
    c.run_passes(module, "expand-memref-copy")
    shape = [2, 3, 2, *[1] * 5][:rank]
    source = np.arange(1, np.prod(shape) + 1, dtype=np.int32).reshape(shape)
    c.call(module, "f", source, target := np.zeros_like(source))
    assert not module.find(memref.CopyOp) and target.tolist() == source.tolist()


def test_a_higher_rank_fails_an_assertion():
    module = c.parse(copy(UNRANKED, UNRANKED))
    c.run_passes(module, "expand-memref-copy")
    source = np.zeros([1] * (MAX_UNRANKED_COPY_RANK + 1), np.int32)
    with pytest.raises(c.Fault, match="cannot copy an unranked buffer of rank over 8"):
        c.call(module, "f", source, source.copy())


def test_a_cast_tells_the_rank():
    cast = f"%u = memref.cast %a0 : memref<2xi32> to {UNRANKED}"
    body = f"{cast}\nmemref.copy %u, %a1 : {UNRANKED} to {UNRANKED}"
    module = c.parse(function(["memref<2xi32>", UNRANKED], body))
    c.run_passes(module, "expand-memref-copy")
    c.call(module, "f", [5, 6], target := np.zeros(2, np.int32))
    assert not module.find(memref.RankOp) and target.tolist() == [5, 6]


def test_realloc_keeps_what_fits():
    body = """
      %old = memref.alloc() : memref<3xi32>
      memref.copy %a0, %old : memref<3xi32> to memref<3xi32>
      memref.realloc %old(%a1) : memref<3xi32> to memref<?xi32>"""
    module = check_lowering(function(["memref<3xi32>", "index"], body, ["memref<?xi32>"]))
    assert len(module.find(memref.DeallocOp)) == 1
