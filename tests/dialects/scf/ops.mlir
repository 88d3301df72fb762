// Each op of scf, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  func.func @branches(%arg0: i1, %arg1: index, %arg2: f32) {
    scf.if %arg0 {
    }
    %0 = scf.if %arg0 -> (f32) {
      scf.yield %arg2 : f32
    } else {
      scf.yield %arg2 : f32
    }
    %1 = scf.index_switch %arg1 -> f32
    case 4 {
      scf.yield %arg2 : f32
    }
    default {
      scf.yield %arg2 : f32
    }
    %2 = scf.execute_region -> f32 {
      cf.br ^bb1
    ^bb1:
      scf.yield %arg2 : f32
    }
    return
  }
  func.func @loops(%arg0: i1, %arg1: index, %arg2: i16, %arg3: f32, %arg4: tensor<8xf32>) {
    scf.for unsigned %arg5 = %arg2 to %arg2 step %arg2  : i16 {
    }
    %0 = scf.for %arg5 = %arg1 to %arg1 step %arg1 iter_args(%arg6 = %arg3) -> (f32) {
      scf.yield %arg6 : f32
    }
    %1 = scf.while (%arg5 = %arg3) : (f32) -> index {
      scf.condition(%arg0) %arg1 : index
    } do {
    ^bb0(%arg5: index):
      scf.yield %arg3 : f32
    }
    %2 = scf.parallel (%arg5) = (%arg1) to (%arg1) step (%arg1) init (%arg3) -> f32 {
      scf.reduce(%arg3 : f32) {
      ^bb0(%arg6: f32, %arg7: f32):
        scf.reduce.return %arg7 : f32
      }
    }
    scf.forall (%arg5, %arg6) = (1, %arg1) to (%arg1, 9) step (2, 1) {
      scf.forall.in_parallel {
      }
    }
    %3 = scf.forall (%arg5) in (8) shared_outs(%arg6 = %arg4) -> (tensor<8xf32>) {
      %splat = tensor.splat %arg3 : tensor<1xf32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %splat into %arg6[%arg5] [1] [1] : tensor<1xf32> into tensor<8xf32>
      }
    }
    return
  }
}
