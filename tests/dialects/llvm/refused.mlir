// What cannot be lowered is an error that names the op.
// RUN: conversion-opt %s --split-input-file --allow-unregistered-dialect --verify-diagnostics --lower-to-llvm -o /dev/null

// expected-error @+1 {{failed to legalize operation 'func.func'}}
func.func private @f(tensor<2xf32>)

// -----

func.func @f(%m: memref<2xf32>) {
  linalg.map outs(%m : memref<2xf32>) (%old: f32) {
    // expected-error @+1 {{failed to legalize operation 'vendor.noise'}}
    %0 = "vendor.noise"() : () -> f32
    linalg.yield %0 : f32
  }
  return
}

// -----

func.func @f(%x: f8E5M2) {
  // expected-error @+1 {{failed to legalize operation 'arith.addf'}}
  %0 = arith.addf %x, %x : f8E5M2
  return
}

// -----

// Its rows would be read with LLVM's padding between them.
func.func @f(%m: memref<2x3xf32>) {
  // expected-error @+1 {{failed to legalize operation 'vector.type_cast'}}
  %0 = vector.type_cast %m : memref<2x3xf32> to memref<vector<2x3xf32>>
  return
}

// -----

func.func @erff(%x: f32) -> f32 {
  // expected-error @+1 {{failed to legalize operation 'math.erf'}}
  %0 = math.erf %x : f32
  return %0 : f32
}

// -----

func.func @free(%m: memref<f32>) {
  // expected-error @+1 {{failed to legalize operation 'memref.dealloc'}}
  memref.dealloc %m : memref<f32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{failed to legalize operation 'builtin.unrealized_conversion_cast'}}
  %0 = builtin.unrealized_conversion_cast %x : f32 to i32
  vector.print %0 : i32
  return
}
