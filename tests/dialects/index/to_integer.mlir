// RUN: conversion-opt %s --convert-index-to-integer=bits=32 | filecheck %s
// RUN: conversion-opt %s --convert-index-to-integer=bits=16 --run | filecheck %s --check-prefix=RAN
// RUN: conversion-opt %s --convert-index-to-integer --run | filecheck %s --check-prefix=RAN

// CHECK-LABEL: @triangle(%arg0: i32) -> i32
// CHECK: scf.for {{.*}} -> (i32) : i32
// CHECK: arith.addi {{.*}} : i32
func.func @triangle(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = index.constant 1
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0) -> index {
    %next = index.add %s, %i
    scf.yield %next : index
  }
  return %sum : index
}

// CHECK-LABEL: @halvings
// CHECK: cf.cond_br {{.*}} : i32, i32
// CHECK-NOT: index
func.func @halvings(%n: index) -> index {
  %c0 = index.constant 0
  %c1 = index.constant 1
  cf.br ^loop(%n, %c0 : index, index)
^loop(%left: index, %steps: index):
  %half = index.shru %left, %c1
  %more = arith.addi %steps, %c1 : index
  %goes_on = index.cmp ugt(%half, %c0)
  cf.cond_br %goes_on, ^loop(%half, %more : index, index), ^done
^done:
  return %more : index
}

// These ops take nothing but an index.
// CHECK-LABEL: @needs_index
// CHECK: %[[I:.*]] = arith.index_cast %arg0 : i32 to index
// CHECK: scf.index_switch %[[I]] -> i32
// CHECK: affine.for %[[J:.*]] = 0 to %[[I]] {{.*}} -> (i32)
// CHECK: arith.index_cast %[[J]] : index to i32
// CHECK: memref.store {{.*}} : memref<4xindex>
func.func @needs_index(%i: index) -> index {
  %m = memref.alloca() : memref<4xindex>
  %start = scf.index_switch %i -> index
  case 3 {
    %c100 = arith.constant 100 : index
    scf.yield %c100 : index
  }
  default {
    scf.yield %i : index
  }
  %sum = affine.for %j = 0 to %i iter_args(%s = %start) -> index {
    %next = arith.addi %s, %j : index
    affine.yield %next : index
  }
  memref.store %sum, %m[%i] : memref<4xindex>
  %back = memref.load %m[%i] : memref<4xindex>
  return %back : index
}

// CHECK-LABEL: @affine_symbols
// CHECK-NEXT: %[[N:.*]] = arith.index_cast %arg0 : i32 to index
// CHECK-NEXT: affine.for
// CHECK-NEXT: arith.addi %[[N]], %[[N]] : index
func.func @affine_symbols(%n: index) {
  affine.for %i = 0 to 4 {
    %twice = arith.addi %n, %n : index
    affine.for %j = 0 to %twice {
    }
  }
  return
}

// CHECK-LABEL: @main
// CHECK: constant @halvings : (i32) -> i32
// CHECK: arith.extsi {{.*}} : i8 to i32
// CHECK: arith.extui {{.*}} : i8 to i32
func.func @main() {
  %c3 = index.constant 3
  %c10 = index.constant 10
  %0 = call @triangle(%c10) : (index) -> index
  // RAN: 45
  vector.print %0 : index
  %f = func.constant @halvings : (index) -> index
  %1 = func.call_indirect %f(%0) : (index) -> index
  // RAN-NEXT: 6
  vector.print %1 : index
  %2 = call @needs_index(%c3) : (index) -> index
  // RAN-NEXT: 103
  vector.print %2 : index
  %byte = arith.constant -7 : i8
  %signed = index.casts %byte : i8 to index
  %unsigned = arith.index_castui %byte : i8 to index
  %floor = index.floordivs %signed, %c3
  %3 = index.add %floor, %unsigned
  %wide = index.casts %3 : index to i64
  // RAN-NEXT: 246
  vector.print %wide : i64
  return
}
