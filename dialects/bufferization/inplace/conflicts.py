"""The decision on one write: in place, or out of place.

A write is in place unless its buffer is read-only, is defined outside an enclosing repetitive
region, or has a read-after-write conflict: a pending read that would observe the write.

Out of place it goes, in order of preference, to the buffer of an input that dies at the op, to a
new buffer if the old elements are not needed, to a new buffer that is filled again, or to a copy.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from conversion import Op, ReturnLike, ShapedType, Value
from conversion.analysis import FOREVER
from dialects.bufferization.inplace.alias_sets import (
    LOOP_CARRIED,
    AliasSet,
    PendingRead,
    TensorState,
    TensorStates,
    in_new_buffer,
)
from dialects.bufferization.inplace.exclusions import Exclusion
from dialects.bufferization.inplace.subsets import Subset
from dialects.bufferization.interface.copies import Cause, Reason
from dialects.bufferization.interface.effects import ReadEffect, Recipe, WriteEffect
from dialects.bufferization.interface.plan import Decision, Placement
from dialects.common.windows import Window
from dialects.memref.indices import window_key

_MOST_HARMLESS_READS = 256
"""A write that would have to be compared with more reads than this goes to a copy."""

Written = dict[WriteEffect, TensorState]
"""The state of each buffer that an op writes."""


class Conflict(NamedTuple):
    """Why a write cannot go to a buffer."""

    cause: Cause
    read: ReadEffect | None = None


class _Site:
    """An op whose writes are being decided. For a branch, `edge` picks the successor."""

    __slots__ = ("claimed", "copied", "edge", "op", "position")

    def __init__(self, op: Op, position: int, edge: int) -> None:
        self.op, self.position, self.edge = op, position, edge
        self.claimed: dict[AliasSet, list[Subset]] = {}
        """The subsets that the op's earlier writes go to."""
        self.copied: set[WriteEffect] = set()
        """The writes with a conflict, whose destinations are read before the op runs."""


def shape_of(tensor: Value) -> tuple[int | None, ...] | None:
    """The tensor's shape, if it has a rank."""
    return tensor.type.shape if isinstance(tensor.type, ShapedType) else None


def window_of(state: TensorState, tensor: Value, window: Window) -> Subset:
    """The subset that a window of `tensor` is."""
    return state.subset.windowed(window_key(window), shape_of(tensor) or ())


class InPlaceAnalysis:
    """Decides the writes of one function, which must be given in program order.

    `force_copy` is asked about each write, and may give a cause to send it out of place anyway.
    """

    def __init__(
        self,
        reads: dict[Value, list[PendingRead]],
        is_frugal: bool,
        force_copy: Callable[[], Cause | None] | None,
    ) -> None:
        self.reads = reads
        self._read_by: dict[Op, list[Value]] = {}
        self.states = TensorStates()
        self.exclusions: list[Exclusion] = []
        self.loops: list[tuple[int, Op]] = []
        """The regions around the current op that may repeat: where each began, and its op."""
        self.written_origins = 0
        """The union of the origins of all alias sets that are written."""
        self.rematerialized: dict[Value, int] = {}
        """How many uses of a tensor rematerialize it, and so need nothing of its buffer."""
        self.may_reuse_inputs = True
        """False once there are memory spaces, whose buffers other threads may still be reading."""
        self.donors: Mapping[Value, int] = {}
        """For a tensor, the donated arguments whose buffers it should be computed in."""
        self._is_frugal, self._force_copy = is_frugal, force_copy

    def define(self, tensor: Value, state: TensorState) -> None:
        """Gives a tensor its state, and adds its reads to its alias set."""
        self.states[tensor] = state
        recipe, alias_set = state.recipe, state.alias_set
        if recipe is not None and recipe.filler is None:
            return  # any value will do for an undefined element
        for read in self.reads.get(tensor, ()):
            write, window = read.effect.write, read.effect.window
            read.subset, read.unread = state.subset, None
            if window is not None:
                read.subset = window_of(state, tensor, window)
            elif write is not None and write.window is not None:
                read.unread = window_of(state, tensor, write.window)
            elif write is not None and recipe is not None and read.effect.edge < 0:
                continue  # the reader can rematerialize its destination; a branch cannot
            alias_set.add(read)
            alias_set.update_last_read(read)

    def tensors_read_by(self, op: Op) -> list[Value]:
        """The inverse of `reads`, which is built on first use."""
        if not self._read_by:
            for tensor, reads in self.reads.items():
                for read in reads:
                    self._read_by.setdefault(read.effect.op, []).append(tensor)
        return self._read_by.get(op, [])

    def mark_escaping(
        self, op: Op, tensor: Value, state: TensorState, blocks_writes: bool = True
    ) -> None:
        """Notes that the buffer goes where the analysis does not follow it, as a read at `FOREVER`.

        With `blocks_writes`, that read conflicts with every later write.
        """
        read = PendingRead(ReadEffect(op, tensor), FOREVER)
        read.subset, read.unread = state.subset, None
        state.alias_set.update_last_read(read)
        if blocks_writes:
            state.alias_set.add(read)

    def decide(
        self,
        op: Op,
        position: int,
        writes: Sequence[WriteEffect],
        reads: Sequence[ReadEffect] = (),
        edge: int = -1,
        forbidden: Cause | None = None,
    ) -> tuple[list[Decision], Written]:
        """Decides the writes of one op. With `forbidden`, none may be in place."""
        site, decisions, written = _Site(op, position, edge), [], Written()
        for write in writes:
            is_creation = write.tensor is write.result  # an elementwise result with no destination
            old = None if is_creation else self.states[write.tensor]
            target, conflict = None, None
            if old is not None and not self._prefers_new(old):
                conflict = (
                    Conflict(forbidden) if forbidden else self._find_conflict(site, write, old)
                )
                target = None if conflict else old
            decision = Decision(write)
            if target is None:
                if conflict:
                    site.copied.add(write)
                reused = self._dying_input(site, write, old, reads)
                decision = self._out_of_place(write, old, conflict, reused)
                target = None if reused is None else self.states[reused]
            decisions.append(decision)
            written[write] = self._record(site, write, old, target)
        return decisions, written

    def _record(
        self, site: _Site, write: WriteEffect, old: TensorState | None, target: TensorState | None
    ) -> TensorState:
        """Notes that `write` goes to the buffer of `target`, or to a new one."""
        recipe = None
        if write.filler is not None:
            recipe = ((old and old.recipe) or Recipe(None))._replace(filler=write.filler)
        if target is None:
            return in_new_buffer(site.position, recipe)
        alias_set = target.alias_set
        site.claimed.setdefault(alias_set, []).append(target.subset)
        alias_set.last_write = write
        if not isinstance(site.op, ReturnLike):
            alias_set.written_at = site.position
        self.written_origins |= alias_set.origins
        state = target.at(target.subset, True, recipe)
        if write.kind == "hands over":
            self.mark_escaping(site.op, write.tensor, target)
        return state

    def _prefers_new(self, old: TensorState) -> bool:
        """Allocate at each use of an empty tensor: one shared buffer would be live across all."""
        recipe = old.recipe
        if not self._is_frugal or recipe is None:
            return False
        return recipe.filler is None and recipe.sizes is not None and recipe.memory_space is None

    def _out_of_place(
        self,
        write: WriteEffect,
        old: TensorState | None,
        conflict: Conflict | None,
        reused: Value | None,
    ) -> Decision:
        recipe = old.recipe if old is not None else None
        if reused is not None:
            placement = Placement.REUSE
        elif not write.reads or (recipe is not None and recipe.filler is None):
            placement = Placement.NEW
        else:
            placement = Placement.COPY if recipe is None else Placement.REFILL
        if recipe is not None and recipe.sizes is not None:
            self.rematerialized[write.tensor] = self.rematerialized.get(write.tensor, 0) + 1
        cause, read = conflict or (None, None)
        return Decision(write, placement, cause, read, recipe, reused)

    def _dying_input(
        self, site: _Site, write: WriteEffect, old: TensorState | None, reads: Sequence[ReadEffect]
    ) -> Value | None:
        """An input that is read elementwise, and whose whole buffer is needed no more."""
        if write.order is None or write.reads or not self.may_reuse_inputs:
            return None
        if old is not None and old.recipe is None and not self._is_frugal:
            return None
        donors, found = self.donors.get(write.result or write.tensor, 0), None
        for read in reads:
            is_alike = read.order == write.order and read.tensor.type is write.tensor.type
            if is_alike and not read.write:
                state = self.states[read.tensor]
                origins = state.alias_set.origins
                is_whole = state.is_contiguous and state.subset.base.parent is None
                is_own = not origins & ~(LOOP_CARRIED | donors) and state.recipe is None
                if is_whole and is_own and not self._find_conflict(site, write, state):
                    if origins & donors or not donors:
                        return read.tensor
                    found = found or read.tensor
        return found

    def _find_conflict(
        self, site: _Site, write: WriteEffect, state: TensorState
    ) -> Conflict | None:
        """Why `write` cannot go to the buffer of `state`, if it cannot."""
        if cause := state.why_read_only or self._repetitive_region_conflict(write, state):
            return Conflict(cause)
        if (
            self._force_copy is not None
            and write.kind != "must be in place"
            and (cause := self._force_copy())
        ):
            return Conflict(cause)
        alias_set, subset = state.alias_set, state.subset
        if write.window is not None:
            subset = window_of(state, write.tensor, write.window)
        if write.source is not None and self.states[write.source].subset.base is subset.base:
            return None  # a matching extract_slice and insert_slice: nothing changes
        needs_fill = write.reads and not write.window and state.recipe and state.recipe.filler
        if needs_fill and state.version is not alias_set.last_write:
            return Conflict(Cause("written twice"))  # an earlier write has replaced the fill
        claimed = site.claimed.get(alias_set)
        if claimed and not all(map(subset.is_apart_from, claimed)):
            return Conflict(Cause("written twice", site.op.name, site.op.origin))
        read = self._conflicting_read(site, write, alias_set, subset)
        if read is None:
            return None
        reason: Reason = "handed over" if read.position == FOREVER else "read later"
        return Conflict(Cause(reason, read.effect.op.name, read.effect.op.origin), read.effect)

    def _repetitive_region_conflict(self, write: WriteEffect, state: TensorState) -> Cause | None:
        """A buffer from outside a loop is not written in it, as the next iteration may read it.

        A write that must be in place is let through if no such read exists.
        """
        if not self.loops or state.allocated_at >= self.loops[-1][0]:
            return None
        if write.kind == "must be in place":
            began = next(start for start, _ in self.loops if start > state.allocated_at)
            last = state.alias_set.last_read
            if last is None or last.position < began:
                return None
        loop = self.loops[-1][1]
        return Cause("outer", loop.name, loop.origin)

    def _conflicting_read(
        self, site: _Site, write: WriteEffect, alias_set: AliasSet, subset: Subset
    ) -> PendingRead | None:
        """A read that would see the write. Reads that are past are dropped on the way."""
        budget = _MOST_HARMLESS_READS
        for pending in alias_set.reads_near(subset) if alias_set.grids else (alias_set.reads,):
            harmless: list[PendingRead] = []
            try:
                while pending:
                    read = pending.pop()
                    if read.position < site.position:
                        continue
                    if self.exclusions and self._sets_aside(alias_set, read):
                        continue
                    harmless.append(read)
                    budget -= 1
                    if budget < 0 or (
                        _would_observe(read, site, write, subset)
                        and not self._is_overwritten_unread(read, subset)
                    ):
                        return read
            finally:
                pending += harmless
        return None

    def _is_overwritten_unread(self, read: PendingRead, subset: Subset) -> bool:
        """Whether `read` only carries `subset` to a later insertion, which replaces it."""
        first = read.effect
        for _ in range(_MOST_HARMLESS_READS if read.unread else 0):
            write = read.effect.write
            following = self.reads.get(write.result, ()) if write and write.result else ()
            if len(following) != 1 or following[0].effect.op.parent is not first.op.parent:
                break
            read, write = following[0], following[0].effect.write
            if write is None or write.window is None:
                break
            if subset.lies_within(window_of(self.states[first.tensor], first.tensor, write.window)):
                return True
        return False

    def _sets_aside(self, alias_set: AliasSet, read: PendingRead) -> bool:
        for exclusion in self.exclusions:
            if exclusion.excludes(read):
                exclusion.set_aside(alias_set, read)
                return True
        return False


def _would_observe(read: PendingRead, site: _Site, write: WriteEffect, subset: Subset) -> bool:
    """Whether `read` would see what `write` puts in `subset`."""
    if read.position == site.position:  # the op's own read
        effect = read.effect
        if effect.write is not None and (effect.write is write or effect.write in site.copied):
            return False  # of this write's destination, or of one that is copied beforehand
        if effect.edge != site.edge and not read.is_lasting:
            return False  # for another successor of the branch
        is_elementwise = write.order is not None and effect.order == write.order
        if is_elementwise and read.subset.base is subset.base:
            return False
    if read.unread is not None and subset.lies_within(read.unread):
        return False
    return not subset.is_apart_from(read.subset)
