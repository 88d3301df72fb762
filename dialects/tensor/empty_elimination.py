"""A tensor that starts empty and ends up inside another can start there."""

from collections.abc import Callable

from conversion import MemRefType, Op, Pass, Rewriter, TensorType, Value, expect, is_pure
from conversion.analysis import is_buffer
from dialects.bufferization import (
    BufferPlan,
    PostAnalysisStep,
    WriteEffect,
    as_buffer,
    ops_to_hoist,
    plan_bufferization,
)
from dialects.bufferization.ops import AllocTensorOp, MaterializeInDestinationOp, ToTensorOp
from dialects.tensor import ops


class EmptyEliminationStep(PostAnalysisStep):
    """Replaces the empty tensor from which a chain of writes leads to an anchor.

    `anchor` gives the operand to follow back, for the ops that have one. `rewrite` gives what is
    to stand for the empty tensor: a value, or a new op that the step inserts where it can.
    """

    def __init__(
        self, anchor: Callable[[Op], Value | None], rewrite: Callable[[Op], Op | Value]
    ) -> None:
        self.anchor, self.rewrite = anchor, rewrite

    def run(self, root: Op, plan: BufferPlan, rewriter: Rewriter, /) -> None:
        followed: set[Op] = set()
        for op in root.walk():
            tensor = self.anchor(op) if op.is_live else None
            if tensor is not None and (write := _first_write(tensor, plan, followed)):
                self._replace(write, op, rewriter)

    def _replace(self, write: WriteEffect, anchor: Op, rewriter: Rewriter) -> None:
        assert write.result is not None and isinstance(write.result.owner, Op)
        writer, empty = write.result.owner, write.tensor
        end = anchor.ancestor_in(writer.block)
        is_parallel = isinstance(anchor, ops.ParallelInsertSliceOp)
        if end is not (anchor.parent_op if is_parallel else anchor):
            return
        new = self.rewrite(anchor)
        if isinstance(new, ToTensorOp) and _may_touch_memory(writer, anchor):
            return
        value = new if isinstance(new, Value) else new.results[0]
        hoisted = ops_to_hoist([new] if isinstance(new, Value) else new.operands, writer)
        if hoisted is None or value.type is not empty.type:
            return
        rewriter.at(writer)
        for op in hoisted:
            rewriter.move(op)
        if isinstance(new, Op):
            rewriter.insert(new)
        if isinstance(new, ToTensorOp) and isinstance(anchor, MaterializeInDestinationOp):
            rewriter.modify(anchor, restrict=False)  # the promise has passed to the new op
        last_use = len(writer.operands) - 1 - writer.operands[::-1].index(empty)
        rewriter.set_operand(writer, last_use, value)
        if not empty.users and isinstance(empty.owner, Op):
            rewriter.erase_op(empty.owner)


def _may_touch_memory(first: Op, end: Op) -> bool:
    """Whether an op from `first` up to `end` could see that a memref is written early."""
    op: Op | None = first
    while op is not None and op is not end:
        for inner in op.walk():
            uses_buffer = any(map(is_buffer, inner.operands)) and not is_pure(inner)
            if uses_buffer or (inner.effects is None and not inner.has_recursive_effects):
                return True
        op = op.next
    return False


def _first_write(tensor: Value, plan: BufferPlan, followed: set[Op]) -> WriteEffect | None:
    """The write to an empty tensor that `tensor` goes back to, by a chain that is not yet taken."""
    while isinstance(op := tensor.owner, Op) and op not in followed:
        followed.add(op)
        write = next((d.write for d in plan.decisions(op) or () if d.write.result is tensor), None)
        if write is None or write.tensor is tensor or write.kind == "must be in place":
            break
        if isinstance(write.tensor.owner, ops.EmptyOp):
            return write
        if not plan.is_in_place(op, write.tensor):
            break
        tensor = write.tensor
    return None


class InsertSliceAnchoredStep(EmptyEliminationStep):
    """Computes a tensor in the window, or the destination, that it is then inserted into."""

    def __init__(self) -> None:
        super().__init__(_inserted, _destination)


def _inserted(op: Op) -> Value | None:
    is_insertion = isinstance(op, ops.InsertSliceOp | ops.ParallelInsertSliceOp) or (
        isinstance(op, MaterializeInDestinationOp) and (op.results or _is_exclusive(op))
    )
    return op.operands[0] if is_insertion else None


def _is_exclusive(op: MaterializeInDestinationOp) -> bool:
    return op.restrict and isinstance(op.dest.type, MemRefType)


def _destination(op: Op) -> Op | Value:
    if isinstance(op, ops.InsertSliceOp | ops.ParallelInsertSliceOp):
        return ops.ExtractSliceOp.of([op.dest], op.window, op.source.type)
    if op.results:
        return op.operands[1]
    return ToTensorOp(
        as_buffer(op.operands[1]), expect(op.operands[0], TensorType).type, True, True
    )


class EliminateEmptyTensors(Pass, name="eliminate-empty-tensors"):
    """Replace an empty tensor by the slice that its result is inserted into."""

    def run(self, root: Op) -> None:
        plan = plan_bufferization(root)
        InsertSliceAnchoredStep().run(root, plan, Rewriter())


class EmptyTensorToAllocTensor(Pass, name="empty-tensor-to-alloc-tensor"):
    """Replace each `tensor.empty` by a `bufferization.alloc_tensor`."""

    def run(self, root: Op) -> None:
        rewriter = Rewriter()
        for op in root.find(ops.EmptyOp):
            rewriter.at(op).replace_op(op, AllocTensorOp(op.result.type, op.dynamic_sizes))
