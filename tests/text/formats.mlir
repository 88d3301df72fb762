// RUN: conversion-opt %s --load-plugin=%S/demo.py | conversion-opt --load-plugin=%S/demo.py | filecheck %s --strict-whitespace
// RUN: conversion-opt %s --load-plugin=%S/demo.py --mlir-print-op-generic | conversion-opt --load-plugin=%S/demo.py | filecheck %s --strict-whitespace
// RUN: conversion-opt %s --load-plugin=%S/demo.py --mlir-print-op-generic | filecheck %s --check-prefix=GENERIC

func.func @oilist(%c: i1, %x: f32) {
  // CHECK: demo.clauses{{$}}
  // GENERIC: "demo.clauses"() <{operandSegmentSizes = array<i32: 0, 0>, tile = 1 : i64}>
  demo.clauses tile 1
  // CHECK-NEXT: demo.clauses if(%arg0) on %arg1, %arg0 : f32, i1 tile 8 eager {note}
  // GENERIC: "demo.clauses"(%arg0, %arg1, %arg0) <{eager, operandSegmentSizes = array<i32: 1, 2>, tile = 8 : i64}> {note}
  demo.clauses eager on %x, %c : f32, i1 tile 8 if(%c) {note}
  return
}

func.func @else_groups(%x: f32) {
  // CHECK: demo.either undef cold{{$}}
  demo.either undef cold
  // CHECK-NEXT: demo.either %arg0 hot : f32 -> i8
  // GENERIC: "demo.either"(%arg0) <{is_hot}> : (f32) -> i8
  %0 = demo.either %x hot : f32 -> i8
  return
}

func.func @stripped() {
  // MLIR writes two spaces before a stripped body that has no brackets, and so do we.
  // CHECK: demo.names  fast, <number = 1>, #demo.port<number = 2> : <4xi8>, !demo.row<2xi8>, !demo.ptr<3>
  // GENERIC: <{mode = #demo<mode fast>, port = #demo.port<number = 1>, spare = #demo.port<number = 2>}> : () -> (!demo.row<4xi8>, !demo.row<2xi8>, !demo.ptr<3>)
  %0:3 = demo.names fast, <number = 1>, <number = 2> : <4xi8>, <2xi8>, <3>
  // CHECK-NEXT: demo.names  exact, <number = 1>, #demo.port<number = 2> : <4xi8>, !demo.row<2xi8>, !demo.ptr
  %1:3 = demo.names #demo<mode exact>, #demo.port<number = 1>, #demo.port<number = 2> : !demo.row<4xi8>, !demo.row<2xi8>, !demo.ptr
  return
}

func.func @storage() {
  // CHECK: demo.stored fast "read|run" -1 5.000000e-01 [1, -2] [true, false]{{$}}
  // GENERIC: "demo.stored"() <{access = -2147483647 : i32, byte = -1 : i8, mask = array<i1: true, false>, mode = 4 : i64, scale = 5.000000e-01 : f32, shorts = array<i16: 1, -2>}>
  demo.stored fast run|read 255 0.5 [1, -2] [true, false]
  // CHECK-NEXT: demo.stored give_up none 0 1.000000e+00 [] [] #demo.port<number = 1> {retries = 3 : i64}
  demo.stored "give_up" "" 0 1.0 [] [] <number = 1> {retries = 3}
  return
}

func.func @properties() {
  // CHECK: demo.properties 1{{$}}
  demo.properties 1 <{depth = 2}>
  // CHECK-NEXT: demo.properties 1 <{depth = 3 : i64, label = "a"}> {note}
  demo.properties 1 <{label = "a"}> {depth = 3, note}
  return
}

func.func @segments(%i: index, %x: f32) {
  // CHECK: demo.gather (%arg0, %arg1), (), (%arg1) : (index, f32), (), (f32){{$}}
  // GENERIC: "demo.gather"(%arg0, %arg1, %arg1) <{row_sizes = array<i32: 2, 0, 1>}>
  demo.gather (%i, %x), (), (%x) : (index, f32), (), (f32)
  // CHECK-NEXT: demo.gather :{{$}}
  // GENERIC: "demo.gather"() <{row_sizes = array<i32>}>
  demo.gather :
  // CHECK-NEXT: demo.split[i8, i16][f32]{{$}}
  // GENERIC: "demo.split"() <{resultSegmentSizes = array<i32: 2, 1>}>
  %0:3 = demo.split [i8, i16][f32]
  // CHECK-NEXT: demo.split[][f32]{{$}}
  // GENERIC: "demo.split"() <{resultSegmentSizes = array<i32: 0, 1>}>
  %1 = demo.split [][f32]
  // CHECK-NEXT: demo.pairs %arg0, %arg0, %arg1, %arg1 : index, index, f32, f32
  demo.pairs %i, %i, %x, %x : index, index, f32, f32
  // CHECK-NEXT: demo.sparse %arg1, %arg0 : f32, index
  // GENERIC: "demo.sparse"(%arg1, %arg0) <{operandSegmentSizes = array<i32: 1, 0, 1>}>
  demo.sparse %x, %i : f32, index
  return
}

func.func @regions_and_successors() {
  //      CHECK: demo.race attributes {note} {
  // CHECK-NEXT:   demo.properties 1
  // CHECK-NEXT: }, {
  // CHECK-NEXT:   demo.properties 2
  // CHECK-NEXT: }{{$}}
  // CHECK-NEXT: {{^}}     end
  demo.race attributes {note} { demo.properties 1 }, { demo.properties 2 } end
  // CHECK-NEXT: demo.fork -> ^bb1, ^bb2, ^bb1
  demo.fork -> ^a, ^b, ^a
^a:
  // CHECK: demo.fork -> ^bb2{{$}}
  demo.fork -> ^b
^b:
  return
}

func.func @directives(%t: tensor<4x4xf32>, %i: index, %a: !demo.async.token, %b: !demo.async.token) {
  // CHECK: demo.window %arg0[%arg1, 2] : tensor<4x4xf32>
  // GENERIC: "demo.window"(%arg0, %arg1) {{.*}} : (tensor<4x4xf32>, index) -> f32
  %0 = demo.window %t[%i, 2] : tensor<4x4xf32>
  // CHECK-NEXT: demo.window [%arg2] %arg0[] by 2x? then [%arg3, %arg2] : tensor<4x4xf32>
  // GENERIC: "demo.window"(%arg2, %arg0, %arg3, %arg2) <{operandSegmentSizes = array<i32: 1, 1, 0, 2>
  %1 = demo.window [%a] %t[] by 2x? then [%b, %a] : tensor<4x4xf32>
  return
}
