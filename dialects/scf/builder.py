"""Building loops and branches, with a function for each body."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from conversion import (
    INDEX,
    Block,
    Builder,
    IndexType,
    IntegerType,
    Region,
    Value,
    constant_int,
    expect,
    types_of,
)
from dialects.arith.builder import ArithBuilder
from dialects.common.windows import Index
from dialects.memref.indices import IndexBuilder
from dialects.scf.ops import ForOp, IfOp, YieldOp

Values = Sequence[Value]


class Range(NamedTuple):
    """The values of an induction variable."""

    lower: Index
    upper: Index
    step: Index = 1

    @property
    def has_one_value(self) -> bool:
        """Whether a loop over the range certainly runs once."""
        lower, upper, step = self
        if isinstance(lower, int) and isinstance(upper, int) and isinstance(step, int):
            return lower < upper <= lower + step
        return False


def folded(index: Index) -> Index:
    """The integer that `index` is known to be, or else `index`."""
    known = index if isinstance(index, int) else constant_int(index)
    return index if known is None else known


class LoopBuilder(IndexBuilder):
    """Builds control flow and arithmetic for one pattern.

    An op is inserted before its body is built. The driver legalizes new ops in that order, and so
    meets parents first here too.
    """

    def __init__(self, builder: Builder) -> None:
        super().__init__(builder)
        self.arith = ArithBuilder(builder)

    def value(self, index: Index) -> Value[IndexType]:
        if isinstance(index, int):
            index = self.arith.constant(index, INDEX)
        return expect(index, IndexType)

    def values(self, indices: Sequence[Index]) -> list[Value[IndexType]]:
        """Each index as an SSA value."""
        return [self.value(index) for index in indices]

    def multiply(self, a: Index, b: Index) -> Index:
        return 0 if a == 0 or b == 0 else super().multiply(a, b)

    def compare(self, predicate: str, a: Index, b: Index) -> Value:
        """Compares two indices."""
        return self.arith.compare(predicate, self.value(a), self.value(b))

    def loop(self, range_: Range, inits: Values, body: Callable[[Index, Values], Values]) -> Values:
        """An `scf.for`, and its results; only the body, if that certainly runs once.

        `body` gets the induction variable and the carried values, and returns the next ones.
        """
        if range_.has_one_value:
            return body(range_.lower, inits)
        block, types = Block([INDEX, *types_of(inits)]), types_of(inits)
        lower, upper, step = self.values(range_)
        loop = self.builder.insert(ForOp(lower, upper, step, inits, types, Region(block)))
        self._fill(block, lambda: body(block.arguments[0], block.arguments[1:]))
        return loop.results

    def nest(
        self,
        ranges: Sequence[Range],
        inits: Values,
        body: Callable[[Sequence[Index], Values], Values],
    ) -> Values:
        """As `loop`, with a loop for each range. The first is the outermost."""

        def level(point: Sequence[Index], carried: Values) -> Values:
            if len(point) == len(ranges):
                return body(point, carried)
            return self.loop(ranges[len(point)], carried, lambda i, rest: level([*point, i], rest))

        return level((), inits)

    def for_each(self, ranges: Sequence[Range], body: Callable[[Sequence[Index]], object]) -> None:
        """A `nest` that carries no values."""

        def iteration(point: Sequence[Index], _: Values) -> Values:
            body(point)
            return ()

        self.nest(ranges, (), iteration)

    def when(
        self, condition: Value | None, then: Callable[[], Values], otherwise: Values
    ) -> Values:
        """An `scf.if` whose second branch only yields values. None stands for a true condition."""
        if condition is None:
            return then()
        taken, skipped = Region(Block()), Region(Block()) if otherwise else Region()
        branch = IfOp(expect(condition, IntegerType), types_of(otherwise), taken, skipped)
        self.builder.insert(branch)
        self._fill(taken.entry, then)
        if otherwise:
            self._fill(skipped.entry, lambda: otherwise)
        return branch.results

    def _fill(self, block: Block, body: Callable[[], Values]) -> None:
        with self.builder.excursion():
            self.builder.at_end(block)
            self.builder.insert(YieldOp(body()))
