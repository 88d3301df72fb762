// Inside a region, the size of an `alloc` is an affine symbol, and that of an `alloca` is none.
// RUN: conversion-opt %s --promote-buffers-to-stack | filecheck %s

// CHECK: memref.alloca() : memref<2xf32>
// CHECK: scf.if
// CHECK-NEXT: memref.alloca() : memref<4xf32>
// CHECK-NEXT: memref.alloca() : memref<8xf32>
// CHECK-NEXT: %[[N:.*]] = arith.constant 4 : index
// CHECK-NEXT: affine.for {{.*}} to %[[N]]
func.func @f(%c: i1, %x: f32) {
  %c0 = arith.constant 0 : index
  %top = memref.alloc() : memref<2xf32>
  %m = memref.dim %top, %c0 : memref<2xf32>
  scf.if %c {
    %measured = memref.alloc() : memref<4xf32>
    %other = memref.alloc() : memref<8xf32>
    %n = memref.dim %measured, %c0 : memref<4xf32>
    affine.for %i = %m to %n {
      affine.store %x, %other[%i] : memref<8xf32>
    }
  }
  return
}
