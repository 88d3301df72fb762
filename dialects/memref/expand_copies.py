"""Lowers the copies that are no `memcpy` to loops, so that they need no runtime library."""

from collections.abc import Sequence

from conversion import (
    AnyMemRef,
    Block,
    Builder,
    ConversionTarget,
    IntegerType,
    MatchFailure,
    MemRefType,
    Op,
    Pass,
    Region,
    RewritePatternSet,
    Rewriter,
    StridedLayout,
    UnrankedMemRefType,
    Value,
    expect,
    rewrite_pattern,
)
from dialects.cf.ops import AssertOp
from dialects.common.lowering import apply_lowering
from dialects.common.windows import Index, Window
from dialects.memref import ops
from dialects.memref.expand_views import strided_metadata
from dialects.memref.view_types import is_gapless
from dialects.scf.builder import LoopBuilder, Range
from dialects.scf.ops import IndexSwitchOp, YieldOp

MAX_UNRANKED_COPY_RANK = 8
"""Only a buffer of known rank tells its strides, so the code has a case for each rank."""


class ExpandMemRefCopy(Pass, name="expand-memref-copy"):
    """Turn each `memref.copy` of strided or unranked buffers into loops."""

    def run(self, root: Op) -> None:
        apply_lowering(
            root, populate_expand_memref_copy_patterns, configure_expand_memref_copy_legality
        )


def populate_expand_memref_copy_patterns(patterns: RewritePatternSet) -> None:
    """Adds the pattern for copies. It makes `scf`, `memref`, `arith` and `cf` ops."""
    patterns.add(expand_copy)


def configure_expand_memref_copy_legality(target: ConversionTarget) -> None:
    """Marks only contiguous copies legal."""
    target.add_dynamically_legal_op(ops.CopyOp, is_contiguous_copy)


def is_contiguous_copy(op: ops.CopyOp) -> bool:
    """Whether the copy is a `memcpy`: both types say that no gap lies between the elements."""
    return all(
        isinstance(type_, MemRefType)
        and (type_.layout is None or (type_.count and is_gapless(type_)))
        for type_ in (op.source.type, op.target.type)
    )


@rewrite_pattern
def expand_copy(op: ops.CopyOp, rewriter: Rewriter) -> None:
    if is_contiguous_copy(op):
        raise MatchFailure("it copies contiguous memory, which needs no loop")
    build, buffers = (
        LoopBuilder(rewriter),
        [_before_unranking(op.source), _before_unranking(op.target)],
    )
    ranks = [buffer.type.rank for buffer in buffers if isinstance(buffer.type, MemRefType)]
    if ranks:
        source, target = (_ranked(buffer, ranks[0], rewriter) for buffer in buffers)
    else:
        source, target = _with_highest_rank(buffers, build)

    def copy_element(point: Sequence[Index]) -> None:
        indices = build.values(point)
        element = rewriter.insert(ops.LoadOp(source, indices, source.type.element)).result
        rewriter.insert(ops.StoreOp(element, target, indices))

    sizes = (size or build.size(source, d) for d, size in enumerate(target.type.shape))
    build.for_each([Range(0, size) for size in sizes], copy_element)
    rewriter.erase_op(op)


def _before_unranking(buffer: Value[AnyMemRef]) -> Value[AnyMemRef]:
    is_unranked = isinstance(buffer.type, UnrankedMemRefType)
    return buffer.owner.source if is_unranked and isinstance(buffer.owner, ops.CastOp) else buffer


def _any_layout(type_: AnyMemRef, rank: int) -> MemRefType:
    return MemRefType(
        (None,) * rank, type_.element, StridedLayout.dynamic(rank), type_.memory_space
    )


def _ranked(buffer: Value[AnyMemRef], rank: int, builder: Builder) -> Value[MemRefType]:
    """The buffer, which is known to have that rank, with a ranked type."""
    if not isinstance(buffer.type, MemRefType):
        buffer = builder.insert(ops.CastOp(buffer, _any_layout(buffer.type, rank))).result
    return expect(buffer, MemRefType)


def _with_highest_rank(
    buffers: Sequence[Value[AnyMemRef]], build: LoopBuilder
) -> list[Value[MemRefType]]:
    """Views of unranked buffers with leading dimensions of size 1, so that one nest copies any."""
    builder, highest = build.builder, MAX_UNRANKED_COPY_RANK
    rank = builder.insert(ops.RankOp(buffers[0])).result
    is_supported = expect(build.compare("ule", rank, highest), IntegerType)
    builder.insert(AssertOp(is_supported, f"cannot copy an unranked buffer of rank over {highest}"))

    def padded(buffer: Value[AnyMemRef], rank: int) -> Value:
        ranked = _ranked(buffer, rank, builder)
        offsets, sizes, strides = strided_metadata(builder, ranked)
        ones = [build.value(1)] * (highest - rank)
        window = Window(offsets, (*ones, *sizes), (*ones, *strides))
        type_ = _any_layout(buffer.type, highest)
        return builder.insert(ops.ReinterpretCastOp.of([ranked], window, type_)).result

    *cases, default = regions = [Region(Block()) for _ in range(highest + 1)]
    types = [_any_layout(buffer.type, highest) for buffer in buffers]
    switch = builder.insert(IndexSwitchOp(rank, tuple(range(highest)), types, default, cases))
    with builder.excursion():
        for case, region in enumerate(regions):
            builder.at_end(region.entry)
            builder.insert(YieldOp([padded(buffer, case) for buffer in buffers]))
    return [expect(view, MemRefType) for view in switch.results]
