// Each op of ml_program, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  ml_program.global private @weights(dense<[1, 2]> : tensor<2xi32>) : tensor<?xi32>
  ml_program.global public @outside(#ml_program.extern : tensor<2xi32>) : tensor<2xi32>
  ml_program.global nested mutable @state : tensor<2xi32> {demo.note}
  ml_program.func private @declared(i32) -> i32
  ml_program.func @step() -> tensor<?xi32> {
    %0 = ml_program.global_load_const @weights : tensor<?xi32>
    %1 = ml_program.global_load @outside : tensor<2xi32>
    ml_program.global_store @state = %1 : tensor<2xi32>
    ml_program.return %0 : tensor<?xi32>
  }
  ml_program.subgraph @graph() -> tensor<2xi32> {
    %0 = ml_program.token
    %1:2 = ml_program.global_load_graph @state ordering(() -> !ml_program.token) : tensor<2xi32>
    %2 = ml_program.global_store_graph @state = %1#0 ordering(%0, %1#1 -> !ml_program.token) : tensor<2xi32>
    ml_program.output %1#0 : tensor<2xi32>
  }
}
