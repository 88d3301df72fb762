"""Bufferizes the tensor ops that the std dialect once held, however they are spelled now."""

from conversion import RewritePatternSet
from dialects.arith.ops import SelectOp
from dialects.bufferization import BufferizePass, BufferizeTypeConverter, bufferize_elementwise
from dialects.tensor.bufferize import populate_former_std_patterns


def populate_std_bufferize_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for cast, extract, from_elements, generate, dim, rank and select."""
    populate_former_std_patterns(converter, patterns)
    patterns.add(bufferize_elementwise(converter).only(SelectOp))


class StdBufferize(BufferizePass, name="std-bufferize"):
    """Bufferize cast, extract, from_elements, generate, dim, rank and select."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        populate_std_bufferize_patterns(converter, patterns)
