// With a workspace and out-params, no allocator is called. Each !t takes 256 bytes.

// RUN: conversion-opt %s --load-plugin=%S/../heap_bounds.py --bufferize=workspace=argument --buffer-results-to-out-params="hoist-static-allocs modify-public-functions" --check-passes --check-heap-bounds 2>&1 | filecheck %s --check-prefixes=CHECK,ARGUMENT
// RUN: conversion-opt %s --load-plugin=%S/../heap_bounds.py --bufferize=workspace=global --buffer-results-to-out-params="hoist-static-allocs modify-public-functions" --check-passes --check-heap-bounds 2>&1 | filecheck %s --check-prefixes=CHECK,GLOBAL

// CHECK: remark: {{.*}} 0 inputs skipped as undefined
// GLOBAL: memref.global "private" @__workspace : memref<1024xi8> = uninitialized {alignment = 64 : i64}

!t = tensor<8x8xi32>
!row = tensor<8xi32>

// CHECK-LABEL:   func @layers
// ARGUMENT-SAME: (%arg0: memref<8x8xi32>, %arg1: memref<512xi8>, %arg2: memref<8x8xi32>)
// GLOBAL-SAME:   (%arg0: memref<8x8xi32>, %arg1: memref<8x8xi32>)
// CHECK-SAME:    workspace_size = 512 : i64
func.func @layers(%x: !t) -> !t attributes {most_allocations = 0, most_bytes = 0} {
  %a = linalg.matmul ins(%x, %x : !t, !t) outs(%x : !t) -> !t
  %b = linalg.matmul ins(%a, %x : !t, !t) outs(%x : !t) -> !t
  %c = linalg.matmul ins(%b, %x : !t, !t) outs(%x : !t) -> !t
  %d = linalg.matmul ins(%c, %x : !t, !t) outs(%x : !t) -> !t
  return %d : !t
}

func.func private @block(%h: !t, %w: !t) -> !t {
  %zero = arith.constant 0 : i32
  %zeros = tensor.splat %zero : !t
  %hidden = linalg.matmul ins(%h, %w : !t, !t) outs(%zeros : !t) -> !t
  %r = linalg.matmul ins(%hidden, %w : !t, !t) outs(%zeros : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @calls_in_a_loop
// CHECK-SAME:  workspace_size = 768 : i64
func.func @calls_in_a_loop(%x: !t, %n: index) -> !t attributes {most_allocations = 0, most_bytes = 0} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%h = %x) -> !t {
    %next = func.call @block(%h, %x) : (!t, !t) -> !t
    scf.yield %next : !t
  }
  return %r : !t
}

// The arms exclude each other, and so share their bytes.

// CHECK-LABEL: func @branches
// CHECK-SAME:  workspace_size = 256 : i64
func.func @branches(%x: !t, %p: i1) -> i32 attributes {most_allocations = 0, most_bytes = 0} {
  %c0 = arith.constant 0 : index
  %r = scf.if %p -> i32 {
    %sum = arith.addi %x, %x : !t
    %y = tensor.extract %sum[%c0, %c0] : !t
    scf.yield %y : i32
  } else {
    %product = arith.muli %x, %x : !t
    %y = tensor.extract %product[%c0, %c0] : !t
    scf.yield %y : i32
  }
  return %r : i32
}

// The interpreter would report a race if two iterations shared their temporary.

// CHECK-LABEL: func @parallel
// CHECK-SAME:  workspace_size = 1024 : i64
func.func @parallel(%x: !t) -> tensor<4x8xi32> attributes {most_allocations = 0, most_bytes = 0} {
  %e = tensor.empty() : tensor<4x8xi32>
  %r = scf.forall (%i) in (4) shared_outs(%out = %e) -> tensor<4x8xi32> {
    %square = linalg.matmul ins(%x, %x : !t, !t) outs(%x : !t) -> !t
    %row = tensor.extract_slice %square[%i, 0] [1, 8] [1, 1] : !t to !row
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 0] [1, 8] [1, 1] : !row into tensor<4x8xi32>
    }
  }
  return %r : tensor<4x8xi32>
}

// A tile has a dynamic size, but none is larger than the first.

// CHECK-LABEL: func @partial_tiles
// CHECK-SAME:  workspace_size = 128 : i64
func.func @partial_tiles(%x: tensor<50xi32>, %s: i32) -> i32
    attributes {most_allocations = 0, most_bytes = 0} {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %c50 = arith.constant 50 : index
  %r = scf.for %i = %c0 to %c50 step %c32 iter_args(%sum = %s) -> i32 {
    %size = affine.min affine_map<(i) -> (32, 50 - i)>(%i)
    %tile = tensor.extract_slice %x[%i] [%size] [1] : tensor<50xi32> to tensor<?xi32>
    %squares = arith.muli %tile, %tile : tensor<?xi32>
    %first = tensor.extract %squares[%c0] : tensor<?xi32>
    %more = arith.addi %sum, %first : i32
    scf.yield %more : i32
  }
  return %r : i32
}
