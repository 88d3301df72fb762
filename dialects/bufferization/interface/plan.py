"""The decisions of the in-place analysis, which patterns follow."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum
from typing import Final, NamedTuple

from conversion import FunctionLike, Op, Value
from conversion.analysis import CallGraph
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import ReadEffect, Recipe, WriteEffect


class Placement(Enum):
    """Where a write goes. All but the first are out of place."""

    IN_PLACE = "in place"
    NEW = "to a new buffer, since the old elements are not needed"
    REFILL = "to a new buffer that is filled again"
    REUSE = "to the buffer of an input that is needed no more"
    COPY = "to a copy"


class Decision(NamedTuple):
    """What the analysis chose for one write, and why."""

    write: WriteEffect
    placement: Placement = Placement.IN_PLACE
    cause: Cause | None = None
    conflict: ReadEffect | None = None
    """The read that would have seen the write."""
    recipe: Recipe | None = None
    """How to rematerialize the destination."""
    reused: Value | None = None
    """The input whose buffer is written."""


class Findings:
    """The tables that the analysis fills. Everything else sees them through a `BufferPlan`."""

    def __init__(self) -> None:
        self.converted: set[Op] = set()
        self.left_on_tensors: dict[Op, None] = {}
        self.decisions: dict[Op, Sequence[Decision]] = {}
        self.unneeded: set[Value] = set()
        self.equivalent_inits: dict[Value, int] = {}
        self.strided: set[Value] = set()
        self.snapshots: dict[Op, Cause | None] = {}
        self.alias_sets: dict[Value, object] = {}
        self.destinations: dict[Value, None] = {}
        self.donations: dict[FunctionLike, Mapping[int, int]] = {}

    def forget(self, ops: Iterable[Op]) -> None:
        """Drops the decisions on some ops, which are to be analysed again."""
        for op in ops:
            self.decisions.pop(op, None)
            self.unneeded.difference_update(op.results)
            for argument in (a for r in op.regions for block in r.blocks for a in block.arguments):
                self.equivalent_inits.pop(argument, None)
                self.strided.discard(argument)


class BufferPlan:
    """What the analysis decided. An empty plan is safe: every write goes to a copy."""

    def __init__(self, findings: Findings | None = None, calls: CallGraph | None = None) -> None:
        self._findings = findings or Findings()
        self.calls: Final = calls
        """The call graph that was analysed; None if the plan is empty."""

    def is_in_place(self, op: Op, tensor: Value) -> bool:
        """Whether `op` uses the tensor's own buffer."""
        decisions = (d for d in self.decisions(op) or () if d.write.tensor is tensor)
        return all(decision.placement is Placement.IN_PLACE for decision in decisions)

    def may_alias(self, a: Value, b: Value) -> bool:
        """Whether two tensors may share memory. Only post-analysis steps may ask."""
        return self.alias_set(a) is self.alias_set(b)

    def alias_set(self, tensor: Value) -> object:
        """An object that is the same for tensors that may share memory."""
        return self._findings.alias_sets.get(tensor, tensor)

    def decisions(self, op: Op) -> Sequence[Decision] | None:
        """One for each write that `op` declared, or None if it has none or was not analysed."""
        return self._findings.decisions.get(op)

    def is_converted(self, op: Op) -> bool:
        """Whether `op` is on tensors, and the conversion will replace it."""
        return op in self._findings.converted

    @property
    def converted(self) -> Collection[Op]:
        """The ops of which `is_converted` holds."""
        return self._findings.converted

    @property
    def left_on_tensors(self) -> Collection[Op]:
        """The ops on tensors that no pattern converts, in order."""
        return self._findings.left_on_tensors.keys()

    def is_unneeded(self, tensor: Value) -> bool:
        """Whether an empty or filled tensor needs no buffer, since its users rematerialize it."""
        return tensor in self._findings.unneeded

    def equivalent_init(self, argument: Value) -> int | None:
        """The position of the init value whose buffer an iter_arg is equivalent to, if any."""
        return self._findings.equivalent_inits.get(argument)

    def is_strided(self, argument: Value) -> bool:
        """Whether a block argument may be a view that is not contiguous."""
        return argument in self._findings.strided

    def is_destination(self, argument: Value) -> bool:
        """Whether a function's argument is writable only because the program materializes in it."""
        return argument in self._findings.destinations

    @property
    def donations(self) -> Mapping[FunctionLike, Mapping[int, int]]:
        """For each function that has any, the results that it leaves in which arguments."""
        return self._findings.donations

    @property
    def snapshots(self) -> Mapping[Op, Cause | None]:
        """For each `to_tensor` that is converted, why it must copy; None if it need not."""
        return self._findings.snapshots
