// RUN: conversion-opt %s --split-input-file --verify-diagnostics -o /dev/null

func.func @f(%k: i32) {
  // expected-error @+1 {{that are wider, but they are narrower}}
  arith.extsi %k : i32 to i16
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{that are narrower}}
  arith.truncf %x : f32 to f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{that are equally wide}}
  arith.bitcast %x : f32 to i64
  return
}

// -----

func.func @f(%k: i32) {
  // expected-error @+1 {{between index and a signless integer}}
  arith.index_cast %k : i32 to i64
  return
}

// -----

func.func @f(%r: tensor<6xf32>) {
  // expected-error @+1 {{needs the same shape}}
  arith.fptosi %r : tensor<6xf32> to tensor<7xi32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{must be a signless integer or index}}
  arith.addi %x, %x : f32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{must be signless}}
  arith.constant 1 : ui8
  return
}
