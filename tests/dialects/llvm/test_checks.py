"""Arrays that suit their types, but not what the function does with them."""

import numpy as np
import pytest

import conversion as c
from dialects import llvm

PROGRAM = """
!row = tensor<?xf32>
!rows = tensor<?x?xf32>
!any = memref<?x?xf32, strided<[?, ?], offset: ?>>

func.func @cast(%x: !row) -> tensor<3xf32> {
  %0 = tensor.cast %x : !row to tensor<3xf32>
  return %0 : tensor<3xf32>
}
func.func @rank(%x: tensor<*xf32>) -> !row {
  %0 = tensor.cast %x : tensor<*xf32> to !row
  return %0 : !row
}
func.func @layout(%m: !any) -> memref<?x?xf32> {
  %0 = memref.cast %m : !any to memref<?x?xf32>
  return %0 : memref<?x?xf32>
}
func.func @slice(%x: !row, %first: index, %size: index) -> !row {
  %0 = tensor.extract_slice %x[%first] [%size] [2] : !row to !row
  return %0 : !row
}
func.func @concat(%x: !rows, %y: !rows) -> !rows {
  %0 = tensor.concat dim(0) %x, %y : (!rows, !rows) -> !rows
  return %0 : !rows
}
func.func @expand(%x: !row, %n: index) -> tensor<?x2xf32> {
  %0 = tensor.expand_shape %x [[0, 1]] output_shape [%n, 2] : !row into tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}
func.func @reshape(%x: !row, %shape: tensor<2xindex>) -> !rows {
  %0 = tensor.reshape %x(%shape) : (!row, tensor<2xindex>) -> !rows
  return %0 : !rows
}
func.func @convolve(%x: !row, %filter: !row, %out: !row) -> !row {
  %0 = linalg.conv_1d ins(%x, %filter : !row, !row) outs(%out : !row) -> !row
  return %0 : !row
}
func.func @softmax(%x: !row, %out: !row) -> !row {
  %0 = linalg.softmax dimension(0) ins(%x : !row) outs(%out : !row) -> !row
  return %0 : !row
}
func.func @third(%x: !row) -> f32 {
  %c2 = arith.constant 2 : index
  %0 = tensor.extract %x[%c2] : !row
  return %0 : f32
}
func.func @splat(%x: f32, %n: index) -> !row {
  %0 = tensor.splat %x[%n] : !row
  return %0 : !row
}
"""
SHAPE, LAYOUT, OUTSIDE = c.FaultKind.SHAPE, c.FaultKind.LAYOUT, c.FaultKind.OUT_OF_BOUNDS


@pytest.fixture(scope="module")
def compiled():
    return llvm.jit(PROGRAM)


def floats(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


@pytest.mark.parametrize(
    ("name", "arguments", "kind"),
    [
        ("cast", [floats(2)], SHAPE),
        ("rank", [floats(2, 2)], SHAPE),
        ("layout", [floats(2, 3).T], LAYOUT),
        ("layout", [floats(2, 3)[:, :2]], LAYOUT),
        ("slice", [floats(5), 1, 3], OUTSIDE),
        ("slice", [floats(5), -2, 2], OUTSIDE),
        ("concat", [floats(1, 2), floats(1, 3)], OUTSIDE),
        ("expand", [floats(4), 3], SHAPE),
        ("reshape", [floats(4), [2, 3]], SHAPE),
        ("convolve", [floats(3), floats(2), floats(3)], OUTSIDE),
        ("softmax", [floats(3), floats(2)], SHAPE),
        ("third", [floats(2)], OUTSIDE),
        ("splat", [1, -1], SHAPE),
        ("splat", [1, 1 << 60], SHAPE),
    ],
)
def test_a_size_that_the_function_cannot_use_is_a_fault(compiled, name, arguments, kind):
    with pytest.raises(c.Fault) as raised:
        compiled[name](*arguments)
    assert raised.value.kind is kind


@pytest.mark.parametrize(
    ("name", "arguments", "wanted"),
    [
        ("cast", [floats(3)], [0, 1, 2]),
        ("rank", [floats(2)], [0, 1]),
        ("layout", [floats(2, 2)], [[0, 1], [2, 3]]),
        ("layout", [floats(2, 3)[:1, :2]], [[0, 1]]),  # the stride of one row is never used
        ("slice", [floats(5), 0, 3], [0, 2, 4]),
        ("slice", [floats(5), 5, 0], []),
        ("concat", [floats(1, 2), floats(1, 2)], [[0, 1], [0, 1]]),
        ("expand", [floats(4), 2], [[0, 1], [2, 3]]),
        ("reshape", [floats(4), [1, 4]], [[0, 1, 2, 3]]),
        ("convolve", [floats(4), floats(2), floats(3)], [1, 3, 5]),
        ("convolve", [floats(0), floats(0), floats(2)], [0, 1]),
        ("softmax", [floats(1), floats(1)], [1]),
        ("third", [floats(3)], 2),
        ("splat", [1, 0], []),
    ],
)
def test_a_size_at_the_limit_is_accepted(compiled, name, arguments, wanted):
    assert compiled[name](*arguments).tolist() == wanted
