from dialects.ml_program.bufferize import (
    MLProgramBufferize as MLProgramBufferize,
)
from dialects.ml_program.ops import (
    ML_PROGRAM as ML_PROGRAM,
    ExternAttr as ExternAttr,
    FuncOp as FuncOp,
    GlobalLoadConstOp as GlobalLoadConstOp,
    GlobalLoadGraphOp as GlobalLoadGraphOp,
    GlobalLoadOp as GlobalLoadOp,
    GlobalOp as GlobalOp,
    GlobalStoreGraphOp as GlobalStoreGraphOp,
    GlobalStoreOp as GlobalStoreOp,
    OutputOp as OutputOp,
    ReturnOp as ReturnOp,
    SubgraphOp as SubgraphOp,
    TokenOp as TokenOp,
    TokenType as TokenType,
)
