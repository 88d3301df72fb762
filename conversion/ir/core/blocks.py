"""Blocks, which are linked lists of ops, and the regions that hold them.

An op is among the users of its operands exactly while it is in a block that is not erased. A block
or a region is erased with the op around it, and comes back to life when it is moved to live IR.

An op reaches its block through a `Membership`, which all ops of the block share. To split or merge
blocks, the larger part keeps its membership and only the ops of the smaller part are updated.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING

from conversion.ir.base import Type
from conversion.ir.core.ordering import index_of, number_blocks
from conversion.ir.core.values import Value
from conversion.ir.diagnostics import describe
from conversion.ir.locations import Location
from conversion.ir.printable import Printable

if TYPE_CHECKING:
    from conversion.ir.core.ops import Op

ON_NEW_BLOCK: ContextVar[Callable[[Block], None] | None] = ContextVar("watcher", default=None)
"""Is told of each block that is made, so that a transaction can undo what is built in it."""


class Membership:
    """Points at the block that holds some ops."""

    __slots__ = ("block",)

    def __init__(self, block: Block | None) -> None:
        self.block = block


IN_NO_BLOCK = Membership(None)


class Block(Printable):
    """A list of ops, with arguments."""

    __slots__ = (
        "_membership",
        "_order",
        "arguments",
        "first",
        "is_erased",
        "last",
        "locations",
        "parent",
    )

    def __init__(self, argument_types: Iterable[Type] = (), ops: Iterable[Op] = ()) -> None:
        self.arguments: tuple[Value, ...] = tuple(
            [Value(type_, self, i) for i, type_ in enumerate(argument_types)]
        )
        self.locations: dict[int, Location] | None = None
        """The `loc(...)` of the arguments that have one."""
        self.parent: Region | None = None
        self.first: Op | None = None
        self.last: Op | None = None
        self.is_erased = False
        self._membership = Membership(self)
        self._order = 0
        if watcher := ON_NEW_BLOCK.get():
            watcher(self)
        for op in ops:
            if not hasattr(op, "_membership"):
                raise TypeError(f"a Block takes argument types and then ops, not {describe(op)}")
            self.insert(op)

    def __iter__(self) -> Iterator[Op]:
        """The ops in order. The current one may be erased on the way."""
        op = self.first
        while op is not None:
            following = op.next
            yield op
            op = following

    def ops(self) -> list[Op]:
        """The ops in order, as they are now."""
        ops, op = [], self.first
        while op is not None:
            ops.append(op)
            op = op.next
        return ops

    def __reversed__(self) -> Iterator[Op]:
        op = self.last
        while op is not None:
            preceding = op.previous
            yield op
            op = preceding

    @property
    def block(self) -> Block:
        """The block itself, so that the `owner` of any value has a `block`."""
        return self

    @property
    def parent_op(self) -> Op | None:
        """The op whose region holds the block."""
        return None if self.parent is None else self.parent.parent

    @property
    def terminator(self) -> Op:
        """The last op, which must exist."""
        if self.last is None:
            raise ValueError("the block is empty")
        return self.last

    @property
    def successors(self) -> tuple[Block, ...]:
        """The blocks that this one may branch to."""
        return () if self.last is None else self.last.successors

    def walk(self) -> list[Op]:
        """All ops inside the block, as by `Op.walk`."""
        return [inner for op in self.ops() for inner in op.walk()]

    def insert(self, op: Op, before: Op | None = None) -> None:
        """Puts a new op before another, or at the end."""
        if op._membership is not IN_NO_BLOCK:
            raise ValueError(f"'{op.name}' is already in a block; move it, or insert a clone")
        if not self.is_erased:
            op.link_uses()
        op._membership = self._membership
        op.next = before
        if before is None:
            previous, self.last = self.last, op
        else:
            previous, before.previous = before.previous, op
        op.previous = previous
        if previous is None:
            self.first = op
        else:
            previous.next = op
        if op.regions and op.regions[0].is_erased != self.is_erased:
            set_regions_erased(op, self.is_erased)

    def remove(self, op: Op) -> None:
        """Takes an op out. The ops inside it remain users of their operands."""
        previous, following = op.previous, op.next
        if previous is None:
            self.first = following
        else:
            previous.next = following
        if following is None:
            self.last = previous
        else:
            following.previous = previous
        op._membership = IN_NO_BLOCK
        op.previous = op.next = op._order = None
        op.unlink_uses()

    def split_off(self, at: Op, rest: Block) -> None:
        """Moves `at` and the ops after it to the empty block `rest`."""
        rest.set_erased(self.is_erased)
        rest.first, rest.last, self.last = at, self.last, at.previous
        if at.previous is None:
            self.first = None
        else:
            at.previous.next = None
        at.previous = None
        if _is_shorter(self, rest):
            _swap_memberships(self, rest)
            _enroll(self, self._membership)
        else:
            _enroll(rest, rest._membership)

    def absorb(self, other: Block) -> None:
        """Moves all ops of `other` to the end of this block."""
        if other.first is None:
            return
        other.set_erased(self.is_erased)
        if _is_shorter(self, other):
            _swap_memberships(self, other)
            _enroll(self, self._membership)
        else:
            _enroll(other, self._membership)
        other.first.previous = self.last
        if self.last is None:
            self.first = other.first
        else:
            self.last.next = other.first
        self.last = other.last
        other.first = other.last = None

    def set_erased(self, is_erased: bool) -> None:
        """Takes the ops inside, at any depth, out of their operands' users, or puts them back."""
        if is_erased == self.is_erased:
            return
        self.is_erased = is_erased
        op = self.first
        while op is not None:
            if is_erased:
                op.unlink_uses()
            else:
                op.link_uses()
            if op.regions:
                set_regions_erased(op, is_erased)
            op = op.next


def _is_shorter(a: Block, b: Block) -> bool:
    """Takes only as many steps as the shorter one has ops."""
    x, y = a.first, b.first
    while x is not None and y is not None:
        x, y = x.next, y.next
    return y is not None


def _swap_memberships(a: Block, b: Block) -> None:
    a._membership, b._membership = b._membership, a._membership
    a._membership.block, b._membership.block = a, b


def _enroll(block: Block, membership: Membership) -> None:
    for op in block:
        op._membership, op._order = membership, None


class Region(Printable):
    """A list of blocks, the first of which is entered."""

    __slots__ = ("blocks", "is_erased", "parent")

    def __init__(self, *blocks: Block) -> None:
        self.blocks = list(blocks)
        self.parent: Op | None = None
        self.is_erased = False
        for block in blocks:
            if not isinstance(block, Block):
                raise TypeError(f"a Region takes blocks, one by one, but got {describe(block)}")
            if block.parent is not None and block in block.parent.blocks:
                raise ValueError("that block is in a region; use rewriter.take_region(region)")
            block.parent = self
            if block.is_erased:
                block.set_erased(False)

    @property
    def entry(self) -> Block:
        """The first block, which must exist."""
        if not self.blocks:
            raise IndexError("the region has no block")
        return self.blocks[0]

    def walk(self) -> list[Op]:
        """All ops inside the region, as by `Op.walk`."""
        return [op for block in self.blocks for op in block.walk()]

    def index(self, block: Block) -> int:
        """The position of `block` in `blocks`, found in logarithmic time."""
        return index_of(block, self.blocks)

    def insert(self, index: int, blocks: Sequence[Block]) -> None:
        """Puts blocks that are in no region at a position."""
        self.blocks[index:index] = blocks
        number_blocks(self.blocks, index, index + len(blocks))
        for block in blocks:
            block.parent = self
            block.set_erased(self.is_erased)

    def remove(self, index: int, count: int) -> list[Block]:
        """Takes out `count` blocks, from a position on."""
        removed = self.blocks[index : index + count]
        del self.blocks[index : index + count]
        for block in removed:
            block.parent = None
        return removed

    def clone(self, mapping: dict[Value, Value]) -> Region:
        """A deep copy, as by `Op.clone`."""
        copies = [Block([value.type for value in block.arguments]) for block in self.blocks]
        for block, copy in zip(self.blocks, copies, strict=True):
            for argument in block.arguments:
                mapping[argument] = copy.arguments[argument.index]
            copy.locations = block.locations
            op = block.first
            while op is not None:
                copy.insert(op.clone(mapping))
                op = op.next
        if len(copies) > 1 or (self.parent is not None and self.parent.has_graph_regions):
            _relink(dict(zip(self.blocks, copies, strict=True)), mapping)
        return Region(*copies)


def set_regions_erased(op: Op, is_erased: bool) -> None:
    """`Block.set_erased` for all that is inside `op`."""
    for region in op.regions:
        if region.is_erased != is_erased:
            region.is_erased = is_erased
            for block in region.blocks:
                block.set_erased(is_erased)


def _relink(blocks: dict[Block, Block], mapping: dict[Value, Value]) -> None:
    """Points cloned branches, and uses that come before their definitions, at the copies."""
    for copy in blocks.values():
        for op in copy:
            op.successors = tuple(blocks[successor] for successor in op.successors)
            for inner in op.walk():
                inner.assign_operands(tuple(map(mapping.get, inner.operands, inner.operands)))


def home_of(value: Value) -> Block | None:
    """The block that defines `value`, or None if its op is in no block."""
    owner = value.owner
    return owner if isinstance(owner, Block) else owner._membership.block
