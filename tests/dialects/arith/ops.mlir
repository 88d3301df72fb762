// Each op of arith, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  func.func @constants() {
    %c7 = arith.constant 7 : index
    %c-3_i8 = arith.constant -3 : i8
    %true = arith.constant true
    %cst = arith.constant 1.000000e-01 : f32
    %cst_0 = arith.constant dense<[1.500000e+00, -2.000000e+00]> : tensor<2xf16>
    %cst_1 = arith.constant dense<0> : vector<[4]xi32>
    return
  }
  func.func @floats(%arg0: f32, %arg1: vector<3xf64>, %arg2: f8E8M0FNU) {
    %0 = arith.addf %arg0, %arg0 : f32
    %1 = arith.subf %arg0, %arg0 : f32
    %2 = arith.mulf %arg0, %arg0 : f32
    %3 = arith.divf %arg0, %arg0 : f32
    %4 = arith.remf %arg0, %arg0 : f32
    %5 = arith.maximumf %arg0, %arg0 : f32
    %6 = arith.minimumf %arg0, %arg0 : f32
    %7 = arith.maxnumf %arg0, %arg0 : f32
    %8 = arith.minnumf %arg0, %arg0 : f32
    %9 = arith.negf %arg1 fastmath<nnan,ninf> : vector<3xf64>
    %10 = arith.cmpf une, %arg1, %arg1 : vector<3xf64>
    %11 = arith.truncf %arg0 toward_zero : f32 to f16
    %12 = arith.extf %11 : f16 to f64
    %13 = arith.scaling_extf %11, %arg2 : f16, f8E8M0FNU to f32
    %14 = arith.scaling_truncf %arg0, %arg2 : f32, f8E8M0FNU to f16
    return
  }
  func.func @integers(%arg0: i32, %arg1: tensor<?xi8>) {
    %0 = arith.addi %arg0, %arg0 : i32
    %1 = arith.subi %arg0, %arg0 : i32
    %2 = arith.muli %arg0, %arg0 : i32
    %3 = arith.shli %arg0, %arg0 : i32
    %4 = arith.shrsi %arg0, %arg0 : i32
    %5 = arith.shrui %arg0, %arg0 : i32
    %6 = arith.divsi %arg0, %arg0 : i32
    %7 = arith.divui %arg0, %arg0 : i32
    %8 = arith.ceildivsi %arg0, %arg0 : i32
    %9 = arith.ceildivui %arg0, %arg0 : i32
    %10 = arith.floordivsi %arg0, %arg0 : i32
    %11 = arith.remsi %arg0, %arg0 : i32
    %12 = arith.remui %arg0, %arg0 : i32
    %13 = arith.andi %arg0, %arg0 : i32
    %14 = arith.ori %arg0, %arg0 : i32
    %15 = arith.xori %arg0, %arg0 : i32
    %16 = arith.maxsi %arg0, %arg0 : i32
    %17 = arith.maxui %arg0, %arg0 : i32
    %18 = arith.minsi %arg0, %arg0 : i32
    %19 = arith.minui %arg0, %arg0 : i32
    %20 = arith.muli %arg1, %arg1 overflow<nsw> : tensor<?xi8>
    %21 = arith.divui %arg0, %arg0 exact : i32
    %22:2 = arith.mulsi_extended %arg0, %arg0 : i32
    %23:2 = arith.mului_extended %arg0, %arg0 : i32
    %24:2 = arith.addui_extended %arg0, %arg0 : i32, i1
    %25 = arith.cmpi sle, %arg1, %arg1 : tensor<?xi8>
    %26 = arith.select %25, %arg1, %arg1 : tensor<?xi1>, tensor<?xi8>
    return
  }
  func.func @casts(%arg0: i32, %arg1: f32, %arg2: index) {
    %0 = arith.extsi %arg0 : i32 to i64
    %1 = arith.extui %arg0 : i32 to i64
    %2 = arith.trunci %arg0 : i32 to i1
    %3 = arith.sitofp %arg0 : i32 to f16
    %4 = arith.uitofp %arg0 : i32 to f64
    %5 = arith.fptosi %arg1 : f32 to i8
    %6 = arith.fptoui %arg1 : f32 to i64
    %7 = arith.bitcast %arg1 : f32 to i32
    %8 = arith.index_cast %arg2 : index to i16
    %9 = arith.index_castui %arg0 : i32 to index
    return
  }
}
