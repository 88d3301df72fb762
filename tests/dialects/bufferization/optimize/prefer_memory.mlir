// One arena, across the functions of the module. Each !t takes 256 bytes.

// RUN: conversion-opt %s --load-plugin=%S/../heap_bounds.py --bufferize=prefer=memory --check-passes --check-heap-bounds 2>&1 | filecheck %s

// CHECK: remark: {{.*}} 0 inputs skipped as undefined

!t = tensor<8x8xi32>

// CHECK-LABEL: func @any_element_types
// CHECK:         memref.alloc() {{.*}} : memref<1024xi8>
func.func @any_element_types(%x: i32) -> i32 attributes {most_allocations = 1, most_bytes = 1024} {
  %c0 = arith.constant 0 : index
  %narrow = tensor.splat %x : !t
  %a = tensor.extract %narrow[%c0, %c0] : !t
  %long = arith.extsi %a : i32 to i64
  %wide = tensor.splat %long : tensor<128xi64>
  %b = tensor.extract %wide[%c0] : tensor<128xi64>
  %r = arith.trunci %b : i64 to i32
  return %r : i32
}

// CHECK-LABEL: func @view_that_costs_time
// CHECK:         memref.transpose
func.func @view_that_costs_time(%x: !t, %w: !t) -> !t
    attributes {most_allocations = 1, most_bytes = 256} {
  %e = tensor.empty() : !t
  %turned = linalg.transpose ins(%w : !t) outs(%e : !t) permutation = [1, 0]
  %r = linalg.matmul ins(%x, %turned : !t, !t) outs(%x : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func private @corner
// CHECK-NOT:     memref.alloc
// CHECK:         return
func.func private @corner(%h: !t) -> i32 {
  %c0 = arith.constant 0 : index
  %square = linalg.matmul ins(%h, %h : !t, !t) outs(%h : !t) -> !t
  %r = tensor.extract %square[%c0, %c0] : !t
  return %r : i32
}

func.func @callee_in_a_loop(%x: !t, %s: i32, %n: index) -> i32
    attributes {most_allocations = 1, most_bytes = 512} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %s) -> i32 {
    %h = tensor.insert %sum into %x[%c0, %c1] : !t
    %next = func.call @corner(%h) : (!t) -> i32
    scf.yield %next : i32
  }
  return %r : i32
}

func.func @branch_not_taken(%x: i32, %p: i1) -> i32
    attributes {most_allocations = 1, most_bytes = 256} {
  %c0 = arith.constant 0 : index
  %first = tensor.splat %x : !t
  %y = tensor.extract %first[%c0, %c0] : !t
  %r = scf.if %p -> i32 {
    scf.yield %y : i32
  } else {
    %large = tensor.splat %y : tensor<4096xi32>
    %z = tensor.extract %large[%c0] : tensor<4096xi32>
    scf.yield %z : i32
  }
  return %r : i32
}

// Three buffers are live in each layer. The result's allocation serves as one of them throughout.
func.func @residual_layers(%x: !t, %up: tensor<8x32xi32>, %down: tensor<32x8xi32>) -> !t
    attributes {most_allocations = 2, most_bytes = 1536} {
  %h0 = arith.addi %x, %x : !t
  %w1 = linalg.matmul ins(%h0, %up : !t, tensor<8x32xi32>) outs(%up : tensor<8x32xi32>) -> tensor<8x32xi32>
  %y1 = linalg.matmul ins(%w1, %down : tensor<8x32xi32>, tensor<32x8xi32>) outs(%x : !t) -> !t
  %h1 = arith.addi %y1, %h0 : !t
  %w2 = linalg.matmul ins(%h1, %up : !t, tensor<8x32xi32>) outs(%up : tensor<8x32xi32>) -> tensor<8x32xi32>
  %y2 = linalg.matmul ins(%w2, %down : tensor<8x32xi32>, tensor<32x8xi32>) outs(%x : !t) -> !t
  %h2 = arith.addi %y2, %h1 : !t
  %w3 = linalg.matmul ins(%h2, %up : !t, tensor<8x32xi32>) outs(%up : tensor<8x32xi32>) -> tensor<8x32xi32>
  %y3 = linalg.matmul ins(%w3, %down : tensor<8x32xi32>, tensor<32x8xi32>) outs(%x : !t) -> !t
  %h3 = arith.addi %y3, %h2 : !t
  return %h3 : !t
}
