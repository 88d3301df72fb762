// Each op of llvm, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  llvm.mlir.global external @declared() {addr_space = 1 : i32} : i32
  llvm.mlir.global private unnamed_addr constant @text("hi\00") : !llvm.array<3 x i8>
  llvm.mlir.global weak hidden thread_local @table(dense<[1, 2]> : tensor<2xi16>) {alignment = 8 : i64} : !llvm.array<2 x i16>
  llvm.mlir.global internal @address() : !llvm.ptr {
    %0 = llvm.mlir.addressof @text : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.func @printf(!llvm.ptr {llvm.noundef}, ...) -> (i32 {llvm.signext})
  llvm.func @types(!llvm.struct<packed (i8, array<2 x vector<4xf32>>)>, !llvm.struct<"named", (ptr<3>, struct<()>)>)
  llvm.func internal fastcc @control(%arg0: i32, %arg1: i1, %arg2: !llvm.ptr {llvm.noalias}) -> i32 attributes {no_inline} {
    %0 = llvm.call @printf(%arg2, %arg0) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr {llvm.noundef}, i32) -> i32
    llvm.call fastcc tail %arg2(%arg0) : !llvm.ptr, (i32) -> ()
    llvm.cond_br %arg1 weights([1, 9]), ^bb1(%arg0 : i32), ^bb1(%0 : i32)
  ^bb1(%1: i32):
    llvm.switch %1 : i32, ^bb2(%1 : i32) [
      -1: ^bb2(%arg0 : i32),
      7: ^bb3
    ]
  ^bb2(%2: i32):
    llvm.return %2 : i32
  ^bb3:
    llvm.br ^bb4
  ^bb4:
    llvm.unreachable
  }
  llvm.func @constants() {
    %0 = llvm.mlir.constant(1 : index) : i64
    %1 = llvm.mlir.constant(dense<1.500000e+00> : vector<2x2xf32>) : !llvm.array<2 x vector<2xf32>>
    %2 = llvm.mlir.poison : i8
    %3 = llvm.mlir.undef : f16
    %4 = llvm.mlir.zero : !llvm.ptr
    llvm.return
  }
  llvm.func @integers(%arg0: i32) {
    %0 = llvm.add %arg0, %arg0 overflow<nsw, nuw> : i32
    %1 = llvm.shl %arg0, %arg0 overflow<nuw> : i32
    %2 = llvm.sdiv exact %arg0, %arg0 : i32
    %3 = llvm.or disjoint %arg0, %arg0 : i32
    %4 = llvm.sub %arg0, %arg0 : i32
    %5 = llvm.mul %arg0, %arg0 : i32
    %6 = llvm.udiv %arg0, %arg0 : i32
    %7 = llvm.srem %arg0, %arg0 : i32
    %8 = llvm.urem %arg0, %arg0 : i32
    %9 = llvm.ashr %arg0, %arg0 : i32
    %10 = llvm.lshr %arg0, %arg0 : i32
    %11 = llvm.and %arg0, %arg0 : i32
    %12 = llvm.xor %arg0, %arg0 : i32
    %13 = llvm.icmp "ult" %arg0, %arg0 : i32
    %14 = llvm.intr.smax(%arg0, %arg0) : (i32, i32) -> i32
    %15 = llvm.intr.smin(%arg0, %arg0) : (i32, i32) -> i32
    %16 = llvm.intr.umax(%arg0, %arg0) : (i32, i32) -> i32
    %17 = llvm.intr.umin(%arg0, %arg0) : (i32, i32) -> i32
    %18 = llvm.intr.ctpop(%arg0) : (i32) -> i32
    %19 = "llvm.intr.ctlz"(%arg0) <{is_zero_poison = false}> : (i32) -> i32
    %20 = "llvm.intr.cttz"(%arg0) <{is_zero_poison = false}> : (i32) -> i32
    %21 = "llvm.intr.abs"(%arg0) <{is_int_min_poison = true}> : (i32) -> i32
    %22 = "llvm.intr.uadd.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
    llvm.return
  }
  llvm.func @floats(%arg0: f32, %arg1: i32, %arg2: i1) {
    %0 = llvm.fadd %arg0, %arg0 {fastmathFlags = #llvm.fastmath<nnan, nsz>} : f32
    %1 = llvm.fsub %arg0, %arg0 : f32
    %2 = llvm.fmul %arg0, %arg0 : f32
    %3 = llvm.fdiv %arg0, %arg0 : f32
    %4 = llvm.frem %arg0, %arg0 : f32
    %5 = llvm.fneg %arg0 : f32
    %6 = llvm.fcmp "_true" %arg0, %arg0 : f32
    %7 = llvm.select %arg2, %arg0, %arg0 : i1, f32
    %8 = llvm.intr.acos(%arg0) : (f32) -> f32
    %9 = llvm.intr.asin(%arg0) : (f32) -> f32
    %10 = llvm.intr.atan(%arg0) : (f32) -> f32
    %11 = llvm.intr.cos(%arg0) : (f32) -> f32
    %12 = llvm.intr.cosh(%arg0) : (f32) -> f32
    %13 = llvm.intr.exp(%arg0) : (f32) -> f32
    %14 = llvm.intr.exp2(%arg0) : (f32) -> f32
    %15 = llvm.intr.fabs(%arg0) : (f32) -> f32
    %16 = llvm.intr.ceil(%arg0) : (f32) -> f32
    %17 = llvm.intr.floor(%arg0) : (f32) -> f32
    %18 = llvm.intr.trunc(%arg0) : (f32) -> f32
    %19 = llvm.intr.log(%arg0) : (f32) -> f32
    %20 = llvm.intr.log10(%arg0) : (f32) -> f32
    %21 = llvm.intr.log2(%arg0) : (f32) -> f32
    %22 = llvm.intr.round(%arg0) : (f32) -> f32
    %23 = llvm.intr.roundeven(%arg0) : (f32) -> f32
    %24 = llvm.intr.sin(%arg0) : (f32) -> f32
    %25 = llvm.intr.sinh(%arg0) : (f32) -> f32
    %26 = llvm.intr.sqrt(%arg0) : (f32) -> f32
    %27 = llvm.intr.tan(%arg0) : (f32) -> f32
    %28 = llvm.intr.tanh(%arg0) : (f32) -> f32
    %29 = llvm.intr.atan2(%arg0, %arg0) : (f32, f32) -> f32
    %30 = llvm.intr.copysign(%arg0, %arg0) : (f32, f32) -> f32
    %31 = llvm.intr.maximum(%arg0, %arg0) : (f32, f32) -> f32
    %32 = llvm.intr.minimum(%arg0, %arg0) : (f32, f32) -> f32
    %33 = llvm.intr.maxnum(%arg0, %arg0) : (f32, f32) -> f32
    %34 = llvm.intr.minnum(%arg0, %arg0) : (f32, f32) -> f32
    %35 = llvm.intr.pow(%arg0, %arg0) : (f32, f32) -> f32
    %36 = llvm.intr.fma(%arg0, %arg0, %arg0) : (f32, f32, f32) -> f32
    %37 = llvm.intr.fmuladd(%arg0, %arg0, %arg0) : (f32, f32, f32) -> f32
    %38 = llvm.intr.powi(%arg0, %arg1) : (f32, i32) -> f32
    %39 = llvm.intr.sincos(%arg0) : (f32) -> !llvm.struct<(f32, f32)>
    %40 = "llvm.intr.is.fpclass"(%arg0) <{bit = 3 : i32}> : (f32) -> i1
    llvm.return
  }
  llvm.func @casts(%arg0: f32, %arg1: i32, %arg2: !llvm.ptr) {
    %0 = llvm.sext %arg1 : i32 to i64
    %1 = llvm.zext nneg %arg1 : i32 to i64
    %2 = llvm.trunc %arg1 overflow<nsw> : i32 to i8
    %3 = llvm.sitofp %arg1 : i32 to f32
    %4 = llvm.uitofp %arg1 : i32 to f32
    %5 = llvm.fptosi %arg0 : f32 to i32
    %6 = llvm.fptoui %arg0 : f32 to i32
    %7 = llvm.fpext %arg0 : f32 to f64
    %8 = llvm.fptrunc %arg0 : f32 to bf16
    %9 = llvm.bitcast %arg0 : f32 to i32
    %10 = llvm.ptrtoint %arg2 : !llvm.ptr to i64
    %11 = llvm.inttoptr %arg1 : i32 to !llvm.ptr
    %12 = llvm.addrspacecast %arg2 : !llvm.ptr to !llvm.ptr<1>
    llvm.return
  }
  llvm.func @members(%arg0: !llvm.struct<(f32, array<2 x i32>)>, %arg1: i32, %arg2: vector<4xf32>, %arg3: f32) {
    %0 = llvm.extractvalue %arg0[1, 0] : !llvm.struct<(f32, array<2 x i32>)>
    %1 = llvm.insertvalue %arg1, %arg0[1, 1] : !llvm.struct<(f32, array<2 x i32>)>
    %2 = llvm.extractelement %arg2[%arg1 : i32] : vector<4xf32>
    %3 = llvm.insertelement %arg3, %arg2[%arg1 : i32] : vector<4xf32>
    %4 = llvm.shufflevector %arg2, %arg2 [7, -1] : vector<4xf32>
    llvm.return
  }
  llvm.func @reductions(%arg0: vector<4xf32>, %arg1: vector<4xi32>, %arg2: f32) {
    %0 = "llvm.intr.vector.reduce.add"(%arg1) : (vector<4xi32>) -> i32
    %1 = "llvm.intr.vector.reduce.mul"(%arg1) : (vector<4xi32>) -> i32
    %2 = "llvm.intr.vector.reduce.and"(%arg1) : (vector<4xi32>) -> i32
    %3 = "llvm.intr.vector.reduce.or"(%arg1) : (vector<4xi32>) -> i32
    %4 = "llvm.intr.vector.reduce.xor"(%arg1) : (vector<4xi32>) -> i32
    %5 = "llvm.intr.vector.reduce.smax"(%arg1) : (vector<4xi32>) -> i32
    %6 = "llvm.intr.vector.reduce.smin"(%arg1) : (vector<4xi32>) -> i32
    %7 = "llvm.intr.vector.reduce.umax"(%arg1) : (vector<4xi32>) -> i32
    %8 = "llvm.intr.vector.reduce.umin"(%arg1) : (vector<4xi32>) -> i32
    %9 = llvm.intr.vector.reduce.fmax(%arg0) : (vector<4xf32>) -> f32
    %10 = llvm.intr.vector.reduce.fmin(%arg0) : (vector<4xf32>) -> f32
    %11 = llvm.intr.vector.reduce.fmaximum(%arg0) : (vector<4xf32>) -> f32
    %12 = llvm.intr.vector.reduce.fminimum(%arg0) : (vector<4xf32>) -> f32
    %13 = "llvm.intr.vector.reduce.fadd"(%arg2, %arg0) <{fastmathFlags = #llvm.fastmath<reassoc>}> : (f32, vector<4xf32>) -> f32
    %14 = "llvm.intr.vector.reduce.fmul"(%arg2, %arg0) <{fastmathFlags = #llvm.fastmath<reassoc>}> : (f32, vector<4xf32>) -> f32
    llvm.return
  }
  llvm.func @scalable(%arg0: vector<[4]xf32>, %arg1: vector<4xf32>) {
    %0 = "llvm.intr.vscale"() : () -> i64
    %1 = llvm.intr.stepvector : vector<[4]xi32>
    %2 = llvm.intr.vector.extract %arg0[0] : vector<4xf32> from vector<[4]xf32>
    %3 = llvm.intr.vector.insert %arg1, %arg0[0] : vector<4xf32> into vector<[4]xf32>
    %4 = "llvm.intr.vector.interleave2"(%arg0, %arg0) : (vector<[4]xf32>, vector<[4]xf32>) -> vector<[8]xf32>
    %5 = "llvm.intr.vector.deinterleave2"(%arg0) : (vector<[4]xf32>) -> !llvm.struct<(vector<[2]xf32>, vector<[2]xf32>)>
    llvm.return
  }
  llvm.func @memory(%arg0: !llvm.ptr, %arg1: i32) {
    %0 = llvm.alloca %arg1 x f32 {alignment = 16 : i64} : (i32) -> !llvm.ptr
    %1 = llvm.getelementptr inbounds|nuw %arg0[%arg1, 1, %arg1] : (!llvm.ptr, i32, i32) -> !llvm.ptr, !llvm.struct<(f32, array<2 x i32>)>
    %2 = llvm.load volatile %arg0 {nontemporal} : !llvm.ptr -> i32
    %3 = llvm.load %arg0 atomic syncscope("singlethread") acquire {alignment = 4 : i64} : !llvm.ptr -> i32
    llvm.store %arg1, %arg0 : i32, !llvm.ptr
    %4 = llvm.atomicrmw _xor %arg0, %arg1 acq_rel : !llvm.ptr, i32
    %5 = llvm.cmpxchg weak %arg0, %arg1, %arg1 seq_cst monotonic : !llvm.ptr, i32
    "llvm.intr.memcpy"(%arg0, %arg0, %arg1) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
    "llvm.intr.prefetch"(%arg0) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
    %6 = llvm.intr.stacksave : !llvm.ptr
    llvm.intr.stackrestore %arg0 : !llvm.ptr
    %7 = llvm.mlir.constant(true) : i1
    llvm.intr.assume %7 ["align"(%arg0, %arg1 : !llvm.ptr, i32)] : i1
    llvm.return
  }
  llvm.func @masked(%arg0: !llvm.ptr, %arg1: vector<4x!llvm.ptr>, %arg2: vector<4xi1>, %arg3: vector<4xf32>) {
    %0 = llvm.intr.masked.load %arg0, %arg2 {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
    %1 = llvm.intr.masked.gather %arg1, %arg2, %arg3 {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    llvm.intr.masked.store %arg3, %arg0, %arg2 {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
    llvm.intr.masked.scatter %arg3, %arg1, %arg2 {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
    %2 = "llvm.intr.masked.expandload"(%arg0, %arg2, %arg3) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
    "llvm.intr.masked.compressstore"(%arg3, %arg0, %arg2) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
    llvm.return
  }
}
