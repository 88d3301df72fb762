"""Running loops, conditions and accesses over affine maps."""

from collections.abc import Sequence
from functools import reduce
from itertools import islice

import numpy as np

from conversion import INDEX, AffineBinary, AffineExpr, AffineMap, AffineSum, Value, evaluate_affine
from conversion.interpret import (
    Array,
    Data,
    Fault,
    FaultKind,
    Interpreter,
    check_in_bounds,
    meaning,
    same_meaning,
)
from dialects.affine import linearize, memory, ops, parallel
from dialects.arith.interpret import combine, neutral
from dialects.memref.hardware import PrefetchOp
from dialects.memref.transfers import Place, start_transfer, wait_for_transfers
from dialects.scf.interpret import counted, loop_points, run_loop
from dialects.vector.interpret.memory import load_vector, store_vector

same_meaning(memory.PrefetchOp, PrefetchOp)


def _evaluated(map_: AffineMap, inputs: Sequence[Array]) -> list[Array]:
    dims, symbols = inputs[: map_.dims], inputs[map_.dims :]
    for result in map_.results:
        _check_divisors(result, dims, symbols)
    return [np.asarray(evaluate_affine(result, dims, symbols)) for result in map_.results]


def _check_divisors(expr: AffineExpr, dims: Sequence[Array], symbols: Sequence[Array]) -> None:
    if isinstance(expr, AffineSum):
        for term in expr.terms:
            _check_divisors(term, dims, symbols)
    elif isinstance(expr, AffineBinary):
        _check_divisors(expr.lhs, dims, symbols)
        _check_divisors(expr.rhs, dims, symbols)
        if expr.operator != "*" and (least := np.min(evaluate_affine(expr.rhs, dims, symbols))) < 1:
            problem = f"the divisor of '{expr.operator}' must be positive, but is {least}"
            raise Fault(FaultKind.ARITHMETIC, problem)


def _positions(map_: AffineMap, inputs: Sequence[Value], run: Interpreter) -> list[Array]:
    return _evaluated(map_, run.indices(inputs))


@meaning(ops.ApplyOp, ops.MinOp, ops.MaxOp, lanewise=True)
def _apply(op: ops.ApplyOp | ops.MinOp | ops.MaxOp, run: Interpreter) -> Data:
    inputs = [run.data(value) for value in op.operands]
    results = _evaluated(op.map, [data.values for data in inputs])
    values = reduce(np.minimum if isinstance(op, ops.MinOp) else np.maximum, results)
    return Data.computed(values, *inputs)


@meaning(ops.IfOp)
def _if(op: ops.IfOp, run: Interpreter) -> list[object]:
    dims, symbols, rows = op.condition.dims, op.condition.symbols, op.condition.constraints
    values = _positions(AffineMap(dims, symbols, tuple(e for e, _ in rows)), op.operands, run)
    pairs = zip(values, rows, strict=True)
    holds = all(value == 0 if is_equality else value >= 0 for value, (_, is_equality) in pairs)
    return run.region(op.regions[0 if holds else 1])


@meaning(ops.ForOp)
def _for(op: ops.ForOp, run: Interpreter) -> list[object]:
    lower = max(map(int, _positions(op.lower_map, op.lower_operands, run)))
    upper = min(map(int, _positions(op.upper_map, op.upper_operands, run)))
    return run_loop(op, run, counted(lower, upper, op.step), INDEX)


@meaning(parallel.ParallelOp)
def _parallel(op: parallel.ParallelOp, run: Interpreter) -> list[Data]:
    (_, lower_operands), (_, upper_operands) = op.applications()
    lower = map(int, _positions(op.lower_map, lower_operands, run))
    upper = map(int, _positions(op.upper_map, upper_operands, run))
    points = loop_points(
        [max(islice(lower, size)) for size in op.lower_groups.integers()],
        [min(islice(upper, size)) for size in op.upper_groups.integers()],
        op.steps,
    )
    kinds, yielded = op.reductions, op.body.entry.terminator.operands
    totals = [neutral(kind, value.type) for kind, value in zip(kinds, yielded, strict=True)]
    for point in run.heap.in_parallel(points):
        run.region(op.body, point)
        rows = zip(kinds, totals, yielded, strict=True)
        totals = [combine(kind, total, run.data(value), value.type) for kind, total, value in rows]
    return totals


@meaning(memory.LoadOp, lanewise=True)
def _load(op: memory.LoadOp, run: Interpreter) -> Data:
    buffer = run.buffer(op.memref)
    return buffer.read(check_in_bounds(buffer.shape, _positions(op.map, op.indices, run)))


@meaning(memory.StoreOp)
def _store(op: memory.StoreOp, run: Interpreter) -> None:
    buffer = run.buffer(op.memref)
    key = check_in_bounds(buffer.shape, _positions(op.map, op.indices, run))
    buffer.write(key, run.data(op.value))


@meaning(memory.VectorLoadOp)
def _vector_load(op: memory.VectorLoadOp, run: Interpreter) -> Data:
    return load_vector(op.memref, _positions(op.map, op.indices, run), op.result.type, run)


@meaning(memory.VectorStoreOp)
def _vector_store(op: memory.VectorStoreOp, run: Interpreter) -> None:
    store_vector(op.memref, _positions(op.map, op.indices, run), op.value, run)


def _dma_operands(
    op: memory.DmaStartOp | memory.DmaWaitOp, run: Interpreter
) -> tuple[list[Place], list[int]]:
    """The op's memrefs with their indices, and the numbers that follow those."""
    operands, places = iter(op.operands), []
    for map_, inputs in op.applications():
        assert isinstance(map_, AffineMap)
        memref, *_ = islice(operands, 1 + len(inputs))
        places.append(Place(memref, _positions(map_, inputs, run)))
    return places, run.integers(operands)


@meaning(memory.DmaStartOp)
def _dma_start(op: memory.DmaStartOp, run: Interpreter) -> None:
    (source, target, tag), (length, *striding) = _dma_operands(op, run)
    start_transfer(op, run, source, target, tag, length, striding)


@meaning(memory.DmaWaitOp)
def _dma_wait(op: memory.DmaWaitOp, run: Interpreter) -> None:
    (tag,), (length,) = _dma_operands(op, run)
    wait_for_transfers(run, tag, length)


def _inner_basis(
    op: linearize.LinearizeIndexOp | linearize.DelinearizeIndexOp, run: Interpreter
) -> Sequence[int]:
    """The basis of each digit but the first, which may be as large as it likes."""
    basis = run.sizes(op.static_basis, op.dynamic_basis)
    if min(basis, default=1) <= 0:
        raise Fault(FaultKind.ARITHMETIC, f"the basis {list(basis)} must be positive")
    return basis[len(basis) + 1 - len(op.multi_index) :]


@meaning(linearize.LinearizeIndexOp)
def _linearize(op: linearize.LinearizeIndexOp, run: Interpreter) -> Data:
    digits = [run.data(value) for value in op.multi_index]
    total = digits[0].values
    for digit, size in zip(digits[1:], _inner_basis(op, run), strict=True):
        total = total * size + digit.values
    return Data.computed(total, *digits)


@meaning(linearize.DelinearizeIndexOp)
def _delinearize(op: linearize.DelinearizeIndexOp, run: Interpreter) -> list[Data]:
    linear = run.data(op.linear_index)
    digits = [linear.values]
    for size in reversed(_inner_basis(op, run)):
        digits[:1] = np.divmod(digits[0], size)
    return [Data.computed(digit, linear) for digit in digits]
