"""When each op came, and what it was called before."""

from conversion.releases.table import Use
from dialects.releases.table import SPELLINGS
from dialects.std.names import FORMERLY

INTRODUCED = {
    13: {
        "builtin": "unrealized_conversion_cast",
        "cf": "switch",
        "complex": "abs div eq exp log log1p mul neg neq sign",
        "linalg": "index fill_rng_2d mmt4d quantized_matmul quantized_batch_matmul batch_matvec"
        " pooling_nhwc_sum pooling_nhwc_max pooling_nhwc_min pooling_nchw_max pooling_ndhwc_sum"
        " pooling_ndhwc_max pooling_ndhwc_min tiled_loop",
        "math": "expm1 log1p",
        "memref": "alloca_scope alloca_scope.return copy",
        "scf": "execute_region",
        "tensor": "insert reshape",
        "vector": "load store",
    },
    14: {
        "arith": "bitcast ceildivui maxsi maxui minsi minui",
        "bufferization": "wait_for_bufferization",
        "complex": "constant",
        "linalg": "conv_2d_nhwc_hwcf_q depthwise_conv_1d_nwc_wc depthwise_conv_2d_nhwc_hwc_q"
        " depthwise_conv_2d_nhwc_hwcm_q pooling_nhwc_max_unsigned pooling_nhwc_min_unsigned",
        "math": "ctlz ctpop cttz erf",
        "vector": "scan vscale",
    },
    15: {
        "bufferization": "alloc_tensor dealloc_tensor",
        "complex": "angle atan2 conj cos expm1 pow rsqrt sin sqrt tan tanh",
        "linalg": "conv_2d_nhwc_fhwc depthwise_conv_1d_nwc_wcm"
        " depthwise_conv_2d_nchw_chw depthwise_conv_3d_ndhwc_dhwc depthwise_conv_3d_ndhwc_dhwcm"
        " pooling_nchw_sum",
        "math": "round tan",
        "tensor": "parallel_insert_slice",
        "vector": "yield",
    },
    16: {
        "affine": "delinearize_index",
        "arith": "addui_extended index_castui mulsi_extended mului_extended",
        "index": "add and bool.constant casts castu ceildivs ceildivu cmp constant divs divu"
        " floordivs maxs maxu mins minu mul or rems remu shl shrs shru sizeof sub xor",
        "linalg": "batch_reduce_matmul broadcast conv_1d_ncw_fcw conv_3d_ndhwc_dhwcf_q map reduce"
        " pooling_ncw_max pooling_ncw_sum pooling_nwc_max pooling_nwc_max_unsigned pooling_nwc_min"
        " pooling_nwc_min_unsigned pooling_nwc_sum transpose",
        "math": "absi cbrt fpowi ipowi roundeven trunc",
        "memref": "extract_aligned_pointer_as_index extract_strided_metadata realloc",
        "scf": "index_switch",
        "tensor": "gather scatter",
        "vector": "mask scalable.extract scalable.insert",
    },
    17: {
        "bufferization": "dealloc",
        "complex": "bitcast",
        "linalg": "abs add ceil conv_3d_ncdhw_fcdhw depthwise_conv_1d_ncw_cw div div_unsigned"
        " depthwise_conv_3d_ncdhw_cdhw exp floor log max mul negf softmax sub",
        "memref": "memory_space_cast",
        "tensor": "bitcast",
        "ub": "poison",
    },
    18: {
        "arith": "maxnumf minnumf",
        "linalg": "batch_mmt4d batch_vecmat conv_2d_ngchw_gfchw conv_2d_nhwc_fhwc_q",
        "math": "acos acosh asin asinh atanh cosh sinh",
        "tensor": "concat",
    },
    19: {
        "linalg": "conv_2d_ngchw_gfchw_q erf min powf reciprocal round rsqrt select sqrt square"
        " tanh",
        "vector": "deinterleave from_elements interleave step",
    },
    20: {
        "affine": "linearize_index",
        "linalg": "conv_2d_nchw_fchw_q conv_2d_nhwgc_gfhwc conv_2d_nhwgc_gfhwc_q",
    },
    21: {
        "arith": "scaling_extf scaling_truncf",
        "linalg": "contract elementwise",
        "math": "erfc isfinite isinf isnan isnormal",
        "vector": "to_elements",
    },
    22: {
        "complex": "powi",
        "math": "clampf sincos",
        "memref": "distinct_objects",
        "ub": "unreachable",
    },
}
for release, dialects in INTRODUCED.items():
    for dialect, names in dialects.items():
        SPELLINGS.introduce(release, dialect, names)

SPELLINGS.last_release |= {"linalg.tiled_loop": 14, "bufferization.wait_for_bufferization": 14}

RENAMED = [
    # Today's name, the older one, and its first and last release.
    ("builtin.module", "module", 12, 13),
    ("builtin.unrealized_conversion_cast", "unrealized_conversion_cast", 13, 13),
    ("arith.maximumf", "arith.maxf", 14, 17),
    ("arith.minimumf", "arith.minf", 14, 17),
    ("math.absf", "math.abs", 14, 15),
    ("bufferization.clone", "memref.clone", 13, 13),
    ("bufferization.to_buffer", "bufferization.to_memref", 20, 20),
    ("tensor.collapse_shape", "linalg.tensor_collapse_shape", 13, 13),
    ("linalg.pack", "tensor.pack", 16, 20),
    ("linalg.unpack", "tensor.unpack", 16, 20),
    ("scf.forall.in_parallel", "scf.foreach_thread.perform_concurrently", 15, 16),
]
for today, older, since, until in RENAMED:
    SPELLINGS.rename(today, older, until, since)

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

for until, former_names in FORMERLY.items():
    for today, older in former_names.items():
        SPELLINGS.rename(today, f"std.{older}", until)
