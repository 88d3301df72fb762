"""Building constants from Python's numbers."""

import pytest

from conversion import F32, I32, to_text
from dialects.arith import ConstantOp


def test_the_type_says_what_kind_of_number():
    assert to_text(ConstantOp.of(2, I32)) == "%c2_i32 = arith.constant 2 : i32\n"
    for two in (2, 2.0):
        assert to_text(ConstantOp.of(two, F32)) == "%cst = arith.constant 2.000000e+00 : f32\n"


def test_a_float_is_no_integer():
    with pytest.raises(TypeError, match="type index needs an int"):
        ConstantOp.of(0.5)
