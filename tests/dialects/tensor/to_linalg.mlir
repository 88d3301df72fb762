// RUN: conversion-opt %s --convert-tensor-to-linalg --check-passes | filecheck %s

// CHECK-LABEL: @outer_value
// CHECK: %[[EMPTY:.*]] = tensor.empty(%{{.*}}) : tensor<?x5xf32>
// CHECK-NEXT: %[[BORDER:.*]] = linalg.fill ins(%arg2 : f32) outs(%[[EMPTY]] :
// CHECK-NEXT: tensor.insert_slice %arg0 into %[[BORDER]][%arg1, 2] [%dim, 2] [1, 1]
func.func @outer_value(%t: tensor<?x2xf32>, %n: index, %x: f32) -> tensor<?x5xf32> {
  %r = tensor.pad %t low[%n, 2] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x2xf32> to tensor<?x5xf32>
  return %r : tensor<?x5xf32>
}

// CHECK-LABEL: @inner_constant
// CHECK: linalg.fill ins(%c7_i8 : i8)
func.func @inner_constant(%t: tensor<2xi8>) -> tensor<3xi8> {
  %r = tensor.pad %t low[0] high[1] {
  ^bb0(%i: index):
    %seven = arith.constant 7 : i8
    tensor.yield %seven : i8
  } : tensor<2xi8> to tensor<3xi8>
  return %r : tensor<3xi8>
}

// CHECK-LABEL: @computed
// CHECK-NEXT: tensor.generate
// CHECK: tensor.insert_slice
func.func @computed(%t: tensor<2xindex>) -> tensor<5xindex> {
  %r = tensor.pad %t low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<2xindex> to tensor<5xindex>
  return %r : tensor<5xindex>
}
