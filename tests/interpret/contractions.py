"""The table of linalg's named contractions, convolutions and poolings.

Each row has the sizes of the operands, with `-` for a scalar, and a weighted sum of the result.
The sums are those that mlir-runner gives.
"""

from math import prod

import numpy as np

ROWS = {
    "matmul": ("2x3,3x4,2x4", 189605),
    "batch_matmul": ("3x2x3,3x3x4,3x2x4", 2331936),
    "batch_reduce_matmul": ("3x2x3,3x3x4,2x4", -508133),
    "dot": ("3,3,", -294870),
    "matvec": ("2x3,3,2", 10593),
    "vecmat": ("3,3x4,4", -574540),
    "batch_matvec": ("3x2x3,3x3,3x2", -258993),
    "batch_vecmat": ("3x3,3x3x4,3x4", -1134243),
    "mmt4d": ("2x3x2x3,4x3x3x3,2x4x2x3", 4607405),
    "batch_mmt4d": ("2x2x3x2x3,2x4x3x3x3,2x2x4x2x3", -2413718),
    "quantized_matmul": ("2x3,3x4,-,-,2x4", 104760),
    "quantized_batch_matmul": ("3x2x3,3x3x4,-,-,3x2x4", 1371101),
    "conv_1d": ("3,2,2", -36720),
    "conv_2d": ("3x3,2x2,2x2", 669011),
    "conv_3d": ("3x3x3,2x2x2,2x2x2", 532029),
    "conv_1d_ncw_fcw": ("2x3x4,2x3x2,2x2x2", -707336),
    "conv_1d_nwc_wcf": ("2x4x3,2x3x2,2x2x2", -1131970),
    "conv_2d_nchw_fchw": ("2x3x4x5,2x3x2x2,2x2x2x2", -2685435),
    "conv_2d_ngchw_fgchw": ("2x2x3x4x5,2x2x3x2x2,2x2x2x2x2", -5538753),
    "conv_2d_ngchw_gfchw": ("2x2x3x4x5,2x2x3x2x2,2x2x2x2x2", -1076697),
    "conv_2d_nhwc_fhwc": ("2x4x5x3,2x2x2x3,2x2x2x2", 1566098),
    "conv_2d_nhwc_hwcf": ("2x4x5x3,2x2x3x2,2x2x2x2", 3610166),
    "conv_2d_nhwgc_gfhwc": ("2x4x5x2x3,2x2x2x2x3,2x2x2x2x2", 563194),
    "conv_3d_ncdhw_fcdhw": ("2x3x4x5x6,2x3x2x2x2,2x2x2x2x2", 1388712),
    "conv_3d_ndhwc_dhwcf": ("2x4x5x6x3,2x2x2x3x2,2x2x2x2x2", -4050222),
    "depthwise_conv_1d_ncw_cw": ("2x3x4,3x2,2x3x2", 1143228),
    "depthwise_conv_1d_nwc_wc": ("2x4x3,2x3,2x2x3", 97045),
    "depthwise_conv_1d_nwc_wcm": ("2x4x3,2x3x2,2x2x3x2", -1852214),
    "depthwise_conv_2d_nchw_chw": ("2x3x4x5,3x2x2,2x3x2x2", -1697678),
    "depthwise_conv_2d_nhwc_hwc": ("2x4x5x3,2x2x3,2x2x2x3", -784578),
    "depthwise_conv_2d_nhwc_hwcm": ("2x4x5x3,2x2x3x2,2x2x2x3x2", -738201),
    "depthwise_conv_3d_ncdhw_cdhw": ("2x3x4x5x6,3x2x2x2,2x3x2x2x2", 3175433),
    "depthwise_conv_3d_ndhwc_dhwc": ("2x4x5x6x3,2x2x2x3,2x2x2x2x3", 5925216),
    "depthwise_conv_3d_ndhwc_dhwcm": ("2x4x5x6x3,2x2x2x3x2,2x2x2x2x3x2", 759016),
    "conv_2d_nchw_fchw_q": ("2x3x4x5,2x3x2x2,-,-,2x2x2x2", 3188670),
    "conv_2d_ngchw_gfchw_q": ("2x2x3x4x5,2x2x3x2x2,-,-,2x2x2x2x2", 11728558),
    "conv_2d_nhwc_fhwc_q": ("2x4x5x3,2x2x2x3,-,-,2x2x2x2", 5302378),
    "conv_2d_nhwc_hwcf_q": ("2x4x5x3,2x2x3x2,-,-,2x2x2x2", 8567246),
    "conv_2d_nhwgc_gfhwc_q": ("2x4x5x2x3,2x2x2x2x3,-,-,2x2x2x2x2", 15397929),
    "conv_3d_ndhwc_dhwcf_q": ("2x4x5x6x3,2x2x2x3x2,-,-,2x2x2x2x2", 22349748),
    "depthwise_conv_2d_nhwc_hwc_q": ("2x4x5x3,2x2x3,-,-,2x2x2x3", 4064472),
    "depthwise_conv_2d_nhwc_hwcm_q": ("2x4x5x3,2x2x3x2,-,-,2x2x2x3x2", 304109),
    "pooling_ncw_sum": ("2x3x4,2,2x3x2", 10191),
    "pooling_ncw_max": ("2x3x4,2,2x3x2", 12871),
    "pooling_nwc_sum": ("2x4x3,2,2x2x3", 12419),
    "pooling_nwc_max": ("2x4x3,2,2x2x3", 2150),
    "pooling_nwc_min": ("2x4x3,2,2x2x3", 2444),
    "pooling_nwc_max_unsigned": ("2x4x3,2,2x2x3", 4277),
    "pooling_nwc_min_unsigned": ("2x4x3,2,2x2x3", -5067),
    "pooling_nchw_sum": ("2x3x4x5,2x2,2x3x2x2", 75937),
    "pooling_nchw_max": ("2x3x4x5,2x2,2x3x2x2", 34994),
    "pooling_nhwc_sum": ("2x4x5x3,2x2,2x2x2x3", 13766),
    "pooling_nhwc_max": ("2x4x5x3,2x2,2x2x2x3", 26583),
    "pooling_nhwc_min": ("2x4x5x3,2x2,2x2x2x3", -25284),
    "pooling_nhwc_max_unsigned": ("2x4x5x3,2x2,2x2x2x3", 48201),
    "pooling_nhwc_min_unsigned": ("2x4x5x3,2x2,2x2x2x3", 5347),
    "pooling_ndhwc_sum": ("2x4x5x6x3,2x2x2,2x2x2x2x3", 104935),
    "pooling_ndhwc_max": ("2x4x5x6x3,2x2x2,2x2x2x2x3", 29432),
    "pooling_ndhwc_min": ("2x4x5x6x3,2x2x2,2x2x2x2x3", -17154),
}


def _constant(name, sizes, element, seed):
    """Defines numbers without a pattern, and returns their type."""
    shape = [int(size) for size in sizes.split("x") if size.isdigit()]
    numbers = (np.arange(seed, seed + prod(shape)) ** 2 * 37 % 199 - 99).reshape(shape).tolist()
    if sizes == "-":
        return f"{name} = arith.constant {numbers} : i32", "i32"
    type_ = f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"
    return f"{name} = arith.constant dense<{numbers}> : {type_}", type_


def _function(op, shapes, total):
    *inputs, output = shapes.split(",")
    names = [f"%in{position}" for position in range(len(inputs))]
    lines, types = zip(*map(_constant, names, inputs, ["i8"] * 4, [1, 20, 3, 8]), strict=True)
    start, out = _constant("%out", output, "i32", 40)
    weights, _ = _constant("%weights", output, "i32", 60)
    is_strided = "pool" in op or ("conv" in op and not op.endswith("d"))
    windows = 3 if "dhw" in op else 2 if "_2d" in op or "_nchw" in op or "_nhwc" in op else 1
    steps = f"{{strides = dense<{[2, 1, 3][:windows]}> : tensor<{windows}xi64>,"
    steps += f" dilations = dense<{[1, 3, 2][:windows]}> : tensor<{windows}xi64>}}"
    loops = list(range(out.count("x")))
    return f"""
func.func @{op}() {{
  {" ".join(lines)} {start} {weights}
  %result = linalg.{op} {steps * is_strided}
      ins({", ".join(names)} : {", ".join(types)}) outs(%out : {out}) -> {out}
  %terms = arith.muli %result, %weights : {out}
  %zero = arith.constant dense<0> : tensor<i32>
  linalg.reduce {{ arith.addi }} ins(%terms : {out})  // => {total}
      outs(%zero : tensor<i32>) dimensions = {loops}
  return
}}"""


TEXT = "".join(_function(op, *row) for op, row in ROWS.items())
