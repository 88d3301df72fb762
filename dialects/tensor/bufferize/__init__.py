"""Bufferizes the tensor dialect."""

from conversion import RewritePatternSet
from dialects.bufferization import BufferizePass, BufferizeTypeConverter, bufferize_elementwise
from dialects.tensor.bufferize import access, construction
from dialects.tensor.ops import BitcastOp


def populate_former_std_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for the ops that the std dialect once held."""
    factories = (
        access.bufferize_cast,
        access.bufferize_dim,
        access.bufferize_extract,
        access.bufferize_rank,
        construction.bufferize_from_elements,
        construction.bufferize_generate,
    )
    patterns.add(*(pattern(converter) for pattern in factories))


def populate_tensor_bufferize_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for the tensor dialect. A `parallel_insert_slice` goes with its loop."""
    populate_former_std_patterns(converter, patterns)
    factories = (
        access.bufferize_collapse_shape,
        access.bufferize_expand_shape,
        access.bufferize_extract_slice,
        access.bufferize_insert,
        access.bufferize_insert_slice,
        access.bufferize_reshape,
        construction.bufferize_concat,
        construction.bufferize_gather,
        construction.bufferize_pad,
        construction.bufferize_scatter,
        construction.bufferize_uniform,
    )
    patterns.add(*(pattern(converter) for pattern in factories))
    patterns.add(bufferize_elementwise(converter).only(BitcastOp))


class TensorBufferize(BufferizePass, name="tensor-bufferize"):
    """Bufferize the tensor dialect."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        populate_tensor_bufferize_patterns(converter, patterns)
