"""Structured control flow."""

from typing import TYPE_CHECKING

from conversion.lazy import lazy_exports

# fmt: off
__all__ = [
    "SCF",
    "YieldOp", "IfOp", "IndexSwitchOp", "ExecuteRegionOp", "ForOp", "ConditionOp", "WhileOp",
    "ReduceReturnOp", "ReduceOp", "ParallelOp", "InParallelOp", "ForallOp",
    "populate_scf_bufferize_patterns", "ScfBufferize",
]
# fmt: on

if TYPE_CHECKING:
    from dialects.scf.bufferize import *
    from dialects.scf.ops import *
else:
    __getattr__ = lazy_exports(__name__, ".ops", ".bufferize")
