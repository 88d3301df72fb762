"""The buffers of each function: when each is live, and where it lies."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from typing import Literal

from conversion import (
    BufferSource,
    FunctionLike,
    MemoryResource,
    Op,
    Value,
    ViewLike,
    constant_int,
    get_analysis,
)
from conversion.analysis import (
    Aliases,
    BufferUses,
    CalleeEffects,
    CallGraph,
    is_buffer,
    origins_of_call,
    resource_of,
    result_origins,
)
from conversion.support import post_order
from dialects.bufferization.reports.sizes import Size
from dialects.memref.ops import DeallocOp, ViewOp

Kind = Literal["heap", "stack", "returned", "arena", "packed"]


@dataclass(frozen=True, eq=False)
class Lifetime:
    """A buffer, live from the step `first` up to and including `last`."""

    buffer: Value
    op: Op
    kind: Kind
    """An `arena` is an allocation that only holds `packed` buffers."""
    size: Size
    first: int
    last: int
    arena: "Lifetime | None" = None
    offset: int = 0
    """Where a packed buffer starts in its arena."""


@dataclass(frozen=True)
class MemoryMap:
    """The memory that one function allocates, or gets from its callees."""

    function: FunctionLike
    steps: Sequence[Op]
    """The ops that touch memory, in order. A loop's body is there once."""
    buffers: Sequence[Lifetime]

    @cached_property
    def live_bytes(self) -> list[int]:
        """For each step, the bytes of the buffers that are live."""
        return self._total_without("arena")

    @cached_property
    def allocated_bytes(self) -> list[int]:
        """For each step, the bytes that are held: an arena counts whole."""
        return self._total_without("packed")

    def _total_without(self, kind: Kind) -> list[int]:
        changes = [0] * (len(self.steps) + 1)
        for buffer in self.buffers:
            if buffer.kind != kind:
                changes[buffer.first] += buffer.size.bytes
                changes[buffer.last + 1] -= buffer.size.bytes
        return list(accumulate(changes[:-1]))


class _Mapper:
    def __init__(self, aliases: Aliases) -> None:
        self.aliases, self.uses, self.order = aliases, aliases.uses, aliases.order
        self.steps = list(filter(_is_step, self.order.start))
        self.positions = [self.order.start[op] for op in self.steps]

    def buffers(self) -> Iterator[Lifetime]:
        for op in self.steps:
            for buffer in op.results:
                if resource_of(buffer) is MemoryResource.STACK:
                    yield self._lifetime(buffer, op, "stack", self._until_end(op))
                elif buffer in self.aliases.new:
                    yield from self._on_heap(buffer, op)

    def _on_heap(self, buffer: Value, op: Op) -> Iterator[Lifetime]:
        names = post_order([buffer], lambda base: self.aliases.successors.get(base, ()))
        all_uses = [self.uses.of(name) for name in names]
        is_returned = any(uses.returns for uses in all_uses)
        span = self._until_end(op)
        if not is_returned and any(uses.frees for uses in all_uses):
            users = (user for uses in all_uses for user in uses.users)
            span = span[0], max(span[0], *map(self.order.finish, users))
        if is_returned or not (views := _packed_views(buffer)):
            yield self._lifetime(buffer, op, "returned" if is_returned else "heap", span)
            return
        yield (arena := self._lifetime(buffer, op, "arena", span))
        for view, offset in views.items():
            yield self._lifetime(
                view.result, view, "packed", self.uses.live_range(view.result), arena, offset
            )

    def _until_end(self, op: Op) -> tuple[int, int]:
        return self.order.start[op], self.order.end[self.order.root]

    def _lifetime(
        self,
        buffer: Value,
        op: Op,
        kind: Kind,
        span: tuple[int, int],
        arena: Lifetime | None = None,
        offset: int = 0,
    ) -> Lifetime:
        last = max(bisect_right(self.positions, span[1]) - 1, 0)
        first = min(bisect_left(self.positions, span[0]), last)
        return Lifetime(buffer, op, kind, Size.of(buffer.type), first, last, arena, offset)


def _is_step(op: Op) -> bool:
    touches_memory = any(map(is_buffer, (*op.operands, *op.results)))
    is_global = isinstance(op, BufferSource) and op.resource is MemoryResource.GLOBAL
    return touches_memory and not isinstance(op, ViewLike) and not is_global


def _packed_views(buffer: Value) -> dict[ViewOp, int]:
    """The views of an arena and their offsets; none if it is some other buffer."""
    views = {}
    for user in buffer.users:
        if isinstance(user, ViewOp) and (offset := constant_int(user.byte_shift)) is not None:
            views[user] = offset
        elif not isinstance(user, DeallocOp):
            return {}
    return views


def memory_maps(root: Op) -> list[MemoryMap]:
    """A map for each function that has a body, in order."""
    callees = CalleeEffects(get_analysis(CallGraph, root))
    origins_of = partial(origins_of_call, callees.calls, result_origins(callees))
    maps = []
    for function in (f for f in callees.calls.calls if not f.is_declaration):
        mapper = _Mapper(Aliases(get_analysis(BufferUses, function, callees), origins_of))
        maps.append(MemoryMap(function, mapper.steps, list(mapper.buffers())))
    return maps
