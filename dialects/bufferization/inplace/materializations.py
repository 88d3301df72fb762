"""Where tensors meet memrefs.

`to_tensor` and `to_buffer` each mean a copy. It is left out if nothing can write or free the memory
while the other side is still in use, which `BufferUses` tells.
"""

from collections.abc import Collection
from functools import partial

from conversion import AllocationScope, FunctionLike, MemoryResource, Op, Value
from conversion.analysis import FOREVER, BufferUses, is_allocation, is_buffer, resource_of
from dialects.bufferization.inplace.alias_sets import PendingRead
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.ops import ToBufferOp, ToTensorOp


class Materializations:
    """Questions about the `to_tensor` and `to_buffer` ops of one function."""

    def __init__(self, uses: BufferUses) -> None:
        self.uses, self.order = uses, uses.order

    def is_only_read(self, op: ToBufferOp) -> bool:
        """Whether the buffer is never written or freed."""
        uses = self.uses.of(op.result)
        return not uses.frees and (
            op.read_only or not (uses.writes or uses.escapes or uses.returns)
        )

    def last_use(self, op: ToBufferOp) -> int:
        """Until where the buffer may be in use."""
        uses = self.uses.of(op.result)
        return self.uses.live_range(op.result)[1] if uses.is_local else FOREVER

    def why_copy(
        self, op: ToTensorOp, last: PendingRead, write_backs: Collection[Op]
    ) -> Cause | None:
        """Why the tensor needs a copy of its own, if it does.

        `write_backs` store the tensor where it came from, which without a copy changes nothing.
        """
        uses, reader = self.uses, last.effect.op
        until = max(last.position, self.order.last_position(reader, op))
        clobber = partial(uses.clobber, op.buffer, self.order.start[op], until, ignored=write_backs)
        if culprit := clobber(is_exclusive=True):
            return Cause("overwritten", culprit.name, culprit.origin)
        culprit = None if op.restrict else clobber()
        base = uses.base(op.buffer)
        if culprit is not None and self._writes_relative(culprit, base):
            return Cause("overwritten", culprit.name, culprit.origin)
        if culprit is None and self._may_outlive(op, base, until):
            culprit = reader
        return None if culprit is None else Cause("memory", culprit.name, culprit.origin)

    def _writes_relative(self, writer: Op, base: Value) -> bool:
        """Whether a call, a select or a loop links `base` with a buffer of a known op."""

        def relatives(buffer: Value) -> set[Value]:
            op = buffer.owner
            around = (*op.operands, *op.results) if isinstance(op, Op) else (buffer,)
            return {self.uses.base(value) for value in around if is_buffer(value)}

        own = relatives(base)
        written = (self.uses.base(value) for value in writer.operands if is_buffer(value))
        return writer.effects is not None and any(own & relatives(each) for each in written)

    def _may_outlive(self, op: ToTensorOp, base: Value, until: int) -> bool:
        """Whether the tensor is still in use where its memory may be gone, or changed elsewhere."""
        if self.uses.is_constant(base):
            return False
        if isinstance(base.owner, Op) and resource_of(base) is MemoryResource.STACK:
            scope = base.owner.enclosing(AllocationScope)
            return until >= self.order.finish(scope) if scope else until == FOREVER
        uses = self.uses.of(base)
        others = [escape for escape in uses.escapes if not isinstance(escape, ToTensorOp)]
        is_private = is_allocation(base) and not (others or uses.returns)
        scopes = (outer for outer in op.ancestors() if isinstance(outer, AllocationScope))
        if not is_private and any(until >= self.order.finish(scope) for scope in scopes):
            return True
        return until == FOREVER and not self._may_give_away(op, base, is_private)

    def _may_give_away(self, op: ToTensorOp, base: Value, is_private: bool) -> bool:
        """Whether a loop or a caller may take the memory over, with no copy."""
        if is_private and base.block is op.parent:
            is_only_tensor = self.uses.of(base).captures == [op]
            return is_only_tensor or not (op.restrict and op.writable)
        function = self.order.root
        runs_once = op.parent_op is function and len(function.regions[0].blocks) == 1
        has_callers = self.uses.callees.calls.is_used(function)
        is_entry_point = isinstance(function, FunctionLike) and not has_callers
        return runs_once and is_entry_point and (self.uses.is_argument(base) or op.restrict)
