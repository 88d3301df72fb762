// RUN: conversion-opt %s --mlir-print-local-scope | filecheck %s

func.func @f(%t: tensor<f32>, %pad: f32, %v: vector<2xf32>) {
  // MLIR cannot imply this map, since the vector has more dimensions than the tensor.
  // CHECK: vector.transfer_read {{.*}} permutation_map = affine_map<() -> (0)>
  %0 = vector.transfer_read %t[], %pad {in_bounds = [true], permutation_map = affine_map<() -> (0)>} : tensor<f32>, vector<1xf32>
  // CHECK: vector.contract {{.*}} : vector<2xf32>, vector<2xf32> into f32
  %1 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %v, %pad : vector<2xf32>, vector<2xf32>, f32 into f32
  return
}
