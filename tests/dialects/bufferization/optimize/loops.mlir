// Nothing is allocated in each iteration. Each loop runs five times, and each !t takes 256 bytes.

// RUN: conversion-opt %s --load-plugin=%S/../heap_bounds.py --bufferize --check-passes --check-heap-bounds 2>&1 | filecheck %s
// RUN: conversion-opt %s --load-plugin=%S/../heap_bounds.py --bufferize=prefer=memory --check-passes --check-heap-bounds 2>&1 | filecheck %s

// CHECK: remark: {{.*}} 0 inputs skipped as undefined; 0 things not checked

!t = tensor<8x8xi32>
!rows = tensor<?x8xi32>

func.func @temporaries(%x: !t, %n: index) -> !t
    attributes {most_allocations = 2, most_bytes = 512} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %zeros = tensor.splat %zero : !t
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%h = %x) -> !t {
    %product = linalg.matmul ins(%h, %x : !t, !t) outs(%zeros : !t) -> !t
    %sum = arith.addi %h, %product : !t
    scf.yield %sum : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @new_state
// CHECK:         iter_args(%[[OLD:.*]] = %{{.*}}, %[[NEW:.*]] = %{{.*}}) ->
// CHECK:           linalg.matmul ins(%[[OLD]], {{.*}} outs(%[[NEW]] :
// CHECK-NEXT:      scf.yield %[[NEW]], %[[OLD]]
func.func @new_state(%x: !t, %n: index) -> !t
    attributes {most_allocations = 2, most_bytes = 512} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %zeros = tensor.splat %zero : !t
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%h = %x) -> !t {
    %next = linalg.matmul ins(%h, %x : !t, !t) outs(%zeros : !t) -> !t
    scf.yield %next : !t
  }
  return %r : !t
}

func.func @new_state_of_dynamic_size(%x: !rows, %w: !t, %n: index) -> !rows
    attributes {most_allocations = 2, most_bytes = 512} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%h = %x) -> !rows {
    %size = tensor.dim %h, %c0 : !rows
    %zeros = tensor.splat %zero[%size] : !rows
    %next = linalg.matmul ins(%h, %w : !rows, !t) outs(%zeros : !rows) -> !rows
    scf.yield %next : !rows
  }
  return %r : !rows
}

func.func @temporary_sized_by_the_state(%x: !rows, %w: !t, %n: index) -> !rows
    attributes {most_allocations = 2, most_bytes = 512} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%h = %x) -> !rows {
    %size = tensor.dim %h, %c0 : !rows
    %zeros = tensor.splat %zero[%size] : !rows
    %product = linalg.matmul ins(%h, %w : !rows, !t) outs(%zeros : !rows) -> !rows
    %sum = arith.addi %h, %product : !rows
    scf.yield %sum : !rows
  }
  return %r : !rows
}

// The last tile may be smaller than the others.
func.func @partial_tiles(%x: tensor<?xi32>) -> tensor<?xi32>
    attributes {most_allocations = 2, most_bytes = 44} {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %size = tensor.dim %x, %c0 : tensor<?xi32>
  %empty = tensor.empty(%size) : tensor<?xi32>
  %r = scf.for %i = %c0 to %size step %c3 iter_args(%out = %empty) -> tensor<?xi32> {
    %k = affine.min affine_map<(i)[size] -> (3, size - i)>(%i)[%size]
    %tile = tensor.extract_slice %x[%i] [%k] [1] : tensor<?xi32> to tensor<?xi32>
    %square = arith.muli %tile, %tile : tensor<?xi32>
    %first = tensor.extract %square[%c0] : tensor<?xi32>
    %firsts = tensor.splat %first[%k] : tensor<?xi32>
    %sum = arith.addi %firsts, %square : tensor<?xi32>
    %next = tensor.insert_slice %sum into %out[%i] [%k] [1] : tensor<?xi32> into tensor<?xi32>
    scf.yield %next : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}

// The form of JAX: the counter, the condition and other scalars are tensors.
func.func @while_with_a_counter(%x: !t) -> !t
    attributes {most_allocations = 8, most_bytes = 521} {
  %start = arith.constant dense<0> : tensor<i32>
  %one = arith.constant dense<1> : tensor<i32>
  %five = arith.constant dense<5> : tensor<i32>
  %zeros = arith.constant dense<0> : !t
  %r:2 = scf.while (%i = %start, %h = %x) : (tensor<i32>, !t) -> (tensor<i32>, !t) {
    %is_less = arith.cmpi slt, %i, %five : tensor<i32>
    %goes_on = tensor.extract %is_less[] : tensor<i1>
    scf.condition(%goes_on) %i, %h : tensor<i32>, !t
  } do {
  ^bb0(%i: tensor<i32>, %h: !t):
    %following = arith.addi %i, %one : tensor<i32>
    %square = arith.muli %i, %i : tensor<i32>
    %cube = arith.muli %square, %i : tensor<i32>
    %product = arith.muli %square, %following : tensor<i32>
    %sum = arith.addi %cube, %product : tensor<i32>
    %scalar = tensor.extract %sum[] : tensor<i32>
    %bias = tensor.splat %scalar : !t
    %next = linalg.matmul ins(%h, %x : !t, !t) outs(%bias : !t) -> !t
    scf.yield %following, %next : tensor<i32>, !t
  }
  return %r#1 : !t
}

// The inner loop starts from a tensor that is needed after it. Only the outer one allocates: holding
// its buffers too would raise the peak.
func.func @nested(%x: !t, %n: index) -> !t attributes {most_allocations = 15, most_bytes = 768} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %zeros = tensor.splat %zero : !t
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %x) -> !t {
    %power = scf.for %j = %c0 to %n step %c1 iter_args(%inner = %outer) -> !t {
      %next = linalg.matmul ins(%inner, %x : !t, !t) outs(%zeros : !t) -> !t
      scf.yield %next : !t
    }
    %sum = arith.addi %outer, %power : !t
    scf.yield %sum : !t
  }
  return %r : !t
}

// Holding all three raises the loop's peak, but not that of the function.
func.func @below_an_earlier_peak(%x: !t, %s: i32, %n: index) -> !t
    attributes {most_allocations = 4, most_bytes = 2048} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %large = tensor.splat %s : tensor<512xi32>
  %bias = tensor.extract %large[%c0] : tensor<512xi32>
  %biases = tensor.splat %bias : !t
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%h = %x) -> !t {
    %a = linalg.matmul ins(%h, %x : !t, !t) outs(%biases : !t) -> !t
    %b = linalg.matmul ins(%a, %h : !t, !t) outs(%biases : !t) -> !t
    %c = linalg.matmul ins(%b, %a : !t, !t) outs(%biases : !t) -> !t
    scf.yield %c : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @passed_on_unchanged
// CHECK-NOT:     memref.copy
// CHECK:         return
func.func @passed_on_unchanged(%x: !t, %s: i32, %n: index) -> i32
    attributes {most_allocations = 0, most_bytes = 0} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:3 = scf.while (%i = %c0, %table = %x, %sum = %s) : (index, !t, i32) -> (index, !t, i32) {
    %goes_on = arith.cmpi slt, %i, %n : index
    scf.condition(%goes_on) %i, %table, %sum : index, !t, i32
  } do {
  ^bb0(%i: index, %table: !t, %sum: i32):
    %inner:2 = scf.for %j = %c0 to %n step %c1 iter_args(%same = %table, %part = %sum) -> (!t, i32) {
      %element = tensor.extract %same[%c0, %c1] : !t
      %more = arith.addi %part, %element : i32
      scf.yield %same, %more : !t, i32
    }
    %following = arith.addi %i, %c1 : index
    scf.yield %following, %inner#0, %inner#1 : index, !t, i32
  }
  %last = tensor.extract %r#1[%c1, %c1] : !t
  %total = arith.addi %r#2, %last : i32
  return %total : i32
}
