"""Writes the frees of one function, and the flags that they depend on."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from conversion import (
    I1,
    Block,
    BranchLike,
    Diagnostic,
    LoopLike,
    Op,
    ReturnLike,
    Rewriter,
    SelectLike,
    Value,
    emit,
)
from dialects.bufferization.deallocation.liveness import Liveness
from dialects.bufferization.deallocation.ownership import Ownership, Transfer
from dialects.bufferization.deallocation.references import Edge, Merge, is_buffer
from dialects.bufferization.interface.builder.conditions import Condition, ConditionBuilder
from dialects.bufferization.interface.options import BufferizationOptions
from dialects.bufferization.usage import Memory
from dialects.cf.ops import BranchOp

_DEEPEST_SELECT = 3


class FreeWriter:
    """Frees each owner where it dies, and passes on the flags of those that are not static."""

    def __init__(
        self,
        liveness: Liveness,
        ownership: Ownership,
        memory: Memory,
        options: BufferizationOptions,
    ) -> None:
        self.liveness, self.ownership, self.references = liveness, ownership, liveness.references
        self.memory, self.rewriter = memory, Rewriter()
        self.build = ConditionBuilder(self.rewriter, options, "func.return")
        self.flags: dict[Value, Condition] = {}
        """For each owner whose duty is not static, the value that holds it."""
        self.last_of: dict[Op, Op] = {}
        """For a call whose flags are computed after it, the last op that does so."""

    def duty(self, root: Value) -> Condition:
        """Whether `root` must be freed."""
        known = self.ownership.of(root)
        return self.flags[root] if known is None else known

    def write(self, leave_function: Callable[[Op], None]) -> None:
        """Changes the IR. The flags of the results of calls must be set by now."""
        liveness, rewriter = self.liveness, self.rewriter
        flagged: dict[Edge, list[int]] = {}
        for merge in self.references.merges:
            flagged |= dict.fromkeys(merge.edges, self._add_flags(merge))
        for block, roots in liveness.dying_at_start.items():
            if block.first is not None:
                self._free(roots, block.first, is_after=False)
        for op, roots in liveness.dying_after.items():
            self._free(roots, op, is_after=True)
        function = self.references.timeline.root
        for op in dict.fromkeys(edge.op for edge in (*liveness.leaving, *flagged)):
            rewriter.at(op)
            if isinstance(op, BranchLike):
                self._branch(op, flagged)
            elif isinstance(op, ReturnLike) and op.parent_op is function:
                leave_function(op)
            elif Edge(op) in flagged and op.parent is not None:
                self._pass_on(op, flagged[Edge(op)])
            elif op not in liveness.moves.moved:
                self._leave_unknown(op)

    def _add_flags(self, merge: Merge) -> list[int]:
        """Gives each slot that needs one a flag, and returns their positions."""
        positions = [i for i, slot in enumerate(merge.slots) if self.ownership.of(slot) is None]
        for value in [group[i] for group in (merge.slots, merge.twins) if group for i in positions]:
            if isinstance(value.owner, Block):
                self.flags[value] = self.rewriter.add_argument(value.owner, I1)
            else:
                self.flags[value] = self.rewriter.add_result(value.owner, I1)
        return positions

    def _free(self, roots: Sequence[Value], op: Op, is_after: bool) -> None:
        if roots:
            self.rewriter.at(op)
            if is_after:
                self.rewriter.after(self.last_of.get(op, op))
            for root in roots:
                self.build.free_if(self.duty(root), root)

    def settle(self, transfer: Transfer) -> list[Condition]:
        """Frees the owners that leave but are not passed on. Returns the duty for each buffer."""
        build = self.build
        duties: list[Condition] = [False] * len(transfer.roots)
        for owner, position in transfer.takers.items():
            duties[position] = self.duty(owner)
        known = [self.ownership.passed(transfer, position) for position in range(len(duties))]
        claims: dict[Value, list[int]] = {}
        for position, owners in enumerate(transfer.candidates):
            for owner in owners if duties[position] is not True else ():
                claims.setdefault(owner, []).append(position)
        left = {
            owner: self.duty(owner) for owner in transfer.leaving if owner not in transfer.takers
        }
        for owner, positions in claims.items():
            for position in positions:
                if left[owner] is not False:
                    is_passed = self._is(transfer.roots[position], owner, _DEEPEST_SELECT)
                    if known[position] is None:
                        duties[position] = build.either(
                            duties[position], build.both(left[owner], is_passed)
                        )
                    left[owner] = build.both(left[owner], build.negation(is_passed))
        for owner, duty in left.items():
            if duty is not False and owner in claims and self.may_hide(owner):
                self.give_up(self.rewriter.anchor or self.references.timeline.root)
            else:
                build.free_if(duty, owner)
        return [duty if sure is None else sure for duty, sure in zip(duties, known, strict=True)]

    def may_hide(self, root: Value) -> bool:
        """Whether another buffer may be in the allocation of `root`, and no address tell so."""
        return root in self.references.shared and self.memory.has_travelling_views

    def give_up(self, op: Op) -> None:
        """Says that a buffer leaks, because to free it might be wrong."""
        emit(
            Diagnostic("warning", f"a buffer that '{op.name}' passes on is never freed", op.origin)
        )

    def _is(self, root: Value, owner: Value, depth: int) -> Condition:
        """Whether `root` is the allocation of `owner`."""
        if root is owner or self.references.are_distinct(root, owner):
            return root is owner
        if isinstance(root.owner, SelectLike) and depth:
            condition, *choices = root.owner.operands
            arms = (self._is(self.references.root(choice), owner, depth - 1) for choice in choices)
            return self.build.choice(condition, *arms)
        return self.build.is_part_of(root, owner)

    def _flags_for(self, edge: Edge, positions: Sequence[int]) -> list[Value]:
        transfer = self.ownership.transfers.get(edge) or Transfer(self.liveness, edge, ())
        duties = self.settle(transfer)
        return [self.build.flag(duties[position]) for position in positions]

    def _pass_on(self, op: Op, positions: Sequence[int]) -> None:
        flags = self._flags_for(Edge(op), positions)
        if flags and isinstance(op, LoopLike):
            carried = op.operands[len(op.operands) - len(op.carried(op.regions[0])) + len(flags) :]
            controls = op.operands[: len(op.operands) - len(carried)]
            self.rewriter.set_attributes(
                op, op.carrying(controls, [*carried, *flags], (), ()).attributes
            )
        if flags:
            self.rewriter.set_operands(op, (*op.operands, *flags))

    @cached_property
    def _edges_into(self) -> Counter[Block]:
        return Counter(block for op in self.references.timeline.start for block in op.successors)

    def _branch(self, op: BranchLike, flagged: dict[Edge, list[int]]) -> None:
        """What must happen on one edge of many gets a block of its own."""
        rewriter, blocks = self.rewriter, list(op.successors)
        operands = [list(values) for values in op.successor_operands()]
        for index, target in enumerate(op.successors):
            edge = Edge(op, index)
            passed = (
                self.ownership.transfers[edge].takers if edge in self.ownership.transfers else {}
            )
            owners = (root for root in self.liveness.leaving.get(edge, ()) if root not in passed)
            needs_block = len(blocks) > 1 and any(self.duty(root) is not False for root in owners)
            rewriter.at(op)
            if needs_block and not target.arguments and self._edges_into[target] == 1:
                rewriter.at_start(target)
                needs_block = False
            elif needs_block:
                assert op.block.parent is not None
                blocks[index] = rewriter.create_block(op.block.parent)
            operands[index] += self._flags_for(edge, flagged.get(edge, ()))
            if needs_block:
                rewriter.insert(BranchOp(target, operands[index]))
                operands[index] = []
        if blocks != list(op.successors) or operands != [list(v) for v in op.successor_operands()]:
            rewriter.at(op).replace_op(op, op.redirected(blocks, operands))

    def _leave_unknown(self, op: Op) -> None:
        """Buffers that are passed to who knows where cannot be freed."""
        transfer = Transfer(self.liveness, Edge(op), list(filter(is_buffer, op.operands)))
        edges = [set(self.liveness.leaving[Edge(op, i)]) for i in range(len(op.successors))]
        lost = {*transfer.takers, *(owner for owners in transfer.candidates for owner in owners)}
        lost |= set.union(*edges) - set.intersection(*edges) if edges else set()
        self._free([root for root in transfer.leaving if root not in lost], op, is_after=False)
        if any(self.duty(root) is not False for root in lost):
            self.give_up(op)
