// Ops are reordered where that lowers the peak. Each !t takes 256 bytes.

// RUN: conversion-opt %s --load-plugin=%S/../heap_bounds.py --bufferize --check-passes --check-heap-bounds 2>&1 | filecheck %s

// CHECK: remark: {{.*}} 0 inputs skipped as undefined; 0 things not checked

!t = tensor<8x8xi32>
!row = tensor<8xi32>

// CHECK-LABEL: func @transposed_right_before_use
// CHECK:         linalg.transpose ins(%arg1
// CHECK:         linalg.matmul
// CHECK:         linalg.transpose ins(%arg2
// CHECK:         linalg.matmul
// CHECK:         linalg.transpose ins(%arg3
// CHECK:         linalg.matmul
func.func @transposed_right_before_use(%x: tensor<2x8xi32>, %u: !t, %v: !t, %w: !t) -> tensor<2x8xi32>
    attributes {most_allocations = 3, most_bytes = 384} {
  %e = tensor.empty() : !t
  %ut = linalg.transpose ins(%u : !t) outs(%e : !t) permutation = [1, 0]
  %vt = linalg.transpose ins(%v : !t) outs(%e : !t) permutation = [1, 0]
  %wt = linalg.transpose ins(%w : !t) outs(%e : !t) permutation = [1, 0]
  %a = linalg.matmul ins(%x, %ut : tensor<2x8xi32>, !t) outs(%x : tensor<2x8xi32>) -> tensor<2x8xi32>
  %b = linalg.matmul ins(%a, %vt : tensor<2x8xi32>, !t) outs(%x : tensor<2x8xi32>) -> tensor<2x8xi32>
  %c = linalg.matmul ins(%b, %wt : tensor<2x8xi32>, !t) outs(%x : tensor<2x8xi32>) -> tensor<2x8xi32>
  return %c : tensor<2x8xi32>
}

// All gradients are computed first in the input, and applied at the end.
func.func @applied_as_soon_as_computed(%x: !t, %u: !t {bufferization.result = 0},
    %v: !t {bufferization.result = 1}, %w: !t {bufferization.result = 2}) -> (!t, !t, !t)
    attributes {most_allocations = 1, most_bytes = 256} {
  %zero = arith.constant 0 : i32
  %zeros = tensor.splat %zero : !t
  %du = linalg.matmul ins(%x, %u : !t, !t) outs(%zeros : !t) -> !t
  %dv = linalg.matmul ins(%x, %v : !t, !t) outs(%zeros : !t) -> !t
  %dw = linalg.matmul ins(%x, %w : !t, !t) outs(%zeros : !t) -> !t
  %new_u = arith.subi %u, %du : !t
  %new_v = arith.subi %v, %dv : !t
  %new_w = arith.subi %w, %dw : !t
  return %new_u, %new_v, %new_w : !t, !t, !t
}

// The transpose must see the elements from before the store.

// CHECK-LABEL: func @not_past_a_write
// CHECK:         linalg.transpose
// CHECK:         memref.store
func.func @not_past_a_write(%m: memref<8x8xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %turned = memref.alloc() : memref<8x8xi32>
  linalg.transpose ins(%m : memref<8x8xi32>) outs(%turned : memref<8x8xi32>) permutation = [1, 0]
  %large = memref.alloc() : memref<512xi32>
  linalg.fill ins(%x : i32) outs(%large : memref<512xi32>)
  %y = memref.load %large[%c0] : memref<512xi32>
  memref.store %y, %m[%c0, %c0] : memref<8x8xi32>
  %r = memref.load %turned[%c0, %c0] : memref<8x8xi32>
  return %r : i32
}

// Computing the first piece in the concat would hold all of that beside the large temporary.
func.func @piece_stays_out_of_its_concat(%rest: tensor<248xi32>, %x: i32) -> tensor<256xi32>
    attributes {most_allocations = 2, most_bytes = 1056} {
  %c0 = arith.constant 0 : index
  %first = tensor.splat %x : !row
  %y = tensor.extract %first[%c0] : !row
  %large = tensor.splat %y : tensor<256xi32>
  %z = tensor.extract %large[%c0] : tensor<256xi32>
  %piece = tensor.insert %z into %first[%c0] : !row
  %r = tensor.concat dim(0) %piece, %rest : (!row, tensor<248xi32>) -> tensor<256xi32>
  return %r : tensor<256xi32>
}
