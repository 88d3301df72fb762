from dialects.affine.bufferize import (
    AffineBufferize as AffineBufferize,
    populate_affine_bufferize_patterns as populate_affine_bufferize_patterns,
)
from dialects.affine.linearize import (
    DelinearizeIndexOp as DelinearizeIndexOp,
    LinearizeIndexOp as LinearizeIndexOp,
)
from dialects.affine.lower import (
    LowerAffine as LowerAffine,
    configure_lower_affine_legality as configure_lower_affine_legality,
    populate_lower_affine_patterns as populate_lower_affine_patterns,
)
from dialects.affine.memory import (
    DmaStartOp as DmaStartOp,
    DmaWaitOp as DmaWaitOp,
    LoadOp as LoadOp,
    PrefetchOp as PrefetchOp,
    StoreOp as StoreOp,
    VectorLoadOp as VectorLoadOp,
    VectorStoreOp as VectorStoreOp,
)
from dialects.affine.ops import (
    AFFINE as AFFINE,
    ApplyOp as ApplyOp,
    ForOp as ForOp,
    IfOp as IfOp,
    MaxOp as MaxOp,
    MinOp as MinOp,
    YieldOp as YieldOp,
)
from dialects.affine.parallel import ParallelOp as ParallelOp
from dialects.affine.scopes import (
    is_valid_dimension as is_valid_dimension,
    is_valid_symbol as is_valid_symbol,
)
