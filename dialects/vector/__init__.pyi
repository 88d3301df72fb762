from dialects.vector.arithmetic import (
    ContractionOp as ContractionOp,
    FMAOp as FMAOp,
    MultiDimReductionOp as MultiDimReductionOp,
    OuterProductOp as OuterProductOp,
    ReductionOp as ReductionOp,
    ScanOp as ScanOp,
)
from dialects.vector.bufferize import (
    VectorBufferize as VectorBufferize,
    populate_vector_bufferize_patterns as populate_vector_bufferize_patterns,
)
from dialects.vector.lanes import (
    BitCastOp as BitCastOp,
    BroadcastOp as BroadcastOp,
    ConstantMaskOp as ConstantMaskOp,
    CreateMaskOp as CreateMaskOp,
    DeinterleaveOp as DeinterleaveOp,
    ExtractOp as ExtractOp,
    ExtractStridedSliceOp as ExtractStridedSliceOp,
    FromElementsOp as FromElementsOp,
    InsertOp as InsertOp,
    InsertStridedSliceOp as InsertStridedSliceOp,
    InterleaveOp as InterleaveOp,
    ScalableExtractOp as ScalableExtractOp,
    ScalableInsertOp as ScalableInsertOp,
    ShapeCastOp as ShapeCastOp,
    ShuffleOp as ShuffleOp,
    StepOp as StepOp,
    ToElementsOp as ToElementsOp,
    TransposeOp as TransposeOp,
    VectorScaleOp as VectorScaleOp,
)
from dialects.vector.lowering.passes import (
    ConvertVectorToScf as ConvertVectorToScf,
    LowerVector as LowerVector,
    LowerVectorMask as LowerVectorMask,
    LowerVectorMultiReduction as LowerVectorMultiReduction,
    configure_vector_lowering_legality as configure_vector_lowering_legality,
    populate_vector_lowering_patterns as populate_vector_lowering_patterns,
    populate_vector_mask_lowering_patterns as populate_vector_mask_lowering_patterns,
    populate_vector_multi_reduction_patterns as populate_vector_multi_reduction_patterns,
    populate_vector_to_scf_patterns as populate_vector_to_scf_patterns,
)
from dialects.vector.memory import (
    CompressStoreOp as CompressStoreOp,
    ExpandLoadOp as ExpandLoadOp,
    LoadOp as LoadOp,
    MaskedLoadOp as MaskedLoadOp,
    MaskedStoreOp as MaskedStoreOp,
    StoreOp as StoreOp,
    TypeCastOp as TypeCastOp,
)
from dialects.vector.ops import (
    VECTOR as VECTOR,
    GatherOp as GatherOp,
    MaskOp as MaskOp,
    PrintOp as PrintOp,
    ScatterOp as ScatterOp,
    TransferReadOp as TransferReadOp,
    TransferWriteOp as TransferWriteOp,
    YieldOp as YieldOp,
)
from dialects.vector.to_llvm import (
    ConvertVectorToLLVM as ConvertVectorToLLVM,
    populate_vector_to_llvm_patterns as populate_vector_to_llvm_patterns,
)
