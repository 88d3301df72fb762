"""Inserting ops one after another."""

from __future__ import annotations

from conversion.ir.core import Block, Op, Region
from conversion.ir.diagnostics import describe
from conversion.ir.origins import NOWHERE, Origin
from conversion.support.generics import Self, TypeVar, mypyc_attr

_Op = TypeVar("_Op", bound=Op)


def not_an_op(given: object) -> TypeError:
    """The error for inserting something else than an op."""
    return TypeError(f"insert takes one op, but got {describe(given)}")


def _checked(block: Block) -> Block:
    if not isinstance(block, Block):
        hint = "; pass its entry" if isinstance(block, Region) else ""
        raise TypeError(f"ops are inserted in a Block, not in {describe(block)}{hint}")
    return block


@mypyc_attr(allow_interpreted_subclasses=True)
class Builder:
    """Inserts ops at a point in a block, and gives them the origin of what they are made for."""

    def __init__(self, block: Block | None = None, origin: Origin = NOWHERE) -> None:
        self.block = block if block is None else _checked(block)
        self.anchor: Op | None = None
        """New ops go before this one, or at the end of `block` if it is None."""
        self.origin = origin

    def insert(self, op: _Op) -> _Op:
        """Inserts `op` and returns it."""
        if self.block is None:
            raise ValueError("the builder has no insertion point")
        if not isinstance(op, Op):
            raise not_an_op(op)
        if op.origin is NOWHERE:
            op.origin = self.origin
        self.block.insert(op, self.anchor)
        return op

    def before(self, op: Op) -> Self:
        """Moves the insertion point to just before `op`."""
        self.block, self.anchor = op.parent, op
        return self

    def after(self, op: Op) -> Self:
        """Moves the insertion point to just after `op`."""
        self.block, self.anchor = op.parent, op.next
        return self

    def at_start(self, block: Block) -> Self:
        """Moves the insertion point to the start of `block`."""
        self.block, self.anchor = _checked(block), block.first
        return self

    def at_end(self, block: Block) -> Self:
        """Moves the insertion point to the end of `block`."""
        self.block, self.anchor = _checked(block), None
        return self

    def excursion(self) -> _Excursion:
        """A `with` block after which the insertion point is back where it is now."""
        return _Excursion(self)


class _Excursion:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.point = builder.block, builder.anchor, builder.origin

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.builder.block, self.builder.anchor, self.builder.origin = self.point
