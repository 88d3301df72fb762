"""The buffers of each function: when each is live, and where it lies."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from dialects.bufferization.reports.sharing import packed_views, turns_of
from dialects.bufferization.reports.sizes import Size
from dialects.memref.ops import ViewOp

Kind = Literal["heap", "stack", "returned", "arena", "workspace", "packed", "pooled"]
_HOLDERS = ("arena", "workspace")


@dataclass(frozen=True, eq=False)
class Lifetime:
    """A buffer, live from the step `first` up to and including `last`."""

    buffer: Value
    op: Op
    kind: Kind
    """An `arena` is an allocation that only holds others: `packed` buffers, which lie side by
    side, or `pooled` ones, which take turns. A `workspace` is an arena from a caller or a global.
    """
    size: Size
    first: int
    last: int
    arena: "Lifetime | None" = None
    offset: int = 0
    """Where the buffer starts in its arena."""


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
        return self._total(each for each in self.buffers if each.kind not in _HOLDERS)

    @cached_property
    def allocated_bytes(self) -> list[int]:
        """For each step, the bytes that are held: an arena counts whole."""
        return self._total(each for each in self.buffers if each.arena is None)

    def _total(self, buffers: Iterable[Lifetime]) -> list[int]:
        changes = [0] * (len(self.steps) + 1)
        for buffer in buffers:
            changes[buffer.first] += buffer.size.bytes
            changes[buffer.last + 1] -= buffer.size.bytes
        return list(accumulate(changes[:-1]))


class _Mapper:
    def __init__(self, aliases: Aliases) -> None:
        self.aliases, self.uses, self.order = aliases, aliases.uses, aliases.order
        self.steps = list(filter(_is_step, self.order.start))
        self.positions = [self.order.start[op] for op in self.steps]

    def buffers(self) -> Iterator[Lifetime]:
        yield from self._in_workspaces()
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
        kind: Kind = "returned" if is_returned else "heap"
        if not is_returned and (views := packed_views(buffer)):
            yield from self._packed(self._lifetime(buffer, op, "arena", span), views)
        elif len(turns := turns_of(buffer, self.uses)) > 1:
            yield (slot := self._lifetime(buffer, op, "arena", span))
            *earlier, last = turns
            for turn in earlier:
                yield self._lifetime(turn.buffer, turn.op, "pooled", (turn.first, turn.last), slot)
            # Only the last one can be returned or passed on, and so outlive its own users.
            kind = kind if is_returned else "pooled"
            yield self._lifetime(last.buffer, last.op, kind, (last.first, span[1]), slot)
        else:
            yield self._lifetime(buffer, op, kind, span)

    def _in_workspaces(self) -> Iterator[Lifetime]:
        function = self.order.root
        sources = [(argument, function) for argument in function.regions[0].entry.arguments]
        sources += [(op.results[0], op) for op in self.order.start if _is_global(op)]
        for buffer, op in sources:
            if views := packed_views(buffer):
                whole = self._lifetime(buffer, op, "workspace", self._until_end(function))
                yield from self._packed(whole, views)

    def _packed(self, arena: Lifetime, views: Mapping[ViewOp, int]) -> Iterator[Lifetime]:
        yield arena
        for view in sorted(views, key=self.order.start.__getitem__):
            turns = turns_of(view.result, self.uses)
            for turn in turns:
                op, span = view if len(turns) == 1 else turn.op, (turn.first, turn.last)
                yield self._lifetime(turn.buffer, op, "packed", span, arena, views[view])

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
    return touches_memory and not isinstance(op, ViewLike) and not _is_global(op)


def _is_global(op: Op) -> bool:
    return isinstance(op, BufferSource) and op.resource is MemoryResource.GLOBAL


def memory_maps(root: Op) -> list[MemoryMap]:
    """A map for each function that has a body, in order."""
    callees = CalleeEffects(get_analysis(CallGraph, root))
    origins_of = partial(origins_of_call, callees.calls, result_origins(callees))
    maps = []
    for function in (f for f in callees.calls.calls if not f.is_declaration):
        mapper = _Mapper(Aliases(get_analysis(BufferUses, function, callees), origins_of))
        maps.append(MemoryMap(function, mapper.steps, list(mapper.buffers())))
    return maps
