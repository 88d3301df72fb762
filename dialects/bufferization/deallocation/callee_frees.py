"""Moves a function's frees of its arguments to its callers.

A caller cannot tell whether the callee has freed a buffer, and so whether it must. So the callee
frees no argument, and returns an `i1` for each that it would have freed. Each call is followed by a
conditional free, which the caller's own deallocation then treats like any other.
"""

from collections.abc import Sequence
from functools import partial

from conversion import I1, CallLike, FunctionLike, MemRefType, Op, Rewriter, Value
from conversion.analysis import base_of, is_allocation
from dialects.bufferization.deallocation.existing_frees import ExistingFrees, is_on_every_path
from dialects.bufferization.interface.builder.conditions import Condition, ConditionBuilder
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.interface.signatures import extend_call, extend_signature
from dialects.memref import ops as memref


def cannot_leak(existing: ExistingFrees, calls: Sequence[CallLike]) -> bool:
    """Whether the frees can stay: they cover every path, and each call passes a new buffer."""
    entry = existing.aliases.order.root.regions[0].entry
    for index in existing.consumed.freed:
        frees = [op for op, base in existing.frees.items() if base is entry.arguments[index]]
        passed = ((call, base_of(call.call_arguments[index])) for call in calls)
        is_local = all(is_allocation(base) and base.block is call.parent for call, base in passed)
        if not is_local or not is_on_every_path(entry, frees):
            return False
    return True


def report_frees(
    existing: ExistingFrees, indices: Sequence[int], options: BufferizationOptions
) -> None:
    """Makes the function return, for each of those arguments, whether it is to be freed."""
    function, rewriter = existing.aliases.order.root, Rewriter()
    assert isinstance(function, FunctionLike)
    build, entry = ConditionBuilder(rewriter, options), function.regions[0].entry
    rewriter.at(function).at_start(entry)
    cells = {}
    for index in indices:
        cell = rewriter.insert(memref.AllocaOp(MemRefType((), I1))).result
        cells[entry.arguments[index]] = cell
        rewriter.insert(memref.StoreOp(build.flag(False), cell, ()))
    for op, base in existing.frees.items():
        if reaching := [source for source in existing.sources_of([base]) if source in cells]:
            rewriter.at(op)
            _mark_or_free(op, base, [(argument, cells[argument]) for argument in reaching], build)
            rewriter.erase_op(op)
    for end in function.returns():
        rewriter.at(end)
        flags = [rewriter.insert(memref.LoadOp(cell, (), I1)).result for cell in cells.values()]
        rewriter.set_operands(end, [*end.operands, *flags])
    extend_signature(function, (), [I1] * len(indices), rewriter)


def _mark_or_free(
    free: Op,
    base: Value,
    arguments: Sequence[tuple[Value, Value[MemRefType]]],
    build: ConditionBuilder,
) -> None:
    """Sets the flag of the argument that `base` turns out to be, or else runs `free`."""
    is_other: Condition = True
    for argument, cell in arguments:
        is_argument = base is argument or build.both(is_other, build.is_part_of(base, argument))
        mark = memref.StoreOp(build.flag(True), cell, ())
        build.only_if(is_argument, partial(build.builder.insert, mark))
        is_other = build.both(is_other, build.negation(is_argument))
    build.only_if(is_other, lambda: build.builder.insert(free.clone()))


def free_after(call: CallLike, indices: Sequence[int], options: BufferizationOptions) -> None:
    """Makes `call` take the flags of `report_frees`, and free by them."""
    rewriter = Rewriter().at(call).after(call)
    build = ConditionBuilder(rewriter, options)
    for index in indices:
        build.free_if(extend_call(call, (), [I1], rewriter)[0], call.call_arguments[index])
