"""What a program that frees buffers itself leaves for deallocation to do."""

from collections.abc import Callable, Collection

from conversion.ir.core import Block, Op, Value
from conversion.ir.graphs import UnionFind
from conversion.ir.traits import CallLike, ChoiceLike
from dialects.bufferization.memory.references import References, is_buffer
from dialects.bufferization.usage import FREES, KEEPERS, Memory, keeps_address
from dialects.memref.ops import AllocaOp, DeallocOp, GetGlobalOp, StoreOp


class ExistingOwnership:
    """Sorts the roots of a function by who frees them.

    A buffer that the program frees on every path keeps its frees. So do all that may be confused
    with a freed argument. Other frees are `superseded`: they cover only some paths or some of the
    buffers that reach them, so they are dropped, and made anew for all.
    """

    def __init__(
        self,
        references: References,
        memory: Memory,
        consumed_by: Callable[[CallLike], Collection[int]],
    ) -> None:
        self.references = references
        self.manual: set[Value] = set()
        """The roots that deallocation leaves alone."""
        self.trusted: set[Value] = set()
        """Those of them that the program is taken to own when it returns them."""
        self.superseded: list[Op] = []
        self.pinned: dict[Op, list[Value]] = {}
        """For each op that may hold on to buffers in a way that cannot be followed, their roots."""
        frees: dict[Value, list[Op]] = {}
        given_away: list[Value] = []
        takers = set(filter(_may_take_over, set(map(type, references.timeline.start))))
        for op in references.timeline.start:
            for index, operand in enumerate(op.operands if type(op) in takers else ()):
                if is_buffer(operand):
                    self._classify(op, index, memory, consumed_by, frees, given_away)
        given_away += (root for root in references.new if _is_marked_manual(root))
        if frees or given_away:
            self._settle(frees, given_away)

    def _classify(
        self,
        op: Op,
        index: int,
        memory: Memory,
        consumed_by: Callable[[CallLike], Collection[int]],
        frees: dict[Value, list[Op]],
        given_away: list[Value],
    ) -> None:
        operand = op.operands[index]
        if isinstance(op, CallLike):
            if index - (op.callee_name is None) in consumed_by(op):
                given_away.append(self.references.root(operand))
            elif not memory.is_tame(op):
                self.pinned.setdefault(op, []).append(self.references.root(operand))
        elif isinstance(op, StoreOp) and op.value is operand:
            given_away.append(self.references.root(operand))
        elif keeps_address(op, operand):
            self.pinned.setdefault(op, []).append(self.references.root(operand))
        elif op.declaration.declares_effects and (op.operand_effects() or ())[index] in FREES:
            frees.setdefault(self.references.root(operand), []).append(op)

    def _settle(self, frees: dict[Value, list[Op]], given_away: list[Value]) -> None:
        references, classes = self.references, UnionFind[Value]()
        for links in references.refers, references.incoming:
            for root, sources in links.items():
                for source in sources:
                    if not _is_never_freed(source):
                        classes.join(root, source)
        entry = references.timeline.root.regions[0].entry
        roots = [*references.refers, *references.new, *references.outside, *entry.arguments]
        foreign = (
            r
            for r in roots
            if r.owner is entry or (r in references.outside and not _is_never_freed(r))
        )
        unowned = set(map(classes.find, foreign))
        abandoned, managed = set(map(classes.find, given_away)), set[Value]()
        partial: list[tuple[Value, Op]] = []
        for root, ops in frees.items():
            if root in references.new and _is_freed_on_every_path(root.block, ops):
                self.manual.add(root)
            elif classes.find(root) in unowned or not all(isinstance(op, DeallocOp) for op in ops):
                managed.add(classes.find(root))
            else:
                partial += ((classes.find(root), op) for op in ops)
        self.superseded = [
            op for leader, op in partial if leader not in managed and leader not in abandoned
        ]
        self.manual.update(
            r for r in roots if classes.find(r) in managed or classes.find(r) in abandoned
        )
        self.trusted.update(r for r in roots if classes.find(r) in managed and r.owner is not entry)
        self.trusted.update(filter(_is_marked_manual, references.new))

    @property
    def consumed_arguments(self) -> frozenset[int]:
        """The arguments that the function may free or store, so that callers must not free them."""
        arguments = self.references.timeline.root.regions[0].entry.arguments
        return frozenset(argument.index for argument in arguments if argument in self.manual)


def _may_take_over(kind: type[Op]) -> bool:
    """Whether ops of the class may free a buffer or hold on to it."""
    frees = not FREES.isdisjoint(kind.declaration.operand_effects)
    return frees or kind.effects is None or issubclass(kind, (CallLike, *KEEPERS))


def _is_marked_manual(root: Value) -> bool:
    return (
        isinstance(root.owner, Op) and "bufferization.manual_deallocation" in root.owner.attributes
    )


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
