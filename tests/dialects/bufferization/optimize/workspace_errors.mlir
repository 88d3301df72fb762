// RUN: conversion-opt %s --split-input-file --allow-unregistered-dialect --bufferize=workspace=argument --verify-diagnostics -o /dev/null

func.func @dynamic(%x: tensor<?xi32>, %i: index) -> i32 {
  // expected-error @+1 {{'arith.muli' needs a memref<?xi32> that has no place in a workspace: its size is dynamic}}
  %t = arith.muli %x, %x : tensor<?xi32>
  %r = tensor.extract %t[%i] : tensor<?xi32>
  return %r : i32
}

// -----

func.func @recursive(%x: i32, %i: index) -> i32 {
  // expected-error @+1 {{'tensor.splat' needs a memref<4xi32> that has no place in a workspace: its function is recursive}}
  %t = tensor.splat %x : tensor<4xi32>
  %y = tensor.extract %t[%i] : tensor<4xi32>
  %r = call @recursive(%y, %i) : (i32, index) -> i32
  return %r : i32
}

// -----

func.func @threads(%x: i32, %n: index) {
  scf.forall (%i) in (%n) {
    // expected-error @+1 {{an unknown number of threads each need one}}
    %t = tensor.splat %x : tensor<4xi32>
    %y = tensor.extract %t[%i] : tensor<4xi32>
    vector.print %y : i32
  }
  return
}

// -----

func.func @kept() {
  // expected-error @+1 {{'memref.alloc' needs a memref<4xi32> that has no place in a workspace: an op may keep or free it}}
  %m = memref.alloc() : memref<4xi32>
  "lab.register"(%m) : (memref<4xi32>) -> ()
  return
}
