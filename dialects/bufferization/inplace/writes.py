"""The decision on one write: in place, or else the cheapest cure."""

from collections.abc import Callable, Sequence

from conversion import FOREVER, Op, ReturnLike, ShapedType, Value
from dialects.bufferization.inplace.paths import Exclusion
from dialects.bufferization.inplace.places import Place
from dialects.bufferization.inplace.state import HANDED_OVER, State, States, Storage, fresh
from dialects.bufferization.interface.builder.indices import window_key
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import Cure, Read, Recipe, Write
from dialects.common.windows import Window

_MOST_HARMLESS_READS = 256
"""A write that would have to be compared with more reads than this goes to a copy."""


def shape_of(tensor: Value) -> tuple[int | None, ...] | None:
    """The tensor's shape, if it has a rank."""
    return tensor.type.shape if isinstance(tensor.type, ShapedType) else None


def window_of(state: State, tensor: Value, window: Window) -> Place:
    """The place of a window of `tensor`."""
    return state.place.windowed(window_key(window), shape_of(tensor) or ())


class Decider:
    """Follows a function forward. Each buffer keeps the reads of it that are yet to come."""

    def __init__(
        self,
        reads: dict[Value, list[Read]],
        is_frugal: bool,
        veto: Callable[[], Cause | None] | None,
    ) -> None:
        self.reads = reads
        self.states = States()
        self.exclusions: list[Exclusion] = []
        self.loop: tuple[int, Op | None] = (0, None)
        """When the innermost region that may repeat began, and its op."""
        self.written_arguments = 0
        self.declined: dict[Value, int] = {}
        """How many users of a tensor make it again and so need nothing of its buffer."""
        self._is_frugal, self._veto = is_frugal, veto

    def define(self, tensor: Value, state: State) -> None:
        """Says where a tensor lies, and files its reads there."""
        self.states[tensor] = state
        recipe, storage = state.recipe, state.storage.find()
        if recipe is not None and recipe.filler is None:
            return  # any value will do for an undefined element
        for read in self.reads.get(tensor, ()):
            read.place, read.outside = state.place, None
            if read.window is not None:
                if read.write is None:
                    read.place = window_of(state, tensor, read.window)
                else:
                    read.outside = window_of(state, tensor, read.window)
            elif recipe is not None and read.write is not None:
                continue  # that op can fill a buffer of its own
            storage.add(read)
            storage.note_use(read)

    def hand_over(self, op: Op, tensor: Value, state: State, stays_visible: bool = True) -> None:
        """Gives a buffer to something that is not followed, so that nothing else may write it."""
        read = Read(op, tensor)
        read.moment, read.place, read.outside = FOREVER, state.place, None
        storage = state.storage.find()
        storage.note_use(read)
        if stays_visible:
            storage.add(read)

    def decide(
        self, op: Op, moment: int, writes: Sequence[Write], reads: Sequence[Read], edge: int = -1
    ) -> dict[Write, State]:
        """Decides the writes of one op, and returns the state of each buffer that it writes."""
        written: dict[Write, State] = {}
        claimed: dict[Storage, list[Place]] = {}
        for write in writes:
            filled, write.recipe = write.recipe, None
            target = old = None if write.tensor is write.result else self.states[write.tensor]
            if old is None or self._prefers_new(old):
                target = None
            elif cause := write.cause or self._obstacle(op, moment, write, old, claimed, edge):
                target, write.cause = None, cause
            write.cure = Cure.IN_PLACE
            if target is None:
                if old is None or self._may_lie_anywhere(old):
                    target = self._dying_input(op, moment, write, reads, claimed)
                self._choose_cure(old, write)
            sizes = old.recipe if old is not None and old.recipe else Recipe(None)
            recipe = filled and sizes._replace(filler=filled.filler)
            if target is None:
                written[write] = fresh(moment, recipe)
                continue
            storage = target.storage.find()
            claimed.setdefault(storage, []).append(target.place)
            storage.last_write = write
            if not isinstance(op, ReturnLike):
                storage.written_at = moment
            self.written_arguments |= storage.arguments
            written[write] = target.at(target.place, True, recipe)
            if write.hands_over:
                self.hand_over(op, write.tensor, target)
        return written

    def _prefers_new(self, old: State) -> bool:
        """A shared empty tensor would tie many short lives into one long one."""
        recipe = old.recipe
        return (
            self._is_frugal
            and recipe is not None
            and recipe.filler is None
            and recipe.sizes is not None
        )

    def _may_lie_anywhere(self, old: State) -> bool:
        """Whether a write that needs another buffer may take an input's."""
        return self._is_frugal if old.recipe is None else old.recipe.memory_space is None

    def _choose_cure(self, old: State | None, write: Write) -> None:
        recipe = write.recipe = old.recipe if old is not None else None
        if write.reused is not None:
            write.cure = Cure.REUSE
        elif not write.reads or (recipe is not None and recipe.filler is None):
            write.cure = Cure.NEW
        else:
            write.cure = Cure.COPY if recipe is None else Cure.REFILL
        if recipe is not None and recipe.sizes is not None:
            self.declined[write.tensor] = self.declined.get(write.tensor, 0) + 1

    def _dying_input(
        self,
        op: Op,
        moment: int,
        write: Write,
        reads: Sequence[Read],
        claimed: dict[Storage, list[Place]],
    ) -> State | None:
        if write.order is None or write.reads:
            return None
        for read in reads:
            if (
                read.order == write.order
                and read.tensor.type is write.tensor.type
                and not read.write
            ):
                state = self.states[read.tensor]
                is_whole = state.is_contiguous and state.place.base.parent is None
                is_own = state.storage.find().arguments <= HANDED_OVER and state.recipe is None
                if (
                    is_whole
                    and is_own
                    and not self._obstacle(op, moment, write, state, claimed, -1)
                ):
                    write.reused = read.tensor
                    return state
        return None

    def _obstacle(
        self,
        op: Op,
        moment: int,
        write: Write,
        state: State,
        claimed: dict[Storage, list[Place]],
        edge: int,
    ) -> Cause | None:
        """Why `write` cannot go to the buffer of `state`, if it cannot."""
        if state.protection is not None:
            return state.protection
        began, loop = self.loop
        if state.born < began and loop is not None:
            return Cause("outer", loop.name, loop.origin)
        if self._veto is not None and (cause := self._veto()):
            return cause
        storage, place = state.storage.find(), state.place
        if write.window is not None:
            place = window_of(state, write.tensor, write.window)
        if write.source is not None and self.states[write.source].place.base is place.base:
            return None  # the elements are there already
        if (
            write.reads
            and not write.window
            and state.recipe
            and state.recipe.filler
            and state.version is not storage.last_write
        ):
            return Cause("written twice")
        if storage in claimed and not all(map(place.is_apart_from, claimed[storage])):
            return Cause("written twice", op.name, op.origin)
        read = write.conflict = self._conflict(moment, write, storage, place, edge)
        if read is None:
            return None
        is_for_good = read.moment == FOREVER
        return Cause("handed over" if is_for_good else "read later", read.op.name, read.op.origin)

    def _conflict(
        self, moment: int, write: Write, storage: Storage, place: Place, edge: int
    ) -> Read | None:
        """A read that would see the write. Reads that are past are dropped on the way."""
        budget = _MOST_HARMLESS_READS
        for pending in storage.reads_near(place) if storage.grids else (storage.reads,):
            harmless: list[Read] = []
            try:
                while pending:
                    read = pending.pop()
                    if read.moment < moment:
                        continue
                    if self.exclusions and self._sets_aside(storage, read):
                        continue
                    harmless.append(read)
                    budget -= 1
                    if budget < 0 or _sees(read, moment, write, place, edge):
                        return read
            finally:
                pending += harmless
        return None

    def _sets_aside(self, storage: Storage, read: Read) -> bool:
        for exclusion in self.exclusions:
            if exclusion.excludes(read):
                exclusion.set_aside(storage, read)
                return True
        return False


def _sees(read: Read, moment: int, write: Write, place: Place, edge: int) -> bool:
    if read.moment == moment:
        if read.write is not None and (read.write is write or read.write.cause is not None):
            return False  # its own destination, or one that is copied before the op runs
        if read.edge != edge:
            return False
        if write.order is not None and read.order == write.order and read.place.base is place.base:
            return False
    if read.outside is not None and place.lies_within(read.outside):
        return False
    return not place.is_apart_from(read.place)
