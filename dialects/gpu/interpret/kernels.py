"""Running launches, and the ops with which a thread finds its place."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from operator import floordiv, mod

from conversion import I8, INDEX, FloatType, MemRefType, Op, Value, expect
from conversion.interpret import (
    Buffer,
    CannotRun,
    Data,
    Interpreter,
    Storage,
    Task,
    as_double,
    as_signed,
    as_unsigned,
    meaning,
)
from dialects.gpu import launches, modules, threads
from dialects.gpu.attributions import KernelBody
from dialects.gpu.interpret.blocks import SUBGROUP_SIZE, Launch, Point, ThreadBlock, points
from dialects.gpu.interpret.host import in_stream

_Start = Callable[[ThreadBlock, list[Buffer]], object]
"""Runs one thread, given its attributions."""


def _new_buffers(attributions: Sequence[Value], op: Op, run: Interpreter) -> list[Buffer]:
    types = [expect(value, MemRefType).type for value in attributions]
    if any(type_.count is None for type_ in types):
        raise CannotRun("an attribution has no static shape")
    return [Buffer.new(run.heap, t, run.sizes(t.shape), Storage.STACK, op.origin) for t in types]


def _launch(
    op: launches.LaunchOp | launches.LaunchFuncOp,
    kernel: KernelBody,
    start: _Start,
    run: Interpreter,
) -> list[Task]:
    sizes = (tuple(run.integers(op.sizes(level) or (1, 1, 1))) for level in Launch._fields)
    launch, heap = Launch(*sizes), run.heap
    shared_size = run.integer(op.shared_memory_size or 0)

    def thread(block: ThreadBlock, workgroup: list[Buffer]) -> None:
        with heap.stack_scope(op.origin):
            start(block, workgroup + _new_buffers(kernel.attributions("private"), kernel, run))

    with in_stream(op, run) as token:
        for id_ in heap.in_parallel(points(launch.grid)):
            with heap.stack_scope(op.origin):
                shared = Buffer.new(heap, I8, (shared_size,), Storage.STACK, op.origin)
                workgroup = _new_buffers(kernel.attributions("workgroup"), kernel, run)
                block = ThreadBlock(launch, id_, shared)
                block.run(run, partial(thread, block, workgroup))
        return token


@meaning(launches.LaunchOp)
def _launch_region(op: launches.LaunchOp, run: Interpreter) -> list[Task]:
    kinds = [threads.BlockIdOp, threads.ThreadIdOp, threads.GridDimOp, threads.BlockDimOp]
    kinds += [threads.ClusterIdOp, threads.ClusterDimBlocksOp] if op.cluster_x else []

    def start(block: ThreadBlock, attributions: list[Buffer]) -> None:
        indices = (Data.of(index, INDEX) for kind in kinds for index in _POINTS[kind](block))
        run.region(op.body, [*indices, *attributions])

    return _launch(op, op, start, run)


@meaning(launches.LaunchFuncOp)
def _launch_function(op: launches.LaunchFuncOp, run: Interpreter) -> list[Task]:
    kernel, arguments = op.launched(run.symbols), run.each(op.arguments)
    if not isinstance(kernel, modules.FuncOp):
        raise CannotRun(f"{op.kernel} is no gpu.func")
    return _launch(op, kernel, lambda _, buffers: run.call(kernel, [*arguments, *buffers]), run)


def _global_id(block: ThreadBlock) -> Point:
    axes = zip(block.id, block.launch.block, block.thread_ids[block.current], strict=True)
    return tuple(block_id * size + thread_id for block_id, size, thread_id in axes)


_POINTS: dict[type[Op], Callable[[ThreadBlock], Point]] = {
    threads.ThreadIdOp: lambda block: block.thread_ids[block.current],
    threads.BlockDimOp: lambda block: block.launch.block,
    threads.BlockIdOp: lambda block: block.id,
    threads.GridDimOp: lambda block: block.launch.grid,
    threads.GlobalIdOp: _global_id,
    threads.ClusterIdOp: lambda block: tuple(map(floordiv, block.id, block.launch.cluster)),
    threads.ClusterDimOp: lambda block: tuple(
        map(floordiv, block.launch.grid, block.launch.cluster)
    ),
    threads.ClusterBlockIdOp: lambda block: tuple(map(mod, block.id, block.launch.cluster)),
    threads.ClusterDimBlocksOp: lambda block: block.launch.cluster,
}
_NUMBERS: dict[type[Op], Callable[[ThreadBlock], int]] = {
    threads.LaneIdOp: lambda block: block.current % SUBGROUP_SIZE,
    threads.SubgroupIdOp: lambda block: block.current // SUBGROUP_SIZE,
    threads.NumSubgroupsOp: lambda block: -(-len(block.thread_ids) // SUBGROUP_SIZE),
    threads.SubgroupSizeOp: lambda _: SUBGROUP_SIZE,
}


@meaning(threads.IndexOp)
def _index(op: threads.IndexOp, run: Interpreter) -> int:
    block = ThreadBlock.running(run)
    if isinstance(op, threads.DimensionOp):
        return _POINTS[type(op)](block)["xyz".index(op.dimension)]
    return _NUMBERS[type(op)](block)


@meaning(threads.DynamicSharedMemoryOp)
def _dynamic_shared_memory(op: Op, run: Interpreter) -> Buffer:
    return ThreadBlock.running(run).shared_memory


_CONVERSION = re.compile(r"%([-+ #0]*\d*(?:\.\d+)?)[hlzjt]*([diouxXeEfFgGc])")


@meaning(threads.PrintfOp)
def _printf(op: threads.PrintfOp, run: Interpreter) -> None:
    kinds = (match[2] for match in _CONVERSION.finditer(op.text.replace("%%", "")))
    numbers = []
    for kind, value in zip(kinds, op.arguments, strict=False):
        read = as_unsigned if kind in "ouxX" else as_signed
        read = as_double if isinstance(value.type, FloatType) else read
        numbers.append(read(run.data(value).defined("is printed"), value.type).item())
    run.write(_CONVERSION.sub(r"%\1\2", op.text) % tuple(numbers))
