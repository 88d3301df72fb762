from dialects.cf.ops import (
    CF as CF,
    AssertOp as AssertOp,
    BranchOp as BranchOp,
    CondBranchOp as CondBranchOp,
    SwitchOp as SwitchOp,
)
