"""What a program that frees buffers itself leaves for deallocation to do."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from conversion import Block, CallLike, ChoiceLike, FunctionLike, Op, Value
from conversion.support import post_order
from dialects.bufferization.deallocation.references import References, is_buffer
from dialects.bufferization.usage import (
    FREES,
    KEEPERS,
    Memory,
    is_allocation,
    is_marked_manual,
    keeps_address,
    may_run_later,
)
from dialects.memref.ops import AllocaOp, DeallocOp, GetGlobalOp, LoadOp, StoreOp


class Consumed(NamedTuple):
    """The arguments that a function may take over, so that its callers must not free them."""

    freed: frozenset[int] = frozenset()
    stored: frozenset[int] = frozenset()

    def widened(self, other: "Consumed") -> "Consumed":
        """What covers both."""
        return Consumed(self.freed | other.freed, self.stored | other.stored)


class ExistingOwnership:
    """Sorts the roots of a function by who frees them.

    A new buffer that the program frees on every path keeps its frees. A free that may meet a
    buffer from elsewhere stays too, and all that may reach it is left to the program. Other frees
    are `superseded`: they cover only some paths or some of the buffers that reach them, so they are
    dropped, and made anew for all.
    """

    def __init__(
        self, references: References, memory: Memory, consumed_by: Callable[[CallLike], Consumed]
    ) -> None:
        self.references, self._memory, self._consumed_by = references, memory, consumed_by
        self.manual: set[Value] = set()
        """The roots that deallocation leaves alone."""
        self.trusted: set[Value] = set()
        """Those of them that the program is taken to own when it returns them."""
        self.superseded: list[Op] = []
        self.pinned: dict[Op, list[Value]] = {}
        """For each op that may hold on to buffers in a way that cannot be followed, their roots."""
        self.consumed = Consumed()
        self._frees: dict[Value, list[Op]] = {}
        self._managed = [*references.managed, *filter(is_marked_manual, references.new)]
        self._stored: list[Value] = []
        self._readers: dict[Value, list[Op] | None] = {}
        takers = set(filter(_may_take_over, set(map(type, references.timeline.start))))
        for op in references.timeline.start:
            if type(op) in takers:
                self._classify(op)
        if self._frees or self._managed or self._stored:
            self._settle()

    def _classify(self, op: Op) -> None:
        references = self.references
        for index, operand in enumerate(op.operands):
            if is_buffer(operand):
                self._classify_use(op, index, references.root(operand))
        if may_run_later(op):
            used = references.roots(value for inner in op.walk() for value in inner.operands)
            self._pin(op, (root for root in used if not references.is_inside(root, op)))

    def _classify_use(self, op: Op, index: int, root: Value) -> None:
        operand = op.operands[index]
        if isinstance(op, CallLike):
            position, consumed = index - (op.callee_name is None), self._consumed_by(op)
            if position in consumed.freed:
                self._managed.append(root)
            elif position in consumed.stored:
                self._stored.append(root)
            elif not self._memory.is_tame(op):
                self._pin(op, [root])
        elif isinstance(op, StoreOp) and op.value is operand:
            self._store(root, op.operands[1], op)
        elif keeps_address(op, operand):
            self._pin(op, [root])
        elif op.declaration.declares_effects and (op.operand_effects() or ())[index] in FREES:
            self._frees.setdefault(root, []).append(op)

    def _pin(self, op: Op, roots: Iterable[Value]) -> None:
        self.pinned.setdefault(op, []).extend(roots)

    def _store(self, root: Value, container: Value, op: Op) -> None:
        """A stored buffer is the program's to free, unless it outlives all that can load it."""
        if container not in self._readers:
            self._readers[container] = _readers_through(container, self._memory)
        readers, maker = self._readers[container], container.owner
        if readers is None or not isinstance(maker, Op) or not maker.ancestor_in(root.block):
            self._stored.append(root)
        else:
            for reader in op, *readers:
                self._pin(reader, [root])

    def _settle(self) -> None:
        references, flow = self.references, _Flow(self.references)
        function = references.timeline.root
        assert isinstance(function, FunctionLike)
        arguments = function.regions[0].entry.arguments
        returned = set(references.roots(v for end in function.returns() for v in end.operands))
        whole = {root for root, ops in self._frees.items() if self._is_freed_wholly(root, ops)}
        partial = {root: ops for root, ops in self._frees.items() if root not in whole}
        stored = set(flow.sources(self._stored, set()))
        foreign = [*arguments, *(r for r in references.outside if not _is_never_freed(r)), *stored]
        pending = self._managed + [r for r in flow.targets(foreign, set()) if r in partial]
        pending += (r for r, ops in partial.items() if any(type(op) is not DeallocOp for op in ops))
        managed, reached = set[Value](), set[Value]()
        while pending:
            touched = flow.targets(flow.sources(pending, managed), reached)
            pending = [root for root in touched if root in partial or root in returned]
        self.superseded = [op for root, ops in partial.items() if root not in managed for op in ops]
        self.manual = whole | managed | stored
        self.trusted = managed.difference(arguments)
        self.consumed = Consumed(
            *(frozenset(a.index for a in arguments if a in group) for group in (managed, stored))
        )

    def _is_freed_wholly(self, root: Value, frees: list[Op]) -> bool:
        """Whether the frees cover every path, and no other root may have the same duty."""
        references = self.references
        is_unique = not (root in references.shared or references.refers.get(root))
        return root in references.new and is_unique and _is_freed_on_every_path(root.block, frees)


class _Flow:
    """Which roots may become which. Each query skips the roots in `seen`, and adds to them."""

    def __init__(self, references: References) -> None:
        self._sources: dict[Value, list[Value]] = {}
        self._targets: dict[Value, list[Value]] = {}
        twins = {r: references.siblings(r) for r in references.shared & references.new}
        for links in references.refers, references.incoming, twins:
            for root, sources in links.items():
                for source in sources:
                    if not _is_never_freed(source):
                        self._sources.setdefault(root, []).append(source)
                        self._targets.setdefault(source, []).append(root)

    def sources(self, roots: Iterable[Value], seen: set[Value]) -> list[Value]:
        return post_order(roots, lambda root: self._sources.get(root, ()), seen)

    def targets(self, roots: Iterable[Value], seen: set[Value]) -> list[Value]:
        return post_order(roots, lambda root: self._targets.get(root, ()), seen)


def _readers_through(container: Value, memory: Memory) -> list[Op] | None:
    """For each block, a user of the buffers loaded from there; None if one escapes or is freed."""
    users = container.users
    is_plain = all(isinstance(op, LoadOp | StoreOp | DeallocOp) for op in users)
    if not is_plain or not is_allocation(container) or memory.usage(container).is_kept:
        return None
    loaded = [memory.usage(op.result) for op in users if isinstance(op, LoadOp)]
    if any(usage.escapes or usage.frees for usage in loaded):
        return None
    return [*{op.block: op for usage in loaded for op in usage.users}.values()]


def _may_take_over(kind: type[Op]) -> bool:
    """Whether ops of the class may free a buffer or hold on to it."""
    frees = not FREES.isdisjoint(kind.declaration.operand_effects)
    return frees or kind.effects is None or issubclass(kind, (CallLike, *KEEPERS))


def _is_never_freed(root: Value) -> bool:
    return isinstance(root.owner, GetGlobalOp | AllocaOp)


def _is_freed_on_every_path(block: Block, frees: list[Op]) -> bool:
    for op in {free.ancestor_in(block) for free in frees}:
        if op in frees:
            return True
        if isinstance(op, ChoiceLike) and all(
            len(region.blocks) == 1 and _is_freed_on_every_path(region.entry, frees)
            for region in op.regions
        ):
            return True
    return False
