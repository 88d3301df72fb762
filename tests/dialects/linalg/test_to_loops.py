import numpy as np
import pytest

import conversion as c
from dialects import linalg
from dialects.linalg import named_table
from dialects.linalg.structured import maps_from_letters
from tests.dialects.lowered import check_lowering, function, shaped


def named_op(name, inputs, output, details=""):
    names = ", ".join(f"%a{i}" for i in range(len(inputs)))
    operands = f"ins({names} : {', '.join(inputs)}) outs(%a{len(inputs)} : {output})"
    return function([*inputs, output], f"linalg.{name} {details} {operands}")


@pytest.mark.parametrize("name", [name for name, op in linalg.NAMED_OPS.items() if op.indexing])
def test_products_convolutions_and_poolings(name):
    kind, details, factors = linalg.NAMED_OPS[name], "", ()
    if issubclass(kind, linalg.ConvolutionOp):
        rank = sum(map(str.isupper, kind.indexing))
        factors = (2,) * rank, (3,) * rank
        type_ = f"tensor<{rank}xi64>"
        details = f"{{strides = dense<2> : {type_}, dilations = dense<3> : {type_}}}"
    maps = maps_from_letters(kind.indexing, *factors)
    last = [int(loop % 3 != 1) for loop in range(maps[0].dims)]  # some loops run once, some twice
    *inputs, output = (
        shaped("memref", [c.evaluate_affine(result, last) + 1 for result in each.results], "i32")
        for each in maps
    )
    inputs[2:] = ["i32"] * len(inputs[2:])
    check_lowering(named_op(name, inputs, output, details), inputs=1)


@pytest.mark.parametrize(("name", "arity"), named_table.ARITIES.items())
def test_elementwise_ops(name, arity):
    buffer = shaped("memref", "?", "i32" if name == "div_unsigned" else "f32")
    inputs = ["memref<?xi1>", buffer, buffer] if name == "select" else [buffer] * arity
    check_lowering(named_op(name, inputs, buffer), inputs=3)


M, ROW = "memref<2x3xf32>", "memref<3xf32>"


@pytest.mark.parametrize(
    ("arguments", "op"),
    [
        (["f32", "memref<f32>"], "linalg.fill ins(%a0 : f32) outs(%a1 : memref<f32>)"),
        (["f32", "memref<0x2xf32>"], "linalg.fill ins(%a0 : f32) outs(%a1 : memref<0x2xf32>)"),
        (["memref<3xi8>", ROW], f"linalg.copy ins(%a0 : memref<3xi8>) outs(%a1 : {ROW})"),
        ([M, M], f"linalg.map {{ math.absf }} ins(%a0 : {M}) outs(%a1 : {M})"),
        (
            [M, ROW],
            f"linalg.reduce {{ arith.subf }} ins(%a0 : {M}) outs(%a1 : {ROW}) dimensions = [0]",
        ),
        ([ROW, M], f"linalg.broadcast ins(%a0 : {ROW}) outs(%a1 : {M}) dimensions = [0]"),
        (
            [M, "memref<3x2xf32>"],
            f"linalg.transpose ins(%a0 : {M}) outs(%a1 : memref<3x2xf32>) permutation = [1, 0]",
        ),
        (
            ["f64", "f64", "i32", M],
            f"linalg.fill_rng_2d ins(%a0, %a1, %a2 : f64, f64, i32) outs(%a3 : {M})",
        ),
    ],
)
def test_other_structured_ops(arguments, op):
    check_lowering(function(arguments, op), inputs=2)


def test_the_body_of_a_named_op_leaves_no_user_outside_the_module():
    op = f"linalg.fill_rng_2d ins(%a0, %a1, %a2 : f64, f64, i32) outs(%a3 : {M})"
    module = c.parse(function(["f64", "f64", "i32", M], op))
    c.run_passes(module, "convert-linalg-to-loops")
    users = {user for inner in module.walk() for value in inner.operands for user in value.users}
    assert users <= set(module.walk())


def test_an_index_belongs_to_the_nearest_op():
    module = check_lowering("""
    #each = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
    func.func @f(%outer: memref<3xindex>, %inner: memref<2xindex>) {
      linalg.generic #each outs(%outer : memref<3xindex>) {
      ^bb0(%unused: index):
        %i = linalg.index 0 : index
        linalg.generic #each outs(%inner : memref<2xindex>) {
        ^bb0(%old: index):
          %j = linalg.index 0 : index
          %new = affine.apply affine_map<(old, i, j) -> (old + i * 10 + j)>(%old, %i, %j)
          linalg.yield %new : index
        }
        linalg.yield %i : index
      }
      return
    }""")
    outer, inner = np.zeros(3, np.int64), np.zeros(2, np.int64)
    c.call(module, "f", outer, inner)
    assert (outer.tolist(), inner.tolist()) == ([0, 1, 2], [30, 33])


@pytest.mark.parametrize("dimension", range(3))
@pytest.mark.parametrize("output", ["%a0", "%a1"])
def test_softmax(dimension, output):
    buffer = "memref<2x?x1xf32>"
    op = f"linalg.softmax dimension({dimension}) ins(%a0 : {buffer}) outs({output} : {buffer})"
    check_lowering(function([buffer] * 2, op), inputs=2, tolerance=1e-6)


def test_softmax_does_not_overflow():
    module = check_lowering(
        function([ROW], f"linalg.softmax dimension(0) ins(%a0 : {ROW}) outs(%a0 : {ROW})"),
        tolerance=1e-6,
    )
    c.call(module, "f", values := np.array([1000, 1000, -1000], np.float32))
    assert values.tolist() == [0.5, 0.5, 0]


def test_tiled_loop():
    check_lowering("""
    func.func @f(%from: memref<4xf32>, %to: memref<4xf32>) {
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c4 = arith.constant 4 : index
      linalg.tiled_loop (%i) = (%c1) to (%c4) step (%c2)
          ins (%a = %from: memref<4xf32>) outs (%b = %to: memref<4xf32>) {
        %x = memref.load %a[%i] : memref<4xf32>
        memref.store %x, %b[%i] : memref<4xf32>
        linalg.yield
      }
      return
    }""")
