import ml_dtypes
import numpy as np
import pytest

import conversion as c
from dialects import arith
from tests.dialects.lowered import check_lowering, function

ALL = "arith-expand{include-bf16 include-f8e8m0 include-f4e2m1}"
SMALL = {
    "bf16": ml_dtypes.bfloat16,
    "f8E8M0FNU": ml_dtypes.float8_e8m0fnu,
    "f4E2M1FN": ml_dtypes.float4_e2m1fn,
}


def expanded(op, result, *arguments):
    """Expands an op on vectors, given as element type and numbers, and runs what it became."""
    types = [f"vector<{len(numbers)}x{element}>" for element, numbers in arguments]
    result = f"vector<{len(arguments[0][1])}x{result}>"
    module = c.parse(function(types, op.format(*types, result=result), [result]))
    kind = type(module.walk()[2])
    c.run_passes(module, ALL)
    assert not module.find(kind)
    return c.call(module, "f", *(numbers for _, numbers in arguments))[0]


@pytest.mark.parametrize(
    ("name", "dtype", "exact"),
    [
        ("floordivsi", np.int8, lambda a, b: a // b),
        ("ceildivsi", np.int8, lambda a, b: -(-a // b)),
        ("ceildivui", np.uint8, lambda a, b: -(-a // b)),
    ],
)
def test_divisions_of_all_bytes(name, dtype, exact):
    numbers = np.arange(256).astype(dtype).astype(int)
    a, b = (grid.ravel() for grid in np.meshgrid(numbers, numbers))
    is_defined = (b != 0) & ((a != -128) | (b != -1))
    a, b = a[is_defined], b[is_defined]
    got = expanded(
        f"arith.{name} %a0, %a1 : {{0}}", "i8", ("i8", a.astype(np.int8)), ("i8", b.astype(np.int8))
    )
    np.testing.assert_array_equal(got.view(dtype), exact(a, b))


@pytest.mark.parametrize(
    ("name", "count"), [("bf16", 1 << 16), ("f8E8M0FNU", 256), ("f4E2M1FN", 16)]
)
def test_widening_each_number(name, count):
    numbers = np.arange(count, dtype=np.uint16 if count > 256 else np.uint8).view(SMALL[name])
    got = expanded("arith.extf %a0 : {0} to {result}", "f32", (name, numbers))
    np.testing.assert_array_equal(got, numbers.astype(np.float32))


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("bf16", [*(1 + np.arange(8) / 512), -3.3, 3.4e38, np.inf, np.nan, -0.0]),
        ("f4E2M1FN", [*(np.arange(-60, 60) / 8), 100, -0.0]),
    ],
)
def test_narrowing_rounds_to_nearest_even(name, numbers):
    numbers = np.array(numbers, np.float32)
    got = expanded("arith.truncf %a0 : {0} to {result}", name, ("f32", numbers))
    assert got.astype(float).tobytes() == numbers.astype(SMALL[name]).astype(float).tobytes()


def test_narrowing_to_a_power_of_two_keeps_the_exponent():
    got = expanded("arith.truncf %a0 : {0} to {result}", "f8E8M0FNU", ("f32", [1, 1.9, 0.3, 8]))
    assert got.astype(float).tolist() == [1, 1, 0.25, 8]


def test_scaling():
    op = "arith.scaling_{} %a0, %a1 : {{0}}, {{1}} to {{result}}".format
    wide = expanded(op("extf"), "f32", ("f4E2M1FN", [1.5, -6]), ("f8E8M0FNU", [4, 0.5]))
    narrow = expanded(op("truncf"), "f4E2M1FN", ("f32", [6, -3]), ("f16", [5, 0.75]))
    assert (wide.tolist(), narrow.astype(float).tolist()) == ([6, -3], [1.5, -6])


@pytest.mark.parametrize(
    ("step", "cast"),
    [
        ("arith-expand", "%a0 : f32 to bf16"),
        (ALL, "%a0 toward_zero : f32 to bf16"),
        (ALL, "%a1 : f64 to bf16"),
    ],
)
def test_casts_that_stay(step, cast):
    module = c.parse(function(["f32", "f64"], f"arith.truncf {cast}", ["bf16"]))
    c.run_passes(module, step)
    assert module.find(arith.TruncFOp) and not module.find(arith.BitcastOp)


def test_a_division_of_matrices_is_unrolled_too():
    matrix = "vector<2x2xi32>"
    check_lowering(function([matrix] * 2, f"arith.ceildivsi %a0, %a1 : {matrix}", [matrix]))
