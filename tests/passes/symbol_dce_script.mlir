// A transform script keeps the symbols that it names, from any module and by strings too.
// RUN: conversion-opt %s --symbol-dce | filecheck %s

// CHECK: func.func private @by_reference
func.func private @by_reference()
// CHECK: func.func private @by_string
func.func private @by_string()
// CHECK-NOT: @unused
func.func private @unused()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @script(%root: !transform.any_op) {
    %0 = transform.structured.match attributes {callee = @by_reference} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.match attributes {sym_name = "by_string"} in %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
