// RUN: conversion-opt %s --check-passes --buffer-loop-hoisting | filecheck %s --check-prefix=LOOP
// RUN: conversion-opt %s --check-passes --buffer-hoisting | filecheck %s --check-prefix=BRANCH
// RUN: conversion-opt %s --check-passes --promote-buffers-to-stack | filecheck %s --check-prefix=STACK
// RUN: conversion-opt %s --check-passes --optimize-allocation-liveness | filecheck %s --check-prefix=EARLY
// RUN: conversion-opt %s --check-passes --drop-equivalent-buffer-results | filecheck %s --check-prefix=DROP
// RUN: conversion-opt %s --check-passes --buffer-results-to-out-params=add-result-attr | filecheck %s --check-prefix=OUT
// RUN: conversion-opt %s --check-passes --buffer-results-to-out-params="hoist-static-allocs hoist-dynamic-allocs" | filecheck %s --check-prefix=HOIST

// LOOP-LABEL: @temporaries
// LOOP: memref.alloc() : memref<2xi32>
// LOOP-NEXT: scf.for
// BRANCH-LABEL: @temporaries
// BRANCH: memref.alloc() : memref<3xi32>
// BRANCH-NEXT: scf.if
// STACK-LABEL: @temporaries
// STACK: memref.alloc() : memref<2xi32>
// STACK: memref.alloca() : memref<3xi32>
// STACK: memref.alloc() : memref<300xi32>
// EARLY-LABEL: @temporaries
// EARLY: linalg.fill {{.*}} memref<300xi32>
// EARLY-NEXT: memref.dealloc
func.func @temporaries(%x: i32, %p: i1, %out: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %each = memref.alloc() : memref<2xi32>
    linalg.fill ins(%x : i32) outs(%each : memref<2xi32>)
    memref.copy %each, %out : memref<2xi32> to memref<2xi32>
  }
  scf.if %p {
    %sometimes = memref.alloc() : memref<3xi32>
    linalg.fill ins(%x : i32) outs(%sometimes : memref<3xi32>)
  }
  %large = memref.alloc() : memref<300xi32>
  linalg.fill ins(%x : i32) outs(%large : memref<300xi32>)
  memref.store %x, %out[%c0] : memref<2xi32>
  memref.dealloc %large : memref<300xi32>
  return
}

// DROP-LABEL: @three(
// DROP-SAME: -> (memref<2xi32>, memref<?xi32>) {
// OUT-LABEL: @three(
// OUT-SAME: %arg5: memref<?xi32> {bufferize.result}) {
// OUT: memref.copy %alloc, %arg4
// OUT-NEXT: memref.dealloc %alloc
// HOIST-LABEL: @three(
// HOIST-SAME: %arg3: memref<2xi32>, %arg4: memref<2xi32>, %arg5: memref<?xi32>) {
// HOIST-NEXT: linalg.fill {{.*}} outs(%arg4
// HOIST-NEXT: linalg.fill {{.*}} outs(%arg5
// HOIST-NEXT: memref.copy %arg0, %arg3
// HOIST-NEXT: return
func.func private @three(%m: memref<2xi32>, %x: i32, %n: index) -> (memref<2xi32>, memref<2xi32>, memref<?xi32>) {
  %static = memref.alloc() : memref<2xi32>
  linalg.fill ins(%x : i32) outs(%static : memref<2xi32>)
  %dynamic = memref.alloc(%n) : memref<?xi32>
  linalg.fill ins(%x : i32) outs(%dynamic : memref<?xi32>)
  return %m, %static, %dynamic : memref<2xi32>, memref<2xi32>, memref<?xi32>
}

// DROP-LABEL: @caller
// DROP: memref.store {{.*}}, %arg0
// HOIST-LABEL: @caller
// HOIST: memref.alloc(%c1) : memref<?xi32>
func.func @caller(%m: memref<2xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:3 = call @three(%m, %x, %c1) : (memref<2xi32>, i32, index) -> (memref<2xi32>, memref<2xi32>, memref<?xi32>)
  %a = memref.load %r#1[%c0] : memref<2xi32>
  memref.store %a, %r#0[%c1] : memref<2xi32>
  %b = memref.load %r#2[%c0] : memref<?xi32>
  return %b : i32
}
