"""Builds the frees of one function, and the ownership flags that they depend on."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from conversion import (
    I1,
    Block,
    BranchLike,
    Diagnostic,
    LoopLike,
    Op,
    Rewriter,
    SelectLike,
    Value,
    emit,
)
from conversion.analysis import Edge, Merge, exits_of, is_allocation, runs_concurrently
from conversion.support import Memoizing, memoized, post_order
from dialects.bufferization.deallocation.captured import (
    CapturedBuffers,
    OuterScope,
    Scope,
    entry_type,
)
from dialects.bufferization.deallocation.liveness import Liveness
from dialects.bufferization.deallocation.normalize import split_edge
from dialects.bufferization.deallocation.ownership import Ownership, Transfer
from dialects.bufferization.interface.builder.conditions import Condition, ConditionBuilder
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.cf.ops import BranchOp

if TYPE_CHECKING:
    from dialects.bufferization.deallocation.free_lists import FreeLists

_DEEPEST_SELECT = 3
"""Up to this depth, which buffer a select chose is told by its condition and not by address."""

MAY_ESCAPE = "may let it escape, out of sight of the analysis"


def warn_of_leak(op: Op, because: str) -> None:
    """Says that a buffer is left for the program to free."""
    emit(
        Diagnostic("warning", f"a buffer is never freed, because '{op.name}' {because}", op.origin)
    )


class FreeInserter(Memoizing):
    """Frees each owner where it dies, and passes on the flags of those that are not static."""

    def __init__(
        self,
        liveness: Liveness,
        ownership: Ownership,
        captured: CapturedBuffers,
        options: BufferizationOptions,
    ) -> None:
        self.liveness, self.ownership, self.aliases = liveness, ownership, liveness.aliases
        self.captured, self.rewriter = captured, Rewriter()
        self.build = ConditionBuilder(self.rewriter, options)
        self.flags: dict[Value, Condition] = {}
        """For each owner whose ownership is not static, the value that holds it."""
        self.last_flag_op: dict[Op, Op] = {}
        """For a call whose flags are computed after it, the last op that does so."""
        self._lists: FreeLists | None = None

    @property
    def lists(self) -> "FreeLists":
        """The lists of buffers that are freed later."""
        if self._lists is None:
            from dialects.bufferization.deallocation.free_lists import FreeLists

            self._lists = FreeLists(self.aliases.order.root, self.build.options)
        return self._lists

    def owns(self, base: Value) -> Condition:
        """Whether `base` owns its allocation."""
        known = self.ownership.of(base)
        return self.flags[base] if known is None else known

    def insert(self, guarded: Sequence[Op], leave_function: Callable[[Op], None]) -> None:
        """Changes the IR. The flags of the results of calls must be set by now."""
        liveness, exits = self.liveness, set(exits_of(self.aliases.order.root))
        flagged: dict[Edge, list[int]] = {}
        for merge in self.aliases.merges:
            flagged |= dict.fromkeys(merge.edges, self._add_flags(merge))
        for block, bases in liveness.dying_at_start.items():
            if bases and block.first is not None:
                self.rewriter.at(block.first)
                self._free_all(bases)
        for op, bases in liveness.dying_after.items():
            if bases:
                self.rewriter.at(op).after(self.last_flag_op.get(op, op))
                self._free_all(bases)
        for op in guarded:
            self._guard(op)
        for op in dict.fromkeys(edge.op for edge in (*liveness.leaving, *flagged)):
            self.rewriter.at(op)
            if op.successors:
                self._branch(op, flagged)
            elif op in exits:
                leave_function(op)
            elif Edge(op) in flagged:
                self._pass_on(op, flagged[Edge(op)])
            elif op not in liveness.moves.moved:
                self._free_all(liveness.leaving[Edge(op)])
        if self._lists is not None:
            self._lists.free_all()

    def _add_flags(self, merge: Merge) -> list[int]:
        """Gives a flag to each merged value that needs one, and returns their positions."""
        positions = [i for i, value in enumerate(merge.values) if self.ownership.of(value) is None]
        for values in filter(None, (merge.values, merge.loop_results)):
            for value in (values[position] for position in positions):
                if isinstance(value.owner, Block):
                    self.flags[value] = self.rewriter.add_argument(value.owner, I1)
                else:
                    self.flags[value] = self.rewriter.add_result(value.owner, I1)
        return positions

    def _free_all(self, bases: Iterable[Value]) -> None:
        for base in bases:
            self.free_if(self.owns(base), base)

    def free_if(self, condition: Condition, base: Value, scope: Scope | None = None) -> None:
        """Frees `base` where `condition` holds, or puts it on the list of a scope."""
        scope = self.captured.deferred.get(base, scope)
        if scope is None:
            self.build.free_if(condition, base)
        elif condition is not False and scope is not OuterScope.NEVER:
            self._free_later(condition, base, scope)
        elif condition is not False and (culprit := self.captured.leaks.get(base)):
            warn_of_leak(culprit, MAY_ESCAPE)

    def _free_later(self, condition: Condition, base: Value, scope: Scope) -> None:
        """Puts `base` on the free list of `scope`, under a lock if other threads may too."""
        here = self.rewriter.anchor or self.aliases.order.root
        if (entry := entry_type(base)) is None:
            warn_of_leak(here, "ends its scope while it is in use, and it is no strided memref")
            return
        pending = self.lists.of(scope, entry)
        around = takewhile(lambda op: op.parent is not scope, list(here.ancestors())[:-1])
        parents = (op.parent_op for op in around if op.parent_op is not self.aliases.order.root)
        is_in_parallel = any(parent and runs_concurrently(parent) for parent in parents)
        is_concurrent = scope is OuterScope.CALLER or is_in_parallel
        self.build.only_if(condition, lambda: pending.push(self.build, base, is_concurrent))

    def _guard(self, free: Op) -> None:
        """Makes one of the program's frees skip the buffers that deallocation frees."""
        build, base = self.build, self.aliases.base(free.operands[0])
        self.rewriter.at(free)
        bases = post_order([base], self.liveness.moves.kept_alive_by)
        owners = (owner for owner in bases if self.ownership.of(owner) is not False)
        is_ours = build.any([build.both(self.owns(o), self._is_same(base, o)) for o in owners])
        build.only_if(build.negation(is_ours), lambda: self.rewriter.insert(free.clone()))
        self.rewriter.erase_op(free)

    def split_ownership(self, transfer: Transfer) -> tuple[list[Condition], dict[Value, Condition]]:
        """Returns the ownership that passes with each buffer, and that of the remaining owners.

        An owner that a buffer may alias is compared with it at run time, and loses its ownership
        if they are the same.
        """
        build = self.build
        passed: list[Condition] = [False] * len(transfer.bases)
        for owner, position in transfer.passed.items():
            passed[position] = self.owns(owner)
        always_owned = {position for position, owns in enumerate(passed) if owns is True}
        static = [self.ownership.passed(transfer, position) for position in range(len(passed))]
        left = {base: self.owns(base) for base in transfer.leaving if base not in transfer.passed}
        for owner, positions in transfer.claims.items():
            for position in positions:
                if left[owner] is not False and position not in always_owned:
                    is_passed = self._is_same(transfer.bases[position], owner)
                    if static[position] is None:
                        gained = build.both(left[owner], is_passed)
                        passed[position] = build.either(passed[position], gained)
                    left[owner] = build.both(left[owner], build.negation(is_passed))
        pairs = zip(passed, static, strict=True)
        return [flag if known is None else known for flag, known in pairs], left

    def free_remaining(self, transfer: Transfer, left: Mapping[Value, Condition]) -> None:
        """Frees the owners that an edge does not pass on; later, if a view may refer to one."""
        for owner, owns in left.items():
            is_hidden = owner in transfer.claims and self.may_have_shifted_view(owner)
            scope = self.captured.outermost if is_hidden else None
            if scope is OuterScope.NEVER and owns is not False:
                here = self.rewriter.anchor or self.aliases.order.root
                warn_of_leak(here, "may pass on a view of it that no address shows")
            self.free_if(owns, owner, scope)

    def may_have_shifted_view(self, owner: Value) -> bool:
        """Whether a view of `owner` may have another base pointer, so no address check finds it."""
        return not is_allocation(owner) and owner in self.aliases.shifted

    def _is_same(self, base: Value, owner: Value, depth: int = _DEEPEST_SELECT) -> Condition:
        """Whether `base` lies in the allocation of `owner`."""
        if base is owner or self.aliases.are_distinct(base, owner):
            return base is owner
        if isinstance(base.owner, SelectLike) and depth:
            condition, *choices = base.owner.operands
            arms = (self._is_same(arm, owner, depth - 1) for arm in self.aliases.bases(choices))
            return self.build.choice(condition, *arms)
        return self.build.is_part_of(base, owner)

    def _cross_edge(self, edge: Edge, positions: Sequence[int]) -> list[Value]:
        """Frees what dies on `edge`, and returns the flags that it must pass."""
        transfer = self.ownership.transfers.get(edge) or Transfer(self.liveness, edge, ())
        passed, left = self.split_ownership(transfer)
        self.free_remaining(transfer, left)
        return [self.build.flag(passed[position]) for position in positions]

    def _pass_on(self, op: Op, positions: Sequence[int]) -> None:
        """Adds the flags to the operands of a yield, or to the initial values of a loop."""
        flags = self._cross_edge(Edge(op), positions)
        if flags and isinstance(op, LoopLike):
            carried = op.operands[len(op.operands) - len(op.carried(op.regions[0])) + len(flags) :]
            controls = op.operands[: len(op.operands) - len(carried)]
            widened = op.carrying(controls, [*carried, *flags], (), ())
            self.rewriter.set_attributes(op, widened.attributes)
        if flags:
            self.rewriter.set_operands(op, (*op.operands, *flags))

    @memoized
    def _edges_into(self) -> Counter[Block]:
        return Counter(block for op in self.aliases.order.start for block in op.successors)

    def _frees_on(self, edge: Edge) -> bool:
        transfer = self.ownership.transfers.get(edge)
        leaving = self.liveness.leaving.get(edge, ())
        dying = (base for base in leaving if transfer is None or base not in transfer.passed)
        return any(self.ownership.of(base) is not False for base in dying)

    def _branch(self, op: Op, flagged: Mapping[Edge, list[int]]) -> None:
        """The frees for one of several edges go into the successor, or a block that splits it."""
        if not isinstance(op, BranchLike):
            self._unknown_branch(op)
            return
        rewriter, blocks = self.rewriter, list(op.successors)
        operands = [list(values) for values in op.successor_operands()]
        for index, target in enumerate(op.successors):
            edge = Edge(op, index)
            rewriter.at(op)
            if len(blocks) > 1 and self._frees_on(edge):
                if not target.arguments and self._edges_into[target] == 1:
                    rewriter.at_start(target)
                else:
                    assert op.block.parent is not None
                    blocks[index] = rewriter.create_block(op.block.parent)
            operands[index] += self._cross_edge(edge, flagged.get(edge, ()))
            if blocks[index] is not target:
                rewriter.insert(BranchOp(target, operands[index]))
                operands[index] = []
        if blocks != list(op.successors) or operands != [list(v) for v in op.successor_operands()]:
            rewriter.at(op).replace_op(op, op.redirected(blocks, operands))

    def _unknown_branch(self, op: Op) -> None:
        """The op may use its operands, so nothing is freed before it."""
        for index, target in enumerate(op.successors):
            if self._frees_on(Edge(op, index)):
                is_shared = self._edges_into[target] > 1
                self.rewriter.at(op).at_start(
                    split_edge(op, index, self.rewriter) if is_shared else target
                )
                self._cross_edge(Edge(op, index), ())
