"""Running loops and branches. Parallel loops run in order, and are checked for races."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from conversion import INDEX, LoopLike, Type, width_of
from conversion.interpret import Data, Fault, FaultKind, Interpreter, meaning
from dialects.scf import ops


def counted(lower: int, upper: int, step: int) -> range:
    """The values of an induction variable."""
    if step <= 0:
        raise Fault(FaultKind.ARITHMETIC, f"a loop's step must be positive, but is {step}")
    return range(lower, upper, step)


def run_loop(op: LoopLike, run: Interpreter, counts: Iterable[int], type_: Type) -> list[object]:
    """Runs a loop of one region, and returns the values that it carries to its end."""
    carried = run.each(op.initial_values)
    for count in counts:
        carried = run.region(op.regions[0], [Data.of(count, type_), *carried])
    return carried


def loop_points(
    lower: Sequence[int], upper: Sequence[int], steps: Sequence[int]
) -> Iterator[list[Data]]:
    """The induction variables of each iteration of a loop nest."""
    for point in product(*map(counted, lower, upper, steps)):
        yield [Data.of(count, INDEX) for count in point]


@meaning(ops.IfOp)
def _if(op: ops.IfOp, run: Interpreter) -> list[object]:
    return run.region(op.regions[0 if run.integer(op.condition) else 1])


@meaning(ops.IndexSwitchOp)
def _index_switch(op: ops.IndexSwitchOp, run: Interpreter) -> list[object]:
    cases = dict(zip(op.cases, op.case_regions, strict=True))
    return run.region(cases.get(run.integer(op.index), op.default_region))


@meaning(ops.ExecuteRegionOp)
def _execute_region(op: ops.ExecuteRegionOp, run: Interpreter) -> list[object]:
    return run.region(op.body)


@meaning(ops.ForOp)
def _for(op: ops.ForOp, run: Interpreter) -> list[object]:
    bounds, type_ = run.integers(op.operands[:3]), op.step.type
    if op.unsigned:
        bounds = [bound % (1 << width_of(type_)) for bound in bounds]
    return run_loop(op, run, counted(*bounds), type_)


@meaning(ops.WhileOp)
def _while(op: ops.WhileOp, run: Interpreter) -> list[object]:
    carried = run.each(op.inits)
    while True:
        _, *passed = run.region(op.before, carried)
        if not run.integer(op.before.entry.terminator.operands[0]):
            return passed
        carried = run.region(op.after, passed)


@meaning(ops.ParallelOp)
def _parallel(op: ops.ParallelOp, run: Interpreter) -> list[object]:
    totals, reductions = run.each(op.inits), op.body.entry.terminator.regions
    bounds = map(run.integers, (op.lower_bounds, op.upper_bounds, op.steps))
    for point in run.heap.in_parallel(loop_points(*bounds)):
        rows = zip(reductions, totals, run.region(op.body, point), strict=True)
        with run.heap.critical_section():
            totals = [run.region(region, pair)[0] for region, *pair in rows]
    return totals


@meaning(ops.ForallOp)
def _forall(op: ops.ForallOp, run: Interpreter) -> list[Data]:
    """Every thread reads the original tensors. The results are collected in scratch buffers."""
    originals = [run.data(shared) for shared in op.shared_outs]
    for result, shared in zip(op.results, op.shared_outs, strict=True):
        run[result] = run.scratch(shared, op)
    lower = run.sizes(op.static_lower_bounds, op.lower_bounds)
    upper = run.sizes(op.static_upper_bounds, op.upper_bounds)
    steps = run.sizes(op.static_steps, op.steps)
    for point in run.heap.in_parallel(loop_points(lower, upper, steps)):
        run.region(op.body, [*point, *originals])
        run.region(op.body.entry.terminator.regions[0])
    results = [run.data(result) for result in op.results]
    for tensor, original in zip(results, originals, strict=True):
        destination = original.destination
        if destination and destination.is_clobbered:
            destination.clobber()  # a later thread may have materialized a part again
        else:
            tensor.destination = destination
    return results
