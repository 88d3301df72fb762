// Release 13, with memref and tensor but without arith. It is written back as it is, or upgraded.
// RUN: conversion-opt %s --mlir-print-local-scope | diff - <(grep -v '^ *//' %s)
// RUN: conversion-opt %s --syntax=22 | conversion-opt --mlir-print-local-scope | filecheck %s
module {
  func @f(%arg0: tensor<?xf32>, %arg1: f32, %arg2: memref<1x4x4x1xf32>) {
    // CHECK: arith.addf
    %0 = addf %arg1, %arg1 : f32
    // CHECK: bufferization.to_buffer
    %1 = memref.buffer_cast %arg0 : memref<?xf32>
    // CHECK: tensor.empty() : tensor<2x3xf32>
    %2 = linalg.init_tensor [2, 3] : tensor<2x3xf32>
    // CHECK: linalg.fill ins(
    %3 = linalg.fill(%arg1, %2) : f32, tensor<2x3xf32> -> tensor<2x3xf32>
    // CHECK: %[[ROWS:.*]] = arith.divsi %dim, %c4
    // CHECK: output_shape [%[[ROWS]], 4]
    %4 = linalg.tensor_expand_shape %arg0 [[0, 1]] : tensor<?xf32> into tensor<?x4xf32>
    // CHECK: tensor.pad
    // CHECK: tensor.yield
    %padded = linalg.pad_tensor %arg0 low[1] high[0] {
    ^bb0(%arg3: index):
      linalg.yield %arg1 : f32
    } : tensor<?xf32> to tensor<?xf32>
    %alloc = memref.alloc() : memref<1x1x1x1xf32>
    // CHECK: linalg.conv_2d_nhwc_hwcf ins(%arg2, %alloc :
    linalg.conv(%alloc, %arg2, %arg2) : memref<1x1x1x1xf32>, memref<1x4x4x1xf32>, memref<1x4x4x1xf32>
    return
  }
}
