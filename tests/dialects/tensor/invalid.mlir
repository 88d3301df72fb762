// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @f() {
  // expected-error @+1 {{needs 1 operand for its sizes}}
  tensor.empty() : tensor<?xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{needs each of its elements}}
  tensor.from_elements %x : tensor<2xf32>
  return
}

// -----

func.func @f(%t: tensor<4x6xf32>, %i: index) {
  // expected-error @+1 {{one index for each dimension}}
  tensor.extract %t[%i] : tensor<4x6xf32>
  return
}

// -----

func.func @f(%z: tensor<f32>, %i: index) {
  // expected-error @+1 {{needs a dimension to measure}}
  tensor.dim %z, %i : tensor<f32>
  return
}

// -----

func.func @f(%t: tensor<4x6xf32>) {
  // expected-error @+1 {{needs the same shape}}
  tensor.cast %t : tensor<4x6xf32> to tensor<6x4xf32>
  return
}

// -----

func.func @f(%r: tensor<6xf32>) {
  // expected-error @+1 {{reaches index 6 of dimension 0}}
  tensor.extract_slice %r[2] [3] [2] : tensor<6xf32> to tensor<3xf32>
  return
}

// -----

func.func @f(%r: tensor<6xf32>, %i: index) {
  // expected-error @+1 {{reaches index 6 of dimension 0}}
  tensor.extract_slice %r[6] [%i] [1] : tensor<6xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%r: tensor<6xf32>) {
  // expected-error @+1 {{offsets that are not negative}}
  tensor.extract_slice %r[-1] [1] [1] : tensor<6xf32> to tensor<1xf32>
  return
}

// -----

func.func @f(%r: tensor<6xf32>, %t: tensor<4x6xf32>) {
  // expected-error @+1 {{has the sizes [2, 3]}}
  tensor.insert_slice %r into %t[0, 0] [2, 3] [1, 1] : tensor<6xf32> into tensor<4x6xf32>
  return
}

// -----

func.func @f(%r: tensor<6xf32>, %t: tensor<4x6xf32>) {
  // expected-error @+1 {{needs 2 in its list of offsets}}
  tensor.insert_slice %r into %t[0] [6] [1] : tensor<6xf32> into tensor<4x6xf32>
  return
}

// -----

func.func @f(%t: tensor<4x6xf32>) {
  // expected-error @+1 {{in order}}
  tensor.collapse_shape %t [[1, 0]] : tensor<4x6xf32> into tensor<24xf32>
  return
}

// -----

func.func @f(%r: tensor<6xf32>) {
  // expected-error @+1 {{cannot group the sizes}}
  tensor.expand_shape %r [[0, 1]] output_shape [2, 4] : tensor<6xf32> into tensor<2x4xf32>
  return
}

// -----

func.func @f(%t: tensor<4x6xf32>, %u: tensor<6x4xf32>) {
  // expected-error @+1 {{disagree in dimension 1}}
  tensor.concat dim(0) %t, %u : (tensor<4x6xf32>, tensor<6x4xf32>) -> tensor<10x6xf32>
  return
}

// -----

func.func @f(%r: tensor<6xf32>, %x: f32) {
  // expected-error @+1 {{to be 8}}
  tensor.pad %r low[1] high[1] {
  ^bb0(%j: index):
    tensor.yield %x : f32
  } : tensor<6xf32> to tensor<7xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{has a region that takes (index), but needs (index, index)}}
  tensor.generate {
  ^bb0(%j: index):
    tensor.yield %x : f32
  } : tensor<2x2xf32>
  return
}
