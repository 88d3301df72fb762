"""Making, reading, slicing and reshaping tensors."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "TENSOR",
    "EmptyOp", "FromElementsOp", "SplatOp", "YieldOp", "GenerateOp", "PadOp", "ConcatOp", "DimOp",
    "RankOp", "ExtractOp", "InsertOp", "CastOp", "BitcastOp", "CollapseShapeOp", "ExpandShapeOp",
    "ReshapeOp", "ExtractSliceOp", "InsertSliceOp", "ParallelInsertSliceOp", "GatherOp",
    "ScatterOp",
    "populate_tensor_bufferize_patterns", "TensorBufferize",
    "EmptyEliminationStep", "InsertSliceAnchoredStep", "EliminateEmptyTensors",
    "EmptyTensorToAllocTensor",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.tensor.bufferize import *
    from dialects.tensor.empty_elimination import *
    from dialects.tensor.ops import *
else:
    __getattr__ = lazy_exports(__name__, ".ops", ".bufferize", ".empty_elimination")
