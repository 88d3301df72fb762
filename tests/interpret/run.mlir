// RUN: conversion-opt %s --run | filecheck %s
// RUN: conversion-opt %s --bufferize --run | filecheck %s
// RUN: conversion-opt %s --linalg-bufferize --scf-bufferize --run | filecheck %s
// RUN: conversion-opt %s --run=answer | filecheck %s --check-prefix=ANSWER
// RUN: not conversion-opt %s --run=anser 2>&1 | filecheck %s --check-prefix=TYPO

// ANSWER:      42
// ANSWER-NEXT: ( 1.5, 2 )
// TYPO:      error: the module defines no function @anser
// TYPO-NEXT: help: did you mean 'answer'?
func.func @answer() -> (i32, tensor<2xf32>) {
  %n = arith.constant 42 : i32
  %t = arith.constant dense<[1.5, 2.0]> : tensor<2xf32>
  return %n, %t : i32, tensor<2xf32>
}

func.func private @printMemrefI32(tensor<*xi32> {bufferization.access = "read"})

func.func private @show(%t: tensor<2x2xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0, %c0], %zero : tensor<2x2xi32>, vector<2x2xi32>
  vector.print %v : vector<2x2xi32>
  return
}

func.func private @numbers() {
  %big = arith.constant 100 : i8
  %minus7 = arith.constant -7 : i8
  %two = arith.constant 2 : i8
  // CHECK: -56
  %sum = arith.addi %big, %big : i8
  vector.print %sum : i8
  // CHECK-NEXT: ( -3, -4, 124, -1, -4, 124 )
  %a = arith.divsi %minus7, %two : i8
  %b = arith.floordivsi %minus7, %two : i8
  %c = arith.divui %minus7, %two : i8
  %d = arith.remsi %minus7, %two : i8
  %one = arith.constant 1 : i8
  %e = arith.shrsi %minus7, %one : i8
  %f = arith.shrui %minus7, %one : i8
  %all = vector.from_elements %a, %b, %c, %d, %e, %f : vector<6xi8>
  vector.print %all : vector<6xi8>
  // CHECK-NEXT: -4
  %narrow = arith.trunci %big : i8 to i3
  %wide = arith.extsi %narrow : i3 to i32
  vector.print %wide : i32
  // CHECK-NEXT: 256
  %x = arith.constant 257.0 : f32
  %rounded = arith.truncf %x : f32 to bf16
  %back = arith.extf %rounded : bf16 to f32
  vector.print %back : f32
  // CHECK-NEXT: 16
  %root = math.sqrt %back : f32
  vector.print %root : f32
  return
}

func.func private @linalg(%t: tensor<2x2xi32>) {
  // CHECK-NEXT: ( ( 8, 12 ), ( 18, 26 ) )
  %product = linalg.matmul ins(%t, %t : tensor<2x2xi32>, tensor<2x2xi32>)
      outs(%t : tensor<2x2xi32>) -> tensor<2x2xi32>
  call @show(%product) : (tensor<2x2xi32>) -> ()
  // CHECK-NEXT: ( ( 1, 3 ), ( 2, 4 ) )
  %turned = linalg.transpose ins(%t : tensor<2x2xi32>) outs(%t : tensor<2x2xi32>) permutation = [1, 0]
  call @show(%turned) : (tensor<2x2xi32>) -> ()
  // CHECK-NEXT: ( ( 11, 8 ), ( 10, 8 ) )
  %zero = arith.constant 0 : i32
  %padded = tensor.pad %t low[0, 0] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : i32
  } : tensor<2x2xi32> to tensor<3x3xi32>
  %ones = arith.constant dense<1> : tensor<2x2xi32>
  %sums = linalg.conv_2d ins(%padded, %ones : tensor<3x3xi32>, tensor<2x2xi32>)
      outs(%t : tensor<2x2xi32>) -> tensor<2x2xi32>
  call @show(%sums) : (tensor<2x2xi32>) -> ()
  // CHECK-NEXT: ( ( 327, 584 ), ( 87, 344 ) )
  %low = arith.constant 0.0 : f64
  %high = arith.constant 1000.0 : f64
  %random = linalg.fill_rng_2d ins(%low, %high, %zero : f64, f64, i32)
      outs(%t : tensor<2x2xi32>) -> tensor<2x2xi32>
  call @show(%random) : (tensor<2x2xi32>) -> ()
  return
}

// Each iteration reads what the one before it wrote, so this cannot run as one array operation.
func.func private @overlap() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %m = memref.alloca() : memref<4xi32>
  linalg.fill ins(%one : i32) outs(%m : memref<4xi32>)
  %a = memref.subview %m[0] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1]>>
  %b = memref.subview %m[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
  linalg.add ins(%a, %a : memref<3xi32, strided<[1]>>, memref<3xi32, strided<[1]>>)
      outs(%b : memref<3xi32, strided<[1], offset: 1>>)
  // CHECK-NEXT: ( 1, 2, 4, 8 )
  %v = vector.load %m[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

func.func private @loops(%t: tensor<2x2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %a, %b = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %t, %y = %t)
      -> (tensor<2x2xi32>, tensor<2x2xi32>) {
    %sum = arith.addi %x, %y : tensor<2x2xi32>
    scf.yield %y, %sum : tensor<2x2xi32>, tensor<2x2xi32>
  }
  // CHECK-NEXT: ( ( 5, 10 ), ( 15, 20 ) )
  call @show(%b) : (tensor<2x2xi32>) -> ()
  %swapped = scf.forall (%i) in (2) shared_outs(%out = %a) -> tensor<2x2xi32> {
    %j = affine.apply affine_map<(d0) -> (1 - d0)>(%i)
    %row = tensor.extract_slice %a[%j, 0] [1, 2] [1, 1] : tensor<2x2xi32> to tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%i, 0] [1, 2] [1, 1] : tensor<2xi32> into tensor<2x2xi32>
    }
  }
  // CHECK-NEXT: ( ( 9, 12 ), ( 3, 6 ) )
  call @show(%swapped) : (tensor<2x2xi32>) -> ()
  return
}

func.func @main() {
  %t = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  call @numbers() : () -> ()
  call @linalg(%t) : (tensor<2x2xi32>) -> ()
  call @overlap() : () -> ()
  call @loops(%t) : (tensor<2x2xi32>) -> ()
  // CHECK-NEXT: Unranked Memref base@ = {{.*}} rank = 2 offset = 0 sizes = [2, 2] strides = [2, 1] data =
  // CHECK-NEXT: [1, 2],
  // CHECK-NEXT: [3, 4]
  %unranked = tensor.cast %t : tensor<2x2xi32> to tensor<*xi32>
  call @printMemrefI32(%unranked) : (tensor<*xi32>) -> ()
  return
}
