from dialects.tensor.bufferize import (
    TensorBufferize as TensorBufferize,
    populate_tensor_bufferize_patterns as populate_tensor_bufferize_patterns,
)
from dialects.tensor.empty_elimination import (
    EliminateEmptyTensors as EliminateEmptyTensors,
    EmptyEliminationStep as EmptyEliminationStep,
    EmptyTensorToAllocTensor as EmptyTensorToAllocTensor,
    InsertSliceAnchoredStep as InsertSliceAnchoredStep,
)
from dialects.tensor.ops import (
    TENSOR as TENSOR,
    BitcastOp as BitcastOp,
    CastOp as CastOp,
    CollapseShapeOp as CollapseShapeOp,
    ConcatOp as ConcatOp,
    DimOp as DimOp,
    EmptyOp as EmptyOp,
    ExpandShapeOp as ExpandShapeOp,
    ExtractOp as ExtractOp,
    FromElementsOp as FromElementsOp,
    GenerateOp as GenerateOp,
    InsertOp as InsertOp,
    PadOp as PadOp,
    RankOp as RankOp,
    ReshapeOp as ReshapeOp,
    SplatOp as SplatOp,
    YieldOp as YieldOp,
)
from dialects.tensor.slices import (
    ExtractSliceOp as ExtractSliceOp,
    GatherOp as GatherOp,
    InsertSliceOp as InsertSliceOp,
    ParallelInsertSliceOp as ParallelInsertSliceOp,
    ScatterOp as ScatterOp,
)
from dialects.tensor.to_linalg import (
    ConvertTensorToLinalg as ConvertTensorToLinalg,
    populate_tensor_to_linalg_patterns as populate_tensor_to_linalg_patterns,
)
