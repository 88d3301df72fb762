"""What ops of any dialect can say about themselves, by inheriting from these classes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from conversion.ir.attributes import IntegerAttr, StringAttr
from conversion.ir.core import Op, Value

if TYPE_CHECKING:
    from conversion.ir.base import Type
    from conversion.ir.builder import Builder


class Terminator(Op):
    """Ends a block."""

    control_operands: ClassVar[int] = 0
    """How many leading operands steer the op rather than being passed on."""

    @property
    def forwarded(self) -> Sequence[Value]:
        """The values that the op passes on."""
        return self.operands[self.control_operands :]


class SingleBlock(Op):
    """Each region has at most one block, which ends with an op of class `terminator`."""

    terminator: ClassVar[type[Op] | None] = None
    implicit_terminator: ClassVar[bool] = False
    """Whether the text may leave out a terminator that has no operands."""


class IsolatedFromAbove(Op):
    """Its regions use no value from outside."""


class SealedRegion(Op):
    """Its regions admit only certain ops, so anything that those need is inserted before it."""


class SymbolTableOp(Op):
    """Holds ops that are known by their `sym_name`."""


class SymbolOp(Op):
    """Is known by its `sym_name`."""

    @property
    def symbol(self) -> str:
        """The op's name in its symbol table."""
        name = self.attributes["sym_name"]
        assert isinstance(name, StringAttr)
        return name.value

    @property
    def is_public(self) -> bool:
        """Whether code outside the module may refer to it."""
        visibility = self.attributes.get("sym_visibility")
        return not isinstance(visibility, StringAttr) or visibility.value == "public"


class ConstantLike(Op):
    """Returns one of its attributes."""

    value_key: ClassVar[str] = "value"
    """The name of that attribute."""


class Elementwise(Op):
    """On vectors or tensors, does to each element what it does to scalars."""

    def build_on_scalars(
        self, builder: Builder, operands: Sequence[Value], result_types: Sequence[Type]
    ) -> Sequence[Value]:
        """Builds what it does to one element. Override if the op itself takes no scalars."""
        return builder.insert(self.create(operands, result_types, self.attributes)).results


class ViewLike(Op):
    """Its first result refers to the memory of its first operand."""

    @property
    def shifts_address(self) -> bool:
        """Whether the result's base pointer may differ from the operand's."""
        return False


class SelectLike(Op):
    """Returns its second or its third operand."""


class AnyLayout(Op):
    """Works on strided buffers of any layout."""


def constant_int(value: Value) -> int | None:
    """The integer that `value` is known to be."""
    if isinstance(value.owner, ConstantLike):
        attribute = value.owner.attributes.get(value.owner.value_key)
        if isinstance(attribute, IntegerAttr):
            return attribute.value
    return None
