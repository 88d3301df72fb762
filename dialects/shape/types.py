"""Shapes and sizes. Each has a type that can hold an error, and a builtin one that cannot."""

from conversion import INDEX, Constraint, TensorType, Type


class ShapeType(Type, name="shape.shape"):
    """A list of extents, or an error."""


class SizeType(Type, name="shape.size"):
    """An extent, or an error."""


class ValueShapeType(Type, name="shape.value_shape"):
    """A value together with a shape, as a shape function takes it."""


class WitnessType(Type, name="shape.witness"):
    """Proof that a constraint was checked."""


SHAPE_TYPE, SIZE_TYPE = ShapeType(), SizeType()


def is_extent_tensor(type_: Type) -> bool:
    """Whether the type is a tensor of `index` with one dimension."""
    return isinstance(type_, TensorType) and type_.rank == 1 and type_.element is INDEX


def can_hold_error(type_: Type) -> bool:
    """Whether the type is `!shape.shape`, `!shape.size` or `!shape.value_shape`."""
    return isinstance(type_, ShapeType | SizeType | ValueShapeType)


EXTENT_TENSOR = Constraint("an extent tensor", is_extent_tensor)
ANY_SHAPE = Constraint(
    "a shape or an extent tensor", lambda t: t is SHAPE_TYPE or is_extent_tensor(t)
)
