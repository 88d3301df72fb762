// A result of an unknown op, of any type, may keep what that op saw in use. Here, each `fuzz.use`
// of a token prints the operands of the `fuzz.hold` that made it.

// RUN: conversion-opt %s --split-input-file --allow-unregistered-dialect --load-plugin=tests/fuzz/unknown_ops.py --bufferize --run | filecheck %s --match-full-lines
// RUN: conversion-opt %s --split-input-file --allow-unregistered-dialect --load-plugin=tests/fuzz/unknown_ops.py --load-plugin=tests/fuzz/aliasing.py --bufferize=prefer=memory --alias-to-tensor --run | filecheck %s --match-full-lines

// The second run reads a `to_tensor` as mlir-opt does, with no copy. Neither the later write nor
// the later temporary may use its buffer.

// CHECK: [2, 2]
// CHECK-NEXT: ( 9, 4 )
func.func @main() -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %held = tensor.splat %two : tensor<2xi32>
  %token = "fuzz.hold"(%held) : (tensor<2xi32>) -> !fuzz.token
  %changed = tensor.insert %three into %held[%c0] : tensor<2xi32>
  %r = arith.muli %changed, %changed : tensor<2xi32>
  "fuzz.use"(%token) : (!fuzz.token) -> ()
  return %r : tensor<2xi32>
}

// -----

// The token leaves the function that made the buffer.

// CHECK: [5, 5]
func.func private @start(%x: i32) -> !fuzz.token {
  %m = memref.alloc() : memref<2xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<2xi32>)
  %token = "fuzz.hold"(%m) : (memref<2xi32>) -> !fuzz.token
  return %token : !fuzz.token
}
func.func @main() {
  %five = arith.constant 5 : i32
  %token = call @start(%five) : (i32) -> !fuzz.token
  "fuzz.use"(%token) : (!fuzz.token) -> ()
  return
}

// -----

// Each iteration uses the token of the one before.

// CHECK: [7]
// CHECK-NEXT: [0]
// CHECK-NEXT: [1]
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %first = memref.alloc() : memref<1xi32>
  memref.store %seven, %first[%c0] : memref<1xi32>
  %start = "fuzz.hold"(%first) : (memref<1xi32>) -> !fuzz.token
  %last = scf.for %i = %c0 to %c2 step %c1 iter_args(%before = %start) -> !fuzz.token {
    %x = arith.index_cast %i : index to i32
    %m = memref.alloc() : memref<1xi32>
    memref.store %x, %m[%c0] : memref<1xi32>
    %token = "fuzz.hold"(%m) : (memref<1xi32>) -> !fuzz.token
    "fuzz.use"(%before) : (!fuzz.token) -> ()
    scf.yield %token : !fuzz.token
  }
  "fuzz.use"(%last) : (!fuzz.token) -> ()
  return
}

// -----

// An unknown op may be a branch. The buffer is freed on the edge that does not use it, too.

// CHECK: 1
func.func @main() -> i32 {
  %yes = arith.constant true
  %one = arith.constant 1 : i32
  %m = memref.alloc() : memref<i32>
  memref.store %one, %m[] : memref<i32>
  "fuzz.cond_br"(%yes, %m)[^skip, ^read] : (i1, memref<i32>) -> ()
^skip:
  return %one : i32
^read(%passed: memref<i32>):
  %x = memref.load %passed[] : memref<i32>
  return %x : i32
}

// -----

// A DMA holds its source until the wait, so the temporary between them lies elsewhere.

// CHECK: 3
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %tag = memref.alloc() : memref<1xi32>
  %source = memref.alloc() : memref<2xi32>
  %target = memref.alloc() : memref<2xi32, 1>
  linalg.fill ins(%one : i32) outs(%source : memref<2xi32>)
  memref.dma_start %source[%c0], %target[%c0], %c2, %tag[%c0] : memref<2xi32>, memref<2xi32, 1>, memref<1xi32>
  %meanwhile = tensor.splat %two : tensor<2xi32>
  %x = tensor.extract %meanwhile[%c0] : tensor<2xi32>
  memref.dma_wait %tag[%c0], %c2 : memref<1xi32>
  %y = memref.load %target[%c0] : memref<2xi32, 1>
  %r = arith.addi %x, %y : i32
  return %r : i32
}

// -----

// An indirect call returns an argument, and a view into the middle of a new buffer.

// CHECK: 41
func.func private @pair(%given: memref<i32>) -> (memref<i32>, memref<i32>) {
  %c8 = arith.constant 8 : index
  %x = arith.constant 41 : i32
  %bytes = memref.alloc() : memref<16xi8>
  %view = memref.view %bytes[%c8][] : memref<16xi8> to memref<i32>
  memref.store %x, %view[] : memref<i32>
  return %given, %view : memref<i32>, memref<i32>
}

func.func @main() -> i32 {
  %own = memref.alloc() : memref<i32>
  %f = func.constant @pair : (memref<i32>) -> (memref<i32>, memref<i32>)
  %same, %view = func.call_indirect %f(%own) : (memref<i32>) -> (memref<i32>, memref<i32>)
  %x = memref.load %view[] : memref<i32>
  return %x : i32
}

// -----

// A token leaves @make, in a cycle of calls of which one is indirect.

// CHECK: 2
func.func private @make(%n: index) -> !fuzz.token {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %more = arith.cmpi ugt, %n, %c0 : index
  scf.if %more {
    %fewer = arith.subi %n, %c1 : index
    %f = func.constant @drop : (index) -> ()
    func.call_indirect %f(%fewer) : (index) -> ()
  }
  %held = tensor.from_elements %n : tensor<1xindex>
  %token = "fuzz.hold"(%held) : (tensor<1xindex>) -> !fuzz.token
  return %token : !fuzz.token
}

func.func private @drop(%n: index) {
  %token = call @make(%n) : (index) -> !fuzz.token
  return
}

func.func @main() -> index {
  %c2 = arith.constant 2 : index
  call @drop(%c2) : (index) -> ()
  return %c2 : index
}

// -----

// An indirect call returns another allocator's buffer, which is not ours to free, and a new one.

// CHECK: 12
func.func private @both() -> (memref<i32>, memref<i32>) {
  %five = arith.constant 5 : i32
  %seven = arith.constant 7 : i32
  %theirs = "fuzz.alloc"() : () -> memref<i32>
  %ours = memref.alloc() : memref<i32>
  memref.store %five, %theirs[] : memref<i32>
  memref.store %seven, %ours[] : memref<i32>
  return %theirs, %ours : memref<i32>, memref<i32>
}

func.func @main() -> i32 {
  %f = func.constant @both : () -> (memref<i32>, memref<i32>)
  %theirs, %ours = func.call_indirect %f() : () -> (memref<i32>, memref<i32>)
  %a = memref.load %theirs[] : memref<i32>
  %b = memref.load %ours[] : memref<i32>
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}

// -----

// A function that calls itself through its value returns only another allocator's buffer.

// CHECK: 9
func.func private @descend(%n: index) -> memref<i32> {
  %c0 = arith.constant 0 : index
  %more = arith.cmpi ugt, %n, %c0 : index
  %found = scf.if %more -> memref<i32> {
    %f = func.constant @descend : (index) -> memref<i32>
    %inner = func.call_indirect %f(%c0) : (index) -> memref<i32>
    scf.yield %inner : memref<i32>
  } else {
    %nine = arith.constant 9 : i32
    %theirs = "fuzz.alloc"() : () -> memref<i32>
    memref.store %nine, %theirs[] : memref<i32>
    scf.yield %theirs : memref<i32>
  }
  return %found : memref<i32>
}

func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %buffer = call @descend(%c1) : (index) -> memref<i32>
  %x = memref.load %buffer[] : memref<i32>
  return %x : i32
}

// -----

// A call returns one buffer twice. A tensor of one result keeps its value when the other is written.

// CHECK: 3
func.func private @twice(%m: memref<1xi32>) -> (memref<1xi32>, memref<1xi32>) {
  return %m, %m : memref<1xi32>, memref<1xi32>
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %m = memref.alloc() : memref<1xi32>
  memref.store %three, %m[%c0] : memref<1xi32>
  %a, %b = call @twice(%m) : (memref<1xi32>) -> (memref<1xi32>, memref<1xi32>)
  %before = bufferization.to_tensor %a : memref<1xi32> to tensor<1xi32>
  memref.store %four, %b[%c0] : memref<1xi32>
  %flipped = "fuzz.flip"(%before) : (tensor<1xi32>) -> tensor<1xi32>
  %x = tensor.extract %flipped[%c0] : tensor<1xi32>
  return %x : i32
}

// -----

// A function that is a value takes a free list behind a wrapper, which returns its argument as is.

// CHECK: 6
func.func private @lend(%n: index) -> !fuzz.token {
  %c1 = arith.constant 1 : index
  %fewer = arith.subi %n, %c1 : index
  %buffer = memref.alloc() : memref<4xi32>
  %f = func.constant @relay : (index, memref<4xi32>) -> memref<4xi32>
  %same = func.call_indirect %f(%fewer, %buffer) : (index, memref<4xi32>) -> memref<4xi32>
  %token = "fuzz.lend"(%buffer) : (memref<4xi32>) -> !fuzz.token
  return %token : !fuzz.token
}

func.func private @relay(%n: index, %buffer: memref<4xi32>) -> memref<4xi32> {
  %c0 = arith.constant 0 : index
  %more = arith.cmpi sgt, %n, %c0 : index
  scf.if %more {
    %token = func.call @lend(%n) : (index) -> !fuzz.token
  }
  return %buffer : memref<4xi32>
}

func.func @main() -> index {
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %token = call @lend(%c2) : (index) -> !fuzz.token
  return %c6 : index
}

// -----

// A tensor that branches pass on in two blocks is made after the write in place, not at the entry.

// CHECK: 4711
func.func private @filled(%go: i1, %t: tensor<i32>) -> tensor<i32> {
  %x = arith.constant 4711 : i32
  "fuzz.cond_br"(%go)[^fill, ^skip] : (i1) -> ()
^fill:
  %full = linalg.fill ins(%x : i32) outs(%t : tensor<i32>) -> tensor<i32>
  cf.cond_br %go, ^left, ^right
^left:
  cf.br ^end(%full : tensor<i32>)
^right:
  cf.br ^end(%full : tensor<i32>)
^skip:
  "fuzz.br"(%t)[^end] : (tensor<i32>) -> ()
^end(%r: tensor<i32>):
  return %r : tensor<i32>
}

func.func @main() -> i32 {
  %true = arith.constant true
  %zero = arith.constant 0 : i32
  %t = tensor.from_elements %zero : tensor<i32>
  %r = call @filled(%true, %t) : (i1, tensor<i32>) -> tensor<i32>
  %x = tensor.extract %r[] : tensor<i32>
  return %x : i32
}
