// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @f(%s: !shape.size, %i: index) {
  // expected-error @+1 {{its result must too}}
  %0 = shape.add %s, %i : !shape.size, index -> index
  return
}

// -----

func.func @f(%s: !shape.shape) {
  // expected-error @+1 {{its result must too}}
  %0 = shape.broadcast %s, %s : !shape.shape, !shape.shape -> tensor<?xindex>
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @+1 {{must be a shape or an extent tensor}}
  %0 = shape.rank %t : tensor<2xf32> -> index
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{another number of extents}}
  %0 = shape.const_shape [1, 2] : tensor<3xindex>
  return
}

// -----

func.func @f(%s: !shape.shape, %i: index) {
  // expected-error @+1 {{needs all sizes or all shapes}}
  %0 = shape.meet %s, %i : !shape.shape, index -> index
  return
}

// -----

func.func @f(%s: !shape.shape) {
  // expected-error @+1 {{needs at least two shapes}}
  %0 = shape.cstr_broadcastable %s : !shape.shape
  return
}

// -----

func.func @f(%s: !shape.shape) {
  // expected-error @+1 {{has a region that takes (index, index)}}
  shape.reduce(%s) : !shape.shape { ^bb0(%i: index, %e: index): shape.yield }
  return
}
