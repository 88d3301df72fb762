// Release 15, the last whose layouts were all affine maps. It is written back as it is, or upgraded.
// RUN: conversion-opt %s --mlir-print-local-scope | diff - <(grep -v '^ *//' %s)
// RUN: conversion-opt %s --syntax=22 | conversion-opt --mlir-print-local-scope | filecheck %s
module {
  func.func @f(%arg0: memref<4x6xf32, affine_map<(d0, d1) -> (d0 * 12 + d1)>>, %arg1: tensor<4xf32>, %arg2: index, %arg3: f32, %arg4: vector<2x4xf32>) {
    // CHECK: into memref<4x2x3xf32, strided<[12, 3, 1]>>
    // CHECK: memref.cast %expand_shape
    %0 = memref.expand_shape %arg0 [[0], [1, 2]] : memref<4x6xf32, affine_map<(d0, d1) -> (d0 * 12 + d1)>> into memref<4x2x3xf32, affine_map<(d0, d1, d2) -> (d0 * 12 + d1 * 3 + d2)>>
    // CHECK: linalg.generic
    // CHECK: math.log
    %1 = linalg.elemwise_unary {fun = #linalg.unary_fn<log>} ins(%arg1 : tensor<4xf32>) outs(%arg1 : tensor<4xf32>) -> tensor<4xf32>
    // CHECK: scf.reduce(%arg3 : f32)
    %2 = scf.parallel (%arg5) = (%arg2) to (%arg2) step (%arg2) init (%arg3) -> f32 {
      scf.reduce(%arg3) : f32 {
      ^bb0(%arg6: f32, %arg7: f32):
        scf.reduce.return %arg6 : f32
      }
    }
    // CHECK: : vector<4xf32> from vector<2x4xf32>
    %3 = vector.extract %arg4[1] : vector<2x4xf32>
    // CHECK: <maxnumf>
    %4 = vector.multi_reduction <maxf>, %arg4, %3 [0] : vector<2x4xf32> to vector<4xf32>
    // CHECK: vector.broadcast
    %5 = vector.splat %arg3 : vector<2xf32>
    return
  }
}
