"""Results that are rounded once, against exact fractions."""

from fractions import Fraction

import pytest
from hypothesis import given, strategies as st

from conversion import call, parse

PRECISION = {"bf16": 8, "f16": 11, "f32": 24, "f64": 53}


def rounded(exact, bits):
    """To nearest, ties to even, with no limit on the exponent."""
    step = Fraction(2) ** (abs(int(exact)).bit_length() - bits)
    return round(exact / step) * step


@pytest.mark.parametrize("type_", PRECISION)
def test_fma_breaks_a_tie_by_the_smallest_addend(type_):
    module = parse(f"""func.func @main(%a: {type_}, %b: {type_}, %c: {type_}) -> {type_} {{
      %r = math.fma %a, %b, %c : {type_}
      return %r : {type_} }}""")
    bits, tiny = PRECISION[type_], 2.0 ** (-24 if type_ == "f16" else -100)

    @given(st.integers(2 ** (bits - 2), 2 ** (bits - 1) - 1), st.sampled_from([tiny, -tiny, 0.0]))
    def check(half, c):
        a = 2 * half + 1  # odd, so that a * 3 is often a tie
        assert float(call(module, "main", a, 3, c)[0]) == rounded(a * 3 + Fraction(c), bits)

    check()


@pytest.mark.parametrize("type_", ["bf16", "f32", "f64"])
def test_an_integer_next_to_a_tie_becomes_the_nearest_float(type_):
    module = parse(f"""func.func @main(%n: i64) -> {type_} {{
      %r = arith.sitofp %n : i64 to {type_}
      return %r : {type_} }}""")
    bits = PRECISION[type_]

    @given(st.integers(-(2**bits), 2**bits - 1), st.integers(1, 62 - bits), st.integers(-1, 1))
    def check(half, shift, nudge):
        n = ((2 * half + 1) << shift) + nudge
        assert float(call(module, "main", n)[0]) == rounded(Fraction(n), bits)

    check()
