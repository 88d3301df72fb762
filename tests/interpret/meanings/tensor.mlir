// The notation is explained in ../tables.py. This table is run with each element type as `!e`.

func.func @making() {
  tensor.empty(%c2) : tensor<?x!e>  // => [?, ?]
  tensor.from_elements %e.7, %e.8 : tensor<2x1x!e>  // => [[7], [8]]
  tensor.splat %e.7[%c2] : tensor<?x1x!e>  // => [[7], [7]]
  tensor.splat %e.7 : tensor<!e>  // => 7
  tensor.generate %c3 {  // => [[1, 4], [2, 5], [3, 6]]
  ^bb0(%i: index, %j: index):
    %x = tensor.extract %t.2x3[%j, %i] : tensor<2x3x!e>
    tensor.yield %x : !e
  } : tensor<?x2x!e>
  tensor.pad %t.1x2 low[%c1, 0] high[0, 1] {  // => [[1, 2, 3], [1, 2, 6]]
  ^bb0(%i: index, %j: index):
    %x = tensor.extract %t.2x3[%i, %j] : tensor<2x3x!e>
    tensor.yield %x : !e
  } : tensor<1x2x!e> to tensor<?x3x!e>
  tensor.concat dim(1) %t.2x3, %t.2x1 : (tensor<2x3x!e>, tensor<2x1x!e>) -> tensor<2x4x!e>  // => [[1, 2, 3, 1], [4, 5, 6, 2]]
  return
}

func.func @elements() {
  tensor.extract %t.2x3[%c1, %c0] : tensor<2x3x!e>  // => 4
  %new = tensor.insert %e.9 into %t.2x3[%c0, %c2] : tensor<2x3x!e>  // => [[1, 2, 9], [4, 5, 6]]
  tensor.dim %t.2x3, %c1 : tensor<2x3x!e>  // => 3
  %unranked = tensor.cast %t.2x3 : tensor<2x3x!e> to tensor<*x!e>
  tensor.rank %unranked : tensor<*x!e>  // => 2
  shape.shape_of %unranked : tensor<*x!e> -> tensor<?xindex>  // => [2, 3]
  tensor.cast %unranked : tensor<*x!e> to tensor<?x3x!e>  // => [[1, 2, 3], [4, 5, 6]]
  arith.select %i1.1, %new, %t.2x3 : tensor<2x3x!e>  // => [[1, 2, 9], [4, 5, 6]]
  %sevens = tensor.splat %e.7 : tensor<2x!e>
  %which = arith.constant dense<[true, false]> : tensor<2xi1>
  arith.select %which, %sevens, %t.2 : tensor<2xi1>, tensor<2x!e>  // => [7, 2]
  return
}

func.func @reshapes() {
  tensor.collapse_shape %t.2x3 [[0, 1]] : tensor<2x3x!e> into tensor<6x!e>  // => [1, 2, 3, 4, 5, 6]
  tensor.collapse_shape %t.1 [] : tensor<1x!e> into tensor<!e>  // => 1
  tensor.expand_shape %t.6 [[0, 1]] output_shape [3, 2] : tensor<6x!e> into tensor<3x2x!e>  // => [[1, 2], [3, 4], [5, 6]]
  %shape = arith.constant dense<[3, 2]> : tensor<2xindex>
  tensor.reshape %t.2x3(%shape) : (tensor<2x3x!e>, tensor<2xindex>) -> tensor<?x?x!e>  // => [[1, 2], [3, 4], [5, 6]]
  return
}

func.func @slices() {
  tensor.extract_slice %t.2x3[0, 0] [2, %c2] [1, 2] : tensor<2x3x!e> to tensor<2x?x!e>  // => [[1, 3], [4, 6]]
  tensor.extract_slice %t.2x3[0, %c1] [2, 1] [1, 1] : tensor<2x3x!e> to tensor<2x!e>  // => [2, 5]
  tensor.extract_slice %t.6[%c4] [3] [%index.-2] : tensor<6x!e> to tensor<3x!e>  // => [5, 3, 1]
  tensor.extract_slice %t.2x3[0, 1] [2, 2] [1, %c0] : tensor<2x3x!e> to tensor<2x2x!e>  // => [[2, 2], [5, 5]]
  tensor.insert_slice %t.2 into %t.2x3[1, 0] [1, 2] [1, 2] : tensor<2x!e> into tensor<2x3x!e>  // => [[1, 2, 3], [1, 5, 2]]
  scf.forall (%i) in (2) shared_outs(%out = %t.2x3) -> tensor<2x3x!e> {  // => [[1, 2, 3], [2, 5, 6]]
    %one = tensor.extract_slice %t.2[%i] [1] [1] : tensor<2x!e> to tensor<1x!e>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i, 0] [1, 1] [1, 1] : tensor<1x!e> into tensor<2x3x!e>
    }
  }
  return
}

func.func @gather_and_scatter() attributes {not_lowered} {
  %points = arith.constant dense<[[1, 2], [0, 1]]> : tensor<2x2xindex>
  %columns = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
  tensor.gather %t.2x3[%points] gather_dims([0, 1]) : (tensor<2x3x!e>, tensor<2x2xindex>) -> tensor<2x1x1x!e>  // => [[[6]], [[2]]]
  tensor.gather %t.2x3[%columns] gather_dims([1]) : (tensor<2x3x!e>, tensor<2x1xindex>) -> tensor<2x2x!e>  // => [[3, 6], [1, 4]]
  tensor.scatter %t.2x2 into %t.2x3[%columns] scatter_dims([1]) unique : (tensor<2x2x!e>, tensor<2x3x!e>, tensor<2x1xindex>) -> tensor<2x3x!e>  // => [[3, 2, 1], [4, 5, 2]]
  return
}

func.func @linalg() {
  linalg.fill ins(%e.7 : !e) outs(%t.2 : tensor<2x!e>) -> tensor<2x!e>  // => [7, 7]
  %empty = tensor.empty() : tensor<3x2x!e>
  linalg.copy ins(%t.3x2 : tensor<3x2x!e>) outs(%empty : tensor<3x2x!e>) -> tensor<3x2x!e>  // => [[1, 2], [3, 4], [5, 6]]
  linalg.transpose ins(%t.2x3 : tensor<2x3x!e>) outs(%empty : tensor<3x2x!e>) permutation = [1, 0]  // => [[1, 4], [2, 5], [3, 6]]
  linalg.broadcast ins(%t.3 : tensor<3x!e>) outs(%empty : tensor<3x2x!e>) dimensions = [1]  // => [[1, 1], [2, 2], [3, 3]]
  linalg.reduce ins(%t.2x3 : tensor<2x3x!e>) outs(%t.2 : tensor<2x!e>) dimensions = [1]  // => [3, 6]
    (%x: !e, %last: !e) { linalg.yield %x : !e }
  %tiles = tensor.empty() : tensor<2x2x2x!e>
  %packed = linalg.pack %t.2x3 padding_value(%e.9 : !e) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %tiles : tensor<2x3x!e> -> tensor<2x2x2x!e>  // => [[[1, 2], [4, 5]], [[3, 9], [6, 9]]]
  %plain = tensor.empty() : tensor<2x3x!e>
  linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %plain : tensor<2x2x2x!e> -> tensor<2x3x!e>  // => [[1, 2, 3], [4, 5, 6]]
  return
}

func.func @bufferization() {
  bufferization.alloc_tensor(%c2) : tensor<?x!e>  // => [?, ?]
  %copy = bufferization.alloc_tensor() copy(%t.2) : tensor<2x!e>  // => [1, 2]
  bufferization.dealloc_tensor %copy : tensor<2x!e>
  bufferization.to_buffer %t.2 read_only : tensor<2x!e> to memref<2x!e>  // => [1, 2]
  bufferization.to_tensor %m.3 restrict : memref<3x!e> to tensor<3x!e>  // => [1, 2, 3]
  %sevens = tensor.splat %e.7 : tensor<2x!e>
  bufferization.materialize_in_destination %sevens in writable %m.2 : (tensor<2x!e>, memref<2x!e>) -> ()  // => [7, 7]
  return
}

func.func @destinations() {
  %t = bufferization.to_tensor %m.2x3 restrict writable : memref<2x3x!e> to tensor<2x3x!e>
  %column = tensor.extract_slice %t[0, 2] [2, 1] [1, 1] : tensor<2x3x!e> to tensor<2x!e>
  bufferization.materialize_in_destination %t.2 in %column : (tensor<2x!e>, tensor<2x!e>) -> tensor<2x!e>  // => [1, 2]
  memref.cast %m.2x3 : memref<2x3x!e> to memref<?x3x!e>  // => [[1, 2, 1], [4, 5, 2]]
  return
}

func.func @unrealized_casts() attributes {not_lowered} {
  %m = builtin.unrealized_conversion_cast %t.2 : tensor<2x!e> to memref<2x!e>  // => [1, 2]
  builtin.unrealized_conversion_cast %m : memref<2x!e> to tensor<?x!e>  // => [1, 2]
  bufferization.wait_for_bufferization %t.2 : tensor<2x!e>
  %token = builtin.unrealized_conversion_cast %t.2 : tensor<2x!e> to none
  builtin.unrealized_conversion_cast %token : none to tensor<2x!e>  // => [1, 2]
  return
}
