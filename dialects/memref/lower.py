"""All that stands between the memref dialect and LLVM, for a conversion that goes there."""

from conversion import ConversionTarget, RewritePatternSet, Rewriter, rewrite_pattern
from dialects.bufferization.deallocation.lowering import expand_realloc
from dialects.bufferization.interface.options import current_options
from dialects.memref import ops
from dialects.memref.expand_copies import (
    configure_expand_memref_copy_legality,
    populate_expand_memref_copy_patterns,
)
from dialects.memref.expand_views import (
    configure_expand_strided_metadata_legality,
    populate_expand_strided_metadata_patterns,
)


def populate_memref_lowering_patterns(patterns: RewritePatternSet) -> None:
    """Adds the patterns for views, for copies and for `memref.realloc`."""
    populate_expand_strided_metadata_patterns(patterns)
    populate_expand_memref_copy_patterns(patterns)
    patterns.add(lower_realloc)


def configure_memref_lowering_legality(target: ConversionTarget) -> None:
    """Marks memref legal, but for what `populate_memref_lowering_patterns` removes."""
    target.add_legal_dialect(ops.MEMREF)
    configure_expand_strided_metadata_legality(target)
    configure_expand_memref_copy_legality(target)
    target.add_illegal_op(ops.ReallocOp)


@rewrite_pattern
def lower_realloc(op: ops.ReallocOp, rewriter: Rewriter) -> None:
    expand_realloc(op, rewriter, current_options())
