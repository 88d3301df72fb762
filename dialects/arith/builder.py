"""Building arithmetic on scalars and vectors, one call for each op."""

from functools import lru_cache

from conversion import (
    Builder,
    DenseElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    Op,
    Type,
    Value,
    VectorType,
    element_of,
    with_element,
)
from dialects.arith import ops

BinaryKind = type[ops.IntegerBinaryOp] | type[ops.FloatBinaryOp]

_Number = IntegerAttr | FloatAttr | DenseElementsAttr


class ArithBuilder:
    """Builds arith ops for one pattern. A number stands for a constant of the other operand's type.

    Each constant is made once, where the insertion point was at first. So it dominates all that
    the pattern builds after it, in any loop or branch.
    """

    def __init__(self, builder: Builder) -> None:
        assert builder.block is not None, "the builder has no insertion point"
        self.builder, self._home = builder, builder.block
        self._last = builder.anchor.previous if builder.anchor else builder.block.last
        self._constants: dict[_Number, Value] = {}

    def emit(self, op: Op) -> Value:
        """Inserts an op, and returns its result."""
        return self.builder.insert(op).results[0]

    def constant(self, number: float, type_: Type) -> Value:
        """A scalar, or a vector with `number` in each lane."""
        key = _attribute(number, type_) if isinstance(number, float) else _integer(number, type_)
        if key not in self._constants:
            with self.builder.excursion():
                if self._last is None:
                    self.builder.at_start(self._home)
                else:
                    self.builder.after(self._last)
                self._last = self.builder.insert(ops.ConstantOp(key))
            self._constants[key] = self._last.results[0]
        return self._constants[key]

    def binary(self, kind: BinaryKind, lhs: Value, rhs: Value | float) -> Value:
        """Any op on two values of one type."""
        return self.emit(kind(lhs, self._like(lhs, rhs)))

    def compare(self, predicate: str, lhs: Value, rhs: Value | float) -> Value:
        """`cmpf` or `cmpi`, as the type needs."""
        kind = ops.CmpFOp if isinstance(element_of(lhs.type), FloatType) else ops.CmpIOp
        return self.emit(kind(predicate, lhs, self._like(lhs, rhs)))

    def select(self, condition: Value, if_true: Value | float, if_false: Value) -> Value:
        """One of two values, as a whole or lane by lane."""
        return self.emit(ops.SelectOp(condition, self._like(if_false, if_true), if_false))

    def both(self, a: Value | None, b: Value | None) -> Value | None:
        """The conjunction of two conditions or masks, where None stands for true."""
        return self.binary(ops.AndIOp, a, b) if a and b else a or b

    def cast(self, kind: type[ops.CastOp], value: Value, element: Type) -> Value:
        """`value` with another element type; itself, if it has that one."""
        type_ = with_element(value.type, element)
        return value if type_ is value.type else self.emit(kind(value, type_))

    def _like(self, model: Value, operand: Value | float) -> Value:
        return operand if isinstance(operand, Value) else self.constant(operand, model.type)


def _attribute(number: float, type_: Type) -> _Number:
    if isinstance(type_, VectorType):
        return DenseElementsAttr.of(type_, [number])
    if isinstance(type_, FloatType):
        return FloatAttr.of(number, type_)
    return IntegerAttr.wrapping(int(number), type_)


_integer = lru_cache(maxsize=1 << 10)(_attribute)  # not floats, as a cache takes -0.0 for 0.0
