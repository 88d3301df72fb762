"""Bufferizes the bufferization dialect's own ops."""

from conversion import (
    AnyMemRef,
    ConversionPatternRewriter as Rewriter,
    MemRefType,
    RewritePatternSet,
    Value,
    conversion_pattern,
)
from dialects.bufferization.inplace.boundaries import relies_on_contiguity
from dialects.bufferization.interface.builder.buffers import as_buffer, without_casts
from dialects.bufferization.interface.converter import BufferAdaptor, BufferizeTypeConverter
from dialects.bufferization.interface.copies import ASKED_FOR, UNANALYZED, WRONG_LAYOUT
from dialects.bufferization.interface.effects import (
    Recipe,
    TensorEffects,
    is_tensor,
    tensor_effects,
)
from dialects.bufferization.interface.passes import BufferizePass
from dialects.bufferization.ops import (
    AllocTensorOp,
    DeallocTensorOp,
    MaterializeInDestinationOp,
    ToBufferOp,
    ToTensorOp,
    WaitForBufferizationOp,
)


@conversion_pattern
def bufferize_to_tensor(op: ToTensorOp, adaptor: BufferAdaptor, rewriter: Rewriter) -> None:
    cause = adaptor.plan.snapshots.get(op, None if op.restrict else UNANALYZED)
    buffer: Value = op.buffer
    if cause is not None and isinstance(buffer.type, AnyMemRef):
        buffer = adaptor.buffers.duplicate(as_buffer(buffer), cause)
    rewriter.replace_op(op, [buffer])


@tensor_effects
def _to_buffer(op: ToBufferOp, effects: TensorEffects) -> None:
    effects.writes(op.tensor).hands_over = True


@conversion_pattern
def bufferize_to_buffer(op: ToBufferOp, adaptor: BufferAdaptor, rewriter: Rewriter) -> None:
    is_written = adaptor.plan.writes.get(op, not op.read_only)
    buffer = adaptor.writable(op.tensor) if is_written else adaptor[op.tensor]
    if isinstance(wanted := op.result.type, AnyMemRef):
        known = without_casts(buffer).type
        is_contiguous = isinstance(known, MemRefType) and known.layout is None
        if not is_contiguous and relies_on_contiguity(op):
            buffer = adaptor.buffers.duplicate_as(as_buffer(buffer), wanted, WRONG_LAYOUT)
        buffer = adaptor.buffers.convert(as_buffer(buffer), wanted)
    rewriter.replace_op(op, [buffer])


@tensor_effects
def _measures(op: WaitForBufferizationOp | DeallocTensorOp, effects: TensorEffects) -> None:
    effects.measures(op.tensor)


@conversion_pattern
def erase_marker(
    op: WaitForBufferizationOp | DeallocTensorOp, adaptor: BufferAdaptor, rewriter: Rewriter
) -> None:
    """A tensor may share its buffer, so freeing it is left to deallocation, which knows."""
    rewriter.erase_op(op)


@tensor_effects
def _alloc_tensor(op: AllocTensorOp, effects: TensorEffects) -> None:
    if op.copy is None:
        effects.creates_uniform(op.result, Recipe(op.dynamic_sizes, op.memory_space))
    else:
        effects.creates(op.result)


@conversion_pattern
def bufferize_alloc_tensor(op: AllocTensorOp, adaptor: BufferAdaptor, rewriter: Rewriter) -> None:
    if op.result in adaptor.plan.unneeded:
        rewriter.erase_op(op)
    elif op.copy is None:
        rewriter.replace_op(op, [adaptor.allocate(op.result, op.dynamic_sizes, op.memory_space)])
    else:
        buffers, source = adaptor.buffers, adaptor[op.copy]
        new = buffers.allocate_like(source, op.memory_space or source.type.memory_space)
        rewriter.replace_op(op, [buffers.copy_into(source, new, ASKED_FOR)])


@tensor_effects
def _materialize(op: MaterializeInDestinationOp, effects: TensorEffects) -> None:
    if op.result is not None:
        effects.inserts(op.source, op.dest, op.result, None)


@conversion_pattern
def bufferize_materialize(
    op: MaterializeInDestinationOp, adaptor: BufferAdaptor, rewriter: Rewriter
) -> None:
    source, dest = adaptor[op.source], adaptor.writable(op.dest) if is_tensor(op.dest) else op.dest
    if without_casts(source) is not without_casts(dest):
        adaptor.buffers.copy(as_buffer(source), as_buffer(dest), ASKED_FOR)
    rewriter.replace_op(op, [dest] if op.results else [])


def populate_materialization_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns that remove `to_tensor` and `to_buffer` where a buffer is at hand."""
    patterns.add(bufferize_to_tensor(converter), bufferize_to_buffer(converter))
    patterns.add(erase_marker(converter).only(WaitForBufferizationOp))


def populate_bufferization_bufferize_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for `alloc_tensor`, `dealloc_tensor` and `materialize_in_destination`."""
    patterns.add(bufferize_alloc_tensor(converter), bufferize_materialize(converter))
    patterns.add(erase_marker(converter).only(DeallocTensorOp))


class BufferizationBufferize(BufferizePass, name="bufferization-bufferize"):
    """Bufferize the bufferization dialect."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        populate_bufferization_bufferize_patterns(converter, patterns)
