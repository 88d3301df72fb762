// Release 19, before pack moved to linalg. It is written back as it is, or upgraded.
// RUN: conversion-opt %s --mlir-print-local-scope | diff - <(grep -v '^ *//' %s)
// RUN: conversion-opt %s --syntax=22 | conversion-opt --mlir-print-local-scope | filecheck %s
module {
  func.func @f(%arg0: tensor<4x4xf32>, %arg1: tensor<2x4x2xf32>, %arg2: memref<4xf32>, %arg3: i8) {
    // CHECK: linalg.pack
    %pack = tensor.pack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %arg1 : tensor<4x4xf32> -> tensor<2x4x2xf32>
    // CHECK: linalg.matmul indexing_maps = [{{.*}} -> (d0, d2)>, {{.*}} -> (d1, d2)>,
    %0 = linalg.matmul_transpose_b ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    // CHECK: (%in: f32, %init: f32)
    %mapped = linalg.map ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) (%in: f32) {
      linalg.yield %in : f32
    }
    // CHECK: %[[VALUE:.*]] = arith.sitofp %arg3 : i8 to f32
    // CHECK: linalg.fill ins(%[[VALUE]] : f32)
    linalg.fill ins(%arg3 : i8) outs(%arg2 : memref<4xf32>)
    // CHECK: = memref.assume_alignment
    memref.assume_alignment %arg2, 16 : memref<4xf32>
    // CHECK: restrict : memref<4xf32> to tensor<4xf32>
    %1 = bufferization.to_tensor %arg2 restrict : memref<4xf32>
    return
  }
}
