from conversion.analysis.aliases import (
    Aliases as Aliases,
    Edge as Edge,
    Merge as Merge,
    result_origins as result_origins,
)
from conversion.analysis.buffer_uses import BufferUses as BufferUses, Uses as Uses
from conversion.analysis.buffers import (
    ALLOCATED_BY_PASS as ALLOCATED_BY_PASS,
    CAPTURES as CAPTURES,
    FREED_BY_PASS as FREED_BY_PASS,
    FREES as FREES,
    base_of as base_of,
    buffer_effects as buffer_effects,
    is_allocation as is_allocation,
    is_buffer as is_buffer,
    may_capture as may_capture,
    may_run_later as may_run_later,
    passes_on as passes_on,
    resource_of as resource_of,
    runs_concurrently as runs_concurrently,
    values_used_in as values_used_in,
)
from conversion.analysis.call_graph import (
    CallGraph as CallGraph,
    ends_block as ends_block,
    exits_of as exits_of,
)
from conversion.analysis.callees import CalleeEffects as CalleeEffects
from conversion.analysis.captures import (
    Captures as Captures,
    Escape as Escape,
    Reach as Reach,
    escape_as as escape_as,
    holds_without_results as holds_without_results,
)
from conversion.analysis.cfg import ControlFlowGraph as ControlFlowGraph, may_repeat as may_repeat
from conversion.analysis.liveness import (
    BlockLiveness as BlockLiveness,
    solve_liveness as solve_liveness,
)
from conversion.analysis.op_index import OpIndex as OpIndex, index_ops as index_ops
from conversion.analysis.order import FOREVER as FOREVER, ProgramOrder as ProgramOrder
from conversion.analysis.origins import (
    OWNED as OWNED,
    Origins as Origins,
    join_origins as join_origins,
    no_origins as no_origins,
    origins_of_call as origins_of_call,
)
from conversion.analysis.value_sets import ValueSet as ValueSet
