"""`--convert-bufferization-to-memref` as patterns, for a conversion that goes further."""

from conversion import RewritePatternSet, Rewriter, rewrite_pattern
from dialects.bufferization import ops
from dialects.bufferization.deallocation.lowering import lower_clone, lower_dealloc
from dialects.bufferization.interface.options import current_options


def populate_bufferization_to_memref_patterns(patterns: RewritePatternSet) -> None:
    """Adds the patterns for `clone` and `dealloc`. They make `memref`, `arith` and `scf` ops."""
    patterns.add(expand_clone, expand_dealloc)


@rewrite_pattern
def expand_clone(op: ops.CloneOp, rewriter: Rewriter) -> None:
    lower_clone(op, current_options(), rewriter)


@rewrite_pattern
def expand_dealloc(op: ops.DeallocOp, rewriter: Rewriter) -> None:
    lower_dealloc(op, current_options(), rewriter)
