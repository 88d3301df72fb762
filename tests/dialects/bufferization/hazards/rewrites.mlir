// Programs on which a rewrite of buffers looks right and is not.

// RUN: conversion-opt %s --split-input-file --bufferize --check-passes --run | filecheck %s --match-full-lines
// RUN: conversion-opt %s --split-input-file --bufferize=prefer=memory --run | filecheck %s --match-full-lines

// With unknown strides, the transposed view has the type of its source.

// CHECK: 30
!any = memref<2x2xi32, strided<[?, ?], offset: ?>>
func.func @sum_of_first_column(%m: !any) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %turned = memref.alloc() : memref<2x2xi32>
  linalg.transpose ins(%m : !any) outs(%turned : memref<2x2xi32>) permutation = [1, 0]
  %sums = memref.alloc() : memref<2xi32>
  linalg.fill ins(%zero : i32) outs(%sums : memref<2xi32>)
  linalg.reduce { arith.addi } ins(%turned : memref<2x2xi32>) outs(%sums : memref<2xi32>) dimensions = [1]
  %r = memref.load %sums[%c0] : memref<2xi32>
  return %r : i32
}
memref.global constant @numbers : memref<2x2xi32> = dense<[[10, 1], [20, 2]]>
func.func @main() -> i32 {
  %numbers = memref.get_global @numbers : memref<2x2xi32>
  %any = memref.cast %numbers : memref<2x2xi32> to !any
  %r = call @sum_of_first_column(%any) : (!any) -> i32
  return %r : i32
}

// -----

// The destination is read between a concat and the pad that takes it, which is inserted there.

// CHECK: ( 25, 36 )
// CHECK-NEXT: 9
func.func @main() -> (tensor<2xi32>, i32) {
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32
  %numbers = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  %pair = arith.constant dense<-1> : tensor<2xi32>
  %squares = arith.muli %numbers, %numbers : tensor<6xi32>
  %gap = tensor.empty() : tensor<1xi32>
  %joined = tensor.concat dim(0) %gap, %pair : (tensor<1xi32>, tensor<2xi32>) -> tensor<3xi32>
  %old = tensor.extract %squares[%c2] : tensor<6xi32>
  %padded = tensor.pad %joined low[0] high[1] {
  ^bb0(%i: index):
    tensor.yield %zero : i32
  } : tensor<3xi32> to tensor<4xi32>
  %all = tensor.insert_slice %padded into %squares[0] [4] [1] : tensor<4xi32> into tensor<6xi32>
  %rest = tensor.extract_slice %all[4] [2] [1] : tensor<6xi32> to tensor<2xi32>
  return %rest, %old : tensor<2xi32>, i32
}

// -----

// An op that reads its window in another order than it writes cannot run in that window.

// CHECK: ( ( 1, 9, 0 ), ( 4, 16, 0 ) )
func.func @main() -> tensor<2x3xi32> {
  %numbers = arith.constant dense<[[1, 2, 0], [3, 4, 0]]> : tensor<2x3xi32>
  %squares = arith.muli %numbers, %numbers : tensor<2x3xi32>
  %left = tensor.extract_slice %squares[0, 0] [2, 2] [1, 1] : tensor<2x3xi32> to tensor<2x2xi32>
  %e = tensor.empty() : tensor<2x2xi32>
  %turned = linalg.transpose ins(%left : tensor<2x2xi32>) outs(%e : tensor<2x2xi32>) permutation = [1, 0]
  %r = tensor.insert_slice %turned into %squares[0, 0] [2, 2] [1, 1] : tensor<2x2xi32> into tensor<2x3xi32>
  return %r : tensor<2x3xi32>
}

// -----

// Behind two casts, a user relies on the layout that the buffer was allocated with.

// CHECK: 8
!any = memref<2xi32, strided<[?], offset: ?>>
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %eight = arith.constant 8 : i32
  %zero = arith.constant 0 : i32
  %whole = memref.alloc() : memref<4xi32>
  linalg.fill ins(%zero : i32) outs(%whole : memref<4xi32>)
  %part = memref.alloc() : memref<2xi32>
  %any = memref.cast %part : memref<2xi32> to !any
  %plain = memref.cast %any : !any to memref<2xi32>
  %eights = vector.broadcast %eight : i32 to vector<2xi32>
  %c0 = arith.constant 0 : index
  vector.store %eights, %plain[%c0] : memref<2xi32>, vector<2xi32>
  %even = memref.subview %whole[0] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2]>>
  memref.copy %part, %even : memref<2xi32> to memref<2xi32, strided<[2]>>
  %r = memref.load %whole[%c2] : memref<4xi32>
  return %r : i32
}

// -----

// Writing the saved tensor back is a write: the buffer has changed since.

// CHECK: ( 3, 3 )
// CHECK-NEXT: ( 9, 9 )
func.func @main() -> (tensor<2xi32>, tensor<2xi32>) {
  %three = arith.constant 3 : i32
  %nine = arith.constant 9 : i32
  %m = memref.alloc() : memref<2xi32>
  linalg.fill ins(%three : i32) outs(%m : memref<2xi32>)
  %saved = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  linalg.fill ins(%nine : i32) outs(%m : memref<2xi32>)
  %between = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  bufferization.materialize_in_destination %saved in writable %m : (tensor<2xi32>, memref<2xi32>) -> ()
  %restored = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  return %restored, %between : tensor<2xi32>, tensor<2xi32>
}

// -----

// A filled tensor of unknown rank cannot be filled again, so it is copied.

// CHECK: ( 1, 5 )
// CHECK-NEXT: ( 5, 5 )
func.func private @set(%t: tensor<*xi32>) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %ranked = tensor.cast %t : tensor<*xi32> to tensor<2xi32>
  %r = tensor.insert %one into %ranked[%c0] : tensor<2xi32>
  return %r : tensor<2xi32>
}
func.func @main() -> (tensor<2xi32>, tensor<2xi32>) {
  %five = arith.constant 5 : i32
  %e = tensor.empty() : tensor<2xi32>
  %filled = linalg.fill ins(%five : i32) outs(%e : tensor<2xi32>) -> tensor<2xi32>
  %unranked = tensor.cast %filled : tensor<2xi32> to tensor<*xi32>
  %changed = call @set(%unranked) : (tensor<*xi32>) -> tensor<2xi32>
  return %changed, %filled : tensor<2xi32>, tensor<2xi32>
}

// -----

// A filled tensor goes along a branch, and is updated before it does.

// CHECK: ( 6, 1, 2, 6 )
// CHECK-NEXT: ( 6, 6, 6, 6 )
func.func @main() -> (tensor<4xi32>, tensor<4xi32>) {
  %six = arith.constant 6 : i32
  %pair = arith.constant dense<[1, 2]> : tensor<2xi32>
  %e = tensor.empty() : tensor<4xi32>
  %filled = linalg.fill ins(%six : i32) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  %updated = tensor.insert_slice %pair into %filled[1] [2] [1] : tensor<2xi32> into tensor<4xi32>
  cf.br ^next(%filled : tensor<4xi32>)
^next(%passed: tensor<4xi32>):
  return %updated, %passed : tensor<4xi32>, tensor<4xi32>
}

// -----

// The buffer that leaves the loop has no elements if the loop does not run. The one after it does.

// CHECK: 12
func.func @after_a_loop(%trips: index, %n: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = arith.remui %n, %n : index
  %size = arith.addi %last, %c1 : index
  %y = scf.for %i = %c0 to %trips step %c1 iter_args(%sum = %x) -> i32 {
    %inside = tensor.splat %sum[%size] : tensor<?xi32>
    %element = tensor.extract %inside[%last] : tensor<?xi32>
    %more = arith.addi %element, %sum : i32
    scf.yield %more : i32
  }
  %after = tensor.splat %y[%size] : tensor<?xi32>
  %r = tensor.extract %after[%last] : tensor<?xi32>
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %twelve = arith.constant 12 : i32
  %r = call @after_a_loop(%c0, %c3, %twelve) : (index, index, i32) -> i32
  return %r : i32
}

// -----

// These tiles grow, so the first is not the largest.

// CHECK: 9
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %c1 to %c5 step %c1 iter_args(%sum = %zero) -> i32 {
    %size = affine.min affine_map<(i) -> (3, i)>(%i)
    %ones = tensor.splat %one[%size] : tensor<?xi32>
    %start = tensor.from_elements %sum : tensor<i32>
    %total = linalg.reduce { arith.addi } ins(%ones : tensor<?xi32>) outs(%start : tensor<i32>) dimensions = [0]
    %more = tensor.extract %total[] : tensor<i32>
    scf.yield %more : i32
  }
  return %r : i32
}

// -----

// The halves are joined the other way round, and the tensor that was split is still needed.

// CHECK: ( 9, 0, 1, 4 )
// CHECK-NEXT: ( 1, 4, 9, 0 )
// CHECK-NEXT: ( 1, 4, 9, 16 )
func.func @main() -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %numbers = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %squares = arith.muli %numbers, %numbers : tensor<4xi32>
  %low = tensor.extract_slice %squares[0] [2] [1] : tensor<4xi32> to tensor<2xi32>
  %high = tensor.extract_slice %squares[2] [2] [1] : tensor<4xi32> to tensor<2xi32>
  %updated = tensor.insert %zero into %high[%c1] : tensor<2xi32>
  %swapped = tensor.concat dim(0) %updated, %low : (tensor<2xi32>, tensor<2xi32>) -> tensor<4xi32>
  %joined = tensor.concat dim(0) %low, %updated : (tensor<2xi32>, tensor<2xi32>) -> tensor<4xi32>
  return %swapped, %joined, %squares : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}
