// `--jit` does what `--run` does, and `--emit-llvm` lowers what needs it.
// RUN: diff <(conversion-opt %s --jit | sed 's/base@ = 0x[0-9a-f]*//') <(conversion-opt %s --run | sed 's/base@ = 0x[0-9a-f]*//')
// RUN: not conversion-opt %s --jit=fails 2>&1 | filecheck %s --check-prefix=FAILS
// RUN: not conversion-opt %s --bufferize --lower-to-llvm --jit=fails 2>&1 | filecheck %s --check-prefix=ABORTS
// RUN: not conversion-opt %s --jit=crashes 2>&1 | filecheck %s --check-prefix=CRASHES
// RUN: conversion-opt %s --emit-llvm | filecheck %s
// RUN: not conversion-opt %s --run --emit-llvm 2>&1 | grep -e '--run and --emit-llvm cannot be combined'
// RUN: not conversion-opt %s --bufferize --lower-to-llvm --syntax=19 2>&1 | grep 'written only for LLVM 22'

func.func private @printMemrefF32(tensor<*xf32>)
func.func private @printMemrefI8(tensor<*xi8>) attributes {llvm.emit_c_interface}

// CHECK: constant [2 x [2 x float]] {{\[}}[2 x float] [float 1.5, float 2.0], [2 x float] [float 3.0, float 4.0]]
// CHECK: define {{.*}} @main()
func.func @main() -> (tensor<2x2xf32>, i1) {
  %t = arith.constant dense<[[1.5, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %squares = arith.mulf %t, %t : tensor<2x2xf32>
  %any = tensor.cast %squares : tensor<2x2xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  %letter = arith.constant dense<65> : tensor<i8>
  %letters = tensor.cast %letter : tensor<i8> to tensor<*xi8>
  call @printMemrefI8(%letters) : (tensor<*xi8>) -> ()
  %true = arith.constant true
  return %squares, %true : tensor<2x2xf32>, i1
}

// FAILS: before
// FAILS-NEXT: command.mlir:36:3: error: failed assertion: it must hold
// ABORTS: before
// ABORTS-NEXT: it must hold
// ABORTS-NEXT: command.mlir:36:3: error: failed assertion: the program aborted
func.func @fails() {
  %false = arith.constant false
  vector.print str "before\n"
  // The next line fails.
  cf.assert %false, "it must hold"
  return
}

// CRASHES: before
// CRASHES-NEXT: error: @crashes was ended by SIGSEGV
func.func @crashes() {
  %address = arith.constant 8 : i64
  %nowhere = llvm.inttoptr %address : i64 to !llvm.ptr
  vector.print str "before\n"
  llvm.store volatile %address, %nowhere : i64, !llvm.ptr
  return
}
