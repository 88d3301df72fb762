"""A transpose or a broadcast becomes a view only where that cannot cost time."""

import pytest

from tests.dialects.bufferization.outcomes import Outcome

TRANSPOSE = "linalg.transpose ins(%a : !square) outs(%e : !square) permutation = [1, 0]"
ROWS = "linalg.broadcast ins(%row : !t) outs(%e : !square) dimensions = [0]"
COLUMNS = "linalg.broadcast ins(%row : !t) outs(%e : !square) dimensions = [1]"

ONCE = "%p = arith.cmpi slt, %v, %a : !square\n%r = arith.extui %p : tensor<4x4xi1> to !square"
PRODUCT = "%r = linalg.matmul ins(%a, %v : !square, !square) outs(%a : !square) -> !square"
TWO_OPS = "%s = arith.addi %v, %a : !square\n%r = arith.muli %s, %v : !square"
IN_A_LOOP = """
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %a) -> !square {
    %more = arith.addi %sum, %v : !square
    scf.yield %more : !square
  }"""


def is_view(maker, readers, step):
    text = f"""
    func.func @f(%a: !square, %row: !t, %n: index) -> !square {{
      %e = tensor.empty() : !square
      %v = {maker}
      {readers}
      return %r : !square
    }}"""
    return not Outcome(text, step).order("linalg.transpose", "linalg.broadcast")


@pytest.mark.parametrize(
    ("maker", "readers"), [(TRANSPOSE, ONCE), (COLUMNS, ONCE), (ROWS, PRODUCT)]
)
def test_a_view_that_is_read_once_or_keeps_its_rows_is_free(maker, readers):
    assert is_view(maker, readers, "bufferize")


@pytest.mark.parametrize(
    ("maker", "readers"),
    [(TRANSPOSE, PRODUCT), (TRANSPOSE, TWO_OPS), (TRANSPOSE, IN_A_LOOP), (COLUMNS, PRODUCT)],
)
def test_any_other_is_made_only_if_memory_is_preferred(maker, readers):
    assert not is_view(maker, readers, "bufferize")
    assert is_view(maker, readers, "bufferize{prefer=memory}")
