"""Affine expressions, maps and sets."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import Protocol

from conversion.ir.base import Attribute
from conversion.support.generics import Self, TypeVar


class AffineExpr(Attribute):
    """An expression over dimensions and symbols."""

    def __add__(self, other: "AffineExpr") -> "AffineExpr":
        return AffineSum((*(self.terms if isinstance(self, AffineSum) else (self,)), other))

    def __mul__(self, other: "AffineExpr") -> "AffineExpr":
        return self if other is AffineConstant(1) else AffineBinary("*", self, other)

    def __neg__(self) -> "AffineExpr":
        if isinstance(self, AffineConstant):
            return AffineConstant(-self.value)
        return self * AffineConstant(-1)

    def leaves(self) -> Iterator["AffineExpr"]:
        """The dimensions, symbols and constants in the expression."""
        if isinstance(self, AffineSum | AffineBinary):
            for child in self.terms if isinstance(self, AffineSum) else (self.lhs, self.rhs):
                yield from child.leaves()
        else:
            yield self

    def substitute(self, leaf: Callable[["AffineExpr"], "AffineExpr"]) -> "AffineExpr":
        """The expression with each leaf replaced."""
        if isinstance(self, AffineSum):
            return AffineSum(tuple(term.substitute(leaf) for term in self.terms))
        if isinstance(self, AffineBinary):
            return AffineBinary(self.operator, self.lhs.substitute(leaf), self.rhs.substitute(leaf))
        return leaf(self)


class AffineDim(AffineExpr):
    """`d0`, `d1`, ..."""

    position: int


class AffineSymbol(AffineExpr):
    """`s0`, `s1`, ..."""

    position: int


class AffineConstant(AffineExpr):
    """An integer."""

    value: int


class AffineSum(AffineExpr):
    """Terms added from left to right. A subtraction adds a product with -1."""

    terms: tuple[AffineExpr, ...]


class AffineBinary(AffineExpr):
    """`*`, `floordiv`, `ceildiv` or `mod`."""

    operator: str
    lhs: AffineExpr
    rhs: AffineExpr


class _Arithmetic(Protocol):
    def __add__(self, other: Self, /) -> Self: ...


_N = TypeVar("_N", bound=_Arithmetic)
_OPERATORS: dict[str, Callable[..., object]] = {
    "*": operator.mul,
    "floordiv": operator.floordiv,
    "ceildiv": lambda lhs, rhs: -(-lhs // rhs),
    "mod": operator.mod,
}


def evaluate_affine(expr: AffineExpr, dims: Sequence[_N], symbols: Sequence[_N] = ()) -> _N | int:
    """The value of `expr`, over integers or arrays of them."""
    if isinstance(expr, AffineDim):
        return dims[expr.position]
    if isinstance(expr, AffineSymbol):
        return symbols[expr.position]
    if isinstance(expr, AffineConstant):
        return expr.value
    if isinstance(expr, AffineSum):
        return sum(evaluate_affine(term, dims, symbols) for term in expr.terms)  # type: ignore[misc]  # sum starts from the int 0
    assert isinstance(expr, AffineBinary)
    lhs, rhs = evaluate_affine(expr.lhs, dims, symbols), evaluate_affine(expr.rhs, dims, symbols)
    return _OPERATORS[expr.operator](lhs, rhs)  # type: ignore[return-value]  # as its operands


class AffineMap(Attribute):
    """A function from dimensions and symbols to a list of results."""

    dims: int
    symbols: int
    results: tuple[AffineExpr, ...]

    @staticmethod
    def projection(dims: int, positions: Sequence[int]) -> "AffineMap":
        """The map whose results are the dimensions at `positions`."""
        return AffineMap(dims, 0, tuple(AffineDim(position) for position in positions))

    @staticmethod
    @cache
    def identity(dims: int) -> "AffineMap":
        """`(d0, d1, ...) -> (d0, d1, ...)`."""
        return AffineMap.projection(dims, range(dims))

    @cached_property
    def positions(self) -> tuple[int | None, ...]:
        """For each result, the dimension that it is, or None for any other expression."""
        return tuple(r.position if isinstance(r, AffineDim) else None for r in self.results)

    @property
    def is_identity(self) -> bool:
        """Whether the results are the dimensions, in order."""
        return self.positions == tuple(range(self.dims))

    @property
    def is_projection(self) -> bool:
        """Whether the results are different dimensions, and there are no symbols."""
        return not self.symbols and len(set(self.positions) - {None}) == len(self.results)

    @cached_property
    def is_permutation(self) -> bool:
        """Whether the results are the dimensions, in any order."""
        return len(self.results) == self.dims and set(self.positions) == set(range(self.dims))


class IntegerSet(Attribute):
    """The points where each constraint is zero (if its flag is set) or not negative."""

    dims: int
    symbols: int
    constraints: tuple[tuple[AffineExpr, bool], ...]
