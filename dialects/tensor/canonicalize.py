"""Folding sizes, casts, elements and slices of tensors."""

from conversion import (
    Op,
    RewritePatternSet,
    Rewriter,
    Sweep,
    TensorType,
    Value,
    compatible_shapes,
    constant_int,
    rewrite_pattern,
)
from dialects.common.windows import static_part
from dialects.memref.canonicalize import (
    is_whole,
    replace_dim,
    replace_rank,
    window_sizes,
    with_constants,
)
from dialects.tensor import ops


@rewrite_pattern
def fold_tensor_dim(op: ops.DimOp, rewriter: Rewriter) -> None:
    maker = op.source.owner
    sizes = window_sizes(maker) if isinstance(maker, ops.ExtractSliceOp) else None
    if isinstance(maker, ops.EmptyOp | ops.GenerateOp | ops.SplatOp):
        sizes = maker.dynamic_sizes
    replace_dim(op, sizes, rewriter)


class MeasureOriginals(Sweep):
    """Makes each `dim` measure the tensor from before all updates and casts, in one step."""

    def apply(self, op: Op, rewriter: Rewriter) -> None:
        originals: dict[Value, Value] = {}
        for inner in op.walk():
            if isinstance(inner, ops.InsertOp | ops.InsertSliceOp):
                originals[inner.result] = originals.get(inner.dest, inner.dest)
            elif isinstance(inner, ops.CastOp) and isinstance(inner.source.type, TensorType):
                originals[inner.result] = originals.get(inner.source, inner.source)
            elif isinstance(inner, ops.DimOp) and inner.source in originals:
                rewriter.set_operand(inner, 0, originals[inner.source])


@rewrite_pattern
def fold_tensor_rank(op: ops.RankOp, rewriter: Rewriter) -> None:
    replace_rank(op, rewriter)


@rewrite_pattern
def merge_tensor_casts(op: ops.CastOp, rewriter: Rewriter) -> None:
    inner = op.source.owner
    if isinstance(inner, ops.CastOp) and compatible_shapes(inner.source.type, op.result.type):
        rewriter.set_operand(op, 0, inner.source)


@rewrite_pattern
def fold_extract(op: ops.ExtractOp, rewriter: Rewriter) -> None:
    maker = op.tensor.owner
    if isinstance(maker, ops.SplatOp):
        rewriter.replace_op(op, [maker.input])
    elif isinstance(maker, ops.InsertOp) and maker.indices == op.indices:
        rewriter.replace_op(op, [maker.scalar])
    elif isinstance(maker, ops.FromElementsOp):
        position = 0
        for size, index in zip(op.tensor.type.shape, map(constant_int, op.indices), strict=True):
            if size is None or index is None or not 0 <= index < size:
                return
            position = position * size + index
        rewriter.replace_op(op, [maker.elements[position]])
    elif isinstance(maker, ops.CastOp) and isinstance(maker.source.type, TensorType):
        rewriter.set_operand(op, 0, maker.source)


@rewrite_pattern
def fold_extract_slice(op: ops.ExtractSliceOp, rewriter: Rewriter) -> None:
    maker = op.source.owner
    if is_whole(op, op.result, op.source):
        rewriter.replace_op(op, [op.source])
    elif (
        isinstance(maker, ops.InsertSliceOp)
        and maker.window == op.window
        and maker.source.type is op.result.type
    ):
        rewriter.replace_op(op, [maker.source])


@rewrite_pattern
def fold_insert_slice(op: ops.InsertSliceOp, rewriter: Rewriter) -> None:
    maker = op.source.owner
    if is_whole(op, op.source, op.dest):
        rewriter.replace_op(op, [op.source])
    elif (
        isinstance(maker, ops.ExtractSliceOp)
        and maker.source is op.dest
        and maker.window == op.window
    ):
        rewriter.replace_op(op, [op.dest])


@rewrite_pattern
def fold_reshapes(op: ops.CollapseShapeOp | ops.ExpandShapeOp, rewriter: Rewriter) -> None:
    """With at most one size unknown, the same type is the same shape."""
    inner, type_ = op.source.owner, op.result.type
    if type_.shape.count(None) > 1 or 0 in type_.shape:
        return
    if isinstance(inner, ops.CollapseShapeOp | ops.ExpandShapeOp) and inner.source.type is type_:
        rewriter.replace_op(op, [inner.source])


@rewrite_pattern
def make_empty_static(op: ops.EmptyOp, rewriter: Rewriter) -> None:
    type_ = op.result.type
    sizes = with_constants(type_, op.dynamic_sizes)
    if static_part(sizes) != type_.shape:
        kept = [size for size in op.dynamic_sizes if size in sizes]
        new = rewriter.insert(ops.EmptyOp(type_.replace(shape=static_part(sizes)), kept))
        rewriter.replace_op(op, ops.CastOp(new.result, type_))


def populate(patterns: RewritePatternSet) -> None:
    """Adds the dialect's canonicalizations."""
    patterns.add(fold_tensor_dim, fold_tensor_rank, merge_tensor_casts, fold_extract)
    patterns.add(fold_extract_slice, fold_insert_slice, fold_reshapes, make_empty_static)
    patterns.add(MeasureOriginals())
