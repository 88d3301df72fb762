// The passes on buffers keep guards, alignments and affine symbols.

// RUN: conversion-opt %s --buffer-hoisting --buffer-loop-hoisting --promote-buffers-to-stack --buffer-results-to-out-params=hoist-static-allocs --check-passes | filecheck %s

// CHECK-LABEL: func @guarded
// CHECK-NEXT:    %[[SMALL:.*]] = memref.alloca() : memref<4xi8>
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      memref.alloc() : memref<8388608xi8>
// CHECK:           memref.alloc(%arg1)
func.func @guarded(%p: i1, %n: index) {
  scf.if %p {
    %small = memref.alloc() : memref<4xi8>
    %large = memref.alloc() : memref<8388608xi8>
    %any = memref.alloc(%n) : memref<?xi8>
  }
  return
}

func.func private @aligned(%x: i32) -> memref<4xi32> {
  %m = memref.alloc() {alignment = 256} : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<4xi32>)
  return %m : memref<4xi32>
}

// CHECK-LABEL: func @out_param_keeps_its_alignment
// CHECK:         %[[OUT:.*]] = memref.alloc() {alignment = 256 : i64}
// CHECK-NEXT:    call @aligned(%arg0, %[[OUT]])
func.func @out_param_keeps_its_alignment(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %m = call @aligned(%x) : (i32) -> memref<4xi32>
  %promised = memref.assume_alignment %m, 256 : memref<4xi32>
  %r = memref.load %promised[%c0] : memref<4xi32>
  return %r : i32
}

// The size of an `alloca` inside a region would be no valid symbol.

// CHECK-LABEL: func @size_is_an_affine_symbol
// CHECK:         affine.for
func.func @size_is_an_affine_symbol(%m: memref<*xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %rank = memref.rank %m : memref<*xi32>
  scf.execute_region {
    %shape = memref.alloc(%rank) : memref<?xi32>
    %size = memref.dim %shape, %c0 : memref<?xi32>
    affine.for %i = 0 to %size {
      affine.store %x, %shape[%i] : memref<?xi32>
    }
    scf.yield
  }
  return
}
