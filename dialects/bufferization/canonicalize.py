"""Folding the ops between tensors and buffers."""

from conversion import RewritePatternSet, Rewriter, constant_int, rewrite_pattern
from dialects.arith.ops import ConstantOp
from dialects.bufferization import ops
from dialects.bufferization.round_trips import FoldRoundTrips
from dialects.memref import ops as memref
from dialects.memref.canonicalize import erase_if_never_read, replace_dim
from dialects.tensor import ops as tensor


@rewrite_pattern
def stop_waiting(op: ops.WaitForBufferizationOp, rewriter: Rewriter) -> None:
    if isinstance(op.tensor.owner, ops.ToTensorOp):
        rewriter.erase_op(op)


@rewrite_pattern
def erase_dead_clone(op: ops.CloneOp, rewriter: Rewriter) -> None:
    erase_if_never_read(op, rewriter)


@rewrite_pattern
def measure_buffer(op: tensor.DimOp, rewriter: Rewriter) -> None:
    """A tensor's buffer is measured where the tensor is made, as it may be freed later."""
    maker, dimension = op.source.owner, constant_int(op.index)
    if isinstance(maker, ops.AllocTensorOp) and maker.copy is None:
        replace_dim(op, maker.dynamic_sizes, rewriter)
    elif isinstance(maker, ops.ToTensorOp) and dimension is not None:
        index = rewriter.before(maker).insert(ConstantOp.of(dimension)).result
        rewriter.replace_op(op, memref.DimOp.create([maker.buffer, index], [op.result.type]))


def populate(patterns: RewritePatternSet) -> None:
    """Adds the dialect's canonicalizations."""
    patterns.add(stop_waiting, erase_dead_clone, measure_buffer, FoldRoundTrips())
