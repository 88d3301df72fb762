"""Where to free the buffers that an op captures, that is, goes on using after it has run.

Such a buffer lives to the end of the innermost block that holds every use of the op's handles (see
`conversion.analysis.captures`). If it is in scope there, it is just kept alive. If it was made in
a nested region, as in one iteration of a loop, it is put on a list that is freed there.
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
from dialects.bufferization.deallocation.existing_frees import ExistingFrees
from dialects.memref import ops as memref


class OuterScope(Enum):
    """The scopes that are larger than any block, from the smallest."""

    FUNCTION = "all blocks of the function"
    CALLER = "a list that the caller passes"
    NEVER = "the buffer is left to whoever gets the handle"


Scope = Block | OuterScope


class CapturedBuffers(Memoizing):
    """The bases of one function that must outlive their last use.

    `has_callers` says that all its callers are known, and so can pass it free lists.
    `copies_results` says that it returns a copy of each buffer that it does not own.
    """

    def __init__(
        self,
        aliases: Aliases,
        existing: ExistingFrees,
        captures_of: Callable[[CallLike], bool],
        has_callers: bool,
        copies_results: bool = True,
    ) -> None:
        self._copies_results = copies_results
        self._aliases, self._order, self._has_callers = aliases, aliases.order, has_callers
        self._captures = Captures(aliases.order)
        self.until_end: dict[Block | Op, list[Value]] = {}
        """The bases that live at least to the end of each block, or of each wait."""
        self.deferred: dict[Value, Scope] = {}
        """The bases that go on the list of a scope where they would be freed."""
        self.scope_of: dict[Op, Scope] = {}
        """For each op that captures, where its handles end."""
        self.leaks: dict[Value, Op] = {}
        """The bases that leak, each with the op that captures it. Those behind a tensor do not."""
        for op, base in existing.stored_locally:
            self._keep(base, op.block)
        kinds = set(filter(may_capture, set(map(type, self._order.start))))
        for op in self._order.start:
            if type(op) in kinds and op is not self._order.root:
                bases = self._captured_by(op, captures_of)
                if bases is not None:
                    self._add(op, bases)

    def _captured_by(self, op: Op, captures_of: Callable[[CallLike], bool]) -> list[Value] | None:
        """The bases that `op` captures; None if it is no capturing op."""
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
        for base in self._owners_out_of_scope(bases, scope):
            is_cut_off = isinstance(scope, Block) and _may_be_isolated(base, scope)
            self._defer(base, OuterScope.NEVER if is_cut_off else scope)
            if self.deferred[base] is OuterScope.NEVER and reach.escape is not Escape.TENSOR:
                self.leaks[base] = op

    def _scope(self, op: Op, reach: Reach) -> Scope:
        """The innermost scope that holds every use of the handles of `op`."""
        if reach.escape is Escape.TENSOR:
            return OuterScope.NEVER
        if reach.escape and self._has_callers:
            return OuterScope.CALLER
        if reach.escape is Escape.OPAQUE or (
            reach.escape is Escape.BUFFER and self._returns_foreign
        ):
            return OuterScope.NEVER
        for outer in op.ancestors():
            if outer is self._order.root:
                break
            last = outer.block.terminator
            # The frees go before the terminator, which must then not use the memory itself.
            may_use_memory = bool(last.regions) or last.effects is None
            if reach.position <= self._order.start[last] - may_use_memory:
                return outer.block
        blocks = [block for region in self._order.root.regions for block in region.blocks]
        return blocks[0] if len(blocks) == 1 else OuterScope.FUNCTION

    @memoized
    def outermost(self) -> Scope:
        """The scope of a buffer that any result of the function may still refer to."""
        returned = self._aliases.bases(v for op in exits_of(self._order.root) for v in op.operands)
        if self._aliases.shifted.isdisjoint(returned):
            return OuterScope.FUNCTION
        if self._has_callers:
            return OuterScope.CALLER
        return OuterScope.FUNCTION if self._copies_results else OuterScope.NEVER

    @memoized
    def _returns_foreign(self) -> bool:
        """Whether a result may be another allocator's. Any other is owned or copied: no handle."""
        return any(origins.may_be_foreign for origins in self._aliases.result_origins())

    def _owners_out_of_scope(self, bases: Sequence[Value], scope: Scope) -> Iterator[Value]:
        """The possible owners of `bases` that are not visible where `scope` ends.

        Those that are visible there are kept alive until then.
        """
        aliases = self._aliases

        def keep_if_visible(base: Value) -> bool:
            if not self._is_visible(base, scope):
                return False
            for block in self._ends_of(scope):
                self._keep(base, block)
            return True

        def sources(base: Value) -> list[Value]:
            if keep_if_visible(base):
                return []
            return [*aliases.sources.get(base, ()), *aliases.siblings(base)]

        def targets(base: Value) -> Sequence[Value]:
            return () if keep_if_visible(base) else aliases.successors.get(base, ())

        hidden = [base for base in post_order(bases, sources) if not keep_if_visible(base)]
        yield from hidden
        # Ownership may pass on from there, to a result of the op around it or to a later block.
        blocks = {base.block for base in hidden}
        for base in post_order(hidden, targets):
            only_borrows = isinstance(base.owner, Op) and base.block in blocks
            if not only_borrows and not keep_if_visible(base):
                yield base

    def _is_visible(self, base: Value, scope: Scope) -> bool:
        if isinstance(scope, Block):
            return any(
                op.parent and op.parent.parent is base.block.parent
                for op in scope.terminator.ancestors()
            )
        if scope is OuterScope.FUNCTION:
            return base.block is self._order.root.regions[0].entry
        return self._aliases.uses.is_argument(base)

    def _ends_of(self, scope: Scope) -> list[Block]:
        if isinstance(scope, Block):
            return [scope]
        return (
            [op.block for op in exits_of(self._order.root)] if scope is OuterScope.FUNCTION else []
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
        """A key by which a scope sorts after those that end earlier."""
        if isinstance(scope, Block):
            return -1, self._order.finish(scope.terminator)
        return list(OuterScope).index(scope), 0


def _may_be_isolated(base: Value, scope: Block) -> bool:
    """Whether an unknown op between the two may be isolated from above, and so from the list."""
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
