"""The threads of one block, which run in turn from one collective op to the next."""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple, TypeVar

from conversion import Op
from conversion.interpret import Buffer, CannotRun, Coroutine, Fault, FaultKind, Interpreter

_X = TypeVar("_X")

SUBGROUP_SIZE = 32

Point = tuple[int, ...]
"""Three numbers, for x, y and z."""


def points(sizes: Point) -> list[Point]:
    """All points below `sizes`, with x changing fastest."""
    return [point[::-1] for point in product(*map(range, reversed(sizes)))]


class Launch(NamedTuple):
    """The sizes of a launch."""

    grid: Point
    block: Point
    cluster: Point


class ThreadBlock:
    """One block of a launch. Between two collective ops, its threads are checked for races."""

    def __init__(self, launch: Launch, id_: Point, shared_memory: Buffer) -> None:
        self.launch, self.id, self.shared_memory = launch, id_, shared_memory
        self.thread_ids = points(launch.block)
        self.current = 0
        """The position of the running thread among `thread_ids`."""
        self._threads: list[Coroutine] = []
        self._waiting: dict[int, tuple[Op, bool, object]] = {}
        self._gathered: dict[Op, dict[int, Any]] = {}  # Any: what the op's meaning passes

    @staticmethod
    def running(run: Interpreter) -> "ThreadBlock":
        """The block of the thread that asks."""
        if not (blocks := running_blocks(run)):
            raise CannotRun("the op has a meaning only in a kernel that was launched")
        return blocks[-1]

    def run(self, run: Interpreter, body: Callable[[], object]) -> None:
        """Runs `body` on each thread."""
        self._threads = [Coroutine(run, body) for _ in self.thread_ids]
        ready = list(range(len(self._threads)))
        running_blocks(run).append(self)
        try:
            while ready:
                for self.current in run.heap.in_parallel(ready):
                    self._threads[self.current].resume()
                ready = self._release()
        finally:
            running_blocks(run).pop()
            for thread in self._threads:
                thread.cancel()

    def gather(self, op: Op, value: _X, is_block_wide: bool) -> dict[int, _X]:
        """Waits until no thread can run. Gives the `value` of each that waits at the same op."""
        self._waiting[self.current] = op, is_block_wide, value
        self._threads[self.current].suspend()
        return self._gathered[op]

    def _release(self) -> list[int]:
        """The threads to run next. Subgroups go on first, until the whole block has caught up."""
        waiting = self._waiting
        ready = [thread for thread, (_, is_block_wide, _) in waiting.items() if not is_block_wide]
        self._gathered = {}
        for thread in sorted(ready or waiting):
            op, _, value = waiting.pop(thread)
            self._gathered.setdefault(op, {})[thread] = value
        for op, arrived in () if ready else self._gathered.items():
            if len(arrived) < len(self._threads):
                problem = f"only {len(arrived)} of {len(self._threads)} threads reach '{op.name}'"
                raise Fault(FaultKind.ASSERTION, problem, op.origin)
        return sorted(thread for arrived in self._gathered.values() for thread in arrived)


def running_blocks(run: Interpreter) -> list[ThreadBlock]:
    """The block that is running, after those whose kernels have launched it."""
    return run.kept(ThreadBlock, list)
