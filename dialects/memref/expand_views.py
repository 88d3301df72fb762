"""Expands views into the arithmetic of their offsets and strides.

A strided buffer is an address, an offset, sizes and strides. A view has the address of its source,
and numbers that follow from the source's. So each pattern computes those, and hands them to a
`memref.reinterpret_cast`. Only the numbers that no type states are computed at run time.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

from conversion import (
    Builder,
    ConversionTarget,
    MatchFailure,
    MemRefType,
    Op,
    Pass,
    RewritePatternSet,
    Rewriter,
    Size,
    Value,
    rewrite_pattern,
)
from dialects.common.lowering import apply_lowering
from dialects.common.windows import Index, Window, dropped_dimensions, mix, static_part
from dialects.memref import ops
from dialects.scf.builder import LoopBuilder

_View = ops.SubViewOp | ops.ExpandShapeOp | ops.CollapseShapeOp | ops.TransposeOp


class ExpandStridedMetadata(Pass, name="expand-strided-metadata"):
    """Turn views of buffers into `memref.reinterpret_cast`."""

    def run(self, root: Op) -> None:
        apply_lowering(
            root,
            populate_expand_strided_metadata_patterns,
            configure_expand_strided_metadata_legality,
        )


def populate_expand_strided_metadata_patterns(patterns: RewritePatternSet) -> None:
    """Adds the patterns for views. They make `memref` and `arith` ops."""
    patterns.add(expand_subview, expand_expand_shape, expand_collapse_shape, expand_transpose)


def configure_expand_strided_metadata_legality(target: ConversionTarget) -> None:
    """Marks `subview`, `expand_shape`, `collapse_shape` and `transpose` illegal."""
    target.add_illegal_op(ops.SubViewOp, ops.ExpandShapeOp, ops.CollapseShapeOp, ops.TransposeOp)


def _stated(type_: MemRefType) -> list[Size]:
    """The offset, sizes and strides of a type, in the order of `extract_strided_metadata`."""
    if type_.strided is None:
        raise MatchFailure(f"{type_} has no strides")
    return [type_.strided.offset, *type_.shape, *type_.strided.strides]


def _window(numbers: Sequence[Index]) -> Window:
    rank = len(numbers) // 2
    return Window(tuple(numbers[:1]), tuple(numbers[1 : rank + 1]), tuple(numbers[rank + 1 :]))


def strided_metadata(builder: Builder, buffer: Value[MemRefType]) -> Window:
    """The one offset, the sizes and the strides of a buffer."""
    stated = _stated(buffer.type)
    if None not in stated:
        return _window(mix(tuple(stated), ()))
    extracted = builder.insert(ops.ExtractStridedMetadataOp.of(buffer)).layout
    return _window([e if s is None else s for s, e in zip(stated, extracted, strict=True)])


def _cast(
    op: _View, offset: Index, sizes: Sequence[Index], strides: Sequence[Index], build: LoopBuilder
) -> ops.ReinterpretCastOp:
    """The cast that stands for `op`. It lists as static just what the result's type states."""
    computed = zip(_stated(op.result.type), [offset, *sizes, *strides], strict=True)
    numbers = [build.value(number) if stated is None else stated for stated, number in computed]
    return ops.ReinterpretCastOp.of([op.source], _window(numbers), op.result.type)


@rewrite_pattern
def expand_subview(op: ops.SubViewOp, rewriter: Rewriter) -> None:
    build, window, source = LoopBuilder(rewriter), op.window, strided_metadata(rewriter, op.source)
    dropped = dropped_dimensions(static_part(window.sizes), op.result.type.shape)
    if dropped is None:
        raise MatchFailure("its sizes are not those of its result")
    kept = [d for d in range(op.source.type.rank) if d not in dropped]
    offset = reduce(build.add, map(build.multiply, window.offsets, source.strides), *source.offsets)
    strides = [build.multiply(source.strides[d], window.strides[d]) for d in kept]
    sizes = [window.sizes[d] for d in kept]
    rewriter.replace_op(op, _cast(op, offset, sizes, strides, build))


@rewrite_pattern
def expand_expand_shape(op: ops.ExpandShapeOp, rewriter: Rewriter) -> None:
    """The last dimension of a group has the source's stride, and each other steps over the next."""
    build, source = LoopBuilder(rewriter), strided_metadata(rewriter, op.source)
    sizes = mix(op.static_output_shape, op.output_shape)
    strides: list[Index] = [1] * len(sizes)  # a source of rank 0 has no groups
    for group, stride in zip(op.reassociation, source.strides, strict=True):
        strides[group[-1]] = stride
        for inner, outer in pairwise(reversed(group)):
            strides[outer] = build.multiply(strides[inner], sizes[inner])
    rewriter.replace_op(op, _cast(op, source.offsets[0], sizes, strides, build))


@rewrite_pattern
def expand_collapse_shape(op: ops.CollapseShapeOp, rewriter: Rewriter) -> None:
    build, source = LoopBuilder(rewriter), strided_metadata(rewriter, op.source)

    def stride(group: Sequence[int], stated: Size) -> Index:
        """That of the last dimension whose size is not 1; the others' may be anything."""
        if stated is not None:
            return stated
        if op.source.type.layout is None:
            return source.strides[group[-1]]
        found = source.strides[group[0]]
        for d in group[1:]:
            if not isinstance(size := source.sizes[d], int):
                candidates = build.values([found, source.strides[d]])
                found = build.arith.select(build.compare("eq", size, 1), *candidates)
            elif size != 1:
                found = source.strides[d]
        return found

    groups = op.reassociation
    sizes = [reduce(build.multiply, [source.sizes[d] for d in group]) for group in groups]
    strides = list(map(stride, groups, _stated(op.result.type)[1 + len(groups) :]))
    rewriter.replace_op(op, _cast(op, source.offsets[0], sizes, strides, build))


@rewrite_pattern
def expand_transpose(op: ops.TransposeOp, rewriter: Rewriter) -> None:
    build, source = LoopBuilder(rewriter), strided_metadata(rewriter, op.source)
    order = [d or 0 for d in op.permutation.positions]
    sizes, strides = [source.sizes[d] for d in order], [source.strides[d] for d in order]
    rewriter.replace_op(op, _cast(op, source.offsets[0], sizes, strides, build))
