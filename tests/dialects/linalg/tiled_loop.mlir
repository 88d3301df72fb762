// RUN: conversion-opt %s --linalg-comprehensive-module-bufferize | filecheck %s
// RUN: conversion-opt %s --check-passes --linalg-bufferize --canonicalize | filecheck %s --check-prefix=APART

// CHECK-LABEL: @fill_tiles
// CHECK: linalg.tiled_loop {{.*}} outs (%[[OUT:.*]] = %arg0: memref<8xf32
// CHECK-NEXT: %[[TILE:.*]] = memref.subview %[[OUT]]
// CHECK-NEXT: linalg.fill(%arg1, %[[TILE]])
// CHECK-NEXT: linalg.yield

// The body stays on tensors, and what it yields must still reach the output.
// APART-LABEL: @fill_tiles
// APART: linalg.tiled_loop {{.*}} outs (%[[OUT:.*]] = {{.*}}memref<8xf32
// APART: tensor.insert_slice
// APART: memref.copy %{{.*}}, %[[OUT]]
func @fill_tiles(%t: tensor<8xf32> {linalg.inplaceable = true}, %x: f32) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %r = linalg.tiled_loop (%i) = (%c0) to (%c8) step (%c4) outs (%out = %t: tensor<8xf32>) {
    %tile = tensor.extract_slice %out[%i] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %filled = linalg.fill(%x, %tile) : f32, tensor<4xf32> -> tensor<4xf32>
    %new = tensor.insert_slice %filled into %out[%i] [4] [1] : tensor<4xf32> into tensor<8xf32>
    linalg.yield %new : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}
