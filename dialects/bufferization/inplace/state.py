"""What the analysis knows of each tensor, and of the buffers that tensors share."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import prod

from conversion import Value
from dialects.bufferization.inplace.places import Box, Place
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import Read, Recipe

HANDED_OVER, FOREIGN = 1, 2
"""In a mask of arguments: whatever a loop took over, and the memory behind a `to_tensor`."""


def argument_bit(index: int) -> int:
    """The bit of a function's argument in a mask."""
    return 4 << index


_Grid = dict[tuple[int, ...], list[Read]]


class Storage:
    """A buffer, or several that cannot be told apart, with the reads of it that are yet to come.

    Reads of constant windows are filed in grids, one for each size of window, so that a write
    meets only its neighbours.
    """

    __slots__ = (
        "arguments",
        "grids",
        "last_write",
        "latest",
        "merged",
        "reads",
        "size",
        "written_at",
    )

    def __init__(self, arguments: int = 0) -> None:
        self.merged: Storage | None = None
        self.size = 1
        self.reads: list[Read] = []
        self.grids: dict[tuple[Place, tuple[int, ...]], _Grid] | None = None
        self.arguments = arguments
        """A mask of the function's arguments that it may be."""
        self.last_write: object = None
        self.written_at = -1
        """The moment of the last write, apart from passing it on to the next iteration."""
        self.latest: Read | None = None

    def find(self) -> Storage:
        """The storage that this one has become part of."""
        storage = self
        while storage.merged is not None:
            storage = storage.merged
        return storage

    def merge(self, other: Storage) -> Storage:
        """Makes one storage of two. The smaller joins the larger, which keeps `find` short."""
        kept, gone = self.find(), other.find()
        if kept is gone:
            return kept
        if kept.size < gone.size:
            kept, gone = gone, kept
        gone.merged, kept.last_write = kept, object()
        kept.size += gone.size
        kept.arguments |= gone.arguments
        kept.written_at = max(kept.written_at, gone.written_at)
        kept.reads += gone.reads
        if kept.grids is None:
            kept.grids = gone.grids
        elif gone.grids:
            kept.grids.update(gone.grids)
        if gone.latest is not None:
            kept.note_use(gone.latest)
        return kept

    def note_use(self, read: Read) -> None:
        """Keeps track of the last read of all."""
        if self.latest is None or self.latest.moment < read.moment:
            self.latest = read

    def add(self, read: Read) -> None:
        """Files a read that is yet to come."""
        box = read.place.box
        if box is None:
            self.reads.append(read)
            return
        if self.grids is None:
            self.grids = {}
        scale = tuple([(last - first).bit_length() for first, last in box])
        cell = tuple([first >> bits for (first, _), bits in zip(box, scale, strict=True)])
        self.grids.setdefault((read.place.root, scale), {}).setdefault(cell, []).append(read)

    def reads_near(self, place: Place) -> Iterator[list[Read]]:
        """Lists that hold every read that may touch `place`. The caller may take reads out."""
        yield self.reads
        for key, grid in list((self.grids or {}).items()):
            root, scale = key
            box = place.box if root is place.root else None
            emptied = []
            try:
                for cell in _cells(grid, scale, box):
                    yield grid[cell]
                    if not grid[cell]:
                        emptied.append(cell)
            finally:
                for cell in emptied:
                    del grid[cell]
                if not grid and self.grids:
                    del self.grids[key]


def _cells(grid: _Grid, scale: tuple[int, ...], box: Box | None) -> Iterator[tuple[int, ...]]:
    if box is not None:
        pairs = zip(box, scale, strict=True)
        spans = [
            range((first >> bits) - (bits > 0), (last >> bits) + 1) for (first, last), bits in pairs
        ]
        if prod(map(len, spans)) < len(grid):
            return (cell for cell in product(*spans) if cell in grid)
    return iter(grid)


class State:
    """Where a tensor lies, and what may be done to it there."""

    __slots__ = ("born", "is_contiguous", "place", "protection", "recipe", "storage", "version")

    def __init__(
        self,
        storage: Storage,
        place: Place,
        born: int,
        protection: Cause | None = None,
        is_contiguous: bool = True,
        recipe: Recipe | None = None,
    ) -> None:
        self.storage, self.place = storage, place
        self.born = born
        """When its buffer came to be. A loop that began later may not write it."""
        self.protection = protection
        """Why its buffer may not be written, if it may not."""
        self.is_contiguous = is_contiguous
        self.recipe = recipe
        self.version = storage.find().last_write
        """While this is its storage's `last_write`, its elements are still there."""

    def at(self, place: Place, is_contiguous: bool = True, recipe: Recipe | None = None) -> State:
        """A tensor in the same buffer."""
        is_contiguous = is_contiguous and self.is_contiguous
        return State(self.storage, place, self.born, self.protection, is_contiguous, recipe)


def fresh(moment: int, recipe: Recipe | None = None, arguments: int = 0) -> State:
    """A tensor in a new buffer."""
    return State(Storage(arguments), Place(), moment, None, True, recipe)


def either(states: list[State], moment: int) -> State:
    """A tensor that is any one of `states`."""
    if not states:
        return fresh(moment)
    storage = states[0].storage
    for state in states[1:]:
        storage = storage.merge(state.storage)
    places = {state.place for state in states}
    return State(
        storage,
        places.pop() if len(places) == 1 else Place(),
        min(state.born for state in states),
        next((state.protection for state in states if state.protection), None),
        all(state.is_contiguous for state in states),
    )


class States(dict[Value, State]):
    """The state of each tensor. In a graph region, one may be used before it has any."""

    def __missing__(self, tensor: Value) -> State:
        return State(Storage(), Place(), 0, Cause("unknown op"))
