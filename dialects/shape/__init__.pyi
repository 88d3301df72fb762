from dialects.shape.bufferize import (
    ShapeBufferize as ShapeBufferize,
    populate_shape_bufferize_patterns as populate_shape_bufferize_patterns,
)
from dialects.shape.ops import (
    SHAPE as SHAPE,
    AssumingAllOp as AssumingAllOp,
    AssumingOp as AssumingOp,
    AssumingYieldOp as AssumingYieldOp,
    ConstWitnessOp as ConstWitnessOp,
    CstrBroadcastableOp as CstrBroadcastableOp,
    CstrEqOp as CstrEqOp,
    CstrRequireOp as CstrRequireOp,
    ShapeOfOp as ShapeOfOp,
    WitnessType as WitnessType,
)
