// RUN: conversion-opt %s --expand-strided-metadata --check-passes | filecheck %s

// What the types state is not computed.
// CHECK-LABEL: @static
// CHECK-NEXT: memref.reinterpret_cast %arg0 to offset: [10], sizes: [3], strides: [2]
func.func @static(%m: memref<4x8xf32>) -> memref<3xf32, strided<[2], offset: 10>> {
  %v = memref.subview %m[1, 2] [1, 3] [1, 2] : memref<4x8xf32> to memref<3xf32, strided<[2], offset: 10>>
  return %v : memref<3xf32, strided<[2], offset: 10>>
}

!any = memref<?x?xf32, strided<[?, ?], offset: ?>>

// CHECK-NOT: {{subview|_shape|transpose}}
func.func @view_of_view(%m: memref<20x?xf32>, %i: index, %step: index) -> !any {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n = memref.dim %m, %c1 : memref<20x?xf32>
  %a = memref.subview %m[%i, 0] [%c2, %n] [%step, %c1] : memref<20x?xf32> to !any
  %b = memref.transpose %a (i, j) -> (j, i) : !any to !any
  %c = memref.subview %b[0, 1] [%n, %c1] [1, 1] : !any to !any
  return %c : !any
}

func.func @split(%m: memref<?x6xf32, strided<[?, ?], offset: ?>>) -> memref<?x1x2x3xf32, strided<[?, ?, ?, ?], offset: ?>> {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?x6xf32, strided<[?, ?], offset: ?>>
  %v = memref.expand_shape %m [[0, 1], [2, 3]] output_shape [%n, 1, 2, 3]
    : memref<?x6xf32, strided<[?, ?], offset: ?>> into memref<?x1x2x3xf32, strided<[?, ?, ?, ?], offset: ?>>
  return %v : memref<?x1x2x3xf32, strided<[?, ?, ?, ?], offset: ?>>
}

func.func @merge(%m: memref<2x?x3x?xf32>) -> memref<?x?xf32> {
  %v = memref.collapse_shape %m [[0, 1], [2, 3]] : memref<2x?x3x?xf32> into memref<?x?xf32>
  return %v : memref<?x?xf32>
}

func.func @rank_0(%m: memref<1x1xf32>) -> memref<1xf32> {
  %scalar = memref.collapse_shape %m [] : memref<1x1xf32> into memref<f32>
  %v = memref.expand_shape %scalar [] output_shape [1] : memref<f32> into memref<1xf32>
  return %v : memref<1xf32>
}

// The last size is 1 only at run time, so the elements lie a whole row apart.
func.func @column(%m: memref<3x4xf32>) -> memref<?xf32, strided<[?], offset: ?>> {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %any = memref.cast %m : memref<3x4xf32> to !any
  %column = memref.subview %any[0, 2] [%c3, %c1] [1, 1] : !any to !any
  %v = memref.collapse_shape %column [[0, 1]] : !any into memref<?xf32, strided<[?], offset: ?>>
  return %v : memref<?xf32, strided<[?], offset: ?>>
}
