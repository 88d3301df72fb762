// Each op of vector, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  func.func @memory(%arg0: memref<?xf32>, %arg1: tensor<?x8xf32>, %arg2: index, %arg3: f32, %arg4: vector<4xi32>, %arg5: memref<2x4xf32>) {
    %0 = vector.create_mask %arg2 : vector<4xi1>
    %1 = vector.transfer_read %arg1[%arg2, %arg2], %arg3, %0 {permutation_map = affine_map<(d0, d1) -> (d0)>} : tensor<?x8xf32>, vector<4xf32>
    %2 = vector.transfer_write %1, %arg1[%arg2, %arg2] {in_bounds = [true]} : vector<4xf32>, tensor<?x8xf32>
    vector.mask %0 {
      vector.transfer_write %1, %arg0[%arg2] : vector<4xf32>, memref<?xf32>
      vector.yield
    } : vector<4xi1>
    %3 = vector.load %arg0[%arg2] : memref<?xf32>, vector<4xf32>
    vector.store %1, %arg0[%arg2] : memref<?xf32>, vector<4xf32>
    %4 = vector.maskedload %arg0[%arg2], %0, %1 : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.maskedstore %arg0[%arg2], %0, %1 : memref<?xf32>, vector<4xi1>, vector<4xf32>
    %5 = vector.expandload %arg0[%arg2], %0, %1 : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.compressstore %arg0[%arg2], %0, %1 : memref<?xf32>, vector<4xi1>, vector<4xf32>
    %6 = vector.gather %arg0[%arg2] [%arg4], %0, %1 : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.scatter %arg0[%arg2] [%arg4], %0, %1 : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
    %7 = vector.type_cast %arg5 : memref<2x4xf32> to memref<vector<2x4xf32>>
    vector.print %1 : vector<4xf32> punctuation <comma>
    vector.print str "done\0A"
    return
  }
  func.func @lanes(%arg0: f32, %arg1: index, %arg2: vector<[8]xf32>) {
    %vscale = vector.vscale
    %0 = vector.step : vector<4xindex>
    %1 = vector.constant_mask [3] : vector<4xi1>
    %2 = vector.from_elements %arg0, %arg0, %arg0, %arg0 : vector<4xf32>
    %3:4 = vector.to_elements %2 : vector<4xf32>
    %4 = vector.broadcast %2 : vector<4xf32> to vector<2x4xf32>
    %5 = vector.shape_cast %4 : vector<2x4xf32> to vector<8xf32>
    %6 = vector.bitcast %2 : vector<4xf32> to vector<2xi64>
    %7 = vector.transpose %4, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
    %8 = vector.extract %4[1, %arg1] : f32 from vector<2x4xf32>
    %9 = vector.insert %2, %4 [0] : vector<4xf32> into vector<2x4xf32>
    %10 = vector.extract_strided_slice %2 {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
    %11 = vector.insert_strided_slice %10, %4 {offsets = [1, 2], strides = [1]} : vector<2xf32> into vector<2x4xf32>
    %12 = vector.scalable.extract %arg2[4] : vector<4xf32> from vector<[8]xf32>
    %13 = vector.scalable.insert %2, %arg2[0] : vector<4xf32> into vector<[8]xf32>
    %14 = vector.shuffle %2, %10 [5, 0, 1] : vector<4xf32>, vector<2xf32>
    %15 = vector.interleave %10, %10 : vector<2xf32> -> vector<4xf32>
    %16:2 = vector.deinterleave %2 : vector<4xf32> -> vector<2xf32>
    return
  }
  func.func @arithmetic(%arg0: vector<4xf32>, %arg1: f32) {
    %0 = vector.fma %arg0, %arg0, %arg0 : vector<4xf32>
    %1 = vector.outerproduct %arg0, %arg0 : vector<4xf32>, vector<4xf32>
    %2 = vector.contract {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %arg0, %arg0, %arg1 : vector<4xf32>, vector<4xf32> into f32
    %3 = vector.reduction <maxnumf>, %arg0, %arg1 : vector<4xf32> into f32
    %4 = vector.multi_reduction <mul>, %1, %arg0 [1] : vector<4x4xf32> to vector<4xf32>
    %5:2 = vector.scan <add>, %1, %arg0 {inclusive = true, reduction_dim = 0 : i64} : vector<4x4xf32>, vector<4xf32>
    return
  }
}
