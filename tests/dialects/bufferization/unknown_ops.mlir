// RUN: conversion-opt %s --allow-unregistered-dialect --linalg-comprehensive-module-bufferize="allow-unknown-ops allow-return-memref" | filecheck %s
// RUN: conversion-opt %s --allow-unregistered-dialect --linalg-comprehensive-module-bufferize="allow-unknown-ops allow-return-memref" --linalg-comprehensive-module-bufferize="allow-unknown-ops allow-return-memref" | filecheck %s
// RUN: not conversion-opt %s --allow-unregistered-dialect --linalg-comprehensive-module-bufferize 2>&1 | filecheck %s --check-prefix=UNKNOWN
// RUN: not conversion-opt %s --allow-unregistered-dialect --linalg-comprehensive-module-bufferize=allow-unknown-ops 2>&1 | filecheck %s --check-prefix=RETURN
// RUN: not conversion-opt %s --allow-unregistered-dialect --one-shot-bufferize 2>&1 | filecheck %s --check-prefix=ONE-SHOT
// RUN: not conversion-opt %s --allow-unregistered-dialect --func-bufferize --finalizing-bufferize 2>&1 | filecheck %s --check-prefix=LEFT

// UNKNOWN: error: unsupported op with tensors: 'lab.blur'
// RETURN: error: memref return type is unsupported
// ONE-SHOT: error: op was not bufferized: 'lab.blur'
// LEFT: error: 'lab.blur' is still on tensors
// LEFT: note: so are 'tensor.insert', 'tensor.extract': --tensor-bufferize converts them

// CHECK-LABEL: @result_is_never_written
// CHECK: %[[IN:.*]] = bufferization.to_tensor %arg0
// CHECK: %[[OUT:.*]] = "lab.blur"(%[[IN]])
// CHECK: %[[BUFFER:.*]] = bufferization.to_buffer %[[OUT]]
// CHECK: linalg.copy ins(%[[BUFFER]] {{.*}} outs(%alloc
// CHECK-NEXT: memref.store %arg1, %alloc
func.func @result_is_never_written(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %blurred = "lab.blur"(%t) : (tensor<4xf32>) -> tensor<4xf32>
  %r = tensor.insert %x into %blurred[%i] : tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @region_is_converted
// CHECK-NEXT: "lab.scope"
// CHECK-NEXT: memref.load %arg0
func.func @region_is_converted(%t: tensor<4xf32>, %i: index) {
  "lab.scope"() ({
    %y = tensor.extract %t[%i] : tensor<4xf32>
    "lab.show"(%y) : (f32) -> ()
  }) : () -> ()
  return
}

// CHECK-LABEL: @result_that_is_an_argument_goes
// CHECK-SAME: %arg2: index) {
// CHECK-NEXT: memref.store %arg1, %arg0
func.func @result_that_is_an_argument_goes(%t: tensor<4xf32> {linalg.inplaceable = true}, %x: f32, %i: index) -> tensor<4xf32> {
  %r = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %r : tensor<4xf32>
}
