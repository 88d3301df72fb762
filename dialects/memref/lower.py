"""All that stands between the memref dialect and LLVM, for a conversion that goes there."""

from conversion import ConversionTarget, RewritePatternSet, Rewriter, rewrite_pattern
from dialects.arith.ops import MinUIOp
from dialects.common.windows import Window
from dialects.memref import ops
from dialects.memref.expand_copies import (
    configure_expand_memref_copy_legality,
    populate_expand_memref_copy_patterns,
)
from dialects.memref.expand_views import (
    configure_expand_strided_metadata_legality,
    populate_expand_strided_metadata_patterns,
)
from dialects.memref.indices import IndexBuilder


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
    build, sizes = IndexBuilder(rewriter), [op.size] if op.size else []
    new = rewriter.insert(ops.AllocOp(op.result.type, op.alignment, sizes)).result
    kept = Window.box([0], [build.binary(MinUIOp, build.size(op.source, 0), build.size(new, 0))])
    prefix = new.type.replace(shape=(None,))
    views = (rewriter.insert(ops.ReinterpretCastOp.of([b], kept, prefix)) for b in (op.source, new))
    rewriter.insert(ops.CopyOp(*(view.result for view in views)))
    rewriter.insert(ops.DeallocOp(op.source))
    rewriter.replace_op(op, new)
