// RUN: conversion-opt %s --bufferize --allow-unregistered-dialect | filecheck %s

// CHECK: dense_resource<weights>
// CHECK: "vendor.log"(%{{.*}}) {label = "caf\C3\A9 \E2\86\92 \F0\9F\8E\B5", style = #vendor.style<bold,
// CHECK: weights: "0x040000000000803F00000040"
func.func @first(%i: index) -> f32 {
  %w = arith.constant dense_resource<weights> : tensor<2xf32> loc(#layer)
  %0 = tensor.extract %w[%i] : tensor<2xf32>
  "vendor.log"(%0) {label = "café → 🎵", style = #vendor.style<bold,
wide>} : (f32) -> ()
  return %0 : f32
}
#layer = loc("modèle.py":3:4)

{-#
  dialect_resources: {
    builtin: {
      weights: "0x040000000000803F00000040"
    }
  }
#-}
