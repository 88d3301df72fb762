"""Affine maps, constants, functions, symbols, walks and comparisons."""

import subprocess
import sys

import numpy as np
import pytest

import conversion as c
from dialects import arith, func, linalg
from tests.toy import find, flat, function, read


def attribute(text):
    return find(read(f'"t.a"() {{k = {text}}} : () -> ()'), "a").attributes["k"]


@pytest.mark.parametrize(
    ("built", "text"),
    [
        (c.AffineMap.of(lambda i, j: (j, 0)), "map<(i, j) -> (j, 0)>"),
        (c.AffineMap.of(lambda i, n: 2 * i - n - 1, 1), "map<(i)[n] -> (i * 2 - n - 1)>"),
        (
            c.AffineMap.of(lambda i: (i // 4, i % 4, (i + 1).ceildiv(4), 7 - i)),
            "map<(i) -> (i floordiv 4, i mod 4, (i + 1) ceildiv 4, -i + 7)>",
        ),
        (c.AffineMap.of(lambda *d: sum(d), dims=3), "map<(a, b, c) -> (a + b + c)>"),
        (
            c.IntegerSet.of(lambda i, n: [i >= 0, i <= n, i > 2, (i % 2).equals(0)], 1),
            "set<(i)[n] : (i >= 0, n - i >= 0, i - 3 >= 0, i mod 2 == 0)>",
        ),
    ],
)
def test_a_built_map_or_set_is_the_one_that_is_read(built, text):
    assert built is attribute(f"affine_{text}")


def test_maps_compose_invert_and_evaluate():
    outer = c.AffineMap.of(lambda i, j, n: i * 10 + j - n, 1)
    inner = c.AffineMap.of(lambda k, m: (k // 3, k % 3 + m), 1)
    assert outer.compose(inner).evaluate(7, 1, 100) == (120,)
    rotate = c.AffineMap.of(lambda i, j, k: (j, k, i))
    assert rotate.inverse_permutation().compose(rotate).is_identity


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "uint16", ">i4", "float16", "float32", "complex64"]
)
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3), (30, 7)])
def test_an_array_survives_the_text(dtype, shape):
    array = (np.random.default_rng(0).integers(0, 900, shape) // 7 * 0.75).astype(dtype).T
    dense = attribute_of(c.DenseElementsAttr.from_array(array))
    back = dense.to_array()
    assert back.dtype.name == array.dtype.name and back.shape == array.shape
    assert (back == array).all() and dense.values() == array.ravel().tolist()


def attribute_of(built):
    return attribute(
        c.to_text(c.UnregisteredOp.named("t.a").create(attributes={"k": built}))[13:-13]
    )


def test_a_constant_is_made_of_an_array_or_a_number():
    unsigned = arith.ConstantOp.from_array(np.arange(256, dtype="uint8"))
    assert unsigned.result.type is c.TensorType((256,), c.I8) and unsigned.value.values()[255] == -1
    rounded = arith.ConstantOp.from_array([0.1, 1.0], c.VectorType((2,), c.BF16))
    assert rounded.value.to_array().tolist() == [0.10009765625, 1.0]
    assert "dense<17> : tensor<4xi32>" in str(arith.ConstantOp.of(17, c.TensorType((4,), c.I32)))


def test_only_arrays_load_numpy():
    code = "import sys, conversion as c, dialects.arith as a\n"
    code += "a.ConstantOp.of(1, c.TensorType((2,), c.F32)); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_function_of_a_named_op():
    buffer = c.MemRefType([2, 2], c.F32)
    square = func.FuncOp.of("square", [buffer, buffer], [])
    x, out = square.body.entry.arguments
    builder = c.Builder(square.body.entry, c.Origin.of(c.NameLocation("layer")))
    builder.insert(linalg.MatmulOp([x, x], [out]))
    builder.insert(func.ReturnOp([]))
    c.verify(square)
    assert linalg.NAMED_OPS["matmul"] is linalg.MatmulOp and "contract" not in linalg.NAMED_OPS
    assert find(square, "matmul").location is c.NameLocation("layer")


def test_symbols_are_inserted_found_and_renamed():
    module = read("""
        module @inner { func.func private @g() }
        func.func private @g()
        func.func @f() {
          "t.a"() {k = [@inner::@g, @g]} : () -> ()
          call @g() : () -> ()
          return
        }""")
    table, rewriter = c.SymbolTable(module), c.Rewriter()
    assert [op.name for op in c.symbol_users(table["g"])] == ["t.a", "func.call"]
    assert c.insert_symbol(func.FuncOp.of("g", [], [], has_body=False), table, rewriter) == "g_0"
    c.rename_symbol(c.SymbolTable(table["inner"])["g"], "h", rewriter)
    c.rename_symbol(table["g"], "k", rewriter)
    c.verify(module)
    assert "k = [@inner::@h, @k]" in flat(module) and "call @k()" in flat(module)
    with pytest.raises(ValueError, match="a symbol named 'f' already"):
        c.rename_symbol(table["g_0"], "f", rewriter)


def test_a_post_order_walk_has_parents_last():
    module = function('"t.a"() ({ "t.b"() : () -> () "t.c"() : () -> () }) : () -> ()\nreturn')
    order = [op.name.partition(".")[2] for op in module.walk_post_order()]
    assert order == ["b", "c", "a", "return", "func", "module"]


BODY = """%0 = "t.a"(%x, %y) {k = dense<[1, 2]> : tensor<2xi8>, d = distinct[0]<>} : (i1, i1) -> i1
    cf.cond_br %0, ^a, ^b
    ^a: cf.br ^b
    ^b: return"""


@pytest.mark.parametrize(
    ("old", "new", "is_equal"),
    [
        ("%0", "%other", True),
        ("return", 'return loc("elsewhere")', True),
        ("[1, 2]", '"0x0102"', True),
        ("[1, 2]", "[1, 3]", False),
        ("%x, %y", "%y, %x", False),
        ("^a, ^b", "^b, ^a", False),
        ("t.a", "t.b", False),
        ("cf.br ^b", "return", False),
    ],
)
def test_structural_equality(old, new, is_equal):
    a, b = (function(text, "%x: i1, %y: i1") for text in (BODY, BODY.replace(old, new)))
    assert c.structurally_equal(a, b) == is_equal == c.structurally_equal(b.body, a.body)


def test_equal_ops_use_the_very_same_values_from_outside():
    a, b = (find(function(BODY, "%x: i1, %y: i1"), "a") for _ in range(2))
    assert c.structurally_equal(a, a.clone()) and not c.structurally_equal(a, b)
