"""When the linalg ops and their attributes came, and what they were called before."""

from conversion.releases import Spellings, Use
from dialects.common.releases import ITERATOR_STRINGS

SPELLINGS = Spellings()

SPELLINGS.introduce(
    13,
    "linalg",
    "index fill_rng_2d mmt4d quantized_matmul quantized_batch_matmul batch_matvec"
    " pooling_nhwc_sum pooling_nhwc_max pooling_nhwc_min pooling_nchw_max pooling_ndhwc_sum"
    " pooling_ndhwc_max pooling_ndhwc_min tiled_loop",
)
SPELLINGS.introduce(
    14,
    "linalg",
    "conv_2d_nhwc_hwcf_q depthwise_conv_1d_nwc_wc depthwise_conv_2d_nhwc_hwc_q"
    " depthwise_conv_2d_nhwc_hwcm_q pooling_nhwc_max_unsigned pooling_nhwc_min_unsigned",
)
SPELLINGS.introduce(
    15,
    "linalg",
    "conv_2d_nhwc_fhwc depthwise_conv_1d_nwc_wcm depthwise_conv_2d_nchw_chw"
    " depthwise_conv_3d_ndhwc_dhwc depthwise_conv_3d_ndhwc_dhwcm pooling_nchw_sum",
)
SPELLINGS.introduce(
    16,
    "linalg",
    "batch_reduce_matmul broadcast conv_1d_ncw_fcw conv_3d_ndhwc_dhwcf_q map reduce"
    " pooling_ncw_max pooling_ncw_sum pooling_nwc_max pooling_nwc_max_unsigned pooling_nwc_min"
    " pooling_nwc_min_unsigned pooling_nwc_sum transpose",
)
SPELLINGS.introduce(
    17,
    "linalg",
    "abs add ceil conv_3d_ncdhw_fcdhw depthwise_conv_1d_ncw_cw div div_unsigned"
    " depthwise_conv_3d_ncdhw_cdhw exp floor log max mul negf softmax sub",
)
SPELLINGS.introduce(
    18, "linalg", "batch_mmt4d batch_vecmat conv_2d_ngchw_gfchw conv_2d_nhwc_fhwc_q"
)
SPELLINGS.introduce(
    19,
    "linalg",
    "conv_2d_ngchw_gfchw_q erf min powf reciprocal round rsqrt select sqrt square tanh",
)
SPELLINGS.introduce(20, "linalg", "conv_2d_nchw_fchw_q conv_2d_nhwgc_gfhwc conv_2d_nhwgc_gfhwc_q")
SPELLINGS.introduce(21, "linalg", "contract elementwise")

SPELLINGS.retire(15, "linalg", "tiled_loop")

SPELLINGS.rename("linalg.pack", "tensor.pack", 20, since=16)
SPELLINGS.rename("linalg.unpack", "tensor.unpack", 20, since=16)

SPELLINGS.add_attribute(15, "cast", "linalg.matmul linalg.copy", promise=False)
SPELLINGS.add_attribute(20, "indexing_maps", "linalg.matmul", promise=False)
SPELLINGS.add_attribute(
    21, "indexing_maps", "linalg.batch_matmul linalg.batch_reduce_matmul", promise=False
)
SPELLINGS.add_attribute(21, "cast", "linalg.batch_matmul linalg.batch_reduce_matmul", promise=False)

SPELLINGS.recode("linalg.*generic", "iterator_types", 15, codec=ITERATOR_STRINGS)

CONVOLUTIONS_IN_13 = {
    "conv_1d_nwc_wcf": "conv_1d_input_nwc_filter_wcf",
    "conv_2d_nchw_fchw": "conv_2d_nchw",
    "conv_2d_nhwc_hwcf": "conv_2d_input_nhwc_filter_hwcf",
    "conv_2d_nhwc_fhwc": "conv_2d_input_nhwc_filter_ohwi_poly",
    "conv_2d_nhwc_fhwc_q": "conv_2d_input_nhwc_filter_ohwi_poly_q",
    "conv_3d_ndhwc_dhwcf": "conv_3d_input_ndhwc_filter_dhwcf",
    "depthwise_conv_2d_nhwc_hwc": "depthwise_conv_2d_input_nhwc_filter_hwc_poly",
    "depthwise_conv_2d_nhwc_hwcm": "depthwise_conv_2d_input_nhwc_filter_hwcf",
}
for today, older in CONVOLUTIONS_IN_13.items():
    SPELLINGS.rename(f"linalg.{today}", f"linalg.{older}", 13, 13)

ALSO_IN_13 = {
    "conv_1d_ncw_fcw": "conv_1d_ncw",
    "conv_2d_nhwc_fhwc": "conv_2d_nhwc",
    "conv_3d_ncdhw_fcdhw": "conv_3d_ncdhw",
    "depthwise_conv_2d_nhwc_hwc": "depthwise_conv_2d_input_nhwc_filter_hwc",
} | {
    name: f"{name}_i8_i8_i32 {name}_i16_i16_i32 {name}_i32_i32_i32"
    for name in ["dot", "matvec", "vecmat", "matmul", "batch_matmul"]
}
"""Named ops for special cases, which are written only where they were read."""
for today, names in ALSO_IN_13.items():
    for older in names.split():
        SPELLINGS.rename(f"linalg.{today}", f"linalg.{older}", 13, 13, use=Use.AS_READ)
