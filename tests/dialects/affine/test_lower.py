import pytest
from hypothesis import given, settings, strategies as st

import conversion as c
from tests.dialects.lowered import check_lowering, function

KINDS = "addf addi andi maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori"
DIVISORS = st.sampled_from(["1", "2", "3", "s0"])
EXPRESSIONS = st.recursive(
    st.sampled_from(["d0", "d1", "s0", "0", "-5", "7"]),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-"), inner),
        st.builds("({} * {})".format, inner, st.sampled_from(["0", "1", "-3", "s0"])),
        st.builds(
            "({} {} {})".format, inner, st.sampled_from(["floordiv", "ceildiv", "mod"]), DIVISORS
        ),
    ),
    max_leaves=4,
)


@settings(max_examples=30)
@given(EXPRESSIONS)
def test_an_expression_keeps_its_value(expression):
    op = f"affine.apply affine_map<(d0, d1)[s0] -> ({expression})>(%a0, %a1)[%a2]"
    module = c.parse(function(["index"] * 3, op, ["index"]))
    points = [(-7, 6, 3), (-6, 0, 2), (5, -1, 4)]
    before = [c.call(module, "f", *point) for point in points]
    c.run_passes(module, "lower-affine")
    assert [c.call(module, "f", *point) for point in points] == before
    assert "affine" not in c.to_text(module)


@pytest.mark.parametrize("basis", ["(%a1, 4)", "(9, %a1, 4)"])
@pytest.mark.parametrize(("linear", "digits"), [(35, [2, 2, 3]), (-1, [-1, 2, 3]), (4, [0, 1, 0])])
def test_digits(basis, linear, digits):
    split = f"affine.delinearize_index %a0 into {basis} : index, index, index"
    joined = f"affine.linearize_index [%a0, %a2, %a3] by {basis} : index"
    module = c.parse(
        function(["index"] * 2, split, ["index"] * 3).replace("@f", "@split")
        + function(["index"] * 4, joined, ["index"])
    )
    c.run_passes(module, "lower-affine")
    assert c.call(module, "split", linear, 3) == digits
    assert c.call(module, "f", digits[0], 3, *digits[1:]) == [linear]


@pytest.mark.parametrize("kind", KINDS.split())
def test_a_parallel_reduction_starts_from_its_neutral_element(kind):
    element = "f32" if kind.endswith("f") else "i8"
    buffer = f"memref<4x4x{element}>"
    loops = "(%i, %j) = (0, max(1, symbol(%a1) - 2)) to (min(4, symbol(%a1)), 4) step (2, 1)"
    body = f"%x = affine.load %a0[%i, %j] : {buffer} affine.yield %x : {element}"
    op = f'affine.parallel {loops} reduce ("{kind}") -> {element} {{ {body} }}'
    check_lowering(function([buffer, "index"], op, [element]), inputs=6)
