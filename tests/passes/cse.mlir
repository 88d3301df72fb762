// RUN: conversion-opt %s --cse | filecheck %s

// CHECK-LABEL: @equal_ops_merge
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %arg0, %arg0 : i32
// CHECK-NEXT: %[[OTHER:.*]] = arith.addi %arg0, %arg0 overflow<nsw>
// CHECK-NEXT: return %[[SUM]], %[[SUM]], %[[OTHER]]
func.func @equal_ops_merge(%x: i32) -> (i32, i32, i32) {
  %0 = arith.addi %x, %x : i32
  %1 = arith.addi %x, %x : i32
  %2 = arith.addi %x, %x overflow<nsw> : i32
  %dead = arith.muli %0, %1 : i32
  return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL: @only_what_dominates
// CHECK-NEXT: %[[SUM:.*]] = arith.addi
// CHECK: arith.muli %[[SUM]], %[[SUM]]
// CHECK: arith.muli %[[SUM]], %[[SUM]]
// CHECK: arith.muli %[[SUM]], %[[SUM]]
func.func @only_what_dominates(%x: i32, %c: i1) -> i32 {
  %0 = arith.addi %x, %x : i32
  scf.if %c {
    %1 = arith.addi %x, %x : i32
    %2 = arith.muli %0, %1 : i32
    vector.print %2 : i32
  }
  cf.cond_br %c, ^left, ^right
^left:
  %3 = arith.muli %0, %0 : i32
  return %3 : i32
^right:
  %4 = arith.muli %0, %0 : i32
  return %4 : i32
}

// CHECK-LABEL: @effects_keep_ops_apart
// CHECK-COUNT-2: memref.alloc
// CHECK-COUNT-2: memref.load
func.func @effects_keep_ops_apart(%x: i32) -> (i32, i32) {
  %a = memref.alloc() : memref<i32>
  %b = memref.alloc() : memref<i32>
  %0 = memref.load %a[] : memref<i32>
  memref.copy %b, %a : memref<i32> to memref<i32>
  %1 = memref.load %a[] : memref<i32>
  return %0, %1 : i32, i32
}
