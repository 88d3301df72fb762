"""Structured ops on tensors and buffers. `NAMED_OPS` has the class of every named op."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "LINALG", "StructuredOp", "NamedOp", "ContractOp", "ConvolutionOp", "PoolingOp", "NAMED_OPS",
    "IndexOp", "GenericOp", "MapOp", "ReduceOp", "TransposeOp", "BroadcastOp", "FillOp",
    "FillRng2DOp", "CopyOp", "ElementwiseOp", "SoftmaxOp", "YieldOp", "PackOp",
    "UnPackOp", "TiledLoopOp", "WinogradFilterTransformOp", "WinogradInputTransformOp",
    "WinogradOutputTransformOp",
    "populate_linalg_bufferize_patterns", "LinalgBufferize",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.linalg.bufferize import *
    from dialects.linalg.ops import *
    from dialects.linalg.relayout import *
    from dialects.linalg.structured import *
    from dialects.linalg.tiled_loop import *
    from dialects.linalg.winograd import *
else:
    __getattr__ = lazy_exports(
        __name__, ".ops", ".structured", ".relayout", ".tiled_loop", ".winograd", ".bufferize"
    )
