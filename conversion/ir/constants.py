"""Attributes that are numbers: reading them from values, and giving them another type."""

from conversion.ir.attributes import DenseArrayAttr, FloatAttr, IntegerAttr
from conversion.ir.base import Attribute, Type
from conversion.ir.core import Value
from conversion.ir.elements import DenseElementsAttr, ElementsAttr, Scalar, number_attribute
from conversion.ir.traits import ConstantLike
from conversion.ir.types import ShapedType, element_of

Numbers = IntegerAttr | FloatAttr | ElementsAttr | DenseArrayAttr
"""The attributes whose type says how to read them, and so cannot change on its own."""


def constant_value(value: Value) -> Attribute | None:
    """The attribute that `value` is known to be, if a constant op defines it."""
    owner = value.owner
    return owner.attributes.get(owner.value_key) if isinstance(owner, ConstantLike) else None


def retype_constant(constant: Attribute, type_: Type) -> Attribute:
    """The same numbers as a `type_`. Floats are rounded; any other loss is a `ValueError`."""
    new: IntegerAttr | FloatAttr | DenseElementsAttr
    if isinstance(constant, IntegerAttr | FloatAttr) and not isinstance(type_, ShapedType):
        old_values: list[Scalar] = [constant.value]
        new = number_attribute(constant.value, type_)
    elif isinstance(constant, DenseElementsAttr) and isinstance(type_, ShapedType):
        new = DenseElementsAttr.of(type_, old_values := constant.stored_values())
    else:
        raise ValueError(f"only a number or dense elements can become a {type_}")
    values = new.stored_values() if isinstance(new, DenseElementsAttr) else [new.value]
    for old, value in zip(old_values, values, strict=False):
        if isinstance(value, int) and value != old:
            raise ValueError(f"{old} does not fit in {element_of(type_)}")
    return new
