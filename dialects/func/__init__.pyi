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
from dialects.func.to_llvm import (
    ConvertFuncToLLVM as ConvertFuncToLLVM,
    populate_func_to_llvm_patterns as populate_func_to_llvm_patterns,
)
