// RUN: conversion-opt %s --split-input-file --allow-unregistered-dialect --inline | filecheck %s

// CHECK-NOT: func.func private
// CHECK-LABEL: @chain(
// CHECK-NEXT: %[[A:.*]] = arith.addi %arg0, %arg0
// CHECK-NEXT: %[[B:.*]] = arith.addi %[[A]], %[[A]]
// CHECK-NEXT: return %[[B]]
func.func private @double(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
func.func private @quadruple(%x: i32) -> i32 {
  %0 = call @double(%x) : (i32) -> i32
  %1 = call @double(%0) : (i32) -> i32
  return %1 : i32
}
func.func @chain(%x: i32) -> i32 {
  %0 = call @quadruple(%x) : (i32) -> i32
  return %0 : i32
}

// -----

// CHECK-LABEL: @blocks(
// CHECK-NEXT: cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: cf.br ^bb3(%arg1 : i32)
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: cf.br ^bb3(%arg2 : i32)
// CHECK-NEXT: ^bb3(%[[R:.*]]: i32):
// CHECK-NEXT: scf.if
// CHECK-NEXT: func.call @pick(%arg0, %[[R]], %[[R]])
func.func @blocks(%c: i1, %x: i32, %y: i32) {
  %0 = call @pick(%c, %x, %y) : (i1, i32, i32) -> i32
  scf.if %c {
    %1 = func.call @pick(%c, %0, %0) : (i1, i32, i32) -> i32
  }
  return
}
func.func private @pick(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^a, ^b
^a:
  return %x : i32
^b:
  return %y : i32
}

// -----

// CHECK-LABEL: @kept(
// CHECK-NEXT: call @even
// CHECK-NEXT: call @outside
// CHECK-NEXT: call @marked
// CHECK-NEXT: call @empty() {no_inline}
// CHECK-NEXT: call @unknown
// CHECK-NEXT: memref.alloca
// CHECK-NEXT: affine.for
// CHECK-NEXT: call @stack
func.func @kept() {
  call @even() : () -> ()
  call @outside() : () -> ()
  call @marked() : () -> ()
  call @empty() {no_inline} : () -> ()
  call @unknown() : () -> ()
  call @stack() : () -> ()
  affine.for %i = 0 to 1000000 {
    func.call @stack() : () -> ()
  }
  return
}
// CHECK-LABEL: func.func private @even
// CHECK-NEXT: call @odd
func.func private @even() {
  call @empty() : () -> ()
  call @odd() : () -> ()
  return
}
func.func private @odd() {
  call @even() : () -> ()
  return
}
func.func private @outside()
func.func private @marked() attributes {no_inline} { return }
func.func private @empty() { return }
func.func private @unknown() {
  "acme.return_address"() : () -> ()
  return
}
func.func private @stack() {
  %0 = memref.alloca() : memref<64xf32>
  return
}

// -----

// An affine symbol stays one: it is hoisted, or else the call stays.
// CHECK-LABEL: @symbols(
// CHECK-NEXT: %[[N:.*]] = arith.index_cast %arg0
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 4
// CHECK-NEXT: affine.for %{{.*}} = 0 to %[[N]]
// CHECK: %[[W:.*]] = arith.index_cast %[[I]]
// CHECK-NEXT: call @count(%[[W]])
func.func @symbols(%w: i32) {
  affine.for %i = 0 to 4 {
    func.call @count(%w) : (i32) -> ()
    %v = arith.index_cast %i : index to i32
    func.call @count(%v) : (i32) -> ()
  }
  return
}
func.func private @count(%w: i32) {
  %n = arith.index_cast %w : i32 to index
  affine.for %i = 0 to %n {
    vector.print %i : index
  }
  return
}
