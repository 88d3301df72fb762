// The notation is explained in ../tables.py.

!row = vector<3xi32>
!grid = vector<2x3xi32>

func.func @making() {
  vector.step : vector<3xindex>  // => [0, 1, 2]
  vector.create_mask %c1, %c2 : vector<2x3xi1>  // => [[1, 1, 0], [0, 0, 0]]
  vector.create_mask %index.-1 : vector<2xi1>  // => [0, 0]
  vector.create_mask %c9 : vector<2xi1>  // => [1, 1]
  vector.constant_mask [2, 1] : vector<2x3xi1>  // => [[1, 0, 0], [1, 0, 0]]
  %v = vector.from_elements %i32.7, %i32.8 : vector<2x1xi32>  // => [[7], [8]]
  vector.to_elements %v : vector<2x1xi32>  // => 7; 8
  vector.broadcast %v : vector<2x1xi32> to !grid  // => [[7, 7, 7], [8, 8, 8]]
  vector.broadcast %i32.7 : i32 to !row  // => [7, 7, 7]
  return
}

func.func @rearranging() {
  %g = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : !grid
  %r = arith.constant dense<[7, 8, 9]> : !row
  vector.shape_cast %g : !grid to vector<3x2xi32>  // => [[1, 2], [3, 4], [5, 6]]
  vector.transpose %g, [1, 0] : !grid to vector<3x2xi32>  // => [[1, 4], [2, 5], [3, 6]]
  %halves = vector.bitcast %r : !row to vector<6xi16>  // => [7, 0, 8, 0, 9, 0]
  vector.bitcast %halves : vector<6xi16> to vector<3xf32>  // => [9.80909e-45, 1.12104e-44, 1.26117e-44]
  %top = vector.extract %g[0] : !row from !grid  // => [1, 2, 3]
  vector.extract %g[1, %c2] : i32 from !grid  // => 6
  vector.extract %r[-1] : i32 from !row  // => ?
  vector.insert %r, %g[1] : !row into !grid  // => [[1, 2, 3], [7, 8, 9]]
  vector.insert %i32.0, %r[%c1] : i32 into !row  // => [7, 0, 9]
  %part = vector.extract_strided_slice %g {offsets = [1, 1], sizes = [1, 2], strides = [1, 1]} : !grid to vector<1x2xi32>  // => [[5, 6]]
  vector.insert_strided_slice %part, %g {offsets = [0, 1], strides = [1, 1]} : vector<1x2xi32> into !grid  // => [[1, 5, 6], [4, 5, 6]]
  vector.shuffle %top, %r [5, 0, -1, 3] : !row, !row  // => [9, 1, ?, 7]
  %mixed = vector.interleave %top, %r : !row -> vector<6xi32>  // => [1, 7, 2, 8, 3, 9]
  vector.deinterleave %mixed : vector<6xi32> -> !row  // => [1, 2, 3]; [7, 8, 9]
  return
}

func.func @scalable() attributes {not_lowered} {
  vector.vscale  // => 1
  %zeros = arith.constant dense<0> : vector<[4]xi32>
  %pair = arith.constant dense<[7, 8]> : vector<2xi32>
  %v = vector.scalable.insert %pair, %zeros[2] : vector<2xi32> into vector<[4]xi32>  // => [0, 0, 7, 8]
  vector.scalable.extract %v[2] : vector<2xi32> from vector<[4]xi32>  // => [7, 8]
  return
}

func.func @reductions() {
  %n = arith.constant dense<[6, -3, 5]> : !row
  vector.reduction <add>, %n, %i32.100 : !row into i32  // => 108
  vector.reduction <mul>, %n : !row into i32  // => -90
  vector.reduction <minui>, %n : !row into i32  // => 5
  vector.reduction <minsi>, %n : !row into i32  // => -3
  vector.reduction <maxui>, %n : !row into i32  // => -3
  vector.reduction <maxsi>, %n : !row into i32  // => 6
  vector.reduction <and>, %n : !row into i32  // => 4
  vector.reduction <or>, %n : !row into i32  // => -1
  vector.reduction <xor>, %n : !row into i32  // => -2
  %x = arith.constant dense<[-1.5, 0x7FC00000, -2.0]> : vector<3xf32>
  vector.reduction <minnumf>, %x : vector<3xf32> into f32  // => -2
  vector.reduction <maxnumf>, %x : vector<3xf32> into f32  // => -1.5
  vector.reduction <minimumf>, %x : vector<3xf32> into f32  // => nan
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  vector.mask %ends { vector.reduction <minimumf>, %x : vector<3xf32> into f32 } : vector<3xi1> -> f32  // => -2
  vector.mask %ends { vector.reduction <mul>, %x : vector<3xf32> into f32 } : vector<3xi1> -> f32  // => 3
  %g = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : !grid
  vector.multi_reduction <add>, %g, %n [0] : !grid to !row  // => [11, 4, 14]
  vector.multi_reduction <mul>, %g, %i32.2 [0, 1] : !grid to i32  // => 1440
  %start = arith.constant dense<[10, 20]> : vector<2xi32>
  vector.scan <add>, %g, %start {inclusive = true, reduction_dim = 1} : !grid, vector<2xi32>  // => [[1, 3, 6], [4, 9, 15]]; [6, 15]
  vector.scan <add>, %g, %start {inclusive = false, reduction_dim = 1} : !grid, vector<2xi32>  // => [[10, 11, 13], [20, 24, 29]]; [13, 29]
  return
}

#matvec = {
  indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}

func.func @products() {
  %g = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : !grid
  %r = arith.constant dense<[1, -1, 2]> : !row
  %p = arith.constant dense<[10, 20]> : vector<2xi32>
  vector.contract #matvec %g, %r, %p : !grid, !row into vector<2xi32>  // => [15, 31]
  vector.outerproduct %p, %r : vector<2xi32>, !row  // => [[10, -10, 20], [20, -20, 40]]
  vector.outerproduct %p, %r, %g {kind = #vector.kind<maxsi>} : vector<2xi32>, !row  // => [[10, 2, 20], [20, 5, 40]]
  vector.outerproduct %r, %i32.3, %r : !row, i32  // => [4, -4, 8]
  %first = vector.constant_mask [1] : vector<3xi1>
  vector.mask %first { vector.outerproduct %r, %i32.3, %r : !row, i32 } : vector<3xi1> -> !row  // => [4, -1, 2]
  %tenth = arith.constant dense<0.1> : vector<1xf64>
  %ten = arith.constant dense<10.0> : vector<1xf64>
  %minus_one = arith.constant dense<-1.0> : vector<1xf64>
  vector.fma %tenth, %ten, %minus_one : vector<1xf64>  // => [5.55112e-17]
  vector.outerproduct %tenth, %f64.10.0, %minus_one : vector<1xf64>, f64  // => [5.55112e-17]
  return
}

func.func @transfers() {
  vector.transfer_read %t.2x3[%c1, %c1], %e.9 : tensor<2x3x!e>, vector<2x3x!e>  // => [[5, 6, 9], [9, 9, 9]]
  vector.transfer_read %m.2x3[%c0, %c1], %e.9 {permutation_map = affine_map<(i, j) -> (0, i)>, in_bounds = [true, false]} : memref<2x3x!e>, vector<2x3x!e>  // => [[2, 5, 9], [2, 5, 9]]
  %mask = arith.constant dense<[[true, false, true], [true, true, false]]> : vector<2x3xi1>
  %turned = vector.transfer_read %m.2x3[%c0, %c0], %e.9, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<2x3x!e>, vector<3x2x!e>  // => [[1, 4], [9, 5], [3, 9]]
  vector.transfer_write %turned, %t.2x3[%c1, %c1] : vector<3x2x!e>, tensor<2x3x!e>  // => [[1, 2, 3], [4, 1, 4]]
  %sevens = vector.broadcast %e.7 : !e to vector<2x3x!e>
  vector.mask %mask { vector.transfer_write %sevens, %t.2x3[%c0, %c0] : vector<2x3x!e>, tensor<2x3x!e> } : vector<2x3xi1> -> tensor<2x3x!e>  // => [[7, 2, 7], [7, 7, 6]]
  return
}

func.func @loads_and_stores() {
  %v = vector.load %m.2x3[%c1, %c1] : memref<2x3x!e>, vector<2x!e>  // => [5, 6]
  vector.store %v, %m.2x3[%c0, %c1] : memref<2x3x!e>, vector<2x!e>  // => [[1, 5, 6], [4, 5, 6]]
  %w = affine.vector_load %m.3[%c1 - 1] : memref<3x!e>, vector<2x!e>  // => [1, 2]
  affine.vector_store %w, %m.3[%c0 + 1] : memref<3x!e>, vector<2x!e>  // => [1, 1, 2]
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %other = arith.constant dense<[7, 8, 9]> : vector<3x!e>
  %where = arith.constant dense<[3, 99, -1]> : vector<3xi32>
  vector.maskedload %m.5[%c1], %ends, %other : memref<5x!e>, vector<3xi1>, vector<3x!e> into vector<3x!e>  // => [2, 8, 4]
  vector.expandload %m.5[%c1], %ends, %other : memref<5x!e>, vector<3xi1>, vector<3x!e> into vector<3x!e>  // => [2, 8, 3]
  vector.gather %m.5[%c1] [%where], %ends, %other : memref<5x!e>, vector<3xi32>, vector<3xi1>, vector<3x!e> into vector<3x!e>  // => [5, 8, 1]
  vector.gather %t.2x3[%c0, %c1] [%where], %ends, %other : tensor<2x3x!e>, vector<3xi32>, vector<3xi1>, vector<3x!e> into vector<3x!e>  // => [5, 8, 1]
  vector.maskedstore %m.5[%c1], %ends, %other : memref<5x!e>, vector<3xi1>, vector<3x!e>  // => [1, 7, 3, 9, 5]
  vector.compressstore %m.4[%c1], %ends, %other : memref<4x!e>, vector<3xi1>, vector<3x!e>  // => [1, 7, 9, 4]
  vector.scatter %m.6[%c1] [%where], %ends, %other : memref<6x!e>, vector<3xi32>, vector<3xi1>, vector<3x!e>  // => [9, 2, 3, 4, 7, 6]
  return
}

func.func @memrefs_of_vectors() {
  %whole = vector.type_cast %m.2x2 : memref<2x2x!e> to memref<vector<2x2x!e>>  // => [[1, 2], [3, 4]]
  %a = arith.constant dense<[1, 2]> : vector<2xi32>
  %b = arith.constant dense<[3, 4]> : vector<2xi32>
  %rows = memref.alloca() : memref<2xvector<2xi32>>
  vector.store %a, %rows[%c0] : memref<2xvector<2xi32>>, vector<2xi32>
  vector.store %b, %rows[%c1] : memref<2xvector<2xi32>>, vector<2xi32>  // => [[1, 2], [3, 4]]
  vector.load %rows[%c1] : memref<2xvector<2xi32>>, vector<2xi32>  // => [3, 4]
  return
}

func.func @transfers_of_vectors() attributes {not_lowered} {
  %a = arith.constant dense<[1, 2]> : vector<2xi32>
  %b = arith.constant dense<[3, 4]> : vector<2xi32>
  %rows = tensor.from_elements %a, %b : tensor<2xvector<2xi32>>
  %v = vector.transfer_read %rows[%c1], %a : tensor<2xvector<2xi32>>, vector<2x2xi32>  // => [[3, 4], [1, 2]]
  vector.transfer_write %v, %rows[%c0] : vector<2x2xi32>, tensor<2xvector<2xi32>>  // => [[3, 4], [1, 2]]
  return
}
