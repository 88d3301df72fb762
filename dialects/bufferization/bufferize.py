"""Bufferizes the bufferization dialect's own ops."""

from conversion import (
    AnyMemRef,
    ConversionPatternRewriter,
    MemRefType,
    RewritePatternSet,
    UnrankedMemRefType,
    Value,
    conversion_pattern,
)
from dialects.bufferization.interface.adaptor import BufferAdaptor
from dialects.bufferization.interface.builder.buffers import (
    as_buffer,
    is_same_view,
    with_dynamic_layout,
    without_casts,
)
from dialects.bufferization.interface.converter import BufferizeTypeConverter
from dialects.bufferization.interface.copies import ASKED_FOR, UNANALYZED, WRONG_LAYOUT
from dialects.bufferization.interface.custom_buffers import AllocatableBuffer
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
from dialects.memref import ops as memref


@conversion_pattern
def bufferize_to_tensor(
    op: ToTensorOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    cause = adaptor.plan.snapshots.get(op, None if op.restrict else UNANALYZED)
    buffer: Value = op.buffer
    if cause is not None and isinstance(buffer.type, AnyMemRef):
        buffer = adaptor.buffers.duplicate(as_buffer(buffer), cause)
    elif cause is not None and isinstance(buffer.type, AllocatableBuffer):
        buffer = adaptor.buffers.allocate_custom(op.buffer)
        adaptor.buffers.copy_custom(op.buffer, buffer, cause)
    rewriter.replace_op(op, [buffer])


@tensor_effects
def _to_buffer(op: ToBufferOp, effects: TensorEffects) -> None:
    effects.waits_for(op.tensor)
    effects.hands_over(op.tensor)


@conversion_pattern
def bufferize_to_buffer(
    op: ToBufferOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    decisions = adaptor.plan.decisions(op)
    is_written = not op.read_only if decisions is None else bool(decisions)
    buffer = adaptor.writable(op.tensor) if is_written else adaptor[op.tensor]
    if isinstance(wanted := op.result.type, AnyMemRef):
        known = without_casts(buffer).type
        is_contiguous = isinstance(known, MemRefType) and known.layout is None
        if not is_contiguous and _relies_on_contiguity(op):
            buffer = adaptor.buffers.duplicate_as(as_buffer(buffer), wanted, WRONG_LAYOUT)
        buffer = adaptor.buffers.convert(as_buffer(buffer), wanted)
    rewriter.replace_op(op, [buffer])


@tensor_effects
def _marker(op: WaitForBufferizationOp | DeallocTensorOp, effects: TensorEffects) -> None:
    effects.waits_for(op.tensor)
    effects.measures(op.tensor)


@conversion_pattern
def bufferize_wait(
    op: WaitForBufferizationOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    rewriter.erase_op(op)


@conversion_pattern
def bufferize_dealloc_tensor(
    op: DeallocTensorOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    """Other tensors may share the buffer, so it is freed after the conversion, at its last use."""
    if buffers := rewriter.mapping.get(op.tensor):
        adaptor.converter.state.to_deallocate += buffers
    rewriter.erase_op(op)


@tensor_effects
def _alloc_tensor(op: AllocTensorOp, effects: TensorEffects) -> None:
    if op.copy is None:
        effects.creates_uniform(op.result, Recipe(op.dynamic_sizes, op.memory_space))
    else:
        effects.creates(op.result)


@conversion_pattern
def bufferize_alloc_tensor(
    op: AllocTensorOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    if adaptor.plan.is_unneeded(op.result):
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
        effects.waits_for(op.dest)
        effects.materializes(op.source, op.dest, op.result)


@conversion_pattern
def bufferize_materialize(
    op: MaterializeInDestinationOp, adaptor: BufferAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    source, dest = adaptor[op.source], adaptor.writable(op.dest) if is_tensor(op.dest) else op.dest
    if not is_same_view(source, dest):
        adaptor.buffers.copy(as_buffer(source), as_buffer(dest), ASKED_FOR)
    rewriter.replace_op(op, [dest] if op.results else [])


def populate_materialization_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for the ops that are converted as soon as their tensor has a buffer."""
    factories = bufferize_to_tensor, bufferize_to_buffer, bufferize_wait, bufferize_dealloc_tensor
    patterns.add(*(pattern(converter) for pattern in factories), bufferize_materialize(converter))


def populate_bufferization_bufferize_patterns(
    converter: BufferizeTypeConverter, patterns: RewritePatternSet
) -> None:
    """Adds the patterns for `alloc_tensor`, `dealloc_tensor` and `materialize_in_destination`."""
    factories = bufferize_alloc_tensor, bufferize_dealloc_tensor, bufferize_materialize
    patterns.add(*(pattern(converter) for pattern in factories))


class BufferizationBufferize(BufferizePass, name="bufferization-bufferize"):
    """Bufferize the bufferization dialect."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        populate_bufferization_bufferize_patterns(converter, patterns)


def _relies_on_contiguity(op: ToBufferOp) -> bool:
    """Whether users of an unranked buffer take it to be contiguous, as a new copy is."""
    if not isinstance(op.result.type, UnrankedMemRefType):
        return False
    types = (user.result.type for user in op.result.users if isinstance(user, memref.CastOp))
    return any(
        isinstance(type_, MemRefType) and type_ is not with_dynamic_layout(type_) for type_ in types
    )
