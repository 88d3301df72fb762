// RUN: conversion-opt %s --allow-unregistered-dialect --symbol-dce | filecheck %s
// RUN: conversion-opt %s --allow-unregistered-dialect --symbol-dce | filecheck %s --check-prefix=GONE

// GONE-NOT: dead
// GONE: @main

// CHECK: @table
memref.global "private" @table : memref<2xi32> = uninitialized
memref.global "private" @dead_table : memref<2xi32> = uninitialized

// CHECK: @called
func.func private @called() {
  %0 = memref.get_global @table : memref<2xi32>
  return
}
func.func private @dead_loop() {
  %0 = memref.get_global @dead_table : memref<2xi32>
  call @dead_loop() : () -> ()
  return
}
func.func nested @dead_declaration()

// CHECK: func.func private @listed
// CHECK: func.func private @spelled
func.func private @listed()
func.func private @spelled()

// CHECK: module @library
// CHECK-NEXT: @inner
module @library attributes {sym_visibility = "private"} {
  func.func nested @inner()
  func.func private @dead_inner()
  func.func private @called() attributes {dead}
}
module @dead_library attributes {sym_visibility = "private"} {
  func.func @dead_public() { return }
}

// CHECK: "acme.thing"
"acme.thing"() {sym_name = "unknown", sym_visibility = "private"} : () -> ()

// CHECK: @main
func.func @main() {
  call @called() : () -> ()
  "acme.use"() {a = [{b = @listed}], c = #acme.hook<@spelled>, d = @library::@inner} : () -> ()
  return
}
