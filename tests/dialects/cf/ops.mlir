// Each op of cf, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  func.func @branches(%arg0: i1, %arg1: i8) -> i8 {
    cf.assert %arg0, "must hold"
    cf.cond_br %arg0 weights([9, 1]), ^bb1, ^bb2(%arg1 : i8)
  ^bb1:
    cf.switch %arg1 : i8, [
      default: ^bb3,
      3: ^bb2(%arg1 : i8),
      5: ^bb1
    ]
  ^bb2(%0: i8):
    return %0 : i8
  ^bb3:
    cf.br ^bb2(%arg1 : i8)
  }
}
