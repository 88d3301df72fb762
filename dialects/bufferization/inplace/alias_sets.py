"""What the analysis knows of each tensor, and of the buffers that tensors share."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import product
from math import prod

from conversion import Value
from conversion.support import UnionFind
from dialects.bufferization.inplace.subsets import Box, Subset
from dialects.bufferization.interface.copies import Cause
from dialects.bufferization.interface.effects import ReadEffect, Recipe

LOOP_CARRIED, BEHIND_MEMREF = 1, 2
"""Bits in a mask of origins: the buffer of an iter_arg, and the memref of a `to_tensor`."""


def argument_bit(index: int) -> int:
    """The bit of a function's argument in a mask of origins."""
    return 4 << index


def argument_indices(mask: int) -> Iterator[int]:
    """The arguments whose bits are set. The mask must have no others."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - argument_bit(0).bit_length()
        mask ^= lowest


class PendingRead:
    """A read, with where in the program and in its buffer it happens."""

    __slots__ = ("effect", "is_lasting", "position", "subset", "unread")

    subset: Subset
    unread: Subset | None
    """A part of `subset` that is not read."""

    def __init__(self, effect: ReadEffect, position: int, is_lasting: bool = False) -> None:
        self.effect, self.position = effect, position
        self.is_lasting = is_lasting
        """Whether it is a captured read, which lasts on every path from its op to `position`."""


_Grid = dict[tuple[int, ...], list[PendingRead]]


class AliasSet(UnionFind):
    """The tensors that may share a buffer, with the reads of that buffer that are yet to come.

    Reads of constant windows are kept in spatial hash grids, one for each size of window, so that a
    write is compared only with the reads near it.
    """

    __slots__ = ("grids", "last_read", "last_write", "origins", "reads", "size", "written_at")

    def __init__(self, origins: int = 0) -> None:
        super().__init__()
        self.size = 1
        self.reads: list[PendingRead] = []
        self.grids: dict[tuple[Subset, tuple[int, ...]], _Grid] | None = None
        self.origins = origins
        """A mask of the buffers that it may be, other than new ones; see `argument_bit`."""
        self.last_write: object = None
        self.written_at = -1
        """The position of the last write, apart from passing it on to the next iteration."""
        self.last_read: PendingRead | None = None

    def merge(self, other: AliasSet) -> AliasSet:
        """Makes one set of two. The smaller joins the larger, so that few reads are moved."""
        kept, gone = self.find(), other.find()
        if kept is gone:
            return kept
        if kept.size < gone.size:
            kept, gone = gone, kept
        kept.absorb(gone)
        kept.last_write = object()
        kept.size += gone.size
        kept.origins |= gone.origins
        kept.written_at = max(kept.written_at, gone.written_at)
        kept.reads += gone.reads
        if kept.grids is None:
            kept.grids = gone.grids
        elif gone.grids:
            kept.grids.update(gone.grids)
        if gone.last_read is not None:
            kept.update_last_read(gone.last_read)
        return kept

    def update_last_read(self, read: PendingRead) -> None:
        """Makes `read` the `last_read`, if it comes later."""
        if self.last_read is None or self.last_read.position < read.position:
            self.last_read = read

    def add(self, read: PendingRead) -> None:
        """Adds a read that is yet to come."""
        box = read.subset.box
        if box is None:
            self.reads.append(read)
            return
        if self.grids is None:
            self.grids = {}
        scale = tuple([(last - first).bit_length() for first, last in box])
        cell = tuple([first >> bits for (first, _), bits in zip(box, scale, strict=True)])
        self.grids.setdefault((read.subset.root, scale), {}).setdefault(cell, []).append(read)

    def reads_near(self, subset: Subset) -> Iterator[list[PendingRead]]:
        """Lists that hold every read that may touch `subset`. The caller may take reads out."""
        yield self.reads
        for key, grid in list((self.grids or {}).items()):
            root, scale = key
            box = subset.box if root is subset.root else None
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
    """The cells of `grid` whose reads may overlap `box`."""
    if box is not None:
        pairs = zip(box, scale, strict=True)
        spans = [
            range((first >> bits) - (bits > 0), (last >> bits) + 1) for (first, last), bits in pairs
        ]
        if prod(map(len, spans)) < len(grid):
            return (cell for cell in product(*spans) if cell in grid)
    return iter(grid)


class TensorState:
    """The buffer of a tensor, its part of that buffer, and whether it may be written."""

    __slots__ = (
        "_alias_set",
        "allocated_at",
        "is_contiguous",
        "recipe",
        "subset",
        "version",
        "why_read_only",
    )

    def __init__(
        self,
        alias_set: AliasSet,
        subset: Subset,
        allocated_at: int,
        why_read_only: Cause | None = None,
        is_contiguous: bool = True,
        recipe: Recipe | None = None,
    ) -> None:
        self._alias_set, self.subset = alias_set, subset
        self.allocated_at = allocated_at
        """The position of its buffer's definition. A loop that starts later may not write it."""
        self.why_read_only = why_read_only
        """Why its buffer may not be written, if it may not."""
        self.is_contiguous = is_contiguous
        self.recipe = recipe
        """How to rematerialize it, if it is empty or filled with one value."""
        self.version = alias_set.find().last_write
        """While this is its alias set's `last_write`, its elements are still there."""

    @property
    def alias_set(self) -> AliasSet:
        """The set that the tensor belongs to by now."""
        return self._alias_set.find()

    def at(
        self, subset: Subset, is_contiguous: bool = True, recipe: Recipe | None = None
    ) -> TensorState:
        """A tensor in the same buffer."""
        is_contiguous = is_contiguous and self.is_contiguous
        return TensorState(
            self._alias_set, subset, self.allocated_at, self.why_read_only, is_contiguous, recipe
        )


def in_new_buffer(position: int, recipe: Recipe | None = None, origins: int = 0) -> TensorState:
    """A tensor in a new buffer."""
    return TensorState(AliasSet(origins), Subset(), position, None, True, recipe)


def loop_carried(position: int, is_contiguous: bool) -> TensorState:
    """An iter_arg or a result of a loop. The loop owns its buffer, so it starts a new alias set."""
    state = in_new_buffer(position, origins=LOOP_CARRIED)
    state.is_contiguous = is_contiguous
    return state


def any_of(states: list[TensorState], position: int) -> TensorState:
    """A tensor that is any one of `states`. This merges their alias sets."""
    if not states:
        return in_new_buffer(position)
    subsets = {state.subset for state in states}
    return TensorState(
        reduce(AliasSet.merge, [state.alias_set for state in states]),
        subsets.pop() if len(subsets) == 1 else Subset(),
        min(state.allocated_at for state in states),
        next((state.why_read_only for state in states if state.why_read_only), None),
        all(state.is_contiguous for state in states),
    )


class TensorStates(dict[Value, TensorState]):
    """The state of each tensor. In a graph region, one may be used before it has any."""

    def __missing__(self, tensor: Value) -> TensorState:
        return TensorState(AliasSet(), Subset(), 0, Cause("unknown op"))
