"""Rearranging the text of constants, against NumPy's rearranging of their bytes."""

import math
import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from conversion import (
    F32,
    I8,
    DenseElementsAttr,
    DenseResourceAttr,
    ElementsRelayout,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    TensorType,
    parse,
)
from conversion.ir.elements import Resource
from conversion.ir.floats import FLOAT_FORMATS, from_bits

shapes = st.lists(st.sampled_from([1, 2, 3, 4, 6]), max_size=4).map(tuple)


def attribute(text):
    return parse(f"module attributes {{t.a = {text}}} {{}}").attributes["t.a"]


def hex_attribute(array, element):
    """The last dimension of `array` has the bytes of an element."""
    return DenseElementsAttr(TensorType(array.shape[:-1], element), f'"0x{array.tobytes().hex()}"')


def random_bytes(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


@st.composite
def reshapes(draw, count):
    shape = []
    while count > 1:
        shape.append(draw(st.sampled_from([n for n in range(2, count + 1) if count % n == 0])))
        count //= shape[-1]
    return tuple(shape)


@settings(max_examples=150)
@given(shapes, st.sampled_from([1, 2, 3, 4, 8, 10, 16]), st.data())
def test_any_steps_move_the_bytes_as_numpy_does(shape, size, data):
    array, element = random_bytes(*shape, size), IntegerType(8 * size)
    plan = ElementsRelayout.of(hex_attribute(array, element))
    for _ in range(data.draw(st.integers(1, 4))):
        shape = data.draw(st.just(shape) | reshapes(math.prod(shape)))
        array = array.reshape(*shape, size)
        if data.draw(st.integers(0, 3)):
            order = data.draw(st.permutations(range(len(shape))))
            plan, array = plan.transposed(shape, order), array.transpose(*order, len(shape))
        else:
            new = [max(1, n + data.draw(st.integers(-1, 1))) for n in shape]
            plan = plan.resized(shape, new, (IntegerAttr(-1, element),))
            array = np.pad(array, [(0, 1)] * len(shape) + [(0, 0)], constant_values=255)
            array = array[tuple(map(slice, new))]
        shape = array.shape[:-1]
    found = bytes.fromhex(plan.attribute(shape).literal[3:-1])
    assert found * (math.prod(shape) if plan.is_splat else 1) == array.tobytes()


@pytest.mark.parametrize("shape", [(1100, 3), (3, 1100), (513, 514), (600, 2, 70)])
def test_dimensions_longer_than_a_block(shape):
    array, order = random_bytes(*shape, 4), [1, 0, *range(2, len(shape))]
    wanted = hex_attribute(array.transpose(*order, len(shape)), F32)
    plan = ElementsRelayout.of(hex_attribute(array, F32)).transposed(shape, order)
    assert plan.attribute(wanted.type.shape) is wanted


def test_equal_orders_are_one_plan():
    start = ElementsRelayout.of(hex_attribute(random_bytes(4, 6, 1), I8))
    transposed = start.transposed((4, 6), (1, 0))
    assert start.transposed((2, 2, 1, 6), (3, 2, 0, 1)) is transposed
    assert transposed.transposed((6, 4), (1, 0)) is start
    assert transposed.transposed((4, 6), (1, 0)) not in (start, transposed)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("dense<[[1, -2, 3], [40, 5, 6]]> : tensor<2x3xi8>", "[[1, 40], [-2, 5], [3, 6]]"),
        (
            "dense<[[0x7FC00001, -0.0, 0x7F800123], [1.0, 0xFFC00000, 0x7F800000]]>"
            " : tensor<2x3xf32>",
            "[[0x7FC00001, 1.000000e+00], [-0.000000e+00, 0xFFC00000], [0x7F800123, 0x7F800000]]",
        ),
        (
            "dense<[[(1,2), (3,4), (5,6)], [(7,8), (9,0), (-1,-2)]]> : tensor<2x3xcomplex<i8>>",
            "[[(1,2), (7,8)], [(3,4), (9,0)], [(5,6), (-1,-2)]]",
        ),
        ('dense<"0x010F03040806"> : tensor<2x3xi4>', '"0x01040F080306"'),
        ('dense<"0x0B"> : tensor<2x3xi1>', '"0x07"'),  # 110 100 becomes 11 10 00
    ],
)
def test_each_spelling_is_kept(old, new):
    plan = ElementsRelayout.of(attribute(old)).transposed((2, 3), (1, 0))
    assert plan.attribute((3, 2)).literal == new


def test_a_long_list_with_any_layout_of_its_text():
    array = np.arange(2400).reshape(20, 30, 4) ** 3
    text = re.sub(r"(\d)\]", "\\1\t ]\r\n", str(array.tolist()))
    plan = ElementsRelayout.of(attribute(f"dense<{text}> : tensor<20x30x4xi64>"))
    found = plan.transposed(array.shape, (2, 0, 1)).attribute((4, 20, 30))
    assert found.literal == str(array.transpose(2, 0, 1).tolist())


def test_a_blob_keeps_its_alignment_and_a_byte_for_each_bit():
    blob = Resource("old", '"0x80000000010100010000"')
    plan = ElementsRelayout.of(DenseResourceAttr(TensorType((2, 3), IntegerType(1)), blob))
    found = plan.transposed((2, 3), (1, 0)).attribute((3, 2), "new").resource
    assert (found.name, found.data) == ("new", '"0x80000000010101000000"')
    assert blob.data == '"0x80000000010100010000"'


@pytest.mark.parametrize("name", sorted(FLOAT_FORMATS.keys() - {"f80", "f128", "f8E8M0FNU"}))
def test_padding_has_the_bits_of_its_number(name):
    type_ = FLOAT_FORMATS[name].type
    size = -(-type_.width // 8)
    start = ElementsRelayout.of(hex_attribute(np.zeros((2, size), np.uint8), type_))
    for drawn in [bytes(size), *map(bytes, random_bytes(64, size))]:
        bits = int.from_bytes(drawn, "little") % (1 << type_.width)
        value = from_bits(bits, type_)
        number = FloatAttr(repr(value) if math.isfinite(value) else f"0x{bits:X}", type_)
        literal = start.resized((2,), (3,), (number,)).attribute((3,)).literal
        assert int.from_bytes(bytes.fromhex(literal[3:-1])[-size:], "little") == bits


@pytest.mark.parametrize(
    ("splat", "padding", "stays"),
    [
        ("0.0", "0.0", True),
        ("0.0", "-0.0", False),
        ('"0x0000803f"', "1.0", True),
        ("0x7FC00001", "0x7FC00000", False),
    ],
)
def test_a_splat_stays_one_only_beside_the_same_bits(splat, padding, stays):
    plan = ElementsRelayout.of(attribute(f"dense<{splat}> : tensor<3xf32>"))
    assert plan.resized((3,), (4,), (attribute(f"{padding} : f32"),)).is_splat == stays


@pytest.mark.parametrize("blob", ['"0x04000000010203"', '"0x04000000010203éé"'])
def test_a_faulty_blob_is_not_rearranged(blob):
    plan = ElementsRelayout.of(DenseResourceAttr(TensorType((2, 2), I8), Resource("w", blob)))
    assert plan.transposed((2, 2), (1, 0)).attribute((2, 2)) is None


def test_it_needs_the_result_and_one_scratch_copy():
    old = hex_attribute(random_bytes(500, 500, 4), F32)
    plan = ElementsRelayout.of(old).transposed((500, 500), (1, 0))
    tracemalloc.start()
    plan.attribute((500, 500))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2.3 * len(old.literal)
