"""Bufferizes the linalg dialect."""

from conversion import RewritePatternSet
from dialects.bufferization import BufferizePass, BufferizeTypeConverter
from dialects.linalg.bufferize.structured import bufferize_structured, bufferize_tiled_loop
from dialects.linalg.bufferize.tiles import bufferize_pack, bufferize_unpack


def populate_linalg_bufferize_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for structured ops, `softmax`, `pack`, `unpack` and `tiled_loop`."""
    factories = bufferize_structured, bufferize_tiled_loop, bufferize_pack, bufferize_unpack
    patterns.add(*(pattern(converter) for pattern in factories))


class LinalgBufferize(BufferizePass, name="linalg-bufferize"):
    """Bufferize the linalg dialect."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        populate_linalg_bufferize_patterns(converter, patterns)
