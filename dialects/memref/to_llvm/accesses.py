"""The patterns for the ops that read and write the elements of a buffer."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from conversion import (
    Block,
    ConversionPatternRewriter,
    IntegerType,
    MatchFailure,
    MemRefType,
    Region,
    Value,
    VectorType,
    conversion_pattern,
    expect,
    width_of,
)
from dialects import llvm, scf
from dialects.arith.reductions import combiner
from dialects.common.lowering import inline_body
from dialects.common.windows import Index
from dialects.memref import hardware, ops
from dialects.memref.expand_copies import is_contiguous_copy
from dialects.memref.to_llvm.loops import repeat

_ATOMIC_OPERATIONS = {
    "assign": "xchg",
    "addi": "add",
    "andi": "_and",
    "ori": "_or",
    "xori": "_xor",
    "maxs": "max",
    "mins": "min",
    "maxu": "umax",
    "minu": "umin",
    "addf": "fadd",
    "maxnumf": "fmax",
    "minnumf": "fmin",
    "maximumf": "fmaximum",
    "minimumf": "fminimum",
}

_Atomic = hardware.AtomicRMWOp | hardware.GenericAtomicRMWOp


def _element(op: ops.LoadOp | ops.StoreOp | _Atomic, adaptor: llvm.LLVMAdaptor) -> Value:
    return adaptor.descriptor(op.memref).address(adaptor.indices(op.indices), in_bounds=True)


def _alignment(op: ops.LoadOp | ops.StoreOp, adaptor: llvm.LLVMAdaptor) -> int | None:
    """A buffer of vectors may be a view of one of scalars, and so be aligned only as those are."""
    element = op.memref.type.element
    if op.alignment is None and isinstance(element, VectorType):
        return llvm.scalar_alignment(adaptor.type_of(element.element))
    return op.alignment


@conversion_pattern
def lower_load(
    op: ops.LoadOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    address, type_ = _element(op, adaptor), adaptor.type_of(op.result)
    alignment, nontemporal = _alignment(op, adaptor), bool(op.nontemporal)
    load = llvm.LoadOp(address, type_, alignment=alignment, nontemporal=nontemporal)
    rewriter.replace_op(op, load)


@conversion_pattern
def lower_store(
    op: ops.StoreOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    address, value = _element(op, adaptor), adaptor[op.value]
    alignment, nontemporal = _alignment(op, adaptor), bool(op.nontemporal)
    store = llvm.StoreOp(value, address, alignment=alignment, nontemporal=nontemporal)
    rewriter.replace_op(op, store)


@conversion_pattern
def lower_copy(
    op: ops.CopyOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    if not is_contiguous_copy(op):
        raise MatchFailure("only a copy of contiguous memory is a memcpy")
    source, target = (adaptor.descriptor(expect(buffer, MemRefType)) for buffer in op.operands)
    size = adaptor.build.index(adaptor.build.size_of(source.element, source.count()))
    rewriter.replace_op(op, llvm.MemcpyOp(target.address(), source.address(), size))


@conversion_pattern
def lower_prefetch(
    op: hardware.PrefetchOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    address = adaptor.descriptor(op.memref).address(adaptor.indices(op.indices))
    hints = int(op.is_write), op.locality, int(op.is_data_cache)
    rewriter.replace_op(op, llvm.PrefetchOp(address, *hints))


def _require_atomic_width(op: _Atomic, adaptor: llvm.LLVMAdaptor) -> None:
    is_native = adaptor.type_of(op.result) is op.result.type
    if not is_native or width_of(op.result.type) not in (8, 16, 32, 64, 128):
        raise MatchFailure(f"LLVM has no atomic instruction on {op.result.type}")


@conversion_pattern
def lower_atomic_rmw(
    op: hardware.AtomicRMWOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    _require_atomic_width(op, adaptor)
    if operation := _ATOMIC_OPERATIONS.get(op.kind):
        address = _element(op, adaptor)
        rewriter.replace_op(op, llvm.AtomicRMWOp(operation, address, adaptor[op.value], "acq_rel"))
    else:
        kind = combiner(op.kind, op.value.type)
        assert kind is not None
        _exchange_until_done(op, adaptor, lambda old: adaptor.build.emit(kind(old, op.value)))


@conversion_pattern
def lower_generic_atomic_rmw(
    op: hardware.GenericAtomicRMWOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    _require_atomic_width(op, adaptor)
    _exchange_until_done(op, adaptor, lambda old: inline_body(rewriter, op.body.entry, [old])[0])


def _exchange_until_done(
    op: _Atomic, adaptor: llvm.LLVMAdaptor, update: Callable[[Value], Value]
) -> None:
    """Computes the new element from the old, until no other thread has changed that meanwhile."""
    build, rewriter, address = adaptor.build, adaptor.rewriter, _element(op, adaptor)
    type_, bits = op.result.type, IntegerType(width_of(op.result.type))
    attempt, again = Block([bits]), Block([bits])
    loop = scf.WhileOp([build.load(address, bits)], [bits], Region(attempt), Region(again))
    rewriter.insert(loop)
    with rewriter.excursion():
        rewriter.at_end(again).insert(scf.YieldOp(again.arguments))
        rewriter.at_end(attempt)
        (expected,) = attempt.arguments
        new = build.cast(llvm.BitcastOp, update(build.cast(llvm.BitcastOp, expected, type_)), bits)
        outcome = build.emit(llvm.AtomicCmpXchgOp(address, expected, new, "acq_rel", "monotonic"))
        found = build.extract(outcome, 0)
        has_changed = build.emit(llvm.ICmpOp("ne", found, expected))
        rewriter.insert(scf.ConditionOp(expect(has_changed, IntegerType), [found]))
    rewriter.replace_op(op, build.cast(llvm.BitcastOp, loop.results[0], type_))


@conversion_pattern
def lower_dma_start(
    op: hardware.DmaStartOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    """A CPU copies at once. A stride applies in the slower memory, or else to the source."""
    build, operands = adaptor.build, iter(op.operands)

    def take_place(values: Iterator[Value]) -> tuple[llvm.MemRefDescriptor, list[Index]]:
        buffer = adaptor.descriptor(expect(next(values), MemRefType))
        return buffer, adaptor.indices(list(islice(values, buffer.type.rank)))

    (source, read_at), (target, write_at) = take_place(operands), take_place(operands)
    length = adaptor[next(operands)]
    take_place(operands)  # the tag
    stride, chunk = adaptor.each(list(operands)) or (length, length)
    spaces = [adaptor.converter.pointer_to(each.type).address_space for each in (source, target)]
    read_step, write_step = (chunk, stride) if spaces[1] < spaces[0] else (stride, chunk)
    size = build.index(build.size_of(source.element, chunk))

    def copy_chunk(number: Value) -> Sequence[Index]:
        read = build.address(
            source.address(read_at), source.element, build.multiply(number, read_step)
        )
        written = build.address(
            target.address(write_at), target.element, build.multiply(number, write_step)
        )
        rewriter.insert(llvm.MemcpyOp(written, read, size))
        return ()

    repeat(build, 1 if chunk is length else build.emit(llvm.UDivOp(length, chunk)), (), copy_chunk)
    rewriter.erase_op(op)


@conversion_pattern
def lower_dma_wait(
    op: hardware.DmaWaitOp, adaptor: llvm.LLVMAdaptor, rewriter: ConversionPatternRewriter
) -> None:
    rewriter.erase_op(op)


PATTERNS = (
    lower_load,
    lower_store,
    lower_copy,
    lower_prefetch,
    lower_atomic_rmw,
    lower_generic_atomic_rmw,
    lower_dma_start,
    lower_dma_wait,
)
