// An unused result goes only if nothing else can notice. A write to a ticket may be a write to
// anything, and C++ decides what a probe does.
// CHECK-LABEL: @dead
// CHECK-NEXT: lab.wipe
// CHECK-NEXT: lab.seal
// CHECK-NEXT: lab.alarm
// CHECK-NEXT: lab.probe
// CHECK-NEXT: lab.batch {
// CHECK-NEXT:   lab.wipe
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @dead(%row: tensor<4xf32>, %plate: memref<4xf32>, %i: index, %ticket: !lab.ticket) {
  %0 = lab.mix %row, %row : tensor<4xf32>
  %1 = lab.read %plate[%i] : memref<4xf32>
  %2 = "lab.order"() : () -> memref<4xf32>
  %3 = "lab.tag"(%plate) : (memref<4xf32>) -> !lab.ticket
  "lab.wipe"(%plate) : (memref<4xf32>) -> ()
  "lab.seal"(%ticket) : (!lab.ticket) -> ()
  "lab.alarm"() : () -> ()
  %4 = "lab.probe"() : () -> i32
  lab.batch {
    %5 = lab.mix %row, %row : tensor<4xf32>
  }
  lab.batch {
    "lab.wipe"(%plate) : (memref<4xf32>) -> ()
  }
  return
}

// CHECK-LABEL: @equal
// CHECK-NEXT: %0 = lab.mix
// CHECK-NEXT: %1 = lab.read
// CHECK-NEXT: lab.wipe
// CHECK-NEXT: %2 = lab.read
// CHECK-NEXT: return %0, %0, %1, %2
func.func @equal(%row: tensor<4xf32>, %plate: memref<f32>) -> (tensor<4xf32>, tensor<4xf32>, f32, f32) {
  %0 = lab.mix %row, %row : tensor<4xf32>
  %1 = lab.mix %row, %row : tensor<4xf32>
  %2 = lab.read %plate[] : memref<f32>
  "lab.wipe"(%plate) : (memref<f32>) -> ()
  %3 = lab.read %plate[] : memref<f32>
  return %0, %1, %2, %3 : tensor<4xf32>, tensor<4xf32>, f32, f32
}

// A plate lives as long as the ticket that was made from it. Another allocator's is not ours to free.
// FREE-LABEL: @lifetimes
// FREE:      lab.seal
// FREE:      memref.dealloc %alloc
// FREE-NOT:  memref.dealloc
func.func @lifetimes() {
  %own = memref.alloc() : memref<4xf32>
  %ticket = "lab.tag"(%own) : (memref<4xf32>) -> !lab.ticket
  "lab.seal"(%ticket) : (!lab.ticket) -> ()
  %ordered = "lab.order"() : () -> memref<4xf32>
  "lab.wipe"(%ordered) : (memref<4xf32>) -> ()
  return
}
