"""Analyses that know no dialect: they ask ops only for their traits and effects.

Reach them through `get_analysis`. A result describes the IR as it was, and nothing may change it.

- `ProgramOrder` numbers the ops of a function; `ControlFlowGraph` finds loops among its blocks.
- `BlockLiveness` says which values are live into each block.
- `CallGraph` orders the functions, callees first; `CalleeEffects` finds captures and frees.
- `BufferUses` lists the reads, writes and frees of a buffer and its views.
- `Aliases` follows buffers through control flow and calls.
- `Captures` says for how long an op may hold on to a buffer.
"""

from conversion.support.lazy import export_lazily

export_lazily(__name__)
