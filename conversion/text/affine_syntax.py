"""Reading and writing affine expressions, maps and sets."""

from collections.abc import Callable, Sequence

from conversion.ir.affine import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSum,
    AffineSymbol,
    IntegerSet,
)
from conversion.text.scanner import Scanner

_DIGITS = tuple("0123456789")
_PRODUCTS = ("*", "floordiv", "ceildiv", "mod")


def parse_affine_expr(scanner: Scanner, variable: Callable[[], AffineExpr]) -> AffineExpr:
    """Reads an expression; `variable` reads a dimension or a symbol."""
    heights: dict[AffineExpr, int] = {}
    outer_depth = scanner.depth

    def above(expr: AffineExpr, *parts: AffineExpr) -> AffineExpr:
        """`a * b * c` nests without brackets, so the depth of the text is not that of the tree."""
        heights[expr] = 1 + max(heights.get(part, 0) for part in parts)
        scanner.reach(heights[expr] - (scanner.depth - outer_depth))
        return expr

    def negated(expr: AffineExpr) -> AffineExpr:
        return above(-expr, expr)

    def atom() -> AffineExpr:
        if scanner.accept("("):
            inner = scanner.nested(total)
            scanner.expect(")")
            return inner
        if scanner.accept("-"):
            return negated(scanner.nested(atom))
        return AffineConstant(scanner.integer()) if scanner.peek(_DIGITS) else variable()

    def term() -> AffineExpr:
        lhs = atom()
        while operator := next((o for o in _PRODUCTS if scanner.accept(o)), None):
            start, rhs = scanner.position, atom()
            if _has_dims(rhs) and (operator != "*" or _has_dims(lhs)):
                problem = f"non-affine expression: the right of '{operator}' depends on a dimension"
                raise scanner.error(problem, start)
            lhs = above(AffineBinary(operator, lhs, rhs), lhs, rhs)
        return lhs

    def total() -> AffineExpr:
        terms = [term()]
        while (plus := scanner.accept("+")) or scanner.accept("-"):
            terms.append(term() if plus else negated(term()))
        first, *rest = terms
        if not rest:
            return first
        flat = (*first.terms, *rest) if isinstance(first, AffineSum) else tuple(terms)
        return above(AffineSum(flat), *terms)

    return total()


def _has_dims(expr: AffineExpr) -> bool:
    return any(isinstance(leaf, AffineDim) for leaf in expr.leaves())


def _parse_variables(scanner: Scanner) -> tuple[int, int, Callable[[], AffineExpr]]:
    """Reads `(dims)[symbols]`; returns their numbers and a reader of expressions over them."""
    start = scanner.position
    dims = scanner.delimited("(", scanner.word, ")")
    symbols = scanner.delimited("[", scanner.word, "]") if scanner.peek("[") else []
    known: dict[str, AffineExpr] = {name: AffineDim(i) for i, name in enumerate(dims)}
    known |= {name: AffineSymbol(i) for i, name in enumerate(symbols)}
    if len(known) != len(dims) + len(symbols):
        raise scanner.error("redefinition of an identifier", start)

    def variable() -> AffineExpr:
        if scanner.next_word() not in known:
            scanner.expected("a declared dimension or symbol, or an integer")
        return known[scanner.word()]

    return len(dims), len(symbols), lambda: parse_affine_expr(scanner, variable)


def parse_affine_map(scanner: Scanner) -> AffineMap:
    """Reads `(d0)[s0] -> (d0 + s0)`."""
    dims, symbols, expression = _parse_variables(scanner)
    scanner.expect("->")
    return AffineMap(dims, symbols, tuple(scanner.delimited("(", expression, ")")))


def parse_set(scanner: Scanner) -> IntegerSet:
    """Reads `(d0)[s0] : (d0 - s0 >= 0)`."""
    dims, symbols, expression = _parse_variables(scanner)

    def constraint() -> tuple[AffineExpr, bool]:
        lhs = expression()
        relation = next((r for r in "<>=" if scanner.accept(r)), None)
        if relation is None or not scanner.accept("="):
            scanner.expected("'==', '>=' or '<='")
        lhs, rhs = (expression(), lhs) if relation == "<" else (lhs, expression())
        return lhs if rhs is AffineConstant(0) else lhs + -rhs, relation == "="

    scanner.expect(":")
    return IntegerSet(dims, symbols, tuple(scanner.delimited("(", constraint, ")")))


def _is_negation(expr: AffineBinary) -> bool:
    return expr.operator == "*" and expr.rhs is AffineConstant(-1)


def _plain_variable(leaf: AffineDim | AffineSymbol) -> str:
    return f"{'d' if isinstance(leaf, AffineDim) else 's'}{leaf.position}"


def spell_affine_expr(
    expr: AffineExpr, variable: Callable[[AffineDim | AffineSymbol], str] = _plain_variable
) -> str:
    """Writes an expression; `variable` writes its dimensions and symbols, from left to right."""

    def atom(expr: AffineExpr) -> str:
        if isinstance(expr, AffineDim | AffineSymbol):
            return variable(expr)
        return str(expr.value) if isinstance(expr, AffineConstant) else f"({total(expr)})"

    def term(expr: AffineExpr) -> str:
        if not isinstance(expr, AffineBinary):
            return atom(expr)
        if _is_negation(expr):
            return f"-{atom(expr.lhs)}"
        return f"{atom(expr.lhs)} {expr.operator} {atom(expr.rhs)}"

    def addend(expr: AffineExpr) -> str:
        if isinstance(expr, AffineConstant) and expr.value < 0:
            return f" - {-expr.value}"
        if isinstance(expr, AffineBinary) and _is_negation(expr):
            return f" - {term(expr.lhs)}"
        return f" + {term(expr)}"

    def total(expr: AffineExpr) -> str:
        if isinstance(expr, AffineSum):
            return term(expr.terms[0]) + "".join(map(addend, expr.terms[1:]))
        return term(expr)

    return total(expr)


def _spell_with_variables(dims: int, symbols: int, arrow: str, items: Sequence[str]) -> str:
    names = f"({', '.join(f'd{i}' for i in range(dims))})"
    if symbols:
        names += f"[{', '.join(f's{i}' for i in range(symbols))}]"
    return f"{names} {arrow} ({', '.join(items)})"


def spell_affine_map(affine_map: AffineMap) -> str:
    """Writes what `parse_map` reads."""
    results = [spell_affine_expr(result) for result in affine_map.results]
    return _spell_with_variables(affine_map.dims, affine_map.symbols, "->", results)


def spell_set(points: IntegerSet) -> str:
    """Writes what `parse_set` reads."""
    items = [f"{spell_affine_expr(e)} {'==' if eq else '>='} 0" for e, eq in points.constraints]
    return _spell_with_variables(points.dims, points.symbols, ":", items)
