// RUN: conversion-opt %s --split-input-file --allow-unregistered-dialect --bufferize --verify-diagnostics -o /dev/null

// expected-error @+1 {{donates argument 0 to result 1, which does not exist}}
func.func private @f(tensor<2xi32> {bufferization.result = 1}) -> tensor<2xi32>

// -----

// expected-error @+1 {{donates argument 0 to result -1, which does not exist}}
func.func private @f(tensor<2xi32> {iree.abi.output = -1 : index}) -> tensor<2xi32>

// -----

// expected-error @+1 {{donates argument 1 to result 0, which has an argument already}}
func.func private @f(tensor<2xi32> {bufferization.result = 0}, tensor<2xi32> {bufferization.result = 0}) -> tensor<2xi32>

// -----

// expected-error @+1 {{which has an argument already}}
func.func private @f(tensor<2xi32> {bufferization.result = 0}, tensor<2xi32> {iree.abi.output = 0 : index}) -> tensor<2xi32>

// -----

// expected-error @+1 {{they are not ranked tensors of one type}}
func.func private @f(tensor<2xi32> {bufferization.result = 0}) -> tensor<3xi32>

// -----

// expected-error @+1 {{but it is read-only}}
func.func private @f(tensor<2xi32> {bufferization.result = 0, bufferization.writable = false}) -> tensor<2xi32>

// -----

// expected-error @+1 {{expects 'bufferization.result' to be the number of a result}}
func.func private @f(tensor<2xi32> {bufferization.result = "first"}) -> tensor<2xi32>

// -----

// expected-error @+1 {{the number of a result, but it is true}}
func.func private @f(tensor<2xi32> {bufferization.result = true}) -> (tensor<2xi32>, tensor<2xi32>)

// -----

func.func private @f(tensor<2xi32> {bufferization.result = 0}) -> tensor<2xi32>
func.func @g(%t: tensor<2xi32>) -> tensor<2xi32> {
  // expected-error @+1 {{@f is used as a value, so its results cannot be donated}}
  %f = func.constant @f : (tensor<2xi32>) -> tensor<2xi32>
  %r = call_indirect %f(%t) : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
