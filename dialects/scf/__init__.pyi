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
from dialects.scf.to_cf import (
    ConvertScfToCf as ConvertScfToCf,
    configure_scf_to_cf_legality as configure_scf_to_cf_legality,
    populate_scf_to_cf_patterns as populate_scf_to_cf_patterns,
)
from dialects.scf.to_for import (
    ScfForallToFor as ScfForallToFor,
    populate_scf_forall_to_for_patterns as populate_scf_forall_to_for_patterns,
)
