"""Running undefined behaviour."""

from conversion import BufferLike, ShapedType, element_of
from conversion.interpret import (
    Buffer,
    Data,
    Fault,
    FaultKind,
    Interpreter,
    Storage,
    held_type,
    holds_numbers,
    meaning,
)
from dialects.ub import ops


@meaning(ops.PoisonOp, lanewise=True)
def _poison(op: ops.PoisonOp, run: Interpreter) -> object:
    """A poison memref acts like a freed buffer: it can be passed on, but not accessed."""
    type_ = held_type(op.result.type)
    if not holds_numbers(type_):
        return op
    shape = tuple(size or 0 for size in type_.shape) if isinstance(type_, ShapedType) else ()
    if not isinstance(type_, BufferLike):
        return Data.unwritten(shape, element_of(type_))
    buffer = Buffer.new(run.heap, type_, shape, Storage.HEAP, op.origin)
    buffer.allocation.free(op.origin)
    return buffer


@meaning(ops.UnreachableOp)
def _unreachable(op: ops.UnreachableOp, run: Interpreter) -> None:
    raise Fault(FaultKind.ASSERTION, "this block must never run")
