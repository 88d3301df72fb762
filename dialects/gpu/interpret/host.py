"""Running allocations, copies and waits. A token holds the `Task` of its op."""

from collections.abc import Iterator
from contextlib import contextmanager

from conversion import Op
from conversion.interpret import Interpreter, Task, meaning
from dialects.gpu import host
from dialects.gpu.tokens import DependentOp

_ALLOCATOR = "gpu"


@contextmanager
def in_stream(op: DependentOp, run: Interpreter) -> Iterator[list[Task]]:
    """A `with` block that does the work of `op`. It gives the op's token, if that has one."""
    task = Task([run.held(token, Task) for token in op.dependencies])
    if op.completion:
        with task.running(run.heap, op.origin):
            yield [task]
    else:
        task.wait()
        yield []


@meaning(host.WaitOp)
def _wait(op: host.WaitOp, run: Interpreter) -> list[Task]:
    with in_stream(op, run) as token:
        return token


@meaning(host.AllocOp)
def _alloc(op: host.AllocOp, run: Interpreter) -> list[object]:
    with in_stream(op, run) as token:
        return [run.allocate(op.memref, op.dynamic_sizes, allocator=_ALLOCATOR), *token]


@meaning(host.DeallocOp)
def _dealloc(op: host.DeallocOp, run: Interpreter) -> list[Task]:
    with in_stream(op, run) as token:
        run.free(op.memref, op, allocator=_ALLOCATOR)
        return token


@meaning(host.MemcpyOp)
def _memcpy(op: host.MemcpyOp, run: Interpreter) -> list[Task]:
    with in_stream(op, run) as token:
        run.buffer(op.target).assign(run.data(op.source))
        return token


@meaning(host.MemsetOp)
def _memset(op: host.MemsetOp, run: Interpreter) -> list[Task]:
    with in_stream(op, run) as token:
        run.buffer(op.target).write((), run.data(op.value))
        return token


@meaning(host.HostMappingOp)
def _map_host_memory(op: host.HostMappingOp, run: Interpreter) -> None:
    run.buffer(op.memref).allocation.check_live("given to the device")


@meaning(host.SetDefaultDeviceOp)
def _set_default_device(op: Op, run: Interpreter) -> None:
    """There is one device."""
