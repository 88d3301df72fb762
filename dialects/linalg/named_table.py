"""The named ops, as a table: each is a `generic` whose maps and body follow from its name.

In a row's indexing, a letter is a loop, and `-` a scalar. `D`, `H` and `W` are positions in a
sliding window: the output loop `z`, `y` or `x` times a stride, plus `d`, `h` or `w` times a
dilation. The loops that the output lacks are reductions, and come last unless the row starts
with their order and a colon.
"""

CONTRACTIONS = {
    "dot": "k,k->",
    "matvec": "mk,k->m",
    "vecmat": "k,kn->n",
    "batch_matvec": "bmk,bk->bm",
    "batch_vecmat": "bk,bkn->bn",
    "mmt4d": "mkac,nkbc->mnab",
    "batch_mmt4d": "gmkac,gnkbc->gmnab",
    "quantized_matmul": "mk,kn,-,-->mn",
    "quantized_batch_matmul": "bmk,bkn,-,-->bmn",
    "conv_1d": "W,w->x",
    "conv_2d": "HW,hw->yx",
    "conv_3d": "DHW,dhw->zyx",
}

MATMULS = {
    "matmul": "mk,kn->mn",
    "batch_matmul": "bmk,bkn->bmn",
    "batch_reduce_matmul": "bmnk:bmk,bkn->mn",
}
"""Contractions whose `indexing_maps` may replace these."""

CONVOLUTIONS = {
    "conv_1d_ncw_fcw": "ncW,fcw->nfx",
    "conv_1d_nwc_wcf": "nWc,wcf->nxf",
    "conv_2d_nchw_fchw": "ncHW,fchw->nfyx",
    "conv_2d_ngchw_fgchw": "ngcHW,fgchw->ngfyx",
    "conv_2d_ngchw_gfchw": "ngcHW,gfchw->ngfyx",
    "conv_2d_nhwc_fhwc": "nHWc,fhwc->nyxf",
    "conv_2d_nhwc_hwcf": "nHWc,hwcf->nyxf",
    "conv_2d_nhwgc_gfhwc": "nHWgc,gfhwc->nyxgf",
    "conv_3d_ncdhw_fcdhw": "ncDHW,fcdhw->nfzyx",
    "conv_3d_ndhwc_dhwcf": "nDHWc,dhwcf->nzyxf",
    "depthwise_conv_1d_ncw_cw": "ncW,cw->ncx",
    "depthwise_conv_1d_nwc_wc": "nWc,wc->nxc",
    "depthwise_conv_1d_nwc_wcm": "nWc,wcm->nxcm",
    "depthwise_conv_2d_nchw_chw": "ncHW,chw->ncyx",
    "depthwise_conv_2d_nhwc_hwc": "nHWc,hwc->nyxc",
    "depthwise_conv_2d_nhwc_hwcm": "nHWc,hwcm->nyxcm",
    "depthwise_conv_3d_ncdhw_cdhw": "ncDHW,cdhw->nczyx",
    "depthwise_conv_3d_ndhwc_dhwc": "nDHWc,dhwc->nzyxc",
    "depthwise_conv_3d_ndhwc_dhwcm": "nDHWc,dhwcm->nzyxcm",
}
CONVOLUTIONS |= {
    f"{name}_q": CONVOLUTIONS[name].replace("->", ",-,-->")
    for name in [
        "conv_2d_nchw_fchw",
        "conv_2d_ngchw_gfchw",
        "conv_2d_nhwc_fhwc",
        "conv_2d_nhwc_hwcf",
        "conv_2d_nhwgc_gfhwc",
        "conv_3d_ndhwc_dhwcf",
        "depthwise_conv_2d_nhwc_hwc",
        "depthwise_conv_2d_nhwc_hwcm",
    ]
}

POOLINGS = {
    "ncw": ("ncW,w->ncx", "sum max"),
    "nwc": ("nWc,w->nxc", "sum max min max_unsigned min_unsigned"),
    "nchw": ("ncHW,hw->ncyx", "sum max"),
    "nhwc": ("nHWc,hw->nyxc", "sum max min max_unsigned min_unsigned"),
    "ndhwc": ("nDHWc,dhw->nzyxc", "sum max min"),
}
"""For each layout, the indexing and the functions that combine a window."""

# fmt: off
UNARY = [
    "exp", "log", "abs", "ceil", "floor", "negf", "reciprocal", "round", "sqrt", "rsqrt", "square",
    "tanh", "erf",
]
# fmt: on
BINARY = ["add", "sub", "mul", "div", "div_unsigned", "max", "min", "powf"]
ARITIES = dict.fromkeys(UNARY, 1) | dict.fromkeys(BINARY, 2) | {"select": 3}
"""The elementwise ops, each named after its scalar function."""

BINARY_FUNCTIONS = [
    *(name for name in BINARY if name not in ("max", "min")),
    *(f"{name}_{sign}" for name in ("max", "min") for sign in ("signed", "unsigned")),
]
FUNCTIONS = dict.fromkeys(UNARY, 1) | dict.fromkeys(BINARY_FUNCTIONS, 2) | {"select": 3}
"""The scalar functions as attributes name them, and how many operands each takes."""
