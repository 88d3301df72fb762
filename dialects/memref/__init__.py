"""Buffers: allocating, reading, writing and viewing them."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "MEMREF",
    "AllocOp", "AllocaOp", "ReallocOp", "DeallocOp", "LoadOp", "StoreOp", "CopyOp", "DimOp",
    "RankOp", "CastOp", "MemorySpaceCastOp", "SubViewOp", "ReinterpretCastOp", "CollapseShapeOp",
    "ExpandShapeOp", "ReshapeOp", "TransposeOp", "ViewOp", "ExtractStridedMetadataOp",
    "ExtractAlignedPointerAsIndexOp", "GlobalOp", "GetGlobalOp", "AllocaScopeReturnOp",
    "AllocaScopeOp", "AssumeAlignmentOp", "DistinctObjectsOp", "AtomicRMWOp", "AtomicYieldOp",
    "GenericAtomicRMWOp", "PrefetchOp", "DmaStartOp", "DmaWaitOp",
    "Window",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.memref.hardware import *
    from dialects.memref.ops import *
    from dialects.memref.windows import Window
else:
    __getattr__ = lazy_exports(__name__, ".ops", ".hardware", ".windows")
