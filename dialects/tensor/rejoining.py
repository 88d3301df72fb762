"""A tensor that is split, updated and concatenated again is updated where it lies."""

from conversion import Op, Rewriter, TensorType, Value, get_analysis
from dialects.bufferization import BufferPlan, Placement, PostAnalysisStep, window_key
from dialects.common.windows import Window
from dialects.tensor import ops


class RejoinStep(PostAnalysisStep):
    """Turns a concat into insertions, if each piece still lies at its place in one tensor.

    Inserting all pieces into any tensor of that type gives the concat. These insertions are free.
    """

    needs_aliases = False

    def run(self, root: Op, plan: BufferPlan, rewriter: Rewriter, /) -> None:
        slices: dict[Value, ops.ExtractSliceOp | None] = {}
        for op in get_analysis(Op.walk, root):
            if isinstance(op, ops.ConcatOp) and plan.is_converted(op):
                origins = [_slice_behind(piece, plan, slices) for piece in op.inputs]
                if all(origins) and any(
                    o and o.result is not p for o, p in zip(origins, op.inputs, strict=True)
                ):
                    _rejoin(op, list(filter(None, origins)), rewriter)


def _slice_behind(
    tensor: Value, plan: BufferPlan, known: dict[Value, ops.ExtractSliceOp | None]
) -> ops.ExtractSliceOp | None:
    """The slice whose buffer `tensor` is, after reshapes and in-place writes."""
    chain = []
    while tensor not in known:
        chain.append(tensor)
        op = tensor.owner
        decisions = plan.decisions(op) or () if isinstance(op, Op) else ()
        writes = (d.write for d in decisions if d.placement is Placement.IN_PLACE)
        if isinstance(op, ops.CollapseShapeOp | ops.ExpandShapeOp):
            tensor = op.source
        elif write := next((write for write in writes if write.result is tensor), None):
            tensor = write.tensor
        else:
            known[tensor] = op if isinstance(op, ops.ExtractSliceOp) else None
    known |= dict.fromkeys(chain, known[tensor])
    return known[tensor]


def _rejoin(concat: ops.ConcatOp, slices: list[ops.ExtractSliceOp], rewriter: Rewriter) -> None:
    whole: Value[TensorType] = slices[0].source
    if whole.type is not concat.result.type or whole.type.count is None:
        return
    offsets, windows = [0] * whole.type.rank, []
    for piece, origin in zip(concat.inputs, slices, strict=True):
        sizes = [size for size in piece.type.shape if size is not None]
        windows.append(Window.box(offsets, sizes))
        if origin.source is not whole or window_key(origin.window) != window_key(windows[-1]):
            return
        offsets[concat.dim] += sizes[concat.dim]
    rewriter.at(concat)
    joined: Value = whole
    for piece, window in zip(concat.inputs, windows, strict=True):
        joined = rewriter.insert(ops.InsertSliceOp.of([piece, joined], window, whole.type)).result
    rewriter.replace_op(concat, joined)
