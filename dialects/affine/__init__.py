"""Loops, conditions and accesses whose bounds and subscripts are affine."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "AFFINE",
    "ApplyOp", "MinOp", "MaxOp", "YieldOp", "IfOp", "ForOp", "LoadOp", "StoreOp", "VectorLoadOp",
    "VectorStoreOp", "PrefetchOp", "DmaStartOp", "DmaWaitOp", "ParallelOp", "DelinearizeIndexOp",
    "LinearizeIndexOp",
    "populate_affine_bufferize_patterns", "AffineBufferize",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.affine.bufferize import *
    from dialects.affine.linearize import *
    from dialects.affine.memory import *
    from dialects.affine.ops import *
    from dialects.affine.parallel import *
else:
    __getattr__ = lazy_exports(__name__, ".ops", ".memory", ".parallel", ".linearize", ".bufferize")
