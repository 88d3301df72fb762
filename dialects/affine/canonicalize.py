"""Keeps `affine.apply` valid when folding reveals that one of its symbols is a dimension."""

from conversion import (
    AffineDim,
    AffineExpr,
    AffineMap,
    AffineSymbol,
    RewritePatternSet,
    Rewriter,
    rewrite_pattern,
)
from dialects.affine.ops import ApplyOp


@rewrite_pattern
def symbols_to_dimensions(op: ApplyOp, rewriter: Rewriter) -> None:
    old = op.map

    def as_dimension(leaf: AffineExpr) -> AffineExpr:
        return AffineDim(old.dims + leaf.position) if isinstance(leaf, AffineSymbol) else leaf

    if any(op.violations({})):
        results = tuple(result.substitute(as_dimension) for result in old.results)
        rewriter.modify(op, map=AffineMap(old.dims + old.symbols, 0, results))


def populate(patterns: RewritePatternSet) -> None:
    """Adds the dialect's canonicalizations."""
    patterns.add(symbols_to_dimensions)
