// RUN: conversion-opt %s --canonicalize=test-convergence | filecheck %s --check-prefixes=CHECK,FOLDED,NORMAL
// RUN: conversion-opt %s --canonicalize="top-down=false max-iterations=-1" | filecheck %s --check-prefixes=CHECK,FOLDED,NORMAL
// RUN: conversion-opt %s --canonicalize=region-simplify=disabled | filecheck %s --check-prefixes=CHECK,FOLDED,DISABLED
// RUN: conversion-opt %s --canonicalize=region-simplify=aggressive | filecheck %s --check-prefixes=CHECK,FOLDED,MERGED
// RUN: conversion-opt %s --canonicalize=enable-patterns=fold_integers | filecheck %s --check-prefixes=CHECK,ONLY
// RUN: conversion-opt %s --canonicalize="max-num-rewrites=1 max-iterations=1" | filecheck %s --check-prefixes=CHECK,FIRST
// RUN: conversion-opt %s --canonicalize="max-num-rewrites=1 max-iterations=1 top-down=false region-simplify=disabled" | filecheck %s --check-prefixes=CHECK,LAST
// RUN: not conversion-opt %s --canonicalize="max-num-rewrites=1 max-iterations=2 test-convergence" 2>&1 | filecheck %s --check-prefix=ERROR

// ERROR: error: canonicalization does not converge in 2 iterations

// CHECK-LABEL: @folds
// FOLDED-NOT: arith.{{add|mul}}
// FOLDED: return
// ONLY-NOT: arith.addi
// ONLY: arith.mulf
// FIRST-NOT: arith.addi
// FIRST: arith.mulf
// LAST: arith.addi
func.func @folds() -> (i32, f32) {
  %four = arith.constant 4 : i32
  %half = arith.constant 0.5 : f32
  %sum = arith.addi %four, %four : i32
  %product = arith.mulf %half, %half : f32
  return %sum, %product : i32, f32
}

// The counter is only passed round the loop, but the flag steers it.
// CHECK-LABEL: @dead_arguments
// NORMAL-NEXT: cf.br ^bb1(%arg0 : i1)
// NORMAL-NEXT: ^bb1(%[[GO:.+]]: i1):
// NORMAL-NEXT: cf.cond_br %[[GO]], ^bb1(%arg1 : i1), ^bb2
// NORMAL-NEXT: ^bb2:
// NORMAL-NEXT: return
// NORMAL-NEXT: }
// DISABLED: ^bb1(%{{.+}}: i1, %{{.+}}: i32):
// DISABLED: ^bb3:
func.func @dead_arguments(%first: i1, %again: i1, %start: i32) {
  cf.br ^loop(%first, %start : i1, i32)
^loop(%go: i1, %counter: i32):
  cf.cond_br %go, ^loop(%again, %counter : i1, i32), ^end(%counter : i32)
^end(%unused: i32):
  return
^unreachable:
  cf.br ^end(%start : i32)
}

// CHECK-LABEL: @twins
// NORMAL-COUNT-3: arith.muli
// MERGED: default: ^[[SAME:bb[0-9]]],
// MERGED-NEXT: 1: ^[[SAME]],
// MERGED: arith.muli %arg0, %arg0
// MERGED-NOT: arith.muli %arg0, %arg0
// MERGED: arith.muli %arg0, %arg1
func.func @twins(%x: i32, %y: i32) -> i32 {
  cf.switch %x : i32, [default: ^a, 1: ^b, 2: ^c]
^a:
  %0 = arith.muli %x, %x : i32
  return %0 : i32
^b:
  %1 = arith.muli %x, %x : i32
  return %1 : i32
^c:
  %2 = arith.muli %x, %y : i32
  return %2 : i32
}
