// A function that is used as a value returns no flags. It leaks rather than free what it returns.

// RUN: conversion-opt %s --bufferize --verify-diagnostics | filecheck %s

// CHECK-LABEL: func.func private @either
// CHECK-NOT: memref.dealloc
// CHECK-LABEL: func.func @pointer
func.func private @either(%c: i1, %given: memref<i32>) -> memref<i32> {
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %views:2 = scf.if %c -> (memref<i32>, memref<i32>) {
    %bytes = memref.alloc() : memref<16xi8>
    %first = memref.view %bytes[%c4][] : memref<16xi8> to memref<i32>
    %second = memref.view %bytes[%c8][] : memref<16xi8> to memref<i32>
    scf.yield %first, %second : memref<i32>, memref<i32>
  } else {
    scf.yield %given, %given : memref<i32>, memref<i32>
  }
  // expected-warning @+1 {{may pass on a view of it that no address shows}}
  return %views#1 : memref<i32>
}

func.func @pointer() -> ((i1, memref<i32>) -> memref<i32>) {
  %f = func.constant @either : (i1, memref<i32>) -> memref<i32>
  return %f : (i1, memref<i32>) -> memref<i32>
}
