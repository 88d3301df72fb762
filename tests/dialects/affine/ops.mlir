// Each op of affine, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  func.func @indices(%arg0: index) {
    %0 = affine.apply affine_map<()[s0] -> (s0 floordiv 4 + 1)>()[%arg0]
    %1 = affine.min affine_map<(d0) -> (d0, 8)>(%arg0)
    %2 = affine.max affine_map<(d0) -> (d0 mod 3, 1)>(%arg0)
    %3:2 = affine.delinearize_index %arg0 into (4, %arg0) : index, index
    %4 = affine.linearize_index disjoint [%3#0, %3#1] by (4, %arg0) : index
    return
  }
  func.func @loops(%arg0: memref<?xf32>, %arg1: memref<?xf32, 1>, %arg2: index, %arg3: f32) {
    %0 = affine.for %arg4 = 0 to min affine_map<()[s0] -> (s0, 64)>()[%arg2] step 4 iter_args(%arg5 = %arg3) -> (f32) {
      %2 = affine.vector_load %arg0[%arg4] : memref<?xf32>, vector<4xf32>
      affine.vector_store %2, %arg0[%arg4 + symbol(%arg2)] : memref<?xf32>, vector<4xf32>
      affine.if affine_set<(d0) : (d0 - 8 >= 0)>(%arg4) {
        affine.store %arg5, %arg0[%arg4 - 1] : memref<?xf32>
      } else {
        affine.prefetch %arg0[%arg4], write, locality<0>, data : memref<?xf32>
      }
      affine.yield %arg5 : f32
    }
    %1 = affine.parallel (%arg4) = (0) to (symbol(%arg2)) step (2) reduce ("maximumf") -> (f32) {
      %2 = affine.load %arg0[%arg4 * 2] : memref<?xf32>
      affine.yield %2 : f32
    }
    affine.dma_start %arg0[0], %arg1[1], %arg0[2], %arg2 : memref<?xf32>, memref<?xf32, 1>, memref<?xf32>
    affine.dma_wait %arg0[2], %arg2 : memref<?xf32>
    return
  }
}
