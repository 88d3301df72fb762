// Programs of older releases whose ops mean something else today.
// Each `@main` returns the number after "gives".

// boolean_matvec_of_14 gives 0: a sum modulo 2.
memref.global "private" @a : memref<1x2xi1> = dense<true>
memref.global "private" @b : memref<2xi1> = dense<true>
memref.global "private" @c : memref<1xi1> = dense<false>
func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %a = memref.get_global @a : memref<1x2xi1>
  %b = memref.get_global @b : memref<2xi1>
  %c = memref.get_global @c : memref<1xi1>
  linalg.matvec ins(%a, %b : memref<1x2xi1>, memref<2xi1>) outs(%c : memref<1xi1>)
  %bit = memref.load %c[%c0] : memref<1xi1>
  %result = arith.extui %bit : i1 to i32
  return %result : i32
}

// -----
// dot_of_indices_of_14 gives 23.
memref.global "private" @a : memref<2xindex> = dense<[2, 3]>
memref.global "private" @b : memref<2xindex> = dense<[4, 5]>
memref.global "private" @c : memref<index> = dense<0>
func @main() -> i32 {
  %a = memref.get_global @a : memref<2xindex>
  %b = memref.get_global @b : memref<2xindex>
  %c = memref.get_global @c : memref<index>
  linalg.dot ins(%a, %b : memref<2xindex>, memref<2xindex>) outs(%c : memref<index>)
  %sum = memref.load %c[] : memref<index>
  %result = arith.index_cast %sum : index to i32
  return %result : i32
}

// -----
// pooling_of_13 gives 2: the next element replaces a NaN. Only the end of the text shows its release.
memref.global "private" @input : memref<1x1x2x1xf32> = dense<[[[[0x7FC00000], [2.0]]]]>
memref.global "private" @output : memref<1x1x1x1xf32> = dense<0.0>
func @main() -> i32 {
  %input = memref.get_global @input : memref<1x1x2x1xf32>
  %output = memref.get_global @output : memref<1x1x1x1xf32>
  %window = memref.alloca() : memref<1x2xf32>
  linalg.pooling_nhwc_max {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>} ins(%input, %window : memref<1x1x2x1xf32>, memref<1x2xf32>) outs(%output : memref<1x1x1x1xf32>)
  %c0 = constant 0 : index
  %max = memref.load %output[%c0, %c0, %c0, %c0] : memref<1x1x1x1xf32>
  %result = fptosi %max : f32 to i32
  return %result : i32
}

// -----
// unstrided_convolution_of_13 gives 2: the op takes no notice of its `strides`.
memref.global "private" @input : memref<1x1x3xf32> = dense<[[[1.0, 2.0, 3.0]]]>
memref.global "private" @filter : memref<1x1x1xf32> = dense<1.0>
memref.global "private" @output : memref<1x1x2xf32> = dense<0.0>
func @main() -> i32 {
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %input = memref.get_global @input : memref<1x1x3xf32>
  %filter = memref.get_global @filter : memref<1x1x1xf32>
  %output = memref.get_global @output : memref<1x1x2xf32>
  linalg.conv_1d_ncw {strides = dense<2> : tensor<1xi64>} ins(%input, %filter : memref<1x1x3xf32>, memref<1x1x1xf32>) outs(%output : memref<1x1x2xf32>)
  %second = memref.load %output[%c0, %c0, %c1] : memref<1x1x2xf32>
  %result = fptosi %second : f32 to i32
  return %result : i32
}

// -----
// untyped_reductions_of_13 gives 3: the signed minimum -4, plus the maximum 7 beside a NaN.
memref.global "private" @integers : memref<3xi32> = dense<[2, -4, 3]>
memref.global "private" @floats : memref<3xf32> = dense<[1.0, 0x7FC00000, 7.0]>
func @main() -> i32 {
  %c0 = constant 0 : index
  %integers = memref.get_global @integers : memref<3xi32>
  %floats = memref.get_global @floats : memref<3xf32>
  %first = vector.load %integers[%c0] : memref<3xi32>, vector<3xi32>
  %second = vector.load %floats[%c0] : memref<3xf32>, vector<3xf32>
  %min = vector.reduction "min", %first : vector<3xi32> into i32
  %max = vector.reduction "max", %second : vector<3xf32> into f32
  %seven = fptosi %max : f32 to i32
  %result = addi %min, %seven : i32
  return %result : i32
}

// -----
// outer_product_of_13 gives 5: a product that is NaN leaves the accumulator.
func @main() -> i32 {
  %row = constant dense<[0x7FC00000, 3.0]> : vector<2xf32>
  %two = constant 2.0 : f32
  %start = constant dense<5.0> : vector<2xf32>
  %maxima = vector.outerproduct %row, %two, %start {kind = #vector.kind<max>} : vector<2xf32>, f32
  %max = vector.extract %maxima[0] : vector<2xf32>
  %result = fptosi %max : f32 to i32
  return %result : i32
}

// -----
// reduction_of_15 gives 71: a NaN in a lane is skipped, and one in the accumulator is returned.
memref.global "private" @lanes : memref<3xf32> = dense<[1.0, 7.0, 0x7FC00000]>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %ten = arith.constant 10 : i32
  %lanes = memref.get_global @lanes : memref<3xf32>
  %vector = vector.load %lanes[%c0] : memref<3xf32>, vector<3xf32>
  %first = memref.load %lanes[%c0] : memref<3xf32>
  %nan = memref.load %lanes[%c2] : memref<3xf32>
  %max = vector.reduction <maxf>, %vector, %first : vector<3xf32> into f32
  %min = vector.reduction <minf>, %vector, %nan : vector<3xf32> into f32
  %is_nan = arith.cmpf uno, %min, %min : f32
  %units = arith.extui %is_nan : i1 to i32
  %digit = arith.fptosi %max : f32 to i32
  %tens = arith.muli %digit, %ten : i32
  %result = arith.addi %tens, %units : i32
  return %result : i32
}

// -----
// transposed_mask_of_15 gives 20: only the first row of the vector is written.
memref.global "private" @matrix : memref<2x3xi32> = dense<0>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %mask = arith.constant dense<[[true, true], [false, false], [false, false]]> : vector<3x2xi1>
  %vector = arith.constant dense<[[1, 20], [3, 40], [5, 60]]> : vector<3x2xi32>
  %matrix = memref.get_global @matrix : memref<2x3xi32>
  vector.transfer_write %vector, %matrix[%c0, %c0], %mask {in_bounds = [true, true], permutation_map = affine_map<(a, b) -> (b, a)>} : vector<3x2xi32>, memref<2x3xi32>
  %written = memref.load %matrix[%c1, %c0] : memref<2x3xi32>
  %skipped = memref.load %matrix[%c0, %c1] : memref<2x3xi32>
  %result = arith.addi %written, %skipped : i32
  return %result : i32
}

// -----
// rotated_view_of_14 gives 3: element [0, 0, 1] of the view is element [0, 1, 0].
memref.global "private" @cube : memref<2x2x2xi32> = dense<[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]>
#rotated = affine_map<(d0, d1, d2) -> (d1 * 4 + d2 * 2 + d0)>
func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cube = memref.get_global @cube : memref<2x2x2xi32>
  %view = memref.transpose %cube (a, b, c) -> (b, c, a) : memref<2x2x2xi32> to memref<2x2x2xi32, #rotated>
  %result = memref.load %view[%c0, %c0, %c1] : memref<2x2x2xi32, #rotated>
  return %result : i32
}

// -----
// binary_function_of_15 gives 9.
memref.global "private" @a : memref<1xi32> = dense<4>
memref.global "private" @b : memref<1xi32> = dense<9>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %a = memref.get_global @a : memref<1xi32>
  %b = memref.get_global @b : memref<1xi32>
  linalg.elemwise_binary {fun = #linalg.binary_fn<max_signed>} ins(%a, %b : memref<1xi32>, memref<1xi32>) outs(%a : memref<1xi32>)
  %result = memref.load %a[%c0] : memref<1xi32>
  return %result : i32
}
