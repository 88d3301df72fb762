"""Decomposes `tensor.pad` into a tensor of padding and an insertion into that."""

from conversion import (
    ConstantLike,
    Op,
    Pass,
    RewritePatternSet,
    Rewriter,
    Value,
    is_pure,
    rewrite_pattern,
)
from dialects.common.lowering import apply_lowering
from dialects.common.windows import Index, Window, mix
from dialects.linalg.ops import FillOp
from dialects.tensor.builder import TensorBuilder
from dialects.tensor.ops import GenerateOp, InsertSliceOp, PadOp


class ConvertTensorToLinalg(Pass, name="convert-tensor-to-linalg"):
    """Turn `tensor.pad` into a fill and an insertion."""

    def run(self, root: Op) -> None:
        apply_lowering(
            root, populate_tensor_to_linalg_patterns, lambda target: target.add_illegal_op(PadOp)
        )


def populate_tensor_to_linalg_patterns(patterns: RewritePatternSet) -> None:
    """Adds the pattern for `tensor.pad`. It makes `linalg`, `tensor` and `arith` ops."""
    patterns.add(decompose_pad)


@rewrite_pattern
def decompose_pad(op: PadOp, rewriter: Rewriter) -> None:
    build, type_ = TensorBuilder(rewriter), op.result.type
    low, high = mix(op.static_low, op.low), mix(op.static_high, op.high)
    sizes = [build.tensor_size(op.source, d) for d in range(type_.rank)]

    def padded_size(d: int) -> Index:
        return build.add(build.add(sizes[d], low[d]), high[d])

    padding: Op
    if (filler := _uniform_padding(op, rewriter)) is None:
        dynamic_sizes = build.dynamic_sizes(type_, padded_size)
        padding = GenerateOp(dynamic_sizes, rewriter.take_region(op.body), type_)
    else:
        padding = FillOp([filler], [build.empty(type_, padded_size)], tensors=[type_])
    operands = [op.source, *rewriter.insert(padding).results]
    rewriter.replace_op(op, InsertSliceOp.of(operands, Window.box(low, sizes), type_))


def _uniform_padding(op: PadOp, rewriter: Rewriter) -> Value | None:
    """The value of the whole border, if the region does nothing but yield one."""
    *computation, end = op.body.entry
    value = end.operands[0]
    if not all(map(is_pure, computation)):
        return None
    if value.block is not op.body.entry:
        return value
    if isinstance(value.owner, ConstantLike):
        return rewriter.insert(value.owner.clone()).results[0]
    return None
