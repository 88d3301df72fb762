"""The ops that make, rearrange and combine the lanes of a vector."""

from collections.abc import Sequence

from conversion import (
    I32,
    DenseElementsAttr,
    FloatType,
    MatchFailure,
    Rewriter,
    Type,
    Value,
    VectorType,
    rewrite_pattern,
)
from dialects import llvm
from dialects.arith.reductions import combiner, neutral_element
from dialects.common.windows import mix
from dialects.vector import arithmetic, lanes as ops
from dialects.vector.to_llvm.pattern import Replacement

_INTEGER_REDUCTIONS = {
    "add": llvm.ReduceAddOp,
    "mul": llvm.ReduceMulOp,
    "and": llvm.ReduceAndOp,
    "or": llvm.ReduceOrOp,
    "xor": llvm.ReduceXOrOp,
    "maxsi": llvm.ReduceSMaxOp,
    "minsi": llvm.ReduceSMinOp,
    "maxui": llvm.ReduceUMaxOp,
    "minui": llvm.ReduceUMinOp,
}
_FLOAT_REDUCTIONS = {
    "maxnumf": llvm.ReduceFMaxOp,
    "minnumf": llvm.ReduceFMinOp,
    "maximumf": llvm.ReduceFMaximumOp,
    "minimumf": llvm.ReduceFMinimumOp,
}
_ORDERED_REDUCTIONS = {"add": llvm.ReduceFAddOp, "mul": llvm.ReduceFMulOp}


def _row_type(value: Value, adaptor: llvm.LLVMAdaptor) -> VectorType:
    type_ = adaptor.type_of(value)
    if not isinstance(type_, VectorType):
        raise MatchFailure(f"{value.type} has more than one row")
    return type_


def _position(
    op: ops.ExtractOp | ops.InsertOp, whole: VectorType, part: Type, adaptor: llvm.LLVMAdaptor
) -> tuple[list[int], Value | None]:
    """The position in the arrays, and the lane if `part` is a scalar."""
    rows = [index or 0 for index in op.static_position[: max(whole.rank - 1, 0)]]
    if isinstance(part, VectorType):
        return rows, None
    *_, lane = 0, *mix(op.static_position, op.dynamic_position)
    return rows, adaptor.build.index(adaptor.index(lane))


def extract(op: ops.ExtractOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    rows, lane = _position(op, op.source.type, op.result.type, adaptor)
    part = adaptor.build.extract(adaptor[op.source], *rows)
    return part if lane is None else llvm.ExtractElementOp(part, lane)


def insert(op: ops.InsertOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    build, whole, part = adaptor.build, adaptor[op.dest], adaptor[op.source]
    rows, lane = _position(op, op.dest.type, op.source.type, adaptor)
    if lane is not None:
        part = build.emit(llvm.InsertElementOp(build.extract(whole, *rows), part, lane))
    return build.insert(whole, part, *rows)


def broadcast(op: ops.BroadcastOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    return adaptor.build.splat(adaptor[op.source], _row_type(op.result, adaptor))


def shuffle(op: ops.ShuffleOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    return llvm.ShuffleVectorOp(adaptor[op.v1], adaptor[op.v2], op.mask, adaptor.type_of(op.result))


def bitcast(op: ops.BitCastOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    return adaptor.build.cast(llvm.BitcastOp, adaptor[op.source], _row_type(op.result, adaptor))


def _lane_numbers(build: llvm.LLVMBuilder, type_: VectorType) -> Value:
    if type_.scalable:
        return build.emit(llvm.StepVectorOp(type_))
    return build.constant(DenseElementsAttr.of(type_, range(type_.count or 0)), type_)


def step(op: ops.StepOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    return _lane_numbers(adaptor.build, _row_type(op.result, adaptor))


def create_mask(op: ops.CreateMaskOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    """Compares as `i32`, of which a register holds twice as many as of `index`."""
    build, type_ = adaptor.build, _row_type(op.result, adaptor).replace(element=I32)
    size = build.emit(llvm.SMaxOp(adaptor[op.sizes[0]], build.index(0)))
    if build.index_type.width > 32:
        size = build.emit(llvm.SMinOp(size, build.index((1 << 31) - 1)))
    sizes = build.splat(build.resize(size, I32, is_signed=True), type_)
    return llvm.ICmpOp("slt", _lane_numbers(build, type_), sizes)


def fma(op: arithmetic.FMAOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    llvm.require_llvm_arithmetic(op)
    return llvm.FMulAddOp(adaptor[op.lhs], adaptor[op.rhs], adaptor[op.acc])


def reduction(op: arithmetic.ReductionOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    llvm.require_llvm_arithmetic(op)
    build, vector, type_ = adaptor.build, adaptor[op.vector], adaptor.type_of(op.result)
    start, combine = op.acc and adaptor[op.acc], combiner(op.kind, type_)
    assert combine is not None
    if not isinstance(type_, FloatType):
        reduced = build.emit(_INTEGER_REDUCTIONS[op.kind](vector))
    elif op.kind in _FLOAT_REDUCTIONS:
        reduced = build.emit(_FLOAT_REDUCTIONS[op.kind](vector, fastmath=op.fastmath))
    else:
        start = start or build.constant(neutral_element(combine, type_), type_)
        return _ORDERED_REDUCTIONS[op.kind](start, vector, fastmath=op.fastmath)
    return combine(start, reduced) if start else reduced


@rewrite_pattern
def allow_reassociation(op: arithmetic.ReductionOp, rewriter: Rewriter) -> None:
    flags = {flag.strip() for flag in op.fastmath.split(",")} - {"none"}
    if not isinstance(op.result.type, FloatType) or flags & {"reassoc", "fast"}:
        raise MatchFailure("its order is free already")
    rewriter.modify(op, fastmath=",".join(["reassoc", *sorted(flags)]))


def vscale(op: ops.VectorScaleOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    return llvm.VScaleOp(adaptor.build.index_type)


def scalable_extract(op: ops.ScalableExtractOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    return llvm.VectorExtractOp(adaptor[op.source], op.pos, adaptor.type_of(op.result))


def scalable_insert(op: ops.ScalableInsertOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    return llvm.VectorInsertOp(adaptor[op.dest], adaptor[op.source], op.pos)


def interleave(op: ops.InterleaveOp, adaptor: llvm.LLVMAdaptor) -> Replacement:
    return llvm.InterleaveOp(adaptor[op.lhs], adaptor[op.rhs], _row_type(op.result, adaptor))


def deinterleave(op: ops.DeinterleaveOp, adaptor: llvm.LLVMAdaptor) -> Sequence[Value]:
    build, half = adaptor.build, _row_type(op.even, adaptor)
    halves = build.emit(llvm.DeinterleaveOp(adaptor[op.source], llvm.struct_of(half, half)))
    return build.extract(halves, 0), build.extract(halves, 1)


LOWERINGS = (
    extract,
    insert,
    broadcast,
    shuffle,
    bitcast,
    step,
    create_mask,
    fma,
    reduction,
    vscale,
    scalable_extract,
    scalable_insert,
    interleave,
    deinterleave,
)
