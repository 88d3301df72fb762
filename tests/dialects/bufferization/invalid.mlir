// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @f(%t: tensor<4x6xf32>) {
  // expected-error @+1 {{the same shape and element type}}
  bufferization.to_buffer %t : tensor<4x6xf32> to memref<6xf32>
  return
}

// -----

func.func @f(%r: tensor<6xf32>, %b: memref<6xf32>) {
  // expected-error @+1 {{says `writable` of a buffer}}
  bufferization.materialize_in_destination %r in %b : (tensor<6xf32>, memref<6xf32>) -> ()
  return
}

// -----

func.func @f(%i: index, %d: tensor<?xf32>) {
  // expected-error @+1 {{needs 0 operands for its sizes}}
  bufferization.alloc_tensor(%i) copy(%d) : tensor<?xf32>
  return
}
