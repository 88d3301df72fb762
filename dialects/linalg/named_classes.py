"""The named ops, as a table: each is a `generic` whose maps and body follow from its name.

In a row's indexing, a letter is a loop, and `-` a scalar. `D`, `H` and `W` are positions in a
sliding window: the output loop `z`, `y` or `x` times a stride, plus `d`, `h` or `w` times a
dilation. The loops that the output lacks are reductions, and come last unless the row starts
with their order and a colon.
"""

from conversion import ops_in
from dialects.linalg.named_ops import (
    ContractOp,
    ConvolutionOp,
    FixedContractionOp,
    NamedOp,
    PoolingOp,
)


# fmt: off
class ExpOp(NamedOp, name="linalg.exp"): function = "exp"
class LogOp(NamedOp, name="linalg.log"): function = "log"
class AbsOp(NamedOp, name="linalg.abs"): function = "abs"
class CeilOp(NamedOp, name="linalg.ceil"): function = "ceil"
class FloorOp(NamedOp, name="linalg.floor"): function = "floor"
class NegFOp(NamedOp, name="linalg.negf"): function = "negf"
class ReciprocalOp(NamedOp, name="linalg.reciprocal"): function = "reciprocal"
class RoundOp(NamedOp, name="linalg.round"): function = "round"
class SqrtOp(NamedOp, name="linalg.sqrt"): function = "sqrt"
class RsqrtOp(NamedOp, name="linalg.rsqrt"): function = "rsqrt"
class SquareOp(NamedOp, name="linalg.square"): function = "square"
class TanhOp(NamedOp, name="linalg.tanh"): function = "tanh"
class ErfOp(NamedOp, name="linalg.erf"): function = "erf"
class AddOp(NamedOp, name="linalg.add"): function = "add"
class SubOp(NamedOp, name="linalg.sub"): function = "sub"
class MulOp(NamedOp, name="linalg.mul"): function = "mul"
class DivOp(NamedOp, name="linalg.div"): function = "div"
class DivUnsignedOp(NamedOp, name="linalg.div_unsigned"): function = "div_unsigned"
class MaxOp(NamedOp, name="linalg.max"): function = "max"
class MinOp(NamedOp, name="linalg.min"): function = "min"
class PowFOp(NamedOp, name="linalg.powf"): function = "powf"
class SelectOp(NamedOp, name="linalg.select"): function = "select"

# Their `indexing_maps` may replace the indexing.
class MatmulOp(ContractOp, name="linalg.matmul"): indexing = "mk,kn->mn"
class BatchMatmulOp(ContractOp, name="linalg.batch_matmul"): indexing = "bmk,bkn->bmn"
class BatchReduceMatmulOp(ContractOp, name="linalg.batch_reduce_matmul"):
    indexing = "bmnk:bmk,bkn->mn"

class DotOp(FixedContractionOp, name="linalg.dot"): indexing = "k,k->"
class MatvecOp(FixedContractionOp, name="linalg.matvec"): indexing = "mk,k->m"
class VecmatOp(FixedContractionOp, name="linalg.vecmat"): indexing = "k,kn->n"
class BatchMatvecOp(FixedContractionOp, name="linalg.batch_matvec"): indexing = "bmk,bk->bm"
class BatchVecmatOp(FixedContractionOp, name="linalg.batch_vecmat"): indexing = "bk,bkn->bn"
class Mmt4DOp(FixedContractionOp, name="linalg.mmt4d"): indexing = "mkac,nkbc->mnab"
class BatchMmt4DOp(FixedContractionOp, name="linalg.batch_mmt4d"): indexing = "gmkac,gnkbc->gmnab"
class QuantizedMatmulOp(FixedContractionOp, name="linalg.quantized_matmul"):
    indexing = "mk,kn,-,-->mn"
class QuantizedBatchMatmulOp(FixedContractionOp, name="linalg.quantized_batch_matmul"):
    indexing = "bmk,bkn,-,-->bmn"
class Conv1DOp(FixedContractionOp, name="linalg.conv_1d"): indexing = "W,w->x"
class Conv2DOp(FixedContractionOp, name="linalg.conv_2d"): indexing = "HW,hw->yx"
class Conv3DOp(FixedContractionOp, name="linalg.conv_3d"): indexing = "DHW,dhw->zyx"

class Conv1DNcwFcwOp(ConvolutionOp, name="linalg.conv_1d_ncw_fcw"): indexing = "ncW,fcw->nfx"
class Conv1DNwcWcfOp(ConvolutionOp, name="linalg.conv_1d_nwc_wcf"): indexing = "nWc,wcf->nxf"
class Conv2DNchwFchwOp(ConvolutionOp, name="linalg.conv_2d_nchw_fchw"): indexing = "ncHW,fchw->nfyx"
class Conv2DNgchwFgchwOp(ConvolutionOp, name="linalg.conv_2d_ngchw_fgchw"):
    indexing = "ngcHW,fgchw->ngfyx"
class Conv2DNgchwGfchwOp(ConvolutionOp, name="linalg.conv_2d_ngchw_gfchw"):
    indexing = "ngcHW,gfchw->ngfyx"
class Conv2DNhwcFhwcOp(ConvolutionOp, name="linalg.conv_2d_nhwc_fhwc"): indexing = "nHWc,fhwc->nyxf"
class Conv2DNhwcHwcfOp(ConvolutionOp, name="linalg.conv_2d_nhwc_hwcf"): indexing = "nHWc,hwcf->nyxf"
class Conv2DNhwgcGfhwcOp(ConvolutionOp, name="linalg.conv_2d_nhwgc_gfhwc"):
    indexing = "nHWgc,gfhwc->nyxgf"
class Conv3DNcdhwFcdhwOp(ConvolutionOp, name="linalg.conv_3d_ncdhw_fcdhw"):
    indexing = "ncDHW,fcdhw->nfzyx"
class Conv3DNdhwcDhwcfOp(ConvolutionOp, name="linalg.conv_3d_ndhwc_dhwcf"):
    indexing = "nDHWc,dhwcf->nzyxf"
class DepthwiseConv1DNcwCwOp(ConvolutionOp, name="linalg.depthwise_conv_1d_ncw_cw"):
    indexing = "ncW,cw->ncx"
class DepthwiseConv1DNwcWcOp(ConvolutionOp, name="linalg.depthwise_conv_1d_nwc_wc"):
    indexing = "nWc,wc->nxc"
class DepthwiseConv1DNwcWcmOp(ConvolutionOp, name="linalg.depthwise_conv_1d_nwc_wcm"):
    indexing = "nWc,wcm->nxcm"
class DepthwiseConv2DNchwChwOp(ConvolutionOp, name="linalg.depthwise_conv_2d_nchw_chw"):
    indexing = "ncHW,chw->ncyx"
class DepthwiseConv2DNhwcHwcOp(ConvolutionOp, name="linalg.depthwise_conv_2d_nhwc_hwc"):
    indexing = "nHWc,hwc->nyxc"
class DepthwiseConv2DNhwcHwcmOp(ConvolutionOp, name="linalg.depthwise_conv_2d_nhwc_hwcm"):
    indexing = "nHWc,hwcm->nyxcm"
class DepthwiseConv3DNcdhwCdhwOp(ConvolutionOp, name="linalg.depthwise_conv_3d_ncdhw_cdhw"):
    indexing = "ncDHW,cdhw->nczyx"
class DepthwiseConv3DNdhwcDhwcOp(ConvolutionOp, name="linalg.depthwise_conv_3d_ndhwc_dhwc"):
    indexing = "nDHWc,dhwc->nzyxc"
class DepthwiseConv3DNdhwcDhwcmOp(ConvolutionOp, name="linalg.depthwise_conv_3d_ndhwc_dhwcm"):
    indexing = "nDHWc,dhwcm->nzyxcm"
class Conv2DNchwFchwQOp(ConvolutionOp, name="linalg.conv_2d_nchw_fchw_q"):
    indexing = "ncHW,fchw,-,-->nfyx"
class Conv2DNgchwGfchwQOp(ConvolutionOp, name="linalg.conv_2d_ngchw_gfchw_q"):
    indexing = "ngcHW,gfchw,-,-->ngfyx"
class Conv2DNhwcFhwcQOp(ConvolutionOp, name="linalg.conv_2d_nhwc_fhwc_q"):
    indexing = "nHWc,fhwc,-,-->nyxf"
class Conv2DNhwcHwcfQOp(ConvolutionOp, name="linalg.conv_2d_nhwc_hwcf_q"):
    indexing = "nHWc,hwcf,-,-->nyxf"
class Conv2DNhwgcGfhwcQOp(ConvolutionOp, name="linalg.conv_2d_nhwgc_gfhwc_q"):
    indexing = "nHWgc,gfhwc,-,-->nyxgf"
class Conv3DNdhwcDhwcfQOp(ConvolutionOp, name="linalg.conv_3d_ndhwc_dhwcf_q"):
    indexing = "nDHWc,dhwcf,-,-->nzyxf"
class DepthwiseConv2DNhwcHwcQOp(ConvolutionOp, name="linalg.depthwise_conv_2d_nhwc_hwc_q"):
    indexing = "nHWc,hwc,-,-->nyxc"
class DepthwiseConv2DNhwcHwcmQOp(ConvolutionOp, name="linalg.depthwise_conv_2d_nhwc_hwcm_q"):
    indexing = "nHWc,hwcm,-,-->nyxcm"

class _Ncw(PoolingOp): indexing = "ncW,w->ncx"
class PoolingNcwSumOp(_Ncw, name="linalg.pooling_ncw_sum"): function = "sum"
class PoolingNcwMaxOp(_Ncw, name="linalg.pooling_ncw_max"): function = "max"

class _Nwc(PoolingOp): indexing = "nWc,w->nxc"
class PoolingNwcSumOp(_Nwc, name="linalg.pooling_nwc_sum"): function = "sum"
class PoolingNwcMaxOp(_Nwc, name="linalg.pooling_nwc_max"): function = "max"
class PoolingNwcMinOp(_Nwc, name="linalg.pooling_nwc_min"): function = "min"
class PoolingNwcMaxUnsignedOp(_Nwc, name="linalg.pooling_nwc_max_unsigned"):
    function = "max_unsigned"
class PoolingNwcMinUnsignedOp(_Nwc, name="linalg.pooling_nwc_min_unsigned"):
    function = "min_unsigned"

class _Nchw(PoolingOp): indexing = "ncHW,hw->ncyx"
class PoolingNchwSumOp(_Nchw, name="linalg.pooling_nchw_sum"): function = "sum"
class PoolingNchwMaxOp(_Nchw, name="linalg.pooling_nchw_max"): function = "max"

class _Nhwc(PoolingOp): indexing = "nHWc,hw->nyxc"
class PoolingNhwcSumOp(_Nhwc, name="linalg.pooling_nhwc_sum"): function = "sum"
class PoolingNhwcMaxOp(_Nhwc, name="linalg.pooling_nhwc_max"): function = "max"
class PoolingNhwcMinOp(_Nhwc, name="linalg.pooling_nhwc_min"): function = "min"
class PoolingNhwcMaxUnsignedOp(_Nhwc, name="linalg.pooling_nhwc_max_unsigned"):
    function = "max_unsigned"
class PoolingNhwcMinUnsignedOp(_Nhwc, name="linalg.pooling_nhwc_min_unsigned"):
    function = "min_unsigned"

class _Ndhwc(PoolingOp): indexing = "nDHWc,dhw->nzyxc"
class PoolingNdhwcSumOp(_Ndhwc, name="linalg.pooling_ndhwc_sum"): function = "sum"
class PoolingNdhwcMaxOp(_Ndhwc, name="linalg.pooling_ndhwc_max"): function = "max"
class PoolingNdhwcMinOp(_Ndhwc, name="linalg.pooling_ndhwc_min"): function = "min"
# fmt: on


NAMED_OPS = {
    kind.name.removeprefix("linalg."): kind
    for kind in ops_in(globals(), "linalg")
    if issubclass(kind, NamedOp) and kind is not ContractOp
}
"""The classes of this table, by their op's name without the prefix."""
