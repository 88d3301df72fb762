"""The decisions that patterns follow."""

from collections.abc import Iterable, Sequence

from conversion import CallGraph, Op, Value
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import Cure, Write


class BufferPlan:
    """What the analysis decided. An empty plan is safe: every write goes to a copy."""

    def __init__(self) -> None:
        self.calls: CallGraph | None = None
        self.converted: set[Op] = set()
        """The ops on tensors that the conversion will replace."""
        self.left: list[Op] = []
        """The ops on tensors that it will not, apart from `to_tensor`."""
        self.writes: dict[Op, Sequence[Write]] = {}
        self.unneeded: set[Value] = set()
        """Empty and filled tensors that every user makes again for itself."""
        self.fixed: dict[Value, int] = {}
        """Arguments of loops that stay in the buffer of that initial value."""
        self.strided: set[Value] = set()
        """Block arguments that may be views with gaps."""
        self.pieces: set[Value] = set()
        """Windows of new buffers that one copy fills, and that nothing touches before it."""
        self.snapshots: dict[Op, Cause | None] = {}
        """For each `to_tensor`, why it must copy; None if it need not."""
        self.buffers: dict[Value, object] = {}
        """Equal for tensors that may share memory. It is kept only for post-analysis steps."""

    def forget(self, ops: Iterable[Op]) -> None:
        """Drops the decisions on some ops, which are to be analysed again."""
        for op in ops:
            self.writes.pop(op, None)
            self.unneeded.difference_update(op.results)
            for argument in (a for r in op.regions for block in r.blocks for a in block.arguments):
                self.fixed.pop(argument, None)
                self.strided.discard(argument)

    def writes_of(self, op: Op) -> Sequence[Write]:
        """The writes that `op` declared, with the decision on each."""
        return self.writes.get(op, ())

    def is_in_place(self, op: Op, tensor: Value) -> bool:
        """Whether `op` uses the tensor's own buffer."""
        return all(w.cure is Cure.IN_PLACE for w in self.writes_of(op) if w.tensor is tensor)

    def may_alias(self, a: Value, b: Value) -> bool:
        """Whether two tensors may share memory."""
        return self.buffers.get(a, a) is self.buffers.get(b, b)
