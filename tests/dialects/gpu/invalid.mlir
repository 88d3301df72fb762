// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @f(%n: index) {
  // expected-error @+1 {{must be in a module with the attribute gpu.container_module}}
  gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}

// -----

module attributes {gpu.container_module} {
gpu.module @m { gpu.func @k(%x: f32) kernel { gpu.return } gpu.func @plain() { gpu.return } }
func.func @f(%n: index) {
  // expected-error @+1 {{no function of a gpu.module}}
  gpu.launch_func @m::@other blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}
}

// -----

module attributes {gpu.container_module} {
gpu.module @m { gpu.func @k(%x: f32) kernel { gpu.return } gpu.func @plain() { gpu.return } }
func.func @f(%n: index) {
  // expected-error @+1 {{no kernel}}
  gpu.launch_func @m::@plain blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}
}

// -----

module attributes {gpu.container_module} {
gpu.module @m { gpu.func @k(%x: f32) kernel { gpu.return } gpu.func @plain() { gpu.return } }
func.func @f(%n: index) {
  // expected-error @+1 {{passes (index), but the kernel takes (f32)}}
  gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)
  return
}
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{cannot end a kernel}}
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) { gpu.yield }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{expects the memory space workgroup}}
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) workgroup(%w: memref<4xf32, #gpu.address_space<private>>) { gpu.terminator }
  return
}

// -----

// expected-error @+1 {{expects parent op 'gpu.module'}}
gpu.func @k() { gpu.return }

// -----

gpu.module @m {
// expected-error @+1 {{is a kernel, but has results}}
gpu.func @k(%x: f32) -> f32 kernel { gpu.return %x : f32 }
}

// -----

gpu.module @m {
// expected-error @+1 {{expects a memref in each attribution}}
gpu.func @k() private(%p: f32) { gpu.return }
}

// -----

gpu.module @m {
// expected-error @+1 {{returns (), but @k returns (f32)}}
gpu.func @k() -> f32 { gpu.return }
}

// -----

gpu.module @m {
// expected-error @+1 {{needs three sizes}}
gpu.func @k() attributes {known_block_size = array<i32: 1>} { gpu.return }
}

// -----

// expected-error @+1 {{needs a target}}
gpu.module @m [] {}

// -----

// expected-error @+1 {{needs an array of three i32}}
func.func private @f() attributes {gpu.known_grid_size = array<i64: 1, 1, 1>}

// -----

// expected-error @+1 {{which is for modules}}
func.func private @f() attributes {gpu.container_module}

// -----

// expected-error @+1 {{expected}}
func.func private @f() attributes {mapping = #gpu.thread<w>}

// -----

func.func @f() {
  // expected-error @+1 {{needs 1 operand for its sizes}}
  %m = gpu.alloc () : memref<?xf32>
  return
}

// -----

func.func @f(%a: memref<2xf32>, %b: memref<3xf32>) {
  // expected-error @+1 {{needs the same shape}}
  gpu.memcpy %a, %b : memref<2xf32>, memref<3xf32>
  return
}

// -----

func.func @f(%a: memref<2xf32>, %x: i32) {
  // expected-error @+1 {{expects the value to be f32}}
  gpu.memset %a, %x : memref<2xf32>, i32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{needs either a kind or a body}}
  %0 = gpu.all_reduce %x {} : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{cannot reduce f32 with 'xor'}}
  %0 = gpu.all_reduce xor %x {} : (f32) -> f32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{cluster size that is a power of two}}
  %0 = gpu.subgroup_reduce add %x cluster(size = 3) : (i32) -> i32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{needs an offset from 0 to below its width}}
  %0:2 = gpu.rotate %x, 4, 4 : i32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{needs a lane}}
  %0 = gpu.subgroup_broadcast %x, specific_lane : i32
  return
}

// -----

func.func @f(%n: index, %v: vector<2xf32>) {
  // expected-error @+1 {{cannot distribute}}
  gpu.warp_execute_on_lane_0(%n)[32] args(%v : vector<2xf32>) { ^bb0(%all: vector<32xf32>): }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{must give a memref<?xi8, #gpu.address_space<workgroup>>}}
  %m = gpu.dynamic_shared_memory : memref<?xi8>
  return
}
