"""Vectors, and their transfers from and to tensors and buffers."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "VECTOR",
    "TransferReadOp", "TransferWriteOp", "GatherOp", "ScatterOp", "YieldOp", "MaskOp", "PrintOp",
    "VectorScaleOp", "StepOp", "CreateMaskOp", "ConstantMaskOp", "FromElementsOp", "ToElementsOp",
    "BroadcastOp", "ShapeCastOp", "BitCastOp", "TransposeOp", "ExtractOp", "InsertOp",
    "ExtractStridedSliceOp", "InsertStridedSliceOp", "ScalableExtractOp", "ScalableInsertOp",
    "ShuffleOp", "InterleaveOp", "DeinterleaveOp", "FMAOp", "ContractionOp", "OuterProductOp",
    "ReductionOp", "MultiDimReductionOp", "ScanOp", "LoadOp", "StoreOp", "MaskedLoadOp",
    "MaskedStoreOp", "ExpandLoadOp", "CompressStoreOp", "TypeCastOp",
    "populate_vector_bufferize_patterns", "VectorBufferize",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.vector.arithmetic import *
    from dialects.vector.bufferize import *
    from dialects.vector.lanes import *
    from dialects.vector.memory import *
    from dialects.vector.ops import *
else:
    __getattr__ = lazy_exports(__name__, ".ops", ".lanes", ".arithmetic", ".memory", ".bufferize")
