"""Running the ops between tensors and buffers. Going either way makes an independent copy."""

from conversion import Op
from conversion.interpret import Buffer, Data, Interpreter, Storage, check_same_shape, meaning
from dialects.bufferization import ops


@meaning(ops.ToTensorOp)
def _to_tensor(op: ops.ToTensorOp, run: Interpreter) -> Data:
    return run.data(op.buffer)


@meaning(ops.ToBufferOp)
def _to_buffer(op: ops.ToBufferOp, run: Interpreter) -> Buffer:
    data = run.data(op.tensor)
    buffer = Buffer.holding(run.heap, op.result.type, data, Storage.TENSOR, op.origin)
    buffer.allocation.is_read_only = op.read_only
    return buffer


@meaning(ops.AllocTensorOp)
def _alloc_tensor(op: ops.AllocTensorOp, run: Interpreter) -> Data:
    if op.copy is not None:
        return run.data(op.copy)
    type_ = op.result.type
    return Data.unwritten(run.sizes(type_.shape, op.dynamic_sizes), type_.element)


@meaning(ops.DeallocTensorOp, ops.WaitForBufferizationOp)
def _hint(op: Op, run: Interpreter) -> None:
    """These speak to the bufferizer, and a tensor has no memory to free."""


@meaning(ops.MaterializeInDestinationOp)
def _materialize(op: ops.MaterializeInDestinationOp, run: Interpreter) -> Data | None:
    source = run.data(op.source)
    check_same_shape(source.shape, run.shaped(op.dest).shape)
    return run.updated(op.dest, (), source)


@meaning(ops.CloneOp)
def _clone(op: ops.CloneOp, run: Interpreter) -> Buffer:
    return Buffer.holding(run.heap, op.result.type, run.data(op.input), Storage.HEAP, op.origin)


@meaning(ops.DeallocOp)
def _dealloc(op: ops.DeallocOp, run: Interpreter) -> list[bool]:
    """Buffers are told apart by their addresses, as in the code that the op is lowered to."""
    pairs = zip(map(run.buffer, op.memrefs), run.integers(op.conditions), strict=True)
    owned = {buffer.address: buffer for buffer, condition in pairs if condition}
    retained = [run.buffer(value).address for value in op.retained]
    for address, buffer in owned.items():
        if address not in retained:
            buffer.allocation.free(op.origin)
    return [address in owned for address in retained]
