// The notation is explained in ../tables.py. This table is run with each element type as `!e`.

memref.global "private" @scratch : memref<2x!e> = uninitialized

func.func @allocations() {
  %m = memref.alloc(%c2) {alignment = 4096} : memref<?x!e>  // => [?, ?]
  %address = memref.extract_aligned_pointer_as_index %m : memref<?x!e> -> index
  arith.remui %address, %c4096 : index  // => 0
  memref.store %e.7, %m[%c1] : memref<?x!e>  // => [?, 7]
  %longer = memref.realloc %m : memref<?x!e> to memref<3x!e>  // => [?, 7, ?]
  %clone = bufferization.clone %longer : memref<3x!e> to memref<3x!e>  // => [?, 7, ?]
  bufferization.dealloc (%clone : memref<3x!e>) if (%i1.1) retain (%longer, %clone : memref<3x!e>, memref<3x!e>)  // => 0; 1
  memref.dealloc %longer : memref<3x!e>
  memref.alloca_scope -> (i32) {  // => 3
    %local = memref.alloca() : memref<i32>
    memref.store %i32.3, %local[] : memref<i32>
    %x = memref.load %local[] : memref<i32>
    memref.alloca_scope.return %x : i32
  }
  %global = memref.get_global @scratch : memref<2x!e>
  memref.copy %m.2, %global : memref<2x!e> to memref<2x!e>
  memref.get_global @scratch : memref<2x!e>  // => [1, 2]
  return
}

func.func @views() {
  %odd = memref.subview %m.2x3[0, %c0] [2, 2] [1, 2] : memref<2x3x!e> to memref<2x2x!e, strided<[3, 2], offset: ?>>  // => [[1, 3], [4, 6]]
  %row = memref.subview %m.2x3[1, 0] [1, 3] [1, 1] : memref<2x3x!e> to memref<3x!e, strided<[1], offset: 3>>  // => [4, 5, 6]
  memref.extract_strided_metadata %row : memref<3x!e, strided<[1], offset: 3>> -> memref<!e>, index, index, index  // => 1; 3; 3; 1
  memref.transpose %m.2x3 (i, j) -> (j, i) : memref<2x3x!e> to memref<3x2x!e, strided<[1, 3]>>  // => [[1, 4], [2, 5], [3, 6]]
  memref.collapse_shape %m.2x3 [[0, 1]] : memref<2x3x!e> into memref<6x!e>  // => [1, 2, 3, 4, 5, 6]
  memref.expand_shape %row [[0, 1]] output_shape [3, 1] : memref<3x!e, strided<[1], offset: 3>> into memref<3x1x!e, strided<[1, 1], offset: 3>>  // => [[4], [5], [6]]
  memref.reinterpret_cast %row to offset: [1], sizes: [2], strides: [%c2] : memref<3x!e, strided<[1], offset: 3>> to memref<2x!e, strided<[?], offset: 1>>  // => [2, 4]
  %sizes = memref.alloca() : memref<1xindex>
  memref.store %c6, %sizes[%c0] : memref<1xindex>
  memref.reshape %m.2x3(%sizes) : (memref<2x3x!e>, memref<1xindex>) -> memref<?x!e>  // => [1, 2, 3, 4, 5, 6]
  %unranked = memref.cast %m.2x3 : memref<2x3x!e> to memref<*x!e>
  memref.rank %unranked : memref<*x!e>  // => 2
  memref.dim %unranked, %c1 : memref<*x!e>  // => 3
  memref.cast %unranked : memref<*x!e> to memref<?x3x!e>  // => [[1, 2, 3], [4, 5, 6]]
  memref.memory_space_cast %m.2 : memref<2x!e> to memref<2x!e, 1>  // => [1, 2]
  memref.assume_alignment %m.2, 2 : memref<2x!e>  // => [1, 2]
  memref.distinct_objects %m.2, %m.1 : memref<2x!e>, memref<1x!e>  // => [1, 2]; [1]
  memref.copy %odd, %m.2x2 : memref<2x2x!e, strided<[3, 2], offset: ?>> to memref<2x2x!e>  // => [[1, 3], [4, 6]]
  %bytes = memref.alloc() {alignment = 64} : memref<128xi8>
  %first = memref.view %bytes[%c32][%c2] : memref<128xi8> to memref<?x!e>
  memref.copy %m.2, %first : memref<2x!e> to memref<?x!e>
  memref.view %bytes[%c32][] : memref<128xi8> to memref<1x3x!e>  // => [[1, 2, ?]]
  return
}

func.func @accesses() {
  memref.load %m.2x3[%c1, %c0] : memref<2x3x!e>  // => 4
  memref.prefetch %m.2[%c1], read, locality<1>, data : memref<2x!e>  // => [1, 2]
  affine.prefetch %m.2[1], write, locality<1>, data : memref<2x!e>  // => [1, 2]
  affine.load %m.2x3[%c1, %c1 * 2] : memref<2x3x!e>  // => 6
  affine.store %e.9, %m.2x3[%c1 - 1, %c1] : memref<2x3x!e>  // => [[1, 9, 3], [4, 5, 6]]
  linalg.transpose ins(%m.2x3 : memref<2x3x!e>) outs(%m.3x2 : memref<3x2x!e>) permutation = [1, 0]  // => [[1, 4], [9, 5], [3, 6]]
  return
}

// A stride applies to the memory space with the lower number.
func.func @dma() attributes {not_lowered} {
  %tag = memref.alloca() : memref<2xi32>
  %near = memref.alloca() : memref<5x!e, 1>
  memref.dma_start %m.2x3[%c0, %c2], %near[%c1], %c3, %tag[%c0] : memref<2x3x!e>, memref<5x!e, 1>, memref<2xi32>
  memref.dma_wait %tag[%c0], %c3 : memref<2xi32>
  memref.cast %near : memref<5x!e, 1> to memref<?x!e, 1>  // => [?, 3, 4, 5, ?]
  memref.dma_start %m.2x3[%c0, %c1], %near[%c0], %c4, %tag[%c1], %c3, %c2 : memref<2x3x!e>, memref<5x!e, 1>, memref<2xi32>
  memref.dma_wait %tag[%c1], %c4 : memref<2xi32>
  memref.cast %near : memref<5x!e, 1> to memref<?x!e, 1>  // => [2, 3, 5, 6, ?]
  affine.dma_start %near[%c1 + 1], %m.2x3[0, %c1 - 1], %tag[0], %c2, %c3, %c1 : memref<5x!e, 1>, memref<2x3x!e>, memref<2xi32>
  affine.dma_wait %tag[%c1 - 1], %c2 : memref<2xi32>
  memref.cast %m.2x3 : memref<2x3x!e> to memref<?x3x!e>  // => [[5, 2, 3], [6, 5, 6]]
  return
}
