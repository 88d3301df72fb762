"""Running the ops between tensors and buffers."""

from conversion import Op
from conversion.interpret import (
    Access,
    Buffer,
    Data,
    DeferredTensor,
    Destination,
    Interpreter,
    Storage,
    check_not_freed,
    check_same_shape,
    meaning,
)
from dialects.bufferization import ops


@meaning(ops.ToTensorOp)
def _to_tensor(op: ops.ToTensorOp, run: Interpreter) -> Data | DeferredTensor:
    """A snapshot, unless the buffer is yet to be filled: C++ conversions emit the op that early."""
    buffer = run.buffer(op.buffer)
    buffer.allocation.check_live("read")
    buffer.allocation.is_behind_tensor = True
    is_new = buffer.allocation.storage in (Storage.HEAP, Storage.STACK)
    is_unfilled = is_new and not buffer.allocation.was_written
    tensor = DeferredTensor(buffer) if is_unfilled else _snapshot(op, buffer, run)
    if op.restrict and op.writable:
        tensor.destination = Destination.of(buffer)
    return tensor


def _snapshot(op: ops.ToTensorOp, buffer: Buffer, run: Interpreter) -> Data | DeferredTensor:
    """In a parallel loop it is a private copy, so that only the elements in use can race."""
    if not buffer.allocation.is_shared:
        return buffer.read()
    return DeferredTensor(_copied(buffer, op, Storage.TENSOR, run))


def _copied(buffer: Buffer, op: Op, storage: Storage, run: Interpreter) -> Buffer:
    copy = Buffer.new(run.heap, op.results[0].type, buffer.shape, storage, op.origin)
    copy.copy_from(buffer)
    return copy


@meaning(ops.ToBufferOp)
def _to_buffer(op: ops.ToBufferOp, run: Interpreter) -> Buffer:
    data = run.data(op.tensor)
    buffer = Buffer.holding(run.heap, op.result.type, data, Storage.TENSOR, op.origin)
    buffer.allocation.is_read_only = op.read_only
    return buffer


@meaning(ops.AllocTensorOp)
def _alloc_tensor(op: ops.AllocTensorOp, run: Interpreter) -> Data:
    if op.copy is not None:
        return run.data(op.copy).read()
    type_ = op.result.type
    return Data.unwritten(run.sizes(type_.shape, op.dynamic_sizes), type_.element)


@meaning(ops.DeallocTensorOp)
def _dealloc_tensor(op: ops.DeallocTensorOp, run: Interpreter) -> None:
    tensor = run.tensor(op.tensor)
    check_not_freed(tensor, Access.FREE)
    tensor.freed_at = op.origin


@meaning(ops.WaitForBufferizationOp)
def _wait_for_bufferization(op: Op, run: Interpreter) -> None:
    """Only a marker for the bufferizer."""


@meaning(ops.MaterializeInDestinationOp)
def _materialize(op: ops.MaterializeInDestinationOp, run: Interpreter) -> Data | None:
    source = run.data(op.source)
    check_same_shape(run.shape(op.source), run.shape(op.dest))
    if op.result is None:
        return run.updated(op.dest, (), source)
    check_not_freed(dest := run.tensor(op.dest))
    result = source.read()
    if dest.destination:
        dest.destination.write(source)
        result.destination = dest.destination
    return result


@meaning(ops.CloneOp)
def _clone(op: ops.CloneOp, run: Interpreter) -> Buffer:
    return _copied(run.buffer(op.input), op, Storage.HEAP, run)


@meaning(ops.DeallocOp)
def _dealloc(op: ops.DeallocOp, run: Interpreter) -> list[bool]:
    """Compares addresses, as the op's lowering does. That lowering also picks the allocator."""
    pairs = zip(map(run.buffer, op.memrefs), run.integers(op.conditions), strict=True)
    owned = {buffer.address: buffer for buffer, condition in pairs if condition}
    retained = [run.buffer(value).address for value in op.retained]
    for address, buffer in owned.items():
        if address not in retained:
            buffer.allocation.free(op.origin)
    return [address in owned for address in retained]
