// RUN: conversion-opt %s --split-input-file --fold-constant-relayouts | filecheck %s
// RUN: conversion-opt %s --split-input-file --bufferize --check-passes | filecheck %s --check-prefix=BUFFERS

// One blob, transposed in a loop, in a branch and in another function, is replaced by one blob.

// CHECK-LABEL: func @in_regions
// CHECK:         %[[W:.*]] = arith.constant dense_resource<w_folded> : tensor<3x2xi8>
// CHECK-NOT:     linalg.
// CHECK:         tensor.extract %[[W]]
// CHECK-NOT:     linalg.
// CHECK:         scf.yield %[[W]]
// CHECK-LABEL: func @in_another_function
// CHECK-NEXT:    %[[W:.*]] = arith.constant dense_resource<w_folded> : tensor<3x2xi8>
// CHECK-NEXT:    return %[[W]]
// CHECK:       builtin: {
// CHECK-NEXT:    w_folded: "0x20000000010402050306"
// CHECK-NEXT:  }
// BUFFERS-LABEL: func @in_regions
// BUFFERS-NOT:     {{alloc|copy}}
// BUFFERS-LABEL: func @in_another_function
// BUFFERS:         memref.copy
// BUFFERS-NOT:     memref.copy
// BUFFERS:         return
func.func @in_regions(%c: i1, %other: tensor<3x2xi8>, %start: i8) -> (i8, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %w = arith.constant dense_resource<w> : tensor<2x3xi8>
  %e = tensor.empty() : tensor<3x2xi8>
  %sum = scf.for %i = %c0 to %c3 step %c1 iter_args(%s = %start) -> i8 {
    %t = linalg.transpose ins(%w : tensor<2x3xi8>) outs(%e : tensor<3x2xi8>) permutation = [1, 0]
    %x = tensor.extract %t[%i, %c1] : tensor<3x2xi8>
    %next = arith.addi %s, %x : i8
    scf.yield %next : i8
  }
  %chosen = scf.if %c -> tensor<3x2xi8> {
    %t = linalg.transpose ins(%w : tensor<2x3xi8>) outs(%e : tensor<3x2xi8>) permutation = [1, 0]
    scf.yield %t : tensor<3x2xi8>
  } else {
    scf.yield %other : tensor<3x2xi8>
  }
  %y = tensor.extract %chosen[%c1, %c0] : tensor<3x2xi8>
  return %sum, %y : i8, i8
}
func.func @in_another_function(%e: tensor<3x2xi8>) -> tensor<3x2xi8> {
  %flat = arith.constant dense_resource<w> : tensor<6xi8>
  %w = tensor.expand_shape %flat [[0, 1]] output_shape [2, 3] : tensor<6xi8> into tensor<2x3xi8>
  %t = linalg.transpose ins(%w : tensor<2x3xi8>) outs(%e : tensor<3x2xi8>) permutation = [1, 0]
  return %t : tensor<3x2xi8>
}
{-# dialect_resources: { builtin: { w: "0x20000000010203040506" } } #-}

// -----

// Equal constants share a global, so a plain use of one keeps the other as it is.

// CHECK-LABEL: func @transposed
// CHECK:         linalg.transpose
func.func @transposed(%e: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %w = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %t = linalg.transpose ins(%w : tensor<2x2xi8>) outs(%e : tensor<2x2xi8>) permutation = [1, 0]
  return %t : tensor<2x2xi8>
}
func.func @plain() -> tensor<2x2xi8> {
  %w = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  return %w : tensor<2x2xi8>
}

// -----

// What two relayouts have in common is folded, and the rest stays.

// CHECK-LABEL: func @two_layouts
// CHECK-NEXT:    %[[W:.*]] = arith.constant dense<{{\[}}[1, 5], [2, 6], [3, 7], [4, 8]]>
// CHECK-NEXT:    %[[P:.*]] = linalg.pack %[[W]]
// CHECK-NEXT:    return %[[W]], %[[P]]
func.func @two_layouts(%e: tensor<4x2xi8>, %f: tensor<2x2x2xi8>) -> (tensor<4x2xi8>, tensor<2x2x2xi8>) {
  %w = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi8>
  %t = linalg.transpose ins(%w : tensor<2x4xi8>) outs(%e : tensor<4x2xi8>) permutation = [1, 0]
  %p = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %f : tensor<4x2xi8> -> tensor<2x2x2xi8>
  return %t, %p : tensor<4x2xi8>, tensor<2x2x2xi8>
}

// CHECK-LABEL: func @there_and_back
// CHECK-NEXT:    %[[W:.*]] = arith.constant dense<{{\[}}[1, 2], [3, 4]]>
// CHECK-NEXT:    return %[[W]], %[[W]]
func.func @there_and_back(%e: tensor<2x2xi8>) -> (tensor<2x2xi8>, tensor<2x2xi8>) {
  %w = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %t = linalg.transpose ins(%w : tensor<2x2xi8>) outs(%e : tensor<2x2xi8>) permutation = [1, 0]
  %u = linalg.transpose ins(%t : tensor<2x2xi8>) outs(%e : tensor<2x2xi8>) permutation = [1, 0]
  return %w, %u : tensor<2x2xi8>, tensor<2x2xi8>
}

// CHECK-LABEL: func @dynamic_sizes
// CHECK-NOT:     linalg.
// CHECK:         %[[W:.*]] = arith.constant dense<{{\[}}[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi8>
// CHECK:         %[[ROWS:.*]] = arith.constant 2 : index
// CHECK:         %[[T:.*]] = tensor.cast %[[W]] : tensor<3x2xi8> to tensor<3x?xi8>
// CHECK:         return %[[T]], %[[ROWS]]
func.func @dynamic_sizes() -> (tensor<3x?xi8>, index) {
  %c0 = arith.constant 0 : index
  %w = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
  %d = tensor.cast %w : tensor<2x3xi8> to tensor<?x3xi8>
  %rows = tensor.dim %d, %c0 : tensor<?x3xi8>
  %e = tensor.empty(%rows) : tensor<3x?xi8>
  %t = linalg.transpose ins(%d : tensor<?x3xi8>) outs(%e : tensor<3x?xi8>) permutation = [1, 0]
  return %t, %rows : tensor<3x?xi8>, index
}

// CHECK-LABEL: func @padding
// CHECK:         arith.constant dense<{{\[}}[1, 2], [3, -1]]>
// CHECK-NOT:     linalg.pack %{{.*}} padding_value(%c-1
// CHECK:         linalg.pack %{{.*}} padding_value(%arg1
func.func @padding(%e: tensor<2x2xi8>, %unknown: i8) -> (tensor<2x2xi8>, tensor<2x2xi8>) {
  %known = arith.constant -1 : i8
  %v = arith.constant dense<[1, 2, 3]> : tensor<3xi8>
  %w = arith.constant dense<[4, 5, 6]> : tensor<3xi8>
  %p = linalg.pack %v padding_value(%known : i8) inner_dims_pos = [0] inner_tiles = [2] into %e : tensor<3xi8> -> tensor<2x2xi8>
  %q = linalg.pack %w padding_value(%unknown : i8) inner_dims_pos = [0] inner_tiles = [2] into %e : tensor<3xi8> -> tensor<2x2xi8>
  return %p, %q : tensor<2x2xi8>, tensor<2x2xi8>
}

// -----

// A splat is folded whatever else uses it, but is not written out or made into a large global.

// CHECK-LABEL: func @splats
// CHECK:         %[[S:.*]] = arith.constant dense<7> : tensor<1x5001xi8>
// CHECK:         %[[SMALL:.*]] = arith.constant dense<1> : tensor<3x2xi8>
// CHECK:         %[[P:.*]] = linalg.pack
// CHECK:         %[[LARGE:.*]] = linalg.broadcast
// CHECK:         %[[LIST:.*]] = linalg.broadcast
// CHECK:         return %[[S]], %[[P]], %[[SMALL]], %[[LARGE]], %[[LIST]]
func.func @splats(%a: tensor<1x5001xi8>, %b: tensor<2501x1x2xi8>, %c: tensor<3x2xi8>, %d: tensor<5000x2xi8>)
    -> (tensor<1x5001xi8>, tensor<2501x1x2xi8>, tensor<3x2xi8>, tensor<5000x2xi8>, tensor<3x2xi8>) {
  %zero = arith.constant 0 : i8
  %sevens = arith.constant dense<7> : tensor<5001x1xi8>
  %ones = arith.constant dense<1> : tensor<2xi8>
  %list = arith.constant dense<[1, 2]> : tensor<2xi8>
  %t = linalg.transpose ins(%sevens : tensor<5001x1xi8>) outs(%a : tensor<1x5001xi8>) permutation = [1, 0]
  %p = linalg.pack %sevens padding_value(%zero : i8) inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<5001x1xi8> -> tensor<2501x1x2xi8>
  %small = linalg.broadcast ins(%ones : tensor<2xi8>) outs(%c : tensor<3x2xi8>) dimensions = [0]
  %large = linalg.broadcast ins(%ones : tensor<2xi8>) outs(%d : tensor<5000x2xi8>) dimensions = [0]
  %rows = linalg.broadcast ins(%list : tensor<2xi8>) outs(%c : tensor<3x2xi8>) dimensions = [0]
  return %t, %p, %small, %large, %rows : tensor<1x5001xi8>, tensor<2501x1x2xi8>, tensor<3x2xi8>, tensor<5000x2xi8>, tensor<3x2xi8>
}

// -----

// Where the result needs a buffer, one contiguous copy takes the place of the relayout.

// CHECK-LABEL: func @written_after_a_branch
// CHECK:         scf.if
// CHECK-NEXT:      linalg.copy
// BUFFERS-LABEL: func @written_after_a_branch
// BUFFERS-NOT:     memref.copy
func.func @written_after_a_branch(%c: i1, %x: i8) -> tensor<2x2xi8> {
  %c0 = arith.constant 0 : index
  %w = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %e = tensor.empty() : tensor<2x2xi8>
  %chosen = scf.if %c -> tensor<2x2xi8> {
    %t = linalg.transpose ins(%w : tensor<2x2xi8>) outs(%e : tensor<2x2xi8>) permutation = [1, 0]
    scf.yield %t : tensor<2x2xi8>
  } else {
    %f = linalg.fill ins(%x : i8) outs(%e : tensor<2x2xi8>) -> tensor<2x2xi8>
    scf.yield %f : tensor<2x2xi8>
  }
  %r = tensor.insert %x into %chosen[%c0, %c0] : tensor<2x2xi8>
  return %r : tensor<2x2xi8>
}

// CHECK-LABEL: func @concatenated
// CHECK:         linalg.copy
// BUFFERS-LABEL: func @concatenated
// BUFFERS-NOT:     memref.copy
func.func @concatenated(%e: tensor<2x2xi8>, %x: i8) -> tensor<2x4xi8> {
  %w = arith.constant dense<[[1, 2], [3, 5]]> : tensor<2x2xi8>
  %a = tensor.empty() : tensor<2x2xi8>
  %t = linalg.transpose ins(%w : tensor<2x2xi8>) outs(%a : tensor<2x2xi8>) permutation = [1, 0]
  %f = linalg.fill ins(%x : i8) outs(%a : tensor<2x2xi8>) -> tensor<2x2xi8>
  %r = tensor.concat dim(1) %t, %f : (tensor<2x2xi8>, tensor<2x2xi8>) -> tensor<2x4xi8>
  return %r : tensor<2x4xi8>
}

// CHECK-LABEL: func @into_a_buffer
// CHECK:         %[[DEST:.*]] = bufferization.to_tensor
// CHECK:         linalg.copy ins({{.*}}) outs(%[[DEST]] :
// BUFFERS-LABEL: func @into_a_buffer
// BUFFERS:         linalg.copy ins({{.*}}) outs(%arg0 :
func.func @into_a_buffer(%m: memref<2x2xi8>) {
  %w = arith.constant dense<[[1, 2], [3, 6]]> : tensor<2x2xi8>
  %dest = bufferization.to_tensor %m restrict writable : memref<2x2xi8> to tensor<2x2xi8>
  %t = linalg.transpose ins(%w : tensor<2x2xi8>) outs(%dest : tensor<2x2xi8>) permutation = [1, 0]
  bufferization.materialize_in_destination %t in writable %m : (tensor<2x2xi8>, memref<2x2xi8>) -> ()
  return
}

// CHECK-LABEL: func @onto_itself
// CHECK-NOT:     [1, 2], [3, 7]
// CHECK:         arith.constant dense<{{\[}}[1, 3], [2, 7]]>
// CHECK-NOT:     [1, 2], [3, 7]
// CHECK:         linalg.copy
func.func @onto_itself(%x: i8) -> tensor<2x2xi8> {
  %c0 = arith.constant 0 : index
  %w = arith.constant dense<[[1, 2], [3, 7]]> : tensor<2x2xi8>
  %t = linalg.transpose ins(%w : tensor<2x2xi8>) outs(%w : tensor<2x2xi8>) permutation = [1, 0]
  %r = tensor.insert %x into %t[%c0, %c0] : tensor<2x2xi8>
  return %r : tensor<2x2xi8>
}

// CHECK-LABEL: func @broadcast_and_written
// CHECK:         linalg.broadcast
func.func @broadcast_and_written(%e: tensor<2x2xi8>, %x: i8) -> tensor<2x2xi8> {
  %c0 = arith.constant 0 : index
  %ones = arith.constant dense<1> : tensor<2xi8>
  %t = linalg.broadcast ins(%ones : tensor<2xi8>) outs(%e : tensor<2x2xi8>) dimensions = [0]
  %r = tensor.insert %x into %t[%c0, %c0] : tensor<2x2xi8>
  return %r : tensor<2x2xi8>
}

// -----

// CHECK-LABEL: func @calls
// CHECK-DAG:     %[[READ:.*]] = arith.constant dense<{{\[}}[1, 3], [2, 4]]>
// CHECK-DAG:     %[[WRITTEN:.*]] = linalg.copy
// CHECK:         call @callee(%[[READ]], %[[WRITTEN]])
func.func @calls(%e: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %v = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %w = arith.constant dense<[[5, 6], [7, 8]]> : tensor<2x2xi8>
  %read = linalg.transpose ins(%v : tensor<2x2xi8>) outs(%e : tensor<2x2xi8>) permutation = [1, 0]
  %written = linalg.transpose ins(%w : tensor<2x2xi8>) outs(%e : tensor<2x2xi8>) permutation = [1, 0]
  %r = call @callee(%read, %written) : (tensor<2x2xi8>, tensor<2x2xi8>) -> tensor<2x2xi8>
  return %r : tensor<2x2xi8>
}
func.func private @callee(%a: tensor<2x2xi8>, %b: tensor<2x2xi8>) -> tensor<2x2xi8> {
  %r = linalg.matmul ins(%a, %a : tensor<2x2xi8>, tensor<2x2xi8>) outs(%b : tensor<2x2xi8>) -> tensor<2x2xi8>
  return %r : tensor<2x2xi8>
}

// -----

// A private global is replaced by one with the same alignment. A public one has to stay.

// CHECK:      memref.global "private" constant @own_folded : memref<2x2xi8> = dense<{{\[}}[1, 3], [2, 4]]> {alignment = 256 : i64}
// CHECK-NEXT: memref.global constant @shared
// CHECK-NEXT: func @globals
// CHECK:        get_global @own_folded
// CHECK:        linalg.transpose
// CHECK-NOT:    linalg.transpose
memref.global "private" constant @own : memref<2x2xi8> = dense<[[1, 2], [3, 4]]> {alignment = 256}
memref.global constant @shared : memref<2x2xi8> = dense<[[5, 6], [7, 8]]>
func.func @globals(%e: tensor<2x2xi8>) -> (tensor<2x2xi8>, tensor<2x2xi8>) {
  %m = memref.get_global @own : memref<2x2xi8>
  %v = bufferization.to_tensor %m restrict : memref<2x2xi8> to tensor<2x2xi8>
  %s = linalg.transpose ins(%v : tensor<2x2xi8>) outs(%e : tensor<2x2xi8>) permutation = [1, 0]
  %n = memref.get_global @shared : memref<2x2xi8>
  %w = bufferization.to_tensor %n restrict : memref<2x2xi8> to tensor<2x2xi8>
  %t = linalg.transpose ins(%w : tensor<2x2xi8>) outs(%e : tensor<2x2xi8>) permutation = [1, 0]
  return %s, %t : tensor<2x2xi8>, tensor<2x2xi8>
}
