"""The sizes of buffers as expressions, so that dynamic ones can be compared.

A number of elements is a constant times a product of *symbols*: index values that are no product.
Two symbols are the same if they are computed alike. Where bytes must be added up, each symbol is
tried with a small and with a large value.
"""

from collections.abc import Callable
from typing import NamedTuple

from conversion import (
    INDEX,
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineMap,
    AffineSymbol,
    MemRefType,
    Op,
    Rewriter,
    Type,
    Value,
    constant_int,
    width_of,
)
from conversion.analysis import BufferUses
from dialects.arith.ops import IndexCastOp, MulIOp
from dialects.common.windows import Index
from dialects.memref.indices import IndexBuilder, index_key, size_factors
from dialects.memref.ops import DimOp
from dialects.memref.view_types import element_size

SYMBOL_VALUES = (8, 512)
NEGLIGIBLE = 64
"""So many bytes are no more than the padding of an allocation, and may always be held."""

_DEEPEST_PRODUCT = 8

Bytes = tuple[int, ...]
"""A number of bytes for each of `SYMBOL_VALUES`."""

NO_BYTES: Bytes = (0,) * len(SYMBOL_VALUES)


class Extent(NamedTuple):
    """A number of elements."""

    coefficient: int
    symbols: tuple[int, ...] = ()

    def bytes(self, element: Type) -> Bytes:
        """What so many elements take."""
        size, power = self.coefficient * element_size(element), len(self.symbols)
        return tuple([size * value**power for value in SYMBOL_VALUES])


class Extents:
    """Finds the extents of one function's buffers."""

    def __init__(self) -> None:
        self._symbols: dict[object, int] = {}

    def of(self, buffer: Value[MemRefType]) -> Extent:
        """The number of elements of a buffer."""
        if buffer.type.count is not None:
            return Extent(buffer.type.count)
        coefficient, symbols = 1, []
        for dimension in range(buffer.type.rank):
            sizes = size_factors(buffer, dimension)
            factors = (
                [f for size in sizes for f in _factors(size)] if sizes else [(buffer, dimension)]
            )
            for factor in factors:
                if isinstance(factor, int):
                    coefficient *= factor
                else:
                    symbols.append(self._symbols.setdefault(factor, len(self._symbols)))
        return Extent(coefficient, tuple(sorted(symbols)))


def _factors(size: Index, depth: int = _DEEPEST_PRODUCT) -> list[object]:
    """Integers, and keys for the symbols."""
    if isinstance(size, int):
        return [size]
    op = size.owner
    if (known := constant_int(size)) is not None:
        return [known if known > 0 else size]
    is_wide = width_of(size.type) >= width_of(INDEX)
    if isinstance(op, MulIOp | IndexCastOp) and depth and is_wide:
        return [factor for operand in op.operands for factor in _factors(operand, depth - 1)]
    if isinstance(op, Op) and depth and (scaled := _as_multiple(op)):
        return [scaled[0], *_factors(scaled[1], depth - 1)]
    return [index_key(size)]


def _as_multiple(op: Op) -> tuple[int, Value] | None:
    """The factor and the operand of an op whose affine map only scales that."""
    map_ = op.attributes.get("map")
    if not isinstance(map_, AffineMap) or len(op.operands) != 1:
        return None
    from dialects.affine.ops import ApplyOp  # most programs never load this dialect

    product = map_.results[0] if isinstance(op, ApplyOp) else None
    if not isinstance(product, AffineBinary) or product.operator != "*":
        return None
    factor = product.rhs.value if isinstance(product.rhs, AffineConstant) else 0
    is_scaling = factor > 0 and isinstance(product.lhs, AffineDim | AffineSymbol)
    return (factor, op.operands[0]) if is_scaling else None


def resolve_dims(uses: BufferUses, of: Callable[[Value], bool] | None = None) -> None:
    """Replaces each `memref.dim` of a buffer whose size is at hand, which would keep it alive.

    `of` chooses among the base buffers.
    """
    rewriter = Rewriter()
    for op in [op for op in uses.order.start if isinstance(op, DimOp)]:
        type_, dimension = op.source.type, constant_int(op.index)
        if not isinstance(type_, MemRefType) or dimension is None:
            continue
        is_known = 0 <= dimension < type_.rank and size_factors(op.source, dimension)
        if is_known and (of is None or of(uses.base(op.source))):
            build = IndexBuilder(rewriter.at(op))
            rewriter.replace_op(op, [build.value(build.size(op.source, dimension))])
