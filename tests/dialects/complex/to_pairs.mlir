// RUN: conversion-opt %s --convert-complex-to-pairs | filecheck %s
// RUN: conversion-opt %s --run | filecheck %s --check-prefix=RAN
// RUN: conversion-opt %s --convert-complex-to-pairs --run | filecheck %s --check-prefix=RAN

!c = complex<f32>

// CHECK-LABEL: @show(%arg0: f32, %arg1: f32)
// CHECK-NEXT: vector.print %arg0
// CHECK-NEXT: vector.print %arg1
func.func @show(%z: !c) {
  %re = complex.re %z : !c
  %im = complex.im %z : !c
  vector.print %re : f32
  vector.print %im : f32
  return
}

// CHECK-LABEL: @power(%arg0: f32, %arg1: f32, %arg2: index) -> (f32, f32)
// CHECK-NOT: complex
// CHECK: scf.for {{.*}} -> (f32, f32)
// CHECK-NOT: complex
func.func @power(%z: !c, %n: index) -> !c {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = complex.constant [1.0 : f32, 0.0 : f32] : !c
  %p = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %one) -> !c {
    %next = complex.mul %so_far, %z : !c
    scf.yield %next : !c
  }
  return %p : !c
}

// CHECK-LABEL: @grow
// CHECK-NOT: complex
// CHECK: scf.while {{.*}} : (f32, f32) -> (f32, f32)
// CHECK-NOT: complex
// CHECK: cf.cond_br {{.*}} : f32, f32), ^
// CHECK-COUNT-2: arith.select
func.func @grow(%z: !c, %flip: i1) -> !c {
  %limit = arith.constant 15.0 : f32
  %big = scf.while (%w = %z) : (!c) -> !c {
    %size = complex.abs %w : !c
    %is_small = arith.cmpf olt, %size, %limit : f32
    scf.condition(%is_small) %w : !c
  } do {
  ^bb0(%w: !c):
    %twice = complex.add %w, %w : !c
    scf.yield %twice : !c
  }
  %is_same = complex.eq %big, %z : !c
  cf.cond_br %is_same, ^done(%z : !c), ^turn
^turn:
  %mirrored = complex.conj %big : !c
  %chosen = arith.select %flip, %mirrored, %big : !c
  cf.br ^done(%chosen : !c)
^done(%result: !c):
  return %result : !c
}

// CHECK-LABEL: @through_memory
// CHECK: %[[Z:.*]] = complex.create %arg0, %arg1
// CHECK-NEXT: memref.store %[[Z]]
// CHECK-NEXT: %[[BACK:.*]] = memref.load
// CHECK-NEXT: complex.re %[[BACK]]
// CHECK-NEXT: complex.im %[[BACK]]
func.func @through_memory(%z: !c) -> !c {
  %m = memref.alloca() : memref<!c>
  memref.store %z, %m[] : memref<!c>
  %back = memref.load %m[] : memref<!c>
  return %back : !c
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %z = complex.constant [3.0 : f32, 4.0 : f32] : !c
  %square = call @power(%z, %c2) : (!c, index) -> !c
  // RAN: -7
  // RAN-NEXT: 24
  call @show(%square) : (!c) -> ()
  %grown = call @grow(%z, %true) : (!c, i1) -> !c
  // RAN-NEXT: 12
  // RAN-NEXT: -16
  call @show(%grown) : (!c) -> ()
  %steep = complex.div %square, %z : !c
  %stored = call @through_memory(%steep) : (!c) -> !c
  // RAN-NEXT: 3
  // RAN-NEXT: 4
  call @show(%stored) : (!c) -> ()
  %huge = complex.constant [4.0e30 : f32, 2.0e30 : f32] : !c
  %opposite = complex.neg %huge : !c
  %flat = complex.div %opposite, %huge : !c
  %moved = complex.sub %flat, %z : !c
  // RAN-NEXT: -4
  // RAN-NEXT: -4
  call @show(%moved) : (!c) -> ()
  %zero = complex.sub %z, %z : !c
  %size = complex.abs %zero : !c
  // RAN-NEXT: 0
  vector.print %size : f32
  return
}
