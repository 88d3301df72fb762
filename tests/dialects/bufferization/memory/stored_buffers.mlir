// RUN: conversion-opt %s --buffer-deallocation-pipeline | filecheck %s

!m = memref<4xi32>

// CHECK-LABEL: func @in_a_local_buffer
// CHECK: %[[STORED:.*]] = memref.alloc() : memref<4xi32>
// CHECK: memref.load {{.*}} : memref<4xi32>
// CHECK-NEXT: memref.dealloc %[[STORED]]
func.func @in_a_local_buffer(%i: index) -> i32 {
  %a = memref.alloc() : !m
  %box = memref.alloca() : memref<!m>
  memref.store %a, %box[] : memref<!m>
  %loaded = memref.load %box[] : memref<!m>
  %x = memref.load %loaded[%i] : !m
  return %x : i32
}

// CHECK-LABEL: func @in_an_argument
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: %[[OTHER:.*]] = memref.alloc
// CHECK-NEXT: memref.store
// CHECK-NEXT: arith.select
// CHECK-NEXT: memref.store
// CHECK-NEXT: memref.dealloc %[[OTHER]]
// CHECK-NEXT: return
func.func @in_an_argument(%box: memref<!m>, %p: i1, %i: index, %x: i32) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  memref.store %a, %box[] : memref<!m>
  %either = arith.select %p, %a, %b : !m
  memref.store %x, %either[%i] : !m
  return
}

// CHECK-LABEL: func @grown
// CHECK-NEXT: %[[OLD:.*]] = memref.load
// CHECK: memref.copy
// CHECK-NEXT: memref.dealloc %[[OLD]]
// CHECK-NOT: memref.dealloc
func.func @grown(%box: memref<memref<?xi32>>, %size: index) {
  %old = memref.load %box[] : memref<memref<?xi32>>
  %new = memref.realloc %old(%size) : memref<?xi32> to memref<?xi32>
  memref.store %new, %box[] : memref<memref<?xi32>>
  return
}
