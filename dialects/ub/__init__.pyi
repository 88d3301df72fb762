from dialects.ub.ops import UB as UB, PoisonOp as PoisonOp, UnreachableOp as UnreachableOp
from dialects.ub.to_llvm import (
    ConvertUBToLLVM as ConvertUBToLLVM,
    populate_ub_to_llvm_patterns as populate_ub_to_llvm_patterns,
)
