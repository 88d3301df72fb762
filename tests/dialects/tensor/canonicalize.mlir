// RUN: conversion-opt %s --canonicalize | filecheck %s

// CHECK-LABEL: @sizes
// CHECK-NOT: tensor.
// CHECK: return %c4, %arg0
func.func @sizes(%n: index, %x: f32) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %e = tensor.empty(%c4, %n) : tensor<?x?xf32>
  %t = tensor.insert %x into %e[%c0, %c0] : tensor<?x?xf32>
  %0 = tensor.dim %t, %c0 : tensor<?x?xf32>
  %1 = tensor.dim %t, %c1 : tensor<?x?xf32>
  return %0, %1 : index, index
}

// CHECK-LABEL: @element
// CHECK-NEXT: return %arg1
func.func @element(%a: f32, %b: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = tensor.from_elements %a, %a, %b, %a : tensor<2x2xf32>
  %any = tensor.cast %t : tensor<2x2xf32> to tensor<?x?xf32>
  %0 = tensor.extract %any[%c1, %c0] : tensor<?x?xf32>
  return %0 : f32
}

// CHECK-LABEL: @there_and_back
// CHECK-NEXT: return %arg0
func.func @there_and_back(%t: tensor<2x4xf32>, %i: index) -> tensor<2x4xf32> {
  %0 = tensor.cast %t : tensor<2x4xf32> to tensor<*xf32>
  %1 = tensor.cast %0 : tensor<*xf32> to tensor<2x4xf32>
  %2 = tensor.collapse_shape %1 [[0, 1]] : tensor<2x4xf32> into tensor<8xf32>
  %3 = tensor.expand_shape %2 [[0, 1]] output_shape [2, 4] : tensor<8xf32> into tensor<2x4xf32>
  %4 = tensor.extract_slice %3[0, 0] [2, 4] [1, 1] : tensor<2x4xf32> to tensor<2x4xf32>
  %row = tensor.extract_slice %4[%i, 0] [1, 4] [1, 1] : tensor<2x4xf32> to tensor<4xf32>
  %5 = tensor.insert_slice %row into %4[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<2x4xf32>
  return %5 : tensor<2x4xf32>
}

// CHECK-LABEL: @another_window_stays
// CHECK: tensor.insert_slice
func.func @another_window_stays(%t: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.extract_slice %t[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %1 = tensor.insert_slice %0 into %t[4] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}
