// Each op of func, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  func.func private @declared(i32 {llvm.noundef}, f32) -> (i32 {llvm.signext})
  func.func nested @"needs quotes"() attributes {llvm.emit_c_interface} {
    return
  }
  func.func @caller(%arg0: i32, %arg1: f32) -> (i32, i32) {
    call @"needs quotes"() : () -> ()
    %0 = call @declared(%arg0, %arg1) : (i32, f32) -> i32
    %f = constant @declared : (i32, f32) -> i32
    %1 = call_indirect %f(%0, %arg1) : (i32, f32) -> i32
    return %0, %1 : i32, i32
  }
}
