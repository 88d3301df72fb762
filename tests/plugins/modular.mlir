// RUN: conversion-opt %s --load-plugin=tests.plugins.modular --lower-mod --check-passes 2>&1 | filecheck %s --check-prefixes=CHECK,TENSORS
// RUN: conversion-opt %s --load-plugin=tests.plugins.modular --bufferize --lower-mod --check-passes 2>&1 | filecheck %s --check-prefixes=CHECK,BUFFERS

// CHECK: runs agreed with the original; 0 inputs skipped as undefined; 0 things not checked
// TENSORS: func.func @prefix(%arg0: tensor<?xi32>) -> (tensor<?xi32>, i32)
// BUFFERS: func.func @prefix(%arg0: memref<?xi32>) -> (memref<?xi32>, i32)
// CHECK-NOT: !mod

!m = !mod.int<17 : i32>
#id = affine_map<(i) -> (i)>
func.func @prefix(%t: tensor<?x!m>) -> (tensor<?x!m>, !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %t, %c0 : tensor<?x!m>
  %z = mod.const 20 : !m
  %e = tensor.empty(%n) : tensor<?x!m>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%o = %e, %s = %z) -> (tensor<?x!m>, !m) {
    %x = tensor.extract %t[%i] : tensor<?x!m>
    %y = mod.add %s, %x : !m
    %p = tensor.insert %y into %o[%i] : tensor<?x!m>
    scf.yield %p, %y : tensor<?x!m>, !m
  }
  return %r#0, %r#1 : tensor<?x!m>, !m
}
func.func @more(%t: tensor<4x!m>, %x: !m, %b: i1) -> (tensor<6x!m>, tensor<4x!m>, tensor<2x!m>, tensor<4x!m>) {
  %g = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%t : tensor<4x!m>) outs(%t : tensor<4x!m>) {
  ^bb0(%a: !m, %o: !m):
    %s = mod.add %a, %x : !m
    linalg.yield %s : !m
  } -> tensor<4x!m>
  %p = tensor.pad %g low[1] high[1] { ^bb0(%i: index): tensor.yield %x : !m } : tensor<4x!m> to tensor<6x!m>
  %gen = tensor.generate { ^bb0(%i: index): tensor.yield %x : !m } : tensor<4x!m>
  %f = tensor.from_elements %x, %x : tensor<2x!m>
  %a = affine.for %i = 0 to 3 iter_args(%u = %gen) -> tensor<4x!m> {
    %v = tensor.insert_slice %f into %u[%i] [2] [1] : tensor<2x!m> into tensor<4x!m>
    affine.yield %v : tensor<4x!m>
  }
  %fa = scf.forall (%i) in (2) shared_outs(%o = %g) -> tensor<4x!m> {
    %s = tensor.extract_slice %t[%i] [1] [1] : tensor<4x!m> to tensor<1x!m>
    scf.forall.in_parallel { tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1x!m> into tensor<4x!m> }
  }
  %sel = arith.select %b, %a, %fa : tensor<4x!m>
  %cp = linalg.copy ins(%sel : tensor<4x!m>) outs(%t : tensor<4x!m>) -> tensor<4x!m>
  return %p, %cp, %f, %fa : tensor<6x!m>, tensor<4x!m>, tensor<2x!m>, tensor<4x!m>
}
