// Each op of ub, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  func.func @undefined() {
    %0 = ub.poison : vector<2xf32>
    ub.unreachable
  }
}
