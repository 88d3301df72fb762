// RUN: conversion-opt %s --split-input-file --allow-unregistered-dialect --bufferize --verify-diagnostics -o /dev/null

func.func @written_after_a_snapshot(%m: memref<i32>, %x: i32) -> i32 {
  // expected-warning @+1 {{under mlir-opt the tensor would see a later change}}
  %t = bufferization.to_tensor %m : memref<i32> to tensor<i32>
  // expected-note @+1 {{'memref.store' may change the buffer here}}
  memref.store %x, %m[] : memref<i32>
  %r = tensor.extract %t[] : tensor<i32>
  return %r : i32
}

// -----

func.func @destination_is_still_needed(%x: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %old = tensor.from_elements %x, %x : tensor<2xi32>
  %new = arith.constant dense<1> : tensor<2xi32>
  // expected-error @+1 {{cannot write its destination, which is still needed}}
  %r = bufferization.materialize_in_destination %new in %old : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  // expected-note @+1 {{needs the old elements here}}
  return %r, %old : tensor<2xi32>, tensor<2xi32>
}

// -----

func.func @left_on_tensors(%t: tensor<2xi32>) -> tensor<2xi32> {
  // expected-warning @+1 {{'tosa.abs' is still on tensors}}
  %a = "tosa.abs"(%t) : (tensor<2xi32>) -> tensor<2xi32>
  // expected-note @+1 {{so is 'lab.blur': no registered pass converts it}}
  %b = "lab.blur"(%a) : (tensor<2xi32>) -> tensor<2xi32>
  return %b : tensor<2xi32>
}

// -----

func.func @each_advice_is_given_once(%t: tensor<2xf32>) -> tensor<2xf32> {
  // expected-warning @+1 {{'tosa.abs' is still on tensors}}
  %a = "tosa.abs"(%t) : (tensor<2xf32>) -> tensor<2xf32>
  // expected-note @+1 {{so are 'lab.blur', 'lab.crop': no registered pass converts them}}
  %b = "lab.blur"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  // expected-note-re @+1 {{so is 'tosa.exp'{{$}}}}
  %c = "tosa.exp"(%b) : (tensor<2xf32>) -> tensor<2xf32>
  %d = "lab.crop"(%c) : (tensor<2xf32>) -> tensor<2xf32>
  return %d : tensor<2xf32>
}

// -----

func.func @stored(%x: i32, %box: memref<memref<2xi32>>) {
  %t = tensor.splat %x : tensor<2xi32>
  %m = bufferization.to_buffer %t : tensor<2xi32> to memref<2xi32>
  // expected-warning @+1 {{a buffer is never freed, because 'memref.store' stores it in memory}}
  memref.store %m, %box[] : memref<memref<2xi32>>
  return
}

// -----

// expected-error @+1 {{has the unknown attribute 'bufferization.writeable'}}
func.func private @misspelt(tensor<2xi32> {bufferization.writeable = true})

// -----

// expected-error @+1 {{expects 'bufferization.access' to be}}
func.func private @no_such_access(tensor<2xi32> {bufferization.access = "readonly"})

// -----

func.func @short_blob() -> tensor<2xi32> {
  // expected-error @+1 {{bytes}}
  %w = arith.constant dense_resource<w> : tensor<2xi32>
  return %w : tensor<2xi32>
}
{-# dialect_resources: {builtin: {w: "0x0400000001000000"}} #-}
