"""The last of the per-dialect passes."""

from conversion import FunctionLike, IRError, Op, ReturnLike, RewritePatternSet
from dialects.bufferization.interface.converter import BufferizeTypeConverter
from dialects.bufferization.interface.passes import BufferizePass
from dialects.bufferization.interface.tensors import holds_tensors
from dialects.bufferization.ops import DeallocTensorOp, ToBufferOp, ToTensorOp
from dialects.bufferization.pipelines.leftovers import describe_leftovers
from dialects.tensor.bufferize.access import bufferize_dim


class FinalizingBufferize(BufferizePass, name="finalizing-bufferize"):
    """Remove the last materializations, and name any op that is still on tensors."""

    def populate(self, converter: BufferizeTypeConverter, patterns: RewritePatternSet) -> None:
        patterns.add(bufferize_dim(converter))

    def finish(self, root: Op) -> None:
        if left := list(filter(_has_tensors, root.walk())):
            waiting = ToTensorOp, ToBufferOp, DeallocTensorOp, ReturnLike
            causes = [op for op in left if not isinstance(op, waiting)]
            message, origin, notes = describe_leftovers(causes or left)
            raise IRError(message, origin, notes=notes)


def _has_tensors(op: Op) -> bool:
    if isinstance(op, FunctionLike):
        return holds_tensors(op.signature_type)
    arguments = (value for region in op.regions for b in region.blocks[:1] for value in b.arguments)
    return any(holds_tensors(value.type) for value in (*op.operands, *op.results, *arguments))
