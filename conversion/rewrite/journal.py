"""The undo journal. Edits happen at once, and each leaves the entry that reverses it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from conversion.ir.core import ON_NEW_BLOCK, Block, Op, Value, home_of
from conversion.ir.core.blocks import set_regions_erased
from conversion.support.generics import mypyc_attr
from conversion.support.limits import room_for_ir

Entry = tuple[Any, ...]  # Any: a function, then the arguments with which it undoes an edit


@mypyc_attr(allow_interpreted_subclasses=True)
class Listener:
    """Is told of the edits that were kept. Override what you need."""

    def inserted(self, op: Op) -> None:
        """`op` was inserted."""

    def modified(self, op: Op) -> None:
        """`op` got other operands, attributes or successors."""

    def erased(self, op: Op) -> None:
        """`op` was erased, or replaced."""

    def released(self, values: Iterable[Value]) -> None:
        """These were the operands of an op that was modified, and so may have lost a user."""


def undo_insert(op: Op) -> None:
    """Takes out an op that was inserted."""
    op.block.remove(op)


def undo_erase(op: Op, block: Block, following: Op | None) -> None:
    """Puts back an op that was erased."""
    if op.parent is not None:  # a builder, which keeps no journal, has put it in a new block
        op.parent.remove(op)
    block.insert(op, following)


def undo_create(block: Block) -> None:
    """Marks a block that was made, so that `roll_back` finds what was built in it."""


def undo_modify(op: Op, member: str, value: Any) -> None:  # Any: as the member's type
    """Gives an op back its operands, attributes or successors."""
    if member == "operands":
        op.assign_operands(value)
    else:
        setattr(op, member, value)


def _discard(new_blocks: set[Block]) -> None:
    """Erases the IR that was built on the side, if it uses values from outside.

    IR that stands alone, such as a module that was parsed meanwhile, stays usable.
    """
    for block in new_blocks:
        if all(home_of(value) in new_blocks for op in block for value in op.operands):
            continue
        outermost = block
        while (holder := outermost.parent_op) is not None and holder.parent in new_blocks:
            outermost = holder.block
        if holder is None:
            outermost.set_erased(True)
        elif holder.parent is None:
            set_regions_erased(holder, True)


@mypyc_attr(native_class=False)
class Journal(list[Entry]):
    """The edits of one transaction. `len(journal)` marks a point to roll back to."""

    label = ""
    """The pass that is running, for messages."""

    def roll_back(self, mark: int) -> None:
        """Undoes every edit since `mark`."""
        new_blocks: set[Block] = set()
        while len(self) > mark:
            undo, *arguments = self.pop()
            undo(*arguments)
            if undo is undo_create:
                new_blocks.add(arguments[0])
        _discard(new_blocks)

    def note_block(self, block: Block) -> None:
        """Ops that are built in a new block use outer values, though it may never be inserted."""
        self.append((undo_create, block))

    def tell(self, listener: Listener, mark: int) -> None:
        """Tells `listener` of every edit since `mark`."""
        events = {
            undo_insert: listener.inserted,
            undo_modify: listener.modified,
            undo_erase: listener.erased,
        }
        for undo, subject, *details in self[mark:]:
            if undo is undo_modify and details[0] == "operands":
                listener.released(details[1])
            if undo in events:
                events[undo](subject)


_current: ContextVar[Journal | None] = ContextVar("journal", default=None)


def current_journal() -> Journal:
    """The journal of the transaction that is open, or else a new one."""
    journal = _current.get()
    return Journal() if journal is None else journal


@contextmanager
def transaction() -> Iterator[Journal]:
    """If the `with` block raises, everything that any rewriter did in it is undone.

    Transactions nest: the outer one can still undo what an inner one finished.
    """
    journal = current_journal()
    mark, token = len(journal), _current.set(journal)
    watching = ON_NEW_BLOCK.set(journal.note_block)
    with room_for_ir():
        try:
            yield journal
        except BaseException:
            journal.roll_back(mark)
            raise
        finally:
            _current.reset(token)
            ON_NEW_BLOCK.reset(watching)
