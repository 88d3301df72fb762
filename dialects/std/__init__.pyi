from dialects.std.bufferize import (
    StdBufferize as StdBufferize,
    populate_std_bufferize_patterns as populate_std_bufferize_patterns,
)
from dialects.std.ops import (
    AllocOp as AllocOp,
    ExtractElementOp as ExtractElementOp,
    LoadOp as LoadOp,
    MemRefCastOp as MemRefCastOp,
    TensorCastOp as TensorCastOp,
    TensorLoadOp as TensorLoadOp,
    TensorToMemrefOp as TensorToMemrefOp,
)
from dialects.std.releases import STD as STD
