// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @f(%c: i1, %x: f32) {
  // expected-error @+1 {{needs an else region}}
  scf.if %c -> f32 {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f(%i: index, %x: f32, %k: i32) {
  scf.for %j = %i to %i step %i iter_args(%a = %x) -> f32 {
    // expected-error @+1 {{yields (i32), but 'scf.for' returns (f32)}}
    scf.yield %k : i32
  }
  return
}

// -----

func.func @f(%c: i1) {
  scf.while : () -> f32 {
    // expected-error @+1 {{passes (), but the loop returns (f32)}}
    scf.condition(%c)
  } do {
  ^bb0(%a: f32):
    scf.yield
  }
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @+1 {{has a case twice}}
  scf.index_switch %i
  case 1 {
    scf.yield
  }
  case 1 {
    scf.yield
  }
  default {
  }
  return
}

// -----

func.func @f(%i: index) {
  %zero = arith.constant 0 : index
  // expected-error @+1 {{needs positive steps}}
  scf.parallel (%j) = (%i) to (%i) step (%zero) {
  }
  return
}

// -----

func.func @f(%r: tensor<6xf32>) {
  scf.forall (%j) in (1) shared_outs(%o = %r) -> tensor<6xf32> {
    scf.forall.in_parallel {
      // expected-error @+1 {{one of the loop's shared_outs}}
      tensor.parallel_insert_slice %r into %r[0] [6] [1] : tensor<6xf32> into tensor<6xf32>
    }
  }
  return
}
