"""What a memref may hold, and which attribute is its layout and which its memory space."""

import pytest

from conversion import IntegerAttr, OpaqueAttr, ParseError, StridedLayout, parse

TILED, FAST = OpaqueAttr("hw.tiled<8x4>"), OpaqueAttr("hw.fast")


def read(text):
    module = parse(f'%0 = "a.op"() : () -> {text}', allow_unregistered=True)
    return module.walk()[1].results[0].type


@pytest.mark.parametrize(
    ("text", "layout", "space"),
    [
        ("memref<2xf32, #hw.tiled<8x4>, #hw.fast>", TILED, FAST),
        ("memref<2xf32, #hw.tiled<8x4>, 3>", TILED, IntegerAttr(3)),
        ("memref<2xf32, strided<[2]>, #hw.fast>", StridedLayout((2,), 0), FAST),
        ("memref<2xf32, #hw.tiled<8x4>>", None, TILED),
    ],
)
def test_both_are_kept(text, layout, space):
    type_ = read(text)
    assert (type_.layout, type_.memory_space, str(type_)) == (layout, space, text)


def test_the_default_memory_space_makes_no_other_type():
    assert read("memref<2xf32, #hw.tiled<8x4>, 0>") is read("memref<2xf32, #hw.tiled<8x4>>")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("memref<*xf32, #hw.tiled, #hw.fast>", "at most one memory space"),
        ("memref<2xf32, #hw.tiled, #hw.fast, 1>", "at most one memory space"),
        ("memref<2xf32, strided<[2]>, #hw.fast, 1>", "at most one memory space"),
        ("memref<2xf32, #hw.fast, strided<[2]>>", "the layout does not fit"),
        ("memref<2xf32, 1, #hw.fast>", "expected '>'"),
    ],
)
def test_there_is_at_most_one_of_each(text, problem):
    with pytest.raises(ParseError, match=problem):
        read(text)


@pytest.mark.parametrize(
    "element", ["!ptr.ptr<#ptr.generic_space>", "!hw.word<4>", "memref<*xf32>", "vector<2xi8>"]
)
def test_valid_elements(element):
    assert str(read(f"memref<2x{element}>").element) == element


@pytest.mark.parametrize(
    "element",
    ["!quant.uniform<i8:f32, 0.5>", "!async.token", '!llvm<"ptr">', "tensor<f32>", "none"],
)
@pytest.mark.parametrize("size", "2*")
def test_invalid_elements(element, size):
    with pytest.raises(ParseError, match="1:32: error: invalid memref element type"):
        read(f"memref<{size}x{element}>")
