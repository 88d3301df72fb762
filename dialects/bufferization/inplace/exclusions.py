"""Reads that come later in program order, but on a path that excludes the op being analysed.

Such a read is no conflict. It is taken out of its alias set while that holds, and then put back.
"""

from collections.abc import Callable, Sequence

from conversion import Block, Op, Value
from conversion.analysis import BlockLiveness, ControlFlowGraph, ProgramOrder
from dialects.bufferization.inplace.alias_sets import AliasSet, PendingRead


class Exclusion:
    """Mutually exclusive regions: the positions between `first` and `last` are the other arms."""

    def __init__(self, first: int, last: int) -> None:
        self.first, self.last = first, last
        self._set_aside: list[tuple[AliasSet, PendingRead]] = []

    def excludes(self, read: PendingRead) -> bool:
        """Whether `read` cannot follow the current op."""
        return self.first < read.position < self.last and not read.is_lasting

    def set_aside(self, alias_set: AliasSet, read: PendingRead) -> None:
        """Holds a read until `release`, so that later writes need not look at it again."""
        self._set_aside.append((alias_set, read))

    def release(self) -> None:
        """Gives the reads back to their alias sets."""
        for alias_set, read in self._set_aside:
            alias_set.find().add(read)
        self._set_aside.clear()


class OtherPaths(Exclusion):
    """In a region of many blocks, a read in a later block counts only if its tensor is live."""

    def __init__(
        self, graph: ControlFlowGraph, order: ProgramOrder, read_by: Callable[[Op], list[Value]]
    ) -> None:
        super().__init__(0, order.finish(graph.blocks[-1].terminator) + 1)
        self.next_blocks: Sequence[Block] = ()
        """Where control may go from the current op's block."""
        self._region, self._read_by = graph.region, read_by
        self._liveness: BlockLiveness | None = None

    def excludes(self, read: PendingRead) -> bool:
        if not super().excludes(read):
            return False
        tensor = read.effect.tensor
        liveness = self._liveness = self._liveness or BlockLiveness(self._region, self._read_by)
        return not any(liveness.is_live_in(tensor, block) for block in self.next_blocks)
