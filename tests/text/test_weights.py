"""Blobs and hexadecimal literals hold exactly the elements of their types."""

import pytest

from conversion import ParseError, parse, to_text


def with_blob(type_, blob):
    return (
        f'"a.op"() {{w = dense_resource<w> : {type_}}} : () -> ()\n'
        f'{{-# dialect_resources: {{builtin: {{w: "{blob}"}}}} #-}}'
    )


def read(text):
    return parse(text, allow_unregistered=True)


@pytest.mark.parametrize(
    ("type_", "size"),
    [
        ("tensor<3xi16>", 6),
        ("tensor<9xi1>", 9),
        ("tensor<3xi4>", 3),
        ("vector<2xindex>", 16),
        ("tensor<2xcomplex<bf16>>", 8),
        ("tensor<f32>", 4),
    ],
)
def test_a_blob_has_one_size(type_, size):
    assert "01" * size + '"' in to_text(read(with_blob(type_, "0x04000000" + "01" * size)))
    for wrong in 0, 2, size - 1, size + 1:
        with pytest.raises(ParseError, match=f"1:30: error: .* holds {wrong} .* takes {size}\n"):
            read(with_blob(type_, "0x04000000" + "01" * wrong))


def test_each_type_that_a_blob_is_used_as_is_checked():
    other = '"a.op"() {w = dense_resource<w> : tensor<2xi16>} : () -> ()\n'
    with pytest.raises(ParseError, match="holds 2 bytes, but tensor<2xi16> takes 4"):
        read(with_blob("tensor<2xi8>", "0x010000000102") + other)


@pytest.mark.parametrize("blob", ["", "0x0100", "0x01000000010", "weights.bin!"])
def test_a_blob_is_whole_bytes_after_its_alignment(blob):
    with pytest.raises(ParseError, match="2:38: error: the resource 'w' is no blob"):
        read(with_blob("tensor<1xi8>", blob))


def bits(literal, type_):
    return read(f'"a.op"() {{w = dense<{literal}> : {type_}}} : () -> ()').walk()[1].attributes["w"]


def test_single_bits_are_packed():
    assert bits('"0x05"', "tensor<3xi1>").values() == [1, 0, 1]
    assert bits('"0x0101"', "tensor<9xi1>").values() == [1, 0, 0, 0, 0, 0, 0, 0, 1]
    assert bits('"0xFF"', "tensor<9xi1>").values() == [1] * 9
    assert bits('"0x05"', "tensor<3xui1>").values() == [1, 0, 1]
    assert bits('"0x05"', "tensor<3xsi1>").values() == [-1, 0, -1]


def test_a_blob_of_single_bits_becomes_a_valid_literal():
    module = read(with_blob("tensor<3xi1>", "0x01000000010001"))
    assert "dense<[true, false, true]>" in to_text(module, syntax=15)


@pytest.mark.parametrize(
    ("literal", "type_"),
    [("010001", "tensor<3xi1>"), ("010001", "tensor<3xui1>"), ("01", "tensor<9xi1>")],
)
def test_single_bits_take_no_byte_each(literal, type_):
    with pytest.raises(ParseError, match="1:21: error: the string does not hold the elements"):
        bits(f'"0x{literal}"', type_)


def test_true_and_false_are_values_of_any_type_of_one_bit():
    assert bits("[true, false]", "tensor<2xui1>").values() == [1, 0]
    assert bits("[true, false]", "tensor<2xsi1>").values() == [-1, 0]
    with pytest.raises(ParseError, match="'true' is no value of type i2"):
        bits("true", "tensor<2xi2>")
