// The calling convention and the descriptors are MLIR's.
// RUN: conversion-opt %s --lower-to-llvm | sed 's/!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>/ROW/g' | filecheck %s
// RUN: conversion-opt %s --lower-to-llvm="use-generic-functions" | filecheck %s --check-prefix=GENERIC
// RUN: conversion-opt %s --finalize-memref-to-llvm="use-aligned-alloc index-bitwidth=32" | filecheck %s --check-prefix=PARTIAL

// CHECK-LABEL: llvm.func @sum(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64, %arg5: i8 {llvm.signext}) -> !llvm.struct<(f32, i64)>
// CHECK: %[[ADDRESS:.*]] = llvm.getelementptr inbounds|nuw %arg1[3] : (!llvm.ptr) -> !llvm.ptr, f32
// CHECK-NEXT: %[[X:.*]] = llvm.load %[[ADDRESS]] : !llvm.ptr -> f32
// CHECK-NEXT: %[[SUM:.*]] = llvm.fadd %[[X]], %[[X]] {fastmathFlags = #llvm.fastmath<nnan>} : f32
// CHECK: llvm.insertvalue %arg3, %{{.*}}[1] : !llvm.struct<(f32, i64)>
// CHECK-LABEL: llvm.func @_mlir_ciface_sum(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i8 {llvm.signext}) {
// CHECK-NEXT: llvm.load %arg1 : !llvm.ptr -> ROW
// CHECK: %[[BOTH:.*]] = llvm.call @sum(
// CHECK-NEXT: llvm.store %[[BOTH]], %arg0
// PARTIAL-LABEL: func.func @sum(
// PARTIAL: builtin.unrealized_conversion_cast %arg0 : memref<?xf32> to !llvm.struct<(ptr, ptr, i32, array<1 x i32>, array<1 x i32>)>
// PARTIAL: arith.addf
func.func @sum(%m: memref<?xf32>, %k: i8 {llvm.signext}) -> (f32, index) attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %x = memref.load %m[%c3] : memref<?xf32>
  %y = arith.addf %x, %x fastmath<nnan> : f32
  %n = memref.dim %m, %c0 : memref<?xf32>
  return %y, %n : f32, index
}

// CHECK-LABEL: llvm.func private @outside(%arg0: i64, %arg1: !llvm.ptr) -> i32
// CHECK: llvm.call @_mlir_ciface_outside(%{{.*}}) : (!llvm.ptr) -> i32
// CHECK: llvm.func @_mlir_ciface_outside(!llvm.ptr) -> i32
func.func private @outside(memref<*xf32>) -> i32 attributes {llvm.emit_c_interface}

// CHECK-LABEL: llvm.func @heap(
// CHECK: llvm.call @malloc(
// CHECK: llvm.call @free(
// GENERIC-LABEL: llvm.func @heap(
// GENERIC: %[[MEMORY:.*]] = llvm.call @_mlir_memref_to_llvm_alloc(
// GENERIC: llvm.call @_mlir_memref_to_llvm_free(%[[MEMORY]])
// PARTIAL-LABEL: func.func @heap(
// PARTIAL-DAG: %[[ALIGNMENT:.*]] = llvm.mlir.constant(64 : i32)
// PARTIAL-DAG: %[[SIZE:.*]] = llvm.mlir.constant(128 : i32)
// PARTIAL: llvm.call @aligned_alloc(%[[ALIGNMENT]], %[[SIZE]])
func.func @heap() {
  %m = memref.alloc() {alignment = 64} : memref<17xf32>
  memref.dealloc %m : memref<17xf32>
  return
}

// A stride may be negative, so the address is not promised to grow. The copy calls no library.
// CHECK-LABEL: llvm.func @strided(
// CHECK: llvm.getelementptr inbounds %arg1[
// CHECK-NOT: llvm.call
// PARTIAL-LABEL: func.func @strided(
// PARTIAL: llvm.cond_br
// PARTIAL-NOT: memref.copy
func.func @strided(%from: memref<4xf32, strided<[?], offset: ?>>, %to: memref<4xf32>) {
  memref.copy %from, %to : memref<4xf32, strided<[?], offset: ?>> to memref<4xf32>
  return
}

// The program's own declaration serves, and is called as what it is at the time.
// CHECK-LABEL: llvm.func @shows(
// CHECK-NEXT: llvm.call @printF32(%arg0) : (f32) -> ()
// CHECK: llvm.func @printF32(f32)
func.func @shows(%x: f32) {
  vector.print %x : f32
  return
}
func.func private @printF32(f32)

// CHECK-LABEL: llvm.func @unreachable_block(
// CHECK: ^bb1(%{{.*}}: i64):
func.func @unreachable_block() {
  return
^never(%i: index):
  cf.br ^more(%i : index)
^more(%j: index):
  return
}
