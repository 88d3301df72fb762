"""Arithmetic on sizes and positions that builds an op only where one is needed."""

from collections.abc import Sequence
from functools import reduce

from conversion import (
    INDEX,
    AnyMemRef,
    Block,
    Builder,
    IndexType,
    MemRefType,
    Op,
    Region,
    Value,
    constant_int,
    expect,
    is_pure,
)
from conversion.support import mypyc_attr
from dialects.arith.ops import AddIOp, ConstantOp, MulIOp, SubIOp
from dialects.common.windows import Index, Window, dynamic_part, mix
from dialects.memref.ops import (
    AllocaOp,
    AllocOp,
    CastOp,
    CollapseShapeOp,
    DimOp,
    ExpandShapeOp,
    ReinterpretCastOp,
    SubViewOp,
)

_DEEPEST_COMPARISON = 4
_DEEPEST_VIEW = 8


@mypyc_attr(allow_interpreted_subclasses=True)
class IndexBuilder:
    """Builds index values at a builder's insertion point."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder

    def value(self, index: Index) -> Value[IndexType]:
        """`index` as an SSA value."""
        if isinstance(index, int):
            index = self.builder.insert(ConstantOp.of(index)).result
        return expect(index, IndexType)

    def add(self, a: Index, b: Index) -> Index:
        """`a + b`."""
        if isinstance(a, int) and isinstance(b, int):
            return a + b
        return a if b == 0 else b if a == 0 else self.binary(AddIOp, a, b)

    def subtract(self, a: Index, b: Index) -> Index:
        """`a - b`."""
        if isinstance(a, int) and isinstance(b, int):
            return a - b
        return a if b == 0 else self.binary(SubIOp, a, b)

    def multiply(self, a: Index, b: Index) -> Index:
        """`a * b`."""
        if isinstance(a, int) and isinstance(b, int):
            return a * b
        return a if b == 1 else b if a == 1 else self.binary(MulIOp, a, b)

    def binary(self, kind: type[Op], a: Index, b: Index) -> Value[IndexType]:
        """Any op on two indices."""
        op = kind.create([self.value(a), self.value(b)], [INDEX], kind.declaration.defaults)
        return expect(self.builder.insert(op).results[0], IndexType)

    def size(self, buffer: Value[AnyMemRef], dimension: int) -> Index:
        """One size of a buffer: a value wherever its type has a `?`."""
        factors = size_factors(buffer, dimension)
        if factors is None:
            return self.builder.insert(DimOp(buffer, self.value(dimension))).result
        size = reduce(self.multiply, factors)
        is_dynamic = isinstance(buffer.type, MemRefType) and buffer.type.shape[dimension] is None
        return self.value(size) if is_dynamic else size

    def sizes(self, buffer: Value[MemRefType]) -> list[Index]:
        """All sizes of a buffer."""
        return [self.size(buffer, dimension) for dimension in range(buffer.type.rank)]

    def loop_over(self, sizes: Sequence[Index]) -> list[Value[IndexType]]:
        """Builds a parallel loop nest, moves the insertion point inside, and gives the indices."""
        from dialects.scf.ops import ParallelOp, ReduceOp

        if not sizes:
            return []
        zeros, ones = [self.value(0)] * len(sizes), [self.value(1)] * len(sizes)
        body = Block([INDEX] * len(sizes))
        self.builder.insert(
            ParallelOp(zeros, [*map(self.value, sizes)], ones, (), (), Region(body))
        )
        self.builder.before(self.builder.at_end(body).insert(ReduceOp((), ())))
        return [expect(argument, IndexType) for argument in body.arguments]


def size_factors(buffer: Value, dimension: int, depth: int = _DEEPEST_VIEW) -> list[Index] | None:
    """Numbers whose product is one size of a buffer, if the ops that made it tell them."""
    type_, op = buffer.type, buffer.owner
    if not isinstance(type_, MemRefType):
        return None
    if (size := type_.shape[dimension]) is not None:
        return [size]
    if isinstance(op, AllocOp | AllocaOp):
        return [mix(type_.shape, op.dynamic_sizes)[dimension]]
    if isinstance(op, ExpandShapeOp):
        return [mix(op.static_output_shape, op.output_shape)[dimension]]
    if isinstance(op, SubViewOp | ReinterpretCastOp):
        sizes = dynamic_part(op.window.sizes)
        return (
            [mix(type_.shape, sizes)[dimension]] if len(sizes) == type_.shape.count(None) else None
        )
    if not depth or not isinstance(op, CastOp | CollapseShapeOp):
        return None
    group = op.reassociation[dimension] if isinstance(op, CollapseShapeOp) else [dimension]
    parts = [size_factors(op.source, inner, depth - 1) for inner in group]
    return None if None in parts else [factor for part in parts for factor in part or ()]


def index_key(index: Index, depth: int = _DEEPEST_COMPARISON) -> object:
    """A key that is equal for indices that are computed alike; the integer, for a constant."""
    if isinstance(index, int):
        return index
    op = index.owner
    if not isinstance(op, Op):
        return index
    if not op.operands:
        known = constant_int(index)
        return index if known is None else known
    if isinstance(op, DimOp) and (dimension := constant_int(op.index)) is not None:
        return op.source, dimension
    if not depth or not is_pure(op):
        return index
    operands = [index_key(value, depth - 1) for value in op.operands]
    return type(op), op.attributes, index.type, index.index, *operands


def have_same_sizes(a: Value, b: Value) -> bool:
    """Whether two ranked buffers certainly have one shape."""

    def keys(buffer: Value) -> list[list[object]]:
        assert isinstance(buffer.type, MemRefType)
        sizes = (size_factors(buffer, dimension) for dimension in range(buffer.type.rank))
        return [
            [*map(index_key, factors)] if factors else [(buffer, dimension)]
            for dimension, factors in enumerate(sizes)
        ]

    return keys(a) == keys(b)


WindowKey = tuple[tuple[object, ...], ...]


def window_key(window: Window) -> WindowKey:
    """A key that is equal for windows that are computed alike."""
    window = window.without_idle_strides()
    return tuple(
        [tuple([n if isinstance(n, int) else index_key(n) for n in part]) for part in window]
    )
