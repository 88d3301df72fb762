// RUN: conversion-opt %s --convert-linalg-to-loops | filecheck %s

// The loops are in the op's order, and take a static size where an operand has one.
// CHECK-LABEL: @matmul
// CHECK: %[[M:.*]] = memref.dim %arg0, %c0
// CHECK-NEXT: scf.for %[[I:.*]] = %c0 to %[[M]] step %c1
// CHECK-NEXT: scf.for %[[J:.*]] = %c0 to %c5 step %c1
// CHECK-NEXT: scf.for %[[K:.*]] = %c0 to %c4 step %c1
// CHECK-NEXT: memref.load %arg0[%[[I]], %[[K]]]
// CHECK-NEXT: memref.load %arg1[%[[K]], %[[J]]]
// CHECK-NEXT: memref.load %arg2[%[[I]], %[[J]]]
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: %[[SUM:.*]] = arith.addf
// CHECK-NEXT: memref.store %[[SUM]], %arg2[%[[I]], %[[J]]]
func.func @matmul(%a: memref<?x?xf32>, %b: memref<4x?xf32>, %c: memref<?x5xf32>) {
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<4x?xf32>) outs(%c : memref<?x5xf32>)
  return
}

// No loop for a size of 1, and no load of what is only written.
// CHECK-LABEL: @fill
// CHECK: scf.for %[[I:.*]] = %c0 to %c8
// CHECK-NEXT: memref.store %arg0, %arg1[%c0, %[[I]]]
func.func @fill(%x: f32, %m: memref<1x8xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<1x8xf32>)
  return
}

// CHECK-LABEL: @tensors_stay
// CHECK-NEXT: linalg.fill
func.func @tensors_stay(%x: f32, %t: tensor<8xf32>) -> tensor<8xf32> {
  %r = linalg.fill ins(%x : f32) outs(%t : tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
