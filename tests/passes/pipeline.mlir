// RUN: conversion-opt %s --pass-pipeline='builtin.module(func.func(canonicalize{disable-patterns=fold_integers},cse))' | filecheck %s
// RUN: conversion-opt %s --convert-index-to-integer --trace-conversion 2>&1 | filecheck %s --check-prefix=TRACE

// CHECK: arith.addi
// TRACE: legalizing 'func.func' at {{.*}}pipeline.mlir:8:1
// TRACE-NEXT: pattern convert_function
// TRACE-NEXT: -> applied
func.func @four() -> index {
  %two = arith.constant 2 : index
  %four = arith.addi %two, %two : index
  return %four : index
}
