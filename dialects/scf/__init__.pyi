from dialects.scf.bufferize import (
    ScfBufferize as ScfBufferize,
    populate_scf_bufferize_patterns as populate_scf_bufferize_patterns,
)
from dialects.scf.ops import (
    SCF as SCF,
    ConditionOp as ConditionOp,
    ExecuteRegionOp as ExecuteRegionOp,
    ForOp as ForOp,
    IfOp as IfOp,
    IndexSwitchOp as IndexSwitchOp,
    WhileOp as WhileOp,
    YieldOp as YieldOp,
)
from dialects.scf.parallel import (
    ForallOp as ForallOp,
    InParallelOp as InParallelOp,
    ParallelOp as ParallelOp,
    ReduceOp as ReduceOp,
    ReduceReturnOp as ReduceReturnOp,
)
