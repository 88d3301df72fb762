// Each op of complex, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  func.func @arithmetic(%arg0: f32, %arg1: i32) {
    %0 = complex.create %arg0, %arg0 : complex<f32>
    %cst = complex.constant [0.000000e+00 : f32, 1.000000e+00 : f32] : complex<f32>
    %1 = complex.bitcast %0 : complex<f32> to i64
    %2 = complex.powi %0, %arg1 : complex<f32>, i32
    %3 = complex.abs %0 : complex<f32>
    %4 = complex.angle %0 : complex<f32>
    %5 = complex.re %0 : complex<f32>
    %6 = complex.im %0 : complex<f32>
    %7 = complex.conj %0 : complex<f32>
    %8 = complex.cos %0 : complex<f32>
    %9 = complex.exp %0 : complex<f32>
    %10 = complex.expm1 %0 : complex<f32>
    %11 = complex.log %0 : complex<f32>
    %12 = complex.log1p %0 : complex<f32>
    %13 = complex.neg %0 : complex<f32>
    %14 = complex.rsqrt %0 : complex<f32>
    %15 = complex.sign %0 : complex<f32>
    %16 = complex.sin %0 : complex<f32>
    %17 = complex.sqrt %0 : complex<f32>
    %18 = complex.tan %0 : complex<f32>
    %19 = complex.tanh %0 : complex<f32>
    %20 = complex.add %0, %0 : complex<f32>
    %21 = complex.sub %0, %0 : complex<f32>
    %22 = complex.mul %0, %0 : complex<f32>
    %23 = complex.div %0, %0 : complex<f32>
    %24 = complex.pow %0, %0 : complex<f32>
    %25 = complex.atan2 %0, %0 : complex<f32>
    %26 = complex.eq %0, %0 : complex<f32>
    %27 = complex.neq %0, %0 : complex<f32>
    return
  }
}
