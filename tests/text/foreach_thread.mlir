// RUN: conversion-opt %s | filecheck %s --check-prefix=SAME
// RUN: conversion-opt %s --syntax=22 | filecheck %s --check-prefix=NEW
// RUN: conversion-opt %s --check-passes --one-shot-bufferize=bufferize-function-boundaries | filecheck %s --check-prefix=BUFFERS

// SAME: scf.foreach_thread (%{{.*}}) in (%c2) -> tensor<8xf32> {
// SAME: tensor.parallel_insert_slice %{{.*}} into %arg0
// NEW: scf.forall (%{{.*}}) in (%c2) shared_outs(%[[OUT:.*]] = %arg0)
// NEW: tensor.extract_slice %[[OUT]]
// NEW: tensor.parallel_insert_slice %{{.*}} into %[[OUT]]
// BUFFERS-NOT: memref.alloc
// BUFFERS: scf.foreach_thread (%{{.*}}) in (%c2) {
// BUFFERS-NOT: memref.copy
func.func @halves(%t: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %c2 = arith.constant 2 : index
  %r = scf.foreach_thread (%i) in (%c2) -> (tensor<8xf32>) {
    %half = tensor.extract_slice %t[%i] [4] [2] : tensor<8xf32> to tensor<4xf32>
    %set = tensor.insert %x into %half[%i] : tensor<4xf32>
    scf.foreach_thread.perform_concurrently {
      tensor.parallel_insert_slice %set into %t[%i] [4] [2] : tensor<4xf32> into tensor<8xf32>
    }
  }
  return %r : tensor<8xf32>
}
