// Each op of bufferization, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  func.func @between(%arg0: memref<?xf32>, %arg1: index, %arg2: i1) {
    %0 = bufferization.to_tensor %arg0 restrict writable : memref<?xf32> to tensor<?xf32>
    %1 = bufferization.to_buffer %0 read_only : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>>
    %2 = bufferization.alloc_tensor(%arg1) : tensor<?xf32>
    %3 = bufferization.alloc_tensor() copy(%0) : tensor<?xf32>
    %4 = bufferization.materialize_in_destination %3 in %2 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    bufferization.materialize_in_destination %3 in writable %arg0 : (tensor<?xf32>, memref<?xf32>) -> ()
    bufferization.dealloc_tensor %3 : tensor<?xf32>
    %5 = bufferization.clone %arg0 : memref<?xf32> to memref<?xf32>
    %6 = bufferization.dealloc (%5 : memref<?xf32>) if (%arg2) retain (%arg0 : memref<?xf32>)
    return
  }
}
