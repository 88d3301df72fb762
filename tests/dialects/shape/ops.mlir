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
  func.func @arithmetic(%arg0: tensor<?x3xf32>, %arg1: index, %arg2: tensor<?xindex>, %arg3: tensor<2xi32>) {
    %0 = shape.const_shape [2, 3] : !shape.shape
    %1 = shape.const_shape [] : tensor<0xindex>
    %2 = shape.const_size 4
    %3 = shape.add %2, %arg1 : !shape.size, index -> !shape.size
    %4 = shape.mul %arg1, %arg1 : index, index -> index
    %5 = shape.div %2, %2 : !shape.size, !shape.size -> !shape.size
    %6 = shape.max %0, %0 : !shape.shape, !shape.shape -> !shape.shape
    %7 = shape.min %2, %2 : !shape.size, !shape.size -> !shape.size
    %8 = shape.any %0, %arg2 : !shape.shape, tensor<?xindex> -> !shape.shape
    %9 = shape.broadcast %arg2, %1 {error = "no fit"} : tensor<?xindex>, tensor<0xindex> -> tensor<?xindex>
    %10 = shape.meet %0, %0, error = "differ" : !shape.shape, !shape.shape -> !shape.shape
    %11 = shape.concat %0, %arg2 : !shape.shape, tensor<?xindex> -> !shape.shape
    %12:2 = "shape.split_at"(%0, %arg1) : (!shape.shape, index) -> (!shape.shape, !shape.shape)
    %13 = shape.shape_eq %0, %arg2 : !shape.shape, tensor<?xindex>
    %14 = shape.is_broadcastable %arg2, %arg2 : tensor<?xindex>, tensor<?xindex>
    %15 = shape.rank %arg2 : tensor<?xindex> -> index
    %16 = shape.num_elements %0 : !shape.shape -> !shape.size
    %17 = shape.get_extent %arg2, %arg1 : tensor<?xindex>, index -> index
    %18 = shape.dim %arg0, %2 : tensor<?x3xf32>, !shape.size -> !shape.size
    %19 = shape.from_extents %2, %arg1 : !shape.size, index
    %20 = "shape.from_extents"() : () -> !shape.shape
    %21 = shape.from_extent_tensor %arg2 : tensor<?xindex>
    %22 = shape.to_extent_tensor %0 : !shape.shape -> tensor<2xindex>
    %23 = shape.value_as_shape %arg3 : tensor<2xi32> -> !shape.shape
    %24 = shape.index_to_size %arg1
    %25 = shape.size_to_index %2 : !shape.size
    %26 = shape.with_shape %arg0, %0 : tensor<?x3xf32>, !shape.shape
    %27 = shape.value_of %26 : tensor<?x3xf32>
    %28 = "shape.debug_print"(%0) : (!shape.shape) -> !shape.shape
    %29 = shape.reduce(%arg2, %arg1) : tensor<?xindex> -> index {
    ^bb0(%arg4: index, %arg5: index, %arg6: index):
      shape.yield %arg5 : index
    }
    return
  }
  shape.function_library @library {
    func @same(%arg0: !shape.value_shape) -> !shape.shape {
      %0 = shape_of %arg0 : !shape.value_shape -> !shape.shape
      return %0 : !shape.shape
    }
  } mapping {math.atan = @same}
}
