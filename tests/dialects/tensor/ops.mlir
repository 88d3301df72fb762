// Each op of tensor, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  func.func @making(%arg0: index, %arg1: f32) {
    %0 = tensor.empty(%arg0) : tensor<?x3xf32>
    %from_elements = tensor.from_elements %arg1, %arg1, %arg1 : tensor<1x3xf32>
    %splat = tensor.splat %arg1[%arg0] : tensor<?xf32>
    %generated = tensor.generate %arg0 {
    ^bb0(%arg2: index):
      tensor.yield %arg1 : f32
    } : tensor<?xf32>
    %padded = tensor.pad %from_elements nofold low[1, %arg0] high[2, 0] {
    ^bb0(%arg2: index, %arg3: index):
      tensor.yield %arg1 : f32
    } : tensor<1x3xf32> to tensor<4x?xf32>
    %concat = tensor.concat dim(0) %0, %from_elements : (tensor<?x3xf32>, tensor<1x3xf32>) -> tensor<?x3xf32>
    return
  }
  func.func @elements(%arg0: tensor<6x?xf32>, %arg1: index, %arg2: tensor<5x1xindex>) {
    %dim = tensor.dim %arg0, %arg1 : tensor<6x?xf32>
    %rank = tensor.rank %arg0 : tensor<6x?xf32>
    %extracted = tensor.extract %arg0[%arg1, %arg1] : tensor<6x?xf32>
    %inserted = tensor.insert %extracted into %arg0[%arg1, %arg1] : tensor<6x?xf32>
    %extracted_slice = tensor.extract_slice %arg0[2, %arg1] [1, 4] [1, 2] : tensor<6x?xf32> to tensor<4xf32>
    %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[1, 0] [4, 1] [1, 1] : tensor<4xf32> into tensor<6x?xf32>
    %gather = tensor.gather %arg0[%arg2] gather_dims([0]) : (tensor<6x?xf32>, tensor<5x1xindex>) -> tensor<5x?xf32>
    %scatter = tensor.scatter %gather into %arg0[%arg2] scatter_dims([0]) unique : (tensor<5x?xf32>, tensor<6x?xf32>, tensor<5x1xindex>) -> tensor<6x?xf32>
    return
  }
  func.func @shapes(%arg0: tensor<6x?xf32>, %arg1: index, %arg2: tensor<1xindex>) {
    %cast = tensor.cast %arg0 : tensor<6x?xf32> to tensor<*xf32>
    %0 = tensor.bitcast %arg0 : tensor<6x?xf32> to tensor<6x?xi32>
    %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<6x?xf32> into tensor<?xf32>
    %expanded = tensor.expand_shape %arg0 [[0, 1], [2]] output_shape [2, 3, %arg1] : tensor<6x?xf32> into tensor<2x3x?xf32>
    %reshape = tensor.reshape %arg0(%arg2) : (tensor<6x?xf32>, tensor<1xindex>) -> tensor<?xf32>
    return
  }
}
