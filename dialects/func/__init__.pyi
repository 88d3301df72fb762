from dialects.func.bufferize import (
    FuncBufferize as FuncBufferize,
    populate_func_bufferize_patterns as populate_func_bufferize_patterns,
)
from dialects.func.ops import (
    FUNC as FUNC,
    CallIndirectOp as CallIndirectOp,
    CallOp as CallOp,
    ConstantOp as ConstantOp,
    FuncOp as FuncOp,
    ReturnOp as ReturnOp,
)
