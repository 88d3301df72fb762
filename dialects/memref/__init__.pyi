from dialects.common.windows import Window as Window
from dialects.memref.expand_copies import (
    ExpandMemRefCopy as ExpandMemRefCopy,
    populate_expand_memref_copy_patterns as populate_expand_memref_copy_patterns,
)
from dialects.memref.expand_views import (
    ExpandStridedMetadata as ExpandStridedMetadata,
    populate_expand_strided_metadata_patterns as populate_expand_strided_metadata_patterns,
)
from dialects.memref.hardware import (
    AssumeAlignmentOp as AssumeAlignmentOp,
    AtomicRMWOp as AtomicRMWOp,
    AtomicYieldOp as AtomicYieldOp,
    DistinctObjectsOp as DistinctObjectsOp,
    DmaStartOp as DmaStartOp,
    DmaWaitOp as DmaWaitOp,
    GenericAtomicRMWOp as GenericAtomicRMWOp,
    PrefetchOp as PrefetchOp,
)
from dialects.memref.lower import (
    configure_memref_lowering_legality as configure_memref_lowering_legality,
    populate_memref_lowering_patterns as populate_memref_lowering_patterns,
)
from dialects.memref.ops import (
    MEMREF as MEMREF,
    AllocaOp as AllocaOp,
    AllocaScopeOp as AllocaScopeOp,
    AllocaScopeReturnOp as AllocaScopeReturnOp,
    AllocOp as AllocOp,
    CopyOp as CopyOp,
    DeallocOp as DeallocOp,
    DimOp as DimOp,
    ExtractAlignedPointerAsIndexOp as ExtractAlignedPointerAsIndexOp,
    GetGlobalOp as GetGlobalOp,
    GlobalOp as GlobalOp,
    LoadOp as LoadOp,
    RankOp as RankOp,
    ReallocOp as ReallocOp,
    StoreOp as StoreOp,
)
from dialects.memref.to_llvm import (
    FinalizeMemRefToLLVM as FinalizeMemRefToLLVM,
    populate_memref_to_llvm_patterns as populate_memref_to_llvm_patterns,
)
from dialects.memref.views import (
    CastOp as CastOp,
    CollapseShapeOp as CollapseShapeOp,
    ExpandShapeOp as ExpandShapeOp,
    ExtractStridedMetadataOp as ExtractStridedMetadataOp,
    MemorySpaceCastOp as MemorySpaceCastOp,
    ReinterpretCastOp as ReinterpretCastOp,
    ReshapeOp as ReshapeOp,
    SubViewOp as SubViewOp,
    TransposeOp as TransposeOp,
    ViewOp as ViewOp,
)
