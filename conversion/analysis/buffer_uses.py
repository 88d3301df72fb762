"""Who reads, writes and frees each buffer of a function, and in which order.

The uses of a buffer are found by following it through its views. It *escapes* where it gets an
alias that is not a view: through control flow, a call, or an op that captures it. Invariant: memory
that does not escape is touched only by its listed users. Any other may also be written by each op
that writes memory of unknown origin.
"""

from __future__ import annotations

from collections.abc import Collection

from conversion.analysis.buffers import (
    CAPTURES,
    FREES,
    READS,
    WRITES,
    base_of,
    buffer_effects,
    is_allocation,
    is_buffer,
    may_run_later,
    passes_on,
)
from conversion.analysis.call_graph import ends_block
from conversion.analysis.callees import CalleeEffects
from conversion.analysis.order import ProgramOrder
from conversion.ir.core import Block, Op, Value
from conversion.ir.effects import Effect
from conversion.ir.interfaces import BufferSource, CallLike, FunctionLike
from conversion.ir.traits import ViewLike
from conversion.ir.types import BufferLike
from conversion.passes.base import get_analysis
from conversion.support.lazy import Memoizing, memoized


class Uses:
    """The uses of one buffer and of its views. Each list of ops is in program order."""

    __slots__ = ("captures", "escapes", "frees", "returns", "users", "views", "writes")

    def __init__(self, buffer: Value) -> None:
        self.views = [buffer]
        """The buffer, then its views, each after the one that it views."""
        self.users: list[Op] = []
        """All but the ops that only make a view."""
        self.writes: list[Op] = []
        self.frees: list[Op] = []
        self.returns: list[Op] = []
        self.escapes: list[Op] = []
        """The ops after which it may be written through an alias that is not one of `views`."""
        self.captures: list[Op] = []
        """The ops that may go on using it after they have run, if only to read it."""

    @property
    def is_local(self) -> bool:
        """Whether `users` are all that can touch the memory through this buffer."""
        return not (self.escapes or self.captures or self.returns)


class BufferUses(Memoizing):
    """The uses of the buffers in one function, each found when it is first asked for."""

    def __init__(self, function: Op, callees: CalleeEffects) -> None:
        self.order = get_analysis(ProgramOrder, function)
        self.callees = callees
        self._uses: dict[Value, Uses] = {}
        self._bases: dict[Value, Value] = {}
        self._deferring: dict[Block, Op | None] = {}

    def base(self, buffer: Value) -> Value:
        """The buffer that `buffer` is a view of, or itself."""
        return base_of(buffer, self._bases) if isinstance(buffer.owner, ViewLike) else buffer

    def of(self, buffer: Value) -> Uses:
        """The uses of `buffer` and of the views made from it."""
        uses = self._uses.get(buffer)
        if uses is None:
            uses = self._uses[buffer] = Uses(buffer)
            home = buffer.block
            for view in uses.views:
                for op in view.users:
                    self._add_use(uses, op, view)
                    if op.parent is not home:
                        self._add_deferred_use(uses, op, home)
            position = self.order.start.__getitem__
            for ops in uses.users, uses.writes, uses.frees, uses.escapes, uses.captures:
                if len(ops) > 1:
                    ops.sort(key=position)
        return uses

    def _add_use(self, uses: Uses, op: Op, view: Value) -> None:
        if isinstance(op, ViewLike) and op.operands[0] is view:
            uses.views.append(op.results[0])
            return
        uses.users.append(op)
        if op.declaration.declares_effects:
            self._add_access(uses, op, view)
        elif isinstance(op, CallLike):
            self._add_call(uses, op)
        elif op.parent_op is self.order.root and ends_block(op) and not op.successors:
            uses.returns.append(op)
        elif passes_on(op):
            uses.escapes.append(op)
        else:
            self._add_access(uses, op, view)

    def _add_call(self, uses: Uses, call: CallLike) -> None:
        callees = self.callees
        uses.writes.append(call)
        is_captured = callees.may_capture(call) or callees.may_free(call)
        if is_captured:
            uses.captures.append(call)
        may_return = any(result.users and is_buffer(result) for result in call.results)
        if is_captured or (may_return and not callees.returns_only_new(callees.calls.callee(call))):
            uses.escapes.append(call)

    def _add_access(self, uses: Uses, op: Op, view: Value) -> None:
        escapes = bool(op.regions) and not op.has_recursive_effects
        for operand, effect in zip(op.operands, buffer_effects(op), strict=True):
            if operand is view:
                if effect in WRITES:
                    uses.writes.append(op)
                if effect in FREES:
                    uses.frees.append(op)
                if effect in CAPTURES:
                    uses.captures.append(op)
                    escapes |= effect in WRITES or effect not in READS
        for result in op.results:
            escapes |= isinstance(result.type, BufferLike) and not is_allocation(result)
        if escapes:
            uses.escapes.append(op)

    def _add_deferred_use(self, uses: Uses, op: Op, home: Block) -> None:
        """An op whose regions may run later captures what those use from outside."""
        deferring = self._enclosing_deferred_op(op.block)
        if deferring is not None and deferring is not self._enclosing_deferred_op(home):
            uses.captures.append(deferring)
            uses.escapes.append(deferring)

    def _enclosing_deferred_op(self, block: Block) -> Op | None:
        """The innermost op around `block` whose regions may run later."""
        if block not in self._deferring:
            op = block.parent_op
            if op is self.order.root:
                op = None
            elif op is not None and not may_run_later(op):
                op = self._enclosing_deferred_op(op.block)
            self._deferring[block] = op
        return self._deferring[block]

    def is_constant(self, base: Value) -> bool:
        """Whether `base` is memory that nothing may write."""
        source = base.owner
        return isinstance(source, BufferSource) and source.is_constant(self.callees.calls.symbols)

    def is_local(self, base: Value) -> bool:
        """Whether `base` is an allocation all of whose users are known."""
        return is_allocation(base) and self.of(base).is_local

    def is_argument(self, base: Value) -> bool:
        """Whether the function's caller passes `base`."""
        return base.owner is self.order.root.regions[0].entry

    def is_exclusive(self, base: Value) -> bool:
        """Whether `base` is a writable argument, which no other argument or value aliases."""
        function = self.order.root
        if not isinstance(function, FunctionLike) or not self.is_argument(base):
            return False
        found = self.of(base)
        return bool(function.is_argument_writable(base.index)) and not (
            found.escapes or found.captures
        )

    def live_range(self, buffer: Value) -> tuple[int, int]:
        """The first and last position at which a local buffer is used, not counting its frees."""
        order, uses, definition = self.order, self.of(buffer), buffer.owner
        assert isinstance(definition, Op)
        users = [op for op in uses.users if op not in uses.frees] if uses.frees else uses.users
        if not users:
            return order.start[definition], order.start[definition]
        first = users[0].ancestor_in(definition.block) or definition
        last = order.last_position(users[-1], definition)
        if users[-1].parent is not definition.parent:  # an op around it may be a user too
            last = max(last, *map(order.finish, users))
        return order.start[first], last

    def clobber(
        self,
        buffer: Value,
        after: int,
        until: int,
        *,
        is_exclusive: bool = False,
        ignored: Collection[Op] = (),
    ) -> Op | None:
        """An op that may write or free the memory of `buffer`, at a position in `(after, until]`.

        `is_exclusive` is the program's promise that no unknown alias writes this memory.
        """
        base = self.base(buffer)
        if self.is_constant(base):
            return None
        uses = self.of(base)
        suspects = [uses.writes, uses.frees]
        if not is_exclusive and (uses.escapes or not is_allocation(base)):
            of_unknown, of_unknown_or_escaped = self._shared_writes
            # Neither an argument nor an allocation can be another allocation of this function.
            is_identified = is_allocation(base) or self.is_argument(base)
            suspects.append(of_unknown if is_identified else of_unknown_or_escaped)
        for ops in suspects:
            for index in self.order.between(ops, after + 1, until):
                if ops[index] not in ignored:
                    return ops[index]
        return None

    @memoized
    def _shared_writes(self) -> tuple[list[Op], list[Op]]:
        """The ops that may change memory of unknown origin; and those, or an escaped allocation."""
        unknown, escaped = list[Op](), list[Op]()
        for op in self.order.start:
            if isinstance(op, FunctionLike) or passes_on(op):
                continue
            is_opaque = op.effects is None and not op.has_recursive_effects
            bases = [] if is_opaque else self._changed_by(op)
            if is_opaque or not all(map(is_allocation, bases)):
                unknown.append(op)
                escaped.append(op)
            elif any(self.of(base).escapes for base in bases):
                escaped.append(op)
        return unknown, escaped

    def _changed_by(self, op: Op) -> list[Value]:
        """The bases that `op` writes, frees, or lets something else write."""
        return [
            self.base(operand)
            for operand, effect in zip(op.operands, buffer_effects(op), strict=True)
            if (effect in WRITES or effect in FREES or effect is Effect.CAPTURE)
            and isinstance(operand.type, BufferLike)
        ]
