// RUN: conversion-opt %s --lower-vector --split-input-file --verify-diagnostics | filecheck %s

// A row outside the buffer is skipped by a branch, and lanes outside it by a mask.
// CHECK-LABEL: @out_of_bounds
// CHECK: %[[ROOM:.*]] = arith.subi %dim_{{.*}}, %arg1
// CHECK-NEXT: %[[MASK:.*]] = vector.create_mask %[[ROOM]] : vector<4xi1>
// CHECK-NOT: alloca
// CHECK: scf.if
// CHECK-NEXT: vector.maskedload %arg0[%arg1, %arg1], %[[MASK]]
// CHECK: scf.if
// CHECK-NEXT: vector.maskedload
// CHECK-NOT: vector.maskedload
func.func @out_of_bounds(%m: memref<?x?xf32>, %i: index, %pad: f32) -> vector<2x4xf32> {
  %v = vector.transfer_read %m[%i, %i], %pad : memref<?x?xf32>, vector<2x4xf32>
  return %v : vector<2x4xf32>
}

// Constant indices show that it is in bounds. The transposition happens in registers.
// CHECK-LABEL: @transposed
// CHECK-NOT: scf
// CHECK: %[[A:.*]] = vector.load %arg0[%c0{{.*}}] : memref<2x4xf32>, vector<4xf32>
// CHECK-NEXT: %[[B:.*]] = vector.load %arg0[%c1{{.*}}]
// CHECK-NEXT: vector.shuffle %[[A]], %[[B]] [0, 4]
func.func @transposed(%m: memref<2x4xf32>, %pad: f32) -> vector<4x2xf32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<2x4xf32>, vector<4x2xf32>
  return %v : vector<4x2xf32>
}

// LLVM would read eight i1 from one byte, but the buffer has a byte for each.
// CHECK-LABEL: @booleans
// CHECK: scf.for
// CHECK: memref.load
func.func @booleans(%m: memref<8xi1>, %i: index) -> vector<8xi1> {
  %v = vector.load %m[%i] : memref<8xi1>, vector<8xi1>
  return %v : vector<8xi1>
}

// CHECK-LABEL: @may_fuse
// CHECK: %[[PRODUCT:.*]] = arith.mulf %{{.*}} fastmath<contract> : vector<4xf32>
// CHECK-NEXT: arith.addf %arg2, %[[PRODUCT]] fastmath<contract>
func.func @may_fuse(%m: vector<1x4xf32>, %v: vector<1xf32>, %y: vector<4xf32>) -> vector<4xf32> {
  %r = vector.contract {
    indexing_maps = [affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} %m, %v, %y : vector<1x4xf32>, vector<1xf32> into vector<4xf32>
  return %r : vector<4xf32>
}

// CHECK-LABEL: @must_fuse
// CHECK: vector.fma %arg0, %{{.*}}, %arg2 : vector<4xf32>
func.func @must_fuse(%x: vector<4xf32>, %a: f32, %y: vector<4xf32>) -> vector<4xf32> {
  %r = vector.outerproduct %x, %a, %y : vector<4xf32>, f32
  return %r : vector<4xf32>
}

// A bare vector.print would swallow the name after it.
// CHECK-LABEL: @print
// CHECK: vector.print punctuation <close>
// CHECK-NEXT: "vector.print"()
func.func @print(%v: vector<2xf32>) {
  vector.print %v : vector<2xf32>
  return
}

// CHECK-LABEL: @tensors_stay
// CHECK-NEXT: vector.transfer_read
func.func @tensors_stay(%t: tensor<4xf32>, %i: index, %pad: f32) -> vector<4xf32> {
  %v = vector.transfer_read %t[%i], %pad : tensor<4xf32>, vector<4xf32>
  return %v : vector<4xf32>
}

// -----

func.func @scalable_scan(%v: vector<[4]xi32>, %start: vector<i32>) {
  // expected-error @+1 {{failed to legalize operation 'vector.scan'}}
  %r:2 = vector.scan <add>, %v, %start {inclusive = true, reduction_dim = 0 : i64} : vector<[4]xi32>, vector<i32>
  return
}
