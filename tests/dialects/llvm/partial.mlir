// What the dialect does not declare passes in generic form, and older text passes as it is.
// RUN: conversion-opt %s --split-input-file | filecheck %s

// CHECK: llvm.func @f(%arg0: !llvm.array<2 x target<"spirv.Image", i32>>) attributes {dso_local}
// CHECK-NEXT: "llvm.fence"() <{ordering = 7 : i64}> : () -> ()
llvm.func @f(%x: !llvm.array<2 x target<"spirv.Image", i32>>) attributes {dso_local} {
  "llvm.fence"() <{ordering = 7 : i64}> : () -> ()
  llvm.return
}

// -----

// CHECK: "llvm.func"() ({
// CHECK-NEXT: ^bb0(%arg0: !llvm.ptr<struct<"list", (float, ptr<struct<"list">>)>, 1>):
// CHECK-NEXT: "llvm.return"() : () -> ()
// CHECK-NEXT: }) {linkage = 10 : i64, sym_name = "old", type = !llvm.func<void (ptr<i8>, ...)>}
"llvm.func"() ({
^bb0(%p: !llvm.ptr<struct<"list", (float, ptr<struct<"list">>)>, 1>):
  "llvm.return"() : () -> ()
}) {linkage = 10 : i64, sym_name = "old", type = !llvm.func<void (ptr<i8>, ...)>} : () -> ()

// -----

// CHECK: func @older(%arg0: i32) {
// CHECK-NEXT: %0 = "llvm.add"(%arg0, %arg0) : (i32, i32) -> i32
func @older(%i: i32) {
  %0 = "llvm.add"(%i, %i) : (i32, i32) -> i32
  %1 = addi %0, %0 : i32
  return
}
