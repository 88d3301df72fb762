// A temporary that shares its allocation with a result is no arena for the caller to reuse.

// RUN: conversion-opt %s --bufferize=prefer=memory --run | filecheck %s --match-full-lines

// CHECK: ( 1, 1, 1, 1 )
// CHECK: ( 5, 5, 5, 5 )
// CHECK: ( 7, 7, 7, 7 )
func.func private @sevens(%x: i32) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  scf.for %i = %c0 to %c1 step %c1 {
    %scratch = tensor.splat %one : tensor<4xi32>
    %size = arith.addi %i, %c1 : index
    %varying = tensor.splat %one[%size] : tensor<?xi32>
    %element = tensor.extract %varying[%c0] : tensor<?xi32>
    %ones = vector.transfer_read %scratch[%c0], %element : tensor<4xi32>, vector<4xi32>
    vector.print %ones : vector<4xi32>
  }
  %buffer = memref.alloc() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%buffer : memref<4xi32>)
  %result = bufferization.to_tensor %buffer : memref<4xi32> to tensor<4xi32>
  return %result : tensor<4xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %five = arith.constant 5 : i32
  %seven = arith.constant 7 : i32
  %result = call @sevens(%seven) : (i32) -> tensor<4xi32>
  %other = tensor.splat %five : tensor<4xi32>
  %fives = vector.transfer_read %other[%c0], %five : tensor<4xi32>, vector<4xi32>
  %sevens = vector.transfer_read %result[%c0], %five : tensor<4xi32>, vector<4xi32>
  vector.print %fives : vector<4xi32>
  vector.print %sevens : vector<4xi32>
  return
}
