// RUN: conversion-opt %s --std-bufferize | filecheck %s

// CHECK-LABEL: @forget_rank
// CHECK-NEXT: %[[BUFFER:.*]] = tensor_to_memref %arg0 : memref<3xi8>
// CHECK-NEXT: %[[CAST:.*]] = memref_cast %[[BUFFER]] : memref<3xi8> to memref<*xi8>
// CHECK-NEXT: %[[TENSOR:.*]] = tensor_load %[[CAST]] : memref<*xi8>
// CHECK-NEXT: return %[[TENSOR]]
func @forget_rank(%t: tensor<3xi8>) -> tensor<*xi8> {
  %r = tensor_cast %t : tensor<3xi8> to tensor<*xi8>
  return %r : tensor<*xi8>
}

// CHECK-LABEL: @materialized_once
// CHECK-NEXT: %[[BUFFER:.*]] = tensor_to_memref %arg0
// CHECK-NEXT: load %[[BUFFER]][%arg1]
// CHECK-NEXT: load %[[BUFFER]][%arg2]
func @materialized_once(%t: tensor<3xi8>, %i: index, %j: index) -> (i8, i8) {
  %a = extract_element %t[%i] : tensor<3xi8>
  %b = extract_element %t[%j] : tensor<3xi8>
  return %a, %b : i8, i8
}
