// `--run` fails on a leak or a second free, once a pass has freed memory.

// RUN: conversion-opt %s --split-input-file --allow-unregistered-dialect --load-plugin=tests/fuzz/unknown_ops.py --buffer-deallocation-pipeline --run | filecheck %s --match-full-lines
// RUN: conversion-opt %s --split-input-file --allow-unregistered-dialect --load-plugin=tests/fuzz/unknown_ops.py --bufferize --buffer-results-to-out-params=hoist-static-allocs --run | filecheck %s --match-full-lines

// Buffers go into a reduction and come out of it.

// CHECK: 16
func.func @main() -> index {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %start = memref.alloc() : memref<index>
  memref.store %c10, %start[] : memref<index>
  %total = scf.parallel (%i) = (%c1) to (%c4) step (%c1) init (%start) -> memref<index> {
    %term = memref.alloc() : memref<index>
    memref.store %i, %term[] : memref<index>
    scf.reduce(%term : memref<index>) {
    ^bb0(%a: memref<index>, %b: memref<index>):
      %x = memref.load %a[] : memref<index>
      %y = memref.load %b[] : memref<index>
      %z = arith.addi %x, %y : index
      %sum = memref.alloc() : memref<index>
      memref.store %z, %sum[] : memref<index>
      scf.reduce.return %sum : memref<index>
    }
  }
  %r = memref.load %total[] : memref<index>
  return %r : index
}

// -----

// A buffer leaves the region of an unknown op.

// CHECK: 21
func.func @main() -> i32 {
  %x = arith.constant 21 : i32
  %made = "fuzz.once"() ({
    %m = memref.alloc() : memref<i32>
    memref.store %x, %m[] : memref<i32>
    "fuzz.yield"(%m) : (memref<i32>) -> ()
  }) : () -> memref<i32>
  %r = memref.load %made[] : memref<i32>
  return %r : i32
}

// -----

// The callee frees its argument in the first call, and not in the second.

// CHECK: 0
func.func private @maybe_free(%m: memref<4xi8>, %frees: i1) {
  scf.if %frees {
    memref.dealloc %m : memref<4xi8>
  }
  return
}
func.func @main() -> i32 {
  %yes = arith.constant true
  %no = arith.constant false
  %a = memref.alloc() : memref<4xi8>
  call @maybe_free(%a, %yes) : (memref<4xi8>, i1) -> ()
  %b = memref.alloc() : memref<4xi8>
  call @maybe_free(%b, %no) : (memref<4xi8>, i1) -> ()
  %status = arith.constant 0 : i32
  return %status : i32
}

// -----

// A view in one function does not keep a loop in another from freeing what it replaces.

// CHECK: 2
func.func @either_word(%bytes: memref<8xi8>, %is_low: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %low = memref.view %bytes[%c0][] : memref<8xi8> to memref<i32>
  %high = memref.view %bytes[%c4][] : memref<8xi8> to memref<i32>
  %word = arith.select %is_low, %low, %high : memref<i32>
  %r = memref.load %word[] : memref<i32>
  return %r : i32
}
func.func @main() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %first = memref.alloc() : memref<index>
  %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %first, %b = %first)
      -> (memref<index>, memref<index>) {
    %new = memref.alloc() : memref<index>
    memref.store %i, %new[] : memref<index>
    scf.yield %new, %a : memref<index>, memref<index>
  }
  %r = memref.load %last#0[] : memref<index>
  return %r : index
}

// -----

// A realloc frees even a buffer that is the program's own.

// CHECK: 33
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %x = arith.constant 33 : i32
  %small = memref.alloc() {bufferization.manual_deallocation} : memref<1xi32>
  memref.store %x, %small[%c0] : memref<1xi32>
  %large = memref.realloc %small : memref<1xi32> to memref<8xi32>
  %r = memref.load %large[%c0] : memref<8xi32>
  memref.dealloc %large : memref<8xi32>
  return %r : i32
}

// -----

// The caller frees the result itself, also once that is an out-parameter.

// CHECK: 44
func.func private @make(%x: i32) -> memref<i32> {
  %m = memref.alloc() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  return %m : memref<i32>
}
func.func @main() -> i32 {
  %x = arith.constant 44 : i32
  %m = call @make(%x) : (i32) -> memref<i32>
  %r = memref.load %m[] : memref<i32>
  memref.dealloc %m : memref<i32>
  return %r : i32
}
