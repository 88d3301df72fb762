// Each op of shape, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  func.func @assumptions(%arg0: tensor<?x3xf32>, %arg1: i1) {
    %0 = shape.shape_of %arg0 : tensor<?x3xf32> -> tensor<2xindex>
    %1 = shape.cstr_broadcastable %0, %0 : tensor<2xindex>, tensor<2xindex>
    %2 = shape.cstr_eq %0, %0 : tensor<2xindex>, tensor<2xindex>
    %3 = shape.cstr_require %arg1, "must hold"
    %4 = shape.const_witness true
    %5 = shape.assuming_all %1, %2, %3, %4
    %6 = shape.assuming %5 -> (tensor<?x3xf32>) {
      shape.assuming_yield %arg0 : tensor<?x3xf32>
    }
    return
  }
}
