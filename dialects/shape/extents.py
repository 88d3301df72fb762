"""Building the scalar code of shape computations. Small static ranks need no loop."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from conversion import (
    I1,
    INDEX,
    Block,
    IntegerType,
    MemRefType,
    Region,
    UnrealizedConversionCastOp,
    Value,
    expect,
    types_of,
)
from dialects.arith import ops as arith
from dialects.bufferization import BufferBuilder
from dialects.common.windows import Index
from dialects.memref import ops as memref
from dialects.scf import ops as scf

_MOST_UNROLLED = 8


class Extents(NamedTuple):
    """A shape whose extents are computed where they are needed."""

    rank: Index
    at: Callable[[Index], Index]
    """Builds the extent at a position."""


class ExtentBuilder(BufferBuilder):
    """Makes shapes of others, and predicates on them."""

    def of_buffer(self, buffer: Value[MemRefType]) -> Extents:
        """The shape that a buffer of integers holds."""

        def at(position: Index) -> Index:
            element = buffer.type.element
            extent = self.builder.insert(memref.LoadOp(buffer, [self.value(position)], element))
            return self._as_index(extent.result)

        return Extents(self.size(buffer, 0), at)

    def of_list(self, extents: Sequence[int]) -> Extents:
        """A shape that is known."""

        def at(position: Index) -> Index:
            if isinstance(position, int):
                return extents[position]
            found: Index = 0
            for index, extent in enumerate(extents):
                found = self.select(self.compare("eq", position, index), extent, found)
            return found

        return Extents(len(extents), at)

    def _as_index(self, integer: Value) -> Index:
        if isinstance(type_ := integer.type, IntegerType):
            cast = arith.IndexCastUIOp if type_.signedness == "u" else arith.IndexCastOp
            if type_.signedness:
                signless = UnrealizedConversionCastOp([integer], [IntegerType(type_.width)])
                integer = self.builder.insert(signless).results[0]
            integer = self.builder.insert(cast(integer, INDEX)).result
        return self.value(integer)

    def fold(
        self, count: Index, step: Callable[..., Sequence[Value]], *inits: Value
    ) -> Sequence[Value]:
        """Builds `step(position, *carried)` for each position below `count`."""
        if isinstance(count, int) and count <= _MOST_UNROLLED:
            carried: Sequence[Value] = inits
            for position in range(count):
                carried = step(position, *carried)
            return carried
        builder, body = self.builder, Block([INDEX, *types_of(inits)])
        bounds = self.value(0), self.value(count), self.value(1)
        loop = builder.insert(scf.ForOp(*bounds, inits, types_of(inits), Region(body)))
        with builder.excursion():
            builder.at_end(body)
            builder.insert(scf.YieldOp(step(*body.arguments)))
        return loop.results

    def compare(self, predicate: str, a: Index, b: Index) -> Value:
        """An `i1`."""
        return self.builder.insert(arith.CmpIOp(predicate, self.value(a), self.value(b))).result

    def select(self, condition: Value, if_true: Index, if_false: Index) -> Index:
        """One of two indices."""
        choice = arith.SelectOp(condition, self.value(if_true), self.value(if_false))
        return self.value(self.builder.insert(choice).result)

    def if_less(
        self, a: Index, b: Index, then: Callable[[], Index], otherwise: Callable[[], Index]
    ) -> Index:
        """Computes only one of two indices, since the other may be a load out of bounds."""
        if isinstance(a, int) and isinstance(b, int):
            return then() if a < b else otherwise()
        builder, arms = self.builder, (Block(), Block())
        condition = expect(self.compare("slt", a, b), IntegerType)
        choice = builder.insert(scf.IfOp(condition, [INDEX], Region(arms[0]), Region(arms[1])))
        with builder.excursion():
            for block, build in zip(arms, (then, otherwise), strict=True):
                builder.at_end(block)
                builder.insert(scf.YieldOp([self.value(build())]))
        return self.value(choice.results[0])

    def larger(self, a: Index, b: Index) -> Index:
        """The maximum."""
        if isinstance(a, int) and isinstance(b, int):
            return max(a, b)
        return self.binary(arith.MaxSIOp, a, b)

    def joined(self, head: Extents, tail: Extents) -> Extents:
        """The extents of one shape, and then those of another."""

        def at(position: Index) -> Index:
            return self.if_less(
                position,
                head.rank,
                lambda: head.at(position),
                lambda: tail.at(self.subtract(position, head.rank)),
            )

        return Extents(self.add(head.rank, tail.rank), at)

    def aligned(self, shapes: Sequence[Extents]) -> list[Extents]:
        """The shapes at one rank, with extents of 1 put before the shorter ones."""
        rank = reduce(self.larger, (shape.rank for shape in shapes))
        ones = (Extents(self.subtract(rank, shape.rank), lambda _: 1) for shape in shapes)
        return [Extents(rank, padded.at) for padded in map(self.joined, ones, shapes)]

    def broadcast_extent(self, extents: Sequence[Index]) -> Index:
        """One of the extents that is not 1, if there is any."""
        return reduce(lambda a, b: self.select(self.compare("eq", a, 1), b, a), extents)

    def product(self, shape: Extents) -> Value:
        """The number of elements."""

        def step(position: Index, total: Index) -> list[Value]:
            return [self.value(self.multiply(total, shape.at(position)))]

        return self.fold(shape.rank, step, self.value(1))[0]

    def are_equal(self, shapes: Sequence[Extents]) -> Value:
        """Whether the shapes have one rank and the same extents."""
        ranks = [self.compare("eq", a.rank, b.rank) for a, b in pairwise(shapes)]
        return self._all_columns(
            shapes, lambda extents: [self.compare("eq", *pair) for pair in pairwise(extents)], ranks
        )

    def are_broadcastable(self, shapes: Sequence[Extents]) -> Value:
        """Whether, from the last dimension on, all extents but those of 1 agree."""

        def agree(extents: Sequence[Index]) -> list[Value]:
            common = self.broadcast_extent(extents)
            return [
                self.compare("eq", self.broadcast_extent([extent, common]), common)
                for extent in extents
            ]

        return self._all_columns(shapes, agree)

    def _all_columns(
        self,
        shapes: Sequence[Extents],
        test: Callable[[Sequence[Index]], Sequence[Value]],
        others: Sequence[Value] = (),
    ) -> Value:
        """Whether `test` holds of the aligned extents at each position, and `others` hold too."""

        def both(a: Value, b: Value) -> Value:
            return self.builder.insert(arith.AndIOp(a, b)).result

        def step(position: Index, so_far: Value) -> list[Value]:
            return [reduce(both, test([shape.at(position) for shape in columns]), so_far)]

        true = self.builder.insert(arith.ConstantOp.of(1, I1)).result
        if len(shapes) < 2:
            return true
        columns = self.aligned(shapes)
        return self.fold(columns[0].rank, step, reduce(both, others, true))[0]
