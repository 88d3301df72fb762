"""What a program that frees buffers itself leaves for deallocation to do.

A new buffer that the program frees on every path keeps its frees. Any other `memref.dealloc` gives
up the buffers that deallocation manages: it is erased if it can meet no others, and else guarded
at run time so that it frees only those others.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from conversion import Block, CallLike, ChoiceLike, Op, Value
from conversion.analysis import (
    FREES,
    Aliases,
    BufferUses,
    buffer_effects,
    is_allocation,
    is_buffer,
    passes_on,
    resource_of,
)
from conversion.support import post_order
from dialects.bufferization.attributes import is_marked_manual
from dialects.memref import ops as memref


class Consumed(NamedTuple):
    """The arguments that a function may take over, so that its callers must not free them."""

    freed: frozenset[int] = frozenset()
    stored: frozenset[int] = frozenset()

    def join(self, other: "Consumed") -> "Consumed":
        """What covers both."""
        return Consumed(self.freed | other.freed, self.stored | other.stored)


class ExistingFrees:
    """Sorts the bases of a function by who frees them.

    With `borrows_arguments`, the function is known to free none of its arguments.
    """

    def __init__(
        self,
        aliases: Aliases,
        consumed_by: Callable[[CallLike], Consumed],
        handovers: Mapping[Op, Sequence[Value]],
        borrows_arguments: bool = False,
    ) -> None:
        self.aliases, self._consumed_by = aliases, consumed_by
        self.frees: dict[Op, Value] = {}
        """Each `memref.dealloc`, with the base that it frees."""
        self.stored: dict[Value, Op] = {}
        """The bases that may be stored in memory, each with an op that stores it."""
        self.program_owned = set(filter(is_marked_manual, aliases.new))
        """The bases that are the program's to free, because it says so or frees them unseen."""
        self.manual: set[Value] = set(self.program_owned)
        """All bases that deallocation leaves alone."""
        self.superseded: list[Op] = []
        self.guarded: list[Op] = []
        self.loaded_later: list[tuple[Op, Value]] = []
        """The bases that are stored only locally, each with the ops that load and use it."""
        self.consumed = Consumed()
        self._readers: dict[Value, list[Op] | None] = {}
        self.taken: dict[Op, list[Value]] = {}
        """The calls and other ops that may free buffers, with their bases."""
        kinds = set(filter(_may_take_over, set(map(type, aliases.order.start))))
        for op in aliases.order.start if kinds else ():
            if type(op) in kinds and not passes_on(op):
                self._classify(op)
        for op in filter(handovers.get, aliases.order.start) if handovers else ():
            self.taken[op] = aliases.bases(handovers[op])
        if self.frees or self.taken or self.stored:
            self._sort_bases()
            self._sort_frees(borrows_arguments)

    def _classify(self, op: Op) -> None:
        base_of = self.aliases.base
        if isinstance(op, CallLike):
            consumed = self._consumed_by(op)
            given = list(enumerate(op.call_arguments))
            if freed := self.aliases.bases(value for i, value in given if i in consumed.freed):
                self.taken[op] = freed
            stored = self.aliases.bases(value for i, value in given if i in consumed.stored)
            self.stored |= dict.fromkeys(stored, op)
        elif isinstance(op, memref.DeallocOp):
            self.frees[op] = base_of(op.memref)
        elif isinstance(op, memref.StoreOp):
            if is_buffer(op.value):
                self._store(base_of(op.value), op.memref, op)
        else:
            pairs = zip(op.operands, buffer_effects(op), strict=True)
            if freed := self.aliases.bases(value for value, effect in pairs if effect in FREES):
                self.taken[op] = freed

    def _store(self, base: Value, container: Value, op: Op) -> None:
        """A stored buffer is the program's to free, unless it outlives all that can load it."""
        if container not in self._readers:
            self._readers[container] = _readers_through(container, self.aliases.uses)
        readers, maker = self._readers[container], container.owner
        if readers is None or not isinstance(maker, Op) or not maker.ancestor_in(base.block):
            self.stored[base] = op
        else:
            self.loaded_later += ((reader, base) for reader in (op, *readers))

    def sources_of(self, bases: Iterable[Value]) -> list[Value]:
        """The bases, and all that they may be."""
        aliases = self.aliases
        return post_order(bases, lambda b: [*aliases.predecessors(b), *aliases.siblings(b)])

    def _sort_bases(self) -> None:
        for base, op in list(self.stored.items()):
            if base in self.aliases.sources:
                self.stored |= dict.fromkeys(self.sources_of([base]), op)
        self.program_owned.update(self.sources_of(chain(*self.taken.values())))
        by_base: dict[Value, list[Op]] = {}
        for op, base in self.frees.items():
            by_base.setdefault(base, []).append(op)
        whole = (base for base, ops in by_base.items() if self._is_freed_wholly(base, ops))
        self.manual.update(self.program_owned, self.stored, whole)

    def _sort_frees(self, borrows_arguments: bool) -> None:
        aliases, uses = self.aliases, self.aliases.uses
        arguments = [] if borrows_arguments else uses.order.root.regions[0].entry.arguments
        outside = (base for base in aliases.outside if resource_of(base) is None)
        theirs = self._reached_from([*arguments, *outside, *aliases.foreign, *self.manual])
        ours = self._reached_from(aliases.new - self.manual)
        for op, base in self.frees.items():
            if base in ours:
                (self.guarded if base in theirs else self.superseded).append(op)
        freed = self.program_owned.union(self.sources_of(self.frees.values()))
        self.consumed = Consumed(
            frozenset(a.index for a in arguments if a in freed),
            frozenset(base.index for base in self.stored if uses.is_argument(base)),
        )

    def _reached_from(self, bases: Iterable[Value]) -> set[Value]:
        return set(post_order(bases, lambda base: self.aliases.successors.get(base, ())))

    def _is_freed_wholly(self, base: Value, frees: list[Op]) -> bool:
        """Whether the frees cover every path, and no other base may own the same allocation."""
        aliases = self.aliases
        is_unique = not (base in aliases.shared or aliases.sources.get(base))
        return base in aliases.new and is_unique and is_on_every_path(base.block, frees)


def _readers_through(container: Value, uses: BufferUses) -> list[Op] | None:
    """For each block, a user of the buffers loaded from there; None if one escapes or is freed."""
    users = container.users
    plain = memref.LoadOp, memref.StoreOp, memref.DeallocOp
    is_plain = all(isinstance(op, plain) for op in users)
    if not is_plain or not is_allocation(container) or uses.of(container).captures:
        return None
    loaded = [uses.of(op.result) for op in users if isinstance(op, memref.LoadOp)]
    if any(not found.is_local or found.frees for found in loaded):
        return None
    return [*{op.block: op for found in loaded for op in found.users}.values()]


def _may_take_over(kind: type[Op]) -> bool:
    """Whether ops of the class may free or store a buffer."""
    frees = not FREES.isdisjoint(kind.declaration.operand_effects)
    return frees or kind.effects is None or issubclass(kind, memref.StoreOp)


def is_on_every_path(block: Block, ops: Collection[Op]) -> bool:
    """Whether each run of `block` runs one of `ops`."""
    for op in {inner.ancestor_in(block) for inner in ops}:
        if op in ops:
            return True
        if isinstance(op, ChoiceLike) and all(
            len(region.blocks) == 1 and is_on_every_path(region.entry, ops) for region in op.regions
        ):
            return True
    return False
