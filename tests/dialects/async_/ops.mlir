// Each op of async, as it is printed. It reads back the same, also by way of the generic form.
// RUN: conversion-opt %s --mlir-print-op-generic | conversion-opt --mlir-print-local-scope | diff - <(grep -v '^//' %s)
module {
  async.func private @declared(i32) -> !async.token
  async.func @twice(%arg0: !async.value<f32>) -> (!async.token, !async.value<f32>) {
    %0 = await %arg0 : !async.value<f32>
    %1 = arith.addf %0, %0 : f32
    return %1 : f32
  }
  func.func @tasks(%arg0: f32, %arg1: index) {
    %token = async.execute {
      async.yield
    }
    %token_0:2 = async.execute [%token] -> !async.value<f32> {
      async.yield %arg0 : f32
    }
    %token_1:3 = async.execute [%token, %token_0#0] (%token_0#1 as %arg2: !async.value<f32>) -> (!async.value<f32>, !async.value<index>) attributes {demo.note} {
      async.yield %arg2, %arg1 : f32, index
    }
    %0:2 = async.call @twice(%token_0#1) : (!async.value<f32>) -> (!async.token, !async.value<f32>)
    %1 = async.create_group %arg1 : !async.group
    %2 = async.add_to_group %token_1#0, %1 : !async.token
    async.await_all %1
    async.await %token_0#0 : !async.token
    return
  }
  func.func @runtime(%arg0: f32) {
    %0 = async.runtime.num_worker_threads : index
    %1 = async.runtime.create : !async.value<f32>
    %2 = async.runtime.create_group %0 : !async.group
    %3 = async.runtime.add_to_group %1, %2 : !async.value<f32>
    async.runtime.add_ref %1 {count = 2 : i64} : !async.value<f32>
    async.runtime.store %arg0, %1 : !async.value<f32>
    async.runtime.set_available %1 : !async.value<f32>
    async.runtime.set_error %1 : !async.value<f32>
    async.runtime.await %2 : !async.group
    %4 = async.runtime.is_error %2 : !async.group
    %5 = async.runtime.load %1 : !async.value<f32>
    async.runtime.drop_ref %1 {count = 1 : i64} : !async.value<f32>
    return
  }
  func.func @coroutine(%arg0: !async.token) {
    %0 = async.coro.id
    %1 = async.coro.begin %0
    %2 = async.coro.save %1
    async.runtime.await_and_resume %arg0, %1 : !async.token
    async.coro.suspend %2, ^bb3, ^bb1, ^bb2
  ^bb1:
    async.runtime.resume %1
    cf.br ^bb2
  ^bb2:
    async.coro.free %0, %1
    cf.br ^bb3
  ^bb3:
    async.coro.end %1
    return
  }
}
