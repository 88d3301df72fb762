// RUN: conversion-opt %s --one-shot-bufferize | filecheck %s --check-prefix=BODY
// RUN: conversion-opt %s --one-shot-bufferize=bufferize-function-boundaries | filecheck %s --check-prefix=INFER
// RUN: conversion-opt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map buffer-alignment=16" | filecheck %s --check-prefix=PLAIN
// RUN: conversion-opt %s --one-shot-bufferize="bufferize-function-boundaries copy-before-write" | filecheck %s --check-prefix=COPY
// RUN: conversion-opt %s --one-shot-bufferize="bufferize-function-boundaries no-analysis-func-filter=update" | filecheck %s --check-prefix=COPY
// RUN: conversion-opt %s --one-shot-bufferize="dialect-filter=linalg unknown-type-conversion=identity-layout-map" | filecheck %s --check-prefix=FILTER
// RUN: conversion-opt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only print-conflicts dump-alias-sets" | filecheck %s --check-prefix=PLAN
// RUN: not conversion-opt %s --one-shot-bufferize=must-infer-memory-space 2>&1 | filecheck %s --check-prefix=SPACE
// RUN: not conversion-opt %s --one-shot-bufferize=print-conflicts 2>&1 | filecheck %s --check-prefix=CLASH

// BODY-LABEL: @update(%arg0: tensor<4xf32>
// BODY: bufferization.to_buffer %arg0 read_only : tensor<4xf32> to memref<4xf32, strided<[?], offset: ?>>
// INFER-LABEL: @update(%arg0: memref<4xf32, strided<[?], offset: ?>>
// INFER-SAME: -> memref<4xf32, strided<[?], offset: ?>>
// INFER-NEXT: memref.store %arg1, %arg0
// PLAIN-LABEL: @update(%arg0: memref<4xf32>, {{.*}}) -> memref<4xf32>
// COPY-LABEL: @update
// COPY: memref.copy %arg0
// FILTER-LABEL: @update
// FILTER-NEXT: tensor.insert
// PLAN: tensor.insert {{.*}}__inplace_operands_attr__ = ["none", "true", "none"]
// PLAN-SAME: __opresult_alias_set_attr__ = {{.*}}"%arg0", "%inserted"
// CLASH: 'print-conflicts' requires 'test-analysis-only'
func.func @update(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %r = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %r : tensor<4xf32>
}

// INFER-LABEL: @keep_both
// INFER-SAME: -> (memref<4xf32>, memref<4xf32, strided<[?], offset: ?>>)
// PLAIN: memref.alloc() {alignment = 16 : i64}
// FILTER: linalg.fill ins(%arg1 : f32) outs(%alloc : memref<4xf32>)
// PLAN: linalg.fill {"C_0[CONFL-WRITE: 1]", __inplace_operands_attr__ = ["none", "false"]
// PLAN: return {"C_0[READ: 1]"
func.func @keep_both(%t: tensor<4xf32>, %x: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  %r = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %r, %t : tensor<4xf32>, tensor<4xf32>
}

// INFER-LABEL: @guarded
// INFER-SAME: memref<4xf32, strided<[2]>>
// INFER: memref.copy
func.func @guarded(%t: tensor<4xf32> {bufferization.writable = false, bufferization.buffer_layout = strided<[2]>}, %x: f32, %i: index) -> tensor<4xf32> {
  %r = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func private @look(tensor<4xf32> {bufferization.access = "read"})

// INFER-LABEL: @lend
// INFER-NEXT: call @look(%arg0)
func.func @lend(%t: tensor<4xf32>) -> tensor<4xf32> {
  call @look(%t) : (tensor<4xf32>) -> ()
  return %t : tensor<4xf32>
}

// INFER-LABEL: @spaces
// INFER-SAME: -> memref<4xf32, 3>
// SPACE: error: could not infer memory space
func.func @spaces(%x: f32) -> tensor<4xf32> {
  %anywhere = tensor.splat %x : tensor<4xf32>
  %placed = bufferization.alloc_tensor() copy(%anywhere) {memory_space = 3} : tensor<4xf32>
  return %placed : tensor<4xf32>
}
