"""Types inside other types and inside attributes."""

import pytest

from conversion import (
    I32,
    I64,
    Attribute,
    ConversionError,
    IntegerAttr,
    IntegerType,
    MatchFailure,
    MemRefType,
    RetypeOp,
    TensorType,
    Type,
    TypeConverter,
    apply_partial_conversion,
    is_retyped,
    verify,
)
from tests.toy import find, flat, narrowing, patterns, read, target_of


class StructType(Type, name="nested.struct"):
    fields: tuple[Type, ...]
    tag: Attribute


def attribute(text):
    return find(read(f'"t.a"() {{k = {text}}} : () -> ()'), "a").attributes["k"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("memref<2xvector<4xi64>, 1>", "memref<2xvector<4xi32>, 1>"),
        ("(tuple<i64, i1>, tensor<i64>) -> tuple<>", "(i32, i1, tensor<i32>) -> ()"),
        ("[i64, {a = complex<i64>}, 5 : i64]", "[i32, {a = complex<i32>}, 5 : i64]"),
        ("dense<[1, -2]> : tensor<2xi64>", "dense<[1, -2]> : tensor<2xi32>"),
        ("7 : i64", "7 : i32"),
        ("array<i64: 1>", "array<i64: 1>"),
    ],
)
def test_any_builtin_holder(old, new):
    assert narrowing().convert_nested(attribute(old)) is attribute(new)


def test_as_a_rule_it_reaches_inside_a_type_of_any_class():
    converter, tag = TypeConverter(), IntegerAttr(1, I64)
    converter.add_conversion(Type, converter.convert_nested)
    converter.add_conversion(IntegerType, lambda t: (I32, I32) if t is I64 else None)
    converter.add_conversion(TensorType, lambda t: t)
    inner, kept = StructType((I64,), tag), TensorType((), I64)
    wanted = StructType((StructType((I32, I32), tag), kept, I32, I32), tag)
    assert converter.convert_type(StructType((inner, kept, I64), tag)) is wanted
    with pytest.raises(MatchFailure, match="i64 converts to 2 types"):
        converter.convert(MemRefType((), I64))


def retyped(text):
    module, converter, target = read(text), TypeConverter(), target_of()
    converter.add_conversion(IntegerType, lambda t: I32 if t is I64 else None)
    converter.add_conversion(MemRefType, converter.convert_nested)
    target.mark_unknown_op_dynamically_legal(lambda op: is_retyped(op, converter))
    apply_partial_conversion(module, target, patterns(RetypeOp(converter)))
    verify(module)
    return flat(module)


def test_retyping_converts_a_global_with_its_contents_but_not_its_alignment():
    text = retyped("memref.global @g : memref<2xi64> = dense<[1, 2]> {alignment = 8, t.was = i64}")
    assert "memref<2xi32> = dense<[1, 2]> {alignment = 8 : i64, t.was = i64}" in text


def test_retyping_converts_a_constant_only_if_it_keeps_its_value():
    assert "arith.constant -5 : i32" in retyped("%0 = arith.constant -5 : i64")
    with pytest.raises(ConversionError, match="3000000000 does not fit in i32"):
        retyped("%0 = arith.constant 3000000000 : i64")


def test_retyping_converts_the_signature_of_an_unknown_function():
    text = (
        '"t.func"() <{type = (i64) -> ()}> ({ ^entry(%x: i64): "t.end"() : () -> () }) : () -> ()'
    )
    assert "i64" not in retyped(text)
