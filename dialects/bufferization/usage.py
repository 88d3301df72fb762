"""What happens to a buffer, found by following the uses of it and of its views."""

from collections.abc import Callable
from functools import cached_property

from conversion import (
    Block,
    BranchLike,
    BufferLike,
    CallGraph,
    CallLike,
    Effect,
    FunctionLike,
    IsolatedFromAbove,
    LoopLike,
    Op,
    ReturnLike,
    SelectLike,
    Value,
    ViewLike,
)
from conversion.support import post_order
from dialects.bufferization.ops import ToTensorOp
from dialects.memref.ops import (
    ExtractAlignedPointerAsIndexOp,
    GetGlobalOp,
    GlobalOp,
    StoreOp,
    ViewOp,
)

_FLOWS = (ReturnLike, BranchLike, LoopLike, SelectLike)
KEEPERS = (ToTensorOp, StoreOp, ExtractAlignedPointerAsIndexOp)
"""The ops with known effects of which `keeps_address` may hold."""
_READ_WRITE = Effect.READ | Effect.WRITE
WRITES = {effect for effect in map(Effect, range(16)) if Effect.WRITE in effect}
FREES = {effect for effect in map(Effect, range(16)) if Effect.FREE in effect}


def base_of(buffer: Value) -> Value:
    """The buffer that `buffer` is a view of, through any number of views; or itself."""
    while isinstance(buffer.owner, ViewLike) and buffer.index == 0:
        buffer = buffer.owner.operands[0]
    return buffer


def is_allocation(buffer: Value) -> bool:
    """Whether the op that defines `buffer` makes new memory for it."""
    effects = buffer.owner.effects if isinstance(buffer.owner, Op) else None
    return effects is not None and Effect.ALLOCATE in effects


def keeps_address(op: Op, buffer: Value) -> bool:
    """Whether memory may be reached through what `op` makes of `buffer`, beyond our sight."""
    if not isinstance(op, KEEPERS):
        return op.effects is None and not isinstance(op, (CallLike, *_FLOWS))
    if isinstance(op, ToTensorOp):
        return op.restrict
    return not isinstance(op, StoreOp) or op.value is buffer


def may_run_later(op: Op) -> bool:
    """Whether the regions of `op` may still be at work when the next op starts."""
    is_known = op.has_recursive_effects or isinstance(op, IsolatedFromAbove)
    return bool(op.regions) and op.effects is None and not is_known


class Usage:
    """Every use of one buffer and of its views."""

    __slots__ = ("frees", "is_kept", "is_renamed", "returns", "users", "views", "writes")

    def __init__(self, buffer: Value, memory: "Memory") -> None:
        self.views = [buffer]
        """The buffer, then its views, each after the one that it views."""
        self.users: list[Op] = []
        self.writes: list[Op] = []
        self.frees: list[Op] = []
        self.returns: list[Op] = []
        self.is_renamed = False
        """Whether it gets another name in its function, as through a branch, loop or select."""
        self.is_kept = False
        """Whether something that cannot be followed may hold on to it."""
        home = buffer.block
        for view in self.views:
            for op in view.users:
                self.users.append(op)
                if op.parent is not home:
                    self.is_kept |= memory.deferrer(op.block) is not memory.deferrer(home)
                if isinstance(op, ViewLike) and op.operands[0] is view:
                    self.views.append(op.results[0])
                elif isinstance(op, CallLike):
                    self.writes.append(op)
                    self.is_kept |= not memory.is_tame(op)
                    self.is_renamed |= any(
                        r.users and isinstance(r.type, BufferLike) for r in op.results
                    )
                elif isinstance(op, ReturnLike) and isinstance(op.parent_op, FunctionLike):
                    self.returns.append(op)
                elif isinstance(op, _FLOWS):
                    self.is_renamed = True
                else:
                    self._access(op, view)

    def _access(self, op: Op, view: Value) -> None:
        effects = op.operand_effects()
        if effects is None or keeps_address(op, view):
            self.is_kept = True
        for index, operand in enumerate(op.operands):
            if operand is view:
                effect = _READ_WRITE if effects is None else effects[index]
                if effect in WRITES:
                    self.writes.append(op)
                if effect in FREES:
                    self.frees.append(op)
        for result in op.results:
            self.is_renamed |= isinstance(result.type, BufferLike) and not is_allocation(result)
        self.is_renamed |= bool(op.regions) and not op.has_recursive_effects

    @property
    def flows(self) -> bool:
        """Whether it gets another name, in its function or in a caller."""
        return self.is_renamed or bool(self.returns)

    @property
    def escapes(self) -> bool:
        """Whether the memory may be reached in a way that `users` does not list."""
        return self.flows or self.is_kept


class Memory:
    """Answers questions about the buffers of a program, and remembers the answers."""

    def __init__(self, calls: CallGraph) -> None:
        self.calls = calls
        self._usages: dict[Value, Usage] = {}
        self._deferrers: dict[Block, Op | None] = {}
        self._wild: set[FunctionLike] | None = None

    def usage(self, buffer: Value) -> Usage:
        """The uses of `buffer` and of the views made from it."""
        usage = self._usages.get(buffer)
        if usage is None:
            usage = self._usages[buffer] = Usage(buffer, self)
        return usage

    def forget_usages(self) -> None:
        """Notes that the uses of buffers have changed."""
        self._usages.clear()

    def deferrer(self, block: Block) -> Op | None:
        """The innermost op around `block` that `may_run_later`."""
        if block not in self._deferrers:
            op = block.parent_op
            if op is not None and not may_run_later(op):
                op = None if op.parent is None else self.deferrer(op.parent)
            self._deferrers[block] = op
        return self._deferrers[block]

    def is_constant(self, base: Value) -> bool:
        """Whether `base` is a global that nothing may write."""
        if not isinstance(base.owner, GetGlobalOp):
            return False
        definition = self.calls.symbols.lookup(base.owner, base.owner.global_name)
        return isinstance(definition, GlobalOp) and definition.constant

    def is_private(self, base: Value) -> bool:
        """Whether the `usage` of `base` lists every op that may change its memory."""
        return (is_allocation(base) and not self.usage(base).escapes) or self.is_constant(base)

    @cached_property
    def has_travelling_views(self) -> bool:
        """Whether two buffers that are passed on may share an allocation but not its address."""

        def returned_for(buffer: Value) -> list[Value]:
            calls = (op for op in self.usage(buffer).users if isinstance(op, CallLike))
            return [v for call in calls for v in call.results if isinstance(v.type, BufferLike)]

        views = (op.results[0] for function in self.calls.calls for op in function.find(ViewOp))
        users = (op for name in post_order(views, returned_for) for op in self.usage(name).users)
        return any(isinstance(op, _FLOWS) for op in users)

    def is_tame(self, call: Op) -> bool:
        """Whether the callee neither frees nor holds on to the buffers that it is given."""
        if self._wild is None:
            self._wild = self._find_wild_functions()
        callee = self.calls.callee.get(call)
        if callee is None:
            return self._wild.isdisjoint(self.calls.referenced)
        return callee not in self._wild and (callee in self.calls.calls or callee.is_declaration)

    def _find_wild_functions(self) -> set[FunctionLike]:
        pending = [f for f in self.calls.calls if any(map(_is_wild, f.walk()[1:]))]
        wild = set(pending)
        while pending:
            function = pending.pop()
            callers = {call.enclosing(FunctionLike) for call in self.calls.calls[function]}
            if function in self.calls.referenced:
                callers |= self.calls.calls.keys()
            found = [
                caller for caller in callers if caller in self.calls.calls and caller not in wild
            ]
            wild.update(found)
            pending += found
        return wild

    def changes_shared(self, op: Op, is_own: Callable[[Value], bool] | None = None) -> bool:
        """Whether `op` may write or free memory that is not private, or that `is_own` denies."""
        effects = op.operand_effects()
        if effects is None:
            return (
                not isinstance(op, _FLOWS)
                and not op.has_recursive_effects
                and not isinstance(op, FunctionLike)
            )
        return any(
            (effect in WRITES or effect in FREES)
            and isinstance(operand.type, BufferLike)
            and not (is_own or self.is_private)(base_of(operand))
            for operand, effect in zip(op.operands, effects, strict=True)
        )


def _is_wild(op: Op) -> bool:
    """Whether `op` frees or holds on to a buffer that may be an argument's."""
    effects = op.operand_effects()
    for index, operand in enumerate(op.operands):
        if isinstance(operand.type, BufferLike):
            is_freed = effects is not None and effects[index] in FREES
            if (is_freed or keeps_address(op, operand)) and not is_allocation(base_of(operand)):
                return True
    return False


def is_marked_manual(buffer: Value) -> bool:
    """Whether the op that makes `buffer` says that the program frees it itself."""
    maker = buffer.owner
    return isinstance(maker, Op) and "bufferization.manual_deallocation" in maker.attributes
