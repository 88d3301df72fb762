"""Running the ops that the threads of a block or of a subgroup run together."""

from collections.abc import Callable, Iterable
from functools import reduce

import numpy as np

from conversion import FloatType, Op, Value, VectorType, element_of, expect
from conversion.interpret import Data, Interpreter, meaning
from dialects.arith.interpret import combine
from dialects.gpu import collectives as ops
from dialects.gpu.interpret.blocks import SUBGROUP_SIZE, ThreadBlock, running_blocks


def _lane(run: Interpreter) -> int:
    return ThreadBlock.running(run).current % SUBGROUP_SIZE


def _values(op: Op, run: Interpreter) -> dict[int, Data]:
    """The first operand of `op`, in each active lane of the thread's subgroup."""
    block = ThreadBlock.running(run)
    gathered = block.gather(op, run.data(op.operands[0]), is_block_wide=False)
    first, lanes = block.current - _lane(run), range(SUBGROUP_SIZE)
    return {lane: gathered[first + lane] for lane in lanes if first + lane in gathered}


def _undefined(like: Data) -> Data:
    return Data(like.values, np.ones(like.shape, bool))


def _reduced(kind: str, values: Iterable[Data], like: Value) -> Data:
    element = element_of(like.type)
    kind += "f" if kind in ("add", "mul") and isinstance(element, FloatType) else ""
    return reduce(lambda a, b: combine(kind, a, b, element), values)


@meaning(ops.BarrierOp)
def _barrier(op: ops.BarrierOp, run: Interpreter) -> None:
    """A function that is run outside any launch is the only thread."""
    for block in running_blocks(run)[-1:]:
        block.gather(op, None, is_block_wide=True)


@meaning(ops.AllReduceOp)
def _all_reduce(op: ops.AllReduceOp, run: Interpreter) -> object:
    gathered = ThreadBlock.running(run).gather(op, run.data(op.value), is_block_wide=True)
    values = list(gathered.values())
    if op.kind:
        return _reduced(op.kind, values, op.value)
    total: object = values[0]
    for value in values[1:]:
        (total,) = run.region(op.body, [total, value])
    return total


@meaning(ops.SubgroupReduceOp)
def _subgroup_reduce(op: ops.SubgroupReduceOp, run: Interpreter) -> Data:
    values, stride = _values(op, run), op.cluster_stride
    span = (op.cluster_size or SUBGROUP_SIZE) * stride

    def cluster_of(lane: int) -> tuple[int, int]:
        return lane // span, lane % stride

    own = cluster_of(_lane(run))
    return _reduced(op.kind, (v for lane, v in values.items() if cluster_of(lane) == own), op.value)


_SHUFFLES: dict[str, Callable[[int, int], int]] = {
    "xor": int.__xor__,
    "up": int.__sub__,
    "down": int.__add__,
    "idx": lambda lane, offset: offset,
}


@meaning(ops.ShuffleOp, ops.RotateOp)
def _exchange(op: ops.ShuffleOp | ops.RotateOp, run: Interpreter) -> list[object]:
    values, lane = _values(op, run), _lane(run)
    offset, width = run.integers([op.offset, op.width])
    if isinstance(op, ops.ShuffleOp):
        other = _SHUFFLES[op.mode](lane, offset)
    else:
        other = (lane + offset) % width
    is_valid = lane < width and other < width and other in values
    return [values[other] if is_valid else _undefined(values[lane]), is_valid]


@meaning(ops.SubgroupBroadcastOp)
def _broadcast(op: ops.SubgroupBroadcastOp, run: Interpreter) -> Data:
    values = _values(op, run)
    lane = min(values) if op.lane is None else run.integer(op.lane)
    return values.get(lane) or _undefined(run.data(op.value))


def _data(held: object) -> Data:
    assert isinstance(held, Data)
    return held


def _part(whole: Value, part: Value, lane: int) -> tuple[slice, ...]:
    """Where the part of one lane lies in a distributed vector."""
    if whole.type is part.type:
        return ()
    place = np.unravel_index(lane, ops.lanes_along(whole, part))
    sizes = [size or 0 for size in expect(part, VectorType).type.shape]
    return tuple(slice(at * size, (at + 1) * size) for at, size in zip(place, sizes, strict=True))


@meaning(ops.WarpExecuteOnLane0Op)
def _execute_on_lane_0(op: ops.WarpExecuteOnLane0Op, run: Interpreter) -> list[object]:
    block, body, lane = ThreadBlock.running(run), op.body.entry, run.integer(op.lane)
    first = block.current - lane
    given = block.gather(op, run.each(op.arguments), is_block_wide=False)
    yielded: list[object] = []
    if lane == 0:
        arguments = run.each(op.arguments)
        for index, (whole, part) in enumerate(zip(body.arguments, op.arguments, strict=True)):
            if whole.type is not part.type:
                joined = Data.unwritten(
                    run.sizes(expect(whole, VectorType).type.shape), element_of(whole.type)
                )
                for other in range(op.warp_size):
                    joined = joined.updated(
                        _part(whole, part, other), _data(given[first + other][index])
                    )
                arguments[index] = joined
        yielded = run.region(op.body, arguments)
    results = block.gather(body.terminator, yielded, is_block_wide=False)[first]
    triples = zip(results, body.terminator.operands, op.results, strict=True)
    return [
        held if whole.type is part.type else _data(held).read(_part(whole, part, lane))
        for held, whole, part in triples
    ]
