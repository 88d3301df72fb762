"""Where to free the buffers that an op goes on using after it has run.

Such a buffer lives to the end of the innermost block that holds every use of the op's handles (see
`conversion.analysis.captures`). If it can be named there, it is just kept alive. If it was made in
a region further in, as in one iteration of a loop, it is put on a list that is freed there.
"""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum

from conversion import AnyMemRef, AsyncLike, Block, CallLike, MemRefType, Op, Terminator, Value
from conversion.analysis import (
    CAPTURES,
    Aliases,
    Captures,
    Escape,
    Reach,
    buffer_effects,
    ends_block,
    exits_of,
    may_capture,
    may_run_later,
    passes_on,
    values_used_in,
)
from conversion.support import Memoizing, memoized, post_order
from dialects.bufferization.deallocation.existing import ExistingFrees
from dialects.memref import ops as memref


class Elsewhere(Enum):
    """The scopes that are no block."""

    FUNCTION = "all blocks of the function"
    CALLER = "a list that the caller passes"
    NEVER = "the buffer is left to whoever gets the handle"


Scope = Block | Elsewhere


class CapturedBuffers(Memoizing):
    """The bases of one function that must outlive their last use.

    `has_callers` says that its callers are in sight, and can pass it lists.
    """

    def __init__(
        self,
        aliases: Aliases,
        existing: ExistingFrees,
        captures_of: Callable[[CallLike], bool],
        has_callers: bool,
    ) -> None:
        self._aliases, self._order, self._has_callers = aliases, aliases.order, has_callers
        self._captures = Captures(aliases.order)
        self.until_end: dict[Block | Op, list[Value]] = {}
        """The bases that live at least to the end of each block, or of each wait."""
        self.deferred: dict[Value, Scope] = {}
        """The bases that go on the list of a scope where they would be freed."""
        self.scope_of: dict[Op, Scope] = {}
        """For each op that captures, where its handles end."""
        self.leaks: dict[Value, Op] = {}
        """The bases that are never freed though no tensor stands for them, and the op to blame."""
        for op, base in existing.loaded_later:
            self._keep(base, op.block)
        kinds = set(filter(may_capture, set(map(type, self._order.start))))
        for op in self._order.start:
            if type(op) in kinds and op is not self._order.root:
                bases = self._captured_by(op, captures_of)
                if bases is not None:
                    self._add(op, bases)

    def _captured_by(self, op: Op, captures_of: Callable[[CallLike], bool]) -> list[Value] | None:
        aliases = self._aliases
        if isinstance(op, CallLike):
            return aliases.bases((*op.operands, *op.results)) if captures_of(op) else None
        is_exit = op.parent_op is self._order.root and ends_block(op) and not op.successors
        if passes_on(op) or is_exit or isinstance(op, memref.StoreOp):
            return None
        pairs = zip(op.operands, buffer_effects(op), strict=True)
        seen = [value for value, effect in pairs if effect in CAPTURES]
        runs_late = may_run_later(op) or (op.regions and isinstance(op, Terminator))
        return aliases.bases(seen + values_used_in(op) if runs_late else seen) or None

    def _add(self, op: Op, bases: Sequence[Value]) -> None:
        if wait := self._captures.wait_for(op):
            self.until_end.setdefault(wait, []).extend(bases)
            return
        reach = self._captures.reach(op)
        scope = self.scope_of[op] = self._scope(op, reach)
        for base in bases:
            self._keep(base, op.block)
        for base in self._owners_within(bases, scope):
            is_cut_off = isinstance(scope, Block) and _may_be_isolated(base, scope)
            self._defer(base, Elsewhere.NEVER if is_cut_off else scope)
            if self.deferred[base] is Elsewhere.NEVER and reach.escape is not Escape.TENSOR:
                self.leaks[base] = op

    def _scope(self, op: Op, reach: Reach) -> Scope:
        if reach.escape is Escape.TENSOR:
            return Elsewhere.NEVER
        if reach.escape and self._has_callers:
            return Elsewhere.CALLER
        if reach.escape is Escape.OPAQUE or (
            reach.escape is Escape.BUFFER and self._returns_foreign
        ):
            return Elsewhere.NEVER
        for outer in op.ancestors():
            if outer is self._order.root:
                break
            last = outer.block.terminator
            is_at_work = last.regions or last.effects is None  # after all that is built before it
            if reach.position <= self._order.start[last] - bool(is_at_work):
                return outer.block
        blocks = [block for region in self._order.root.regions for block in region.blocks]
        return blocks[0] if len(blocks) == 1 else Elsewhere.FUNCTION

    @memoized
    def outermost(self) -> Scope:
        """The scope of a buffer that any result of the function may still refer to."""
        returned = self._aliases.bases(v for op in exits_of(self._order.root) for v in op.operands)
        is_returned = not self._aliases.shifted.isdisjoint(returned)
        return Elsewhere.CALLER if is_returned and self._has_callers else Elsewhere.FUNCTION

    @memoized
    def _returns_foreign(self) -> bool:
        """Any other returned buffer is owned or copied, and so holds on to nothing."""
        return any(origins.may_be_foreign for origins in self._aliases.result_origins())

    def _owners_within(self, bases: Sequence[Value], scope: Scope) -> Iterator[Value]:
        """Keeps alive what `scope` can name. Yields the other bases that may own the buffers."""
        aliases = self._aliases

        def is_hidden(base: Value) -> bool:
            if self._is_visible(base, scope):
                for block in self._ends_of(scope):
                    self._keep(base, block)
                return False
            return True

        def sources(base: Value) -> list[Value]:
            return (
                [*aliases.sources.get(base, ()), *aliases.siblings(base)] if is_hidden(base) else []
            )

        held = [base for base in post_order(bases, sources) if is_hidden(base)]
        yield from held
        # Ownership may pass on from there, to a result of the op around it or to a later block.
        homes = {base.block for base in held}

        def targets(base: Value) -> Sequence[Value]:
            return aliases.successors.get(base, ()) if is_hidden(base) else ()

        for base in post_order(held, targets):
            only_borrows = isinstance(base.owner, Op) and base.block in homes
            if not only_borrows and is_hidden(base):
                yield base

    def _is_visible(self, base: Value, scope: Scope) -> bool:
        if isinstance(scope, Block):
            return any(
                op.parent and op.parent.parent is base.block.parent
                for op in scope.terminator.ancestors()
            )
        if scope is Elsewhere.FUNCTION:
            return base.block is self._order.root.regions[0].entry
        return self._aliases.uses.is_argument(base)

    def _ends_of(self, scope: Scope) -> list[Block]:
        if isinstance(scope, Block):
            return [scope]
        return (
            [op.block for op in exits_of(self._order.root)] if scope is Elsewhere.FUNCTION else []
        )

    def _keep(self, base: Value, block: Block) -> None:
        """Keeps `base` to the end of `block`, or of the block around it in its own region."""
        blocks = (op.parent for op in block.terminator.ancestors() if op.parent)
        home = next((b for b in blocks if b.parent is base.block.parent), block)
        self.until_end.setdefault(home, []).append(base)

    def _defer(self, base: Value, scope: Scope) -> None:
        known = self.deferred.setdefault(base, scope)
        self.deferred[base] = max(known, scope, key=self._extent)

    def _extent(self, scope: Scope) -> tuple[int, int]:
        if isinstance(scope, Block):
            return -1, self._order.finish(scope.terminator)
        return list(Elsewhere).index(scope), 0


def _may_be_isolated(base: Value, scope: Block) -> bool:
    """Whether an op between the two may forbid its regions the use of a list from outside."""
    for op in list(base.block.terminator.ancestors())[1:]:
        if may_run_later(op) and not isinstance(op, AsyncLike) and not values_used_in(op):
            return True
        if op.parent is scope:
            break
    return False


def entry_type(buffer: Value) -> MemRefType | None:
    """The type that a list holds `buffer` as; None if its layout hides the base pointer."""
    type_ = buffer.type
    if not isinstance(type_, AnyMemRef) or (isinstance(type_, MemRefType) and not type_.strided):
        return None
    return MemRefType((), type_.element, None, type_.memory_space)
