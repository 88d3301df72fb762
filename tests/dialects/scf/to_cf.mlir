// RUN: conversion-opt %s --convert-scf-to-cf --check-passes | filecheck %s
// RUN: conversion-opt %s --scf-forall-to-for --check-passes | filecheck %s --check-prefix=FOR

// CHECK-LABEL: @for
// CHECK: cf.br ^bb1(%c0, %arg0 : index, index)
// CHECK-NEXT: ^bb1(%[[I:.*]]: index, %[[SUM:.*]]: index):
// CHECK-NEXT: %[[GOES_ON:.*]] = arith.cmpi slt, %[[I]], %arg0
// CHECK-NEXT: cf.cond_br %[[GOES_ON]], ^bb2, ^bb3
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: %[[MORE:.*]] = arith.addi %[[SUM]], %[[I]]
// CHECK-NEXT: %[[NEXT:.*]] = arith.addi %[[I]], %c2
// CHECK-NEXT: cf.br ^bb1(%[[NEXT]], %[[MORE]] : index, index) {llvm.loop_annotation = "hint"}
// CHECK-NEXT: ^bb3:
// CHECK-NEXT: return %[[SUM]]
func.func @for(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c0 to %n step %c2 iter_args(%sum = %n) -> index {
    %more = arith.addi %sum, %i : index
    scf.yield %more : index
  } {llvm.loop_annotation = "hint"}
  return %r : index
}

// CHECK-LABEL: @unsigned
// CHECK: arith.cmpi ult
// CHECK-NOT: scf.
func.func @unsigned(%a: i8, %b: i8) -> (i8, i8) {
  %from = arith.constant 126 : i8
  %to = arith.constant 129 : i8
  %one = arith.constant 1 : i8
  %r:2 = scf.for unsigned %i = %from to %to step %one iter_args(%x = %a, %y = %b) -> (i8, i8) : i8 {
    scf.yield %y, %x : i8, i8
  }
  return %r#0, %r#1 : i8, i8
}

func.func @while(%n: index) -> (index, i1) {
  %c1 = arith.constant 1 : index
  %r:2 = scf.while (%left = %n) : (index) -> (index, i1) {
    %goes_on = arith.cmpi sgt, %left, %c1 : index
    scf.if %goes_on {
      vector.print %left : index
    }
    scf.condition(%goes_on) %left, %goes_on : index, i1
  } do {
  ^bb0(%left: index, %flag: i1):
    %half = scf.if %flag -> index {
      %shifted = arith.shrui %left, %c1 : index
      scf.yield %shifted : index
    } else {
      scf.yield %c1 : index
    }
    scf.yield %half : index
  }
  return %r#0, %r#1 : index, i1
}

func.func @region(%c: i1, %a: f32, %b: f32) -> f32 {
  %r = scf.execute_region -> f32 {
    cf.cond_br %c, ^first, ^second
  ^first:
    scf.yield %a : f32
  ^second:
    scf.yield %b : f32
  }
  return %r : f32
}

func.func @parallel(%n: index) -> (index, index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r:2 = scf.parallel (%i, %j) = (%c1, %c1) to (%n, %c4) step (%c1, %c1) init (%n, %c1) -> (index, index) {
    scf.reduce(%i, %j : index, index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }, {
    ^bb0(%a: index, %b: index):
      %is_larger = arith.cmpi sgt, %a, %b : index
      %larger = scf.if %is_larger -> index {
        scf.yield %a : index
      } else {
        scf.yield %b : index
      }
      scf.reduce.return %larger : index
    }
  }
  return %r#0, %r#1 : index, index
}

// FOR-LABEL: @forall
// FOR: scf.for %[[I:.*]] = %c1 to %c5 step %c2
// FOR-NEXT: scf.for %[[J:.*]] = %c0 to %dim step %c1
// FOR-NEXT: memref.store %[[I]], %arg0[%[[I]], %[[J]]]
func.func @forall(%m: memref<5x?xindex>) {
  %last = index.constant 1
  %n = memref.dim %m, %last : memref<5x?xindex>
  scf.forall (%i, %j) = (1, 0) to (5, %n) step (2, 1) {
    memref.store %i, %m[%i, %j] : memref<5x?xindex>
  }
  return
}

// A case that differs from another only above bit 32 stays apart.
// CHECK-LABEL: @switch
// CHECK: cf.switch %{{.*}} : i64
// CHECK-NOT: scf.
func.func @switch(%i: index, %a: f32, %b: f32) -> f32 {
  scf.index_switch %i
  default {
    vector.print %i : index
  }
  %r = scf.index_switch %i -> f32
  case 4294967296 { scf.yield %a : f32 }
  case 1 { scf.yield %a : f32 }
  default { scf.yield %b : f32 }
  return %r : f32
}

// CHECK-LABEL: @one_block
// CHECK-NEXT: memref.alloca_scope
// CHECK-NEXT: scf.if
// CHECK-NEXT: scf.if
func.func @one_block(%c: i1) {
  memref.alloca_scope {
    scf.if %c {
      scf.if %c {
        vector.print %c : i1
      }
    }
  }
  return
}
