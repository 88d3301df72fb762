// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

// expected-error @+1 {{is immutable, but has no value}}
ml_program.global private @g : i32

// -----

func.func @f() {
  // expected-error @+1 {{which is no global}}
  %0 = ml_program.global_load @missing : i32
  return
}

// -----

ml_program.global private mutable @state : i32
ml_program.global private @fixed(1 : i32) : i32
func.func @f() {
  // expected-error @+1 {{expects its result to be i32}}
  %0 = ml_program.global_load @state : f32
  return
}

// -----

ml_program.global private mutable @state : i32
ml_program.global private @fixed(1 : i32) : i32
func.func @f() {
  // expected-error @+1 {{cannot load the mutable @state as a constant}}
  %0 = ml_program.global_load_const @state : i32
  return
}

// -----

ml_program.global private mutable @state : i32
ml_program.global private @fixed(1 : i32) : i32
func.func @f(%x: i32) {
  // expected-error @+1 {{cannot store to the immutable @fixed}}
  ml_program.global_store @fixed = %x : i32
  return
}

// -----

// expected-error @+1 {{returns (), but @f returns (i32)}}
ml_program.func @f() -> i32 { ml_program.return }

// -----

// expected-error @+1 {{expects parent op 'ml_program.subgraph'}}
ml_program.func @f() { ml_program.output }
