"""The patterns for the ops that only read and make descriptors."""

from collections.abc import Sequence
from itertools import combinations

from conversion import (
    I1,
    I8,
    CallLike,
    ConversionPatternRewriter,
    FunctionLike,
    MemRefType,
    Op,
    Type,
    UnrankedMemRefType,
    Value,
    conversion_pattern,
)
from dialects import llvm
from dialects.common.windows import Index, mix
from dialects.memref import hardware, ops
from dialects.memref.to_llvm.loops import repeat

_Descriptor = llvm.MemRefDescriptor | llvm.UnrankedMemRefDescriptor
_ReadsAtOnce = (
    CallLike | ops.CopyOp | ops.DeallocOp | ops.DimOp | ops.RankOp | ops.ReinterpretCastOp
)
"""The users of an unranked memref that are done with its descriptor when they end."""


def _replace_by_view(
    op: Op, adaptor: llvm.LLVMAdaptor, source: _Descriptor, layout: Sequence[Index]
) -> None:
    """Replaces `op` by the same memory with another offset, sizes and strides."""
    fields = [source.allocated(), source.aligned(), *layout]
    view = llvm.pack_descriptor(adaptor.build, adaptor.type_of(op.results[0]), fields)
    adaptor.rewriter.replace_op(op, view)


@conversion_pattern
def lower_reinterpret_cast(
    op: ops.ReinterpretCastOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    layout = [adaptor.index(number) for part in op.window for number in part]
    _replace_by_view(op, adaptor, adaptor.any_descriptor(op.source), layout)


@conversion_pattern
def lower_view(
    op: ops.ViewOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    build, source = adaptor.build, adaptor.descriptor(op.source)
    start = build.address(source.aligned(), I8, adaptor.index(op.byte_shift))
    sizes = adaptor.indices(mix(op.result.type.shape, op.sizes))
    fields = [source.allocated(), start, 0, *sizes, *llvm.contiguous_strides(build, sizes)]
    rewriter.replace_op(op, llvm.pack_descriptor(build, adaptor.type_of(op.result), fields))


@conversion_pattern
def lower_extract_strided_metadata(
    op: ops.ExtractStridedMetadataOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    build, source = adaptor.build, adaptor.descriptor(op.source)
    pointers = source.allocated(), source.aligned()
    base = llvm.pack_descriptor(build, adaptor.type_of(op.base_buffer), [*pointers, 0])
    layout = [source.offset(), *source.sizes(), *source.strides()]
    rewriter.replace_op(op, [base, *map(build.index, layout)])


@conversion_pattern
def lower_cast(
    op: ops.CastOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    """A descriptor has all its fields, whatever the type states. Only the rank changes its form."""
    build, source, type_ = (
        adaptor.build,
        adaptor.any_descriptor(op.source),
        adaptor.type_of(op.result),
    )
    if source.value.type is type_:
        rewriter.replace_op(op, source.value)
    elif isinstance(source, llvm.UnrankedMemRefDescriptor):
        rewriter.replace_op(op, build.load(source.ranked(), type_))
    else:
        ranked = _stack_slot(build, source.value.type, op.result)
        build.store(source.value, ranked)
        rewriter.replace_op(op, build.pack(type_, [build.index(source.rank()), ranked]))


def _stack_slot(build: llvm.LLVMBuilder, struct: Type, unranked: Value) -> Value:
    """In a loop, one slot serves all iterations if none can see the memref of an earlier one."""
    with build.rewriter.excursion():
        is_transient = all(isinstance(user, _ReadsAtOnce) for user in unranked.users)
        if is_transient and isinstance(build.region.parent, FunctionLike):
            build.rewriter.at_start(build.region.entry)
        return build.alloca(struct)


@conversion_pattern
def lower_memory_space_cast(
    op: ops.MemorySpaceCastOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    build, source = adaptor.build, adaptor.any_descriptor(op.source)
    pointer = adaptor.converter.pointer_to(op.result.type)
    pointers = [
        build.cast(llvm.AddrSpaceCastOp, old, pointer)
        for old in (source.allocated(), source.aligned())
    ]
    if isinstance(source, llvm.MemRefDescriptor):
        fields = [*pointers, source.offset(), *source.sizes(), *source.strides()]
        rewriter.replace_op(op, llvm.pack_descriptor(build, adaptor.type_of(op.result), fields))
        return
    result = _new_unranked(adaptor, op.result, source.rank(), [*pointers, source.offset()])
    size = build.index(build.size_of(build.index_type, build.multiply(source.rank(), 2)))
    old, new = (each.field_address(llvm.SIZES) for each in (source, result))
    rewriter.insert(llvm.MemcpyOp(new, old, size))
    rewriter.replace_op(op, result.value)


def _new_unranked(
    adaptor: llvm.LLVMAdaptor, result: Value, rank: Index, fields: Sequence[Index]
) -> llvm.UnrankedMemRefDescriptor:
    """A descriptor with two pointers and an offset. Its sizes and strides are yet to be written."""
    assert isinstance(result.type, UnrankedMemRefType)
    build, pointer = adaptor.build, adaptor.converter.pointer_to(result.type)
    ranked = llvm.descriptor_on_stack(build, llvm.unranked_byte_size(build, rank, pointer))
    value = build.pack(adaptor.type_of(result), [build.index(rank), ranked])
    descriptor = llvm.UnrankedMemRefDescriptor(build, value, pointer)
    for position, field in enumerate(fields):
        build.store(build.index(field), descriptor.field_address(position))
    return descriptor


@conversion_pattern
def lower_reshape(
    op: ops.ReshapeOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    build, type_ = adaptor.build, op.result.type
    source, shape = adaptor.any_descriptor(op.source), adaptor.descriptor(op.shape)

    def read_size(dimension: Index) -> Value:
        size = build.load(shape.address([dimension]), shape.element)
        return build.resize(size, build.index_type, is_signed=True)

    if isinstance(type_, MemRefType):
        sizes = [read_size(d) if size is None else size for d, size in enumerate(type_.shape)]
        layout = [source.offset(), *sizes, *llvm.contiguous_strides(build, sizes)]
        _replace_by_view(op, adaptor, source, layout)
        return
    rank, fields = shape.size(0), [source.allocated(), source.aligned(), source.offset()]
    result = _new_unranked(adaptor, op.result, rank, fields)

    def write_dimension(_: Value, following: Value, stride: Value) -> Sequence[Index]:
        dimension = build.add(following, -1)
        size = read_size(dimension)
        build.store(size, result.field_address(llvm.SIZES, dimension))
        build.store(stride, result.field_address(llvm.SIZES, build.add(rank, dimension)))
        return dimension, build.multiply(stride, size)

    repeat(build, rank, [rank, 1], write_dimension)
    rewriter.replace_op(op, result.value)


@conversion_pattern
def lower_dim(
    op: ops.DimOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    build, source, dimension = (
        adaptor.build,
        adaptor.any_descriptor(op.source),
        adaptor.index(op.index),
    )
    if isinstance(source, llvm.UnrankedMemRefDescriptor):
        size = source.size(dimension)
    elif isinstance(dimension, int) and 0 <= dimension < source.type.rank:
        size = build.index(source.size(dimension))
    else:  # LLVM indexes an array only with constants
        size, *others = map(build.index, source.sizes())
        for number, other in enumerate(others, 1):
            is_meant = build.emit(llvm.ICmpOp("eq", build.index(dimension), build.index(number)))
            size = build.emit(llvm.SelectOp(is_meant, other, size))
    rewriter.replace_op(op, size)


@conversion_pattern
def lower_rank(
    op: ops.RankOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    rewriter.replace_op(op, adaptor.build.index(adaptor.any_descriptor(op.memref).rank()))


@conversion_pattern
def lower_extract_pointer(
    op: ops.ExtractAlignedPointerAsIndexOp,
    adaptor: llvm.LLVMAdaptor,
    rewriter: ConversionPatternRewriter,
) -> None:
    aligned = adaptor.any_descriptor(op.source).aligned()
    rewriter.replace_op(op, llvm.PtrToIntOp(aligned, adaptor.build.index_type))


def _assume(build: llvm.LLVMBuilder, tag: str, *operands: Value) -> None:
    build.rewriter.insert(llvm.AssumeOp(build.constant(1, I1), [operands], (tag,)))


@conversion_pattern
def lower_assume_alignment(
    op: hardware.AssumeAlignmentOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    build, source = adaptor.build, adaptor.descriptor(op.memref)
    _assume(build, "align", source.address(), build.index(op.alignment))
    rewriter.replace_op(op, source.value)


@conversion_pattern
def lower_distinct_objects(
    op: hardware.DistinctObjectsOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    sources = [adaptor.descriptor(memref) for memref in op.memrefs]
    for pair in combinations([source.aligned() for source in sources], 2):
        _assume(adaptor.build, "separate_storage", *pair)
    rewriter.replace_op(op, [source.value for source in sources])


PATTERNS = (
    lower_reinterpret_cast,
    lower_view,
    lower_extract_strided_metadata,
    lower_cast,
    lower_memory_space_cast,
    lower_reshape,
    lower_dim,
    lower_rank,
    lower_extract_pointer,
    lower_assume_alignment,
    lower_distinct_objects,
)
