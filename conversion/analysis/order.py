"""Numbers the ops of a function in an order in which they can run.

Blocks come in reverse post-order, and an op with regions comes before all that it holds. Invariant:
an op can run after one with a higher position only if a loop holds both.
"""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Final

from conversion.analysis.op_index import OpIndex
from conversion.ir.core import Op, Value
from conversion.ir.dominance import ordered_blocks
from conversion.ir.effects import Effect
from conversion.ir.interfaces import ChoiceLike
from conversion.ir.traits import IsolatedFromAbove
from conversion.ir.types import ComplexType, FloatType, IndexType, IntegerType

FOREVER = sys.maxsize
"""The position of what happens after the function has returned."""

_SCALARS: Final = {IntegerType, IndexType, FloatType, ComplexType}
_HARMLESS: Final = Effect.NONE


class ProgramOrder:
    """Gives each op in `root` a position. An op with regions also has an end.

    Functions and modules inside `root` count as single ops, and so do ops whose regions only
    compute on scalars: those hold most of a network's ops.
    """

    def __init__(self, root: Op) -> None:
        self.root = root
        self.start: dict[Op, int] = {root: 0}
        """Every op, in order."""
        self.end: dict[Op, int] = {}
        """For each op whose regions were entered, the position after all that they hold."""
        self._number_inside(root, 0)
        self.ops = OpIndex(self.start)

    def _number_inside(self, op: Op, position: int) -> int:
        start = self.start
        for region in op.regions:
            for block in ordered_blocks(region):
                inner = block.first
                while inner is not None:
                    position = start[inner] = position + 1
                    if inner.regions and _needs_numbering(inner):
                        position = self._number_inside(inner, position)
                    inner = inner.next
        self.end[op] = position + 1
        return position + 1

    def finish(self, op: Op) -> int:
        """The last position at which `op` runs: its end if it has one, or else its start."""
        return self.end.get(op) or self.start[op]

    def last_position(self, use: Op, definition: Op) -> int:
        """Until where `use` may still run, for one run of `definition`.

        A use inside a loop that the definition is outside of lasts until the loop ends.
        """
        position = self.end.get(use) or self.start[use]
        if use.parent is definition.parent:
            return position
        defined = self.start[definition]
        while (parent := use.parent_op) is not None and use is not self.root:
            has_branches = use.block.parent is not None and len(use.block.parent.blocks) > 1
            if self.start[parent] < defined < self.end[parent]:
                is_elsewhere = has_branches and definition.ancestor_in(use.block) is None
                return self.end[parent] if is_elsewhere else position
            if has_branches or not isinstance(parent, ChoiceLike):
                position = self.end[parent]
            use = parent
        return position

    def between(self, ops: Sequence[Op], first: int, last: int) -> range:
        """The indices of those of the sorted `ops` that start from `first` up to `last`."""
        key = self.start.__getitem__
        return range(bisect_left(ops, first, key=key), bisect_right(ops, last, key=key))


def _needs_numbering(op: Op) -> bool:
    """Whether the regions of `op` belong to this function and do more than scalar arithmetic."""
    if isinstance(op, IsolatedFromAbove):
        return False
    if len(op.regions) != 1 or len(op.regions[0].blocks) != 1:
        return True
    block = op.regions[0].blocks[0]
    inner = block.first
    while inner is not None:
        if inner.regions or inner.effects is not _HARMLESS:
            return True
        if not _are_scalars(inner.operands) or not _are_scalars(inner.results):
            return True
        inner = inner.next
    return not _are_scalars(block.arguments)


def _are_scalars(values: tuple[Value, ...]) -> bool:
    for value in values:  # noqa: SIM110  # twice as fast as `all`
        if type(value.type) not in _SCALARS:
            return False
    return True
