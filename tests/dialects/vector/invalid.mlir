// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @f(%m: memref<4x6xf32>, %i: index, %x: f32) {
  // expected-error @+1 {{one index for each dimension}}
  vector.transfer_read %m[%i], %x : memref<4x6xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %b: memref<6xf32>, %i: index) {
  // expected-error @+1 {{picks each dimension at most once}}
  vector.transfer_write %v, %b[%i] {permutation_map = affine_map<(d) -> (0)>} : vector<4xf32>, memref<6xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{out of bounds}}
  vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{as many lanes}}
  vector.shape_cast %v : vector<4xf32> to vector<3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %mask: vector<3xi1>) {
  // expected-error @+1 {{expects the mask to be vector<4xi1>}}
  vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<3xi1> -> f32
  return
}
