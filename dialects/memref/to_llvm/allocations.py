"""The patterns for buffers on the heap, on the stack and in globals."""

from collections.abc import Sequence
from functools import reduce

from conversion import (
    I8,
    UNIT,
    AffineMap,
    Block,
    ConversionPatternRewriter,
    DenseElementsAttr,
    ElementsAttr,
    MatchFailure,
    MemRefType,
    Region,
    Type,
    VectorType,
    conversion_pattern,
    width_of,
)
from dialects import llvm
from dialects.common.lowering import inline_body
from dialects.common.windows import Index, mix
from dialects.memref import ops

_GENERIC_PREFIX = "_mlir_memref_to_llvm_"
_LEAST_ALIGNMENT = 16
"""What `aligned_alloc` is asked for at least, and `malloc` gives."""


def _layout(op: ops.AllocOp | ops.AllocaOp, adaptor: llvm.LLVMAdaptor) -> tuple[list[Index], Index]:
    """The offset, sizes and strides of a new buffer, and how many elements it spans."""
    build, type_ = adaptor.build, op.result.type
    sizes = adaptor.indices(mix(type_.shape, op.dynamic_sizes))
    if type_.layout is None:
        strides = llvm.contiguous_strides(build, sizes)
        return [0, *sizes, *strides], build.multiply(sizes[0], strides[0]) if sizes else 1
    if type_.strided is None:
        raise MatchFailure(f"the layout of {type_} has no strides")
    if isinstance(type_.layout, AffineMap) and op.symbols:
        raise MatchFailure(f"the layout of {type_} does not say which symbol is which stride")
    layout = type_.strided
    if any((number or 0) < 0 for number in (layout.offset, *layout.strides)):
        raise MatchFailure(f"the layout of {type_} counts backwards")
    offset, *strides = adaptor.indices(mix((layout.offset, *layout.strides), op.symbols))
    reaches = map(build.multiply, (_at_least_zero(build, build.add(n, -1)) for n in sizes), strides)
    return [offset, *sizes, *strides], reduce(build.add, reaches, build.add(offset, 1))


def _at_least_zero(build: llvm.LLVMBuilder, index: Index) -> Index:
    if isinstance(index, int):
        return max(index, 0)
    return build.emit(llvm.SMaxOp(index, build.index(0)))


def _natural_alignment(element: Type) -> int:
    """LLVM aligns a vector to its size, which may be more than `malloc` does."""
    while isinstance(element, llvm.LLVMArrayType):
        element = element.element
    if not isinstance(element, VectorType):
        return 1
    size = -(-(element.count or 1) * width_of(element.element) // 8)
    return 1 << (size - 1).bit_length()


def _padding(build: llvm.LLVMBuilder, number: Index, alignment: int) -> Index:
    """What `number` lacks to be a multiple of `alignment`."""
    if isinstance(number, int):
        return -number % alignment
    last = build.index(build.add(number, alignment - 1))
    spare = build.emit(llvm.URemOp(last, build.index(alignment)))
    return build.emit(llvm.SubOp(build.index(alignment - 1), spare))


def _allocator(adaptor: llvm.LLVMAdaptor, name: str) -> str:
    is_generic = adaptor.converter.options.use_generic_functions
    return _GENERIC_PREFIX + name.replace("malloc", "alloc") if is_generic else name


def _replace_by_buffer(
    op: ops.AllocOp | ops.AllocaOp | ops.GetGlobalOp,
    adaptor: llvm.LLVMAdaptor,
    fields: Sequence[Index],
) -> None:
    descriptor = llvm.pack_descriptor(adaptor.build, adaptor.type_of(op.result), fields)
    adaptor.rewriter.replace_op(op, descriptor)


@conversion_pattern
def lower_alloc(
    op: ops.AllocOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    build, element = adaptor.build, adaptor.type_of(op.result.type.element)
    layout, count = _layout(op, adaptor)
    size, alignment = build.size_of(element, count), op.alignment or _natural_alignment(element)
    options = adaptor.converter.options
    # A bare pointer is both indexed and freed, so the two pointers must be the same.
    if options.use_aligned_alloc or (options.use_bare_ptr_memref_call_conv and alignment > 1):
        alignment = max(alignment, _LEAST_ALIGNMENT)
        size = build.add(size, _padding(build, size, alignment))  # C asks for a multiple
        arguments = [build.index(alignment), build.index(size)]
        aligned = allocated = build.call(
            _allocator(adaptor, "aligned_alloc"), arguments, llvm.POINTER
        )[0]
    else:
        arguments = [build.index(build.add(size, alignment if alignment > 1 else 0))]
        aligned = allocated = build.call(_allocator(adaptor, "malloc"), arguments, llvm.POINTER)[0]
        if alignment > 1:
            address = build.emit(llvm.PtrToIntOp(allocated, build.index_type))
            aligned = build.address(allocated, I8, _padding(build, address, alignment))
    pointer = adaptor.converter.pointer_to(op.result.type)
    pointers = [build.cast(llvm.AddrSpaceCastOp, each, pointer) for each in (allocated, aligned)]
    _replace_by_buffer(op, adaptor, [*pointers, *layout])


@conversion_pattern
def lower_dealloc(
    op: ops.DeallocOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    build, allocated = adaptor.build, adaptor.any_descriptor(op.memref).allocated()
    build.call(
        _allocator(adaptor, "free"), [build.cast(llvm.AddrSpaceCastOp, allocated, llvm.POINTER)]
    )
    rewriter.erase_op(op)


@conversion_pattern
def lower_alloca(
    op: ops.AllocaOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    build, type_ = adaptor.build, op.result.type
    layout, count = _layout(op, adaptor)
    element, alignment = adaptor.type_of(type_.element), op.alignment or None
    start = build.emit(llvm.AllocaOp(build.index(count), element, llvm.POINTER, alignment))
    start = build.cast(llvm.AddrSpaceCastOp, start, adaptor.converter.pointer_to(type_))
    _replace_by_buffer(op, adaptor, [start, start, *layout])


@conversion_pattern
def lower_alloca_scope(
    op: ops.AllocaScopeOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    state = adaptor.build.emit(llvm.StackSaveOp(llvm.POINTER))
    results = inline_body(rewriter, op.body.entry, ())
    rewriter.insert(llvm.StackRestoreOp(state))
    rewriter.replace_op(op, results)


def _static_strides(type_: MemRefType, build: llvm.LLVMBuilder) -> list[Index]:
    """The strides of a global, whose elements are laid out in row-major order."""
    strides = llvm.contiguous_strides(build, [size or 0 for size in type_.shape])
    layout = type_.strided
    stated = zip((layout.offset, *layout.strides), (0, *strides), strict=True) if layout else ()
    if not layout or any(given not in (None, actual) for given, actual in stated):
        raise MatchFailure(f"a global of type {type_} is not contiguous")
    return strides


@conversion_pattern
def lower_global(
    op: ops.GlobalOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    type_, contents, initializer = adaptor.type_of(op.type.element), op.initial_value, Region()
    _static_strides(op.type, adaptor.build)
    for size in reversed(op.type.shape):
        type_ = llvm.LLVMArrayType(size or 0, type_)
    if isinstance(contents, ElementsAttr) and not op.type.rank:
        type_ = llvm.LLVMArrayType(1, type_)
        if isinstance(contents, DenseElementsAttr):
            contents = contents.replace(type=contents.type.replace(shape=(1,)))
    if contents is UNIT:
        undefined = llvm.UndefOp(type_)
        initializer = Region(Block(ops=[undefined, llvm.ReturnOp(undefined.result)]))
    converted = llvm.GlobalOp(
        op.sym_name,
        type_,
        initializer,
        value=None if contents is UNIT else contents,
        linkage="external" if op.is_public or contents is None else "private",
        constant=op.constant,
        alignment=op.alignment,
        addr_space=adaptor.converter.pointer_to(op.type).address_space,
    )
    rewriter.replace_op(op, converted)


@conversion_pattern
def lower_get_global(
    op: ops.GetGlobalOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    build, type_ = adaptor.build, op.result.type
    pointer = adaptor.converter.pointer_to(type_)
    never_freed = build.emit(llvm.IntToPtrOp(build.index(llvm.NOT_ALLOCATED), pointer))
    start = build.emit(llvm.AddressOfOp(op.global_name, pointer))
    sizes = [size or 0 for size in type_.shape]
    _replace_by_buffer(op, adaptor, [never_freed, start, 0, *sizes, *_static_strides(type_, build)])


PATTERNS = (
    lower_alloc,
    lower_dealloc,
    lower_alloca,
    lower_alloca_scope,
    lower_global,
    lower_get_global,
)
