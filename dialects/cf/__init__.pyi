from dialects.cf.ops import (
    CF as CF,
    AssertOp as AssertOp,
    BranchOp as BranchOp,
    CondBranchOp as CondBranchOp,
    SwitchOp as SwitchOp,
)
from dialects.cf.to_llvm import (
    ConvertControlFlowToLLVM as ConvertControlFlowToLLVM,
    populate_cf_to_llvm_patterns as populate_cf_to_llvm_patterns,
    replace_assert as replace_assert,
)
