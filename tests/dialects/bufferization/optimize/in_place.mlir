// Pieces are computed where they end up, with no buffer of their own.

// RUN: conversion-opt %s --load-plugin=%S/../heap_bounds.py --bufferize --check-passes --check-heap-bounds 2>&1 | filecheck %s

// CHECK: remark: {{.*}} 0 inputs skipped as undefined; 0 things not checked
// CHECK-NOT: memref.copy

!t = tensor<8x8xi32>
!half = tensor<4x8xi32>
!row = tensor<8xi32>
!pair = tensor<2x4x8xi32>
!one = tensor<1x4x8xi32>

func.func @split_update_concat(%cache: !t {bufferization.result = 0}, %x: i32) -> !t
    attributes {most_allocations = 0, most_bytes = 0} {
  %c1 = arith.constant 1 : index
  %top = tensor.extract_slice %cache[0, 0] [4, 8] [1, 1] : !t to !half
  %bottom = tensor.extract_slice %cache[4, 0] [4, 8] [1, 1] : !t to !half
  %updated = tensor.insert %x into %bottom[%c1, %c1] : !half
  %r = tensor.concat dim(0) %top, %updated : (!half, !half) -> !t
  return %r : !t
}

func.func @by_columns_with_linalg(%cache: !t {bufferization.result = 0}, %w: tensor<8x3xi32>, %x: !t, %s: i32) -> !t
    attributes {most_allocations = 0, most_bytes = 0} {
  %left = tensor.extract_slice %cache[0, 0] [8, 3] [1, 1] : !t to tensor<8x3xi32>
  %right = tensor.extract_slice %cache[0, 3] [8, 5] [1, 1] : !t to tensor<8x5xi32>
  %a = linalg.matmul ins(%x, %w : !t, tensor<8x3xi32>) outs(%left : tensor<8x3xi32>) -> tensor<8x3xi32>
  %b = linalg.fill ins(%s : i32) outs(%right : tensor<8x5xi32>) -> tensor<8x5xi32>
  %r = tensor.concat dim(1) %a, %b : (tensor<8x3xi32>, tensor<8x5xi32>) -> !t
  return %r : !t
}

func.func @elementwise_updates(%cache: !t {bufferization.result = 0}, %x: !half) -> !t
    attributes {most_allocations = 0, most_bytes = 0} {
  %empty = tensor.empty() : !half
  %top = tensor.extract_slice %cache[0, 0] [4, 8] [1, 1] : !t to !half
  %bottom = tensor.extract_slice %cache[4, 0] [4, 8] [1, 1] : !t to !half
  %a = linalg.add ins(%top, %x : !half, !half) outs(%empty : !half) -> !half
  %b = arith.muli %bottom, %x : !half
  %r = tensor.concat dim(0) %a, %b : (!half, !half) -> !t
  return %r : !t
}

func.func @rank_reduced(%cache: !pair {bufferization.result = 0}, %x: i32) -> !pair
    attributes {most_allocations = 0, most_bytes = 0} {
  %c1 = arith.constant 1 : index
  %keys = tensor.extract_slice %cache[0, 0, 0] [1, 4, 8] [1, 1, 1] : !pair to !half
  %values = tensor.extract_slice %cache[1, 0, 0] [1, 4, 8] [1, 1, 1] : !pair to !half
  %new_keys = tensor.insert %x into %keys[%c1, %c1] : !half
  %new_values = tensor.insert %x into %values[%c1, %c1] : !half
  %a = tensor.expand_shape %new_keys [[0, 1], [2]] output_shape [1, 4, 8] : !half into !one
  %b = tensor.expand_shape %new_values [[0, 1], [2]] output_shape [1, 4, 8] : !half into !one
  %r = tensor.concat dim(0) %a, %b : (!one, !one) -> !pair
  return %r : !pair
}

func.func @through_reshapes(%cache: !pair {bufferization.result = 0}, %x: i32) -> !pair
    attributes {most_allocations = 0, most_bytes = 0} {
  %c1 = arith.constant 1 : index
  %keys = tensor.extract_slice %cache[0, 0, 0] [1, 4, 8] [1, 1, 1] : !pair to !one
  %values = tensor.extract_slice %cache[1, 0, 0] [1, 4, 8] [1, 1, 1] : !pair to !one
  %flat = tensor.collapse_shape %values [[0, 1, 2]] : !one into tensor<32xi32>
  %updated = tensor.insert %x into %flat[%c1] : tensor<32xi32>
  %b = tensor.expand_shape %updated [[0, 1, 2]] output_shape [1, 4, 8] : tensor<32xi32> into !one
  %r = tensor.concat dim(0) %keys, %b : (!one, !one) -> !pair
  return %r : !pair
}

func.func @updated_in_a_loop(%cache: !t {bufferization.result = 0}, %x: i32) -> !t
    attributes {most_allocations = 0, most_bytes = 0} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %top = tensor.extract_slice %cache[0, 0] [4, 8] [1, 1] : !t to !half
  %bottom = tensor.extract_slice %cache[4, 0] [4, 8] [1, 1] : !t to !half
  %updated = scf.for %i = %c0 to %c4 step %c1 iter_args(%half = %top) -> !half {
    %next = tensor.insert %x into %half[%i, %i] : !half
    scf.yield %next : !half
  }
  %r = tensor.concat dim(0) %updated, %bottom : (!half, !half) -> !t
  return %r : !t
}

func.func @dynamic_rows(%cache: tensor<?x8xi32> {bufferization.result = 0}, %x: i32) -> tensor<?x8xi32>
    attributes {most_allocations = 0, most_bytes = 0} {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %cache, %c0 : tensor<?x8xi32>
  %left = tensor.extract_slice %cache[0, 0] [%n, 4] [1, 1] : tensor<?x8xi32> to tensor<?x4xi32>
  %right = tensor.extract_slice %cache[0, 4] [%n, 4] [1, 1] : tensor<?x8xi32> to tensor<?x4xi32>
  %filled = linalg.fill ins(%x : i32) outs(%right : tensor<?x4xi32>) -> tensor<?x4xi32>
  %r = tensor.concat dim(1) %left, %filled : (tensor<?x4xi32>, tensor<?x4xi32>) -> tensor<?x8xi32>
  return %r : tensor<?x8xi32>
}

func.func @concat_of_concats(%cache: !t {bufferization.result = 0}, %x: i32) -> !t
    attributes {most_allocations = 0, most_bytes = 0} {
  %c1 = arith.constant 1 : index
  %a = tensor.extract_slice %cache[0, 0] [2, 8] [1, 1] : !t to tensor<2x8xi32>
  %b = tensor.extract_slice %cache[2, 0] [2, 8] [1, 1] : !t to tensor<2x8xi32>
  %bottom = tensor.extract_slice %cache[4, 0] [4, 8] [1, 1] : !t to !half
  %updated = tensor.insert %x into %b[%c1, %c1] : tensor<2x8xi32>
  %top = tensor.concat dim(0) %a, %updated : (tensor<2x8xi32>, tensor<2x8xi32>) -> !half
  %r = tensor.concat dim(0) %top, %bottom : (!half, !half) -> !t
  return %r : !t
}

// Exporters spell a concat as insertions into an empty tensor.
func.func @joined_by_insertions(%cache: !t {bufferization.result = 0}, %x: i32) -> !t
    attributes {most_allocations = 0, most_bytes = 0} {
  %c1 = arith.constant 1 : index
  %top = tensor.extract_slice %cache[0, 0] [4, 8] [1, 1] : !t to !half
  %bottom = tensor.extract_slice %cache[4, 0] [4, 8] [1, 1] : !t to !half
  %updated = tensor.insert %x into %bottom[%c1, %c1] : !half
  %empty = tensor.empty() : !t
  %begun = tensor.insert_slice %top into %empty[0, 0] [4, 8] [1, 1] : !half into !t
  %r = tensor.insert_slice %updated into %begun[4, 0] [4, 8] [1, 1] : !half into !t
  return %r : !t
}

func.func @tiles_made_in_branches(%x: !row, %s: i32, %n: index) -> !t
    attributes {most_allocations = 1, most_bytes = 256} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %empty = tensor.empty() : !t
  %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%out = %empty) -> !t {
    %is_early = arith.cmpi slt, %i, %n : index
    %tile = scf.if %is_early -> !row {
      %squares = arith.muli %x, %x : !row
      scf.yield %squares : !row
    } else {
      %inner = scf.index_switch %i -> !row
      case 6 {
        %same = tensor.splat %s : !row
        scf.yield %same : !row
      }
      default {
        %twice = arith.addi %x, %x : !row
        scf.yield %twice : !row
      }
      scf.yield %inner : !row
    }
    %next = tensor.insert_slice %tile into %out[%i, 0] [1, 8] [1, 1] : !row into !t
    scf.yield %next : !t
  }
  return %r : !t
}

func.func @tiles_of_a_forall(%x: !row, %s: i32, %n: index) -> !t
    attributes {most_allocations = 1, most_bytes = 256} {
  %empty = tensor.empty() : !t
  %r = scf.forall (%i) in (8) shared_outs(%out = %empty) -> !t {
    %is_early = arith.cmpi slt, %i, %n : index
    %tile = scf.if %is_early -> !row {
      %squares = arith.muli %x, %x : !row
      scf.yield %squares : !row
    } else {
      %same = tensor.splat %s : !row
      scf.yield %same : !row
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %out[%i, 0] [1, 8] [1, 1] : !row into !t
    }
  }
  return %r : !t
}

func.func @two_tiles_of_one_branch(%x: !half, %s: i32, %p: i1) -> !t
    attributes {most_allocations = 1, most_bytes = 256} {
  %tiles:2 = scf.if %p -> (!half, !half) {
    %squares = arith.muli %x, %x : !half
    %same = tensor.splat %s : !half
    scf.yield %squares, %same : !half, !half
  } else {
    %same = tensor.splat %s : !half
    %twice = arith.addi %x, %x : !half
    scf.yield %same, %twice : !half, !half
  }
  %r = tensor.concat dim(0) %tiles#0, %tiles#1 : (!half, !half) -> !t
  return %r : !t
}

func.func @tiles_of_two_branches(%x: !half, %s: i32, %p: i1) -> !t
    attributes {most_allocations = 1, most_bytes = 256} {
  %top = scf.if %p -> !half {
    %squares = arith.muli %x, %x : !half
    scf.yield %squares : !half
  } else {
    %same = tensor.splat %s : !half
    scf.yield %same : !half
  }
  %bottom = scf.if %p -> !half {
    %same = tensor.splat %s : !half
    scf.yield %same : !half
  } else {
    %twice = arith.addi %x, %x : !half
    scf.yield %twice : !half
  }
  %r = tensor.concat dim(0) %top, %bottom : (!half, !half) -> !t
  return %r : !t
}

func.func @window_updated_elementwise(%t: !t {bufferization.result = 0}, %x: !row) -> !t
    attributes {most_allocations = 0, most_bytes = 0} {
  %row = tensor.extract_slice %t[3, 0] [1, 8] [1, 1] : !t to !row
  %e = tensor.empty() : !row
  %sum = linalg.add ins(%row, %x : !row, !row) outs(%e : !row) -> !row
  %r = tensor.insert_slice %sum into %t[3, 0] [1, 8] [1, 1] : !row into !t
  return %r : !t
}
