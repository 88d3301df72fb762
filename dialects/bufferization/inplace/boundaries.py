"""Where tensors meet memrefs. Both materializations mean a copy; this finds where none shows."""

from bisect import bisect_left
from functools import cached_property

from conversion import FOREVER, FunctionLike, MemRefType, Op, Timeline, UnrankedMemRefType, Value
from dialects.bufferization.interface.builder.buffers import with_dynamic_layout
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import Read
from dialects.bufferization.ops import ToBufferOp, ToTensorOp
from dialects.bufferization.usage import Memory, base_of, is_allocation
from dialects.memref.ops import AllocaOp, AllocaScopeOp, CastOp


class Boundaries:
    """Questions about the `to_tensor` and `to_buffer` ops of one function."""

    def __init__(self, timeline: Timeline, memory: Memory) -> None:
        self.timeline, self.memory = timeline, memory
        self.harmless: set[Op] = set()
        """Ops that write to a buffer only what it holds already."""
        self._changes: dict[Value, list[Op]] = {}

    def is_only_read(self, op: ToBufferOp) -> bool:
        """Whether the buffer is never written or freed."""
        usage = self.memory.usage(op.result)
        return not usage.frees and (op.read_only or not (usage.writes or usage.escapes))

    def last_use(self, op: ToBufferOp) -> int:
        """Until when the buffer may be in use."""
        usage = self.memory.usage(op.result)
        if usage.escapes or any(isinstance(user, ToTensorOp) for user in usage.users):
            return FOREVER
        moments = (self.timeline.last_moment(user, op) for user in usage.users)
        return max(moments, default=self.timeline.start[op])

    @cached_property
    def _shared_changes(self) -> list[Op]:
        return self._in_order(list(filter(self.memory.changes_shared, self.timeline.start)))

    def _in_order(self, ops: list[Op]) -> list[Op]:
        return sorted(set(ops) - self.harmless, key=self.timeline.start.__getitem__)

    def first_change(
        self, buffer: Value, since: Op, until: int, is_restricted: bool = False
    ) -> Op | None:
        """An op that may write or free the memory of `buffer` after `since`, up to `until`."""
        base = base_of(buffer)
        if self.memory.is_constant(base):
            return None
        if is_restricted or self.memory.is_private(base):
            if base not in self._changes:
                usage = self.memory.usage(base)
                self._changes[base] = self._in_order(usage.writes + usage.frees)
            changes = self._changes[base]
        else:
            changes = self._shared_changes
        start = self.timeline.start
        index = bisect_left(changes, start[since], key=start.__getitem__)
        return next((op for op in changes[index : index + 1] if start[op] <= until), None)

    def why_copy(self, op: ToTensorOp, last: Read) -> Cause | None:
        """Why the tensor needs its own copy, if it does. Its `last` read may outlast its op."""
        base = base_of(op.buffer)
        until = max(last.moment, self.timeline.last_moment(last.op, op))
        culprit = self.first_change(op.buffer, op, until, op.restrict)
        if culprit is None and not self.memory.is_constant(base):
            culprit = self._outlived(op, base, until, last.op)
        return None if culprit is None else Cause("memory", culprit.name, culprit.origin)

    def _outlived(self, op: ToTensorOp, base: Value, until: int, reader: Op) -> Op | None:
        """The op to blame if the tensor is used where its memory may be gone or changed."""
        timeline, function = self.timeline, self.timeline.root
        scopes = (outer for outer in op.ancestors() if isinstance(outer, AllocaScopeOp))
        is_local = is_allocation(base) and self.memory.is_private(base)
        if isinstance(base.owner, AllocaOp):
            scope = base.owner.enclosing(AllocaScopeOp) or function
            return reader if until >= timeline.finish(scope) + (scope is function) else None
        if not is_local and any(until >= timeline.finish(scope) for scope in scopes):
            return reader
        if until != FOREVER:
            return None
        is_once = op.parent_op is function and len(function.regions[0].blocks) == 1
        if is_local and isinstance(base.owner, Op) and base.owner.parent is op.parent:
            loads = [user for user in self.memory.usage(base).users if isinstance(user, ToTensorOp)]
            return None if len(loads) == 1 or not (op.restrict and op.writable) else reader
        is_unseen = isinstance(function, FunctionLike) and not self.memory.calls.is_used(function)
        is_argument = base.owner is function.regions[0].entry or op.restrict
        return None if is_once and is_unseen and is_argument else reader


def relies_on_contiguity(op: ToBufferOp) -> bool:
    """Whether users of an unranked buffer take it to be contiguous, as a new copy is."""
    if not isinstance(op.result.type, UnrankedMemRefType):
        return False
    types = (user.result.type for user in op.result.users if isinstance(user, CastOp))
    return any(
        isinstance(type_, MemRefType) and type_ is not with_dynamic_layout(type_) for type_ in types
    )
