// A donated result is left in its argument, and leaves the signature. Each !t takes 256 bytes.

// RUN: conversion-opt %s --load-plugin=%S/../heap_bounds.py --bufferize --check-passes --check-heap-bounds 2>&1 | filecheck %s

// CHECK: remark: {{.*}} 0 inputs skipped as undefined; 0 things not checked

!t = tensor<8x8xi32>
!row = tensor<8xi32>
!rows = tensor<?x8xi32>

// CHECK-LABEL: func @append_to_cache
// CHECK-SAME:    %arg0: memref<8x8xi32> {bufferization.writable = true}, %arg1: memref<8xi32>) -> memref<8xi32>
// CHECK-NOT:     memref.copy {{.*}} to memref<8x8xi32>
// CHECK:         return
func.func @append_to_cache(%cache: !t {bufferization.result = 1}, %token: !row) -> (!row, !t)
    attributes {most_allocations = 1, most_bytes = 32} {
  %new = tensor.insert_slice %token into %cache[3, 0] [1, 8] [1, 1] : !row into !t
  %scores = linalg.matvec ins(%new, %token : !t, !row) outs(%token : !row) -> !row
  return %scores, %new : !row, !t
}

// The first moment is read after it is updated, and the parameter is the second operand.

// CHECK-LABEL: func @optimizer_step
// CHECK-NOT:     {{iree.abi.output|memref.copy|\) -> }}
// CHECK:         return{{$}}
func.func @optimizer_step(%gradient: !t, %parameter: !t {iree.abi.output = 0 : index},
    %mean: !t {iree.abi.output = 1 : index}, %variance: !t {iree.abi.output = 2 : index})
    -> (!t, !t, !t) attributes {most_allocations = 1, most_bytes = 256} {
  %e = tensor.empty() : !t
  %new_mean = linalg.add ins(%gradient, %mean : !t, !t) outs(%e : !t) -> !t
  %square = linalg.mul ins(%gradient, %gradient : !t, !t) outs(%e : !t) -> !t
  %new_variance = linalg.add ins(%square, %variance : !t, !t) outs(%e : !t) -> !t
  %step = linalg.mul ins(%new_mean, %new_variance : !t, !t) outs(%e : !t) -> !t
  %new_parameter = linalg.add ins(%step, %parameter : !t, !t) outs(%e : !t) -> !t
  return %new_parameter, %new_mean, %new_variance : !t, !t, !t
}

// CHECK-LABEL: func @never_read
// CHECK-NOT:     memref.copy
// CHECK:         return
func.func @never_read(%x: !t, %out: !t {bufferization.result = 0}) -> !t
    attributes {most_allocations = 0, most_bytes = 0} {
  %zero = arith.constant 0 : i32
  %zeros = tensor.splat %zero : !t
  %r = linalg.matmul ins(%x, %x : !t, !t) outs(%zeros : !t) -> !t
  return %r : !t
}

func.func @dead_before_the_result_starts(%x: !t {bufferization.result = 0}, %w: !t) -> !t
    attributes {most_allocations = 1, most_bytes = 256} {
  %zero = arith.constant 0 : i32
  %zeros = tensor.splat %zero : !t
  %hidden = linalg.matmul ins(%x, %w : !t, !t) outs(%zeros : !t) -> !t
  %r = linalg.matmul ins(%hidden, %w : !t, !t) outs(%zeros : !t) -> !t
  return %r : !t
}

func.func @read_while_the_result_is_made(%x: !t {bufferization.result = 0}) -> !t
    attributes {most_allocations = 1, most_bytes = 256} {
  %e = tensor.empty() : !t
  %r = linalg.transpose ins(%x : !t) outs(%e : !t) permutation = [1, 0]
  return %r : !t
}

func.func @swap(%a: !t {bufferization.result = 0}, %b: !t {bufferization.result = 1}) -> (!t, !t)
    attributes {most_allocations = 1, most_bytes = 256} {
  return %b, %a : !t, !t
}

// Each history moves one place along, and the oldest is dropped.
func.func @shift(%newest: !t, %a: !t {bufferization.result = 0}, %b: !t {bufferization.result = 1},
    %c: !t {bufferization.result = 2}) -> (!t, !t, !t)
    attributes {most_allocations = 0, most_bytes = 0} {
  return %newest, %a, %b : !t, !t, !t
}

func.func @old_value_returned_too(%x: !t {bufferization.result = 0}) -> (!t, !t)
    attributes {most_allocations = 2, most_bytes = 512} {
  %twice = arith.addi %x, %x : !t
  return %twice, %x : !t, !t
}

func.func @dynamic_size(%x: !rows {bufferization.result = 0}) -> !rows
    attributes {most_allocations = 0, most_bytes = 0} {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : !rows
  %e = tensor.empty(%n) : !rows
  %r = linalg.add ins(%x, %x : !rows, !rows) outs(%e : !rows) -> !rows
  return %r : !rows
}

func.func @in_one_branch(%x: !t {bufferization.result = 0}, %s: i32, %p: i1) -> !t
    attributes {most_allocations = 0, most_bytes = 0} {
  %r = scf.if %p -> !t {
    %reset = tensor.splat %s : !t
    scf.yield %reset : !t
  } else {
    scf.yield %x : !t
  }
  return %r : !t
}

func.func @through_a_loop(%x: !t {bufferization.result = 0}, %w: !t, %n: index) -> !t
    attributes {most_allocations = 1, most_bytes = 256} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %zeros = tensor.splat %zero : !t
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%h = %x) -> !t {
    %next = linalg.matmul ins(%h, %w : !t, !t) outs(%zeros : !t) -> !t
    scf.yield %next : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @recursive
// CHECK:         call @recursive(%arg0, %{{.*}}) : (memref<8x8xi32>, index) -> ()
func.func @recursive(%x: !t {bufferization.result = 0}, %depth: index) -> !t
    attributes {most_allocations = 0, most_bytes = 0} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %goes_on = arith.cmpi sgt, %depth, %c0 : index
  %r = scf.if %goes_on -> !t {
    %twice = arith.addi %x, %x : !t
    %less = arith.subi %depth, %c1 : index
    %inner = func.call @recursive(%twice, %less) : (!t, index) -> !t
    scf.yield %inner : !t
  } else {
    scf.yield %x : !t
  }
  return %r : !t
}

func.func @called_in_a_loop(%x: !t {bufferization.result = 0}, %n: index) -> !t
    attributes {most_allocations = 0, most_bytes = 0} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%h = %x) -> !t {
    %next = func.call @recursive(%h, %c1) : (!t, index) -> !t
    scf.yield %next : !t
  }
  return %r : !t
}

func.func @caller_keeps_its_tensor(%x: !t, %n: index) -> !t
    attributes {most_allocations = 2, most_bytes = 512} {
  %square = arith.muli %x, %x : !t
  %doubled = call @recursive(%square, %n) : (!t, index) -> !t
  %r = arith.subi %doubled, %square : !t
  return %r : !t
}

func.func @one_tensor_given_twice(%x: !t) -> (!t, !t)
    attributes {most_allocations = 3, most_bytes = 768} {
  %square = arith.muli %x, %x : !t
  %r:2 = call @swap(%square, %square) : (!t, !t) -> (!t, !t)
  return %r#0, %r#1 : !t, !t
}
