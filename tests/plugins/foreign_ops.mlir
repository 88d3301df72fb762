// RUN: not conversion-opt %s --allow-unregistered-dialect --load-plugin=tests.plugins.vendor --one-shot-bufferize 2>&1 | filecheck %s --check-prefix=WITHOUT
// RUN: conversion-opt %s --allow-unregistered-dialect --load-plugin=tests.plugins.vendor --load-plugin=%S/glue.py --one-shot-bufferize | filecheck %s
// RUN: conversion-opt %s --allow-unregistered-dialect --load-plugin=tests.plugins.vendor --load-plugin=%S/glue.py --bufferize --run | filecheck %s --check-prefix=RAN

// WITHOUT: error: {{.*}}wild.stamp

func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  // CHECK: %[[OLD:.*]] = memref.alloc
  %start = tensor.from_elements %one, %one : tensor<2xi32>

  // The first stamp works in place. The second needs a copy, as its operand is read later.
  // CHECK-NOT: memref.alloc
  // CHECK: memref.store %c2_i32, %[[OLD]]
  %old = "wild.stamp"(%start, %two) : (tensor<2xi32>, i32) -> tensor<2xi32>
  // CHECK: memref.copy %[[OLD]], %[[NEW:.*]] :
  // CHECK: memref.store %c3_i32, %[[NEW]]
  %new = "wild.stamp"(%old, %three) : (tensor<2xi32>, i32) -> tensor<2xi32>

  // CHECK: memref.load %[[OLD]]
  // CHECK: memref.load %[[NEW]]
  %0 = vendor.first %old with #vendor.mode<1> : tensor<2xi32>
  %1 = vendor.first %new with #vendor.mode<2> : tensor<2xi32>
  // RAN: 2
  // RAN-NEXT: 3
  vector.print %0 : i32
  vector.print %1 : i32
  return
}
