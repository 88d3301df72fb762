"""The sizes of buffers as symbolic expressions, so that dynamic sizes can be compared.

A number of elements is a constant times a product of *symbols*: index values that cannot be
factored further. Two symbols are equal if the same ops compute them from the same values. Where
bytes must be added up, there are two scenarios: all symbols are small, or all are large.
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
"""A buffer of at most this many bytes may always stay allocated: padding costs as much."""

_DEEPEST_PRODUCT = 8

Bytes = tuple[int, ...]
"""A number of bytes for each of `SYMBOL_VALUES`."""

NO_BYTES: Bytes = (0,) * len(SYMBOL_VALUES)


class Extent(NamedTuple):
    """A number of elements: `coefficient` times the product of the numbered `symbols`."""

    coefficient: int
    symbols: tuple[int, ...] = ()

    def bytes(self, element: Type) -> Bytes:
        """The size in bytes, in each scenario."""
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
    """The factors of a size: integers, and a key for each symbol."""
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
    """The factor and the operand, if `op` is an `affine.apply` that multiplies by a constant."""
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
    """Folds each `memref.dim` whose size is known, so that it extends no buffer's live range.

    If `of` is given, only for the base buffers that it accepts.
    """
    rewriter = Rewriter()
    for op in uses.order.ops.find(DimOp):
        type_, dimension = op.source.type, constant_int(op.index)
        if not isinstance(type_, MemRefType) or dimension is None:
            continue
        is_known = 0 <= dimension < type_.rank and size_factors(op.source, dimension)
        if is_known and (of is None or of(uses.base(op.source))):
            build = IndexBuilder(rewriter.at(op))
            rewriter.replace_op(op, [build.value(build.size(op.source, dimension))])
