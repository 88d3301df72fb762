// An unregistered op that holds functions is a symbol table, to the verifier and to the passes.
// RUN: conversion-opt %s --allow-unregistered-dialect --bufferize --symbol-dce | filecheck %s

// A constant's global goes in the nearest table, and a call finds the nearest function.
// CHECK:      memref.global {{.*}} = dense<[5, 6]>
// CHECK:      "demo.device"
// CHECK-NEXT:   memref.global {{.*}} = dense<[3, 4]>
// CHECK-NEXT:   memref.global {{.*}} = dense<[1, 2]>
// CHECK-NEXT:   func.func private @pick(%arg0: memref<2xi32>) -> i32
// CHECK:        call @pick(%{{.*}}) : (memref<2xi32>) -> i32
// CHECK:        call @outer() : () -> ()
"demo.device"() <{sym_name = "device"}> ({
  func.func private @pick(%t: tensor<2xi32>) -> i32 {
    %c0 = arith.constant 0 : index
    %x = tensor.extract %t[%c0] : tensor<2xi32>
    return %x : i32
  }
  func.func @lookup() -> i32 {
    %table = arith.constant dense<[1, 2]> : tensor<2xi32>
    %x = call @pick(%table) : (tensor<2xi32>) -> i32
    // The op may be no table after all, so a name that it lacks is looked up around it.
    call @outer() : () -> ()
    return %x : i32
  }
  "demo.kernel"() <{sym_name = "kernel", function_type = () -> ()}> ({
    %c0 = arith.constant 0 : index
    %table = arith.constant dense<[3, 4]> : tensor<2xi32>
    %x = tensor.extract %table[%c0] : tensor<2xi32>
    "demo.return"(%x) : (i32) -> ()
  }) : () -> ()

  // An op outside names it, so it keeps its result although that is just its argument.
  // CHECK: func.func private @same(%arg0: memref<2xi32>) -> memref<2xi32>
  func.func private @same(%t: tensor<2xi32>) -> tensor<2xi32> {
    return %t : tensor<2xi32>
  }
}) : () -> ()
"demo.launch"() {entry = @device::@same} : () -> ()

// CHECK: func.func private @outer()
// CHECK-NOT: @pick
func.func private @outer()
func.func private @pick(f32)

// An unknown function is no table, and its buffers are freed.
// CHECK:      "demo.function"
// CHECK-NOT:    memref.global
// CHECK:        memref.alloc
// CHECK:        memref.dealloc
"demo.function"() <{sym_name = "function"}> ({
^bb0(%i: index, %y: i32):
  %table = arith.constant dense<[5, 6]> : tensor<2xi32>
  %new = tensor.insert %y into %table[%i] : tensor<2xi32>
  %x = tensor.extract %new[%i] : tensor<2xi32>
  "demo.return"(%x) : (i32) -> ()
}) : () -> ()
