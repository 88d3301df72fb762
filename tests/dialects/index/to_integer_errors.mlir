// RUN: not conversion-opt %s --convert-index-to-integer=bits=8 2>&1 | filecheck %s
// RUN: not conversion-opt %s --convert-index-to-integer=bits=7 2>&1 | filecheck %s --check-prefix=BITS

// CHECK: error: failed to legalize operation 'arith.constant'
// CHECK: convert_constant (benefit 1): 200 does not fit in i8
// BITS: takes 8, 16, 32 or 64, but got '7'
func.func @large() -> index {
  %0 = arith.constant 200 : index
  return %0 : index
}
