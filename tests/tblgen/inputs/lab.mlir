// CHECK-LABEL: @formats
// CHECK:      %0 = lab.mix %arg0, %arg0 : tensor<4xf32>
// CHECK-NEXT: %1 = lab.mix %0, %0 at 2.500000e-01 : tensor<4xf32>
// CHECK-NEXT: %2 = lab.dilute %1, %arg1 : (tensor<4xf32>, tensor<3x1xf32>) -> tensor<3x4xf32>
// CHECK-NEXT: %3 = lab.heat %1 [20, 80] : tensor<4xf32> -> tensor<?xf32>
// CHECK-NEXT: %4 = lab.heat %1 [0, 1] until <super.cooled> despite acid covered {notes = ["hot"]} :
// CHECK-NEXT: %5 = lab.standard dense<1> : tensor<2xi32>
func.func @formats(%row: tensor<4xf32>, %water: tensor<3x1xf32>) {
  %0 = lab.mix %row, %row at 0.5 : tensor<4xf32>
  %1 = "lab.mix"(%0, %0) <{ratio = 0.25 : f32}> : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %2 = lab.dilute %1, %water : (tensor<4xf32>, tensor<3x1xf32>) -> tensor<3x4xf32>
  %3 = lab.heat %1 [20, 80] until <liquid> despite "acid|fire" : tensor<4xf32> -> tensor<?xf32>
  %4 = lab.heat %1 [0, 1] covered despite acid until #lab.phase<"super.cooled"> {notes = ["hot"]}
      : tensor<4xf32> -> tensor<4xf32>
  %5 = lab.standard dense<1> : tensor<2xi32>
  return
}

// CHECK-LABEL: @own_types
// CHECK:      %0:2 = lab.fill %arg0 : <i32>
// CHECK-NEXT: %1:2 = lab.fill %arg0 by <byWhom = "me", phase = solid, steps = 1, 2> : <i32, 5>
// CHECK-NEXT: "lab.seal"(%1#1) : (!lab.ticket) -> ()
func.func @own_types(%value: i32) {
  %0:2 = lab.fill %value : !lab.vial<i32, 10>
  %1:2 = lab.fill %value by #lab.recipe<phase = solid, byWhom = "me", steps = 1, 2> : <i32, 5>
  "lab.seal"(%1#1) : (!lab.ticket) -> ()
  return
}

// CHECK-LABEL: @types_as_text
// CHECK: lab.store %arg0 on %arg1 with %arg2 as <7> : !lab.rack<2 by 3>, !depot.shelf<1>
// CHECK: lab.store %arg0 on %arg1 with %arg2 as <8> : !lab.rack<2 by 3>, !depot.shelf<1>
func.func @types_as_text(%rack: !lab.rack<2 by 3>, %shelf: !depot.shelf<1>, %key: !depot.key) {
  lab.store %rack on %shelf with %key as <7> : <2 by 3>, <1>
  lab.store %rack on %shelf with %key as #depot.label<8> {} : !lab.rack<2 by 3>, !depot.shelf<1>
  return
}

// CHECK-LABEL: @variadics
// CHECK:      lab.sort "a" [%arg0, 4]{(%arg1, %arg1), ()} if %arg2
// CHECK-NEXT: lab.sort "b" []{}
// CHECK-NEXT: %0 = lab.read %arg3[%arg0] : memref<4xf32>
func.func @variadics(%i: index, %n: i32, %yes: i1, %plate: memref<4xf32>) {
  lab.sort "a" [%i, 4] {(%n, %n), ()} if %yes
  "lab.sort"() <{name = "b", location = array<i64>, batchSizes = array<i32>,
                 operandSegmentSizes = array<i32: 0, 0, 0>}> : () -> ()
  %0 = lab.read %plate[%i] : memref<4xf32>
  return
}

// CHECK-LABEL: @properties
// CHECK:      lab.log [1, 2] phase<solid> final page 3
// CHECK-NEXT: lab.log [5] phase<liquid>{{$}}
func.func @properties() {
  lab.log [1, 2] phase<solid> final page 3
  "lab.log"() <{readings = [5], phase = 1 : i32, final = false, page = []}> : () -> ()
  return
}

// CHECK-LABEL: @regions
// CHECK:      lab.batch {
// CHECK-NEXT:   "lab.alarm"() : () -> ()
// CHECK-NEXT: }
// CHECK-NEXT: lab.goto ^bb1
func.func @regions() {
  lab.batch {
    "lab.alarm"() : () -> ()
  }
  lab.goto ^next
^next:
  return
}

// Ops in a generic op keep their prefix, as MLIR needs them to.
// CHECK-LABEL: "lab.protocol"() <{function_type = (i32, tensor<4xf32>) -> (), sym_name = "hooks"}> ({
// CHECK:      lab.spin %arg0{{$}}
// CHECK-NEXT: "lab.spin"(%arg0) <{seconds = 60 : i32}> : (i32) -> ()
// CHECK-NEXT: "lab.weigh"(%arg1) : (tensor<4xf32>) -> f32
"lab.protocol"() <{sym_name = "hooks", function_type = (i32, tensor<4xf32>) -> ()}> ({
^start(%speed: i32, %row: tensor<4xf32>):
  "lab.spin"(%speed) : (i32) -> ()
  "lab.spin"(%speed) <{seconds = 60 : i32}> : (i32) -> ()
  %0 = "lab.weigh"(%row) : (tensor<4xf32>) -> f32
  lab.goto ^again
^again:
  lab.goto ^again
}) : () -> ()
