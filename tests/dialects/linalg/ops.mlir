// Each op of linalg, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  func.func @bodies(%arg0: tensor<4x6xf32>, %arg1: tensor<6xf32>) {
    %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>], iterator_types = ["reduction", "parallel"]} ins(%arg0 : tensor<4x6xf32>) outs(%arg1 : tensor<6xf32>) attrs =  {note = "kept"} {
    ^bb0(%in: f32, %out: f32):
      %1 = linalg.index 1 : index
      linalg.yield %in : f32
    } -> tensor<6xf32>
    %mapped = linalg.map ins(%arg0 : tensor<4x6xf32>) outs(%arg0 : tensor<4x6xf32>) (%in: f32, %init: f32) {
      %1 = arith.negf %in : f32
      linalg.yield %1 : f32
    }
    %reduced = linalg.reduce ins(%arg0 : tensor<4x6xf32>) outs(%arg1 : tensor<6xf32>) dimensions = [0] (%in: f32, %init: f32) {
      %1 = arith.addf %init, %in : f32
      linalg.yield %1 : f32
    }
    return
  }
  func.func @layouts(%arg0: tensor<4x6xf32>, %arg1: tensor<6x4xf32>, %arg2: tensor<6xf32>, %arg3: tensor<2x4x4xf32>, %arg4: f32) {
    %transposed = linalg.transpose ins(%arg0 : tensor<4x6xf32>) outs(%arg1 : tensor<6x4xf32>) permutation = [1, 0]
    %broadcasted = linalg.broadcast ins(%arg2 : tensor<6xf32>) outs(%arg0 : tensor<4x6xf32>) dimensions = [0]
    %pack = linalg.pack %arg0 padding_value(%arg4 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [4] into %arg3 : tensor<4x6xf32> -> tensor<2x4x4xf32>
    %unpack = linalg.unpack %arg3 outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [4] into %arg0 : tensor<2x4x4xf32> -> tensor<4x6xf32>
    return
  }
  func.func @elementwise(%arg0: memref<2x2xf32>, %arg1: memref<2x2xi8>, %arg2: memref<2x2xi1>, %arg3: f32, %arg4: f64, %arg5: i32) {
    linalg.fill ins(%arg3 : f32) outs(%arg0 : memref<2x2xf32>)
    linalg.fill_rng_2d ins(%arg4, %arg4, %arg5 : f64, f64, i32) outs(%arg0 : memref<2x2xf32>)
    linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%arg1 : memref<2x2xi8>) outs(%arg0 : memref<2x2xf32>)
    linalg.softmax dimension(1) ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.elementwise kind=#linalg.elementwise_kind<max_signed> ins(%arg0, %arg0 : memref<2x2xf32>, memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.select ins(%arg2, %arg0, %arg0 : memref<2x2xi1>, memref<2x2xf32>, memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.div_unsigned ins(%arg1, %arg1 : memref<2x2xi8>, memref<2x2xi8>) outs(%arg1 : memref<2x2xi8>)
    linalg.exp ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.log ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.abs ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.ceil ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.floor ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.negf ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.reciprocal ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.round ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.sqrt ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.rsqrt ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.square ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.tanh ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.erf ins(%arg0 : memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.add ins(%arg0, %arg0 : memref<2x2xf32>, memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.sub ins(%arg0, %arg0 : memref<2x2xf32>, memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.mul ins(%arg0, %arg0 : memref<2x2xf32>, memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.div ins(%arg0, %arg0 : memref<2x2xf32>, memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.max ins(%arg0, %arg0 : memref<2x2xf32>, memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.min ins(%arg0, %arg0 : memref<2x2xf32>, memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    linalg.powf ins(%arg0, %arg0 : memref<2x2xf32>, memref<2x2xf32>) outs(%arg0 : memref<2x2xf32>)
    return
  }
  func.func @contractions(%arg0: memref<i32>, %arg1: memref<?xi32>, %arg2: memref<?x?xi32>, %arg3: memref<?x?x?xi32>, %arg4: memref<?x?x?x?xi32>, %arg5: memref<?x?x?x?x?xi32>, %arg6: memref<?x?x?x?x?x?xi32>, %arg7: i32) {
    linalg.matmul ins(%arg2, %arg2 : memref<?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    linalg.batch_matmul ins(%arg3, %arg3 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.batch_reduce_matmul ins(%arg3, %arg3 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    linalg.dot ins(%arg1, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg0 : memref<i32>)
    linalg.matvec ins(%arg2, %arg1 : memref<?x?xi32>, memref<?xi32>) outs(%arg1 : memref<?xi32>)
    linalg.vecmat ins(%arg1, %arg2 : memref<?xi32>, memref<?x?xi32>) outs(%arg1 : memref<?xi32>)
    linalg.batch_matvec ins(%arg3, %arg2 : memref<?x?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    linalg.batch_vecmat ins(%arg2, %arg3 : memref<?x?xi32>, memref<?x?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    linalg.mmt4d ins(%arg4, %arg4 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.batch_mmt4d ins(%arg5, %arg5 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.quantized_matmul ins(%arg2, %arg2, %arg7, %arg7 : memref<?x?xi32>, memref<?x?xi32>, i32, i32) outs(%arg2 : memref<?x?xi32>)
    linalg.quantized_batch_matmul ins(%arg3, %arg3, %arg7, %arg7 : memref<?x?x?xi32>, memref<?x?x?xi32>, i32, i32) outs(%arg3 : memref<?x?x?xi32>)
    linalg.conv_1d ins(%arg1, %arg1 : memref<?xi32>, memref<?xi32>) outs(%arg1 : memref<?xi32>)
    linalg.conv_2d ins(%arg2, %arg2 : memref<?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    linalg.conv_3d ins(%arg3, %arg3 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.conv_1d_ncw_fcw ins(%arg3, %arg3 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.conv_1d_nwc_wcf ins(%arg3, %arg3 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.conv_2d_nchw_fchw ins(%arg4, %arg4 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.conv_2d_ngchw_fgchw ins(%arg5, %arg5 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.conv_2d_ngchw_gfchw ins(%arg5, %arg5 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.conv_2d_nhwc_fhwc ins(%arg4, %arg4 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.conv_2d_nhwc_hwcf ins(%arg4, %arg4 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.conv_2d_nhwgc_gfhwc ins(%arg5, %arg5 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.conv_3d_ncdhw_fcdhw ins(%arg5, %arg5 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.conv_3d_ndhwc_dhwcf ins(%arg5, %arg5 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.depthwise_conv_1d_ncw_cw ins(%arg3, %arg2 : memref<?x?x?xi32>, memref<?x?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.depthwise_conv_1d_nwc_wc ins(%arg3, %arg2 : memref<?x?x?xi32>, memref<?x?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.depthwise_conv_1d_nwc_wcm ins(%arg3, %arg3 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.depthwise_conv_2d_nchw_chw ins(%arg4, %arg3 : memref<?x?x?x?xi32>, memref<?x?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.depthwise_conv_2d_nhwc_hwc ins(%arg4, %arg3 : memref<?x?x?x?xi32>, memref<?x?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.depthwise_conv_2d_nhwc_hwcm ins(%arg4, %arg4 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.depthwise_conv_3d_ncdhw_cdhw ins(%arg5, %arg4 : memref<?x?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.depthwise_conv_3d_ndhwc_dhwc ins(%arg5, %arg4 : memref<?x?x?x?x?xi32>, memref<?x?x?x?xi32>) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.depthwise_conv_3d_ndhwc_dhwcm ins(%arg5, %arg5 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>) outs(%arg6 : memref<?x?x?x?x?x?xi32>)
    linalg.conv_2d_nchw_fchw_q ins(%arg4, %arg4, %arg7, %arg7 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.conv_2d_ngchw_gfchw_q ins(%arg5, %arg5, %arg7, %arg7 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>, i32, i32) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.conv_2d_nhwc_fhwc_q ins(%arg4, %arg4, %arg7, %arg7 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.conv_2d_nhwc_hwcf_q ins(%arg4, %arg4, %arg7, %arg7 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.conv_2d_nhwgc_gfhwc_q ins(%arg5, %arg5, %arg7, %arg7 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>, i32, i32) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.conv_3d_ndhwc_dhwcf_q ins(%arg5, %arg5, %arg7, %arg7 : memref<?x?x?x?x?xi32>, memref<?x?x?x?x?xi32>, i32, i32) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.depthwise_conv_2d_nhwc_hwc_q ins(%arg4, %arg3, %arg7, %arg7 : memref<?x?x?x?xi32>, memref<?x?x?xi32>, i32, i32) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.depthwise_conv_2d_nhwc_hwcm_q ins(%arg4, %arg4, %arg7, %arg7 : memref<?x?x?x?xi32>, memref<?x?x?x?xi32>, i32, i32) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.pooling_ncw_sum ins(%arg3, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.pooling_ncw_max ins(%arg3, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.pooling_nwc_sum ins(%arg3, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.pooling_nwc_max ins(%arg3, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.pooling_nwc_min ins(%arg3, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.pooling_nwc_max_unsigned ins(%arg3, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.pooling_nwc_min_unsigned ins(%arg3, %arg1 : memref<?x?x?xi32>, memref<?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.pooling_nchw_sum ins(%arg4, %arg2 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.pooling_nchw_max ins(%arg4, %arg2 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_sum ins(%arg4, %arg2 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_max ins(%arg4, %arg2 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_min ins(%arg4, %arg2 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_max_unsigned ins(%arg4, %arg2 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.pooling_nhwc_min_unsigned ins(%arg4, %arg2 : memref<?x?x?x?xi32>, memref<?x?xi32>) outs(%arg4 : memref<?x?x?x?xi32>)
    linalg.pooling_ndhwc_sum ins(%arg5, %arg3 : memref<?x?x?x?x?xi32>, memref<?x?x?xi32>) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.pooling_ndhwc_max ins(%arg5, %arg3 : memref<?x?x?x?x?xi32>, memref<?x?x?xi32>) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.pooling_ndhwc_min ins(%arg5, %arg3 : memref<?x?x?x?x?xi32>, memref<?x?x?xi32>) outs(%arg5 : memref<?x?x?x?x?xi32>)
    linalg.conv_1d_nwc_wcf {dilations = dense<3> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg3, %arg3 : memref<?x?x?xi32>, memref<?x?x?xi32>) outs(%arg3 : memref<?x?x?xi32>)
    linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg2, %arg2 : memref<?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    linalg.contract indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg2, %arg2 : memref<?x?xi32>, memref<?x?xi32>) outs(%arg2 : memref<?x?xi32>)
    return
  }
  func.func @winograd(%arg0: tensor<7x3x3x5xf32>, %arg1: tensor<4x4x5x7xf32>, %arg2: tensor<1x4x4x5xf32>, %arg3: tensor<4x4x1x1x1x5xf32>, %arg4: tensor<1x2x2x5xf32>) {
    %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%arg0 : tensor<7x3x3x5xf32>) outs(%arg1 : tensor<4x4x5x7xf32>) -> tensor<4x4x5x7xf32>
    %1 = linalg.winograd_input_transform fmr(F_2_3) ins(%arg2 : tensor<1x4x4x5xf32>) outs(%arg3 : tensor<4x4x1x1x1x5xf32>) -> tensor<4x4x1x1x1x5xf32>
    %2 = linalg.winograd_output_transform fmr(F_2_3) ins(%arg3 : tensor<4x4x1x1x1x5xf32>) outs(%arg4 : tensor<1x2x2x5xf32>) -> tensor<1x2x2x5xf32>
    return
  }
}
