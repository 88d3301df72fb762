"""Where an entry point's workspace comes from: a new argument, or a global of its module."""

from collections.abc import Mapping
from typing import Literal

from conversion import I64, UNIT, Block, FunctionLike, IntegerAttr, Rewriter
from conversion.analysis import CallGraph
from dialects.bufferization.optimize.packing import ArenaLayout, add_buffer_argument
from dialects.memref.ops import GetGlobalOp, GlobalOp

WORKSPACE_SIZE = "workspace_size"
"""The attribute in which a function states how many bytes it needs."""

Source = Literal["argument", "global"]
Layouts = Mapping[FunctionLike, ArenaLayout]


def provide_workspaces(layouts: Layouts, source: Source, calls: CallGraph) -> None:
    """Gives each entry point its workspace, and places its buffers there."""
    if source == "global":
        _provide_globals(layouts, calls)
    else:
        for function, layout in layouts.items():
            _provide_argument(function, layout, calls)
    for function, layout in layouts.items():
        Rewriter().set_attributes(function, {WORKSPACE_SIZE: IntegerAttr(layout.size, I64)})


def place_in_argument(function: FunctionLike, layout: ArenaLayout, calls: CallGraph) -> None:
    """Appends the workspace to the function's arguments. Each known call allocates one."""
    workspace = add_buffer_argument(function, layout.type, layout.alignment, calls)
    layout.replace_allocations(workspace, _at_start(function))


def _provide_argument(function: FunctionLike, layout: ArenaLayout, calls: CallGraph) -> None:
    is_program = function.symbol == "main" and not function.signature_type.inputs
    if not is_program:
        place_in_argument(function, layout, calls)
    elif layout.offsets:  # a runner passes nothing to `main`
        rewriter = _at_start(function)
        layout.replace_allocations(layout.allocate(rewriter), rewriter)


def _provide_globals(layouts: Layouts, calls: CallGraph) -> None:
    """The entry points of one module share a global."""
    modules: dict[Block, dict[FunctionLike, ArenaLayout]] = {}
    for function, layout in layouts.items():
        if layout.offsets:
            modules.setdefault(function.block, {})[function] = layout
    for peers in modules.values():
        definition = _define_global(peers, calls)
        for function, layout in peers.items():
            rewriter = _at_start(function)
            workspace = rewriter.insert(GetGlobalOp(definition.sym_name, definition.type)).result
            layout.replace_allocations(workspace, rewriter)


def _define_global(peers: Layouts, calls: CallGraph) -> GlobalOp:
    first = next(iter(peers))
    table = calls.symbols.table(first)
    name = table.fresh_name("__workspace")
    type_ = max(peers.values(), key=lambda layout: layout.size).type
    alignment = max(layout.alignment for layout in peers.values())
    table[name] = definition = GlobalOp(name, type_, UNIT, "private", False, alignment)
    return Rewriter().at(first).at_start(first.block).insert(definition)


def _at_start(function: FunctionLike) -> Rewriter:
    return Rewriter().at(function).at_start(function.regions[0].entry)
