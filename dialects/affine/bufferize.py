"""Bufferizes affine loops and conditions."""

from conversion import RewritePatternSet
from dialects.affine.ops import ForOp, IfOp
from dialects.bufferization import (
    BufferizeChoice,
    BufferizeLoop,
    BufferizePass,
    BufferizeTypeConverter,
)


def populate_affine_bufferize_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for `affine.for` and `affine.if`."""
    patterns.add(BufferizeLoop(converter).only(ForOp), BufferizeChoice(converter).only(IfOp))


class AffineBufferize(BufferizePass, name="affine-bufferize"):
    """Bufferize affine.for and affine.if."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        populate_affine_bufferize_patterns(converter, patterns)
