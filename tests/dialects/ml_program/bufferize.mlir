// RUN: conversion-opt %s --split-input-file --allow-unregistered-dialect --ml-program-bufferize --func-bufferize | filecheck %s

// CHECK:      memref.global "private" constant @weights : memref<2xi32> = dense<[1, 2]> {demo.note}
// CHECK-NEXT: memref.global "public" @outside : memref<2xi32>{{$}}
// CHECK-NEXT: memref.global "private" @scratch : memref<2xi32> = uninitialized
ml_program.global private @weights(dense<[1, 2]> : tensor<2xi32>) : tensor<?xi32> {demo.note}
ml_program.global public mutable @outside(#ml_program.extern : tensor<2xi32>) : tensor<2xi32>
ml_program.global private mutable @scratch : tensor<2xi32>

// CHECK-LABEL: @constant
// CHECK-NEXT:    %[[ALL:.*]] = memref.get_global @weights
// CHECK-NEXT:    %[[CAST:.*]] = memref.cast %[[ALL]] : memref<2xi32> to memref<?xi32>
// CHECK-NEXT:    return %[[CAST]]
func.func private @constant() -> tensor<?xi32> {
  %0 = ml_program.global_load_const @weights : tensor<?xi32>
  return %0 : tensor<?xi32>
}

// Code out of sight may change a public global, but not a private one.
// CHECK-LABEL: @around_a_declaration
// CHECK-NEXT:    %[[OUTSIDE:.*]] = memref.get_global @outside
// CHECK-NEXT:    %[[COPY:.*]] = memref.alloc
// CHECK-NEXT:    memref.copy %[[OUTSIDE]], %[[COPY]]
// CHECK-NEXT:    %[[SCRATCH:.*]] = memref.get_global @scratch
// CHECK-NEXT:    call @unseen()
// CHECK-NEXT:    call @read(%[[COPY]], %[[SCRATCH]])
func.func @around_a_declaration() {
  %0 = ml_program.global_load @outside : tensor<2xi32>
  %1 = ml_program.global_load @scratch : tensor<2xi32>
  call @unseen() : () -> ()
  call @read(%0, %1) : (tensor<2xi32>, tensor<2xi32>) -> ()
  return
}
func.func private @unseen()
func.func private @read(tensor<2xi32> {bufferization.access = "read"}, tensor<2xi32> {bufferization.access = "read"})

// -----

// The token puts the load after the store, though it comes first in the text.
// CHECK-LABEL: ml_program.func @graph(%arg0: memref<2xi32>) -> memref<2xi32>
// CHECK:         memref.copy %arg0
// CHECK:         %[[RESULT:.*]] = memref.alloc
// CHECK:         ml_program.return %[[RESULT]]
ml_program.global private mutable @state : tensor<2xi32>
ml_program.subgraph @graph(%new: tensor<2xi32>) -> tensor<2xi32> {
  %now, %loaded = ml_program.global_load_graph @state ordering(%stored -> !ml_program.token) : tensor<2xi32>
  %stored = ml_program.global_store_graph @state = %new ordering(() -> !ml_program.token) : tensor<2xi32>
  ml_program.output %now : tensor<2xi32>
}

// -----

// These stay: no memref.global can stand for the first three, and an unknown op names the last.
// CHECK:      ml_program.global private mutable @growing
// CHECK-NEXT: ml_program.global private mutable @number
// CHECK-NEXT: ml_program.global private @parameter
// CHECK-NEXT: ml_program.global private mutable @watched
ml_program.global private mutable @growing(dense<0> : tensor<1xi32>) : tensor<?xi32>
ml_program.global private mutable @number(0 : i32) : i32
ml_program.global private @parameter(#demo.file<"w.bin">) : tensor<2xi32>
ml_program.global private mutable @watched : tensor<2xi32>
"demo.watch"() {what = @watched} : () -> ()
