// RUN: conversion-opt %s --explain-copies --bufferize --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-remark@unknown {{1 copy: 4 KiB}}
func.func @read_later(%t: tensor<1024xf32> {bufferization.writable = true}, %i: index, %x: f32) -> (f32, f32) {
  // expected-remark@+1 {{'tensor.insert' copies 4 KiB (memref<1024xf32>), because it would overwrite elements that are still needed}}
  %new = tensor.insert %x into %t[%i] : tensor<1024xf32>
  // expected-note@+1 {{'tensor.extract' needs the old elements here}}
  %old = tensor.extract %t[%i] : tensor<1024xf32>
  %now = tensor.extract %new[%i] : tensor<1024xf32>
  return %old, %now : f32, f32
}

// -----

// expected-remark@unknown {{2 copies: 8 bytes, and 1 of dynamic size}}
// expected-note@+1 {{'func.func' gets that argument here}}
func.func @not_writable(%t: tensor<?x2xf32>, %i: index, %x: f32) -> (tensor<?x2xf32>, tensor<2xf32>) {
  // expected-remark@+1 {{copies a multiple of 8 bytes (memref<?x2xf32>), because it would write an argument}}
  %a = tensor.insert %x into %t[%i, %i] : tensor<?x2xf32>
  // expected-note@+1 {{'arith.constant' defines that here}}
  %table = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  // expected-remark@+1 {{because it would write a constant}}
  %b = tensor.insert %x into %table[%i] : tensor<2xf32>
  return %a, %b : tensor<?x2xf32>, tensor<2xf32>
}

// -----

// expected-remark@unknown {{1 copy: 8 bytes}}
func.func @unknown_op(%i: index, %x: f32) -> tensor<2xf32> {
  // expected-warning@+2 {{'some.op' is still on tensors}}
  // expected-note@+1 {{'some.op' gives no promise about its result here}}
  %t = "some.op"() : () -> tensor<2xf32>
  // expected-remark@+1 {{because it would write memory that another op may still hold}}
  %new = tensor.insert %x into %t[%i] : tensor<2xf32>
  return %new : tensor<2xf32>
}

// -----

// expected-remark@unknown {{1 copy: 8 bytes}}
func.func @outer(%t: tensor<2xf32> {bufferization.writable = true}, %i: index, %x: f32) {
  // expected-note@+1 {{'affine.for' begins that region here}}
  affine.for %j = 0 to 2 {
    // expected-remark@+1 {{8 bytes (memref<2xf32>) in a loop, because it would write a tensor from outside}}
    %new = tensor.insert %x into %t[%j] : tensor<2xf32>
    %y = tensor.extract %new[%i] : tensor<2xf32>
    vector.print %y : f32
  }
  return
}

// -----

// expected-remark@unknown {{2 copies: 16 bytes}}
func.func @returned(%t: tensor<2xf32>, %a: memref<2xf32>, %b: memref<2xf32>) -> tensor<2xf32> {
  // expected-remark@+1 {{because the program asks for a copy}}
  memref.copy %a, %b : memref<2xf32> to memref<2xf32>
  // expected-remark@+1 {{because the caller needs a buffer of its own}}
  return %t : tensor<2xf32>
}

// -----

// expected-remark@unknown {{no copies}}
func.func @in_place(%x: f32, %i: index) -> tensor<2xf32> {
  %t = tensor.splat %x : tensor<2xf32>
  %new = tensor.insert %x into %t[%i] : tensor<2xf32>
  return %new : tensor<2xf32>
}
