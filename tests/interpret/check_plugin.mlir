// A plugin that declares a write as a read is caught, and its honest twin is not.

// RUN: not conversion-opt %s --load-plugin=%S/doubling.py --cse --bufferize --check-passes 2>&1 | filecheck %s
// RUN: sed s/doubling.careless/doubling.honest/ %s | conversion-opt --load-plugin=%S/doubling.py --cse --bufferize --check-passes 2>&1 | filecheck %s --check-prefix=HONEST

// CHECK: check_plugin.mlir:10:1: error: pass 'bufferize' changes, in @triple, result 0: element [{{[0-3]}}] is {{.*}}, but was
// CHECK: note: argument 0 is [
// HONEST: remark: 16 runs agreed with the original; 0 inputs skipped as undefined; 0 things not checked

func.func @triple(%x: tensor<4xi32> {bufferization.writable = true}) -> tensor<4xi32> {
  %double = doubling.careless %x : tensor<4xi32>
  %sum = arith.addi %double, %x : tensor<4xi32>
  return %sum : tensor<4xi32>
}
