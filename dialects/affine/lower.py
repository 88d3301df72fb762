"""Lowers the affine dialect: its maps to `arith`, its loops to `scf`, its accesses to `memref`."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import islice

from conversion import (
    I1,
    INDEX,
    AffineMap,
    Block,
    Builder,
    ConversionTarget,
    DenseElementsAttr,
    IndexType,
    IntegerType,
    Op,
    Origin,
    Pass,
    Region,
    RewritePatternSet,
    Rewriter,
    Type,
    Value,
    VectorType,
    expect,
    rewrite_pattern,
    types_of,
)
from dialects.affine import linearize, memory, ops
from dialects.affine.expressions import delinearize, expand, expand_map, multiply
from dialects.affine.parallel import ParallelOp
from dialects.arith.builder import ArithBuilder, BinaryKind
from dialects.arith.ops import MaxSIOp, MinSIOp
from dialects.arith.reductions import combiner, neutral_element
from dialects.common.lowering import apply_lowering
from dialects.common.windows import Index, mix
from dialects.memref import hardware, ops as memref
from dialects.scf import ops as scf
from dialects.scf.builder import LoopBuilder
from dialects.ub.ops import PoisonOp
from dialects.vector import memory as vector


class LowerAffine(Pass, name="lower-affine"):
    """Turn affine ops into `arith`, `scf`, `memref` and `vector` ops."""

    def run(self, root: Op) -> None:
        apply_lowering(root, populate_lower_affine_patterns, configure_lower_affine_legality)


def populate_lower_affine_patterns(patterns: RewritePatternSet) -> None:
    """Adds patterns for all of affine. They make `arith`, `scf`, `memref`, `vector` and `ub`."""
    patterns.add(lower_apply, lower_linearize, lower_delinearize)
    patterns.add(lower_read, lower_write, lower_prefetch, lower_dma)
    patterns.add(lower_for, lower_if, lower_parallel)


def configure_lower_affine_legality(target: ConversionTarget) -> None:
    """Marks all of affine illegal."""
    target.add_illegal_dialect(ops.AFFINE)


# Index arithmetic


def _extreme(build: LoopBuilder, kind: type[Op], candidates: Iterable[Index]) -> Value[IndexType]:
    return build.value(reduce(lambda a, b: build.binary(kind, a, b), candidates))


@rewrite_pattern
def lower_apply(op: ops.ApplyOp | ops.MinOp | ops.MaxOp, rewriter: Rewriter) -> None:
    build, kind = LoopBuilder(rewriter), MinSIOp if isinstance(op, ops.MinOp) else MaxSIOp
    rewriter.replace_op(op, _extreme(build, kind, expand_map(build, op.map, op.inputs)))


def _inner_basis(op: linearize.LinearizeIndexOp | linearize.DelinearizeIndexOp) -> Sequence[Index]:
    """The basis of each digit but the first, whose own is only a promise."""
    basis = mix(op.static_basis, op.dynamic_basis)
    return basis[len(basis) + 1 - len(op.multi_index) :]


@rewrite_pattern
def lower_linearize(op: linearize.LinearizeIndexOp, rewriter: Rewriter) -> None:
    build = LoopBuilder(rewriter)
    total: Index = op.multi_index[0] if op.multi_index else 0
    for digit, size in zip(op.multi_index[1:], _inner_basis(op), strict=True):
        total = build.add(multiply(build, total, size), digit)
    rewriter.replace_op(op, build.value(total))


@rewrite_pattern
def lower_delinearize(op: linearize.DelinearizeIndexOp, rewriter: Rewriter) -> None:
    build = LoopBuilder(rewriter)
    rewriter.replace_op(op, build.values(delinearize(build, op.linear_index, _inner_basis(op))))


# Accesses


def _indices(
    function: AffineMap, operands: Sequence[Value], rewriter: Rewriter
) -> list[Value[IndexType]]:
    build = LoopBuilder(rewriter)
    return build.values(expand_map(build, function, operands))


@rewrite_pattern
def lower_read(op: memory.LoadOp | memory.VectorLoadOp, rewriter: Rewriter) -> None:
    indices = _indices(op.map, op.indices, rewriter)
    if isinstance(op, memory.LoadOp):
        rewriter.replace_op(op, memref.LoadOp(op.memref, indices, op.result.type))
    else:
        rewriter.replace_op(op, vector.LoadOp(op.memref, indices, op.result.type))


@rewrite_pattern
def lower_write(op: memory.StoreOp | memory.VectorStoreOp, rewriter: Rewriter) -> None:
    indices = _indices(op.map, op.indices, rewriter)
    if isinstance(op, memory.StoreOp):
        rewriter.replace_op(op, memref.StoreOp(op.value, op.memref, indices))
    else:
        rewriter.replace_op(op, vector.StoreOp(expect(op.value, VectorType), op.memref, indices))


@rewrite_pattern
def lower_prefetch(op: memory.PrefetchOp, rewriter: Rewriter) -> None:
    operands = [op.memref, *_indices(op.map, op.indices, rewriter)]
    hints = op.attributes.updated({"map": None})
    rewriter.replace_op(op, hardware.PrefetchOp.create(operands, (), hints))


@rewrite_pattern
def lower_dma(op: memory.DmaStartOp | memory.DmaWaitOp, rewriter: Rewriter) -> None:
    """Here each buffer is followed by its map's operands, and the last by a length and a stride."""
    operands, places = iter(op.arguments), []
    for function, inputs in op.applications():
        assert isinstance(function, AffineMap)
        buffer, *_ = islice(operands, 1 + len(inputs))
        places.append([buffer, *_indices(function, inputs, rewriter)])
    length, *stride = operands
    if isinstance(op, memory.DmaWaitOp):
        rewriter.replace_op(op, hardware.DmaWaitOp.create([*places[0], length]))
    else:
        source, target, tag = places
        rewriter.replace_op(op, hardware.DmaStartOp([*source, *target, length, *tag, *stride]))


# Control flow


def _replace_structured(op: Op, new: Op, rewriter: Rewriter) -> None:
    """Replaces `op` by an scf op that has taken its regions, and their terminators with it."""
    rewriter.insert(new)
    for end in [block.terminator for region in new.regions for block in region.blocks]:
        rewriter.before(end).replace_op(end, scf.YieldOp(end.operands))
    rewriter.replace_op(op, new)


@rewrite_pattern
def lower_for(op: ops.ForOp, rewriter: Rewriter) -> None:
    build = LoopBuilder(rewriter)
    lower = _extreme(build, MaxSIOp, expand_map(build, op.lower_map, op.lower_operands))
    upper = _extreme(build, MinSIOp, expand_map(build, op.upper_map, op.upper_operands))
    body = rewriter.take_region(op.body)
    loop = scf.ForOp(lower, upper, build.value(op.step), op.inits, types_of(op.results), body)
    _replace_structured(op, loop, rewriter)


@rewrite_pattern
def lower_if(op: ops.IfOp, rewriter: Rewriter) -> None:
    build, holds = LoopBuilder(rewriter), None
    for expr, is_equality in op.condition.constraints:
        side = expand(build, expr, op.inputs, op.condition.dims)
        holds = build.arith.both(holds, build.compare("eq" if is_equality else "sge", side, 0))
    condition = expect(holds or build.arith.constant(1, I1), IntegerType)
    branches = map(rewriter.take_region, op.regions)
    _replace_structured(op, scf.IfOp(condition, types_of(op.results), *branches), rewriter)


@rewrite_pattern
def lower_parallel(op: ParallelOp, rewriter: Rewriter) -> None:
    build, types = LoopBuilder(rewriter), types_of(op.results)

    def bounds(
        side: int, function: AffineMap, groups: DenseElementsAttr, kind: type[Op]
    ) -> list[Index]:
        results = iter(expand_map(build, function, op.applications()[side][1]))
        return [_extreme(build, kind, islice(results, size)) for size in groups.integers()]

    ranges: list[list[Index]] = [
        bounds(0, op.lower_map, op.lower_groups, MaxSIOp),
        bounds(1, op.upper_map, op.upper_groups, MinSIOp),
        list(op.steps),
    ]
    if not op.steps:  # scf.parallel needs a loop, so give it one that runs once
        ranges = [[0], [1], [1]]
        rewriter.add_argument(op.body.entry, INDEX)
    kinds = list(map(combiner, op.reductions, types))
    inits = [_initial(build.arith, *pair) for pair in zip(kinds, types, strict=True)]
    lower, upper, steps = map(build.values, ranges)
    body = rewriter.take_region(op.body)
    loop = rewriter.insert(scf.ParallelOp(lower, upper, steps, inits, types, body))
    end = body.entry.terminator
    reductions = [
        _reduction(kind, type_, op.origin) for kind, type_ in zip(kinds, types, strict=True)
    ]
    rewriter.before(end).replace_op(end, scf.ReduceOp(end.operands, reductions))
    rewriter.replace_op(op, loop)


def _initial(build: ArithBuilder, kind: BinaryKind | None, type_: Type) -> Value:
    """What a reduction gives if no iteration runs. "assign" has no kind and no such value."""
    if kind is None:
        return build.emit(PoisonOp(type_))
    return build.constant(neutral_element(kind, type_), type_)


def _reduction(kind: BinaryKind | None, type_: Type, origin: Origin) -> Region:
    """A region of `scf.reduce`. With no kind it keeps the newer value, as "assign" does."""
    block = Block([type_, type_])
    build, (total, value) = ArithBuilder(Builder(block, origin)), block.arguments
    build.builder.insert(scf.ReduceReturnOp(build.binary(kind, total, value) if kind else value))
    return Region(block)
