// October 2020, when most ops were in std. It is written back as it is, or upgraded.
// RUN: conversion-opt %s --mlir-print-local-scope | diff - <(grep -v '^ *//' %s)
// RUN: conversion-opt %s --syntax=22 | conversion-opt --mlir-print-local-scope | filecheck %s
module {
  func @declared(i32)
  func @std(%arg0: tensor<?xf32>, %arg1: memref<?xf32>) -> f32 attributes {sym_visibility = "private"} {
    // CHECK: arith.constant 0 : index
    %c0 = constant 0 : index
    // CHECK: tensor.dim
    %dim = dim %arg0, %c0 : tensor<?xf32>
    // CHECK: memref.dim
    %dim_0 = dim %arg1, %c0 : memref<?xf32>
    // CHECK: arith.cmpi slt,
    %0 = cmpi "slt", %dim, %dim_0 : index
    // CHECK: bufferization.to_buffer %arg0 : tensor<?xf32> to memref<?xf32>
    %1 = tensor_to_memref %arg0 : memref<?xf32>
    // CHECK: bufferization.to_tensor %arg1 : memref<?xf32> to tensor<?xf32>
    %2 = tensor_load %arg1 : memref<?xf32>
    // CHECK: tensor.extract
    %extracted = extract_element %2[%c0] : tensor<?xf32>
    // CHECK: math.exp
    %3 = exp %extracted : f32
    // CHECK: vector.broadcast
    %4 = splat %extracted : vector<2xf32>
    // CHECK: linalg.fill ins(%extracted : f32) outs(%arg1 :
    linalg.fill(%arg1, %extracted) : memref<?xf32>, f32
    // CHECK: linalg.copy ins(
    linalg.copy(%1, %arg1) : memref<?xf32>, memref<?xf32>
    // CHECK: materialize_in_destination {{.*}} in writable %arg1
    tensor_store %2, %arg1 : memref<?xf32>
    return %extracted : f32
  }
  func @linalg(%arg0: tensor<?x2xf32>) {
    // CHECK: %[[SIZE:.*]] = tensor.dim %arg0, %c0
    // CHECK: tensor.empty(%[[SIZE]]) : tensor<2x?xf32>
    %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1, d0)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<?x2xf32>) {
    ^bb0(%in: f32):
      linalg.yield %in : f32
    } -> tensor<2x?xf32>
    // CHECK: %[[COLUMN:.*]] = linalg.index 1
    // CHECK: arith.index_cast %[[COLUMN]]
    %1 = linalg.indexed_generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} init(%arg0 : tensor<?x2xf32>) {
    ^bb0(%arg1: index, %arg2: index, %arg3: f32):
      %3 = index_cast %arg2 : index to i32
      linalg.yield %arg3 : f32
    } -> tensor<?x2xf32>
    // CHECK: tensor.collapse_shape
    %2 = linalg.tensor_reshape %arg0 [affine_map<(d0, d1) -> (d0, d1)>] : tensor<?x2xf32> into tensor<?xf32>
    return
  }
}
