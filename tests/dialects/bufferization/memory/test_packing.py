"""Buffers share memory when their lifetimes allow it."""

from itertools import combinations

from hypothesis import given, strategies as st

from dialects.bufferization.optimize.offsets import Request, assign_offsets
from tests.dialects.bufferization.outcomes import FREE, Outcome

REQUESTS = st.builds(
    lambda size, first, length: Request(size, first, first + length),
    *(st.integers(1, 50), st.integers(0, 40), st.integers(0, 15)),
)


@given(st.lists(REQUESTS, max_size=60))
def test_buffers_that_live_at_once_never_overlap(requests):
    placed = zip(requests, assign_offsets(requests), strict=True)
    for (a, at_a), (b, at_b) in combinations(placed, 2):
        if a.first <= b.last and b.first <= a.last:
            assert at_a + a.size <= at_b or at_b + b.size <= at_a


def test_very_many_buffers_that_live_at_once_never_overlap():
    offsets = assign_offsets([Request(8, first, 1000) for first in range(500)])
    assert sorted(offsets) == list(range(0, 4000, 8))


def chain(type_, sizes=""):
    """Four buffers, each copied from the one before."""
    steps = "".join(
        f"%m{i + 1} = memref.alloc({sizes}) : {type_}\n"
        f"memref.copy %m{i}, %m{i + 1} : {type_} to {type_}\n"
        for i in range(4)
    )
    return f"""
    func.func @f(%m0: {type_}) {{
      %c0 = arith.constant 0 : index
      %n = memref.dim %m0, %c0 : {type_}
      {steps}
      memref.copy %m4, %m0 : {type_} to {type_}
      return
    }}"""


def test_a_chain_needs_room_for_two():
    outcome = Outcome(chain("memref<32xi32>"), "pack-buffers", FREE)
    assert (outcome.allocations, outcome.frees) == (1, 1)
    assert "memref.alloc() {alignment = 64 : i64} : memref<256xi8>" in outcome.text


def test_buffers_that_are_freed_already_are_packed_too():
    outcome = Outcome(chain("!m"), FREE, "pack-buffers{alignment=16}")
    assert (outcome.allocations, outcome.frees) == (1, 1)
    assert "memref<32xi8>" in outcome.text


def test_dynamic_buffers_of_one_size_are_reused():
    assert Outcome(chain("memref<?xi32>", "%n"), "pack-buffers", FREE).allocations == 2
