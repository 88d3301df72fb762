"""Affine expressions over values, as in `%a[%i + 1, symbol(%n)]`."""

from collections.abc import Sequence

from conversion import (
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSymbol,
    Op,
    Parser,
    Printer,
    Value,
    parse_affine_expr,
    spell_affine_expr,
)


class Subscripts:
    """Reads expressions, and numbers the values that they name in order of appearance."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._dims: list[str] = []
        self._symbols: list[str] = []
        self._known: dict[str, AffineExpr] = {}

    def expression(self) -> AffineExpr:
        """Reads one expression."""
        return parse_affine_expr(self._parser, self._variable)

    def applied(self, results: Sequence[AffineExpr]) -> tuple[AffineMap, list[str]]:
        """The map with these results, and the names of its operands."""
        function = AffineMap(len(self._dims), len(self._symbols), tuple(results))
        return function, self._dims + self._symbols

    def _variable(self) -> AffineExpr:
        parser = self._parser
        if is_symbol := parser.accept("symbol"):
            parser.expect("(")
        name = parser.operand()
        if is_symbol:
            parser.expect(")")
        if name not in self._known:
            names = self._symbols if is_symbol else self._dims
            self._known[name] = (AffineSymbol if is_symbol else AffineDim)(len(names))
            names.append(name)
        return self._known[name]


def parse_subscripts(parser: Parser) -> tuple[AffineMap, list[str]]:
    """Reads `[expressions]`; returns their map and the names of its operands."""
    subscripts = Subscripts(parser)
    return subscripts.applied(parser.delimited("[", subscripts.expression, "]"))


def print_expressions(printer: Printer, function: AffineMap, values: Sequence[Value]) -> list[str]:
    """Each result of `function`, in terms of its operands."""

    def variable(leaf: AffineDim | AffineSymbol) -> str:
        if isinstance(leaf, AffineDim):
            return printer.value(values[leaf.position])
        return f"symbol({printer.value(values[function.dims + leaf.position])})"

    return [spell_affine_expr(result, variable) for result in function.results]


def print_subscripts(printer: Printer, function: AffineMap, values: Sequence[Value]) -> str:
    """Writes what `parse_subscripts` reads."""
    return f"[{', '.join(print_expressions(printer, function, values))}]"


def can_be_subscripts(function: AffineMap, values: Sequence[Value]) -> bool:
    """Whether MLIR would read the same operands back.

    Subscripts cannot name an operand that the map ignores, and MLIR takes `%0#1` for `%0#0` there.
    """
    leaves = {leaf for result in function.results for leaf in result.leaves()}
    used = sum(isinstance(leaf, AffineDim | AffineSymbol) for leaf in leaves)
    grouped = [value.owner for value in set(values) if isinstance(value.owner, Op)]
    return used == len(values) and len(set(grouped)) == len(grouped)
