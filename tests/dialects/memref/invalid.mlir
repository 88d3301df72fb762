// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @f(%i: index) {
  // expected-error @+1 {{needs 0 operands for its sizes}}
  memref.alloc(%i) : memref<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs 1 operand for its layout}}
  memref.alloc() : memref<4xf32, strided<[?]>>
  return
}

// -----

func.func @f(%x: f32, %m: memref<4x6xf32>, %i: index) {
  // expected-error @+1 {{one index for each dimension}}
  memref.store %x, %m[%i] : memref<4x6xf32>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>, %b: memref<6xf32>) {
  // expected-error @+1 {{needs the same shape}}
  memref.copy %m, %b : memref<4x6xf32> to memref<6xf32>
  return
}

// -----

func.func @f(%gaps: memref<4x6xf32, strided<[12, 1]>>) {
  // expected-error @+1 {{cannot cast}}
  memref.cast %gaps : memref<4x6xf32, strided<[12, 1]>> to memref<4x6xf32>
  return
}

// -----

func.func @f(%b: memref<6xf32>) {
  // expected-error @+1 {{the same memory space}}
  memref.cast %b : memref<6xf32> to memref<6xf32, 1>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>) {
  // expected-error @+1 {{to be memref<2x2xf32, strided<[6, 1], offset: 6>>}}
  memref.subview %m[1, 0] [2, 2] [1, 1] : memref<4x6xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%b: memref<6xf32>) {
  // expected-error @+1 {{reaches index 6}}
  memref.subview %b[4] [3] [1] : memref<6xf32> to memref<3xf32, strided<[1], offset: 4>>
  return
}

// -----

func.func @f(%gaps: memref<4x6xf32, strided<[12, 1]>>) {
  // expected-error @+1 {{have gaps between them}}
  memref.collapse_shape %gaps [[0, 1]] : memref<4x6xf32, strided<[12, 1]>> into memref<24xf32, strided<[1]>>
  return
}

// -----

func.func @f(%m: memref<4x6xf32>) {
  // expected-error @+1 {{strided<[1, 6]>}}
  memref.transpose %m (i, j) -> (j, i) : memref<4x6xf32> to memref<6x4xf32>
  return
}

// -----

func.func @f(%b: memref<6xf32>, %i: index) {
  // expected-error @+1 {{one dimension of i8}}
  memref.view %b[%i][] : memref<6xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%b: memref<6xf32>) {
  // expected-error @+1 {{other than those of}}
  memref.reinterpret_cast %b to offset: [1], sizes: [2], strides: [1] : memref<6xf32> to memref<2xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{does not reference a valid global}}
  memref.get_global @absent : memref<2xf32>
  return
}
