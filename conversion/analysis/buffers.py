"""What single ops and values say about buffers. The analyses of whole functions build on this."""

from collections.abc import Sequence

from conversion.ir.builtin import UnrealizedConversionCastOp
from conversion.ir.core import Op, Value
from conversion.ir.effects import Effect, MemoryResource
from conversion.ir.interfaces import (
    AsyncLike,
    BranchLike,
    BufferSource,
    ChoiceLike,
    FunctionLike,
    LoopLike,
    ReturnLike,
)
from conversion.ir.traits import IsolatedFromAbove, SelectLike, Terminator, ViewLike
from conversion.ir.types import BufferLike

READS, WRITES, FREES, CAPTURES = (
    frozenset(effect for effect in map(Effect, range(32)) if wanted in effect)
    for wanted in (Effect.READ, Effect.WRITE, Effect.FREE, Effect.CAPTURE)
)
"""`effect in WRITES` means `Effect.WRITE in effect`, which is slower to test."""

ALLOCATED_BY_PASS, FREED_BY_PASS = "allocated by a pass", "freed by a pass"
"""Notes on the origin of the ops that the `allocate` and `deallocate` callbacks build.

An op with such a note counts as an allocation on the heap, or as a free, whatever its class.
"""

_UNKNOWN = Effect.READ | Effect.WRITE | Effect.CAPTURE


def is_buffer(value: Value) -> bool:
    """Whether the value refers to memory."""
    return isinstance(value.type, BufferLike)


def resource_of(buffer: Value) -> MemoryResource | None:
    """The kind of memory that the defining op provides; None if `buffer` may alias an operand."""
    op = buffer.owner
    if isinstance(op, BufferSource):
        is_ours = op.resource is MemoryResource.FOREIGN and op.origin.note is ALLOCATED_BY_PASS
        return MemoryResource.HEAP if is_ours else op.resource
    if not isinstance(op, Op):
        return None
    if op.effects is None:
        return MemoryResource.HEAP if op.origin.note is ALLOCATED_BY_PASS else None
    return MemoryResource.HEAP if Effect.ALLOCATE in op.effects else None


def is_allocation(buffer: Value) -> bool:
    """Whether the op that defines `buffer` makes new memory for it."""
    return resource_of(buffer) not in (None, MemoryResource.GLOBAL)


def base_of(buffer: Value, known: dict[Value, Value] | None = None) -> Value:
    """The buffer that `buffer` is a view of, through any number of views; or itself.

    `known` remembers the answers, so that a long chain of views is walked once.
    """
    views = []
    while isinstance(buffer.owner, ViewLike) and not (known and buffer in known):
        views.append(buffer)
        buffer = buffer.owner.operands[0]
    if known is not None:
        buffer = known.get(buffer, buffer)
        known.update(dict.fromkeys(views, buffer))
    return buffer


def passes_on(op: Op) -> bool:
    """Whether `op` only forwards its operands: a branch, a loop, a select, a yield or a return."""
    if isinstance(op, ReturnLike):
        return isinstance(op.parent_op, ChoiceLike | LoopLike | FunctionLike)
    return isinstance(op, (BranchLike, LoopLike, SelectLike))


def buffer_effects(op: Op) -> Sequence[Effect]:
    """What `op` may do to each buffer operand. Handle calls and `passes_on` ops before asking.

    An unknown op, an unrealized cast and any other terminator may read, write and capture them.
    """
    effects = op.operand_effects()
    if effects is None and op.origin.note is FREED_BY_PASS:
        return (Effect.FREE,) * len(op.operands)
    if effects is None or isinstance(op, (Terminator, UnrealizedConversionCastOp)):
        return (_UNKNOWN,) * len(op.operands)
    return effects


def may_capture(kind: type[Op]) -> bool:
    """Whether `buffer_effects` may hold `CAPTURE` for ops of the class."""
    is_declared = not CAPTURES.isdisjoint(kind.declaration.operand_effects)
    is_opaque = kind.effects is None or issubclass(kind, Terminator | UnrealizedConversionCastOp)
    return is_declared or is_opaque or issubclass(kind, AsyncLike)


def may_run_later(op: Op) -> bool:
    """Whether the regions of `op` may still be running when the next op starts."""
    if not op.regions:
        return False
    if isinstance(op, AsyncLike):
        return bool(op.completion)
    return op.effects is None and not (
        op.has_recursive_effects or isinstance(op, IsolatedFromAbove)
    )


def runs_concurrently(op: Op) -> bool:
    """Whether several runs of the regions of `op` may be under way at once."""
    return not isinstance(op, ChoiceLike | LoopLike)


def values_used_in(op: Op) -> list[Value]:
    """The values from outside that the regions of `op` use."""
    inside = op.walk()
    members = set(inside)
    used = dict.fromkeys(value for inner in inside[1:] for value in inner.operands)
    return [value for value in used if value.block.parent_op not in members]
