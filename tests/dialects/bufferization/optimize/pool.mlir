// Buffers take turns in a few separate allocations. Each !t takes 256 bytes.

// RUN: conversion-opt %s --load-plugin=%S/../heap_bounds.py --bufferize --check-passes --check-heap-bounds 2>&1 | filecheck %s

// CHECK: remark: {{.*}} 0 inputs skipped as undefined; 0 things not checked

!t = tensor<8x8xi32>
!wide = tensor<8x32xi32>
!tall = tensor<32x8xi32>
!rows = tensor<?x8xi32>

// No op sees two views of one allocation, and the result was a temporary before.

// CHECK-LABEL: func @chain
// CHECK-NOT:     memref.view
// CHECK:         %[[A:.*]] = memref.alloc
// CHECK:         %[[B:.*]] = memref.alloc
// CHECK:         linalg.matmul ins(%[[A]], {{.*}} outs(%[[B]] :
// CHECK:         linalg.matmul ins(%[[B]], {{.*}} outs(%[[A]] :
// CHECK:         linalg.matmul ins(%[[A]], {{.*}} outs(%[[B]] :
// CHECK-NEXT:    memref.dealloc %[[A]]
// CHECK-NEXT:    return %[[B]]
func.func @chain(%x: !t) -> !t attributes {most_allocations = 2, most_bytes = 512} {
  %zero = arith.constant 0 : i32
  %zeros = tensor.splat %zero : !t
  %a = linalg.matmul ins(%x, %x : !t, !t) outs(%zeros : !t) -> !t
  %b = linalg.matmul ins(%a, %x : !t, !t) outs(%zeros : !t) -> !t
  %c = linalg.matmul ins(%b, %x : !t, !t) outs(%zeros : !t) -> !t
  %d = linalg.matmul ins(%c, %x : !t, !t) outs(%zeros : !t) -> !t
  return %d : !t
}

// CHECK-LABEL: func @other_shapes
// CHECK:         memref.reinterpret_cast
func.func @other_shapes(%x: !t, %up: !wide, %down: !tall) -> !t
    attributes {most_allocations = 2, most_bytes = 1280} {
  %zero = arith.constant 0 : i32
  %zeros = tensor.splat %zero : !t
  %wide_zeros = tensor.splat %zero : !wide
  %tall_zeros = tensor.splat %zero : !tall
  %a = linalg.matmul ins(%x, %up : !t, !wide) outs(%wide_zeros : !wide) -> !wide
  %b = linalg.matmul ins(%a, %down : !wide, !tall) outs(%zeros : !t) -> !t
  %c = linalg.matmul ins(%down, %b : !tall, !t) outs(%tall_zeros : !tall) -> !tall
  %d = linalg.matmul ins(%up, %c : !wide, !tall) outs(%zeros : !t) -> !t
  return %d : !t
}

// Each size is read from another tensor.
func.func @dynamic_chain(%x: !rows, %w: !t) -> !rows
    attributes {most_allocations = 2, most_bytes = 512} {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %n0 = tensor.dim %x, %c0 : !rows
  %z0 = tensor.splat %zero[%n0] : !rows
  %a = linalg.matmul ins(%x, %w : !rows, !t) outs(%z0 : !rows) -> !rows
  %n1 = tensor.dim %a, %c0 : !rows
  %z1 = tensor.splat %zero[%n1] : !rows
  %b = linalg.matmul ins(%a, %w : !rows, !t) outs(%z1 : !rows) -> !rows
  %n2 = tensor.dim %x, %c0 : !rows
  %z2 = tensor.splat %zero[%n2] : !rows
  %c = linalg.matmul ins(%b, %w : !rows, !t) outs(%z2 : !rows) -> !rows
  %n3 = tensor.dim %c, %c0 : !rows
  %z3 = tensor.splat %zero[%n3] : !rows
  %d = linalg.matmul ins(%c, %w : !rows, !t) outs(%z3 : !rows) -> !rows
  return %d : !rows
}

// Each has 8n elements, however that is spelled.
func.func @equal_size_expressions(%x: i32, %n: index)
    attributes {most_allocations = 1, most_bytes = 160} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %m = arith.maxsi %n, %c1 : index
  %rows = tensor.splat %x[%m] : !rows
  %a = tensor.extract %rows[%c0, %c0] : !rows
  %columns = tensor.splat %a[%m] : tensor<8x?xi32>
  %b = tensor.extract %columns[%c0, %c0] : tensor<8x?xi32>
  %product = arith.muli %c8, %m : index
  %flat = tensor.splat %b[%product] : tensor<?xi32>
  %c = tensor.extract %flat[%c0] : tensor<?xi32>
  %applied = affine.apply affine_map<()[s] -> (s * 4)>()[%m]
  %pairs = tensor.splat %c[%applied] : tensor<?x2xi32>
  %d = tensor.extract %pairs[%c0, %c0] : tensor<?x2xi32>
  vector.print %d : i32
  return
}

func.func @unrelated_sizes(%x: tensor<?xi32>, %y: tensor<?xi32>)
    -> (tensor<?xi32>, tensor<?xi32>) attributes {most_allocations = 2, most_bytes = 64} {
  %a = arith.addi %x, %x : tensor<?xi32>
  %b = arith.addi %y, %y : tensor<?xi32>
  return %a, %b : tensor<?xi32>, tensor<?xi32>
}

// The two small ones could share, but holding that would add to the large one between them.
func.func @not_held_over_the_peak(%x: i32) -> i32
    attributes {most_allocations = 3, most_bytes = 1024} {
  %c0 = arith.constant 0 : index
  %before = tensor.splat %x : !t
  %a = tensor.extract %before[%c0, %c0] : !t
  %long = arith.extsi %a : i32 to i64
  %large = tensor.splat %long : tensor<128xi64>
  %b = tensor.extract %large[%c0] : tensor<128xi64>
  %short = arith.trunci %b : i64 to i32
  %after = tensor.splat %short : !t
  %c = tensor.extract %after[%c0, %c0] : !t
  return %c : i32
}

func.func @branch_not_taken(%x: i32, %p: i1) -> i32
    attributes {most_allocations = 1, most_bytes = 256} {
  %c0 = arith.constant 0 : index
  %r = scf.if %p -> i32 {
    %small = tensor.splat %x : !t
    %y = tensor.extract %small[%c0, %c0] : !t
    scf.yield %y : i32
  } else {
    %large = tensor.splat %x : !wide
    %y = tensor.extract %large[%c0, %c0] : !wide
    scf.yield %y : i32
  }
  return %r : i32
}

func.func private @through_a_temporary(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %t = tensor.splat %x : !t
  %y = tensor.extract %t[%c0, %c0] : !t
  return %y : i32
}

func.func @not_held_across_a_call(%x: i32) -> i32
    attributes {most_allocations = 3, most_bytes = 256} {
  %c0 = arith.constant 0 : index
  %before = tensor.splat %x : !t
  %a = tensor.extract %before[%c0, %c0] : !t
  %b = call @through_a_temporary(%a) : (i32) -> i32
  %after = tensor.splat %b : !t
  %c = tensor.extract %after[%c0, %c0] : !t
  return %c : i32
}

func.func @recursion(%x: i32, %depth: index) -> i32
    attributes {most_allocations = 12, most_bytes = 256} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %before = tensor.splat %x : !t
  %a = tensor.extract %before[%c0, %c0] : !t
  %goes_on = arith.cmpi sgt, %depth, %c0 : index
  %b = scf.if %goes_on -> i32 {
    %less = arith.subi %depth, %c1 : index
    %inner = func.call @recursion(%a, %less) : (i32, index) -> i32
    scf.yield %inner : i32
  } else {
    scf.yield %a : i32
  }
  %after = tensor.splat %b : !t
  %c = tensor.extract %after[%c0, %c0] : !t
  return %c : i32
}
