// Each builtin type and attribute, as it is printed. It reads back the same.
// RUN: conversion-opt %s --allow-unregistered-dialect | diff - <(grep -v '^//' %s)
#skewed = affine_map<(d0, d1)[s0] -> (d0 * 2 + s0, (d1 - 1) floordiv 4, -d0, d1 mod s0)>
#half = affine_set<(d0)[s0] : (s0 - d0 >= 0, d0 mod 2 == 0)>
module {
  %0:7 = "a.scalars"() : () -> (i0, si7, ui128, index, none, complex<f16>, tuple<i1, tuple<>>)
  %1:7 = "a.floats"() : () -> (f16, bf16, tf32, f32, f64, f80, f128)
  %2:5 = "a.bytes"() : () -> (f8E5M2, f8E4M3, f8E3M4, f8E4M3FN, f8E8M0FNU)
  %3:6 = "a.small"() : () -> (f8E5M2FNUZ, f8E4M3FNUZ, f8E4M3B11FNUZ, f6E2M3FN, f6E3M2FN, f4E2M1FN)
  %4:4 = "a.values"() : () -> (vector<f32>, vector<2x[4]xi1>, tensor<0x?xf32, "tag">, tensor<*xi8>)
  %5:3 = "a.buffers"() : () -> (memref<?x2xf32, #skewed, 3>, memref<2xi8, strided<[-1], offset: ?>>, memref<*xf32, "fast">)
  %6:2 = "a.others"() : () -> ((i32) -> (() -> ()), !a.type<"}", [x -> y]>)
  "a.integers"() {all = [true, -128 : i8, 255 : ui8, 7, 7 : index, 340282366920938463463374607431768211455 : ui128]} : () -> ()
  "a.floats"() {all = [-0.000000e+00 : f32, 1.401300e-45 : f32, 0x7FC00001 : f32, 0xFC00 : f16, 1.00000000000000000001 : f128]} : () -> ()
  "a.strings"() {all = ["", "\00\0A\22\\\FF", "%s // no comment", "typed" : i32], "needs quotes"} : () -> ()
  "a.nested"() {all = [unit, {inner = [[]]}, @outer::@"in ner", f32, #half, #a.attribute<[1, {2}]> : i8]} : () -> ()
  "a.arrays"() {all = [array<i1: true, false>, array<i16>, array<f64: 2.500000e-01>]} : () -> ()
  "a.dense"() {all = [dense<[[1, 2], [3, 4]]> : tensor<2x2xi4>, dense<(1,-1)> : tensor<9xcomplex<i8>>, dense<> : tensor<0xf32>]} : () -> ()
  "a.stored"() {all = [dense<"0x0100C07F"> : tensor<3xf32>, dense<["x", "],"]> : tensor<2x!a.text>, dense_resource<blob> : tensor<2xi8>]} : () -> ()
  "a.sparse"() {all = [sparse<[[0, 2]], 5> : tensor<1x3xi32>, sparse<> : tensor<4xf32>]} : () -> ()
  "a.distinct"() {all = [distinct[0]<1 : i64>, distinct[1]<1 : i64>, distinct[0]<1 : i64>]} : () -> ()
  "a.places"() {all = [loc(unknown), loc("f":1:2 to 3:4), loc(callsite("g" at "h"("f":5:6))), loc(fused<"why">["g", "h"])]} : () -> ()
  "a.properties"() <{inherent = 1 : i8}> ({
  ^bb0(%arg0: i1):
    "a.jump"(%arg0)[^bb1] : (i1) -> ()
  ^bb1:
    "a.end"() : () -> ()
  }) {discardable} : () -> ()
}

{-#
  dialect_resources: {
    builtin: {
      blob: "0x010000000709"
    }
  }
#-}
