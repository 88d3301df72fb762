// What `to_tensor` and `materialize_in_destination` mean, before and after each way to bufferize.

// RUN: conversion-opt %s --split-input-file --run | filecheck %s --match-full-lines
// RUN: conversion-opt %s --split-input-file --cse --canonicalize --bufferize --run | filecheck %s --match-full-lines
// RUN: conversion-opt %s --split-input-file --eliminate-empty-tensors --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline --run | filecheck %s --match-full-lines

// A tensor of a buffer that nothing has written yet sees the writes before its use.

// CHECK: ( 0, 2, 4 )
func.func @main() -> tensor<3xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %m = memref.alloc() : memref<3xi32>
  %early = bufferization.to_tensor %m : memref<3xi32> to tensor<3xi32>
  scf.for %i = %c0 to %c3 step %c1 {
    %x = arith.index_cast %i : index to i32
    memref.store %x, %m[%i] : memref<3xi32>
  }
  %r = arith.addi %early, %early : tensor<3xi32>
  memref.dealloc %m : memref<3xi32>
  return %r : tensor<3xi32>
}

// -----

// So two equal reads of it differ, if the buffer is written between them.

// CHECK: 4
// CHECK-NEXT: 7
func.func @main() -> (i32, i32) {
  %four = arith.constant 4 : i32
  %seven = arith.constant 7 : i32
  %m = memref.alloc() : memref<i32>
  %early = bufferization.to_tensor %m : memref<i32> to tensor<i32>
  memref.store %four, %m[] : memref<i32>
  %first = tensor.extract %early[] : tensor<i32>
  memref.store %seven, %m[] : memref<i32>
  %second = tensor.extract %early[] : tensor<i32>
  memref.dealloc %m : memref<i32>
  return %first, %second : i32, i32
}

// -----

// Any other is a snapshot.

// CHECK: 4
func.func @main() -> i32 {
  %four = arith.constant 4 : i32
  %seven = arith.constant 7 : i32
  %m = memref.alloc() : memref<i32>
  memref.store %four, %m[] : memref<i32>
  %snapshot = bufferization.to_tensor %m : memref<i32> to tensor<i32>
  memref.store %seven, %m[] : memref<i32>
  %r = tensor.extract %snapshot[] : tensor<i32>
  memref.dealloc %m : memref<i32>
  return %r : i32
}

// -----

// Rows that a loop materializes reach the buffer, though nothing uses the loop's result.

// CHECK: ( ( 1, 1 ), ( 2, 2 ) )
memref.global @rows : memref<2x2xi32> = dense<0>
func.func @main() -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %m = memref.get_global @rows : memref<2x2xi32>
  %t = bufferization.to_tensor %m restrict writable : memref<2x2xi32> to tensor<2x2xi32>
  scf.for %i = %c0 to %c2 step %c1 iter_args(%rows = %t) -> tensor<2x2xi32> {
    %number = arith.addi %i, %c1 : index
    %x = arith.index_cast %number : index to i32
    %new = tensor.splat %x : tensor<2xi32>
    %old = tensor.extract_slice %rows[%i, 0] [1, 2] [1, 1] : tensor<2x2xi32> to tensor<2xi32>
    %row = bufferization.materialize_in_destination %new in %old : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    %next = tensor.insert_slice %row into %rows[%i, 0] [1, 2] [1, 1] : tensor<2xi32> into tensor<2x2xi32>
    scf.yield %next : tensor<2x2xi32>
  }
  %r = vector.load %m[%c0, %c0] : memref<2x2xi32>, vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// -----

// An empty tensor that is materialized in does not become a window of what it is inserted into:
// that could not be written.

// CHECK: ( 1, 8, 8, 4 )
func.func @main() -> tensor<4xi32> {
  %numbers = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %eights = arith.constant dense<8> : tensor<2xi32>
  %e = tensor.empty() : tensor<2xi32>
  %placed = bufferization.materialize_in_destination %eights in %e : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %r = tensor.insert_slice %placed into %numbers[1] [2] [1] : tensor<2xi32> into tensor<4xi32>
  return %r : tensor<4xi32>
}

// -----

// A memref is not filled early while its old elements are still to be loaded.

// CHECK: 2
// CHECK-NEXT: 6
memref.global @cell : memref<i32> = dense<2>
func.func @main() -> (i32, i32) {
  %six = arith.constant 6 : i32
  %m = memref.get_global @cell : memref<i32>
  %e = tensor.empty() : tensor<i32>
  %filled = linalg.fill ins(%six : i32) outs(%e : tensor<i32>) -> tensor<i32>
  %old = memref.load %m[] : memref<i32>
  bufferization.materialize_in_destination %filled in restrict writable %m : (tensor<i32>, memref<i32>) -> ()
  %new = memref.load %m[] : memref<i32>
  return %old, %new : i32, i32
}

// -----

// A fill of a memref has no result, and is not dead for that.

// CHECK: 3
func.func @main() -> i32 {
  %three = arith.constant 3 : i32
  %five = arith.constant 5 : i32
  %m = memref.alloca() : memref<i32>
  linalg.fill ins(%three : i32) outs(%m : memref<i32>)
  linalg.fill ins(%five : i32) outs(%m : memref<i32>)
  linalg.fill ins(%three : i32) outs(%m : memref<i32>)
  %r = memref.load %m[] : memref<i32>
  return %r : i32
}

// -----

// Its first use is a loop that only passes it on. A write after that is not seen.

// CHECK: 1701
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seen = arith.constant 1701 : i32
  %unseen = arith.constant 2 : i32
  %buffer = memref.alloc() : memref<i32>
  %early = bufferization.to_tensor %buffer : memref<i32> to tensor<i32>
  memref.store %seen, %buffer[] : memref<i32>
  %passed = scf.for %i = %c0 to %c1 step %c1 iter_args(%t = %early) -> tensor<i32> {
    scf.yield %t : tensor<i32>
  }
  memref.store %unseen, %buffer[] : memref<i32>
  %x = tensor.extract %passed[] : tensor<i32>
  return %x : i32
}
