"""Random arguments that suit a signature."""

from collections.abc import Sequence
from math import prod

import numpy as np

from conversion.interpret.data import Data, Sizes
from conversion.interpret.encodings import as_parts
from conversion.interpret.faults import CannotRun
from conversion.interpret.numbers import Array, lanes_of, scalar_type
from conversion.interpret.type_meanings import meaning_of_type, part_types
from conversion.ir.base import Type
from conversion.ir.types import (
    I1,
    INDEX,
    ComplexType,
    FloatType,
    ShapedType,
    TupleType,
    element_of,
    with_element,
)

_MOST_ELEMENTS = 1 << 24


class InputMaker:
    """Makes one set of inputs.

    A signature does not say which sizes must agree or which integers are positions. So most sets
    use one size for all dynamic dimensions, and many keep their integers small.
    """

    def __init__(self, types: Sequence[Type], random: np.random.Generator) -> None:
        self.types, self.random = types, random
        static = [n for t in types if isinstance(t, ShapedType) for n in t.shape if n is not None]
        self.sizes = [*range(1, 9), *static, *static]
        self.common_size = self._pick(self.sizes) if random.random() < 0.75 else None
        self.rank = self._pick([0, 1, 1, 2, 2, 3])
        self.largest = self._pick([1, 3, 8, 100])

    def _pick(self, choices: Sequence[int]) -> int:
        return int(self.random.choice(choices))

    def inputs(self) -> list[Data]:
        """The parts of a value for each type."""
        return [part for type_ in self.types for part in self._parts(type_)]

    def _parts(self, type_: Type) -> list[Data]:
        if isinstance(type_, TupleType):
            return [part for field in type_.elements for part in self._parts(field)]
        element = element_of(type_)
        known = meaning_of_type(element)
        if known and known.sample:
            return as_parts(known.sample(self.random, self._shape(type_)), part_types([type_]))
        if known:
            return self._parts(with_element(type_, known.held_as))
        shape = self._shape(type_) + lanes_of(element)
        return [Data.of(self._numbers(scalar_type(type_), shape), type_)]

    def _shape(self, type_: Type) -> Sizes:
        unranked = () if element_of(type_) is type_ else (None,) * self.rank
        given = type_.shape if isinstance(type_, ShapedType) else unranked
        shape = [self.common_size or self._pick(self.sizes) if n is None else n for n in given]
        if prod(shape) > _MOST_ELEMENTS:
            raise CannotRun(f"an argument of type {type_} is too large to make up")
        return tuple(shape)

    def _numbers(self, element: Type, shape: Sizes) -> Array:
        def between(low: int, high: int) -> Array:
            return self.random.integers(low, high + 1, shape)

        if isinstance(element, ComplexType):
            return between(-32, 32) / 8 + between(-32, 32) / 8 * 1j
        if isinstance(element, FloatType):
            # Sums of eighths are exact in any order, and positive ones suit roots and logarithms.
            return between(1 if self.largest == 1 else -32, 32) / 8
        if element is I1 or element is INDEX:
            return between(0, 1 if element is I1 else min(self.largest, 8))
        return between(-100 if self.largest == 100 else 0, self.largest)
