// RUN: conversion-opt %s --split-input-file --bufferize --canonicalize --cse | conversion-opt --split-input-file | filecheck %s --strict-whitespace

//      CHECK: !handle = !transform.any_op
// CHECK-NEXT: #order = affine_map<(d0, d1) -> (d1, d0)>
// CHECK-NEXT: #here = loc("schedule.py":3:1)
// CHECK-NEXT: module attributes {transform.with_named_sequence} {
// CHECK-NEXT: {{^}}  transform.named_sequence @main(%root: !handle {transform.readonly})
// CHECK-NEXT: {{^}}      attributes {note = "} // {"} {
// CHECK-NEXT: {{^}}    %all = transform.structured.match attributes {map = #order} in %root{{$}}
// CHECK-NEXT: {{^}}      : (!handle) -> !handle loc(#here)
// CHECK-NEXT: {{^}}    transform.print %all {name = "x", like = dense_resource<w> : tensor<1xi8>} : !handle
// CHECK-NEXT: {{^}}    transform.yield
// CHECK-NEXT: {{^}}  }
// CHECK-NEXT: {{^}}  func.func @payload(%arg0: memref<4xf32>)
//      CHECK: w: "0x0100000007"
#unused = [1]
#order = affine_map<(i, j) -> (j, i)>
!handle = !transform.any_op
module attributes {transform.with_named_sequence} {
    transform.named_sequence @main(%root: !handle {transform.readonly})
        attributes {note = "} // {"} {
      // a comment with a }
      %all = transform.structured.match attributes {map = #order} in %root  // and a "
        : (!handle) -> !handle loc(#here)
      transform.print %all {name = "x", like = dense_resource<w> : tensor<1xi8>} : !handle
      transform.yield
    }
    func.func @payload(%t: tensor<4xf32>) {
      return
    }
}
#here = loc("schedule.py":3:1)
{-# dialect_resources: {builtin: {w: "0x0100000007"}} #-}

// -----

// A value beside the script gets a name that the script has, so the script's gives way.
//      CHECK: %0 = unrealized_conversion_cast to i8
// CHECK-NEXT: transform.sequence failures(propagate) {
// CHECK-NEXT: ^bb0(%arg0: !transform.any_op):
// CHECK-NEXT:   %_0 = transform.cast %arg0
// CHECK-NEXT: }
// CHECK-NEXT: %size = transform.param.constant 2 -> !transform.param<i64>
// CHECK-NEXT: transform.print %size : !transform.param<i64>
// CHECK-NEXT: "transform.use"(%0)
%mine = builtin.unrealized_conversion_cast to i8
transform.sequence failures(propagate) {
^bb0(%arg0: !transform.any_op):
  %0 = transform.cast %arg0 : !transform.any_op to !transform.any_op
}
%size = transform.param.constant 2 -> !transform.param<i64>
transform.print %size : !transform.param<i64>
"transform.use"(%mine) : (i8) -> ()
