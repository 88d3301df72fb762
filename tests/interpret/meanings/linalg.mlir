// The notation is explained in ../tables.py. Contractions, convolutions and poolings are in
// ../contractions.py.

!f = tensor<2xf32>
!n = tensor<2xi8>
!z = tensor<2xcomplex<f32>>
!grid = tensor<2x3x!e>

func.func @functions() {
  %x = arith.constant dense<[-2.5, 0.5]> : !f
  %y = arith.constant dense<[4.0, 0.25]> : !f
  linalg.abs ins(%x : !f) outs(%x : !f) -> !f  // => [2.5, 0.5]
  linalg.ceil ins(%x : !f) outs(%x : !f) -> !f  // => [-2, 1]
  linalg.erf ins(%x : !f) outs(%x : !f) -> !f  // => [-0.999593, 0.5205]
  linalg.exp ins(%x : !f) outs(%x : !f) -> !f  // => [0.082085, 1.64872]
  linalg.floor ins(%x : !f) outs(%x : !f) -> !f  // => [-3, 0]
  linalg.log ins(%y : !f) outs(%x : !f) -> !f  // => [1.38629, -1.38629]
  linalg.negf ins(%x : !f) outs(%x : !f) -> !f  // => [2.5, -0.5]
  linalg.reciprocal ins(%x : !f) outs(%x : !f) -> !f  // => [-0.4, 2]
  linalg.round ins(%x : !f) outs(%x : !f) -> !f  // => [-3, 1]
  linalg.rsqrt ins(%y : !f) outs(%x : !f) -> !f  // => [0.5, 2]
  linalg.sqrt ins(%y : !f) outs(%x : !f) -> !f  // => [2, 0.5]
  linalg.square ins(%x : !f) outs(%x : !f) -> !f  // => [6.25, 0.25]
  linalg.tanh ins(%x : !f) outs(%x : !f) -> !f  // => [-0.986614, 0.462117]
  linalg.powf ins(%y, %x : !f, !f) outs(%x : !f) -> !f  // => [0.03125, 0.5]
  linalg.div ins(%x, %y : !f, !f) outs(%x : !f) -> !f  // => [-0.625, 2]
  linalg.softmax dimension(0) ins(%x : !f) outs(%y : !f) -> !f  // => [0.0474259, 0.952574]
  %a = arith.constant dense<[-7, 9]> : !n
  %b = arith.constant dense<[2, 4]> : !n
  linalg.add ins(%a, %b : !n, !n) outs(%a : !n) -> !n  // => [-5, 13]
  linalg.sub ins(%a, %b : !n, !n) outs(%a : !n) -> !n  // => [-9, 5]
  linalg.mul ins(%a, %b : !n, !n) outs(%a : !n) -> !n  // => [-14, 36]
  linalg.div ins(%a, %b : !n, !n) outs(%a : !n) -> !n  // => [-3, 2]
  linalg.div_unsigned ins(%a, %b : !n, !n) outs(%a : !n) -> !n  // => [124, 2]
  linalg.max ins(%a, %b : !n, !n) outs(%a : !n) -> !n  // => [2, 9]
  linalg.min ins(%a, %b : !n, !n) outs(%a : !n) -> !n  // => [-7, 4]
  linalg.elementwise kind=#linalg.elementwise_kind<max_unsigned> ins(%a, %b : !n, !n) outs(%a : !n) -> !n  // => [-7, 9]
  %which = arith.constant dense<[false, true]> : tensor<2xi1>
  linalg.select ins(%which, %a, %b : tensor<2xi1>, !n, !n) outs(%a : !n) -> !n  // => [2, 9]
  linalg.copy ins(%a : !n) outs(%x : !f) -> !f  // => [-7, 9]
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : !n) outs(%x : !f) -> !f  // => [249, 9]
  %z = arith.constant dense<[(1.0, 2.0), (0.0, -1.0)]> : !z
  linalg.mul ins(%z, %z : !z, !z) outs(%z : !z) -> !z  // => [(-3, 4), (-1, -0)]
  %zero = arith.constant dense<(0.0, 0.0)> : tensor<complex<f32>>
  linalg.dot ins(%z, %z : !z, !z) outs(%zero : tensor<complex<f32>>) -> tensor<complex<f32>>  // => (-4, 4)
  return
}

func.func @bodies() {
  linalg.map { arith.muli } ins(%t.2x3, %t.2x3 : !grid, !grid) outs(%t.2x3 : !grid)  // => [[1, 4, 9], [16, 25, 36]]
  linalg.reduce { arith.addi } ins(%t.2x3 : !grid) outs(%t.3 : tensor<3x!e>) dimensions = [0]  // => [6, 9, 12]
  linalg.generic {  // => [[1, 5, 11], [4, 8, 14]]
      indexing_maps = [affine_map<(i, j) -> (2 - j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%t.3 : tensor<3x!e>) outs(%t.2x3 : !grid) {
  ^bb0(%reversed: !e, %old: !e):
    %j = linalg.index 1 : index
    %n = arith.index_cast %j : index to !e
    %weight = arith.subi %e.4, %reversed : !e
    %step = arith.muli %n, %weight : !e
    %extra = arith.addi %step, %n : !e
    %new = arith.addi %old, %extra : !e
    linalg.yield %new : !e
  } -> !grid
  linalg.contract indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]  // => [[14, 19, 24], [22, 29, 36]]
      ins(%t.2x2, %t.2x3 : tensor<2x2x!e>, !grid) outs(%t.2x3 : !grid) -> !grid
  %empty = tensor.empty() : tensor<2x2xi32>
  linalg.fill_rng_2d ins(%f64.0.0, %f64.1000.0, %i32.0 : f64, f64, i32) outs(%empty : tensor<2x2xi32>) -> tensor<2x2xi32>  // => [[327, 584], [87, 344]]
  return
}

// Release 14 was the last with this op.
func.func @tiled_loop() attributes {not_lowered} {
  linalg.tiled_loop (%k, %i) = (%c0, %c0) to (%c3, %c2) step (%c1, %c1)  // => [7, 17]
      ins (%in = %t.2x3: !grid) outs (%out = %t.2: tensor<2x!e>) iterators["reduction", "parallel"] {
    %x = tensor.extract %in[%i, %k] : !grid
    %old = tensor.extract %out[%i] : tensor<2x!e>
    %sum = arith.addi %old, %x : !e
    %new = tensor.insert %sum into %out[%i] : tensor<2x!e>
    linalg.yield %new : tensor<2x!e>
  }
  return
}
