// Programs whose ops meant something else, or were invalid, in older releases.
// Each `@main` returns the number after "gives".

// boolean_matmul gives 1: true or true, where a sum modulo 2 is 0.
memref.global "private" @a : memref<1x2xi1> = dense<true>
memref.global "private" @b : memref<2x1xi1> = dense<true>
memref.global "private" @c : memref<1x1xi1> = dense<false>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %a = memref.get_global @a : memref<1x2xi1>
  %b = memref.get_global @b : memref<2x1xi1>
  %c = memref.get_global @c : memref<1x1xi1>
  linalg.matmul ins(%a, %b : memref<1x2xi1>, memref<2x1xi1>) outs(%c : memref<1x1xi1>)
  %bit = memref.load %c[%c0, %c0] : memref<1x1xi1>
  %result = arith.extui %bit : i1 to i32
  return %result : i32
}

// -----
// integer_convolution gives -7: 1 * 3 + 2 * -5.
memref.global "private" @input : memref<2xi8> = dense<[1, 2]>
memref.global "private" @filter : memref<2xi8> = dense<[3, -5]>
memref.global "private" @output : memref<1xi32> = dense<0>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %input = memref.get_global @input : memref<2xi8>
  %filter = memref.get_global @filter : memref<2xi8>
  %output = memref.get_global @output : memref<1xi32>
  linalg.conv_1d ins(%input, %filter : memref<2xi8>, memref<2xi8>) outs(%output : memref<1xi32>)
  %result = memref.load %output[%c0] : memref<1xi32>
  return %result : i32
}

// -----
// pooling_keeps_nan gives 1.
memref.global "private" @input : memref<1x1x2x1xf32> = dense<[[[[0x7FC00000], [2.0]]]]>
memref.global "private" @output : memref<1x1x1x1xf32> = dense<0.0>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %input = memref.get_global @input : memref<1x1x2x1xf32>
  %output = memref.get_global @output : memref<1x1x1x1xf32>
  %window = memref.alloca() : memref<1x2xf32>
  linalg.pooling_nhwc_max ins(%input, %window : memref<1x1x2x1xf32>, memref<1x2xf32>) outs(%output : memref<1x1x1x1xf32>)
  %max = memref.load %output[%c0, %c0, %c0, %c0] : memref<1x1x1x1xf32>
  %is_nan = arith.cmpf uno, %max, %max : f32
  %result = arith.extui %is_nan : i1 to i32
  return %result : i32
}

// -----
// reductions_and_nan gives 71: `maxnumf` skips a NaN in a lane and in the accumulator, and
// `minimumf` returns it.
memref.global "private" @lanes : memref<5xf32> = dense<[1.0, 7.0, 3.0, 2.0, 0x7FC00000]>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %ten = arith.constant 10 : i32
  %lanes = memref.get_global @lanes : memref<5xf32>
  %vector = vector.load %lanes[%c0] : memref<5xf32>, vector<5xf32>
  %nan = memref.load %lanes[%c4] : memref<5xf32>
  %max = vector.reduction <maxnumf>, %vector, %nan : vector<5xf32> into f32
  %min = vector.reduction <minimumf>, %vector : vector<5xf32> into f32
  %is_nan = arith.cmpf uno, %min, %min : f32
  %units = arith.extui %is_nan : i1 to i32
  %digit = arith.fptosi %max : f32 to i32
  %tens = arith.muli %digit, %ten : i32
  %result = arith.addi %tens, %units : i32
  return %result : i32
}

// -----
// reduction_orders_zeros gives -3: the minimum of the zeros is -0, and their maximum +0.
memref.global "private" @lanes : memref<3xf32> = dense<[-0.0, 0.0, -0.0]>
memref.global "private" @others : memref<3xf32> = dense<[0.0, -0.0, 0.0]>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %right = arith.constant -3 : i32
  %wrong = arith.constant 0 : i32
  %lanes = memref.get_global @lanes : memref<3xf32>
  %others = memref.get_global @others : memref<3xf32>
  %first = vector.load %lanes[%c0] : memref<3xf32>, vector<3xf32>
  %second = vector.load %others[%c0] : memref<3xf32>, vector<3xf32>
  %max = vector.reduction <maximumf>, %first : vector<3xf32> into f32
  %min = vector.reduction <minimumf>, %second : vector<3xf32> into f32
  %high = arith.divf %one, %max : f32
  %low = arith.divf %one, %min : f32
  %are_ordered = arith.cmpf ogt, %high, %low : f32
  %result = arith.select %are_ordered, %right, %wrong : i32
  return %result : i32
}

// -----
// integer_reductions gives 96: the unsigned maximum -4, plus a sum of 1 and its accumulator 99.
memref.global "private" @lanes : memref<3xi32> = dense<[2, -4, 3]>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %start = arith.constant 99 : i32
  %lanes = memref.get_global @lanes : memref<3xi32>
  %vector = vector.load %lanes[%c0] : memref<3xi32>, vector<3xi32>
  %max = vector.reduction <maxui>, %vector : vector<3xi32> into i32
  %sum = vector.reduction <add>, %vector, %start : vector<3xi32> into i32
  %result = arith.addi %max, %sum : i32
  return %result : i32
}

// -----
// multi_reduction_skips_nan gives 6: the maximum of the second row and its accumulator.
func.func @main() -> i32 {
  %rows = arith.constant dense<[[9.0, 1.0, 2.0], [0x7FC00000, 6.0, 4.0]]> : vector<2x3xf32>
  %start = arith.constant dense<[0.0, 5.0]> : vector<2xf32>
  %maxima = vector.multi_reduction <maxnumf>, %rows, %start [1] : vector<2x3xf32> to vector<2xf32>
  %max = vector.extract %maxima[1] : f32 from vector<2xf32>
  %result = arith.fptosi %max : f32 to i32
  return %result : i32
}

// -----
// outer_product_skips_nan gives 6.
memref.global "private" @nans : memref<2xf32> = dense<0x7FC00000>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %nans = memref.get_global @nans : memref<2xf32>
  %row = arith.constant dense<[2.0, 3.0]> : vector<2xf32>
  %two = arith.constant 2.0 : f32
  %start = vector.load %nans[%c0] : memref<2xf32>, vector<2xf32>
  %maxima = vector.outerproduct %row, %two, %start {kind = #vector.kind<maxnumf>} : vector<2xf32>, f32
  %max = vector.extract %maxima[1] : f32 from vector<2xf32>
  %result = arith.fptosi %max : f32 to i32
  return %result : i32
}

// -----
// rotated_masked_read gives 102: element [0, 0, 1] is read, and element [1, 0, 0] is padding.
memref.global "private" @cube : memref<2x2x2xi32> = dense<[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %padding = arith.constant 100 : i32
  %mask = arith.constant dense<[[[true, true], [true, true]], [[false, false], [false, false]]]> : vector<2x2x2xi1>
  %cube = memref.get_global @cube : memref<2x2x2xi32>
  %vector = vector.transfer_read %cube[%c0, %c0, %c0], %padding, %mask {in_bounds = [true, true, true], permutation_map = affine_map<(a, b, c) -> (b, c, a)>} : memref<2x2x2xi32>, vector<2x2x2xi32>
  %read = vector.extract %vector[0, 1, 0] : i32 from vector<2x2x2xi32>
  %padded = vector.extract %vector[0, 0, 1] : i32 from vector<2x2x2xi32>
  %result = arith.addi %read, %padded : i32
  return %result : i32
}

// -----
// transposed_masked_write gives 5: only the first row of the buffer is written.
memref.global "private" @matrix : memref<2x3xi32> = dense<0>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %mask = arith.constant dense<[[true, true, true], [false, false, false]]> : vector<2x3xi1>
  %vector = arith.constant dense<[[1, 20], [3, 40], [5, 60]]> : vector<3x2xi32>
  %matrix = memref.get_global @matrix : memref<2x3xi32>
  vector.transfer_write %vector, %matrix[%c0, %c0], %mask {in_bounds = [true, true], permutation_map = affine_map<(a, b) -> (b, a)>} : vector<3x2xi32>, memref<2x3xi32>
  %written = memref.load %matrix[%c0, %c2] : memref<2x3xi32>
  %skipped = memref.load %matrix[%c1, %c0] : memref<2x3xi32>
  %result = arith.addi %written, %skipped : i32
  return %result : i32
}

// -----
// rotated_view gives 7: element [0, 0, 1] of the view is element [1, 0, 0].
memref.global "private" @box : memref<2x2x3xi32> = dense<[[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [10, 11, 12]]]>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %box = memref.get_global @box : memref<2x2x3xi32>
  %view = memref.transpose %box (a, b, c) -> (b, c, a) : memref<2x2x3xi32> to memref<2x3x2xi32, strided<[3, 1, 6]>>
  %result = memref.load %view[%c0, %c0, %c1] : memref<2x3x2xi32, strided<[3, 1, 6]>>
  return %result : i32
}

// -----
// collapsed_unit_row gives 11: element [1, 1, 1].
memref.global "private" @box : memref<2x2x3xi32> = dense<[[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [10, 11, 12]]]>
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %box = memref.get_global @box : memref<2x2x3xi32>
  %rows = memref.subview %box[0, 1, 0] [2, 1, 2] [1, 1, 1] : memref<2x2x3xi32> to memref<2x1x2xi32, strided<[6, 3, 1], offset: 3>>
  %view = memref.collapse_shape %rows [[0], [1, 2]] : memref<2x1x2xi32, strided<[6, 3, 1], offset: 3>> into memref<2x2xi32, strided<[6, 1], offset: 3>>
  %result = memref.load %view[%c1, %c1] : memref<2x2xi32, strided<[6, 1], offset: 3>>
  return %result : i32
}

// -----
// dynamic_expansion gives 5: element [1, 1] of two rows of three.
memref.global "private" @row : memref<6xi32> = dense<[1, 2, 3, 4, 5, 6]>
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %row = memref.get_global @row : memref<6xi32>
  %unsized = memref.cast %row : memref<6xi32> to memref<?xi32>
  %view = memref.expand_shape %unsized [[0, 1]] output_shape [%c2, 3] : memref<?xi32> into memref<?x3xi32>
  %result = memref.load %view[%c1, %c1] : memref<?x3xi32>
  return %result : i32
}

// -----
// regrouped_lanes gives 3.
func.func @main() -> i32 {
  %rows = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %pairs = vector.shape_cast %rows : vector<2x3xi32> to vector<1x3x2xi32>
  %result = vector.extract %pairs[0, 1, 0] : i32 from vector<1x3x2xi32>
  return %result : i32
}
