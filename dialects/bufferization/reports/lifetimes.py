"""The buffers of each function: when each is live, and where it lies."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Literal

from conversion import (
    CallGraph,
    CallLike,
    FunctionLike,
    Op,
    Timeline,
    Value,
    ViewLike,
    constant_int,
)
from conversion.support import post_order
from dialects.bufferization.deallocation.references import Origins, References, is_buffer
from dialects.bufferization.optimize.accesses import Accesses
from dialects.bufferization.reports.sizes import Size
from dialects.bufferization.usage import Memory
from dialects.memref.ops import AllocaOp, ViewOp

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
    def __init__(self, accesses: Accesses, references: References) -> None:
        self.accesses, self.references, self.timeline = accesses, references, accesses.timeline
        self.steps = list(filter(_is_step, self.timeline.start))
        self.moments = [self.timeline.start[op] for op in self.steps]
        self.later_names: dict[Value, list[Value]] = {}
        for root, visible in references.refers.items():
            for source in references.incoming.get(root) or visible:
                self.later_names.setdefault(source, []).append(root)

    def buffers(self) -> Iterator[Lifetime]:
        for op in self.steps:
            for buffer in op.results:
                if isinstance(op, AllocaOp):
                    yield self._lifetime(buffer, op, "stack", self._until_end(op))
                elif buffer in self.references.new:
                    yield from self._on_heap(buffer, op)

    def _on_heap(self, buffer: Value, op: Op) -> Iterator[Lifetime]:
        names = post_order([buffer], lambda root: self.later_names.get(root, ()))
        usages = [self.accesses.of(name) for name in names]
        is_returned = any(usage.returns for usage in usages)
        span = self._until_end(op)
        if not is_returned and any(usage.frees for usage in usages):
            users = (user for usage in usages for user in usage.users)
            span = span[0], max(span[0], *map(self.timeline.finish, users))
        if is_returned or not (views := _packed_views(buffer)):
            yield self._lifetime(buffer, op, "returned" if is_returned else "heap", span)
            return
        yield (arena := self._lifetime(buffer, op, "arena", span))
        for view, offset in views.items():
            span = self.accesses.span(view)
            yield self._lifetime(view.result, view, "packed", span, arena, offset)

    def _until_end(self, op: Op) -> tuple[int, int]:
        return self.timeline.start[op], self.timeline.end[self.timeline.root]

    def _lifetime(
        self,
        buffer: Value,
        op: Op,
        kind: Kind,
        span: tuple[int, int],
        arena: Lifetime | None = None,
        offset: int = 0,
    ) -> Lifetime:
        last = max(bisect_right(self.moments, span[1]) - 1, 0)
        first = min(bisect_left(self.moments, span[0]), last)
        return Lifetime(buffer, op, kind, Size.of(buffer.type), first, last, arena, offset)


def _is_step(op: Op) -> bool:
    touches_memory = any(map(is_buffer, (*op.operands, *op.results)))
    return touches_memory and not isinstance(op, ViewLike) and op.name != "memref.get_global"


def _packed_views(buffer: Value) -> dict[ViewOp, int]:
    """The views of an arena and their offsets; none if it is some other buffer."""
    views = {}
    for user in buffer.users:
        if isinstance(user, ViewOp) and (offset := constant_int(user.byte_shift)) is not None:
            views[user] = offset
        elif user.name != "memref.dealloc":
            return {}
    return views


def memory_maps(root: Op) -> list[MemoryMap]:
    """A map for each function that has a body, in order."""
    calls = CallGraph(root)
    memory, maps, results = Memory(calls), {}, dict[FunctionLike | None, list[Origins]]()

    def origins_of(call: CallLike) -> list[Origins]:
        buffers = frozenset(i for i, value in enumerate(call.call_arguments) if is_buffer(value))
        return results.get(calls.callee.get(call)) or [Origins(buffers, True)] * len(call.results)

    for function in (f for group in calls.groups for f in group if not f.is_declaration):
        references = References(timeline := Timeline(function), origins_of)
        results[function] = _result_origins(function, references)
        mapper = _Mapper(Accesses(timeline, memory), references)
        maps[function] = MemoryMap(function, mapper.steps, list(mapper.buffers()))
    return [maps[function] for function in root.find(FunctionLike) if function in maps]


def _result_origins(function: FunctionLike, references: References) -> list[Origins]:
    origins = [Origins()] * len(function.signature_type.results)
    for end in function.returns():
        for index, value in enumerate(end.operands):
            if is_buffer(value):
                origins[index] = origins[index].widened(references.origins(value, lambda _: False))
    return origins
