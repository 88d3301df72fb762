// RUN: conversion-opt %s --run --split-input-file --verify-diagnostics

func.func @main() {
  %zero = arith.constant 0 : index
  // expected-error@+1 {{the divisor of 'mod' must be positive, but is 0}}
  %0 = affine.apply affine_map<()[n] -> (1 + 7 mod n)>()[%zero]
  return
}

// -----

func.func @main() {
  %minus = arith.constant -2 : index
  // expected-error@+1 {{the divisor of 'floordiv' must be positive, but is -2}}
  affine.if affine_set<()[n] : (7 floordiv n >= 0)>()[%minus] {}
  return
}
