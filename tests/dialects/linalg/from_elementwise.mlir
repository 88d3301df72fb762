// RUN: conversion-opt %s --convert-elementwise-to-linalg --check-passes | filecheck %s

// CHECK-LABEL: @reuses_an_operand
// CHECK-NEXT: linalg.generic {{.*}} ins(%arg0, %arg1 : tensor<?xf32>, tensor<?xf32>) outs(%arg0 :
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.subf %in, %in_0 fastmath<nnan> : f32
func.func @reuses_an_operand(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = arith.subf %a, %b fastmath<nnan> : tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @two_results
// CHECK: %[[SIZE:.*]] = tensor.dim %arg0, %c1
// CHECK-NEXT: %[[FLAGS:.*]] = tensor.empty(%[[SIZE]]) : tensor<2x?xi1>
// CHECK-NEXT: outs(%arg0, %[[FLAGS]] :
func.func @two_results(%a: tensor<2x?xi8>) -> (tensor<2x?xi8>, tensor<2x?xi1>) {
  %sum, %carry = arith.addui_extended %a, %a : tensor<2x?xi8>, tensor<2x?xi1>
  return %sum, %carry : tensor<2x?xi8>, tensor<2x?xi1>
}

// CHECK-LABEL: @scalar_condition
// CHECK-NEXT: ins(%arg0, %arg1, %arg2 : i1, tensor<3xi32>, tensor<3xi32>)
func.func @scalar_condition(%c: i1, %a: tensor<3xi32>, %b: tensor<3xi32>) -> tensor<3xi32> {
  %r = arith.select %c, %a, %b : tensor<3xi32>
  return %r : tensor<3xi32>
}

// CHECK-LABEL: @others_stay
// CHECK-NEXT: math.exp %arg0 : tensor<*xf32>
// CHECK-NEXT: tensor.bitcast
func.func @others_stay(%a: tensor<*xf32>, %b: tensor<2xf32>) -> (tensor<*xf32>, tensor<2xi32>) {
  %r = math.exp %a : tensor<*xf32>
  %bits = tensor.bitcast %b : tensor<2xf32> to tensor<2xi32>
  return %r, %bits : tensor<*xf32>, tensor<2xi32>
}

// The two may have different sizes, so no loop can run over both.
// CHECK-LABEL: @selects_a_shape
// CHECK-NEXT: arith.select
func.func @selects_a_shape(%c: i1, %a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %r = arith.select %c, %a, %b : tensor<?xi32>
  return %r : tensor<?xi32>
}
