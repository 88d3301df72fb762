// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @f(%x: i32) {
  // expected-error @+1 {{yields (i32), but the task's values hold (f32)}}
  %t, %v = async.execute -> !async.value<f32> { async.yield %x : i32 }
  return
}

// -----

func.func @f(%v: !async.value<f32>) {
  // expected-error @+1 {{gives (i32), but it awaits (f32)}}
  %0 = "async.await"(%v) : (!async.value<f32>) -> i32
  return
}

// -----

// expected-error @+1 {{must return a token, values, or a token and then values}}
async.func private @f() -> (!async.value<f32>, !async.token)

// -----

// expected-error @+1 {{returns (), but the function's values hold (f32)}}
async.func @f() -> !async.value<f32> { async.return }

// -----

func.func @f() {
  // expected-error @+1 {{does not reference a valid async function}}
  %t = async.call @f() : () -> !async.token
  return
}

// -----

func.func @f(%t: !async.token) {
  // expected-error @+1 {{needs a positive count}}
  async.runtime.add_ref %t {count = 0} : !async.token
  return
}
