"""Memref layouts, and the arithmetic of strides that may be unknown."""

from collections.abc import Iterable

from conversion.ir.affine import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSum,
    AffineSymbol,
)
from conversion.ir.base import Attribute

Size = int | None
"""A size, offset or stride; None where it is known only at run time."""

Shape = tuple[Size, ...]


def add_sizes(a: Size, b: Size) -> Size:
    """The sum of two sizes."""
    return None if a is None or b is None else a + b


def multiply_sizes(a: Size, b: Size) -> Size:
    """The product of two sizes."""
    if a == 0 or b == 0:
        return 0
    return None if a is None or b is None else a * b


def product_of_sizes(sizes: Iterable[Size]) -> Size:
    """The product of many sizes, unknown if any of them is."""
    total = 1
    for size in sizes:
        if size is None:
            return None
        total *= size
    return total


class StridedLayout(Attribute):
    """Element `i, j, ...` lies at `offset + i * strides[0] + j * strides[1] + ...`."""

    strides: Shape
    offset: Size = 0

    @staticmethod
    def contiguous(shape: Shape) -> "StridedLayout":
        """Row-major order with no gaps."""
        strides: list[Size] = []
        stride: Size = 1
        for size in reversed(shape):
            strides.append(stride)
            stride = multiply_sizes(
                stride, size or None
            )  # as in MLIR, an empty dimension hides the rest
        return StridedLayout(tuple(reversed(strides)), 0)

    @staticmethod
    def dynamic(rank: int) -> "StridedLayout":
        """The layout that any strided buffer of that rank can be cast to."""
        return StridedLayout((None,) * rank, None)

    @staticmethod
    def from_map(layout: AffineMap) -> "StridedLayout | None":
        """The strides that `layout` spells, or None if it is not linear."""
        terms = _linear_terms(layout.results[0]) if len(layout.results) == 1 else None
        if terms is None:
            return None
        return StridedLayout(tuple(terms.get(d, 0) for d in range(layout.dims)), terms.get(None, 0))

    def to_map(self) -> AffineMap:
        """The same layout as an affine map, with a symbol for each unknown."""
        unknowns: list[AffineExpr] = []

        def term(size: Size) -> AffineExpr:
            if size is not None:
                return AffineConstant(size)
            unknowns.append(AffineSymbol(len(unknowns)))
            return unknowns[-1]

        offset = term(self.offset)
        terms = [AffineDim(d) * term(stride) for d, stride in enumerate(self.strides)]
        if self.offset != 0 or not terms:
            terms.insert(1 if self.offset is None else len(terms), offset)
        address = terms[0] if len(terms) == 1 else AffineSum(tuple(terms))
        return AffineMap(len(self.strides), len(unknowns), (address,))


def _linear_terms(expr: AffineExpr) -> dict[int | None, Size] | None:
    """The coefficient of each dimension, and under the key None the constant term."""
    if isinstance(expr, AffineDim):
        return {expr.position: 1}
    if isinstance(expr, AffineConstant):
        return {None: expr.value}
    if not any(isinstance(leaf, AffineDim) for leaf in expr.leaves()):
        return {None: None}
    if isinstance(expr, AffineSum):
        total: dict[int | None, Size] = {}
        for terms in map(_linear_terms, expr.terms):
            if terms is None:
                return None
            total |= {key: add_sizes(total.get(key, 0), size) for key, size in terms.items()}
        return total
    if isinstance(expr, AffineBinary) and expr.operator == "*":
        lhs, rhs = _linear_terms(expr.lhs), _linear_terms(expr.rhs)
        for terms, factor in (lhs, rhs), (rhs, lhs):
            if terms and factor and factor.keys() == {None}:
                return {key: multiply_sizes(size, factor[None]) for key, size in terms.items()}
    return None
