"""What a program that frees buffers itself leaves for deallocation to do.

A new buffer that the program frees on every path keeps its frees, and is *manual*. All other new
buffers are *managed*: deallocation frees them. A `memref.dealloc` that can only get managed buffers
is erased. One that may get either kind is guarded at run time, so that it skips the managed ones.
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
    """Classifies the bases of a function by who frees them.

    With `borrows_arguments`, the function is known to free none of its arguments.
    """

    def __init__(
        self,
        aliases: Aliases,
        consumed_by: Callable[[CallLike], Consumed],
        async_results: Mapping[Op, Sequence[Value]],
        borrows_arguments: bool = False,
    ) -> None:
        self.aliases, self._consumed_by = aliases, consumed_by
        self.frees: dict[Op, Value] = {}
        """Each `memref.dealloc`, with the base that it frees."""
        self.stored: dict[Value, Op] = {}
        """The bases that may be stored in memory, each with an op that stores it."""
        self.program_owned = set(filter(is_marked_manual, aliases.new))
        """The bases that are marked `manual_deallocation`, or that `other_frees` may free."""
        self.manual: set[Value] = set(self.program_owned)
        """All bases that deallocation leaves alone."""
        self.superseded: list[Op] = []
        """The frees to erase."""
        self.guarded: list[Op] = []
        """The frees that must skip the managed buffers at run time."""
        self.stored_locally: list[tuple[Op, Value]] = []
        """Pairs of an op and a base that it stores in, or loads from, a local buffer."""
        self.consumed = Consumed()
        self._readers: dict[Value, list[Op] | None] = {}
        self.other_frees: dict[Op, list[Value]] = {}
        """The calls and other ops that may free buffers, each with the bases that it frees."""
        kinds = set(filter(_may_free_or_store, set(map(type, aliases.order.start))))
        for op in aliases.order.start if kinds else ():
            if type(op) in kinds and not passes_on(op):
                self._classify(op)
        for op in filter(async_results.get, aliases.order.start) if async_results else ():
            self.other_frees[op] = aliases.bases(async_results[op])
        if self.frees or self.other_frees or self.stored:
            self._find_manual()
            self._classify_frees(borrows_arguments)

    def _classify(self, op: Op) -> None:
        base_of = self.aliases.base
        if isinstance(op, CallLike):
            consumed = self._consumed_by(op)
            given = list(enumerate(op.call_arguments))
            if freed := self.aliases.bases(value for i, value in given if i in consumed.freed):
                self.other_frees[op] = freed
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
                self.other_frees[op] = freed

    def _store(self, base: Value, container: Value, op: Op) -> None:
        """A stored buffer is the program's to free, unless it outlives all that can load it."""
        if container not in self._readers:
            self._readers[container] = _users_of_loaded(container, self.aliases.uses)
        readers, maker = self._readers[container], container.owner
        if readers is None or not isinstance(maker, Op) or not maker.ancestor_in(base.block):
            self.stored[base] = op
        else:
            self.stored_locally += ((reader, base) for reader in (op, *readers))

    def sources_of(self, bases: Iterable[Value]) -> list[Value]:
        """The bases, and all that they may be."""
        aliases = self.aliases
        return post_order(bases, lambda b: [*aliases.predecessors(b), *aliases.siblings(b)])

    def _find_manual(self) -> None:
        for base, op in list(self.stored.items()):
            if base in self.aliases.sources:
                self.stored |= dict.fromkeys(self.sources_of([base]), op)
        self.program_owned.update(self.sources_of(chain(*self.other_frees.values())))
        by_base: dict[Value, list[Op]] = {}
        for op, base in self.frees.items():
            by_base.setdefault(base, []).append(op)
        whole = (base for base, ops in by_base.items() if self._is_always_freed(base, ops))
        self.manual.update(self.program_owned, self.stored, whole)

    def _classify_frees(self, borrows_arguments: bool) -> None:
        aliases, uses = self.aliases, self.aliases.uses
        arguments = [] if borrows_arguments else uses.order.root.regions[0].entry.arguments
        outside = (base for base in aliases.outside if resource_of(base) is None)
        may_be_manual = self._reached_from([*arguments, *outside, *aliases.foreign, *self.manual])
        may_be_managed = self._reached_from(aliases.new - self.manual)
        for op, base in self.frees.items():
            if base in may_be_managed:
                (self.guarded if base in may_be_manual else self.superseded).append(op)
        freed = self.program_owned.union(self.sources_of(self.frees.values()))
        self.consumed = Consumed(
            frozenset(a.index for a in arguments if a in freed),
            frozenset(base.index for base in self.stored if uses.is_argument(base)),
        )

    def _reached_from(self, bases: Iterable[Value]) -> set[Value]:
        return set(post_order(bases, lambda base: self.aliases.successors.get(base, ())))

    def _is_always_freed(self, base: Value, frees: list[Op]) -> bool:
        """Whether the frees cover every path, and no other base may own the same allocation."""
        aliases = self.aliases
        is_unique = not (base in aliases.shared or aliases.sources.get(base))
        return base in aliases.new and is_unique and is_on_every_path(base.block, frees)


def _users_of_loaded(container: Value, uses: BufferUses) -> list[Op] | None:
    """A user per block of the buffers loaded from `container`; None if any escapes or is freed."""
    users = container.users
    plain = memref.LoadOp, memref.StoreOp, memref.DeallocOp
    is_plain = all(isinstance(op, plain) for op in users)
    if not is_plain or not is_allocation(container) or uses.of(container).captures:
        return None
    loaded = [uses.of(op.result) for op in users if isinstance(op, memref.LoadOp)]
    if any(not found.is_local or found.frees for found in loaded):
        return None
    return [*{op.block: op for found in loaded for op in found.users}.values()]


def _may_free_or_store(kind: type[Op]) -> bool:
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
