"""Whether a constant can stand for the result of a relayout without causing a copy.

The relayout gave its result a buffer of its own, which later ops could write, take over, or have
placed inside a larger one. A constant allows none of that, so it must only be read.
"""

from conversion import (
    Block,
    BranchLike,
    CallLike,
    ChoiceLike,
    FunctionLike,
    LoopLike,
    Op,
    ReturnLike,
    Symbols,
    Value,
)
from dialects.arith.ops import ConstantOp
from dialects.bufferization import Alias, DeclaredEffects, declared_effects, registered_passes
from dialects.bufferization.ops import AllocTensorOp, MaterializeInDestinationOp
from dialects.linalg.folding import RESHAPES
from dialects.linalg.ops import FillOp
from dialects.tensor import ops as tensor

_COPY_THEIR_SOURCES = (
    tensor.ConcatOp,
    tensor.PadOp,
    tensor.ParallelInsertSliceOp,
    MaterializeInDestinationOp,
)
"""A source that is computed can be computed in place. A constant would be copied with strides."""


class _Uses:
    """What one op does with its tensors."""

    def __init__(self) -> None:
        self.taken: set[Value] = set()
        """The operands whose buffers it writes, keeps or copies."""
        self.aliases: dict[Value, list[Value]] = {}
        """The values through which each operand is used further."""

    def passes(self, operand: Value, alias: Value) -> None:
        self.aliases.setdefault(operand, []).append(alias)


class ReadOnlyUses:
    """Follows tensors through views, branches and calls, each of them once."""

    def __init__(self) -> None:
        self._symbols = Symbols()
        self._loaded: set[type[Op]] = set()
        self._uses: dict[Op, _Uses] = {}
        self._sources: dict[Value, list[Value]] = {}
        """For each tensor that has been followed, those of which it is an alias."""
        self._taken: set[Value] = set()

    def allows_constant(self, result: Value) -> bool:
        """Whether all users only read it. A public function may return it, for one plain copy."""
        values = [result]
        for value in values:
            for user in value.users:
                if isinstance(user, RESHAPES) and user.source is value:
                    values.append(user.result)
                elif not _is_public_return(user) and not self._only_reads(user, value):
                    return False
        return True

    def _only_reads(self, user: Op, operand: Value) -> bool:
        uses = self._uses_of(user)
        aliases = uses.aliases.get(operand, ())
        for alias in aliases:
            self._follow(alias)
        return operand not in uses.taken and self._taken.isdisjoint(aliases)

    def _follow(self, start: Value) -> None:
        """Finds which of `start` and its aliases are taken, directly or through an alias."""
        if start in self._sources:
            return
        self._sources[start] = []
        reached, taken = [start], []
        for value in reached:
            for uses in map(self._uses_of, value.users):
                aliases = uses.aliases.get(value, ())
                if value in uses.taken or not self._taken.isdisjoint(aliases):
                    taken.append(value)
                for alias in aliases:
                    if alias not in self._sources:
                        reached.append(alias)
                    self._sources.setdefault(alias, []).append(value)
        for value in taken:
            if value not in self._taken:
                self._taken.add(value)
                taken += self._sources[value]

    def _uses_of(self, op: Op) -> _Uses:
        if op not in self._uses:
            uses = self._uses[op] = _Uses()
            if isinstance(op, _COPY_THEIR_SOURCES):
                uses.taken.update(op.operands)
            elif effects := self._effects_of(op):
                _add_declared(effects, uses)
            elif (targets := self._targets(op)) is not None:
                for operand, target in zip(reversed(op.operands), reversed(targets), strict=False):
                    uses.passes(operand, target)
            elif isinstance(op, CallLike | LoopLike | BranchLike | ReturnLike):
                uses.taken.update(op.operands)
        return self._uses[op]

    def _effects_of(self, op: Op) -> DeclaredEffects | None:
        if type(op) not in self._loaded:
            self._loaded.add(type(op))
            registered_passes([type(op)])  # the effects are declared beside the patterns
        return declared_effects(op)

    def _targets(self, op: Op) -> tuple[Value, ...] | None:
        """Where the last operands go, if the op is a direct call or ends an arm of a branch."""
        if isinstance(op, ReturnLike) and isinstance(op.parent_op, ChoiceLike):
            return op.parent_op.results
        if isinstance(op, CallLike) and op.callee_name is not None:
            callee = self._symbols.lookup(op, op.callee_name)
            if isinstance(callee, FunctionLike) and not callee.is_declaration:
                return callee.regions[0].entry.arguments
        return None


def _add_declared(effects: DeclaredEffects, uses: _Uses) -> None:
    for write in effects.writes:
        uses.taken.update(filter(None, (write.tensor, write.source)))
    views = [(s, a.result) for a in effects.outputs if isinstance(a, Alias) for s in a.sources]
    for source, alias in (*views, *((s, argument) for argument, s in effects.entries)):
        if isinstance(source, Value):
            uses.passes(source, alias)


def _is_public_return(op: Op) -> bool:
    function = op.parent_op
    return isinstance(op, ReturnLike) and isinstance(function, FunctionLike) and function.is_public


def is_scratch(dest: Value) -> bool:
    """Whether a destination only gives a shape. Any other may ask for the result in its memory."""
    while isinstance(owner := dest.owner, tensor.CastOp | FillOp):
        dest = owner.operands[-1]
    if isinstance(owner, Block):
        function = owner.parent_op
        if not isinstance(function, FunctionLike) or owner is not function.regions[0].entry:
            return False
        return not function.is_argument_writable(dest.index)
    if isinstance(owner, AllocTensorOp):
        return owner.memory_space is None
    return isinstance(owner, tensor.EmptyOp | ConstantOp)
