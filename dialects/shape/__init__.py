"""Shapes, and regions that assume facts about them."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "SHAPE", "WitnessType",
    "ConstWitnessOp", "CstrRequireOp", "CstrBroadcastableOp", "CstrEqOp", "AssumingAllOp",
    "ShapeOfOp", "AssumingYieldOp", "AssumingOp",
    "populate_shape_bufferize_patterns", "ShapeBufferize",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.shape.bufferize import *
    from dialects.shape.ops import *
else:
    __getattr__ = lazy_exports(__name__, ".ops", ".bufferize")
