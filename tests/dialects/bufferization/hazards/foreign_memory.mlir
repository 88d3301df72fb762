// Memory that the passes do not understand is neither shared, freed early nor replaced.

// RUN: conversion-opt %s --allow-unregistered-dialect --bufferize | filecheck %s
// RUN: conversion-opt %s --allow-unregistered-dialect --bufferize=prefer=memory | filecheck %s

// CHECK-LABEL: func @behind_an_unrealized_cast
// CHECK:         "lab.read"
// CHECK-NEXT:    memref.dealloc
func.func @behind_an_unrealized_cast() {
  %m = memref.alloc() : memref<64xi32>
  %pointer = builtin.unrealized_conversion_cast %m : memref<64xi32> to !lab.pointer
  "lab.read"(%pointer) : (!lab.pointer) -> ()
  return
}

// CHECK-LABEL: func @attribute_may_be_a_layout
// CHECK-NOT:     memref.view
// CHECK-NOT:     memref.reinterpret_cast
// CHECK:         return
func.func @attribute_may_be_a_layout(%x: i32, %i: index) -> i32 {
  %a = memref.alloc() : memref<64xi32, #lab.tiled>
  memref.store %x, %a[%i] : memref<64xi32, #lab.tiled>
  %y = memref.load %a[%i] : memref<64xi32, #lab.tiled>
  %b = memref.alloc() : memref<32xi32, #lab.tiled>
  memref.store %y, %b[%i] : memref<32xi32, #lab.tiled>
  %z = memref.load %b[%i] : memref<32xi32, #lab.tiled>
  return %z : i32
}

!shared = memref<64xi32, #gpu.address_space<workgroup>>

// Another thread may still be reading the first when this one writes the second.

// CHECK-LABEL: func @shared_without_a_barrier
// CHECK:         %[[A:.*]] = memref.alloc
// CHECK:         memref.load %[[A]]
// CHECK:         %[[B:.*]] = memref.alloc
// CHECK:         memref.load %[[B]]
func.func @shared_without_a_barrier(%x: i32, %i: index) -> i32 {
  %a = memref.alloc() : !shared
  memref.store %x, %a[%i] : !shared
  %y = memref.load %a[%i] : !shared
  %b = memref.alloc() : !shared
  memref.store %y, %b[%i] : !shared
  %z = memref.load %b[%i] : !shared
  return %z : i32
}

// CHECK-LABEL: func @of_another_allocator
// CHECK-NEXT:    %[[M:.*]] = gpu.alloc
// CHECK-NEXT:    return %[[M]]
func.func @of_another_allocator() -> memref<4xi32> {
  %m = gpu.alloc () : memref<4xi32>
  return %m : memref<4xi32>
}

// CHECK-LABEL: "lab.kernel"
// CHECK:         %[[M:.*]] = memref.alloc
// CHECK:         memref.load %[[M]]
// CHECK-NEXT:    memref.dealloc %[[M]]
"lab.kernel"() ({
^bb0(%x: i32, %i: index):
  %t = tensor.splat %x : tensor<4xi32>
  %y = tensor.extract %t[%i] : tensor<4xi32>
  "lab.return"(%y) : (i32) -> ()
}) {sym_name = "kernel"} : () -> ()
