// What older releases' verifiers reject is said in another way.
// RUN: conversion-opt %s --syntax=19 --mlir-print-local-scope | filecheck %s --check-prefixes=CHECK,R19
// RUN: conversion-opt %s --syntax=14 --mlir-print-local-scope | filecheck %s --check-prefixes=CHECK,R14

// CHECK-LABEL: @broadcast_is_in_bounds
// CHECK: in_bounds = [true, true]
func.func @broadcast_is_in_bounds(%m: memref<?xf32>, %i: index, %x: f32) {
  %0 = vector.transfer_read %m[%i], %x {in_bounds = [false, true], permutation_map = affine_map<(a) -> (0, a)>} : memref<?xf32>, vector<2x3xf32>
  return
}

// CHECK-LABEL: @poison_position
// CHECK: vector.shuffle %arg0, %arg0 [3, 0]
func.func @poison_position(%v: vector<2xf32>) {
  %0 = vector.shuffle %v, %v [3, -1] : vector<2xf32>, vector<2xf32>
  return
}

// CHECK-LABEL: @atomic_xor
// CHECK: generic_atomic_rmw
// CHECK: arith.xori %arg2, %arg1
func.func @atomic_xor(%m: memref<i32>, %x: i32) {
  %0 = memref.atomic_rmw xori %x, %m[] : (i32, memref<i32>) -> i32
  return
}

// CHECK-LABEL: @mixed_elements
// CHECK: linalg.generic
// CHECK: arith.extsi
// CHECK: arith.extsi
func.func @mixed_elements(%a: memref<2x2x2xi8>, %c: memref<2x2xi32>) {
  linalg.batch_reduce_matmul ins(%a, %a : memref<2x2x2xi8>, memref<2x2x2xi8>) outs(%c : memref<2x2xi32>)
  return
}

// CHECK-LABEL: @two_dynamic_sizes
// R19: memref.expand_shape
// R14: memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1, %arg2], strides: [%arg2, 1]
func.func @two_dynamic_sizes(%m: memref<?xf32>, %rows: index, %columns: index) {
  %0 = memref.expand_shape %m [[0, 1]] output_shape [%rows, %columns] : memref<?xf32> into memref<?x?xf32>
  return
}

// CHECK-LABEL: @last_unit_dimension_dropped
// R19-NOT: tensor.expand_shape
// R14: tensor.expand_shape %arg0
// R19: tensor<1x2xf32> into tensor<2x3x2xf32>
// R14: tensor<1x2x1xf32> into tensor<2x3x2xf32>
func.func @last_unit_dimension_dropped(%part: tensor<1x2xf32>, %whole: tensor<2x3x2xf32>) {
  %0 = tensor.insert_slice %part into %whole[0, 0, 0] [1, 2, 1] [1, 1, 1] : tensor<1x2xf32> into tensor<2x3x2xf32>
  return
}

// CHECK-LABEL: @layout_of_an_argument
// CHECK-SAME: bufferization.buffer_layout = affine_map<(d0) -> (d0 + 5)>
func.func private @layout_of_an_argument(tensor<4xf32> {bufferization.buffer_layout = strided<[1], offset: 5>})
