"""Lets a loaded tensor live in the global itself, which drops its copies out and back in.

A *snapshot* is the buffer that a load copies a global to. As in a register allocator, the two can
be one unless they interfere: one of them is written while the other is live, other than by a copy
between them. A global is live at each exit of a function, and at each call that may read it. A
snapshot that is live while another of its global is written keeps its copy too.

Liveness is solved backward for all of them at once, with a bit for each.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from conversion import (
    Block,
    ChoiceLike,
    Dominance,
    FunctionLike,
    Op,
    Region,
    Rewriter,
    Value,
    is_dead,
    is_pure,
    ordered_blocks,
)
from conversion.analysis import Aliases, is_allocation
from conversion.support import post_order
from dialects.bufferization import (
    BufferBuilder,
    BufferizationOptions,
    Cause,
    as_buffer,
    without_casts,
)
from dialects.ml_program.state import Copy, State, names_of


class _Snapshot(NamedTuple):
    load: Op
    copy: Copy
    bit: int
    write_backs: list[Op]
    """The stores that copy all of it back."""
    returns: dict[Op, set[Value]]
    """The ops that return it, and under which names."""


def coalesce_copies(root: Op, options: BufferizationOptions) -> None:
    """Replaces each snapshot that interferes with nothing by its global."""
    state = State(root)
    loads: dict[Op, list[Op]] = {}
    for op, copy in state.copies.items():
        if not copy.is_store and not copy.bit & state.volatile:
            loads.setdefault(op.enclosing(FunctionLike) or root, []).append(op)
    chosen = [s for f, ops in loads.items() for s in _Interference(state, f, ops).free_snapshots()]
    rewriter = Rewriter()
    for snapshot in chosen:
        _copy_at_returns(snapshot, rewriter, options)
    for snapshot in chosen:
        for op in snapshot.write_backs:
            _erase_with_sources(op, rewriter)
        rewriter.erase_op(snapshot.load)
        allocation, source = snapshot.copy.other.owner, snapshot.copy.memory.owner
        assert isinstance(allocation, Op) and isinstance(source, Op)
        rewriter.replace_op(allocation, source.results)
        source.origin = source.origin.noting(None)  # it serves more than one copy now


def _copy_at_returns(
    snapshot: _Snapshot, rewriter: Rewriter, options: BufferizationOptions
) -> None:
    for op, names in snapshot.returns.items():
        buffers = BufferBuilder(rewriter.at(op), options, op.name)
        for index, value in enumerate(op.operands):
            if value in names:
                buffer = as_buffer(value)
                copy = buffers.duplicate_as(buffer, buffer.type, Cause("returned"))
                rewriter.set_operand(op, index, copy)


def _erase_with_sources(store: Op, rewriter: Rewriter) -> None:
    operands = store.operands
    rewriter.erase_op(store)
    for value in operands:
        if isinstance(value.owner, Op) and is_pure(value.owner) and is_dead(value.owner):
            rewriter.erase_op(value.owner)


class _Interference:
    """Finds which snapshots of one function must keep their copy."""

    def __init__(self, state: State, function: Op, loads: Sequence[Op]) -> None:
        self.state, self.function = state, function
        self.aliases: Aliases = state.aliases(function)
        self.snapshots: list[_Snapshot] = []
        self.of_global: dict[int, int] = {}
        """For the bit of each global, those of its snapshots."""
        self.used: dict[Op, int] = {}
        self.written: dict[Op, list[_Snapshot]] = {}
        self.own: dict[Op, int] = {}
        """For each load and each write-back, the bit of its snapshot."""
        self.interfering = 0
        self._live_in: dict[Block, int] = {}
        self._dominance = Dominance()
        for load in loads:
            self._add(load, state.copies[load])

    def _add(self, load: Op, copy: Copy) -> None:
        aliases, buffer = self.aliases, copy.other
        if buffer.type is not copy.memory.type or not is_allocation(buffer):
            return
        names = names_of(buffer, aliases)
        found = [aliases.uses.of(name) for name in names]
        is_lent = any(uses.captures or uses.frees for uses in found)
        if is_lent or any(self._may_outlive(buffer, name) for name in names):
            return
        bit = 1 << len(self.state.bits) + len(self.snapshots)
        snapshot = _Snapshot(load, copy, bit, [], {})
        self.snapshots.append(snapshot)
        self.of_global[copy.bit] = self.of_global.get(copy.bit, 0) | bit
        self.own[load] = bit
        certain = self._certain_names(buffer, names)
        for name, uses in zip(names, found, strict=True):
            for op in uses.returns:
                snapshot.returns.setdefault(op, set()).update(uses.views)
            for op in self.state.writers(uses):
                self.written.setdefault(op, []).extend([] if op is load else [snapshot])
            for op in uses.users:
                self.used[op] = self.used.get(op, 0) | (0 if op is load else bit)
                if name in certain and self._copies_back(op, copy):
                    snapshot.write_backs.append(op)
                    self.own[op] = bit

    def _may_outlive(self, buffer: Value, name: Value) -> bool:
        """Whether `name` may still be one run's snapshot when its load runs again."""
        start = name.owner.first if isinstance(name.owner, Block) else name.owner
        assert start is not None
        return name is not buffer and not self._dominance.is_available(buffer, start)

    def _certain_names(self, buffer: Value, names: Sequence[Value]) -> set[Value]:
        """Those of the names that are never another buffer."""
        aliases, family = self.aliases, set(names)
        mixed = (
            name
            for name in names
            if name in aliases.new
            or name in aliases.outside
            or name in aliases.foreign
            or not family.issuperset(aliases.predecessors(name))
        )
        doubtful = post_order(
            [name for name in mixed if name is not buffer], lambda n: aliases.successors.get(n, ())
        )
        return family.difference(doubtful)

    def _copies_back(self, op: Op, load: Copy) -> bool:
        """A view of the global's own type is the whole snapshot, with each element in place."""
        store = self.state.copies.get(op)
        if store is None or not store.is_store or store.bit != load.bit:
            return False
        return load.memory.type in (store.other.type, without_casts(store.other).type)

    def free_snapshots(self) -> list[_Snapshot]:
        """The snapshots that interfere with nothing."""
        at_exit = (1 << len(self.state.bits)) - 1
        before = None
        while self.snapshots and before != self._live_in:
            before = dict(self._live_in)
            self._region(self.function.regions[0], at_exit)
        return [snapshot for snapshot in self.snapshots if not snapshot.bit & self.interfering]

    def _region(self, region: Region, live_after: int) -> int:
        for block in reversed(ordered_blocks(region)):
            live = 0 if block.successors else live_after
            for successor in block.successors:
                live |= self._live_in.get(successor, 0)
            for op in reversed(block):
                live = self._op(op, live)
            self._live_in[block] = live
        return self._live_in[region.entry] if region.blocks else live_after

    def _op(self, op: Op, live: int) -> int:
        """What is live before `op`, given what is after it. Also notes interferences."""
        reads, writes, _ = self.state.footprint(op)
        needed, own = reads | self.used.get(op, 0), self.own.get(op, 0)
        if op in self.aliases.order.end:
            live = self._regions_of(op, live)
        for snapshot in self.written.get(op, ()):
            self.interfering |= (live | needed) & self.of_global[snapshot.copy.bit] & ~snapshot.bit
            if (live | needed) & snapshot.copy.bit:
                self.interfering |= snapshot.bit
        copy = self.state.copies.get(op)
        for bit in _each_bit(writes):
            self.interfering |= (live | needed) & self.of_global.get(bit, 0) & ~own
        killed = 0 if copy is None else copy.bit if copy.is_store else own
        return live & ~killed | needed

    def _regions_of(self, op: Op, live_after: int) -> int:
        if isinstance(op, ChoiceLike):
            arms = [self._region(region, live_after) for region in op.regions]
            return reduce(or_, arms, 0 if len(arms) > 1 or op.results else live_after)
        live = live_after  # the regions may run any number of times, in any order
        for region in op.regions:
            live |= self._live_in.get(region.entry, 0) if region.blocks else 0
        return reduce(or_, (self._region(region, live) for region in op.regions), live)


def _each_bit(mask: int) -> Iterator[int]:
    while mask:
        yield (lowest := mask & -mask)
        mask ^= lowest
