// RUN: conversion-opt %s --canonicalize | filecheck %s

// CHECK-LABEL: @integers_wrap
// CHECK-NEXT: %[[SUM:.*]] = arith.constant -56 : i8
// CHECK-NEXT: %[[HALF:.*]] = arith.constant 100 : i8
// CHECK-NEXT: return %[[SUM]], %[[HALF]]
func.func @integers_wrap() -> (i8, i8) {
  %a = arith.constant 100 : i8
  %two = arith.constant 2 : i8
  %sum = arith.addi %a, %a : i8
  %half = arith.divui %sum, %two : i8
  return %sum, %half : i8, i8
}

// CHECK-LABEL: @undefined_results_stay
// CHECK: arith.divsi
// CHECK: arith.shli
// CHECK: arith.divf
func.func @undefined_results_stay() -> (i8, i8, f32) {
  %zero = arith.constant 0 : i8
  %nine = arith.constant 9 : i8
  %none = arith.constant 0.0 : f32
  %0 = arith.divsi %nine, %zero : i8
  %1 = arith.shli %nine, %nine : i8
  %2 = arith.divf %none, %none : f32
  return %0, %1, %2 : i8, i8, f32
}

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0
func.func @identities(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %0 = arith.addi %zero, %x : i32
  %1 = arith.muli %0, %one : i32
  %2 = arith.index_cast %1 : i32 to index
  %3 = arith.index_cast %2 : index to i32
  %same = arith.cmpi sle, %3, %x : i32
  %4 = arith.select %same, %3, %zero : i32
  return %4 : i32
}

// CHECK-LABEL: @a_narrowing_cast_stays
// CHECK-COUNT-2: arith.index_cast
func.func @a_narrowing_cast_stays(%x: index) -> index {
  %0 = arith.index_cast %x : index to i8
  %1 = arith.index_cast %0 : i8 to index
  return %1 : index
}

// CHECK-LABEL: @constants_meet_at_the_top
// CHECK-NEXT: %[[C:.*]] = arith.constant 3.000000e+00 : f32
// CHECK-NOT: arith.constant
// CHECK: scf.yield %[[C]]
// CHECK: arith.addf %arg1, %[[C]]
func.func @constants_meet_at_the_top(%c: i1, %x: f32) -> f32 {
  %r = scf.if %c -> f32 {
    %half = arith.constant 1.5 : f32
    %0 = arith.addf %half, %half : f32
    scf.yield %0 : f32
  } else {
    %three = arith.constant 3.0 : f32
    %0 = arith.addf %x, %three : f32
    scf.yield %0 : f32
  }
  return %r : f32
}
