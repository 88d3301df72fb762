"""Which ops read and write the buffers of the globals, also through calls.

Sets of globals and of arguments are bit masks. Code out of sight, which is a declaration or an
unknown op, may access the public globals, and call the functions whose address is taken.
"""

from collections.abc import Collection, Iterable
from functools import cached_property, partial, reduce
from operator import or_
from typing import NamedTuple

from conversion import CallLike, FunctionLike, Op, StringAttr, Value, get_analysis
from conversion.analysis import (
    Aliases,
    BufferUses,
    CalleeEffects,
    CallGraph,
    Origins,
    Uses,
    is_buffer,
    may_run_later,
    origins_of_call,
    result_origins,
)
from conversion.support import post_order
from dialects.memref import ops as memref

LOADED, STORED = "made for a load", "made for a store"
"""As the `note` of its origin, these say that a `get_global` serves one copy."""


class Copy(NamedTuple):
    """A copy of a whole global, out of it or into it."""

    memory: Value
    """The buffer of the global."""
    other: Value
    bit: int
    is_store: bool


class Footprint(NamedTuple):
    """What an op, or a function, may access."""

    reads: int = 0
    writes: int = 0
    written_arguments: int = 0

    def join(self, other: "Footprint") -> "Footprint":
        """What covers both."""
        return Footprint(*map(or_, self, other))


def _joined(footprints: Iterable[Footprint]) -> Footprint:
    return reduce(Footprint.join, footprints, Footprint())


class State:
    """The accesses to the mutable globals in `root`."""

    def __init__(self, root: Op) -> None:
        self.calls = calls = get_analysis(CallGraph, root)
        self.callees = CalleeEffects(calls)
        self.copies: dict[Op, Copy] = {}
        self.bits: dict[memref.GlobalOp, int] = {}
        self.volatile = 0
        """The globals that may be accessed at any time, as by a task."""
        for op in root.find(memref.GetGlobalOp):
            definition = calls.symbols.lookup(op, op.global_name)
            if isinstance(definition, memref.GlobalOp) and not definition.constant:
                self._add(op, self.bits.setdefault(definition, 1 << len(self.bits)))
        public = sum(bit for definition, bit in self.bits.items() if definition.is_public)
        self._unseen = Footprint(public, public)
        self._summaries: dict[Op, Footprint] = {}
        if self.copies:
            self._summarize_all()
            self._find_volatile(root, is_in_order=False)

    def _add(self, source: memref.GetGlobalOp, bit: int) -> None:
        """A callback may have built the copy, so it is known only by its operands."""
        memory = source.result
        for op in memory.users:
            buffers = list(filter(is_buffer, op.operands))
            is_plain = len(memory.users) == 1 and len(set(buffers)) == 2 and not op.results
            if source.origin.note in (LOADED, STORED) and is_plain:
                other = next(buffer for buffer in buffers if buffer is not memory)
                self.copies[op] = Copy(memory, other, bit, source.origin.note is STORED)
            else:
                self.volatile |= bit

    def _summarize_all(self) -> None:
        calls, summaries = self.calls, self._summaries
        for _ in range(2 if calls.referenced else 1):
            for group in calls.groups:
                calls.solve_group(
                    group, summaries, lambda _: Footprint(), self._summarize, Footprint.join
                )
            called_back = (summaries.get(function, Footprint()) for function in calls.referenced)
            self._unseen = _joined([self._unseen, *called_back])

    def _summarize(self, function: FunctionLike) -> Footprint:
        aliases, written = self.aliases(function), 0
        for argument in filter(is_buffer, function.regions[0].entry.arguments):
            names = [aliases.uses.of(base) for base in names_of(argument, aliases)]
            if any(uses.captures or self.writers(uses) for uses in names):
                written |= 1 << argument.index
        total = _joined(map(self.footprint, function.walk()[1:]))
        return total._replace(written_arguments=written)

    def aliases(self, function: Op) -> Aliases:
        """Which buffers of a function may be which."""
        uses = get_analysis(BufferUses, function, self.callees)
        return Aliases(uses, partial(origins_of_call, self.calls, self._origins))

    @cached_property
    def _origins(self) -> dict[Op, list[Origins]]:
        return result_origins(self.callees)

    def _find_volatile(self, op: Op, is_in_order: bool) -> None:
        is_in_order = isinstance(op, FunctionLike) or (is_in_order and not may_run_later(op))
        for inner in (inner for r in op.regions for block in r.blocks for inner in block):
            if inner.regions:
                self._find_volatile(inner, is_in_order)
            elif not is_in_order and (inner in self.copies or isinstance(inner, CallLike)):
                reads, writes, _ = self.footprint(inner)
                self.volatile |= reads | writes

    def footprint(self, op: Op) -> Footprint:
        """What `op` itself may access, without the ops in its regions."""
        if copy := self.copies.get(op):
            return Footprint(writes=copy.bit) if copy.is_store else Footprint(reads=copy.bit)
        if isinstance(op, CallLike) and (callee := self.calls.callee(op)) in self._summaries:
            assert callee is not None
            return self._summaries[callee]
        return self._unseen if op.effects is None else Footprint()

    def writers(self, uses: Uses) -> list[Op]:
        """`uses.writes`, without the calls whose callee only reads the buffer."""
        views = set(uses.views)
        return [op for op in uses.writes if not self._only_reads(op, views)]

    def _only_reads(self, op: Op, views: Collection[Value]) -> bool:
        if not isinstance(op, CallLike) or (callee := self.calls.callee(op)) is None:
            return False
        indices = [index for index, value in enumerate(op.call_arguments) if value in views]
        if summary := self._summaries.get(callee):
            return not any(summary.written_arguments >> index & 1 for index in indices)
        return all(_is_only_read(callee, index) for index in indices)


def names_of(base: Value, aliases: Aliases) -> list[Value]:
    """The base, and those that control flow or a call may pass its buffer to."""
    return post_order([base], lambda each: aliases.successors.get(each, ()))


def _is_only_read(declaration: FunctionLike, index: int) -> bool:
    access = declaration.argument_attribute(index, "bufferization.access")
    is_read = isinstance(access, StringAttr) and "write" not in access.value
    return is_read or declaration.is_argument_writable(index) is False
