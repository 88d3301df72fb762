// The rules of structure, which hold for the ops of any dialect.
// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @used_too_early() {
  // expected-error @+1 {{operand #0 does not dominate this use}}
  %0 = arith.negf %1 : f32
  // expected-note @+1 {{it is defined here}}
  %1 = arith.constant 1.0 : f32
  return
}

// -----

func.func @defined_on_one_path(%c: i1) -> f32 {
  cf.cond_br %c, ^one, ^both
^one:
  // expected-note @+1 {{it is defined here}}
  %0 = arith.constant 1.0 : f32
  cf.br ^both
^both:
  // expected-error @+1 {{does not dominate this use}}
  return %0 : f32
}

// -----

func.func @no_terminator() {
  // expected-error @+1 {{the block has no terminator}}
  %0 = arith.constant 1.0 : f32
}

// -----

func.func @two_terminators() {
  // expected-error @+1 {{must be the last op in its block}}
  return
  return
}

// -----

func.func @terminator_of_another_op() {
  // expected-error @+1 {{expects parent op 'scf.for' or 'scf.if'}}
  scf.yield
}

// -----

func.func @wrong_block_arguments(%x: f32) {
  // expected-error @+1 {{passes (f32), but the block takes (i32)}}
  cf.br ^next(%x : f32)
^next(%k: i32):
  return
}

// -----

func.func @wrong_results(%x: f32) -> i32 {
  // expected-error @+1 {{returns (f32), but @wrong_results returns (i32)}}
  return %x : f32
}

// -----

// expected-note @+1 {{see the existing definition}}
func.func private @twice()
// expected-error @+1 {{redefinition of symbol named 'twice'}}
func.func private @twice()

// -----

func.func @wrong_arguments(%x: f32) {
  // expected-error @+1 {{passes (), but the callee takes (f32)}}
  call @wrong_arguments() : () -> ()
  return
}

// -----

func.func private @outside()
module {
  func.func @inside() {
    // expected-error @+1 {{'outside' does not reference a valid function}}
    call @outside() : () -> ()
    return
  }
}

// -----

// expected-error @+1 {{has no body, so it must be private}}
func.func @declared()

// -----

// expected-error @+1 {{has the attribute 'plain', which lacks a dialect's prefix}}
func.func private @attributed(i32 {plain})

// -----

// expected-error @+1 {{must be in a function}}
%0 = memref.alloca() : memref<2xf32>
