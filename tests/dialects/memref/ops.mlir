// Each op of memref, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  memref.global "private" constant @table : memref<2xi8> = dense<[3, 5]> {alignment = 16 : i64}
  memref.global @scratch : memref<4xf32> = uninitialized
  func.func @lives(%arg0: index) {
    %alloc = memref.alloc(%arg0) {alignment = 64 : i64} : memref<?xf32>
    %0 = memref.realloc %alloc : memref<?xf32> to memref<9xf32>
    memref.alloca_scope {
      %alloca = memref.alloca() : memref<9xf32>
      memref.copy %0, %alloca : memref<9xf32> to memref<9xf32>
    }
    %1 = memref.load %0[%arg0] : memref<9xf32>
    %2 = memref.get_global @scratch : memref<4xf32>
    memref.store %1, %2[%arg0] : memref<4xf32>
    memref.dealloc %0 : memref<9xf32>
    return
  }
  func.func @views(%arg0: memref<4x6xf32>, %arg1: index, %arg2: memref<96xi8>, %arg3: memref<1xindex>) {
    %dim = memref.dim %arg0, %arg1 : memref<4x6xf32>
    %0 = memref.rank %arg0 : memref<4x6xf32>
    %cast = memref.cast %arg0 : memref<4x6xf32> to memref<?x6xf32, strided<[?, 1], offset: ?>>
    %memspacecast = memref.memory_space_cast %arg0 : memref<4x6xf32> to memref<4x6xf32, 3>
    %subview = memref.subview %arg0[%arg1, 1] [1, 3] [1, 2] : memref<4x6xf32> to memref<3xf32, strided<[2], offset: ?>>
    %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [2], sizes: [%arg1], strides: [3] : memref<4x6xf32> to memref<?xf32, strided<[3], offset: 2>>
    %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<4x6xf32> into memref<24xf32>
    %expand_shape = memref.expand_shape %arg0 [[0], [1, 2]] output_shape [4, 2, 3] : memref<4x6xf32> into memref<4x2x3xf32>
    %reshape = memref.reshape %arg0(%arg3) : (memref<4x6xf32>, memref<1xindex>) -> memref<24xf32>
    %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
    %view = memref.view %arg2[%arg1][%arg1] : memref<96xi8> to memref<?x2xf64>
    %1:6 = memref.extract_strided_metadata %arg0 : memref<4x6xf32> -> memref<f32>, index, index, index, index, index
    %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<4x6xf32> -> index
    return
  }
  func.func @hardware(%arg0: memref<8xi32>, %arg1: memref<8xi32, 1>, %arg2: index, %arg3: i32) {
    %assume_align = memref.assume_alignment %arg0, 32 : memref<8xi32>
    %0:2 = memref.distinct_objects %arg0, %arg1 : memref<8xi32>, memref<8xi32, 1>
    %1 = memref.atomic_rmw maxu %arg3, %arg0[%arg2] : (i32, memref<8xi32>) -> i32
    %2 = memref.generic_atomic_rmw %arg0[%arg2] : memref<8xi32> {
    ^bb0(%arg4: i32):
      memref.atomic_yield %arg4 : i32
    }
    memref.prefetch %arg0[%arg2], read, locality<2>, data : memref<8xi32>
    memref.dma_start %arg0[%arg2], %arg1[%arg2], %arg2, %arg0[%arg2] : memref<8xi32>, memref<8xi32, 1>, memref<8xi32>
    memref.dma_wait %arg0[%arg2], %arg2 : memref<8xi32>
    return
  }
}
