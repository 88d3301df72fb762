// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

llvm.func @f(%x: f32) {
  // expected-error @+1 {{must be a signless integer, or a vector of them, but is f32}}
  %0 = llvm.add %x, %x : f32
  llvm.return
}

// -----

// expected-error @+1 {{needs types that LLVM has}}
llvm.func @f(index)

// -----

llvm.func @f(%s: !llvm.struct<(i8, i8)>) {
  // expected-error @+1 {{this type has nothing at that position}}
  %0 = llvm.extractvalue %s[2] : !llvm.struct<(i8, i8)>
  llvm.return
}

// -----

llvm.func @f(%x: i8) -> i32 {
  // expected-error @+1 {{returns (i8), but @f returns (i32)}}
  llvm.return %x : i8
}

// -----

func.func private @g()
llvm.func @f() {
  // expected-error @+1 {{'g' does not reference a valid LLVM function}}
  llvm.call @g() : () -> ()
  llvm.return
}

// -----

llvm.func @f(%x: i8) {
  // expected-error @+1 {{passes (), but the callee takes (i8)}}
  llvm.call @f() : () -> ()
  llvm.return
}

// -----

// expected-error @+1 {{expected a size and 'x'}}
llvm.func @f(!llvm.array<i8>)

// -----

// expected-error @+1 {{expected at most one result}}
llvm.func @f() -> (i8, i8)
