// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @f(%i: index) {
  // expected-error @+1 {{a map with one result}}
  affine.apply affine_map<(d) -> (d, d)>(%i)
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{a positive step}}
  affine.for %j = 0 to 8 step -1 {
  }
  return
}

// -----

func.func @f() {
  affine.for %j = 0 to 8 {
    // expected-error @+1 {{as an affine symbol}}
    affine.for %l = 0 to %j {
    }
  }
  return
}

// -----

func.func @f(%i: index, %x: f32, %b: memref<6xf32>) {
  scf.for %j = %i to %i step %i {
    // expected-error @+1 {{as an affine dimension}}
    affine.store %x, %b[%j] : memref<6xf32>
  }
  return
}
