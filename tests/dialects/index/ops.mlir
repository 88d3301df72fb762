// Each op of index, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  func.func @arithmetic(%arg0: index) {
    %idx12 = index.constant 12
    %false = index.bool.constant false
    %0 = index.sizeof
    %1 = index.cmp ult(%arg0, %idx12)
    %2 = index.casts %arg0 : index to i32
    %3 = index.castu %2 : i32 to index
    %4 = index.add %arg0, %idx12
    %5 = index.sub %arg0, %idx12
    %6 = index.mul %arg0, %idx12
    %7 = index.divs %arg0, %idx12
    %8 = index.divu %arg0, %idx12
    %9 = index.ceildivs %arg0, %idx12
    %10 = index.ceildivu %arg0, %idx12
    %11 = index.floordivs %arg0, %idx12
    %12 = index.rems %arg0, %idx12
    %13 = index.remu %arg0, %idx12
    %14 = index.maxs %arg0, %idx12
    %15 = index.maxu %arg0, %idx12
    %16 = index.mins %arg0, %idx12
    %17 = index.minu %arg0, %idx12
    %18 = index.shl %arg0, %idx12
    %19 = index.shrs %arg0, %idx12
    %20 = index.shru %arg0, %idx12
    %21 = index.and %arg0, %idx12
    %22 = index.or %arg0, %idx12
    %23 = index.xor %arg0, %idx12
    return
  }
}
