// RUN: conversion-opt %s --lower-affine --check-passes | filecheck %s

// CHECK-NOT: affine

// CHECK-LABEL: @loop
// CHECK: %[[LOWER:.*]] = arith.maxsi
// CHECK: %[[UPPER:.*]] = arith.minsi
// CHECK: scf.for %[[I:.*]] = %[[LOWER]] to %[[UPPER]] step %c2
// CHECK-NOT: affine
func.func @loop(%m: memref<20xf32>, %n: index, %start: f32) -> f32 {
  %r = affine.for %i = max affine_map<()[n] -> (n - 4, 1)>()[%n]
      to min affine_map<()[n] -> (n * 2, 9)>()[%n] step 2 iter_args(%old = %start) -> f32 {
    %x = affine.load %m[%i * 2 + 1] : memref<20xf32>
    affine.store %old, %m[%i floordiv 2] : memref<20xf32>
    affine.yield %x : f32
  }
  return %r : f32
}

func.func @conditions(%i: index, %j: index) -> index {
  affine.if affine_set<() : ()>() {
    vector.print %i : index
  }
  %r = affine.if affine_set<(i)[j] : (j - i >= 0, i mod 2 == 0)>(%i)[%j] -> index {
    %least = affine.min affine_map<(i, j) -> (i + 3, j, 5)>(%i, %j)
    affine.yield %least : index
  } else {
    %most = affine.max affine_map<(i, j) -> (i - 3, j)>(%i, %j)
    affine.yield %most : index
  }
  return %r : index
}

func.func @vectors(%m: memref<2x8xf32>) {
  affine.for %i = 0 to 2 {
    affine.prefetch %m[%i, 4], read, locality<3>, data : memref<2x8xf32>
    %v = affine.vector_load %m[%i, %i + 3] : memref<2x8xf32>, vector<4xf32>
    affine.vector_store %v, %m[1 - %i, 0] : memref<2x8xf32>, vector<4xf32>
  }
  return
}

func.func @no_loops(%x: f32) -> f32 {
  %r = affine.parallel () = () to () reduce ("assign") -> f32 {
    affine.yield %x : f32
  }
  return %r : f32
}

// CHECK-LABEL: @dma
// CHECK: %[[NEXT:.*]] = arith.addi %arg3, %c1
// CHECK: memref.dma_start %arg0[%[[NEXT]]], %arg1[%arg3], %arg4, %arg2[%c0{{.*}}], %arg5, %arg3 :
// CHECK: memref.dma_wait %arg2[%c0{{.*}}], %arg4
func.func @dma(%a: memref<8xf32>, %b: memref<8xf32, 1>, %tag: memref<1xi32>, %i: index, %n: index, %s: index) {
  affine.dma_start %a[%i + 1], %b[%i], %tag[0], %n, %s, %i : memref<8xf32>, memref<8xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  return
}
