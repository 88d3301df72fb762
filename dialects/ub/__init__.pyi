from dialects.ub.ops import UB as UB, PoisonOp as PoisonOp, UnreachableOp as UnreachableOp
