"""The dimensions of vectors, some of which scale with the hardware."""

from collections.abc import Sequence
from typing import NamedTuple

from conversion import I1, Constraint, Type, VectorType

MASK = Constraint("a vector of i1", lambda t: isinstance(t, VectorType) and t.element is I1)
NOT_RANK_0 = Constraint("of rank 1 or more", lambda t: isinstance(t, VectorType) and t.rank > 0)


class Axis(NamedTuple):
    """One dimension of a vector."""

    size: int
    scalable: bool = False


def axes(type_: Type) -> list[Axis]:
    """The dimensions of a vector; none for any other type."""
    if not isinstance(type_, VectorType):
        return []
    return [Axis(size or 0, d in type_.scalable) for d, size in enumerate(type_.shape)]


def vector_of(dimensions: Sequence[Axis], element: Type) -> VectorType:
    """The vector with these dimensions."""
    scalable = tuple(d for d, axis in enumerate(dimensions) if axis.scalable)
    return VectorType(tuple(axis.size for axis in dimensions), element, scalable)


def vector_or_scalar(dimensions: Sequence[Axis], element: Type) -> Type:
    """As `vector_of`, but with no dimensions it is the element itself."""
    return vector_of(dimensions, element) if dimensions else element
