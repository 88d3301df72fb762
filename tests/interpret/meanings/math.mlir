// The notation is explained in ../tables.py.

func.func @functions() {
  math.absf %f32.-2.5 : f32  // => 2.5
  math.acos %f32.0.5 : f32  // => 1.0472
  math.acosh %f32.2.0 : f32  // => 1.31696
  math.asin %f32.0.5 : f32  // => 0.523599
  math.asinh %f32.2.0 : f32  // => 1.44364
  math.atan %f32.2.0 : f32  // => 1.10715
  math.atan2 %f32.1.0, %f32.-2.0 : f32  // => 2.67795
  math.atanh %f32.0.5 : f32  // => 0.549306
  math.cbrt %f32.-27.0 : f32  // => -3
  math.ceil %f32.-2.5 : f32  // => -2
  math.copysign %f32.2.0, %f32.-0.0 : f32  // => -2
  math.cos %f32.2.0 : f32  // => -0.416147
  math.cosh %f32.2.0 : f32  // => 3.7622
  math.erf %f32.0.5 : f32  // => 0.5205
  math.erfc %f32.0.5 : f32  // => 0.4795
  math.exp %f32.2.0 : f32  // => 7.38906
  math.exp2 %f32.0.5 : f32  // => 1.41421
  math.expm1 %f32.0.5 : f32  // => 0.648721
  math.floor %f32.-2.5 : f32  // => -3
  math.fpowi %f32.-2.0, %i32.-3 : f32, i32  // => -0.125
  math.log %f32.2.0 : f32  // => 0.693147
  math.log10 %f32.2.0 : f32  // => 0.30103
  math.log1p %f32.2.0 : f32  // => 1.09861
  math.log2 %f32.5.0 : f32  // => 2.32193
  math.powf %f32.2.0, %f32.5.0 : f32  // => 32
  math.round %f32.-2.5 : f32  // => -3
  math.round %f64.0.49999999999999994 : f64  // => 0
  math.roundeven %f32.-2.5 : f32  // => -2
  math.rsqrt %f32.2.0 : f32  // => 0.707107
  math.sin %f32.2.0 : f32  // => 0.909297
  math.sincos %f32.2.0 : f32  // => 0.909297; -0.416147
  math.sinh %f32.2.0 : f32  // => 3.62686
  math.sqrt %f32.2.0 : f32  // => 1.41421
  math.tan %f32.2.0 : f32  // => -2.18504
  math.tanh %f32.2.0 : f32  // => 0.964028
  math.trunc %f32.-2.5 : f32  // => -2
  return
}

func.func @classes_and_bits() {
  %x = arith.constant dense<[1.0, 0.0, 1.0e-40, 0xFF800000, 0x7FC00000]> : vector<5xf32>
  math.isfinite %x : vector<5xf32>  // => [1, 1, 1, 0, 0]
  math.isnan %x : vector<5xf32>  // => [0, 0, 0, 0, 1]
  %n = arith.constant dense<[0, 12, -7, -128]> : vector<4xi8>
  math.absi %n : vector<4xi8>  // => [0, 12, 7, -128]
  math.ctlz %n : vector<4xi8>  // => [8, 4, 0, 0]
  math.cttz %n : vector<4xi8>  // => [8, 2, 0, 7]
  math.ctpop %n : vector<4xi8>  // => [0, 2, 6, 1]
  math.ipowi %i8.3, %i8.5 : i8  // => -13
  math.ipowi %i8.3, %i8.-1 : i8  // => 0
  math.ipowi %i8.-1, %i8.-3 : i8  // => -1
  return
}

// MLIR 22's formula has the bounds swapped, and so its expansion always gives the upper one.
func.func @clamping() attributes {not_lowered} {
  math.clampf %f32.5.0 to [%f32.1.0, %f32.2.0] : f32  // => 2
  math.clampf %f32.0.5 to [%f32.1.0, %f32.2.0] : f32  // => 1
  math.clampf %f32.1.5 to [%f32.1.0, %f32.2.0] : f32  // => 1.5
  return
}

func.func @other_classes() attributes {not_lowered} {
  %x = arith.constant dense<[1.0, 0.0, 1.0e-40, 0xFF800000, 0x7FC00000]> : vector<5xf32>
  math.isinf %x : vector<5xf32>  // => [0, 0, 0, 1, 0]
  math.isnormal %x : vector<5xf32>  // => [1, 0, 0, 0, 0]
  return
}

func.func @fused() {
  math.fma %f32.2.0, %f32.3.0, %f32.0.5 : f32  // => 6.5
  math.fma %f64.0.1, %f64.10.0, %f64.-1.0 : f64  // => 5.55112e-17
  math.fma %f64.1.0e308, %f64.2.0, %f64.-1.5e308 : f64  // => 5e+307
  math.fma %f64.1.0e308, %f64.-2.0, %f64.1.0 : f64  // => -inf
  math.fma %f64.-0.0, %f64.2.0, %f64.-0.0 : f64  // => -0
  // Each product is a tie, which only the tiny addend breaks.
  %a = math.fma %f32.4097.0, %f32.4097.0, %f32.1.0e-20 : f32
  arith.fptosi %a : f32 to i32  // => 16785410
  %b = math.fma %f64.134217729.0, %f64.67108865.0, %f64.1.0e-20 : f64
  arith.fptosi %b : f64 to i64  // => 9007199456067586
  return
}

// LLVM computes these in single precision, and so rounds twice.
func.func @fused_narrow() attributes {not_lowered} {
  math.fma %f16.63.0, %f16.35.0, %f16.6.0e-8 : f16  // => 2206
  math.fma %bf16.17.0, %bf16.17.0, %bf16.1.0e-30 : bf16  // => 290
  return
}

func.func @complex() {
  %z = complex.constant [3.0 : f32, -4.0 : f32] : complex<f32>  // => (3, -4)
  %w = complex.create %f32.0.5, %f32.2.0 : complex<f32>  // => (0.5, 2)
  complex.create %f32.1.0, %f32.inf : complex<f32>  // => (1, inf)
  complex.re %z : complex<f32>  // => 3
  complex.im %z : complex<f32>  // => -4
  complex.abs %z : complex<f32>  // => 5
  complex.angle %z : complex<f32>  // => -0.927295
  complex.conj %z : complex<f32>  // => (3, 4)
  complex.neg %z : complex<f32>  // => (-3, 4)
  complex.sign %z : complex<f32>  // => (0.6, -0.8)
  complex.add %z, %w : complex<f32>  // => (3.5, -2)
  complex.sub %z, %w : complex<f32>  // => (2.5, -6)
  complex.mul %z, %w : complex<f32>  // => (9.5, 4)
  complex.div %z, %w : complex<f32>  // => (-1.52941, -1.88235)
  complex.eq %z, %w : complex<f32>  // => 0
  complex.neq %z, %w : complex<f32>  // => 1
  complex.sqrt %z : complex<f32>  // => (2, -1)
  complex.rsqrt %z : complex<f32>  // => (0.4, 0.2)
  complex.exp %w : complex<f32>  // => (-0.68611, 1.49918)
  complex.expm1 %w : complex<f32>  // => (-1.68611, 1.49918)
  complex.log %z : complex<f32>  // => (1.60944, -0.927295)
  complex.log1p %z : complex<f32>  // => (1.73287, -0.785398)
  complex.cos %w : complex<f32>  // => (3.30164, -1.73881)
  complex.sin %w : complex<f32>  // => (1.80369, 3.18287)
  complex.tan %w : complex<f32>  // => (0.030216, 0.979941)
  complex.tanh %w : complex<f32>  // => (1.32129, -0.850878)
  complex.pow %z, %w : complex<f32>  // => (-13.2333, 5.38346)
  complex.powi %z, %i32.2 : complex<f32>, i32  // => (-7, -24)
  complex.atan2 %z, %w : complex<f32>  // => (1.85064, -0.307051)
  // Both products round to the same number. Fused, they would not cancel.
  %v = complex.create %f32.0.1, %f32.0.1 : complex<f32>
  complex.mul %v, %v : complex<f32>  // => (0, 0.02)
  return
}

func.func @complex_bits() attributes {not_lowered} {
  %z = complex.bitcast %i64.1065353216 : i64 to complex<f32>  // => (1, 0)
  complex.bitcast %z : complex<f32> to i64  // => 1065353216
  return
}
