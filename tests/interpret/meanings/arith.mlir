// The notation is explained in ../tables.py.

func.func @integers() {
  arith.addi %i8.100, %i8.100 : i8  // => -56
  arith.addi %i1.1, %i1.1 : i1  // => 0
  arith.subi %i8.-100, %i8.100 : i8  // => 56
  arith.muli %i8.-7, %i8.20 : i8  // => 116
  arith.muli %i3.3, %i3.2 : i3  // => -2
  arith.andi %i8.12, %i8.-6 : i8  // => 8
  arith.ori %i8.12, %i8.10 : i8  // => 14
  arith.xori %i8.12, %i8.10 : i8  // => 6
  arith.maxsi %i8.-7, %i8.2 : i8  // => 2
  arith.maxsi %i1.1, %i1.0 : i1  // => 0
  arith.maxui %i8.-7, %i8.2 : i8  // => -7
  arith.minsi %i8.-7, %i8.2 : i8  // => -7
  arith.minui %i8.-7, %i8.2 : i8  // => 2
  arith.divsi %i8.-7, %i8.2 : i8  // => -3
  arith.divui %i8.-7, %i8.2 : i8  // => 124
  arith.divui %i3.-1, %i3.2 : i3  // => 3
  arith.ceildivsi %i8.7, %i8.-2 : i8  // => -3
  arith.ceildivsi %i8.-7, %i8.-2 : i8  // => 4
  arith.ceildivui %i8.-7, %i8.2 : i8  // => 125
  arith.floordivsi %i8.7, %i8.-2 : i8  // => -4
  arith.remsi %i8.-7, %i8.4 : i8  // => -3
  arith.remui %i8.-7, %i8.4 : i8  // => 1
  arith.shli %i8.-7, %i8.5 : i8  // => 32
  arith.shrsi %i8.-7, %i8.1 : i8  // => -4
  arith.shrui %i8.-7, %i8.1 : i8  // => 124
  arith.addui_extended %i8.-7, %i8.7 : i8, i1  // => 0; 1
  arith.addui_extended %i8.-7, %i8.6 : i8, i1  // => -1; 0
  arith.mulsi_extended %i8.-7, %i8.100 : i8  // => 68; -3
  arith.mului_extended %i8.-7, %i8.100 : i8  // => 68; 97
  arith.mului_extended %i64.-1, %i64.-1 : i64  // => 1; -2
  return
}

func.func @poison() {
  arith.shli %i8.1, %i8.8 : i8  // => ?
  arith.shrsi %i8.1, %i8.-1 : i8  // => ?
  arith.addi %i8.100, %i8.100 overflow<nsw> : i8  // => ?
  arith.addi %i8.100, %i8.100 overflow<nuw> : i8  // => -56
  arith.subi %i8.1, %i8.2 overflow<nuw> : i8  // => ?
  arith.subi %i8.1, %i8.2 overflow<nsw> : i8  // => -1
  arith.muli %i64.4294967296, %i64.4294967296 overflow<nsw, nuw> : i64  // => ?
  arith.shli %i8.64, %i8.1 overflow<nsw> : i8  // => ?
  arith.shli %i8.64, %i8.1 overflow<nuw> : i8  // => -128
  arith.shli %i8.-1, %i8.1 overflow<nsw> : i8  // => -2
  arith.trunci %i32.200 overflow<nsw> : i32 to i8  // => ?
  arith.trunci %i32.200 overflow<nuw> : i32 to i8  // => -56
  arith.divsi %i8.7, %i8.2 exact : i8  // => ?
  arith.divui %i8.8, %i8.2 exact : i8  // => 4
  arith.shrui %i8.6, %i8.2 exact : i8  // => ?
  arith.shrsi %i8.-8, %i8.2 exact : i8  // => -2
  arith.fptosi %f32.128.0 : f32 to i8  // => ?
  arith.fptoui %f32.-1.0 : f32 to i8  // => ?
  %p = ub.poison : i8  // => ?
  arith.addi %p, %i8.1 : i8  // => ?
  arith.select %i1.0, %p, %i8.1 : i8  // => 1
  return
}

func.func @floats() {
  arith.negf %f32.0.0 : f32  // => -0
  arith.addf %f32.1.5, %f32.2.25 : f32  // => 3.75
  arith.addf %f16.2048.0, %f16.1.0 : f16  // => 2048
  arith.addf %bf16.256.0, %bf16.3.0 : bf16  // => 260
  arith.subf %f32.1.5, %f32.2.25 : f32  // => -0.75
  arith.mulf %f32.1.5, %f32.-2.25 : f32  // => -3.375
  arith.divf %f32.1.5, %f32.-0.0 : f32  // => -inf
  arith.divf %f64.1.0, %f64.8.0 : f64  // => 0.125
  arith.remf %f32.-7.5, %f32.2.0 : f32  // => -1.5
  arith.maximumf %f32.-0.0, %f32.0.0 : f32  // => 0
  arith.maximumf %f32.nan, %f32.1.5 : f32  // => nan
  arith.maximumf %f32.-7.5, %f32.1.5 : f32  // => 1.5
  arith.minimumf %f32.0.0, %f32.-0.0 : f32  // => -0
  arith.minimumf %f32.1.5, %f32.nan : f32  // => nan
  arith.minimumf %f32.-7.5, %f32.1.5 : f32  // => -7.5
  arith.maxnumf %f32.nan, %f32.1.5 : f32  // => 1.5
  arith.maxnumf %f32.2.0, %f32.1.5 : f32  // => 2
  arith.minnumf %f32.1.5, %f32.nan : f32  // => 1.5
  arith.minnumf %f32.2.0, %f32.1.5 : f32  // => 1.5
  return
}

func.func @casts() {
  arith.extsi %i8.-7 : i8 to i32  // => -7
  arith.extsi %i1.1 : i1 to i32  // => -1
  arith.extui %i8.-7 : i8 to i32  // => 249
  arith.extui %i3.-1 : i3 to i32  // => 7
  arith.trunci %i32.300 : i32 to i8  // => 44
  arith.trunci %i32.6 : i32 to i1  // => 0
  arith.index_cast %i8.-7 : i8 to index  // => 18446744073709551609
  arith.index_castui %i8.-7 : i8 to index  // => 249
  arith.sitofp %i8.-7 : i8 to f32  // => -7
  arith.uitofp %i8.-7 : i8 to f32  // => 249
  arith.fptosi %f32.-7.9 : f32 to i8  // => -7
  arith.fptoui %f32.249.9 : f32 to i8  // => -7
  arith.extf %f16.0.1 : f16 to f64  // => 0.0999756
  arith.truncf %f32.257.0 : f32 to bf16  // => 256
  arith.truncf %f32.70000.0 : f32 to f16  // => inf
  arith.bitcast %f32.1.0 : f32 to i32  // => 1065353216
  arith.bitcast %i16.-16384 : i16 to f16  // => -2
  return
}

// Each exact value lies just past a tie, on which it would land in a wider float.
func.func @rounded_once() {
  arith.truncf %f64.257.0000001 : f64 to bf16  // => 258
  arith.truncf %f64.2049.0000001 : f64 to f16  // => 2050
  %a = arith.sitofp %i32.1077936129 : i32 to bf16
  arith.bitcast %a : bf16 to i16  // => 20097
  %b = arith.sitofp %i64.-4629700416936869889 : i64 to bf16
  arith.bitcast %b : bf16 to i16  // => -8575
  %c = arith.uitofp %i64.4611686293305294849 : i64 to f32
  arith.bitcast %c : f32 to i32  // => 1585446913
  return
}

// LLVM's x86 back end ignores the mode.
func.func @rounding_modes() attributes {not_lowered} {
  arith.truncf %f32.2049.0 to_nearest_even : f32 to f16  // => 2048
  arith.truncf %f32.2049.0 to_nearest_away : f32 to f16  // => 2050
  arith.truncf %f32.2048.5 upward : f32 to f16  // => 2050
  arith.truncf %f32.-2048.5 downward : f32 to f16  // => -2050
  arith.truncf %f32.-2049.5 toward_zero : f32 to f16  // => -2048
  arith.truncf %f32.70000.0 toward_zero : f32 to f16  // => 65504
  return
}

func.func @other_formats() attributes {not_lowered} {
  %t = arith.constant dense<[1, -2]> : tensor<2xi16>
  tensor.bitcast %t : tensor<2xi16> to tensor<2xui16>  // => [1, 65534]
  arith.truncf %f64.17.0000001 : f64 to f8E4M3FN  // => 18
  arith.bitcast %i4.-3 : i4 to f4E2M1FN  // => -3
  arith.bitcast %f4E2M1FN.-3.0 : f4E2M1FN to i4  // => -3
  arith.scaling_extf %f4E2M1FN.1.5, %f8E8M0FNU.4.0 : f4E2M1FN, f8E8M0FNU to f32  // => 6
  arith.scaling_extf %f4E2M1FN.1.0, %f32.0.0 : f4E2M1FN, f32 to f32  // => 5.87747e-39
  arith.scaling_extf %f4E2M1FN.1.0, %f32.nan : f4E2M1FN, f32 to f32  // => nan
  arith.scaling_truncf %f32.13.0, %f32.5.0 : f32, f32 to f4E2M1FN  // => 3
  return
}

func.func @comparisons() {
  %a = arith.constant dense<[1, 2, 3, -1]> : vector<4xi8>
  %b = arith.constant dense<2> : vector<4xi8>
  arith.cmpi eq, %a, %b : vector<4xi8>  // => [0, 1, 0, 0]
  arith.cmpi ne, %a, %b : vector<4xi8>  // => [1, 0, 1, 1]
  %less = arith.cmpi slt, %a, %b : vector<4xi8>  // => [1, 0, 0, 1]
  arith.cmpi sle, %a, %b : vector<4xi8>  // => [1, 1, 0, 1]
  arith.cmpi sgt, %a, %b : vector<4xi8>  // => [0, 0, 1, 0]
  arith.cmpi sge, %a, %b : vector<4xi8>  // => [0, 1, 1, 0]
  arith.cmpi ult, %a, %b : vector<4xi8>  // => [1, 0, 0, 0]
  arith.cmpi ule, %a, %b : vector<4xi8>  // => [1, 1, 0, 0]
  arith.cmpi ugt, %a, %b : vector<4xi8>  // => [0, 0, 1, 1]
  arith.cmpi uge, %a, %b : vector<4xi8>  // => [0, 1, 1, 1]
  arith.select %less, %a, %b : vector<4xi1>, vector<4xi8>  // => [1, 2, 2, -1]
  arith.select %i1.0, %a, %b : vector<4xi8>  // => [2, 2, 2, 2]
  %x = arith.constant dense<[1.0, 2.0, 3.0, 0x7FC00000]> : vector<4xf32>
  %y = arith.constant dense<2.0> : vector<4xf32>
  arith.cmpf false, %x, %y : vector<4xf32>  // => [0, 0, 0, 0]
  arith.cmpf oeq, %x, %y : vector<4xf32>  // => [0, 1, 0, 0]
  arith.cmpf ogt, %x, %y : vector<4xf32>  // => [0, 0, 1, 0]
  arith.cmpf oge, %x, %y : vector<4xf32>  // => [0, 1, 1, 0]
  arith.cmpf olt, %x, %y : vector<4xf32>  // => [1, 0, 0, 0]
  arith.cmpf ole, %x, %y : vector<4xf32>  // => [1, 1, 0, 0]
  arith.cmpf one, %x, %y : vector<4xf32>  // => [1, 0, 1, 0]
  arith.cmpf ord, %x, %y : vector<4xf32>  // => [1, 1, 1, 0]
  arith.cmpf ueq, %x, %y : vector<4xf32>  // => [0, 1, 0, 1]
  arith.cmpf ugt, %x, %y : vector<4xf32>  // => [0, 0, 1, 1]
  arith.cmpf uge, %x, %y : vector<4xf32>  // => [0, 1, 1, 1]
  arith.cmpf ult, %x, %y : vector<4xf32>  // => [1, 0, 0, 1]
  arith.cmpf ule, %x, %y : vector<4xf32>  // => [1, 1, 0, 1]
  arith.cmpf une, %x, %y : vector<4xf32>  // => [1, 0, 1, 1]
  arith.cmpf uno, %x, %y : vector<4xf32>  // => [0, 0, 0, 1]
  arith.cmpf true, %x, %y : vector<4xf32>  // => [1, 1, 1, 1]
  return
}

func.func @constants() {
  %t = arith.constant dense<"0x0100FEFF"> : tensor<2xi16>  // => [1, -2]
  arith.muli %t, %t : tensor<2xi16>  // => [1, 4]
  arith.constant dense<[(1.0, 2.0), (3.0, -4.0)]> : tensor<2xcomplex<f32>>  // => [(1, 2), (3, -4)]
  arith.constant sparse<[[0, 1], [1, 0]], [5, 7]> : tensor<2x2xi32>  // => [[0, 5], [7, 0]]
  return
}

// An index prints without a sign.
func.func @indices() {
  index.constant 5  // => 5
  index.bool.constant true  // => 1
  index.sizeof  // => 64
  index.add %c7, %index.-2  // => 5
  index.sub %c7, %c2  // => 5
  index.mul %c7, %c2  // => 14
  index.divs %index.-7, %index.-2  // => 3
  index.divu %index.-2, %c2  // => 9223372036854775807
  index.ceildivs %index.-7, %index.-2  // => 4
  index.ceildivu %c7, %index.-2  // => 1
  index.floordivs %index.-7, %c2  // => 18446744073709551612
  index.rems %c7, %index.-2  // => 1
  index.remu %c7, %index.-2  // => 7
  index.maxs %c7, %index.-2  // => 7
  index.maxu %c7, %index.-2  // => 18446744073709551614
  index.mins %c7, %index.-2  // => 18446744073709551614
  index.minu %c7, %index.-2  // => 7
  index.shl %c7, %c2  // => 28
  index.shrs %index.-7, %c2  // => 18446744073709551614
  index.shru %index.-7, %c60  // => 15
  index.and %c12, %c10  // => 8
  index.or %c12, %c10  // => 14
  index.xor %c12, %c10  // => 6
  index.casts %i8.-7 : i8 to index  // => 18446744073709551609
  index.castu %i8.-7 : i8 to index  // => 249
  index.cmp slt(%index.-2, %c7)  // => 1
  index.cmp ult(%index.-2, %c7)  // => 0
  return
}
