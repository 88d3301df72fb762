"""Lists of buffers to free later, for those that are still in use when they go out of scope.

A list is two buffers: a table of chunks, each twice as long as the one before, and a header. The
chunks hold base buffers. There is one list for each scope, element type and memory space.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from conversion import (
    I1,
    I64,
    INDEX,
    Block,
    IndexType,
    MemRefType,
    Op,
    Region,
    Rewriter,
    Value,
    expect,
)
from conversion.analysis import exits_of
from dialects.arith.ops import CmpIOp, ConstantOp, IndexCastOp, SelectOp, TruncIOp
from dialects.bufferization.deallocation.captured import OuterScope, Scope, entry_type
from dialects.bufferization.interface.builder.conditions import ConditionBuilder
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.common.windows import Index, Window
from dialects.memref import ops as memref
from dialects.memref.hardware import AtomicRMWOp
from dialects.scf import ops as scf

_LAST_CHUNK, _FILLED, _LOCK = range(3)
"""The header: the index of the last chunk, how many entries that has, and a spin lock."""

_HEADER = MemRefType((3,), I64)
_MOST_CHUNKS = 48
"""Enough for more entries than fit in memory, since each chunk doubles."""


def list_types(entry: MemRefType) -> tuple[MemRefType, MemRefType]:
    """The types of the table and the header."""
    return MemRefType((_MOST_CHUNKS,), MemRefType((None,), entry)), _HEADER


class FreeList(NamedTuple):
    """One list, and the code that works on it."""

    table: Value[MemRefType]
    header: Value[MemRefType]

    @staticmethod
    def create(build: ConditionBuilder, entry: MemRefType) -> "FreeList":
        """Builds an empty list."""
        insert = build.builder.insert
        new = FreeList(*(insert(memref.AllocOp(type_)).result for type_ in list_types(entry)))
        new._add_chunk(build, 0, 1)
        new._set(build, _LOCK, 0)
        return new

    def push(self, build: ConditionBuilder, buffer: Value, is_concurrent: bool) -> None:
        """Builds the code that appends `buffer`, under the lock if others may do so at once."""
        insert, entry = build.builder.insert, entry_type(buffer)
        assert entry is not None
        base = insert(memref.ReinterpretCastOp.of([buffer], Window((0,), (), ()), entry)).result
        if is_concurrent:
            self._lock(build)
        last, filled = self._get(build, _LAST_CHUNK), self._get(build, _FILLED)
        chunk = _element(build, self.table, last)
        insert(memref.StoreOp(base, chunk, [filled]))
        filled = build.value(build.add(filled, 1))
        self._set(build, _FILLED, filled)
        build.only_if(
            insert(CmpIOp("eq", filled, build.value(build.size(chunk, 0)))).result,
            lambda: self._add_chunk(build, build.add(last, 1), build.multiply(filled, 2)),
        )
        if is_concurrent:
            self._swap_lock(build, 0)

    def free(self, build: ConditionBuilder) -> None:
        """Builds the code that frees all entries, and the list."""
        insert = build.builder.insert
        last, filled = self._get(build, _LAST_CHUNK), self._get(build, _FILLED)
        with _loop(build, build.add(last, 1)) as index:
            chunk = _element(build, self.table, index)
            is_last = insert(CmpIOp("eq", index, last)).result
            count = insert(SelectOp(is_last, filled, build.value(build.size(chunk, 0)))).result
            with _loop(build, count) as position:
                build.deallocate(_element(build, chunk, position))
            insert(memref.DeallocOp(chunk))
        for buffer in self:
            insert(memref.DeallocOp(buffer))

    def _add_chunk(self, build: ConditionBuilder, index: Index, capacity: Index) -> None:
        type_ = self.table.type.element
        assert isinstance(type_, MemRefType)
        chunk = build.builder.insert(memref.AllocOp(type_, None, [build.value(capacity)])).result
        build.builder.insert(memref.StoreOp(chunk, self.table, [build.value(index)]))
        self._set(build, _LAST_CHUNK, index)
        self._set(build, _FILLED, 0)

    def _get(self, build: ConditionBuilder, field: int) -> Value[IndexType]:
        load = build.builder.insert(memref.LoadOp(self.header, [build.value(field)], I64))
        return build.value(build.builder.insert(IndexCastOp(load.result, INDEX)).result)

    def _set(self, build: ConditionBuilder, field: int, number: Index) -> None:
        wide = build.builder.insert(IndexCastOp(build.value(number), I64)).result
        build.builder.insert(memref.StoreOp(wide, self.header, [build.value(field)]))

    def _swap_lock(self, build: ConditionBuilder, state: int) -> Value:
        new = build.builder.insert(ConstantOp.of(state, I64)).result
        swap = AtomicRMWOp("assign", new, self.header, [build.value(_LOCK)])
        return build.builder.insert(swap).result

    def _lock(self, build: ConditionBuilder) -> None:
        builder, test = build.builder, Block()
        builder.insert(scf.WhileOp((), (), Region(test), Region(Block((), [scf.YieldOp()]))))
        with builder.excursion():
            builder.at_end(test)
            was_taken = builder.insert(TruncIOp(self._swap_lock(build, 1), I1)).result
            builder.insert(scf.ConditionOp(build.flag(was_taken), ()))


def _element(
    build: ConditionBuilder, buffers: Value[MemRefType], index: Value[IndexType]
) -> Value[MemRefType]:
    load = build.builder.insert(memref.LoadOp(buffers, [index], buffers.type.element))
    return expect(load.result, MemRefType)


@contextmanager
def _loop(build: ConditionBuilder, count: Index) -> Iterator[Value[IndexType]]:
    """What the `with` block builds runs for each index below `count`."""
    builder, body = build.builder, Block([INDEX])
    builder.insert(
        scf.ForOp(build.value(0), build.value(count), build.value(1), (), (), Region(body))
    )
    with builder.excursion():
        builder.before(builder.at_end(body).insert(scf.YieldOp()))
        yield build.value(body.arguments[0])


class FreeLists:
    """The lists of one function, each built where it is first needed."""

    def __init__(self, function: Op, options: BufferizationOptions) -> None:
        self._function, self._rewriter = function, Rewriter()
        self._build = ConditionBuilder(self._rewriter, options)
        self._lists: dict[tuple[Scope, MemRefType], FreeList] = {}

    def of(self, scope: Scope, entry: MemRefType) -> FreeList:
        """The list of a scope. That of the caller must have been received."""
        if (scope, entry) not in self._lists:
            block = scope if isinstance(scope, Block) else self._function.regions[0].entry
            self._rewriter.at(self._function).at_start(block)
            self._lists[scope, entry] = FreeList.create(self._build, entry)
        return self._lists[scope, entry]

    def receive(self, entry: MemRefType) -> FreeList:
        """Adds the two arguments through which the caller passes a list."""
        block = self._function.regions[0].entry
        added = (self._rewriter.add_argument(block, type_) for type_ in list_types(entry))
        table, header = (expect(argument, MemRefType) for argument in added)
        found = self._lists[OuterScope.CALLER, entry] = FreeList(table, header)
        return found

    def free_all(self) -> None:
        """Frees each list at the end of its scope, after all else that is built there."""
        for (scope, _), found in self._lists.items():
            ends = exits_of(self._function) if scope is OuterScope.FUNCTION else []
            for end in [scope.terminator] if isinstance(scope, Block) else ends:
                self._rewriter.at(end)
                found.free(self._build)
