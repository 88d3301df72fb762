// RUN: conversion-opt %s --run --split-input-file --verify-diagnostics

func.func @main() {
  %c0 = arith.constant 0 : index
  // expected-note@+1 {{the memory comes from here}}
  %m = memref.alloc() : memref<4xi32>
  %view = memref.subview %m[1] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 1>>
  // expected-note@+1 {{it was freed here}}
  memref.dealloc %m : memref<4xi32>
  // expected-error@+1 {{use after free: a heap buffer is read}}
  %x = memref.load %view[%c0] : memref<2xi32, strided<[1], offset: 1>>
  return
}

// -----

func.func private @local() -> memref<i32> {
  %m = memref.alloca() : memref<i32>
  return %m : memref<i32>
}

func.func @main() {
  %one = arith.constant 1 : i32
  %m = call @local() : () -> memref<i32>
  // expected-error@+1 {{use after free: a stack buffer is written}}
  memref.store %one, %m[] : memref<i32>
  return
}

// -----

func.func private @free(%m: memref<4xi32>) {
  // expected-error@+1 {{double free}}
  memref.dealloc %m : memref<4xi32>
  return
}

func.func @main() {
  %m = memref.alloc() : memref<4xi32>
  call @free(%m) : (memref<4xi32>) -> ()
  // expected-note@+1 {{called from here}}
  call @free(%m) : (memref<4xi32>) -> ()
  return
}

// -----

func.func @main() {
  %m = memref.alloca() : memref<4xi32>
  // expected-error@+1 {{bad free: a stack buffer must not be freed}}
  memref.dealloc %m : memref<4xi32>
  return
}

// -----

func.func @main() {
  // expected-warning@+1 {{leak: this buffer of 16 bytes is never freed, nor are 1 more}}
  %m = memref.alloc() : memref<4xi32>
  %n = memref.alloc() : memref<2xi32>
  return
}

// -----

// Inside the allocation, but outside the view.
func.func @main() {
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %m = memref.alloca() : memref<4xi32>
  %view = memref.subview %m[0] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1]>>
  // expected-error@+1 {{out of bounds: element [2] is outside the sizes [2]}}
  memref.store %one, %view[%c2] : memref<2xi32, strided<[1]>>
  return
}

// -----

func.func @main() {
  %c3 = arith.constant 3 : index
  %t = arith.constant dense<1> : tensor<4xi32>
  // expected-error@+1 {{out of bounds: the window [3] [2] [1] is outside the sizes [4]}}
  %part = tensor.extract_slice %t[%c3] [2] [1] : tensor<4xi32> to tensor<2xi32>
  return
}

// -----

// Undefined elements may be copied and computed with, until one is seen.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %m = memref.alloca() : memref<2xi32>
  %n = memref.alloca() : memref<2xi32>
  memref.store %one, %m[%c0] : memref<2xi32>
  linalg.add ins(%m, %m : memref<2xi32>, memref<2xi32>) outs(%n : memref<2xi32>)
  %first = memref.load %n[%c0] : memref<2xi32>
  vector.print %first : i32
  %second = memref.load %n[%c1] : memref<2xi32>
  // expected-error@+1 {{undefined value: a value is printed, but was never written}}
  vector.print %second : i32
  return
}

// -----

func.func @main() -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %e = tensor.empty() : tensor<2xi32>
  %t = tensor.insert %one into %e[%c0] : tensor<2xi32>
  // expected-error@+1 {{undefined value: element [1] is returned as result 0}}
  return %t : tensor<2xi32>
}

// -----

func.func @main() {
  %one = arith.constant 1 : i32
  %m = memref.alloca() : memref<4xi32>
  scf.forall (%i) in (4) {
    %own = memref.alloca() : memref<i32>
    memref.store %one, %own[] : memref<i32>
    %c2 = arith.constant 2 : index
    %j = arith.remui %i, %c2 : index
    // expected-error@+1 {{data race: iterations 0 and 2 of a parallel loop write one element}}
    memref.store %one, %m[%j] : memref<4xi32>
  }
  return
}

// -----

func.func @main() {
  %t = arith.constant dense<0> : tensor<3xi32>
  %pair = arith.constant dense<1> : tensor<2xi32>
  %r = scf.forall (%i) in (2) shared_outs(%out = %t) -> tensor<3xi32> {
    scf.forall.in_parallel {
      // expected-error@+1 {{data race: iterations 0 and 1}}
      tensor.parallel_insert_slice %pair into %out[%i] [2] [1] : tensor<2xi32> into tensor<3xi32>
    }
  }
  return
}

// -----

memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]>

func.func @main() {
  %one = arith.constant 1 : i32
  %m = memref.get_global @table : memref<2xi32>
  // expected-error@+1 {{write to read-only memory: a global is written}}
  linalg.fill ins(%one : i32) outs(%m : memref<2xi32>)
  return
}

// -----

func.func @main() {
  %m = memref.alloca() : memref<3xi32>
  %a = memref.subview %m[0] [2] [1] : memref<3xi32> to memref<2xi32, strided<[1]>>
  %b = memref.subview %m[1] [2] [1] : memref<3xi32> to memref<2xi32, strided<[1], offset: 1>>
  // expected-error@+1 {{overlapping copy}}
  memref.copy %a, %b : memref<2xi32, strided<[1]>> to memref<2xi32, strided<[1], offset: 1>>
  return
}

// -----

func.func @main() {
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<3xi32>
  %a = memref.subview %m[%c1] [2] [1] : memref<3xi32> to memref<2xi32, strided<[1], offset: ?>>
  // expected-error@+1 {{wrong layout: a buffer with the strides [1] and the offset 1 is no memref<2xi32>}}
  %b = memref.cast %a : memref<2xi32, strided<[1], offset: ?>> to memref<2xi32>
  return
}

// -----

func.func @main() {
  %c3 = arith.constant 3 : index
  %t = tensor.empty(%c3) : tensor<?xi32>
  // expected-error@+1 {{wrong shape: a value with the sizes [3] is no tensor<4xi32>}}
  %u = tensor.cast %t : tensor<?xi32> to tensor<4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %t = arith.constant dense<1> : tensor<4xi32>
  %e = tensor.empty(%c0, %c0) : tensor<?x?xi32>
  // expected-error@+1 {{wrong shape: the tile sizes [0] must be positive}}
  %p = linalg.pack %t inner_dims_pos = [0] inner_tiles = [%c0] into %e : tensor<4xi32> -> tensor<?x?xi32>
  return
}

// -----

func.func @main() {
  %zero = arith.constant 0 : i32
  // expected-error@+1 {{undefined arithmetic}}
  %q = arith.divsi %zero, %zero : i32
  return
}

// -----

func.func @main() {
  %no = arith.constant false
  // expected-error@+1 {{failed assertion: sizes differ}}
  cf.assert %no, "sizes differ"
  return
}

// -----

func.func private @elsewhere()

func.func @main() {
  // expected-error@+1 {{@elsewhere is only declared}}
  call @elsewhere() : () -> ()
  return
}

// -----

// expected-error@+1 {{--run cannot pass arguments to @main}}
func.func @main(%x: i32) {
  return
}

// -----

func.func @main() {
  %lowest = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  // expected-error@+1 {{undefined arithmetic: -128 is divided by -1, which overflows}}
  %q = arith.floordivsi %lowest, %minus_one : i8
  return
}

// -----

func.func private @free(%t: tensor<?xi32>) {
  // expected-note@+1 {{it was freed here}}
  bufferization.dealloc_tensor %t : tensor<?xi32>
  return
}

// A copy outlives the tensor, and so do its sizes.
func.func @main() {
  %c0 = arith.constant 0 : index
  %ones = arith.constant dense<1> : tensor<4xi32>
  %t = bufferization.alloc_tensor() copy(%ones) : tensor<4xi32>
  %copy = bufferization.alloc_tensor() copy(%t) : tensor<4xi32>
  %open = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  call @free(%open) : (tensor<?xi32>) -> ()
  %sum = arith.addi %ones, %copy : tensor<4xi32>
  %size = tensor.dim %open, %c0 : tensor<?xi32>
  // expected-error@+1 {{use after free: a tensor is read after it was freed}}
  %x = tensor.extract %t[%c0] : tensor<4xi32>
  return
}

// -----

func.func @main() -> tensor<i32> {
  %one = arith.constant 1 : i32
  %t = tensor.splat %one : tensor<i32>
  bufferization.dealloc_tensor %t : tensor<i32>
  %u = tensor.splat %one : tensor<i32>
  bufferization.dealloc_tensor %u : tensor<i32>
  // expected-error@+1 {{use after free: a tensor is read}}
  return %u : tensor<i32>
}

// -----

func.func @main() {
  %t = bufferization.alloc_tensor() : tensor<4xi32>
  bufferization.dealloc_tensor %t : tensor<4xi32>
  // expected-error@+1 {{double free: a tensor is freed again}}
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

// -----

// The tensor of an unwritten buffer is no snapshot, so the buffer must outlive it.
func.func @main() {
  %one = arith.constant 1 : i32
  %m = memref.alloc() : memref<i32>
  %t = bufferization.to_tensor %m : memref<i32> to tensor<i32>
  memref.store %one, %m[] : memref<i32>
  memref.dealloc %m : memref<i32>
  // expected-error@+1 {{use after free: a heap buffer is read}}
  %x = tensor.extract %t[] : tensor<i32>
  return
}
