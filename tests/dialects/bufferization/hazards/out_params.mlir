// RUN: conversion-opt %s --split-input-file --buffer-results-to-out-params=hoist-static-allocs --verify-diagnostics -o /dev/null

// Both results are one buffer, and the caller sees a store through either.

func.func private @twice() -> (memref<i32>, memref<i32>) {
  %m = memref.alloc() : memref<i32>
  return %m, %m : memref<i32>, memref<i32>
}
func.func @main() -> i32 {
  %x = arith.constant 44 : i32
  // expected-error @+1 {{result 0 cannot become an out-parameter: it may be another buffer too}}
  %a, %b = call @twice() : () -> (memref<i32>, memref<i32>)
  memref.store %x, %a[] : memref<i32>
  %r = memref.load %b[] : memref<i32>
  memref.dealloc %b : memref<i32>
  return %r : i32
}

// -----

// The caller reaches past the result, into the rest of its allocation.

func.func private @head(%x: i32) -> memref<2xi32> {
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<4xi32>)
  %head = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1] : memref<4xi32> to memref<2xi32>
  return %head : memref<2xi32>
}
func.func @main() -> i32 {
  %c3 = arith.constant 3 : index
  %x = arith.constant 55 : i32
  // expected-error @+1 {{it may be a part of a buffer whose other elements this caller reaches}}
  %head = call @head(%x) : (i32) -> memref<2xi32>
  %all = memref.reinterpret_cast %head to offset: [0], sizes: [4], strides: [1] : memref<2xi32> to memref<4xi32>
  %r = memref.load %all[%c3] : memref<4xi32>
  return %r : i32
}
