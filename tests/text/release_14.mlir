// Release 14, with arith and bufferization but without func and cf. It is written back as it is, or upgraded.
// RUN: conversion-opt %s --mlir-print-local-scope | diff - <(grep -v '^ *//' %s)
// RUN: conversion-opt %s --syntax=22 | conversion-opt --mlir-print-local-scope | filecheck %s
module {
  func @f(%arg0: i1, %arg1: f32, %arg2: vector<4xf32>, %arg3: memref<4xf32>, %arg4: i32) {
    // CHECK: arith.select
    %0 = select %arg0, %arg1, %arg1 : f32
    // CHECK: arith.maximumf
    %1 = arith.maxf %arg1, %arg1 : f32
    // CHECK: : memref<4xf32> to tensor<4xf32>
    %2 = bufferization.to_tensor %arg3 : memref<4xf32>
    // CHECK: bufferization.to_buffer
    %3 = bufferization.to_memref %2 : memref<4xf32>
    // CHECK: vector.reduction <minnumf>
    %4 = vector.reduction "minf", %arg2 : vector<4xf32> into f32
    // CHECK: %[[LANE:.*]] = arith.index_cast %arg4
    // CHECK: vector.extract %arg2[%[[LANE]]] : f32 from
    %5 = vector.extractelement %arg2[%arg4 : i32] : vector<4xf32>
    // CHECK: cf.br
    br ^bb1
  ^bb1:
    return
  }
}
