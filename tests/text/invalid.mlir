// RUN: conversion-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics -o /dev/null

// expected-error @+1 {{use of undeclared SSA value name '%absent'}}
"a.op"(%absent) : (i32) -> ()

// -----

%0 = "a.op"() : () -> i32
// expected-error @+1 {{expects different type than prior uses: 'f32' vs 'i32'}}
"a.op"(%0) : (f32) -> ()

// -----

// expected-error @+1 {{the op has 1 result, but 2 named}}
%0:2 = "a.op"() : () -> i32

// -----

func.func @lost() {
  // expected-error @+1 {{reference to an undefined block '^nowhere'}}
  cf.br ^nowhere
}

// -----

// expected-error @+1 {{expected a function body that is not empty}}
func.func private @hollow() {}

// -----

// expected-error @+1 {{out of range for i8}}
"a.op"() {a = 256 : i8} : () -> ()

// -----

// expected-error @+1 {{the bit pattern does not fit in f16}}
"a.op"() {a = 0x10000 : f16} : () -> ()

// -----

// expected-error @+1 {{unknown escape in the string}}
"a.op"() {a = "\q"} : () -> ()

// -----

// expected-error @+1 {{duplicate or empty key 'a'}}
"a.op"() {a, a} : () -> ()

// -----

// expected-error @+1 {{whole bytes}}
"a.op"() {a = array<i3: 1>} : () -> ()

// -----

// expected-error @+1 {{non-affine expression}}
"a.op"() {a = affine_map<(i, j) -> (i * j)>} : () -> ()

// -----

// expected-error @+1 {{the layout does not fit the rank}}
%0 = "a.op"() : () -> memref<2xf32, strided<[1, 1]>>

// -----

// expected-error @+1 {{expected a layout or a memory space}}
%0 = "a.op"() : () -> memref<2xf32, [1]>

// -----

// expected-error @+1 {{expected a line or column}}
"a.op"() : () -> () loc("file":-1:2)
