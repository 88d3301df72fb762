"""Affine expressions, maps and sets."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import NoReturn, Protocol

from conversion.ir.base import Attribute
from conversion.support.generics import Self, TypeVar

_X = TypeVar("_X")


class AffineConstraint:
    """What comparing expressions gives: that `expr` is zero, or that it is not negative."""

    def __init__(self, expr: "AffineExpr", is_equality: bool = False) -> None:
        self.expr, self.is_equality = expr, is_equality

    def __bool__(self) -> NoReturn:
        raise TypeError("a constraint is neither true nor false; list `a <= b < c` as two")


class AffineExpr(Attribute):
    """An expression over dimensions and symbols. Build one with `+`, `-`, `*`, `//` and `%`."""

    def __add__(self, other: "AffineExpr | int") -> "AffineExpr":
        terms = self.terms if isinstance(self, AffineSum) else (self,)
        return AffineSum((*terms, _expression(other)))

    def __sub__(self, other: "AffineExpr | int") -> "AffineExpr":
        return self + -_expression(other)

    def __rsub__(self, other: int) -> "AffineExpr":
        return -self + other

    def __mul__(self, other: "AffineExpr | int") -> "AffineExpr":
        return self if _expression(other) is AffineConstant(1) else _binary("*", self, other)

    def __radd__(self, other: int) -> "AffineExpr":
        return self + other if other else self  # so that `sum` leaves no zero

    def __rmul__(self, other: int) -> "AffineExpr":
        return self * other

    def __floordiv__(self, other: "AffineExpr | int") -> "AffineExpr":
        return _binary("floordiv", self, other)

    def __truediv__(self, other: NoReturn) -> NoReturn:
        raise TypeError("an affine expression is divided with // or ceildiv")

    def __mod__(self, other: "AffineExpr | int") -> "AffineExpr":
        return _binary("mod", self, other)

    def ceildiv(self, other: "AffineExpr | int") -> "AffineExpr":
        """The quotient, rounded up."""
        return _binary("ceildiv", self, other)

    def __neg__(self) -> "AffineExpr":
        if isinstance(self, AffineConstant):
            return AffineConstant(-self.value)
        return self * AffineConstant(-1)

    def __ge__(self, other: "AffineExpr | int") -> AffineConstraint:
        return AffineConstraint(self if _expression(other) is AffineConstant(0) else self - other)

    def __le__(self, other: "AffineExpr | int") -> AffineConstraint:
        return _expression(other) >= self

    def __gt__(self, other: "AffineExpr | int") -> AffineConstraint:
        return self >= other + 1

    def __lt__(self, other: "AffineExpr | int") -> AffineConstraint:
        return _expression(other) >= self + 1

    def equals(self, other: "AffineExpr | int") -> AffineConstraint:
        """The constraint that both are equal. `==` compares the expressions themselves."""
        return AffineConstraint((self >= other).expr, is_equality=True)

    @property
    def has_dims(self) -> bool:
        """Whether the expression depends on a dimension."""
        return any(isinstance(leaf, AffineDim) for leaf in self.leaves())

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

    @property
    def is_affine(self) -> bool:
        """False for a product of dimensions, or a division by one."""
        is_scaling = self.operator == "*" and not self.lhs.has_dims
        return self.operator in _OPERATORS and (is_scaling or not self.rhs.has_dims)


def _expression(given: AffineExpr | int) -> AffineExpr:
    if isinstance(given, AffineExpr):
        return given
    if not hasattr(given, "__index__"):
        raise TypeError(f"expected an affine expression or an int, but got {given!r}")
    return AffineConstant(operator.index(given))


def _binary(name: str, lhs: AffineExpr, rhs: AffineExpr | int) -> AffineExpr:
    expr = AffineBinary(name, lhs, _expression(rhs))
    if not expr.is_affine:
        raise ValueError(f"{expr} is not affine: the right of '{name}' depends on a dimension")
    return expr


def _trace(function: Callable[..., _X], dims: int | None, symbols: int) -> tuple[int, _X]:
    """The number of dimensions, and what `function` makes of those and of the symbols."""
    dims = function.__code__.co_argcount - symbols if dims is None else dims
    return dims, function(*map(AffineDim, range(dims)), *map(AffineSymbol, range(symbols)))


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
    def of(
        function: Callable[..., AffineExpr | int | Sequence[AffineExpr | int]],
        symbols: int = 0,
        *,
        dims: int | None = None,
    ) -> "AffineMap":
        """The map that `lambda i, j: (j, i + 1)` spells. Its last parameters are the `symbols`."""
        dims, results = _trace(function, dims, symbols)
        listed = results if isinstance(results, Sequence) else [results]
        return AffineMap(dims, symbols, tuple(map(_expression, listed)))

    @staticmethod
    def projection(dims: int, positions: Sequence[int]) -> "AffineMap":
        """The map whose results are the dimensions at `positions`."""
        return AffineMap(dims, 0, tuple(AffineDim(position) for position in positions))

    @staticmethod
    @cache
    def identity(dims: int) -> "AffineMap":
        """`(d0, d1, ...) -> (d0, d1, ...)`."""
        return AffineMap.projection(dims, range(dims))

    def evaluate(self, *values: int) -> tuple[int, ...]:
        """The results for these values of the dimensions and then the symbols."""
        if len(values) != self.dims + self.symbols:
            raise ValueError(f"{self} takes {self.dims + self.symbols} values, not {len(values)}")
        dims, symbols = values[: self.dims], values[self.dims :]
        return tuple(evaluate_affine(result, dims, symbols) for result in self.results)

    def compose(self, inner: "AffineMap") -> "AffineMap":
        """The map that applies `inner` and then this one. This one's symbols come first."""
        if len(inner.results) != self.dims:
            raise ValueError(f"{inner} needs a result for each dimension of {self}")

        def shifted(leaf: AffineExpr) -> AffineExpr:
            if isinstance(leaf, AffineSymbol):
                return AffineSymbol(self.symbols + leaf.position)
            return leaf

        def applied(leaf: AffineExpr) -> AffineExpr:
            if isinstance(leaf, AffineDim):
                return inner.results[leaf.position].substitute(shifted)
            return leaf

        results = tuple(result.substitute(applied) for result in self.results)
        return AffineMap(inner.dims, self.symbols + inner.symbols, results)

    def inverse_permutation(self) -> "AffineMap":
        """The map that undoes this one, which must be a permutation."""
        if not self.is_permutation:
            raise ValueError(f"{self} is no permutation")
        return AffineMap.projection(self.dims, [*map(self.positions.index, range(self.dims))])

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

    @staticmethod
    def of(
        function: Callable[..., Sequence[AffineConstraint]],
        symbols: int = 0,
        *,
        dims: int | None = None,
    ) -> "IntegerSet":
        """The set that `lambda i, n: [i >= 0, i < n]` spells, as for `AffineMap.of`."""
        dims, constraints = _trace(function, dims, symbols)
        if not all(isinstance(constraint, AffineConstraint) for constraint in constraints):
            raise TypeError("expected a list of comparisons; for equality, write a.equals(b)")
        return IntegerSet(dims, symbols, tuple((c.expr, c.is_equality) for c in constraints))
