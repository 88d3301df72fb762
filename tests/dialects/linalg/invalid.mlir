// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @f(%m: memref<4x6xf32>, %b: memref<6xf32>) {
  // expected-error @+1 {{operand #0 to have rank 1, not 2}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%m : memref<4x6xf32>) outs(%b : memref<6xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

// -----

func.func @f(%b: memref<6xf32>) {
  // expected-error @+1 {{needs the size 7 in dimension 0 of operand #0}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i + 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%b : memref<6xf32>) outs(%b : memref<6xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

// -----

func.func @f(%b: memref<6xf32>, %k: i32) {
  // expected-error @+1 {{yields (i32), but writes (f32)}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%b : memref<6xf32>) outs(%b : memref<6xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %k : i32
  }
  return
}

// -----

func.func @f(%r: tensor<6xf32>) {
  // expected-error @+1 {{returns (), but writes (tensor<6xf32>)}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%r : tensor<6xf32>) outs(%r : tensor<6xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  return
}

// -----

func.func @f(%r: tensor<6xf32>, %b: memref<6xf32>) {
  // expected-error @+1 {{all tensors or all buffers}}
  linalg.copy ins(%r : tensor<6xf32>) outs(%b : memref<6xf32>)
  return
}

// -----

func.func @f(%m: memref<4x6xf32>) {
  // expected-error @+1 {{needs the size 6 in dimension 0 of operand #1}}
  linalg.matmul ins(%m, %m : memref<4x6xf32>, memref<4x6xf32>) outs(%m : memref<4x6xf32>)
  return
}

// -----

func.func @f(%b: memref<6xf32>) {
  // expected-error @+1 {{needs 2 inputs and 1 output}}
  linalg.add ins(%b : memref<6xf32>) outs(%b : memref<6xf32>)
  return
}

// -----

func.func @f(%t: tensor<4x6xf32>, %u: tensor<6x4xf32>) {
  // expected-error @+1 {{a permutation of 2 dimensions}}
  linalg.transpose ins(%t : tensor<4x6xf32>) outs(%u : tensor<6x4xf32>) permutation = [1, 1]
  return
}

// -----

func.func @f(%d: tensor<?xf32>, %t: tensor<4x6xf32>) {
  // expected-error @+1 {{sizes differ in loop 1}}
  linalg.broadcast ins(%d : tensor<?xf32>) outs(%t : tensor<4x6xf32>) dimensions = [0]
  return
}

// -----

func.func @f(%r: tensor<6xf32>, %t: tensor<4x6xf32>) {
  // expected-error @+1 {{expects the tiles to be tensor<3x2xf32>}}
  linalg.pack %r inner_dims_pos = [0] inner_tiles = [2] into %t : tensor<6xf32> -> tensor<4x6xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expects a structured op around it}}
  linalg.index 0 : index
  return
}
