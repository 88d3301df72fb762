// A classifier with one hidden layer: relu(x * w1 + b1) * w2, for a batch of two.

#each = affine_map<(row, unit) -> (row, unit)>
#per_unit = affine_map<(row, unit) -> (unit)>

func.func @classify(%x: tensor<2x4xf32>) -> tensor<2x2xf32> {
  %w1 = arith.constant dense<[[0.5, -1.0, 0.25], [1.0, 0.5, -0.5],
                              [-0.5, 2.0, 1.0], [0.25, 0.0, -1.0]]> : tensor<4x3xf32>
  %b1 = arith.constant dense<[0.5, -1.0, 0.0]> : tensor<3xf32>
  %w2 = arith.constant dense<[[1.0, -1.0], [0.5, 2.0], [-2.0, 1.0]]> : tensor<3x2xf32>
  %zero = arith.constant 0.0 : f32

  %hidden_shape = tensor.empty() : tensor<2x3xf32>
  %hidden_zeros = linalg.fill ins(%zero : f32) outs(%hidden_shape : tensor<2x3xf32>) -> tensor<2x3xf32>
  %sums = linalg.matmul ins(%x, %w1 : tensor<2x4xf32>, tensor<4x3xf32>)
                        outs(%hidden_zeros : tensor<2x3xf32>) -> tensor<2x3xf32>
  %hidden = linalg.generic {indexing_maps = [#each, #per_unit, #each],
                            iterator_types = ["parallel", "parallel"]}
      ins(%sums, %b1 : tensor<2x3xf32>, tensor<3xf32>) outs(%hidden_shape : tensor<2x3xf32>) {
  ^bb0(%sum: f32, %bias: f32, %unused: f32):
    %biased = arith.addf %sum, %bias : f32
    %relu = arith.maximumf %biased, %zero : f32
    linalg.yield %relu : f32
  } -> tensor<2x3xf32>

  %score_shape = tensor.empty() : tensor<2x2xf32>
  %score_zeros = linalg.fill ins(%zero : f32) outs(%score_shape : tensor<2x2xf32>) -> tensor<2x2xf32>
  %scores = linalg.matmul ins(%hidden, %w2 : tensor<2x3xf32>, tensor<3x2xf32>)
                          outs(%score_zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %scores : tensor<2x2xf32>
}

func.func @main() {
  %x = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [2.0, 0.0, -1.0, 0.5]]> : tensor<2x4xf32>
  %scores = call @classify(%x) : (tensor<2x4xf32>) -> tensor<2x2xf32>
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %all = vector.transfer_read %scores[%c0, %c0], %zero : tensor<2x2xf32>, vector<2x2xf32>
  vector.print %all : vector<2x2xf32>
  return
}
