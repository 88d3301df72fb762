"""Which later reads lie on no path from the op being analysed."""

from collections.abc import Sequence

from conversion import Block, Region, Timeline, Value, ordered_blocks, predecessors
from conversion.support import post_order
from dialects.bufferization.inplace.state import Storage
from dialects.bufferization.interface.effects import Read


class Exclusion:
    """The moments after `first` and before `last`, which the current arm of a branch skips."""

    def __init__(self, first: int, last: int) -> None:
        self.first, self.last = first, last
        self._set_aside: list[tuple[Storage, Read]] = []

    def excludes(self, read: Read) -> bool:
        """Whether `read` cannot follow the current op."""
        return self.first < read.moment < self.last and not read.is_lasting

    def set_aside(self, storage: Storage, read: Read) -> None:
        """Holds a read until `release`, so that later writes need not look at it again."""
        self._set_aside.append((storage, read))

    def release(self) -> None:
        """Gives the reads back to their buffers."""
        for storage, read in self._set_aside:
            storage.find().add(read)
        self._set_aside.clear()


class Graph(Exclusion):
    """A region of many blocks. A read in a later block counts only if its tensor is live."""

    def __init__(self, region: Region, timeline: Timeline, reads: dict[Value, list[Read]]) -> None:
        self.blocks = ordered_blocks(region)
        super().__init__(0, timeline.finish(self.blocks[-1].terminator) + 1)
        self.rank = {block: index for index, block in enumerate(self.blocks)}
        self.sources = predecessors(self.blocks)
        self.next_blocks: Sequence[Block] = ()
        """Where control may go from the current op's block."""
        self._region, self._reads = region, reads
        self._live_in: dict[Value, set[Block]] = {}
        self.loop_of: dict[Block, Block] = {}
        """For each block on a cycle, the head of the innermost one."""
        self.heads: set[Block] = set()
        for head in self.blocks:
            self._find_loop(head)

    def _find_loop(self, head: Block) -> None:
        def earlier(block: Block) -> list[Block]:
            return [
                source for source in self.sources[block] if self.rank[source] >= self.rank[head]
            ]

        if latches := earlier(head):
            self.heads.add(head)
            self.loop_of.update(dict.fromkeys([head, *post_order(latches, earlier, {head})], head))

    def excludes(self, read: Read) -> bool:
        return super().excludes(read) and self._live_at(read.tensor).isdisjoint(self.next_blocks)

    def _live_at(self, tensor: Value) -> set[Block]:
        """The blocks from whose start a read of `tensor` can be reached."""
        if tensor not in self._live_in:
            ops = (op for read in self._reads.get(tensor, ()) for op in read.op.ancestors())
            readers = [op.block for op in ops if op.parent and op.parent.parent is self._region]
            found = post_order(readers, self.sources.__getitem__, {tensor.block})
            self._live_in[tensor] = set(found)
        return self._live_in[tensor]
