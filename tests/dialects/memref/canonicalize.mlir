// RUN: conversion-opt %s --canonicalize | filecheck %s

// CHECK-LABEL: @sizes
// CHECK-NOT: memref.
// CHECK: return %c4, %arg0, %c2
func.func @sizes(%n: index) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc(%n) : memref<4x?xf32>
  %any = memref.cast %m : memref<4x?xf32> to memref<?x?xf32>
  %0 = memref.dim %any, %c0 : memref<?x?xf32>
  %1 = memref.dim %any, %c1 : memref<?x?xf32>
  %2 = memref.rank %any : memref<?x?xf32>
  return %0, %1, %2 : index, index, index
}

// CHECK-LABEL: @casts_cancel
// CHECK-NEXT: return %arg0
func.func @casts_cancel(%m: memref<4xf32>) -> memref<4xf32> {
  %0 = memref.cast %m : memref<4xf32> to memref<*xf32>
  %1 = memref.cast %0 : memref<*xf32> to memref<4xf32>
  memref.copy %1, %m : memref<4xf32> to memref<4xf32>
  return %1 : memref<4xf32>
}

// CHECK-LABEL: @never_read
// CHECK-NEXT: return
func.func @never_read(%from: memref<4xf32>, %x: f32, %i: index) {
  %m = memref.alloc() : memref<4xf32>
  memref.copy %from, %m : memref<4xf32> to memref<4xf32>
  memref.store %x, %m[%i] : memref<4xf32>
  memref.dealloc %m : memref<4xf32>
  return
}

// CHECK-LABEL: @a_stored_buffer_stays
// CHECK-NEXT: memref.alloc
func.func @a_stored_buffer_stays(%box: memref<memref<4xf32>>) {
  %m = memref.alloc() : memref<4xf32>
  memref.store %m, %box[] : memref<memref<4xf32>>
  return
}

// CHECK-LABEL: @constant_size
// CHECK-NEXT: %[[M:.*]] = memref.alloc(%arg0) : memref<8x?xf32>
// CHECK-NEXT: memref.cast %[[M]] : memref<8x?xf32> to memref<?x?xf32>
func.func @constant_size(%n: index) -> memref<?x?xf32> {
  %c8 = arith.constant 8 : index
  %m = memref.alloc(%c8, %n) : memref<?x?xf32>
  return %m : memref<?x?xf32>
}
