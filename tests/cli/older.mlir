// RUN: conversion-opt %s --bufferize | filecheck %s

// CHECK: func @pick(%arg0: memref<?xf32>, %arg1: index) -> f32
// CHECK: = load %arg0[%arg1]
func @pick(%t: tensor<?xf32>, %i: index) -> f32 {
  %0 = extract_element %t[%i] : tensor<?xf32>
  %1 = addf %0, %0 : f32
  return %1 : f32
}
