"""Asserts what a program assumes of its dynamic sizes and strides.

Arrays that each suit their argument's type may still be too short for what the function does with
them. So an op that relies on a number which no type states gets a `cf.assert` before it. An access
at a computed index gets none, since that would keep LLVM from vectorizing the loop around it.
"""

from collections.abc import Iterator, Sequence
from functools import reduce, singledispatch
from typing import NamedTuple

from conversion import IntegerType, MemRefType, Op, Rewriter, Value, expect
from conversion.interpret import FaultKind
from dialects import arith, cf, linalg, memref
from dialects.affine.expressions import expand
from dialects.common.windows import Index, mix
from dialects.linalg.structured import StructuredOp
from dialects.memref.expand_views import strided_metadata
from dialects.scf.builder import LoopBuilder, folded

_Problem = tuple[FaultKind, str]
_SIZES_DIFFER = FaultKind.SHAPE, "the sizes of the operands of '{}' do not agree"
_OTHER_SHAPE = FaultKind.SHAPE, "the operand of '{}' does not fit the shape of its result"
_NEGATIVE_SIZE = FaultKind.SHAPE, "'{}' is given a negative size"
_TOO_LARGE = FaultKind.SHAPE, "'{}' asks for more memory than there is"
_OTHER_LAYOUT = FaultKind.LAYOUT, "the operand of '{}' does not have the layout of its result"
_OUTSIDE = FaultKind.OUT_OF_BOUNDS, "'{}' reaches outside an operand"


class _Condition(NamedTuple):
    """A comparison that must hold, unless one of `extents` is 0 and so nothing is accessed."""

    predicate: str
    lhs: Index
    rhs: Index
    extents: Sequence[Index] = ()
    problem: _Problem = _SIZES_DIFFER


_Conditions = Iterator[_Condition]


def insert_checks(module: Op) -> dict[Op, FaultKind]:
    """Returns the new assertions, each with the kind of fault that it finds."""
    checks: dict[Op, FaultKind] = {}
    for op in module.walk():
        if op.dialect not in ("memref", "linalg"):
            continue
        rewriter = Rewriter().at(op)
        build = LoopBuilder(rewriter)
        for condition in _conditions(op, build):
            if holds := _build_test(condition, build):
                kind, message = condition.problem
                check = cf.AssertOp(expect(holds, IntegerType), message.format(op.name))
                checks[rewriter.insert(check)] = kind
    return checks


def _build_test(condition: _Condition, build: LoopBuilder) -> Value | None:
    """None if the condition certainly holds."""
    predicate, lhs, rhs, extents, _ = condition
    if (predicate == "eq" and lhs == rhs) or 0 in extents:
        return None
    holds = build.compare(predicate, lhs, rhs)
    for extent in extents:
        if not isinstance(extent, int):
            holds = build.arith.binary(arith.OrIOp, holds, build.compare("eq", extent, 0))
    return holds


def _inside(index: Index, size: Index, extents: Sequence[Index] = ()) -> _Condition:
    """As an unsigned number, a negative index is too large."""
    return _Condition("ult", index, size, extents, _OUTSIDE)


def _fits(actual: Index, wanted: Index) -> _Condition:
    return _Condition("eq", actual, wanted, (), _OTHER_SHAPE)


def _is_static(*sizes: Index) -> bool:
    return all(isinstance(size, int) for size in sizes)


@singledispatch
def _conditions(op: Op, build: LoopBuilder) -> _Conditions:
    """What `op` relies on. Each condition is asserted before the next is built."""
    yield from ()


@_conditions.register
def _of_structured(op: StructuredOp, build: LoopBuilder) -> _Conditions:
    """A loop has one size. A sum of loops, as in a convolution, is in bounds at both ends."""
    loops: dict[int, Index] = {}
    computed = []
    for operand, indexing in zip(op.operands, op.maps(), strict=True):
        if not isinstance(operand.type, MemRefType):
            continue
        sizes = build.sizes(expect(operand, MemRefType))
        for size, loop, index in zip(sizes, indexing.positions, indexing.results, strict=True):
            if loop is None:
                computed.append((index, size))
            else:
                yield _Condition("eq", size, loops.setdefault(loop, size))
    extents = [size for _, size in sorted(loops.items())]
    for index, size in computed:
        if not _is_static(size, *extents):
            for corner in [0] * len(extents), [build.subtract(each, 1) for each in extents]:
                yield _inside(expand(build, index, corner, len(corner)), size, extents)


@_conditions.register(memref.CopyOp)
@_conditions.register(linalg.SoftmaxOp)
def _of_same_shape(op: Op, build: LoopBuilder) -> _Conditions:
    if all(isinstance(operand.type, MemRefType) for operand in op.operands):
        source, target = (build.sizes(expect(operand, MemRefType)) for operand in op.operands)
        yield from (_Condition("eq", *sizes) for sizes in zip(source, target, strict=True))


@_conditions.register
def _of_cast(op: memref.CastOp, build: LoopBuilder) -> _Conditions:
    source, type_ = op.source, op.result.type
    if not isinstance(type_, MemRefType):
        return
    if not isinstance(source.type, MemRefType):
        yield _fits(build.arith.emit(memref.RankOp(source)), type_.rank)
    for dimension, stated in enumerate(type_.shape):
        if stated is not None:
            yield _fits(build.size(source, dimension), stated)
    if isinstance(source.type, MemRefType) and source.type.layout and type_.strided:
        (offset,), sizes, strides = strided_metadata(build.builder, expect(source, MemRefType))
        if type_.strided.offset is not None:
            yield _Condition("eq", offset, type_.strided.offset, sizes, _OTHER_LAYOUT)
        wanted = type_.strided.strides if type_.layout else _row_major(sizes, build)
        for size, stride, expected in zip(sizes, strides, wanted, strict=True):
            if expected is not None:
                steps = build.subtract(size, 1)
                yield _Condition("eq", stride, expected, [*sizes, steps], _OTHER_LAYOUT)


def _row_major(sizes: Sequence[Index], build: LoopBuilder) -> list[Index]:
    return [_product(sizes[dimension + 1 :], build) for dimension in range(len(sizes))]


def _product(sizes: Sequence[Index], build: LoopBuilder) -> Index:
    return reduce(build.multiply, sizes or [1])


@_conditions.register
def _of_subview(op: memref.SubViewOp, build: LoopBuilder) -> _Conditions:
    for limit, first, size, stride in zip(build.sizes(op.source), *op.window, strict=True):
        if not _is_static(limit, size):
            last = build.add(first, build.multiply(build.subtract(size, 1), stride))
            yield from (_inside(index, limit, [size]) for index in (first, last))


@_conditions.register
def _of_expand_shape(op: memref.ExpandShapeOp, build: LoopBuilder) -> _Conditions:
    expanded = mix(op.static_output_shape, op.output_shape)
    for size, group in zip(build.sizes(op.source), op.reassociation, strict=True):
        yield _fits(size, _product([expanded[d] for d in group], build))


@_conditions.register
def _of_reshape(op: memref.ReshapeOp, build: LoopBuilder) -> _Conditions:
    """The new sizes are read from the result, so this check comes after the op."""
    buffers = op.source, op.result
    if all(isinstance(buffer.type, MemRefType) for buffer in buffers):
        build.builder.after(op)
        old, new = (_product(build.sizes(expect(each, MemRefType)), build) for each in buffers)
        yield _fits(old, new)


@_conditions.register(memref.LoadOp)
@_conditions.register(memref.StoreOp)
def _of_access(op: memref.LoadOp | memref.StoreOp, build: LoopBuilder) -> _Conditions:
    for dimension, index in enumerate(op.indices):
        if op.memref.type.shape[dimension] is None and isinstance(folded(index), int):
            yield _inside(index, build.size(op.memref, dimension))


@_conditions.register
def _of_alloc(op: memref.AllocOp, build: LoopBuilder) -> _Conditions:
    yield from (_Condition("sge", size, 0, (), _NEGATIVE_SIZE) for size in op.dynamic_sizes)
    if op.dynamic_sizes:
        build.builder.after(op)
        address = build.arith.emit(memref.ExtractAlignedPointerAsIndexOp(op.result))
        yield _Condition("ne", address, 0, op.dynamic_sizes, _TOO_LARGE)
