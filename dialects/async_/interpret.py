"""Running tasks. Each runs when it starts, and its accesses stay pending until it is awaited.

So a program that frees or overwrites a buffer too early has a data race here on every run.
Coroutines have no meaning.
"""

from collections.abc import Sequence

from conversion import Op
from conversion.interpret import CannotRun, Fault, FaultKind, Interpreter, Task, meaning
from dialects.async_ import ops, runtime
from dialects.async_.types import TOKEN


class Future:
    """What a token or a value holds."""

    def __init__(self, task: Task, payload: object = None, is_ready: bool = True) -> None:
        self.task, self.payload, self.is_ready = task, payload, is_ready
        self.is_error = False


class Group:
    """What a group holds."""

    def __init__(self) -> None:
        self.members: list[Future] = []


def _members(held: object) -> Sequence[Future]:
    assert isinstance(held, Future | Group)
    return held.members if isinstance(held, Group) else [held]


def _ready(held: object) -> Sequence[Future]:
    futures = _members(held)
    if not all(future.is_ready for future in futures):
        raise CannotRun("the op waits for what only a later op makes ready")
    return futures


def _futures(op: Op, task: Task, payloads: Sequence[object]) -> list[Future]:
    remaining = iter(payloads)
    return [Future(task, None if value.type is TOKEN else next(remaining)) for value in op.results]


@meaning(ops.ExecuteOp)
def _execute(op: ops.ExecuteOp, run: Interpreter) -> list[Future]:
    needed = [future for held in run.each(op.operands) for future in _ready(held)]
    task = Task([future.task for future in needed])
    if any(future.is_error for future in needed):
        failed = _futures(op, task, [None] * len(op.outputs))
        for future in failed:
            future.is_error = True
        return failed
    with task.running(run.heap, op.origin), run.heap.stack_scope(op.origin):
        payloads = run.region(
            op.body, [future.payload for future in needed[len(op.dependencies) :]]
        )
    return _futures(op, task, payloads)


@meaning(ops.CallOp)
def _call(op: ops.CallOp, run: Interpreter) -> list[Future]:
    function, task = run.symbols.lookup(op, op.callee), Task()
    assert isinstance(function, ops.FuncOp)
    if not function.body.blocks:
        raise CannotRun(f"@{op.callee} is only declared")
    with task.running(run.heap, op.origin):
        payloads = run.call(function, run.each(op.arguments))
    return _futures(op, task, payloads)


@meaning(ops.BlockingOp)
def _await(op: ops.BlockingOp, run: Interpreter) -> list[object]:
    futures = _ready(run[op.operands[0]])
    for future in futures:
        future.task.wait()
        if future.is_error and not isinstance(op, runtime.RuntimeAwaitOp):
            raise Fault(FaultKind.ASSERTION, "the awaited operand has an error")
    return [futures[0].payload for _ in op.results]


@meaning(ops.NewGroupOp)
def _create_group(op: ops.NewGroupOp, run: Interpreter) -> Group:
    return Group()


@meaning(ops.GroupMemberOp)
def _add_to_group(op: ops.GroupMemberOp, run: Interpreter) -> int:
    members = run.held(op.group, Group).members
    members.append(run.held(op.source, Future))
    return len(members) - 1


@meaning(runtime.RuntimeCreateOp)
def _create(op: runtime.RuntimeCreateOp, run: Interpreter) -> Future:
    return Future(Task(), is_ready=False)


@meaning(runtime.SettleOp)
def _settle(op: runtime.SettleOp, run: Interpreter) -> None:
    future = run.held(op.source, Future)
    future.is_ready, future.is_error = True, isinstance(op, runtime.RuntimeSetErrorOp)


@meaning(runtime.RuntimeIsErrorOp)
def _is_error(op: runtime.RuntimeIsErrorOp, run: Interpreter) -> bool:
    return any(future.is_error for future in _members(run[op.source]))


@meaning(runtime.RuntimeStoreOp)
def _store(op: runtime.RuntimeStoreOp, run: Interpreter) -> None:
    run.held(op.storage, Future).payload = run[op.value]


@meaning(runtime.RuntimeLoadOp)
def _load(op: runtime.RuntimeLoadOp, run: Interpreter) -> list[object]:
    if (payload := run.held(op.storage, Future).payload) is None:
        raise Fault(FaultKind.UNDEFINED, "a value is loaded, but was never stored")
    return [payload]


@meaning(runtime.ReferenceCountOp)
def _count_references(op: runtime.ReferenceCountOp, run: Interpreter) -> None:
    """Python counts them."""


@meaning(runtime.RuntimeNumWorkerThreadsOp)
def _num_worker_threads(op: runtime.RuntimeNumWorkerThreadsOp, run: Interpreter) -> int:
    return 1
